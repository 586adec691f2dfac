# Dates and times written as text. A stamp is cut into a date, a time of day and a zone.

iso_date <- "\\d{4}-\\d\\d-\\d\\d"

weekday_pattern <- "(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\W+)?"

date_pattern <- paste("(?x) ^\\s*", weekday_pattern, "(\\d{6,8} | (\\d{1,4} | [a-z]{3,9})
  ([-/.,\\s]{1,2} \\d{1,4} | [-/.,\\s]{0,2} [a-z]{3,9} | (?<=[a-z]) \\d{2,4}){1,2})")

clock_pattern <- "(?ix) ^ [T,.:_\\s]* (?: (?<hour>2[0-4]|[01]?\\d)
  (?: [:.]? (?<minute>[0-5]\\d|(?<=:)\\d) (?: [:.]? (?<second>[0-5]\\d(?:[.,]\\d+)?) )? )?
  \\s* (?: (?<half>[ap])\\.?m\\.? )? )? \\s* (?<zone>[a-z+-]\\S*)? \\s* $"

# The first that reads most dates is used. Those with names may all read the same dates.
date_formats <- c(
  "%Y-%m-%d", "%Y-%b-%d", "%Y-%m", "%Y-%j", "%Y-%b", "%m-%Y", "%b-%Y", "%b-%y", "%d-%b-%Y",
  "%d-%b-%y", "%b-%d-%Y", "%b-%d-%y",
  dmy = "%d-%m-%Y", mdy = "%m-%d-%Y", dmy = "%d-%m-%y", mdy = "%m-%d-%y", ymd = "%y-%m-%d"
)

# The widths of their fields: `strptime()` would take fewer digits for a year or a day of the year.
date_shapes <- vapply(strsplit(gsub("%", "", date_formats), "-"), function(fields) {
  shapes <- c(Y = "\\d{4}", y = "\\d\\d", j = "\\d{3}", m = "\\d+", d = "\\d+", b = "\\D+")
  paste(shapes[fields], collapse = "-")
}, "")

captures <- function(text, pattern) {
  found <- regexpr(pattern, text, perl = TRUE)
  start <- attr(found, "capture.start")
  parts <- substring(replace(text, found < 0, NA), start, start + attr(found, "capture.length") - 1)
  split(parts, colnames(start)[col(start)])
}

date_length <- function(text) attr(regexpr(date_pattern, text, perl = TRUE), "match.length")

is_stamp <- function(text) {
  text[!validEnc(text)] <- NA
  found <- is_named(text, paste0(iso_date, "(\\D.*)?"))
  size <- date_length(replace(text, found, NA))
  open <- which(size > 0)
  if (!length(open)) return(found)
  days <- read_dates(substr(text[open], 1, size[open]), date_formats)
  replace(found, open, rowSums(!is.na(days)) > 0 & !is_plain_number(text[open]))
}

# Dates with "-" between their fields.
dashed <- function(dates) {
  dates <- sub(paste0("^\\s*", weekday_pattern), "", dates, perl = TRUE)
  dates <- sub("^(\\d{4})(\\d{3}|\\d\\d)(\\d\\d)?$", "\\1 \\2 \\3", dates, perl = TRUE)
  between <- "(?i)((?<=sep)t)?\\W+|(?<=\\d)(?=[a-z])|(?<=[a-z])(?=\\d)"
  sub("-$", "", gsub(between, "-", dates, perl = TRUE))
}

# Days since 1970, with a column for each of the `formats`. Both get an ending, which is the day of
# a date without one, and stops `strptime()` from ignoring what follows. In `any_calendar` the days
# are read as minutes, so that 30 February passes and only the order is right.
read_dates <- function(text, formats, any_calendar = FALSE) {
  text <- gsub("/", "-", gsub(".", "-", text, fixed = TRUE), fixed = TRUE)
  odd <- which(!is_named(text, "\\d+-\\d+-\\d+"))
  if (length(odd)) text[odd] <- dashed(text[odd])
  shapes <- date_shapes[match(formats, date_formats)]
  if (any_calendar) formats <- sub("%d", "%M", formats)
  short <- rep(grepl("%y", formats, fixed = TRUE), each = length(text))
  formats <- rep(paste(formats, ifelse(grepl("%[dj]", formats), "1.", "%d.")), each = length(text))
  locale <- Sys.getlocale("LC_TIME")
  on.exit(Sys.setlocale("LC_TIME", locale))
  Sys.setlocale("LC_TIME", "C")
  day <- suppressWarnings(strptime(paste(text, "1."), formats, "UTC"))
  day$year <- day$year - 100L * (short & day$year > as.POSIXlt(Sys.Date())$year + 10)
  days <- if (any_calendar) 372 * day$year + 31 * day$mon + day$mday + day$min else as.Date(day)
  days <- matrix(as.double(days), length(text))
  for (j in which(colSums(!is.na(days)) > 0)) days[!is_named(text, shapes[j]), j] <- NA
  days
}

parse_dates <- function(text, settings) {
  orders <- c(dmy = "day", mdy = "month", ymd = "year")
  formats <- date_formats[names(date_formats) %in% c("", settings$dates %||% names(orders))]
  read <- function(text, formats) read_dates(text, formats, identical(settings$step, "row"))
  counts <- colSums(!is.na(read(spread_out(text, 10), formats)))
  formats <- formats[counts == max(counts)]
  if (length(formats) == 1 || names(formats)[1] == "") return(c(read(text, formats[1])))
  days <- read(text, formats)
  # Two-digit years pass for days, but do not then run in order.
  in_order <- apply(days, 2, function(x) !is.unsorted(x, TRUE) || !is.unsorted(-x, TRUE))
  merit <- 2 * colSums(!is.na(days)) + (in_order & grepl("%y", formats))
  best <- which(merit == max(merit) & !duplicated(asplit(days, 2)))
  open <- names(formats)[best]
  refuse_if(
    length(best) > 1, "The order of day, month and year is ambiguous in dates such as
                       {.val {text[which(days[, best[1]] != days[, best[2]])[1]]}}.",
    fix = stats::setNames(Map(list, dates = open), paste("If the", orders[open], "is first"))
  )
  days[, best]
}

parse_clock <- function(text) {
  parts <- captures(text, clock_pattern)
  number <- function(x) as.double(chartr(",", ".", replace(x, x == "", "0")))
  hour <- number(parts$hour)
  half <- tolower(parts$half)
  hour <- ifelse(half == "", hour, ifelse(hour > 12, NA, hour %% 12 + 12 * (half == "p")))
  seconds <- 3600 * hour + 60 * number(parts$minute) + number(parts$second)
  seconds[seconds > 86400 | parts$hour == "" & !parts$zone %in% c("", "Z")] <- NA
  list2DF(list(seconds = seconds, zone = parts$zone, timed = parts$hour != ""))
}

# A column of hours, of numbers such as 1830, or of a spreadsheet's times of day, as text.
clock_text <- function(parts) {
  x <- parts$hour
  if (is_text(x) && !is_mostly_numbers(x)) {
    return(replace(sub("^1899-12-31", "", trim_text(id_text(x))), is_blank(x), NA))
  }
  if (inherits(x, "POSIXct")) x <- .difftime(wall_seconds(x), "secs")
  seconds <- if (inherits(x, "difftime")) round(as.double(x, units = "secs"), 3) %% 86400
  top <- max(0, x <- as_numbers(x), na.rm = TRUE)
  if (is.null(seconds) && top > 24) return(sprintf(if (top > 2400) "%06.0f" else "%04.0f", x))
  seconds <- seconds %||% round(x * if (top < 1) 86400 else 3600) +
    60 * as_numbers(parts$minute %||% 0) + as_numbers(parts$second %||% 0)
  sprintf("%.0f:%02.0f:%06.3f", seconds %/% 3600, seconds %/% 60 %% 60, seconds %% 60)
}

# A list with the `time`s. Those without a zone are on the clock of `like`, or else UTC.
text_times <- function(text, parts, settings, like) {
  text[!validEnc(text)] <- NA
  is_iso <- is.null(parts$hour %||% settings$step) && all(is_named(text, iso_date))
  if (is_iso) return(list(time = as.Date(strptime(text, "%Y-%m-%d", "UTC"))))
  size <- date_length(text)
  clock <- each_once(substring(text, size + 1), parse_clock)
  if (!is.null(parts$hour) && all(clock$seconds == 0, na.rm = TRUE)) {
    clock <- each_once(clock_text(parts), parse_clock)
  }
  wall <- 86400 * each_once(substr(text, 1, size), parse_dates, settings) + clock$seconds
  if (!any(clock$timed, na.rm = TRUE)) return(list(time = .Date(wall / 86400)))
  zones <- if (all(clock$zone %in% c("", NA))) column_zones(parts$zone) else clock$zone
  if (!is.null(zones)) return(zoned_times(wall, zones, settings$step, like))
  list(time = from_wall(wall, if (inherits(like, "POSIXct")) like else .POSIXct(0, "UTC")))
}
