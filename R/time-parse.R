# From what a table holds to numbers, Date or POSIXct.

stamp_pattern <- paste0(
  "^\\s*(?<date>\\d{4}[-/.]\\d\\d?(?:[-/.]\\d\\d?)?|\\d{8}|\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}",
  "|\\d\\d?[- ][A-Za-z]{3,9}[- ]\\d{4}|[A-Za-z]{3,9} \\d\\d?, \\d{4})",
  "(?:(?<divider>T| +)(?<clock>\\d\\d?:\\d\\d?|\\d\\d(?:\\d\\d){0,2})",
  "(?<seconds>:\\d\\d(?:\\.\\d+)?)?(?<half> ?[AaPp][Mm])?",
  " ?(?<zone>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)?)?\\s*$"
)

date_formats <- c(
  outer(c("-", "/", "."), c("%Y_%m_%d", "%d_%m_%Y", "%m_%d_%Y"), Vectorize(function(mark, order) {
    chartr("_", mark, order)
  })),
  "%Y%m%d", "%d-%b-%Y", "%d %b %Y", "%b %d, %Y"
)

# NA marks rows to skip. `like` is NULL, or times whose class and zone the result should have.
read_times <- function(time, like = NULL) {
  if (is.character(time)) time <- parse_time_text(time, like)
  if (inherits(time, "integer64")) time <- as.double(time)
  if (!is.object(time) && is.numeric(time) && (is.null(like) || is_dated(like))) {
    time <- parse_packed_dates(time, like)
  }
  if (!is_dated(time) && !is.numeric(time) && !inherits(time, c("difftime", "yearmon", "yearqtr"))) {
    refuse("Times must be numbers, dates, date-times or text, not {.obj_type_friendly {time}}.")
  }
  wild <- which(abs(unclass(time)) > if (inherits(time, "Date")) 1e8 else if (is_dated(time)) 1e13 else 1e300)
  if (length(wild)) refuse("Times must be finite.", x = "See {which_rows(wild)}.")
  if (!is.null(names(time))) names(time) <- NULL
  if (is_dated(like)) as_class_of(time, like) else time
}

is_dated <- function(time) inherits(time, c("Date", "POSIXct"))

as_class_of <- function(time, like) {
  if (inherits(time, c("yearmon", "yearqtr"))) time <- zoo::as.Date(time)
  if (!is_dated(time)) refuse("Its times must be dates, like those of the fitted data.")
  if (inherits(time, "POSIXct") && inherits(like, "POSIXct")) {
    return(time_like(as.double(time), like))
  }
  wall <- wall_seconds(time)
  if (inherits(like, "Date") && any(wall %% 86400 != 0, na.rm = TRUE)) time else from_wall(wall, like)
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
  digits <- unique(floor(log10(pmax(range(time, na.rm = TRUE), 1))) + 1)
  if (length(digits) > 1 || !digits %in% c(6, 8, 10, 12, 14)) {
    return(time)
  }
  years <- range(time, na.rm = TRUE) %/% 10^(digits - 4)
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

parse_stamps <- function(text, like, reject) {
  found <- regexpr(stamp_pattern, text, perl = TRUE)
  if (any(found < 0)) reject(found < 0)
  start <- attr(found, "capture.start")
  size <- pmax(attr(found, "capture.length"), 0L)
  part <- function(name, rows) {
    substring(text[rows], start[rows, name], start[rows, name] + size[rows, name] - 1)
  }
  zoned <- which(size[, "zone"] > 0)
  offsets <- utc_offsets(part("zone", zoned))
  clocks <- clock_formats(size, part)
  monthly <- which(size[, "date"] <= 7)
  text[monthly] <- sub("(\\d{4})([-/.])(\\d+)", "\\1\\2\\3\\201", text[monthly])
  wall <- parse_wall(text, clocks, reject)
  if (!length(zoned)) {
    return(naive_times(wall, any(size[, "clock"] > 0), like))
  }
  if (any(offsets != 0) && all(wall %% 86400 == 0) && !inherits(like, "POSIXct")) {
    return(naive_times(wall, FALSE, like))
  }
  if (any(offsets != 0) && length(zoned) < length(text)) {
    refuse(
      "Either all times or none must have a UTC offset.",
      x = "{first_few(text[-zoned], 3)} {?has/have} none."
    )
  }
  wall[zoned] <- wall[zoned] - offsets
  .POSIXct(wall, "UTC")
}

# What follows the date in each stamp, as a factor of `strptime()` formats.
clock_formats <- function(size, part) {
  shape <- drop(size[, c("divider", "clock", "seconds", "half")] %*% 100^(0:3))
  with_clock <- which(size[, "clock"] > 0)
  shape[with_clock] <- shape[with_clock] + 0.5 * (part("divider", with_clock) == "T")
  examples <- which(!duplicated(shape))
  formats <- vapply(examples, function(i) {
    if (size[i, "clock"] == 0) {
      return("")
    }
    colon <- grepl(":", part("clock", i), fixed = TRUE)
    format <- paste0(
      if (part("divider", i) == "T") "T" else " ",
      if (colon) "%H:%M" else substr("%H%M%S", 1, size[i, "clock"]),
      if (size[i, "seconds"] > 0) ":%OS"
    )
    if (size[i, "half"] > 0) paste(sub("%H", "%I", format), "%p") else format
  }, "")
  list(formats = formats, index = match(shape, shape[examples]))
}

# Seconds since 1970 by the one order of day, month and year that reads every stamp.
parse_wall <- function(text, clocks, reject) {
  year_first <- grepl("^\\s*\\d{4}", text, perl = TRUE)
  if (any(year_first != year_first[1])) reject(year_first != (mean(year_first) >= 0.5))
  formats <- paste0(" ", date_formats[startsWith(date_formats, "%Y") == year_first[1]])
  formats <- formats[!is.na(strptime(text[1], formats, "UTC"))]
  if (!length(formats)) reject(1)
  readings <- lapply(formats, function(format) {
    as.double(as.POSIXct(strptime(text, paste0(format, clocks$formats)[clocks$index], "UTC")))
  })
  failures <- vapply(readings, function(wall) sum(is.na(wall)), 0)
  if (min(failures) > 0) reject(is.na(readings[[which.min(failures)]]))
  readings <- unique(readings[failures == 0])
  if (length(readings) > 1) {
    refuse(
      "Day and month are ambiguous in dates such as {.val {text[readings[[1]] != readings[[2]]][1]}}.",
      i = "Write dates as 2024-01-31, or convert them with {.fn as.Date} and a {.arg format}."
    )
  }
  readings[[1]]
}

utc_offsets <- function(zones) {
  distinct <- unique(zones)
  digits <- as.double(substr(paste0(gsub("\\D", "", distinct), "0000"), 1, 4))
  seconds <- ifelse(startsWith(distinct, "-"), -60, 60) * (digits %/% 100 * 60 + digits %% 100)
  seconds[match(zones, distinct)]
}
