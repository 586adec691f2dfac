# Every kind of input first becomes a record, without copying its values:
# * `columns`: a matrix or list with a column per site, or a list of one column of all values;
# * `site_index`: in that last case, the site of each value;
# * `sites`, `time`, `places`, `units`: each NULL if not given. `time` is a list of unparsed parts;
# * `plain`, `words`: which columns of a wide table are bare numbers, and their plain names;
# * `others`: the table of the columns that are left, with the names of those `taken`.
new_record <- function(columns, sites, time = NULL, ..., units = unit_of(columns)) {
  check_site_names(sites)
  n_rows <- NROW(if (is.matrix(columns)) columns else columns[1][[1]])
  n_sites <- if (is.matrix(columns)) ncol(columns) else length(sites)
  refuse_if(!length(columns) || !n_rows, "It must have at least one row and one column of values.")
  if (!is.null(time) && !rlang::is_bare_list(time)) time <- list(date = plain_column(time))
  refuse_if(
    !all(vapply(time, is.atomic, NA)) || any(lengths(time) != n_rows),
    "{.arg time} must name a column or have a time for each of the {n_rows} row{?s}.",
    i = if (length(time[[1]]) == n_sites) "With sites in rows, use {.fn t} first."
  )
  c(mget(c("columns", "sites", "time", "units", "n_rows", "n_sites")), list(...))
}

as_record <- function(y, settings) {
  load_methods(y)
  if (is.data.frame(y)) return(table_record(y, settings))
  if (inherits(y, "stars")) return(stars_record(y, settings))
  if (inherits(y, "ST")) return(spacetime_record(y, settings))
  if (stats::is.ts(y)) return(ts_record(y, settings$time))
  if (!inherits(y, "zoo")) return(matrix_record(y, settings))
  matrix_record(zoo::coredata(y), list(time = settings$time %||% zoo::index(y)))
}

# A matrix is read as a table if its names say that it holds more than sites.
matrix_record <- function(y, settings) {
  refuse_if(
    !if (is.matrix(y)) is.atomic(y) else (is.numeric(y) && length(dim(y)) < 2),
    "It must be a table, matrix, time series or data cube, not {.obj_type_friendly {y}}.",
    i = if (rlang::is_string(y)) "Read a file first, for example with {.fn read.csv}."
  )
  values <- plain_column(y)
  if (!is.matrix(y)) values <- matrix(values, dimnames = list(names(y), NULL))
  is_table <- names_columns(settings$time, y) && NROW(y) > 1 || !is.null(settings$site) ||
    is.null(settings$time) && has_table_names(colnames(y))
  if (is_table) return(table_record(values, settings))
  time <- settings$time %||% row_name_times(rownames(values))
  new_record(values, colnames(y), time, units = unit_of(y))
}

has_table_names <- function(names) {
  first <- utils::head(names, 6)
  words <- squeezed(plain_names(as.character(names)))
  length(names) && (
    any(words %in% time_words, words %in% kind_words & nchar(words) > 1, is_step_name(first)) ||
      all(c("y", "m") %in% utils::head(words, 6)) || length(find_axes(first)) ||
      is_calendar(stats::na.omit(name_times(utils::tail(names, 20))))
  )
}

# Monthly and quarterly series count time in years, which gives them a calendar.
ts_record <- function(y, time) {
  record <- matrix_record(y, list(time = time %||% as.vector(stats::time(y))))
  if (identical(record$sites, paste("Series", seq_len(NCOL(y))))) record["sites"] <- list(NULL)
  by_month <- is.null(time) && stats::frequency(y) %in% c(4, 12)
  c(record, list(known_step = if (by_month) list(scale = "year", size = 1 / stats::frequency(y))))
}

# An object that was saved may be of a class whose methods are not loaded yet.
load_methods <- function(x) {
  packages <- c(
    integer64 = "bit64", PCICt = "PCICt", yearmon = "zoo", yearqtr = "zoo", zoo = "zoo",
    xts = "xts", units = "units", stars = "stars", sfc = "sf"
  )
  for (package in packages[names(packages) %in% oldClass(x)]) rlang::check_installed(package)
}

# Classes from other packages, as base R's or with their methods loaded.
plain_column <- function(x) {
  load_methods(x)
  if (inherits(x, "integer64")) {
    plain <- if (any(abs(x) > 2^53, na.rm = TRUE)) as.character(x) else as.double(x)
    return(structure(plain, dim = dim(x), dimnames = dimnames(x)))
  }
  if (inherits(x, c("yearmonth", "yearquarter", "yearweek"))) return(.Date(as.double(unclass(x))))
  if (inherits(x, "ITime")) return(.difftime(as.double(unclass(x)), "secs"))
  if (inherits(x, "PCICt")) format(x) else if (inherits(x, "POSIXlt")) as.POSIXct(x) else x
}

unit_of <- function(x) if (inherits(x, "units")) as.character(units(x)) else NA_character_

record_column <- function(record, j) {
  if (is.matrix(record$columns)) return(unclass(record$columns[, j]))
  record$columns[[if (is.null(record$site_index)) j else 1]]
}

record_sites <- function(record) record$sites %||% paste0("site", seq_len(record$n_sites))

# For each of `sites`, its rows of a long table, or those of a wide one in which it has a value.
site_rows <- function(record, sites) {
  index <- record$site_index
  if (is.null(index)) return(lapply(sites, function(j) which(!is_blank(record_column(record, j)))))
  if (length(sites) < 2) return(lapply(sites, function(j) which(index == j)))
  unname(split(seq_along(index), structure(index, levels = record$sites, class = "factor"))[sites])
}

# Numbers the distinct rows of `columns` in order of appearance.
group_rows <- function(columns) {
  columns <- lapply(unname(columns), unclass)
  if (is.numeric(columns[[1]]) && is_rising(columns[[1]])) return(seq_along(columns[[1]]))
  as.vector(vctrs::vec_group_id(if (length(columns) == 1) c(columns[[1]]) else list2DF(columns)))
}

# `f(x)`, computed once for each distinct value.
each_once <- function(x, f, ...) {
  group <- group_rows(list(x))
  vctrs::vec_slice(f(x[row_of_each(group)], ...), group)
}

row_of_each <- function(groups) replace(integer(max(groups)), groups, seq_along(groups))

spread_out <- function(x, n) x[round(seq.int(1, length(x), length.out = min(n, length(x))))]
