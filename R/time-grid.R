# A grid is a list of regular `time`s, their `step`, and the `rows` on which a record's rows fall.
# Where rows are averaged, it has the `widths` of its intervals.

record_grid <- function(record, settings, like) {
  step <- parse_step(settings$step)
  averaged <- !is.null(step) && step$scale != "row"
  stamps <- list(time = seq_len(record$n_rows), index = seq_len(record$n_rows))
  if (!is.null(record$time)) {
    stamps <- record_stamps(record, settings, like$time)
    check_repeats(record, stamps, averaged)
  }
  grid <- if (is.null(record$time) || identical(step$scale, "row")) {
    row_grid(length(stamps$time), if (averaged) step)
  } else if (averaged) {
    binned_grid(record, stamps, step, like)
  } else {
    regular_grid(record, stamps, like$step)
  }
  if (!is_every_row(stamps$index, length(grid$rows))) grid$rows <- grid$rows[stamps$index]
  if (averaged) check_averaged(record, grid$rows)
  c(grid, list(stamps = stamps))
}

row_grid <- function(n_rows, step) {
  size <- step$size %||% 1
  refuse_if(
    !is.null(step) && (step$scale != "number" || size != round(size)),
    "Without times, {.arg step} must be a whole number of rows."
  )
  time <- seq_len(ceiling(n_rows / size))
  rows <- if (size == 1) time else as.integer((seq_len(n_rows) - 1) %/% size + 1)
  widths <- if (size > 1) rep(size, length(time))
  list(time = time, rows = rows, step = list(scale = "row", size = 1), widths = widths)
}

# `step` is that of the data which these records join, or NULL.
regular_grid <- function(record, stamps, step) {
  time <- stamps$time
  is_first <- is.null(step)
  step <- if (is_first) record$known_step %||% find_step(time) else matching_step(time, step)
  steps <- steps_after(time[1], time, step)
  has_gaps <- step$scale == "number" & isTRUE(max(steps) >= length(steps))
  if (is_first && any(is_dated(time), has_gaps)) check_staggered(record, stamps, step)
  if (!is_rising(steps) || any(off_month_day(time, step))) refuse_irregular(record, stamps, step)
  if (is_first && has_gaps) check_joined(time, step)
  check_span(time, steps, step)
  # The sum makes a copy, as data.table sorts its columns in place.
  numbers <- as.double(unclass(time)) + 0
  if (steps[length(steps)] >= length(steps)) {
    complete <- shift_time(time[1], seq(0, steps[length(steps)]), step)
    if (is_dated(time) && all(format(spread_out(complete[-steps - 1], 50), "%m%d") == "0229")) {
      cli::cli_inform("29 February is a gap. For a no-leap calendar, use {.code step = \"row\"}.")
    }
    numbers <- replace(as.double(unclass(complete)), steps + 1, numbers)
  }
  list(time = time_like(numbers, time), rows = as.integer(steps + 1), step = step)
}

# Numbers that join a year and a period never reach the highest last digits, which are no gaps.
check_joined <- function(time, step) {
  counts <- round(as.double(time) / step$size)
  skips <- function(base) {
    periods <- unique(counts %% base)
    length(periods) > 3 && max(periods) <= 0.55 * base && diff(range(counts %/% base)) > 0
  }
  refuse_if(
    counts[1] > 1e4 && any(vapply(c(10, 100, 1000), skips, NA)),
    "Times such as {id_text(time[1])} seem to join a year and a week, quarter or day.",
    fix = list(
      `If no period is absent, use the rows as steps` = list(step = "row"),
      `If they are plain numbers` = list(step = signif(step$size, 4))
    )
  )
}

# Records with few times, or with many absent, take the step of the data they join.
matching_step <- function(time, step) {
  refuse_if(
    is_dated(time) != is_dated_step(step), "Its times must be numbers, like the fitted data's."
  )
  steps <- steps_after(time[1], time, step)
  crowded <- !is_rising(steps)
  if (!crowded && (length(steps) < 5 || min(diff(steps)) == 1)) return(step)
  own <- find_step(time)
  if (describe_step(own) == describe_step(step)) return(own)
  own_steps <- steps_after(time[1], time, own)
  refuse_if(
    is_rising(own_steps) && (crowded || mean(diff(own_steps) == 1) > 0.75),
    "Its step must be {describe_step(step)}, like that of the fitted data.",
    x = "Its step is {describe_step(own)}.",
    fix = if (crowded) list(`To average it` = list(step = step_argument(step)))
  )
  step
}

is_rising <- function(x) !anyNA(x) && !is.unsorted(x, strictly = TRUE)

off_month_day <- function(time, step) {
  if (step$scale != "month") return(FALSE)
  due <- pmin(step$day, month_length(time_position(time, "month")))
  day <- calendar_fields(time)$mday
  abs(day - due) > 2 & abs(day - most_common(day)) > 3
}

refuse_irregular <- function(record, stamps, step) {
  time <- stamps$time
  phase <- round((time_position(time, step$scale) / step$size) %% 1, 3) %% 1
  steps <- steps_after(time[match(most_common(phase), phase)], time, step)
  off_day <- rep_len(off_month_day(time, step), length(steps))
  astray <- is.na(steps) | off_day | duplicated(replace(steps, off_day, NA))
  if (!any(astray)) astray <- is.na(steps_after(time[1], time, step))
  spacings <- range(diff(own_positions(stamps, TRUE)))
  even <- spacings[2] < 1.75 * spacings[1] && is_aligned(record, stamps, spacings[1]) &&
    (!is_dated(time) || spacings[1] > 86400 && spacings[2] < 25 * 86400)
  refuse(
    "Times must be regular, apart from gaps.",
    x = "The step is {describe_step(step)}, but not in {which_rows(which(astray[stamps$index]))}
         ({first_times(time[astray])}).",
    fix = if (even) {
      list(`They are nearly even, as half-months are. Use the rows as steps` = list(step = "row"))
    } else {
      list(`Correct them, or average` = list(step = own_step(record, stamps)))
    }
  )
}

check_span <- function(time, steps, step) {
  n_times <- steps[length(steps)] - steps[1] + 1
  refuse_if(
    n_times > 1e4 && n_times > length(steps) && n_times > 100 * length(unique(steps)),
    "At a step of {describe_step(step)}, {length(unique(steps))} times are spread over
     {id_text(n_times)}: more than 99% would be gaps.",
    x = "The longest gap is between {first_times(time[which.max(diff(steps)) + 0:1])}.",
    i = "Correct a mistyped time, or choose a longer {.arg step} in {.fn msgm_data}."
  )
  check_size(n_times, 1)
}
