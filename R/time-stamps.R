# Dates and times written as text. `strptime()` reads them, but ignores whatever follows its
# format, so each stamp's whole layout is matched first.

stamp_pattern <- paste0(
  "^\\s*(?<date>\\d{4}[-/.]\\d\\d?(?:[-/.]\\d\\d?)?|\\d{8}|\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}",
  "|\\d\\d?[- ][A-Za-z]{3,9}[- ]\\d{4}|[A-Za-z]{3,9} \\d\\d?, \\d{4})",
  "(?:(?:(?<tee>T)| +)(?:(?<colon>\\d\\d?:\\d\\d?)|(?<packed>(?:\\d\\d){1,3}))",
  "(?<seconds>:\\d\\d(?:\\.\\d+)?)?(?<half> ?[AaPp][Mm])?",
  " ?(?<zone>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)?)?\\s*$"
)

date_formats <- c(
  "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d",
  "%d-%m-%Y", "%d/%m/%Y", "%d.%m.%Y", "%m-%d-%Y", "%m/%d/%Y", "%m.%d.%Y",
  "%d-%b-%Y", "%d %b %Y", "%b %d, %Y"
)

# `reject` is called with the positions of stamps that can't be read.
parse_stamps <- function(text, like, reject) {
  layouts <- stamp_layouts(text, reject)
  each <- function(property) property[layouts$index]
  size <- layouts$size
  monthly <- which(each(size[, "date"] <= 7))
  text[monthly] <- sub("(\\d{4})([-/.])(\\d+)", "\\1\\2\\3\\201", text[monthly])
  wall <- parse_wall(text, layouts, reject)
  zoned <- which(each(size[, "zone"] > 0))
  if (!length(zoned)) {
    return(naive_times(wall, any(size[, c("colon", "packed")] > 0), like))
  }
  offsets <- utc_offsets(substring(text[zoned], each(layouts$start[, "zone"])[zoned]))
  if (any(offsets != 0)) {
    if (all(wall %% 86400 == 0) && !inherits(like, "POSIXct")) {
      return(naive_times(wall, FALSE, like))
    }
    if (length(zoned) < length(text)) {
      refuse(
        "Either all times or none must have a UTC offset.",
        x = "There is none in {first_few(text[-zoned], 3)}."
      )
    }
  }
  .POSIXct(replace(wall, zoned, wall[zoned] - offsets), "UTC")
}

# The `start` and `size` of each part in `examples` of the layouts, and each stamp's example.
# Stamps that differ from the first only in their digits share its example.
stamp_layouts <- function(text, reject) {
  first <- gsub("[0-9]", "\\\\d", gsub("([^0-9A-Za-z])", "\\\\\\1", substr(text[1], 1, 80)))
  own <- !grepl(paste0("^", first, "$"), text, perl = TRUE)
  own[1] <- TRUE
  index <- replace(rep(1L, length(text)), own, seq_len(sum(own)))
  found <- regexpr(stamp_pattern, text[own], perl = TRUE)
  if (any(found < 0)) reject(found[index] < 0)
  list(
    examples = text[own], index = index,
    start = attr(found, "capture.start"), size = attr(found, "capture.length")
  )
}

# The format of what follows the date.
clock_formats <- function(size) {
  has <- function(part, yes, no = "") ifelse(size[, part] > 0, yes, no)
  clock <- paste0(
    has("colon", "%H:%M"), substring("%H%M%S", 1, size[, "packed"]), has("seconds", ":%OS")
  )
  paste0(has("tee", "T", " "), has("half", paste(chartr("H", "I", clock), "%p"), clock))
}

# Seconds since 1970 by the one order of day, month and year that reads every stamp.
parse_wall <- function(text, layouts, reject) {
  year_first <- grepl("^\\s*\\d{4}", layouts$examples, perl = TRUE)[layouts$index]
  if (any(year_first != year_first[1])) reject(year_first != (mean(year_first) >= 0.5))
  formats <- paste0(" ", date_formats[startsWith(date_formats, "%Y") == year_first[1]])
  formats <- formats[!is.na(strptime(text[1], formats, "UTC"))]
  if (!length(formats)) reject(1)
  readings <- lapply(formats, function(format) {
    formats <- paste0(format, clock_formats(layouts$size))
    local <- strptime(text, if (length(formats) > 1) formats[layouts$index] else formats, "UTC")
    field_seconds(local)
  })
  failures <- vapply(readings, function(wall) sum(is.na(wall)), 0)
  if (min(failures) > 0) reject(is.na(readings[[which.min(failures)]]))
  readings <- readings[failures == 0]
  doubtful <- if (length(readings) > 1) text[readings[[1]] != readings[[2]]]
  if (length(doubtful)) {
    refuse(
      "Day and month are ambiguous in dates such as {.val {doubtful[1]}}.",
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
