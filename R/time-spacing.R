# Which step a set of distinct, sorted times has.

find_step <- function(distinct) {
  if (is_dated(distinct)) return(find_dated_step(distinct))
  if (!is_in_years(distinct)) return(spaced_step(distinct, "number", 1))
  spaced_step(distinct, "year", if (inherits(distinct, "yearmon")) 1 / 12 else 1 / 4)
}

spaced_step <- function(distinct, scale, default) {
  list(scale = scale, size = usual_spacing(time_position(distinct, scale)) %||% default)
}

# The first reading of the times under which they are regular, or else the one that suits most.
find_dated_step <- function(distinct) {
  is_date <- inherits(distinct, "Date")
  fixed <- spaced_step(distinct, if (is_date) "clock" else "elapsed", 86400)
  monthly <- if (fixed$size >= 27 * 86400) monthly_step(distinct)
  if (isTRUE(monthly$exact)) return(monthly$step)
  # A step of up to half an hour is the same on either clock.
  is_certain <- is_date & is.null(monthly) | fixed$size <= 1800
  if (is_certain || fixed$size < 23 * 3600 && fits_step(distinct, fixed)) return(fixed)
  readings <- list(spaced_step(distinct, "clock", 86400), fixed)
  Find(function(step) fits_step(distinct, step), readings) %||% monthly$step %||% fixed
}

# Monthly stamps are `exact` on one day of the month or its last; mid-month ones wander a little.
monthly_step <- function(distinct) {
  months <- time_position(distinct, "month")
  day <- calendar_fields(distinct)$mday
  last <- month_length(months)
  usual <- if (all(day == last)) 31 else most_common(day)
  if (mean(abs(day - pmin(usual, last)) <= 2) > 0.75) {
    step <- list(scale = "month", size = usual_spacing(months) %||% 1, day = as.double(usual))
    list(step = step, exact = all(day == pmin(usual, last)))
  }
}

fits_step <- function(distinct, step) is_rising(steps_after(distinct[1], distinct, step))

most_common <- function(x) {
  distinct <- unique(x)
  distinct[which.max(tabulate(match(x, distinct)))]
}

# The least spacing that is common, so that one stray time does not set the step.
usual_spacing <- function(positions) {
  spacings <- diff(positions)
  if (max(0, spacings) == 0) return(NULL)
  if (min(spacings) == max(spacings)) return(spacings[1])
  spacings <- spacings[spacings > 0]
  distinct <- unique(spacings)
  rounded <- signif(distinct, 6)
  counts <- tabulate(match(rounded, rounded)[match(spacings, distinct)], length(distinct))
  size <- min(distinct[counts >= max(counts) / 2])
  if (abs(size - round(size)) < 1e-4 * size) return(round(size))
  steps <- round(spacings / mean(spacings[abs(spacings / size - 1) < 0.04]))
  whole <- abs(spacings / size - steps) < 0.04 * steps
  sum(spacings[whole]) / sum(steps[whole])
}
