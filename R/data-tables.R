# Data frames, wide and long.

table_record <- function(y, settings, table = as_table(y)) {
  refuse_if(!NROW(table$columns[1][[1]]), "It must have at least one row and one column of values.")
  if (inherits(y, "tbl_ts")) {
    settings$time <- settings$time %||% as.vector(attr(y, "index"))
    settings$site <- settings$site %||% setdiff(names(attr(y, "key")), ".rows")
  }
  table <- take_times(describe_columns(table), settings, names_columns(settings$time, y))
  layers <- if (is.null(settings$time) && is.null(settings$value)) layer_times(table)
  if (!is.null(layers)) return(site_rows_record(table, layers, settings))
  site <- find_site_column(table, settings$site, length(settings$value) || "value" %in% table$words)
  if (length(c(site, table$places))) return(long_record(table, site, settings))
  refuse_if(!is.null(settings$value), "A long table needs {.arg site} as well as {.arg value}.")
  wide_record(table, isTRUE(settings$rows_are_steps))
}

without_columns <- function(table, positions) {
  fields <- c("columns", "words", "plain", "kinds", "units")
  replace(table, fields, lapply(table[fields], `[`, !seq_along(table$words) %in% positions))
}

# Says what was taken, if that was a choice among more columns.
report_choice <- function(taken, left_out) {
  if (!length(left_out)) return(invisible())
  roles <- paste(vapply(taken, first_few, ""), "for the", names(taken))[lengths(taken) > 0]
  cli::cli_inform(c(if (length(roles)) "Took {roles}.", "Left out {first_few(left_out, 10)}."))
}

# Without times, text is kept so that it is refused, as it may be a time that could not be read. An
# input may be a trend, a status or a season.
wide_record <- function(table, are_inputs) {
  columns <- table$columns
  kinds <- table$kinds
  if (length(columns) %in% 12:70) check_periods(table)
  kept <- kinds %in% c("number", "empty", if (is.null(table$time)) "text") |
    passing(columns, kinds %in% c("id", if (are_inputs) c("flag", "calendar")), Negate(is_text))
  label <- Find(function(j) length(some_values(columns[[j]])) > 1, which(kinds == "text" & !kept))
  refuse_if(
    sum(kept) == 1 && length(label), "It looks like a long table, so it needs {.arg site}.",
    i = "Drop the column {.val {names(columns)[label]}} if it does not name sites.",
    fix = list(`If it does` = list(site = names(columns)[label]))
  )
  numbered <- is.null(table$time) && table$kinds[1] == "spare" && table$plain[1]
  report_choice(table$taken, names(columns)[!kept & seq_along(kept) > numbered])
  new_record(
    columns[kept], names(columns)[kept], if (numbered) columns[[1]] else table$time,
    units = table$units[kept], plain = table$plain[kept], others = table,
    words = if (!are_inputs) table$words[kept]
  )
}

# Numbered columns are periods if they fill the step of the rows, or could.
check_periods <- function(table) {
  time <- paste(plain_names(table$taken$time), collapse = " ")
  named <- function(pattern) sum(is_named(table$words, pattern))
  months <- all(tolower(month.abb) %in% substr(table$words, 1, 3)) && length(table$words) < 20 ||
    time %in% named_kinds$year$words && named("(m|month)_?\\d+") == 12
  days <- "month" %in% names(table$time) && named("(d|day|value)_?\\d+") == 31
  refuse_if(
    any(months, days, named("x?\\d\\d?_00|(h|hr|hour)_?\\d\\d") == 24),
    "Its columns are months, days or hours, not sites. Reshape it, or rename real sites."
  )
}

long_record <- function(table, site, settings) {
  refuse_if(
    is.null(table$time), "A long table must have times.",
    i = "Name their column with {.arg time}. If each row is a site, use {.fn t} on the values."
  )
  names <- names(table$columns)
  axes <- if (length(names) != length(site) + 2) find_axes(names, table$words)
  if (any(names[axes$columns] == settings$value)) axes <- NULL
  places <- table$places %||% column_places(table$columns, axes)
  ids <- if (length(site)) table$columns[site] else list(place_names(places$xy))
  sites <- index_sites(ids, table$time)
  rest <- without_columns(table, c(site, axes$columns))
  value <- find_value_column(rest$columns, settings$value, rest$kinds, ids)
  others <- without_columns(rest, value)
  others$taken <- c(table$taken, list(site = names[site], value = names(rest$columns)[value]))
  is_choice <- !all(lengths(settings[names(others$taken)]))
  if (is_choice) report_choice(others$taken, names(others$columns))
  new_record(
    marked_values(rest$columns[value], others), sites$names, table$time, site_index = sites$index,
    places = places, units = site_units(rest$units[value], others, sites), others = others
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

# The `unit` of a long table's values, or else each site's in a column of the `others`.
site_units <- function(unit, others, sites) {
  column <- others$columns[others$kinds == "unit"]
  if (!is.na(unit) || !length(column)) return(unit)
  trim_text(id_text(column[[1]][one_row_each(column[1], sites$index, sites$names, "unit")]))
}
