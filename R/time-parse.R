# From what a table holds to numbers, Date or POSIXct.

# NA marks rows to skip. `like` is NULL, or times whose class and zone the result should have.
read_times <- function(time, like = NULL) {
  if (is.character(time)) time <- parse_time_text(time, like)
  if (inherits(time, "integer64")) time <- as.double(time)
  check_times(time)
  if (!is.null(names(time))) names(time) <- NULL
  if (!is.object(time)) time <- read_numeric_times(time, like)
  if (is_dated(like)) as_class_of(time, like) else time
}

check_times <- function(time) {
  if (!any(is_dated(time), is_in_years(time), is.numeric(time), inherits(time, "difftime"))) {
    refuse("Times must be numbers, dates, date-times or text, not {.obj_type_friendly {time}}.")
  }
  limit <- if (inherits(time, "Date")) 1e7 else if (is_dated(time)) 1e12 else 1e300
  wild <- which(abs(unclass(time)) > limit)
  if (length(wild)) {
    refuse("Times must be finite, and dates within 25,000 years.", x = "See {which_rows(wild)}.")
  }
}

read_numeric_times <- function(time, like) {
  if (is.null(like) && is_serial_date(time)) {
    cli::cli_inform(c(
      "Times such as {time[!is.na(time)][1]} are taken as plain numbers.",
      i = "If they are a spreadsheet's dates, add them to {.code as.Date(\"1899-12-30\")}."
    ))
  }
  if (is.null(like) || is_dated(like)) parse_packed_dates(time, like) else time
}

# Spreadsheets count days from 1900; this is the range from 1950 to 2050.
is_serial_date <- function(time) {
  min(time, na.rm = TRUE) > 18263 && max(time, na.rm = TRUE) < 54789
}

is_dated <- function(time) inherits(time, c("Date", "POSIXct"))

is_in_years <- function(time) inherits(time, c("yearmon", "yearqtr"))

as_class_of <- function(time, like) {
  if (is_in_years(time)) time <- zoo::as.Date(time)
  if (!is_dated(time)) refuse("Its times must be dates, like those of the fitted data.")
  if (inherits(time, "POSIXct") && inherits(like, "POSIXct")) {
    return(time_like(as.double(time), like))
  }
  wall <- wall_seconds(time)
  finer <- inherits(like, "Date") && any(wall %% 86400 != 0, na.rm = TRUE)
  if (finer) time else from_wall(wall, like)
}

parse_time_text <- function(text, like) {
  distinct <- unique(text)
  distinct <- distinct[!is.na(distinct)]
  reject <- function(bad) refuse_stamps(text, distinct[bad])
  if (!all(validEnc(distinct))) reject(!validEnc(distinct))
  time <- if (mean(is.na(text_numbers(utils::head(distinct, 100)))) < 0.5) {
    numbers <- utils::type.convert(distinct, as.is = TRUE)
    if (is.numeric(numbers) && !anyNA(numbers)) numbers else reject(is.na(text_numbers(distinct)))
  } else {
    parse_stamps(distinct, like, reject)
  }
  if (length(distinct) == length(text)) time else time[match(text, distinct)]
}

refuse_stamps <- function(text, bad) {
  refuse(
    "Times must be numbers or valid dates, such as 2024-01-31 or 2024-01-31T18:30:00.",
    x = "Found {first_few(bad, 3)} in {which_rows(which(text %in% bad))}.",
    i = "Remove rows that hold no record, or convert other forms with {.fn as.Date} or
         {.fn as.POSIXct} and a {.arg format}."
  )
}

# Whole numbers such as 202401, 20240131 or 202401311830 are dates when all of them can be.
parse_packed_dates <- function(time, like) {
  ends <- c(min(time, na.rm = TRUE), max(time, na.rm = TRUE))
  digits <- unique(floor(log10(pmax(ends, 1))) + 1)
  if (length(digits) > 1 || !digits %in% c(6, 8, 10, 12, 14)) {
    return(time)
  }
  years <- ends %/% 10^(digits - 4)
  if (years[1] < 1700 || years[2] > 2300 || any(time != round(time), na.rm = TRUE)) {
    return(time)
  }
  text <- paste0(id_text(time), substring("01000000", digits - 5))
  wall <- as.double(as.POSIXct(text, "UTC", format = "%Y%m%d%H%M%S"))
  if (any(is.na(wall) & !is.na(time))) time else naive_times(wall, digits > 8, like)
}

# Times without an offset are on the clock of `like`, or else UTC.
naive_times <- function(wall, has_clock, like) {
  if (!has_clock) {
    return(.Date(wall / 86400))
  }
  from_wall(wall, if (inherits(like, "POSIXct")) like else .POSIXct(0, "UTC"))
}
