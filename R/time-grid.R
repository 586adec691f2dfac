# A grid is a list of regular `time`s, their `step`, and the `rows` on which given times fall.

row_grid <- function(n_rows, step) {
  if (is.null(step)) {
    rows <- seq_len(n_rows)
    return(list(time = rows, rows = rows, step = list(scale = "row", size = 1)))
  }
  step <- parse_step(step)
  if (step$scale != "number" || step$size != round(step$size)) {
    refuse("Without times, {.arg step} must be a whole number of rows.")
  }
  grid <- row_grid(ceiling(n_rows / step$size), NULL)
  grid$rows <- as.integer((seq_len(n_rows) - 1) %/% step$size + 1)
  grid
}

distinct_times <- function(time) {
  numbers <- as.double(unclass(time))
  if (is_rising(numbers)) time else time_like(sort(unique(numbers)), time)
}

regular_grid <- function(time, step = NULL) {
  distinct <- distinct_times(time)
  fill_grid(time, distinct, step %||% find_step(distinct))
}

# Records with few times, or with many absent, take the step of the data they join.
matching_grid <- function(time, step) {
  distinct <- distinct_times(time)
  if (is_dated(time) != is_dated_step(step)) {
    refuse("Its times must be numbers, like those of the fitted data.")
  }
  steps <- steps_after(distinct[1], distinct, step)
  crowded <- !is_rising(steps)
  if (crowded || length(steps) >= 5 && min(diff(steps)) > 1) {
    own <- find_step(distinct)
    own_steps <- steps_after(distinct[1], distinct, own)
    if (describe_step(own) == describe_step(step)) {
      step <- own
    } else if (is_rising(own_steps) && (crowded || mean(diff(own_steps) == 1) > 0.75)) {
      refuse(
        "Its step must be {describe_step(step)}, like that of the fitted data.",
        x = "Its step is {describe_step(own)}.",
        i = if (crowded) "Average it with the {.arg step} argument of {.fn msgm_data}."
      )
    }
  }
  fill_grid(time, distinct, step)
}

fits_step <- function(distinct, step) is_rising(steps_after(distinct[1], distinct, step))

is_rising <- function(x) !anyNA(x) && !is.unsorted(x, strictly = TRUE)

fill_grid <- function(time, distinct, step) {
  steps <- steps_after(distinct[1], distinct, step)
  if (!is_rising(steps) || any(off_month_day(distinct, step))) {
    refuse_irregular(time, distinct, step)
  }
  n_times <- steps[length(steps)] + 1
  rows <- as.integer(pmin(steps + 1, .Machine$integer.max))
  if (!identical(time, distinct)) rows <- rows[match(unclass(time), unclass(distinct))]
  if (n_times > length(distinct)) {
    check_span(n_times, distinct, steps, step)
    complete <- unclass(shift_time(distinct[1], seq_len(n_times) - 1, step))
    distinct <- replace(complete, steps + 1, unclass(distinct))
  }
  list(time = time_like(as.double(unclass(distinct)), time), rows = rows, step = step)
}

off_month_day <- function(time, step) {
  if (step$scale != "month") {
    return(FALSE)
  }
  due <- pmin(step$day, month_length(time_position(time, "month")))
  day <- calendar_fields(time)$mday
  abs(day - due) > 2 & abs(day - most_common(day)) > 3
}

refuse_irregular <- function(time, distinct, step) {
  phase <- round((time_position(distinct, step$scale) / step$size) %% 1, 3) %% 1
  steps <- steps_after(distinct[match(most_common(phase), phase)], distinct, step)
  off_day <- rep_len(off_month_day(distinct, step), length(steps))
  astray <- is.na(steps) | off_day | duplicated(replace(steps, off_day, NA))
  if (!any(astray)) astray <- is.na(steps_after(distinct[1], distinct, step))
  refuse_strays(time, which(unclass(time) %in% unclass(distinct)[astray]), step)
}

refuse_strays <- function(time, rows, step) {
  refuse(
    "Times must be regular, apart from gaps.",
    x = "The step is {describe_step(step)}, but not in {which_rows(rows)}
         ({first_times(time[rows])}).",
    i = "Correct them, or average to a regular {.arg step} in {.fn msgm_data}."
  )
}

check_span <- function(n_times, distinct, steps, step) {
  if (n_times > max(1e4, 100 * length(distinct))) {
    refuse(
      "At a step of {describe_step(step)}, {length(distinct)} times are spread over
       {id_text(n_times)}: more than 99% would be gaps.",
      x = "The longest gap is between {first_times(distinct[which.max(diff(steps)) + 0:1])}.",
      i = "Correct a mistyped time, or choose a longer {.arg step} in {.fn msgm_data}."
    )
  }
  check_size(n_times, 1)
}

# Each time falls on the start of the interval that holds it.
binned_grid <- function(time, step, known_step) {
  in_years <- is_in_years(time) || !is.null(known_step)
  if (in_years && step$scale %in% c("month", "number")) {
    step <- list(scale = "year", size = step$size / if (step$scale == "month") 12 else 1)
  }
  if (is_dated(time) != is_dated_step(step)) {
    if (is_dated(time)) refuse("For dates, {.arg step} must have a unit, as in {.val 1 day}.")
    refuse("For times that are numbers, {.arg step} must be a number.")
  }
  if (inherits(time, "Date") && step$scale != "month" && step$size %% 86400 != 0) {
    refuse("For dates without a time of day, {.arg step} must be whole days.")
  }
  starts <- interval_starts(time, step)
  fill_grid(starts, distinct_times(starts), step)
}

interval_starts <- function(time, step) {
  round_down <- function(x, origin = 0) origin + floor((x - origin) / step$size + 1e-9) * step$size
  position <- time_position(time, step$scale)
  monday <- 4 * 86400
  switch(step$scale,
    month = from_wall(month_start(round_down(position)) * 86400, time),
    clock = from_wall(round_down(position, if (step$size %% 86400 == 0) monday else 0), time),
    elapsed = time_like(round_down(position, round(position - wall_seconds(time)) %% 3600), time),
    time_like(round_down(position), time)
  )
}
