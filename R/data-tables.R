# Data frames: which columns hold the times, the sites and the values.

table_record <- function(y, settings) {
  columns <- table_columns(y)
  geometry <- if (inherits(y, "sf")) y[[attr(y, "sf_column")]]
  dated <- is_date_name(names(columns))
  if (is.null(settings$time) && any(dated) && is.null(settings$value)) {
    return(site_rows_record(columns, dated, settings$site, geometry, text_row_names(y)))
  }
  found <- find_times(columns, settings$time, text_row_names(y))
  columns <- drop_reader_columns(columns[setdiff(seq_along(columns), found$used)], found$used)
  site <- find_site_column(columns, settings)
  if (!is.null(site) || !is.null(geometry)) {
    return(long_record(columns, found$time, site, settings$value, geometry))
  }
  if (!is.null(settings$value)) refuse("A long table needs {.arg site} as well as {.arg value}.")
  new_record(columns, names(columns), found$time)
}

# A plain list of the columns, without geometry.
table_columns <- function(table) {
  columns <- unclass(table)
  attributes(columns) <- list(names = names(table) %||% character(length(table)))
  if (inherits(table, "sf")) columns[[attr(table, "sf_column")]] <- NULL
  check_reading(columns)
  if (length(columns)) check_header(columns)
  columns
}

# The traces of a file that was read with the wrong settings.
check_reading <- function(columns) {
  if (!all(validEnc(names(columns)))) {
    refuse(
      "Column names must be valid text.",
      i = "Read the file with its encoding, as in {.code fileEncoding = \"latin1\"}."
    )
  }
  lone <- if (length(columns) == 1) as.character(utils::head(columns[[1]], 1))
  if (any(grepl("[;\t|,]", lone, useBytes = TRUE))) {
    refuse(
      "It has one column, with text such as {.val {lone}}.",
      i = "Read the file with its separator, as in {.code sep = \";\"} or {.fn read.csv2}."
    )
  }
}

check_header <- function(columns) {
  if (is_date_name(names(columns)[1]) && starts_with_stamp(columns[[1]])) {
    refuse(
      "Its first column is named {.val {names(columns)[1]}}, so the file seems to have no header.",
      i = "Read it with {.code header = FALSE}, and name the columns."
    )
  }
  headless <- columns[-1][is_reader_name(names(columns)[-1])]
  if (sum(vapply(headless, is.character, TRUE)) >= length(columns) / 2) {
    refuse(
      "Its columns hold text and most have no name, so the header seems to be on a later line.",
      i = "Read the file without the lines above the header, as in {.code skip = 1}."
    )
  }
}

text_row_names <- function(table) {
  names <- .row_names_info(table, 0L)
  if (is.character(names)) names
}

# The names that readers give to a column without a header.
is_reader_name <- function(names) {
  is.na(names) | grepl("^(|X|X\\.\\d+|\\.\\.\\.\\d+|Unnamed[.: ]+\\d+)$", names, perl = TRUE)
}

is_row_counter <- function(column) {
  is.numeric(column) && !is.object(column) && !anyNA(column) && all(column == round(column)) &&
    !anyDuplicated(column)
}

# Saved row numbers before the times, and empty columns from trailing separators, are not sites.
drop_reader_columns <- function(columns, time_columns) {
  spare <- which(is_reader_name(names(columns)))
  spare <- spare[vapply(spare, function(j) {
    all(is_blank(columns[[j]])) ||
      j == 1 && length(time_columns) && !1 %in% time_columns && is_row_counter(columns[[j]])
  }, TRUE)]
  if (!length(spare)) {
    return(columns)
  }
  cli::cli_inform("Dropped {length(spare)} unnamed column{?s} holding row numbers or nothing.")
  columns[-spare]
}

column_position <- function(columns, name, arg) {
  position <- match_sites(name, names(columns))
  if (is.na(position)) {
    refuse(
      "{.arg {arg}} must name a column, and there is no {.val {name}}.",
      i = "The columns are {first_few(names(columns))}."
    )
  }
  position
}

find_site_column <- function(columns, settings) {
  if (!is.null(settings$site)) {
    return(column_position(columns, settings$site, "site"))
  }
  has_value <- !is.null(settings$value) || "value" %in% tolower(names(columns))
  Find(function(j) {
    has_value || !is.numeric(columns[[j]]) && !is.logical(columns[[j]]) ||
      tolower(names(columns)[j]) %in% c("site", "station", "site_id", "station_id")
  }, site_id_columns(names(columns)))
}

find_value_column <- function(columns, value) {
  if (!is.null(value)) {
    return(column_position(columns, value, "value"))
  }
  found <- which(tolower(names(columns)) == "value")
  if (!length(found)) found <- which(vapply(columns, is.numeric, TRUE) | length(columns) == 1)
  if (length(found) != 1) {
    refuse(
      "The {.arg value} argument of {.fn msgm_data} must say which variable to use.",
      i = if (length(columns)) "The choices are {first_few(names(columns))}."
    )
  }
  found
}

long_record <- function(columns, time, site, value, geometry) {
  if (is.null(time)) {
    refuse("A long table must have times.", i = "Name their column with {.arg time}.")
  }
  ids <- if (!is.null(site)) columns[[site]]
  columns[site] <- NULL
  axes <- find_axes(names(columns))
  if (length(columns) == 2 || any(names(columns)[axes$columns] == value)) axes <- NULL
  others <- columns[setdiff(seq_along(columns), axes$columns)]
  values <- others[find_value_column(others, value)]
  places <- if (!is.null(geometry)) geometry_places(geometry) else column_places(columns, axes)
  ids <- ids %||% place_names(places$xy)
  sites <- index_sites(ids, is_blank(time))
  new_record(values, sites$names, time, sites$index, place_per_site(places, sites))
}

# Site names, in the order of a factor's levels or else of first appearance, and each row's site.
index_sites <- function(ids, timeless) {
  if (!is.atomic(ids)) refuse("Site names must be a vector, not {.obj_type_friendly {ids}}.")
  distinct <- if (is.factor(ids)) sort(unique(ids)) else unique(ids)
  distinct <- distinct[!is_blank(distinct)]
  text <- trim_text(id_text(distinct))
  index <- match(text, unique(text))[match(ids, distinct)]
  nameless <- which(is.na(index) & !timeless)
  if (length(nameless)) {
    refuse("Every row must have a site.", x = "The site is missing in {which_rows(nameless)}.")
  }
  list(names = unique(text), index = index)
}

place_per_site <- function(places, sites) {
  if (is.null(places)) {
    return(NULL)
  }
  places$xy <- one_place_each(places$xy, sites$index, sites$names)
  places
}

is_date_name <- function(names) {
  grepl("^X?[12]\\d{3}[-./][01]\\d[-./][0-3]\\d([T .]\\d\\d[:.]\\d\\d.*)?$", names, perl = TRUE)
}

# A table with a row per site and a column per date, as GIS layers have.
site_rows_record <- function(columns, dated, site, geometry, row_names) {
  others <- columns[!dated]
  site <- find_site_column(others, list(site = site, value = "")) %||%
    Position(Negate(is.numeric), others, nomatch = NULL)
  axes <- find_axes(names(others))
  places <- if (!is.null(geometry)) geometry_places(geometry) else column_places(others, axes)
  sites <- if (is.null(site)) row_names else id_text(others[[site]])
  time <- sub("^X?(\\d{4}).(\\d\\d).(\\d\\d)", "\\1-\\2-\\3", names(columns)[dated])
  time <- chartr(".", ":", sub("^(.{10})\\.", "\\1T", time))
  cells <- lapply(columns[dated], function(x) if (is.factor(x)) as.character(x) else x)
  new_record(do.call(rbind, unname(cells)), sites, time, places = places)
}
