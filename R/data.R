#' Check and arrange records from a sensor network
#'
#' Every function that takes data passes it through `msgm_data()`, which puts the records on a
#' regular time grid and matches the sites to their coordinates. Call it yourself to name the
#' columns of a long table, to declare missing-value codes or to average to a coarser step.
#'
#' @section Tables:
#' | `y` | Layout |
#' |---|---|
#' | Wide data frame, tibble or data.table | A time column, and a column per site |
#' | Long table, plain or `sf` | A row per time and site; it may hold the coordinates too |
#' | Table of sites, plain or `sf` | A row per site, and a column per date |
#' | Matrix or vector | A column per site; times from `time` or the row names, if any |
#' | `ts`, `xts`, `zoo` | A column per site |
#' | `stars` | Time in any dimension; raster cells that never have a value are left out |
#' | `spacetime` | `STFDF`, `STSDF` or `STIDF` |
#'
#' Rows and columns may come in any order. Wholly empty rows are dropped with a message.
#'
#' @section Times:
#' Times are numbers, `Date`, `POSIXct`, `yearmon`, `yearqtr` or text. Text such as `2022-01`,
#' `2022-01-31`, `20220131` or `2022-01-31T00:15:00+01:00` becomes `Date`, or `POSIXct` in UTC.
#' Dates with the year last are read only if day and month cannot be confused.
#'
#' The step is found from the times, and may be calendar months or local days across a clock
#' change. An absent time is a gap. A missing, repeated or irregular time is an error.
#'
#' @section Sites:
#' Sites are matched by name, and by position only where there are no names. Names that a reader
#' altered, such as `X0123` for `0123` or `123`, still match, and `coords` restores their spelling.
#'
#' @section Limits:
#' The grid of times by sites may hold a billion values. A grid of over 10,000 times must have
#' a row of data for at least one time in a hundred.
#'
#' @param y The records: one of the tables below, or an `msgm_data`, which is returned as it is.
#' @param coords `NULL`, or the sites' positions: a data frame or matrix with a `site` column (or
#'   row names) and either `x`, `y` or `lon`, `lat`; or an `sf`, `sfc` or `sp` object, whose CRS is
#'   kept. Longitudes may run from -180 to 360. Other columns and other sites are ignored.
#' @param time `NULL` to find the times, a string naming their column (or `stars` dimension), or a
#'   vector with a time for each row.
#' @param site,value `NULL` to find them, or strings naming the site and value columns of a long
#'   table. `value` also picks one variable of a `stars` or `spacetime` object.
#' @param step `NULL`, or a step to average the records to: a string such as `"15 min"`, `"day"`
#'   or `"3 months"`, a `difftime`, or a number when the times are numbers. Each mean is stamped
#'   with the start of its interval; weeks start on Monday.
#' @param na `NULL`, or a numeric or character vector of codes that mean "missing", such as
#'   `c(-9999, "n/a")`. An undeclared conventional code far outside a site's other values is an
#'   error; `FALSE` says that all numbers are real.
#'
#' @return A list of class `msgm_data`, with
#' * `values`: a matrix with a row per time of the grid and a column per site, `NA` in gaps;
#' * `sites`, `time`: the site names and the grid's times;
#' * `rows`: the row of `values` for each row of a wide table, or each time of a long one;
#' * `coords`, `lonlat`, `crs`: a two-column matrix or `NULL`, whether it is in degrees, and its
#'   reference system as text, or `NULL`;
#' * `step`, `settings`: the sampling step, and how to read further records of the same kind.
#'
#' @examples
#' levels <- data.frame(
#'   time = c("2024-03-01", "2024-03-02", "2024-03-04"),
#'   weir = c(1.2, 1.4, 1.1),
#'   bridge = c(2.5, -9999, 2.6)
#' )
#' gauges <- data.frame(site = c("bridge", "weir"), lon = c(8.1, 8.3), lat = c(50.0, 50.1))
#' records <- msgm_data(levels, gauges, na = -9999)
#' records
#' records$values
#'
#' msgm_data(ChickWeight, time = "Time", site = "Chick", value = "weight", step = 2)
#' @export
msgm_data <- function(y, coords = NULL, time = NULL, site = NULL, value = NULL, step = NULL,
                      na = NULL) {
  rlang::check_required(y)
  call <- rlang::current_env()
  settings <- list(time = time, site = site, value = value, step = step, na = na)
  check_settings(settings, y, call)
  if (!inherits(y, "msgm_data")) {
    y <- blaming("y", arrange_records(y, settings, own_places = is.null(coords)), call)
  }
  if (is.null(coords)) y else blaming("coords", locate_sites(y, coords), call)
}

check_settings <- function(settings, y, call) {
  given <- names(Filter(Negate(is.null), settings))
  if (inherits(y, "msgm_data") && length(given)) {
    cli::cli_abort(c(
      "{.arg {given}} can't be applied to data that {.fn msgm_data} has already arranged.",
      i = "Pass the original table."
    ), call = call)
  }
  for (arg in intersect(given, c("site", "value"))) {
    if (!rlang::is_string(settings[[arg]])) abort_argument(settings[[arg]], "a name", arg, call)
  }
  na <- settings$na
  if (!any(is.null(na), is.numeric(na), is.character(na), isFALSE(na), identical(na, NA))) {
    abort_argument(na, "numbers, text or FALSE", "na", call)
  }
  if (!is.null(settings$step)) blaming("step", parse_step(settings$step), call)
}

# `like` is NULL, or earlier data whose kind of time and step these records must have.
arrange_records <- function(y, settings, own_places, like = NULL) {
  record <- as_record(y, settings)
  if (is.null(record$time) && isTRUE(settings$rows_are_steps)) settings$step <- NULL
  grid <- record_grid(record, settings$step, like)
  values <- record_values(record, grid, settings$na)
  present <- if (anyNA(grid$rows)) grid$rows[!is.na(grid$rows)] else grid$rows
  if (!rlang::is_string(settings$time)) settings["time"] <- list(NULL)
  data <- structure(list(
    values = values, sites = colnames(values), time = grid$time,
    rows = if (is.null(record$site_index)) present else which(tabulate(present) > 0),
    coords = NULL, lonlat = FALSE, crs = NULL, step = grid$step,
    settings = c(settings, named = !is.null(record$sites))
  ), class = "msgm_data")
  if (own_places && !is.null(record$places)) set_places(data, record$places) else data
}

rename_sites <- function(data, sites) {
  if (!identical(sites, data$sites)) {
    data$sites <- sites
    dimnames(data$values) <- list(NULL, sites)
  }
  data
}

#' @export
print.msgm_data <- function(x, ...) {
  ends <- trimws(format(x$time[c(1, length(x$time))]))
  missing <- sum(is.na(x$values)) / length(x$values)
  place <- if (is.null(x$coords)) "none" else if (x$lonlat) "longitude and latitude" else "planar"
  writeLines(c(
    cli::pluralize("<msgm_data> {length(x$sites)} site{?s} at {length(x$time)} time{?s}"),
    paste0("Sites:       ", first_few(x$sites, quote = FALSE)),
    paste0("Times:       ", ends[1], " to ", ends[2], ", every ", step_label(x)),
    paste0("Missing:     ", format(100 * missing, digits = 2, scientific = FALSE), "%"),
    paste0("Coordinates: ", place, if (!is.null(x$crs)) ", with a CRS")
  ))
  invisible(x)
}

is_every_row <- function(rows, n_rows) length(rows) == n_rows && is_rising(rows)

# A matrix with a row per time of the grid, as the rows that the user gave.
as_input_rows <- function(values, data) {
  labels <- time_labels(data$time)
  if (!is_every_row(data$rows, nrow(values))) {
    values <- values[data$rows, , drop = FALSE]
    labels <- if (is.null(labels)) as.character(data$rows) else labels[data$rows]
  }
  if (!identical(labels, rownames(values))) dimnames(values) <- list(labels, colnames(values))
  values
}
