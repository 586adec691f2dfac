# Dates and times written as text. `strptime()` ignores whatever follows its format, so a stamp is
# cut into a date and the rest, and the whole of each is matched.

date_pattern <- "(?ix) ^\\s* (\\d{6,8} | (\\d{1,4} | [a-z]{3,9})
  ([-/.,\\s]{1,2} \\d{1,4} | [-/.,\\s]{0,2} [a-z]{3,9} | (?<=[a-z]) \\d{2,4}){1,2})"

clock_pattern <- "(?ix) ^ [T,.:_\\s]* (?: (?<hour>2[0-4]|[01]?\\d)
  (?: [:.]? (?<minute>[0-5]\\d|(?<=:)\\d) (?: [:.]? (?<second>[0-5]\\d(?:[.,]\\d+)?) )? )?
  \\s* (?: (?<half>[ap])\\.?m\\.? )? )? \\s* (?<zone>[a-z+-]\\S*)? \\s* $"

date_formats <- c(
  "%Y-%m-%d", "%Y-%b-%d", "%Y-%j", "%Y-%m", "%Y-%b", "%m-%Y", "%b-%Y", "%b-%y", "%d-%b-%Y",
  "%d-%b-%y", "%b-%d-%Y", "%b-%d-%y",
  dmy = "%d-%m-%Y", mdy = "%m-%d-%Y", dmy = "%d-%m-%y", mdy = "%m-%d-%y", ymd = "%y-%m-%d"
)

date_orders <- c(
  dmy = "If the day is first", mdy = "If the month is first", ymd = "If the year is first"
)

date_shapes <- vapply(strsplit(date_formats, "-"), function(fields) {
  months <- paste0("(?i:", paste(c(month.name, month.abb), collapse = "|"), ")")
  shapes <- c(Y = "\\d{4}", y = "\\d\\d", j = "\\d{3}", m = "\\d\\d?", d = "\\d\\d?", b = months)
  paste(shapes[substring(fields, 2)], collapse = "-")
}, "")
any_date_shape <- paste(date_shapes, collapse = "|")

zone_hours <- c(
  Z = 0, UTC = 0, GMT = 0, WET = 0, WEST = 1, BST = 1, CET = 1, MEZ = 1, CEST = 2, MESZ = 2,
  EET = 2, EEST = 3, AST = -4, ADT = -3, EST = -5, EDT = -4, CST = -6, CDT = -5, MST = -7, MDT = -6,
  PST = -8, PDT = -7, AKST = -9, AKDT = -8, HST = -10
)

# `f(x)`, computed once for each distinct value.
each_once <- function(x, f, ...) {
  group <- group_rows(list(x))
  result <- f(x[row_of_each(group)], ...)
  if (is.list(result)) lapply(result, `[`, group) else result[group]
}

captures <- function(text, pattern) {
  found <- regexpr(pattern, text, perl = TRUE)
  start <- attr(found, "capture.start")
  parts <- substring(replace(text, found < 0, NA), start, start + attr(found, "capture.length") - 1)
  split(parts, colnames(start)[col(start)])
}

date_length <- function(text) attr(regexpr(date_pattern, text, perl = TRUE), "match.length")

# Dates with "-" between their fields.
dashed <- function(dates) {
  dates <- chartr("/.", "--", dates)
  odd <- which(!is_named(dates, "\\d+-\\d+-\\d+"))
  if (!length(odd)) return(dates)
  text <- sub("^(\\d{4})(\\d{3}|\\d\\d)(\\d\\d)?$", "\\1 \\2 \\3", trimws(dates[odd]), perl = TRUE)
  text <- sub("(?i)(sep)t\\b", "\\1", trimws(text), perl = TRUE)
  replace(dates, odd, gsub("(?i)\\W+|(?<=\\d)(?=[a-z])|(?<=[a-z])(?=\\d)", "-", text, perl = TRUE))
}

is_stamp <- function(text) {
  size <- date_length(replace(text, !validEnc(text), NA))
  found <- which(size > 0)
  if (!length(found)) return(logical(length(text)))
  found <- found[is_named(dashed(substr(text[found], 1, size[found])), any_date_shape)]
  seq_along(text) %in% found[!is_plain_number(text[found])]
}

# Times without an offset are on the clock of `like`, or else UTC.
text_times <- function(text, parts, settings, like) {
  text[!validEnc(text)] <- NA
  is_iso <- is.null(parts$hour %||% settings$step) && all(is_named(text, date_shapes[[1]]))
  if (is_iso) return(list(time = as.Date(strptime(text, "%Y-%m-%d", "UTC"))))
  size <- date_length(text)
  clock <- each_once(substring(text, size + 1), parse_clock)
  if (!is.null(parts$hour) && all(clock$seconds == 0, na.rm = TRUE)) {
    clock <- each_once(clock_text(parts), parse_clock)
  }
  wall <- 86400 * each_once(substr(text, 1, size), parse_dates, settings) + clock$seconds
  if (!any(clock$timed, na.rm = TRUE)) return(list(time = .Date(wall / 86400)))
  offset <- utc_offsets(clock$zone, parts$zone, wall)
  if (!is.null(offset)) return(offset_times(wall + 0 * offset, offset, settings$step, like))
  list(time = from_wall(wall, if (inherits(like, "POSIXct")) like else .POSIXct(0, "UTC")))
}

# Instants and their first `offset`. Daily records become dates, and times that will be averaged to
# days stay on their `local` clocks.
offset_times <- function(wall, offset, step, like) {
  offsets <- unique(offset[!is.na(wall)])
  if (any(offsets != 0) && !inherits(like, "POSIXct")) {
    hours <- unique(wall[!is.na(wall)] %% 86400)
    daily <- length(hours) == 1 && any(hours == 0, length(offsets) > 1, !is.null(like))
    if (daily) return(list(time = .Date(wall %/% 86400)))
    if (is_whole_days(parse_step(step))) return(list(time = .POSIXct(wall, "UTC"), local = TRUE))
  }
  list(time = .POSIXct(wall - offset, "UTC"), offset = offsets[1])
}

parse_clock <- function(text) {
  parts <- captures(text, clock_pattern)
  number <- function(x) as.double(chartr(",", ".", replace(x, x == "", "0")))
  hour <- number(parts$hour)
  half <- tolower(parts$half)
  hour <- ifelse(half == "", hour, ifelse(hour > 12, NA, hour %% 12 + 12 * (half == "p")))
  seconds <- 3600 * hour + 60 * number(parts$minute) + number(parts$second)
  seconds[seconds > 86400 | parts$hour == "" & !parts$zone %in% c("", "Z")] <- NA
  list(seconds = seconds, zone = parts$zone, timed = parts$hour != "")
}

# A column of hours, of numbers such as 1830, or of a spreadsheet's times of day, as text.
clock_text <- function(parts) {
  x <- parts$hour
  if (is_text(x) && !is_mostly_numbers(x)) return(replace(trim_text(id_text(x)), is_blank(x), NA))
  if (inherits(x, "POSIXct")) x <- .difftime(wall_seconds(x), "secs")
  seconds <- if (inherits(x, "difftime")) round(as.double(x, units = "secs"), 3) %% 86400
  top <- max(0, x <- as_numbers(x), na.rm = TRUE)
  if (is.null(seconds) && top > 24) return(sprintf(if (top > 2400) "%06.0f" else "%04.0f", x))
  seconds <- seconds %||% round(x * if (top < 1) 86400 else 3600) +
    60 * as_numbers(parts$minute %||% 0) + as_numbers(parts$second %||% 0)
  sprintf("%.0f:%02.0f:%06.3f", seconds %/% 3600, seconds %/% 60 %% 60, seconds %% 60)
}

# Days since 1970, by the one order of day, month and year that reads the most dates.
parse_dates <- function(text, settings) {
  dates <- dashed(text)
  some <- spread_out(dates[which(nzchar(dates, TRUE))], 10)
  fits <- function(i) isTRUE(mean(is_named(some, date_shapes[[i]])) >= 0.5)
  orders <- stats::setNames(seq_along(date_formats), names(date_formats))
  tried <- Find(fits, orders[names(orders) == ""]) %||%
    Filter(fits, orders[names(orders) %in% (settings$dates %||% names(date_orders))])
  if (length(tried) < 2) return(read_dates(c(tried, 1)[1], dates, settings))
  readings <- lapply(tried, read_dates, dates, settings)
  failures <- vapply(readings, function(days) sum(is.na(days)), 0)
  readings <- readings[failures == min(failures) & !duplicated(readings)]
  # Two-digit years pass for days, but do not then run in order.
  sorted <- Filter(function(days) !is.unsorted(days, TRUE) || !is.unsorted(-days, TRUE), readings)
  if (length(sorted) && any(grepl("%y", date_formats[tried]))) readings <- sorted
  refuse_if(
    length(readings) > 1, "The order of day, month and year is ambiguous in dates such as
                           {.val {text[which(readings[[1]] != readings[[2]])[1]]}}.",
    fix = stats::setNames(Map(list, dates = names(readings)), date_orders[names(readings)])
  )
  readings[[1]]
}

# Where rows are steps, dates need only keep their order. Their days are then read as minutes, so
# that 30 February passes.
read_dates <- function(i, dates, settings) {
  any_calendar <- identical(settings$step, "row")
  format <- if (any_calendar) sub("%d", "%M", date_formats[[i]]) else date_formats[[i]]
  dates[!is_named(dates, date_shapes[[i]])] <- NA
  if (!grepl("%[dj]", format)) {
    dates <- paste(dates, 1)
    format <- paste(format, "%d")
  }
  locale <- Sys.getlocale("LC_TIME")
  on.exit(Sys.setlocale("LC_TIME", locale))
  Sys.setlocale("LC_TIME", "C")
  day <- suppressWarnings(strptime(dates, format, "UTC"))
  if (any_calendar) return(372 * day$year + 31 * day$mon + day$mday + day$min)
  latest <- if (grepl("%y", format)) as.POSIXlt(Sys.Date())$year + 10
  if (length(latest)) day$year <- day$year - 100L * (day$year > latest)
  as.double(as.Date(day))
}

# Seconds east of UTC from the stamps' `zones`, or else from a `column` of them. NULL for none.
utc_offsets <- function(zones, column, wall) {
  own <- any(zones != "", na.rm = TRUE)
  if (!own && is.null(column)) return(NULL)
  if (!own) zones <- each_once(id_text(column), trim_text)
  offsets <- zone_offsets(zones, wall)
  if (!own && all(is.na(offsets)) && length(some_values(zones)) <= 1) return(NULL)
  none <- which(is.na(offsets) & !is.na(wall) & zones %in% c("", NA))
  refuse_if(
    length(none) && any(offsets != 0, na.rm = TRUE), "All times or none must have a UTC offset.",
    x = "There is none at {first_times(.POSIXct(wall[none], 'UTC'))}."
  )
  replace(offsets, none, 0)
}

# From numbers, abbreviations or names such as "Europe/Paris"; NA for any other.
zone_offsets <- function(zones, wall) {
  offsets <- each_once(zones, function(zones) {
    parts <- captures(zones, "(?x) ^ (?:UTC|GMT)? (?<sign>[+-]?) (?<hour>1[0-4]|0?\\d)
                              (?: (?: : | (?<=\\d\\d) ) (?<minute>[0-5]\\d) )? $")
    hours <- as.double(parts$hour) + as.double(sub("^$", "0", parts$minute)) / 60
    3600 * ifelse(is.na(hours), zone_hours[toupper(zones)], hours * (-1)^(parts$sign == "-"))
  })
  for (zone in if (anyNA(offsets)) intersect(zones[is.na(offsets)], OlsonNames())) {
    rows <- which(zones == zone)
    offsets[rows] <- round(wall[rows] - as.double(from_wall(wall[rows], .POSIXct(0, zone))))
  }
  offsets
}
