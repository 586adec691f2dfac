# Local clocks and their offsets from UTC. A `wall` time is the seconds since 1970 that one shows.

zone_hours <- c(
  Z = 0, UTC = 0, GMT = 0, WET = 0, WEST = 1, BST = 1, CET = 1, MEZ = 1, CEST = 2, MESZ = 2,
  EET = 2, EEST = 3, AST = -4, ADT = -3, EST = -5, EDT = -4, CST = -6, CDT = -5, MST = -7, MDT = -6,
  PST = -8, PDT = -7, AKST = -9, AKDT = -8, HST = -10, AWST = 8, JST = 9, ACST = 9.5, ACDT = 10.5,
  AEST = 10, AEDT = 11, NZST = 12, NZDT = 13
)

is_utc <- function(time) isTRUE(attr(time, "tzone")[1] %in% c("UTC", "GMT"))

wall_seconds <- function(time) {
  if (inherits(time, "Date")) return(as.double(time) * 86400)
  if (is_utc(time)) return(as.double(time))
  local <- as.POSIXlt(time)
  as.double(as.Date(local)) * 86400 + local$hour * 3600 + local$min * 60 + local$sec
}

# A reading that the clocks skipped becomes the instant an hour later.
from_wall <- function(wall, like) {
  if (inherits(like, "Date")) return(time_like(wall / 86400, like))
  if (is_utc(like)) return(time_like(wall, like))
  instant <- function(near) wall - round(wall_seconds(time_like(near, like)) - near)
  once <- instant(instant(wall - 86400))
  time_like(pmax(once, instant(once)), like)
}

# Seconds east of UTC, from numbers, abbreviations or names such as "Europe/Paris"; NA for others.
zone_offsets <- function(zones, wall) {
  offsets <- each_once(zones, function(zones) {
    parts <- captures(zones, "(?x) ^ (?:UTC|GMT)? (?<sign>[+-]?)
                              (?<hour>(?:1[0-4]|0?\\d)(?:\\.7?50?)?)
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

# A `column` of zones as text. NULL if there is none, or if it holds only one that is not known.
column_zones <- function(column) {
  some <- if (!is.null(column)) id_text(some_values(column))
  if (length(some) > 1 || length(some) && !is.na(zone_offsets(some, 0))) {
    each_once(id_text(column), trim_text)
  }
}

# Instants and their first `offset`. Daily records become dates, and times that will be averaged to
# days stay on their `local` clocks.
zoned_times <- function(wall, zones, step, like) {
  offset <- zone_offsets(zones, wall)
  none <- which(!is.na(wall) & zones %in% c("", NA))
  shifted <- any(offset != 0, na.rm = TRUE)
  refuse_if(
    length(none) && shifted, "All times or none must have a UTC offset.",
    x = "There is none at {first_times(.POSIXct(wall[none], 'UTC'))}."
  )
  offset[none] <- 0
  wall[is.na(offset)] <- NA
  offsets <- unique(offset[!is.na(wall)])
  if (shifted && !inherits(like, "POSIXct")) {
    hours <- unique(wall[!is.na(wall)] %% 86400)
    daily <- length(hours) == 1 && any(hours == 0, length(offsets) > 1, !is.null(like))
    if (daily) return(list(time = .Date(wall %/% 86400)))
    if (is_whole_days(parse_step(step))) return(list(time = .POSIXct(wall, "UTC"), local = TRUE))
  }
  list(time = .POSIXct(wall - offset, "UTC"), offset = offsets[1])
}
