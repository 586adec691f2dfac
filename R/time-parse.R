# From the parts that a table holds to numbers, Date or POSIXct.

# A record's sorted distinct `time`s, and the `index` of each row among them, NA for an empty row.
# `like` is NULL, or times whose class and zone the result should have.
record_stamps <- function(record, settings, like) {
  group <- group_rows(record$time)
  parts <- record$time
  if (max(group) < length(group)) parts <- lapply(parts, `[`, row_of_each(group))
  named <- is_named(record$taken$time, "(?i)dat.*|time.?stamp")
  settings$are_dates <- !is.null(parts$hour) || any(named)
  stamps <- read_times(parts, settings, like)
  numbers <- as.double(unclass(stamps$time))
  limit <- if (inherits(stamps$time, "Date")) 1e7 else if (is_dated(stamps$time)) 1e12 else 1e300
  refuse_if(
    max(-min(0, numbers, na.rm = TRUE), numbers, na.rm = TRUE) > limit,
    "Times must be finite, and dates within 25,000 years.",
    x = "See {which_rows(which(abs(numbers[group]) > limit))}."
  )
  if (anyNA(numbers)) check_timeless(record, which(is.na(numbers)[group]))
  distinct <- if (is_rising(numbers)) numbers else sort(unique(numbers))
  stamps$index <- if (identical(distinct, numbers)) group else match(numbers, distinct)[group]
  stamps$time <- time_like(distinct, stamps$time)
  if (is_dated(like)) stamps$time <- as_class_of(stamps$time, like)
  stamps
}

check_timeless <- function(record, rows) {
  columns <- if (is.matrix(record$columns)) seq_len(record$n_sites) else seq_along(record$columns)
  filled <- Reduce(function(any, j) any | !is_blank(record_column(record, j)[rows]), columns, FALSE)
  filled <- rows[filled | length(rows) == record$n_rows]
  blank <- filled[is_blank(record$time[[1]][filled])]
  refuse_if(
    length(blank), "Every row with values must have a time.",
    x = "The time is missing in {which_rows(blank)}."
  )
  found <- unique(do.call(paste, lapply(unname(record$time), function(x) id_text(x[filled]))))
  late <- grepl("0?2\\D?(29|30)(?!\\d)|(?<!\\d)(29|30)\\D0?2", found, perl = TRUE, useBytes = TRUE)
  refuse_if(
    length(filled), "Times must be numbers or valid dates, such as 2024-01-31T18:30:00+01:00.",
    x = "Found {first_few(found, 3)} in {which_rows(filled)}.",
    i = if (!all(late)) "Remove rows that hold no record, or convert other forms to dates.",
    fix = if (all(late)) {
      list(`In a 360-day calendar with no day absent, use the rows as steps` = list(step = "row"))
    }
  )
  cli::cli_inform("Dropped {length(rows)} empty row{?s}: {first_few(rows)}.")
}

# A list with the `time` of each entry of the `parts`, NA where it can't be read.
read_times <- function(parts, settings, like) {
  time <- parts$date %||% join_date(parts)
  if (is.null(parts$date)) settings$dates <- "ymd"
  if (is_text(time) && is_mostly_numbers(time)) time <- time_like(as_numbers(time), 1L)
  if (rlang::is_bare_numeric(time) && any(is.null(like), is_dated(like))) {
    time <- read_numeric_times(time, settings)
  }
  takes_clock <- is_dated(time) & !is.null(parts$hour)
  if (takes_clock && all(wall_seconds(time) %% 86400 %in% c(0, NA))) {
    time <- format(time, "%Y-%m-%d")
  }
  if (is_text(time)) return(text_times(as.character(time), parts, settings, like))
  refuse_if(
    !any(is_dated(time), is_in_years(time), is.numeric(time), inherits(time, "difftime")),
    "Times must be numbers, dates, date-times or text, not {.obj_type_friendly {time}}."
  )
  refuse_if(!is.null(parts$hour) && !is_dated(time), "A time of day must go with a date.")
  refuse_if(
    inherits(time, "POSIXct") && length(some_values(parts$zone)) > 1,
    "The time zone differs between rows ({first_few(some_values(parts$zone))}), but the times
     already have one.",
    i = "If they are local readings, give them as text. Otherwise drop the column of zones."
  )
  list(time = time)
}

join_date <- function(parts) {
  day <- parts$day %||% parts$doy
  if (is.null(parts$month)) return(paste0(parts$year, "-", substring(1000 + as_numbers(day), 2)))
  paste(parts$year, parts$month, parts$day %||% 1, sep = "-")
}

# Numbers such as 202401, 2024.01, 2024031 or 202401311830, as text.
packed_text <- function(x) sprintf(if (is_whole(stats::na.omit(x))) "%.0f" else "%.2f", x)

is_packed <- function(numbers) {
  x <- unique(stats::na.omit(spread_out(numbers, 100)))
  pattern <- "(1[7-9]|2[0-2])\\d\\d([0-2]\\d\\d|3[0-6]\\d|\\.?(0[1-9]|1[0-2])
    |(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])(([01]\\d|2[0-4])([0-5]\\d){0,2})?)"
  length(x) > 0 && all(x > 1700 & x < 1e14) && all(abs(x - round(x, 2)) < 1e-6) &&
    mean(is_named(packed_text(x), paste0("(?x)", pattern))) > 0.9
}

read_numeric_times <- function(time, settings) {
  if (is_packed(time)) return(packed_text(time))
  some <- stats::na.omit(spread_out(time, 97))
  if (!length(some)) return(time)
  year_last <- "([0-3]?\\d)([0-3]\\d)((19|20)\\d\\d)"
  if (settings$are_dates && all(is_named(id_text(some), year_last))) {
    return(sub(year_last, "\\1-\\2-\\3", id_text(time)))
  }
  if (all(some > 18263 & some < 54789)) spreadsheet_times(time, some, settings) else time
}

# Spreadsheets count days from 1900, and `some` of these would be from 1950 to 2050. Those before
# 1970 could as well be R's own day numbers.
spreadsheet_times <- function(time, some, settings) {
  if (settings$are_dates && min(some) > 25569) {
    cli::cli_inform("Took numbers such as {some[1]} for a spreadsheet's dates.")
    seconds <- round((time - 25569) * 86400)
    return(if (is_whole(stats::na.omit(time))) .Date(seconds / 86400) else .POSIXct(seconds, "UTC"))
  }
  cli::cli_inform(c(
    "Times such as {some[1]} are taken as plain numbers.",
    i = "If they are a spreadsheet's dates, add them to {.code as.Date(\"1899-12-30\")}."
  ))
  time
}

is_dated <- function(time) inherits(time, c("Date", "POSIXct"))

is_in_years <- function(time) inherits(time, c("yearmon", "yearqtr"))

as_class_of <- function(time, like) {
  if (is_in_years(time)) time <- zoo::as.Date(time)
  refuse_if(!is_dated(time), "Its times must be dates, like those of the fitted data.")
  if (inherits(time, "POSIXct") && inherits(like, "POSIXct")) {
    return(time_like(as.double(time), like))
  }
  wall <- wall_seconds(time)
  if (inherits(like, "Date") && any(wall %% 86400 != 0)) time else from_wall(wall, like)
}
