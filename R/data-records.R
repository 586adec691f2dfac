# Every kind of input first becomes a record, without copying its values:
# * `columns`: a matrix or list with a column per site, or a list of one column of all values;
# * `site_index`: in that last case, the site of each value;
# * `sites`, `time`, `places`: names, unparsed times and positions, each NULL if not given.
new_record <- function(columns, sites, time = NULL, site_index = NULL, places = NULL) {
  check_site_names(sites)
  if (!length(columns) || !is.matrix(columns) && !NROW(columns[[1]])) {
    refuse("It must have at least one row and one column of values.")
  }
  n_rows <- NROW(if (is.matrix(columns)) columns else columns[[1]])
  if (!is.null(time) && length(time) != n_rows) {
    refuse(
      "{.arg time} must name a column or have a time for each of the {n_rows} row{?s}.",
      i = if (identical(length(time), ncol(columns))) "With sites in rows, use {.fn t} first."
    )
  }
  list(
    columns = columns, sites = sites, time = time, site_index = site_index, places = places,
    n_rows = n_rows, n_sites = if (is.matrix(columns)) ncol(columns) else length(sites)
  )
}

as_record <- function(y, settings) {
  if (inherits(y, "stars")) {
    stars_record(y, settings)
  } else if (inherits(y, "ST")) {
    spacetime_record(y, settings)
  } else if (inherits(y, "zoo")) {
    rlang::check_installed(if (inherits(y, "xts")) "xts" else "zoo")
    matrix_record(zoo::coredata(y), list(time = settings$time %||% zoo::index(y)))
  } else if (stats::is.ts(y)) {
    ts_record(y, settings)
  } else if (is.data.frame(y)) {
    table_record(y, settings)
  } else if (is_grid_of_values(y)) {
    matrix_record(y, settings)
  } else {
    refuse(
      "It must be a table, matrix, time series or data cube, not {.obj_type_friendly {y}}.",
      i = if (rlang::is_string(y)) "Read a file first, for example with {.fn read.csv}."
    )
  }
}

is_grid_of_values <- function(y) {
  if (is.matrix(y)) is.atomic(y) else is.numeric(y) && length(dim(y)) < 2
}

matrix_record <- function(y, settings) {
  if (!is.matrix(y)) y <- matrix(y, dimnames = list(names(y), NULL))
  has_columns <- rlang::is_string(settings$time) && nrow(y) > 1 || !is.null(settings$site) ||
    is.null(settings$time) && length(named_time_column(colnames(y)))
  if (has_columns) {
    return(table_record(as.data.frame(unclass(y)), settings))
  }
  time <- settings$time %||% row_name_times(rownames(y))
  if (is.null(time) && !is.null(row_name_times(colnames(y)))) {
    return(new_record(t(y), rownames(y), colnames(y)))
  }
  new_record(y, colnames(y), time)
}

# Monthly and quarterly series count time in years, which gives them a calendar.
ts_record <- function(y, settings) {
  time <- as.vector(stats::time(y))
  record <- matrix_record(y, list(time = settings$time %||% time))
  if (identical(record$sites, paste("Series", seq_len(NCOL(y))))) record["sites"] <- list(NULL)
  if (is.null(settings$time) && stats::frequency(y) %in% c(4, 12)) {
    record$known_step <- list(scale = "year", size = 1 / stats::frequency(y))
  }
  record
}

record_column <- function(record, j) {
  if (is.matrix(record$columns)) unclass(record$columns[, j]) else record$columns[[j]]
}

record_sites <- function(record) record$sites %||% paste0("site", seq_len(record$n_sites))

# The times of the grid, its step, and the grid row of each of the record's rows (NA if empty).
record_grid <- function(record, step, like) {
  if (is.null(record$time)) {
    return(row_grid(record$n_rows, step))
  }
  time <- drop_empty_rows(record)
  time <- read_times(time, like$time)
  if (!is.null(step)) {
    return(binned_grid(time, parse_step(step), record$known_step))
  }
  check_repeats(time, record)
  if (is.null(like)) {
    regular_grid(time, record$known_step)
  } else {
    matching_grid(time, like$step)
  }
}

# The record's times, NA in wholly empty rows and nowhere else.
drop_empty_rows <- function(record) {
  time <- record$time
  if (is.factor(time)) time <- as.character(time)
  if (inherits(time, "POSIXlt")) time <- as.POSIXct(time)
  if (!is.atomic(time)) refuse("Times must be a vector, not {.obj_type_friendly {time}}.")
  blank <- which(is_blank(time))
  if (!length(blank)) {
    return(time)
  }
  filled <- if (is.matrix(record$columns)) {
    rowSums(!is_blank(record$columns[blank, , drop = FALSE])) > 0
  } else {
    Reduce(function(any, column) any | !is_blank(column[blank]), record$columns, FALSE)
  }
  if (any(filled)) {
    refuse(
      "Every row with values must have a time.",
      x = "The time is missing in {which_rows(blank[filled])}."
    )
  }
  if (length(blank) == length(time)) refuse("It must have a row that is not empty.")
  cli::cli_inform("Dropped {length(blank)} empty row{?s}: {first_few(blank)}.")
  replace(time, blank, NA)
}

is_blank <- function(x) {
  if (!is.character(x) && !is.factor(x)) {
    return(is.na(x))
  }
  is.na(x) | !grepl("\\S", x, perl = TRUE, useBytes = TRUE)
}

check_repeats <- function(time, record) {
  key <- as.double(unclass(time))
  if (!is.null(record$site_index)) {
    key <- (match(key, unique(key), incomparables = NA) - 1) * record$n_sites + record$site_index
  }
  first <- if (is_rising(key)) 0 else anyDuplicated(key, NA)
  if (first == 0) {
    return(invisible())
  }
  site <- record$sites[record$site_index[first]]
  later <- which(duplicated(key, NA) & key != key[first])
  refuse(
    paste0("Each time must appear once", if (length(site)) " for a site", "."),
    x = paste0(
      "{format(time[first])} is repeated", if (length(site)) " for site {.val {site}}",
      " in {which_rows(which(key == key[first]))}."
    ),
    x = if (length(later)) "Other times are repeated in {which_rows(later)}.",
    i = if (inherits(time, "POSIXct")) {
      "If the clocks went back, give the times their UTC offsets, as in 02:30+01:00."
    },
    i = "Remove the repeats, or average them with the {.arg step} argument of {.fn msgm_data}."
  )
}
