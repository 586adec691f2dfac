# From the parts that a table holds to numbers, Date or POSIXct.

# A record's sorted distinct `time`s, and the `index` of each row among them, NA for an empty row.
# `like` is NULL, or times whose class and zone the result should have.
record_stamps <- function(record, settings, like) {
  group <- group_rows(record$time)
  parts <- record$time
  if (max(group) < length(group)) parts <- lapply(parts, `[`, row_of_each(group))
  named <- is_named(record$others$taken$time, "(?i)dat.*|time.?stamp")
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
    i = if (!all(late)) "Remove rows that hold no record, and convert other forms to dates. Write a
                         time zone as an offset, or as a name such as Asia/Kolkata.",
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
    time <- read_numeric_times(time, settings$are_dates)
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
