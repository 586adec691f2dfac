#' Check and arrange records from a sensor network
#'
#' Every function that takes data passes it through `msgm_data()`, which puts the records on a
#' regular time grid and matches the sites to their coordinates. It reads what is certain, says
#' which columns it took when it had a choice, and otherwise stops with the call that would work.
#'
#' @section Tables:
#' | `y` | Layout |
#' |---|---|
#' | Wide data frame, tibble or data.table | The time, and a column per site |
#' | Long table, plain, `sf` or tsibble | A row per time and site; it may hold the coordinates too |
#' | Table of sites, plain or `sf` | A row per site, and a column per date or numbered layer |
#' | Matrix, vector, `ts`, `xts`, `zoo` | A column per site; times may be the row names |
#' | `stars` | Time in any dimension; raster cells that never have a value are left out |
#' | `spacetime` | `STFDF`, `STSDF` or `STIDF` |
#'
#' Rows and columns may come in any order. Empty rows, rows of units, and columns of row numbers,
#' flags, remarks or parts of the calendar are left out with a message. Sites are matched by name,
#' and by position only where there are no names. `X0123` matches `0123` or `123`, and so do names
#' that differ only in case, spaces or Unicode form.
#'
#' The grid may hold a billion values. Above 10,000 times, one in a hundred must have a row of data.
#'
#' @section Times:
#' Times are numbers, `Date`, `POSIXct`, `yearmon`, `yearqtr` or text. Text such as `2022-01`,
#' `31-Jan-22` or `2022-01-31T00:15+01:00`, and numbers such as `20220131`, `2022031` or `2022.01`,
#' become `Date`, or `POSIXct` in UTC, as do a spreadsheet's day numbers in a column named `date` or
#' `timestamp`. Two-digit years lie at most ten years ahead. A column such as `tz_cd` gives offsets,
#' zone names, or abbreviations such as `EST`, `CET` and `AEDT`. Days follow the local clock, so
#' daily means of times with offsets become `Date`.
#'
#' The step is found from the times. An absent time is a gap. A missing, repeated or irregular time
#' is an error, as are sites that share a step but are stamped at different hours.
#'
#' @section Values:
#' A cell such as `<0.01` is a non-detect: a gap whose value lies below that limit. A `step` with
#' only non-detects is one too, below their mean limit. Beside measured values they count as half
#' their limit. Units come from `units` vectors, a row of units or a long table's `unit` column. New
#' data in other units is converted to those of the fit, and new data without any is taken as it is.
#'
#' @param y The records: one of the tables below, or an `msgm_data`, which is returned as it is.
#' @param coords `NULL`, or the sites' positions: a data frame or matrix with a `site` column (or
#'   row names) and either `x`, `y` or `lon`, `lat`, also within names such as `dec_lat_va`; or an
#'   `sf`, `sfc` or `sp` object, whose CRS is kept. Longitudes may run from -180 to 360.
#' @param time `NULL` to find the times, a vector with a time for each row, or a character vector
#'   that names their `stars` dimension or their columns: a date, a year and a day of the year, or a
#'   year, a month and a day, then any time of day or hour, minute and second.
#' @param site `NULL` to find it, or a character vector that names the site columns of a long table.
#'   Several are joined by `_`. Rows that another column tells apart are never averaged.
#' @param value `NULL` to find it, or a string that names the value column of a long table, or the
#'   variable of a `stars` or `spacetime` object.
#' @param step `NULL`, or a step to average the records to: a string such as `"15 min"`, `"day"`
#'   or `"3 months"`, a `difftime`, or a number when the times are numbers. Each mean is stamped
#'   with the start of its interval; weeks start on Monday. A stamp that is early by at most five
#'   minutes and a tenth of its site's spacing counts in the next interval. `"row"` numbers the
#'   distinct times as steps without gaps, for half-months, dekads and the calendars of models.
#' @param na `NULL`, or a numeric or character vector of codes that mean "missing", such as
#'   `c(-9999, "n/a")`. A conventional code, or any repeated value but 0, that lies far outside a
#'   site's other values is an error unless declared; `FALSE` says that all numbers are real.
#' @param dates `NULL`, or a string with the order of ambiguous dates: `"dmy"`, `"mdy"` or `"ymd"`.
#' @param sum `NULL`, or a character vector with the names of series, such as rain, to sum over each
#'   `step` instead of averaging. Missing readings count as the mean of their interval.
#'
#' @return A list of class `msgm_data`, with
#' * `values`: a matrix with a row per time of the grid and a column per site, `NA` in gaps;
#' * `sites`, `time`: the site names and the grid's times;
#' * `rows`: the row of `values` for each row of a wide table, or each time of a long one;
#' * `coords`, `lonlat`, `crs`: a two-column matrix or `NULL`, whether it is in degrees, and its
#'   reference system as text, or `NULL`;
#' * `step`, `settings`: the sampling step, and how to read further records of the same kind;
#' * `limits`, `units`, if there are any: a data frame with the `row`, `column` and `limit` of each
#'   non-detect, and each site's unit as text.
#'
#' @examples
#' levels <- data.frame(
#'   time = c("2024-03-01", "2024-03-02", "2024-03-04"),
#'   weir = c(1.2, 1.4, 1.1), bridge = c(2.5, -9999, 2.6)
#' )
#' gauges <- data.frame(site = c("bridge", "weir"), lon = c(8.1, 8.3), lat = c(50.0, 50.1))
#' msgm_data(levels, gauges, na = -9999)
#' msgm_data(ChickWeight, time = "Time", site = "Chick", value = "weight", step = 2)$values[, 1:3]
#' @export
msgm_data <- function(y, coords = NULL, time = NULL, site = NULL, value = NULL, step = NULL,
                      na = NULL, dates = NULL, sum = NULL) {
  rlang::check_required(y)
  call <- rlang::current_env()
  settings <- mget(c("time", "site", "value", "step", "na", "dates", "sum"))
  check_settings(settings[!vapply(settings, is.null, NA)], y, call)
  given <- c(settings, coords = if (!is.null(coords)) quote(coords))
  if (!is.null(time) && !names_columns(time, y)) given$time <- quote(time)
  if (!inherits(y, "msgm_data")) {
    y <- blaming("y", arrange_records(y, settings, own_places = is.null(coords)), call, given)
    if (length(sum)) blaming("sum", column_position(y$sites, sum, "sum"), call)
  }
  if (is.null(coords)) y else blaming("coords", locate_sites(y, coords), call)
}

check_settings <- function(given, y, call) {
  if (inherits(y, "msgm_data") && length(given)) {
    cli::cli_abort(c(
      "{.arg {names(given)}} can't be applied to data that {.fn msgm_data} has already arranged.",
      i = "Pass the original table."
    ), call = call)
  }
  expect <- function(arg, what, is_valid) {
    if (arg %in% names(given) && !is_valid) abort_argument(given[[arg]], what, arg, call)
  }
  expect("time", "names or times", !rlang::is_bare_list(given$time))
  expect("site", "names", is.character(given$site) && length(given$site) > 0)
  expect("value", "a name", rlang::is_string(given$value))
  expect("sum", "names", is.character(given$sum))
  expect("dates", '"dmy", "mdy" or "ymd"', rlang::is_string(given$dates, c("dmy", "mdy", "ymd")))
  expect("na", "numbers, text or FALSE", is.numeric(given$na) || is.character(given$na) ||
    isFALSE(given$na) || identical(given$na, NA))
  blaming("step", parse_step(given$step), call)
}

# `like` is NULL, or earlier data whose kind of time and step these records must have. The settings
# of inputs have `rows_are_steps`.
arrange_records <- function(y, settings, own_places, like = NULL, record = as_record(y, settings)) {
  if (is.null(record$time) && isTRUE(settings$rows_are_steps)) settings$step <- NULL
  grid <- record_grid(record, settings, like)
  if (!is.null(record$words)) record <- without_counters(record, grid$stamps)
  cells <- record_values(record, grid, settings)
  present <- if (anyNA(grid$rows)) grid$rows[!is.na(grid$rows)] else grid$rows
  if (!names_columns(settings$time, y)) settings["time"] <- list(NULL)
  data <- structure(list(
    values = cells$values, sites = colnames(cells$values), time = grid$time,
    rows = if (is.null(record$site_index)) present else which(tabulate(present) > 0),
    coords = NULL, lonlat = FALSE, crs = NULL, step = grid$step,
    settings = c(settings, named = !is.null(record$sites))
  ), class = "msgm_data")
  data$limits <- cells$limits
  units <- rep_len(record$units %||% NA, record$n_sites)
  if (!all(is_blank(units))) data$units <- replace(units, is_blank(units), NA)
  if (!own_places || is.null(record$places)) return(data)
  set_places(data, place_per_site(record$places, record$site_index, data$sites))
}

# The names are copied, as data.table changes its vectors in place.
rename_sites <- function(data, sites) {
  if (!identical(sites, data$sites)) colnames(data$values) <- data$sites <- sites[seq_along(sites)]
  data
}

#' @export
print.msgm_data <- function(x, ...) {
  ends <- trimws(format(x$time[c(1, length(x$time))]))
  missing <- (sum(is.na(x$values)) - NROW(x$limits)) / length(x$values)
  place <- if (is.null(x$coords)) "none" else if (x$lonlat) "longitude and latitude" else "planar"
  writeLines(c(
    cli::pluralize("<msgm_data> {length(x$sites)} site{?s} at {length(x$time)} time{?s}"),
    paste0("Sites:       ", first_few(x$sites, quote = FALSE)),
    paste0("Times:       ", ends[1], " to ", ends[2], ", every ", step_label(x)),
    paste0("Missing:     ", format(100 * missing, digits = 2, scientific = FALSE), "%"),
    if (!is.null(x$limits)) paste0("Non-detects: ", nrow(x$limits)),
    if (!is.null(x$units)) paste0("Units:       ", first_few(unique(x$units), quote = FALSE)),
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
