# A step is a list with a `size` on a `scale`:
# * "row": no times were given;  * "number": the times' own units;  * "year": fractional years;
# * "elapsed": seconds;  * "clock": seconds on the local clock, whose days can be 23 or 25 hours;
# * "month": calendar months, stamped on `day` or on the last day of a shorter month.

days_per_year <- 365.2425

# Numbers in the class, zone and (where they fit) storage type of `like`.
time_like <- function(numbers, like) {
  if (is.integer(like) && all(numbers == round(numbers) & abs(numbers) < 2^31, na.rm = TRUE)) {
    numbers <- as.integer(numbers)
  }
  oldClass(numbers) <- oldClass(like)
  if (inherits(like, "POSIXct")) attr(numbers, "tzone") <- attr(like, "tzone")
  if (inherits(like, "difftime")) attr(numbers, "units") <- attr(like, "units")
  numbers
}

calendar_fields <- function(time) as.POSIXlt(.Date(floor(wall_seconds(time) / 86400)))

# The first day of each month, both counted from the start of 1970.
month_start <- function(months) {
  first <- as.POSIXlt(.Date(numeric(length(months))))
  first$mon <- as.integer(months)
  as.double(as.Date(first))
}

month_length <- function(months) month_start(months + 1) - month_start(months)

time_position <- function(time, scale) {
  if (scale == "month") {
    fields <- calendar_fields(time)
    return((fields$year - 70) * 12 + fields$mon)
  }
  if (scale == "clock" || inherits(time, "Date")) wall_seconds(time) else as.double(unclass(time))
}

# An interval that starts in a skipped hour is stamped with the end of that hour.
step_position <- function(time, step) {
  position <- time_position(time, step$scale)
  if (step$scale != "clock" || !inherits(time, "POSIXct") || is_utc(time)) return(position)
  before <- wall_seconds(time - 1) + 1
  ifelse(before < position & before %% min(step$size, 86400) == 0, before, position)
}

# Times of the class of `like`. Months are stamped `clock` seconds after midnight.
time_at <- function(position, step, like, clock = 0) {
  if (step$scale == "month") {
    position <- 86400 * (month_start(position) + pmin(step$day, month_length(position)) - 1) + clock
  }
  on_clock <- step$scale %in% c("month", "clock") || inherits(like, "Date")
  if (on_clock) from_wall(position, like) else time_like(position, like)
}

# The times that lie `steps` after one `origin`.
shift_time <- function(origin, steps, step) {
  position <- step_position(origin, step) + steps * step$size
  time_at(position, step, origin, clock = wall_seconds(origin) %% 86400)
}

# How many steps each time lies after `origin`; NA for a time between steps.
steps_after <- function(origin, time, step) {
  steps <- (step_position(time, step) - step_position(origin, step)) / step$size
  whole <- floor(steps + 0.5)
  # Numbers may have been rounded when they were saved, as in 2020.083 for February.
  exact <- is_dated_step(step) && step$size >= 1 || step$size == round(step$size)
  slack <- if (exact) min(1e-3, 0.01 / step$size) else 0.02
  replace(whole, abs(steps - whole) > slack, NA)
}

is_dated_step <- function(step) step$scale %in% c("elapsed", "clock", "month")

is_whole_days <- function(step) {
  identical(step$scale, "month") || identical(step$scale, "clock") && step$size %% 86400 == 0
}
