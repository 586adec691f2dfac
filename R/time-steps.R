# The sampling step, as users write it and as results show it.

unit_seconds <- c(second = 1, minute = 60, hour = 3600, day = 86400, week = 604800)
unit_months <- c(month = 1, quarter = 3, year = 12)

parse_step <- function(step) {
  if (is.null(step)) return(NULL)
  if (identical(step, "row")) return(list(scale = "row", size = 1))
  if (is_one_number(step) && step > 0) return(list(scale = "number", size = as.double(step)))
  if (inherits(step, "difftime")) step <- sprintf("%.9f sec", as.double(step, units = "secs"))
  text <- if (rlang::is_string(step)) tolower(step) else ""
  parts <- captures(text, "^ *(?<count>[0-9.]*) *(?<unit>[a-z]+?)s? *$")
  units <- c(unit_seconds, unit_months)
  unit <- units[pmatch(parts$unit, names(units))]
  size <- unit[[1]] * text_numbers(sub("^$", "1", parts$count))
  monthly <- names(unit) %in% names(unit_months)
  refuse_if(
    !isTRUE(is.finite(size) & size > 0 & (!monthly | size == round(size))),
    "It must be a positive number, a {.cls difftime}, or text such as {.val 15 min}, {.val day} or
     {.val 3 months}."
  )
  if (monthly) return(list(scale = "month", size = size, day = 1))
  on_clock <- size > 3600 & 86400 %% size == 0 | size %% 86400 == 0
  list(scale = if (on_clock) "clock" else "elapsed", size = size)
}

describe_step <- function(step) {
  size <- signif(if (step$scale == "year") step$size * 12 else step$size, 7)
  units <- if (size == 1) c(step = 1) else c(`time unit` = 1)
  if (is_dated_step(step)) units <- unit_seconds
  if (step$scale %in% c("month", "year")) units <- unit_months[-2]
  unit <- units[max(1, which(size %% units == 0))]
  paste0(id_text(size / unit), " ", names(unit), if (size != unit) "s")
}

step_argument <- function(step) if (is_dated_step(step)) describe_step(step) else step$size

step_label <- function(data) describe_step(data$step)

# The mean length of a step, or NULL without a calendar.
step_days <- function(step) {
  if (step$scale %in% c("elapsed", "clock")) return(step$size / 86400)
  switch(step$scale, month = step$size * days_per_year / 12, year = step$size * days_per_year)
}

step_duration <- function(data, steps) {
  days <- step_days(data$step)
  if (is.null(days)) return(NULL)
  per_day <- c(secs = 86400, mins = 1440, hours = 24, days = 1)
  unit <- per_day[max(1, which(days * per_day > 1 - 1e-9))]
  as.difftime(steps * signif(days * unit[[1]], 12), units = names(unit))
}

future_times <- function(data, h) {
  load_methods(data$time)
  shift_time(data$time[length(data$time)], seq_len(h), data$step)
}

time_labels <- function(time) {
  load_methods(time)
  if (inherits(time, "POSIXct")) return(clock_labels(time))
  if (is.object(time)) return(trimws(format(time)))
  if (any(time != seq_along(time))) id_text(if (is.integer(time)) time else signif(time, 13))
}

# As `format()`, which is slow, but applied once to each day and each time of day.
clock_labels <- function(time) {
  wall <- round(wall_seconds(time) * 1000) / 1000
  show <- function(seconds, format) format(.POSIXct(seconds + 1e-4, "UTC"), format)
  days <- each_once(wall %/% 86400 * 86400, show, "%Y-%m-%d")
  if (is_whole(wall / 86400)) return(days)
  paste(days, each_once(wall %% 86400, show, if (is_whole(wall)) "%H:%M:%S" else "%H:%M:%OS3"))
}

# Days since 1970 on the local clock, for each row of the grid and `extra` steps beyond it.
calendar_clock <- function(data, extra = 0) {
  if (is.null(step_days(data$step))) return(NULL)
  days <- function(time) {
    if (is_dated(time)) wall_seconds(time) / 86400 else (as.double(time) - 1970) * days_per_year
  }
  list(
    days = c(days(data$time), if (extra > 0) days(future_times(data, extra))),
    step_days = step_days(data$step)
  )
}
