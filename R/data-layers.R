# Tables with a row for each site and a column for each time.

# The time in each of the `names`, NA for none: a date, or the number after a common stem.
name_times <- function(names) {
  after <- function(stem) sub(sprintf("(?i)^(%s|[a-z]+\\.?)(?=\\d)", stem), "", names, perl = TRUE)
  dates <- ifelse(is_stamp(names), names, chartr("_", " ", after(".*?_(?=\\d{4})|.*_")))
  dated <- is_stamp(dates)
  if (any(dated)) return(replace(dates, !dated, NA))
  numbers <- after(".*_")
  stem <- substring(names, 1, nchar(names) - nchar(numbers))
  numbered <- is_plain_number(numbers)
  replace(numbers, !numbered | !stem %in% most_common(stem[numbered]), NA)
}

# Numbers and short dates could be the names of sites, if there are more `rows` than those.
is_calendar <- function(times, rows = 0) {
  numbers <- text_numbers(times)
  years <- all(numbers %in% 1700:2300) && all(diff(numbers) == 1)
  any(is_iso_date(times)) ||
    length(times) > max(rows, 2) && (years || anyNA(numbers) || is_packed(numbers))
}

is_iso_date <- function(names) is_named(names, "X?\\d{4}\\W\\d\\d\\W\\d\\d.*")

# For a table with a row per site, the time of each column. Otherwise NULL.
layer_times <- function(table) {
  names <- names(table$columns)
  if (!is.null(table$time) && sum(is_iso_date(names)) <= length(names) / 2) return(NULL)
  times <- name_times(names)
  axes <- find_axes(names, table$words)
  placed <- any(table$kinds == "id", !is.null(c(axes, table$places)))
  labelled <- any(placed, table$kinds == "text", !is.null(table$row_names))
  rows <- if (labelled) 0 else length(table$columns[1][[1]])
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
  times <- times[!is.na(times)]
  if (!all(is_stamp(times))) {
    cli::cli_inform("Took the rows for sites, and {first_few(names(layers), 3)} for times.")
  }
  axes <- find_axes(names(table$columns), table$words)
  unused <- without_columns(table, c(site, axes$columns))
  report_choice(list(), names(unused$columns)[unused$kinds == "number"])
  new_record(
    do.call(rbind, lapply(unname(layers), unclass)),
    if (is.null(site)) table$row_names else joined_names(table$columns[site]), times,
    places = table$places %||% column_places(table$columns, axes), units = unit_of(layers[[1]])
  )
}
