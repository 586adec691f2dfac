# Which columns of a table are its sites and its values.

column_position <- function(names, wanted, arg) {
  position <- match_sites(wanted, names)
  refuse_if(
    anyNA(position), "{.arg {arg}} must name a column: {first_few(names)}.",
    x = "There is no {first_few(wanted[is.na(position)])}."
  )
  position
}

# Positions of the columns whose names say that they identify sites, likeliest first.
site_id_columns <- function(words) {
  order((match(squeezed(words), site_names) - 1) %% nrow(site_names), na.last = NA)
}

# Numbers under a name such as "well" or "id" may be readings or row numbers.
find_site_column <- function(table, site, has_value) {
  if (length(site)) return(column_position(names(table$columns), site, "site"))
  Find(function(j) {
    ids <- table$columns[[j]]
    if (!is.numeric(ids)) return(!is.logical(ids) || table$words[j] == "site")
    is_code <- has_value || table$kinds[j] == "id"
    if (!is_code || !table$words[j] %in% site_words[-(1:3)]) return(is_code)
    times <- if (is.null(table$time)) 1 else max(group_rows(table$time))
    (has_value | !is.null(table$time) & times < length(ids)) & (times == 1 | anyDuplicated(ids) > 0)
  }, site_id_columns(table$words))
}

variable_columns <- function(columns, kinds) {
  named <- which(plain_names(names(columns)) == "value")
  if (length(named)) named else which(kinds == "number" | length(columns) == 1)
}

find_value_column <- function(columns, value, kinds = vapply(columns, content_kind, ""),
                              sites = NULL) {
  if (!is.null(value)) return(column_position(names(columns), value, "value"))
  found <- variable_columns(columns, kinds)
  refuse_if(
    length(found) != 1, "The {.arg value} argument must say which variable to use.",
    i = "The choices are {first_few(names(columns)[if (length(found)) found else TRUE])}.",
    fix = value_fixes(columns[found], sites)
  )
  found
}

# Arguments for each of the likeliest variables: those that vary most within the `sites`.
value_fixes <- function(columns, sites, fix = NULL) {
  variety <- function(x) if (is_row_counter(x)) 0 else max(group_rows(c(sites, list(x))))
  choices <- utils::head(names(columns)[order(-vapply(columns, variety, 0))], 3)
  stats::setNames(lapply(choices, function(x) c(fix, list(value = x))), sprintf("For %s", choices))
}
