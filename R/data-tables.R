# Data frames: wide, long, or with a row for each site.

table_record <- function(y, settings, table = as_table(y)) {
  refuse_if(!NROW(table$columns[1][[1]]), "It must have at least one row and one column of values.")
  if (inherits(y, "tbl_ts")) {
    settings$time <- settings$time %||% as.vector(attr(y, "index"))
    keys <- setdiff(names(attr(y, "key")), ".rows")
    settings$site <- settings$site %||% if (length(keys)) keys
  }
  table <- take_times(describe_columns(table), settings, names_columns(settings$time, y))
  layers <- if (is.null(settings$time) && is.null(settings$value)) layer_times(table)
  if (!is.null(layers)) return(site_rows_record(table, layers, settings))
  has_value <- !is.null(settings$value) || "value" %in% table$words
  site <- find_site_column(table, settings$site, has_value)
  if (length(c(site, table$places))) return(long_record(table, site, settings))
  wide_record(table, settings)
}

without_columns <- function(table, positions) {
  fields <- c("columns", "words", "plain", "kinds", "units")
  replace(table, fields, lapply(table[fields], `[`, !seq_along(table$words) %in% positions))
}

# Says what was taken, if that was a choice among more columns.
report_choice <- function(taken, left_out, settings) {
  if (length(left_out) && !all(names(taken) %in% names(Filter(length, settings)))) {
    roles <- paste(vapply(taken, first_few, ""), "for the", names(taken))[lengths(taken) > 0]
    cli::cli_inform(c(if (length(roles)) "Took {roles}.", "Left out {first_few(left_out, 10)}."))
  }
}

# Without times, text is kept so that it is refused, as it may be a time that could not be read.
wide_record <- function(table, settings) {
  columns <- table$columns
  refuse_if(!is.null(settings$value), "A long table needs {.arg site} as well as {.arg value}.")
  if (length(columns) %in% 12:70) check_periods(table)
  kinds <- wide_kinds(table, isTRUE(settings$rows_are_steps))
  kept <- kinds %in% c("number", "empty", if (is.null(table$time)) "text") |
    passing(columns, kinds == "id", is.numeric)
  label <- Find(function(j) length(some_values(columns[[j]])) > 1, which(kinds == "text" & !kept))
  refuse_if(
    sum(kept) == 1 && length(label), "It looks like a long table, so it needs {.arg site}.",
    i = "Drop the column {.val {names(columns)[label]}} if it does not name sites.",
    fix = list(`If it does` = list(site = names(columns)[label]))
  )
  report_choice(c(table$taken, list(site = NULL)), names(columns)[!kept], list())
  new_record(
    columns[kept], names(columns)[kept], table$time, units = table$units[kept],
    plain = table$plain[kept], others = columns, kinds = kinds, taken = table$taken
  )
}

# Numbered columns are periods if they fill the step of the rows, or could.
check_periods <- function(table) {
  named <- function(pattern) sum(is_named(table$words, pattern))
  by_year <- any(plain_names(table$taken$time) %in% kind_words$year) && length(table$time) == 1
  by_month <- identical(names(table$time), c("year", "month"))
  refuse_if(
    any(
      length(table$words) < 20 & all(tolower(month.abb) %in% substr(table$words, 1, 3)),
      by_year & named("(m|month)_?\\d+") == 12, by_month & named("(d|day|value)_?\\d+") == 31,
      named("x?\\d\\d?_00|(h|hr|hour)_?\\d\\d") == 24
    ),
    "Its columns are months, days or hours, not sites.",
    i = "Reshape it to a row for each time, for example with {.fn reshape}, or rename real sites."
  )
}

long_record <- function(table, site, settings) {
  refuse_if(
    is.null(table$time), "A long table must have times.",
    i = "Name their column with {.arg time}. If each row is a site, use {.fn t} on the values."
  )
  names <- names(table$columns)
  axes <- find_axes(names, table$words)
  if (length(setdiff(seq_along(names), site)) == 2 || any(names[axes$columns] == settings$value)) {
    axes <- NULL
  }
  places <- table$places %||% column_places(table$columns, axes)
  sites <- index_sites(
    if (length(site)) table$columns[site] else list(place_names(places$xy)), table$time
  )
  rest <- without_columns(table, c(site, axes$columns))
  value <- find_value_column(rest$columns, settings$value, rest$kinds)
  taken <- c(table$taken, list(site = names[site], value = names(rest$columns)[value]))
  report_choice(taken, names(rest$columns)[-value], settings)
  others <- without_columns(rest, value)
  new_record(
    marked_values(rest$columns[value], others), sites$names, table$time,
    site_index = sites$index, places = places, units = rest$units[value],
    others = others$columns, kinds = others$kinds, taken = taken
  )
}

# A column of remarks may hold the "<" of non-detects.
marked_values <- function(values, others) {
  for (remarks in Filter(is_text, others$columns[others$kinds %in% c("flag", "text")])) {
    rows <- which(remarks == "<" & !is.na(values[[1]]))
    marked <- sub("^<?", "<", id_text(values[[1]][rows]))
    if (length(rows)) values[[1]] <- replace(id_text(values[[1]]), rows, marked)
  }
  values
}

# The time in each of the `names`, NA for none: a date, or the number after a common stem.
name_times <- function(names) {
  text <- ifelse(is_stamp(names), names, sub("^(.*_|[A-Za-z]+\\.?)(?=\\d)", "", names, perl = TRUE))
  dated <- is_stamp(text)
  stem <- substring(names, 1, nchar(names) - nchar(text))
  numbered <- is_plain_number(text)
  replace(text, !if (any(dated)) dated else numbered & stem %in% most_common(stem[numbered]), NA)
}

# Numbers and short dates could be the names of sites, if there are more `rows` than those.
is_calendar <- function(times, rows = 0) {
  numbers <- text_numbers(times)
  years <- all(numbers %in% 1700:2300) && all(diff(numbers) == 1)
  any(is_iso_date(times)) ||
    length(times) > max(rows, 2) && (years || anyNA(numbers) || is_packed(numbers))
}

is_iso_date <- function(names) is_named(names, "X?\\d{4}\\W\\d\\d\\W\\d\\d.*")

has_table_names <- function(names, words = plain_names(names)) {
  length(names) && (
    any(squeezed(words) %in% c(time_words, kind_words$date, kind_words$year, kind_words$counter)) ||
      is_leading_time_name(names[1]) || !is.null(find_axes(utils::head(names, 5))) ||
      is_calendar(stats::na.omit(name_times(utils::tail(names, 20))))
  )
}

# For a table with a row per site, the time of each column. Otherwise NULL.
layer_times <- function(table) {
  names <- names(table$columns)
  if (!is.null(table$time) && sum(is_iso_date(names)) <= length(names) / 2) return(NULL)
  times <- name_times(names)
  axes <- find_axes(names, table$words)
  labelled <- any(table$kinds == "text", !is.null(table$row_names))
  placed <- any(table$kinds == "id", !is.null(c(axes, table$places)))
  rows <- if (any(labelled, placed)) 0 else length(table$columns[1][[1]])
  if (is_calendar(times[!is.na(times)], rows) || sum(placed & !is.na(times)) >= 5) return(times)
  refuse_if(
    !is.null(axes) && (axes$lonlat || length(names) > 10),
    "It has coordinates but no times, so the sites seem to be in rows.",
    i = "Name the columns of values by their dates, or give {.fn t} of them as {.arg y}."
  )
}

site_rows_record <- function(table, times, settings) {
  layers <- lapply(table$columns[!is.na(times)], function(x) if (is.factor(x)) id_text(x) else x)
  table <- without_columns(table, which(!is.na(times)))
  site <- find_site_column(table, settings$site, has_value = TRUE) %||%
    Position(is_text, table$columns, nomatch = NULL)
  if (!all(is_stamp(times[!is.na(times)]))) {
    cli::cli_inform("Took the rows for sites, and {first_few(names(layers), 3)} for times.")
  }
  new_record(
    do.call(rbind, lapply(unname(layers), unclass)),
    if (is.null(site)) table$row_names else joined_names(table$columns[site]), times[!is.na(times)],
    places = table$places %||% column_places(table$columns, find_axes(names(table$columns))),
    units = unit_of(layers[[1]])
  )
}
