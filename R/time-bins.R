# Averaging to a step, and each site's own spacing.

# Each time falls on the start of the interval that holds it.
binned_grid <- function(record, stamps, step, like) {
  time <- stamps$time
  step <- binning_step(time, step, is_in_years(time) || !is.null(record$known_step))
  origin <- if (identical(like$step$scale, step$scale)) step_position(like$time[1], step) else
    first_edge(time[1], step) - if (is_whole_days(step)) 0 else stamps$offset %||% 0
  interval <- function(time) {
    position <- time_position(time, step$scale)
    floor((position - origin + 1e-15 * abs(position)) / step$size + 1e-9)
  }
  steps <- interval(time)
  # Clocks run a little early, but a reading of a finer record belongs where it is.
  slack <- if (inherits(time, "POSIXct")) min(300, 8640 * step_days(step))
  early <- if (!is.null(slack)) which(interval(time + slack) != steps)
  if (length(early)) {
    slack <- pmin(slack, nearest_gaps(record, stamps)[early] / 10)
    early <- early[interval(time[early] + slack) != steps[early]]
    steps[early] <- steps[early] + 1
  }
  if (length(early)) {
    cli::cli_inform("Counted early stamps in the next step: {first_times(time[early])}.")
  }
  check_span(time, cummax(steps), step)
  as_dates <- is_whole_days(step) && (isTRUE(stamps$local) || inherits(like$time, "Date"))
  model <- if (as_dates) like$time %||% .Date(0) else time
  edges <- time_at(origin + seq(min(steps), max(steps) + 1) * step$size, step, model)
  list(
    time = edges[-length(edges)], rows = as.integer(steps - min(steps) + 1), step = step,
    widths = diff(time_position(edges, "elapsed"))
  )
}

binning_step <- function(time, step, in_years) {
  if (in_years && step$scale %in% c("month", "number")) {
    step <- list(scale = "year", size = step$size / if (step$scale == "month") 12 else 1)
  }
  refuse_if(
    is_dated(time) != is_dated_step(step) || inherits(time, "Date") && !is_whole_days(step),
    if (!is_dated(time)) "For numbers, {.arg step} must be a number." else
      "For dates, {.arg step} must have a unit, and be whole days unless they have a time of day."
  )
  step
}

# Days count from a Monday, and hours from a full hour of the local clock.
first_edge <- function(time, step) {
  if (step$scale == "elapsed") return(round(as.double(time) - wall_seconds(time)) %% 3600)
  if (step$scale == "clock" && is_whole_days(step)) 4 * 86400 else 0
}

# The first `n` distinct times of the `rows`, as numbers.
own_positions <- function(stamps, rows, n = Inf) {
  own <- which(tabulate(stamps$index[rows], length(stamps$time)) > 0)
  time_position(stamps$time[own[seq_len(min(n, length(own)))]], "elapsed")
}

# Whether the first site is often read at the finest spacing, as when all share their times.
is_aligned <- function(record, stamps, finest) {
  rows <- site_rows(record, 1)[[1]]
  record$n_sites == 1 || length(rows) == record$n_rows ||
    isTRUE(mean(diff(own_positions(stamps, rows, 2000)) < 1.5 * finest) > 0.1)
}

# For each distinct time, the least distance to another time of a site that is read then.
nearest_gaps <- function(record, stamps) {
  position <- time_position(stamps$time, "elapsed")
  nearest <- function(spacings) pmin(c(Inf, spacings), c(spacings, Inf))
  spacings <- diff(position)
  if (is_aligned(record, stamps, min(Inf, spacings))) return(nearest(spacings))
  gaps <- rep(Inf, length(position))
  sites <- spread_out(seq_len(record$n_sites), if (is.null(record$site_index)) 50 else Inf)
  for (rows in site_rows(record, sites)) {
    own <- sort(unique(stamps$index[rows]))
    gaps[own] <- pmin(gaps[own], nearest(diff(position[own])))
  }
  gaps
}

usual_gap <- function(gaps) if (any(is.finite(gaps))) stats::median(gaps[is.finite(gaps)]) else 0

# A `step` argument at which the sites have about one reading.
own_step <- function(record, stamps, own = usual_gap(nearest_gaps(record, stamps))) {
  if (own == 0) own <- if (is_dated(stamps$time)) 86400 else 1
  if (!is_dated(stamps$time)) return(signif(own, 7))
  units <- c(unit_seconds[1:4], month = 86400 * days_per_year / 12)
  if (own > 7.5 * 86400 && own %% 604800 != 0 || own > 27 * 86400) own <- max(own, units[["month"]])
  unit <- units[max(1, findInterval(own / 0.9, units))]
  count <- if (own < 0.9) signif(own, 2) else round(own / unit)
  if (count == 1) names(unit) else paste0(id_text(unname(count)), " ", names(unit), "s")
}

# Sites that share a step, but not its hour, would make a finer grid on which they never meet. Sites
# that fill the grid by turns are left alone, unless their own step is a minute, an hour or a day.
check_staggered <- function(record, stamps, step) {
  size <- if (is_dated_step(step)) 86400 * step_days(step) else step$size
  if (is_aligned(record, stamps, size)) return(invisible())
  gaps <- nearest_gaps(record, stamps)
  own <- usual_gap(gaps)
  time <- stamps$time[is.finite(gaps)]
  spacings <- diff(time_position(time, "elapsed"))
  close <- which(spacings < 0.6 * own)
  by_turns <- mean(spacings) <= 1.4 * size
  refuse_if(
    own > 1.5 * size && length(close) > max(2, length(time) / 5) &&
      mean(abs(gaps[is.finite(gaps)] / own - 1) < 0.11) > 0.75 &&
      (!by_turns || own %in% c(60, 3600, 86400)),
    "Sites that share a step must be stamped at the same times.",
    x = "Each is read every {own_step(record, stamps, own)}, but with an offset between them:
         {first_times(time[close[1] + 0:1])}.",
    fix = list(
      `To align them` = list(step = own_step(record, stamps, own)),
      `Only if the offsets matter, and at the cost of links` =
        if (by_turns) list(step = step_argument(step))
    )
  )
}
