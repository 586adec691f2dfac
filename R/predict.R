#' Forecast past the end of a record
#'
#' Forecasts every site for steps 1 to `h`, with intervals, in the data's units and time class.
#'
#' @details
#' `estimate` is a mean, which allows for the fit's `transform`. Where repeating the last reading
#' has lately done better than the model, it moves towards that reading; see `fallback` in
#' [msgm_control()]. A site that is bounded by 0 gets no estimate or limit below 0, until it reads
#' below 0 itself. A spike in the last row is not believed yet, and a message says so.
#'
#' `se` is the model's standard error. It grows where the latest values are missing. It includes the
#' errors of the inputs' gains and delays, and takes the other parameters as known.
#'
#' Real errors have heavy tails, and calm and stormy spells, so by default the intervals are
#' calibrated on the record itself. Each site's standard error is scaled by the latest one-step
#' errors, its own and the other sites', so that it widens as a flood begins. The multiples of it
#' below and above are then read from the forecasts of the last 50 to 400 rows, all sites together.
#' With little history, and past 64 steps, they approach the Gaussian ones. Coverage holds on
#' average over sites and times; [backtest()] measures it.
#'
#' When very many of the latest values are missing, the part of `se` that is due to them comes from
#' random perturbations with a fixed seed, and is right to 10%. Early rows that cannot move the
#' forecasts by 1e-7 standard deviations are skipped.
#'
#' @inheritParams fitted.msgm
#' @param h A whole number: forecasts are made for steps 1 to `h`.
#' @param level A number between 0 and 1: the share of values that the intervals should cover.
#' @param xreg A table of the fit's inputs, or `NULL` if it has none. It must hold the `h` future
#'   times, and any times of `newdata` that the fit does not.
#' @param interval A string. `"calibrated"` follows the recent errors, `"gaussian"` is the model's
#'   own, and `"none"` leaves `lower`, `upper` and `se` `NA`, which is much quicker for thousands of
#'   sites.
#' @return A data frame of class `msgm_forecast`, with a row for each site and step: `time`, `site`,
#'   `h`, `estimate`, `lower`, `upper` and `se`. [plot()][plot.msgm_forecast()] draws it. A constant
#'   site keeps its value, and a site that had none in the fit is `NA`.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' ahead <- predict(fit, h = 10, level = 0.9)
#' head(ahead)
#' @export
predict.msgm <- function(object, newdata = NULL, h = 1, level = 0.95, xreg = NULL,
                         interval = c("calibrated", "gaussian", "none"), ...) {
  rlang::check_dots_empty()
  fit <- check_model(object, whole = FALSE)
  h <- check_count(h)
  level <- check_number(level, 0, 1, open = TRUE)
  interval <- rlang::arg_match(interval)
  check_memory(200 * h * length(fit$data$sites), "The forecasts", "Lower `h`.")
  record <- recent_record(fit, newdata, xreg, h, review_rows(fit, h, interval == "calibrated"))
  rows <- nrow(record$z)
  ahead <- reviewed_forecast(fit, record, h, interval, level)
  estimate <- forecast_means(ahead, ahead$gap_free, fit, record, rows + seq_len(h), rows)
  limits <- if (interval == "none") {
    NA_real_
  } else {
    forecast_limits(ahead, estimate, fit, record, level)
  }
  new_forecast(estimate, limits, record$data, level)
}

# The rows that matter to a forecast whose review reads so many `origins`. Unless the fit's own
# record has a long memory, only its end is read at all.
recent_record <- function(fit, newdata, xreg, h, origins, call = rlang::caller_env()) {
  enough <- origins + max(30 * settling_rows(fit$model), 1000)
  if (!is.null(newdata) || NROW(if (inherits(xreg, "msgm_data")) xreg$time else xreg) >= enough) {
    enough <- Inf
  }
  repeat {
    record <- conform_record(
      recent_fit(fit, enough, response_reach(fit)), newdata, xreg, h, call = call
    )
    rows <- nrow(record$z)
    check_local_past(fit$model, rows, call)
    record$remembered <- remembered_rows(fit, record, call)
    if (record$remembered < rows || enough >= record_length(fit)) break
    enough <- 10 * enough
  }
  spikes <- record$spikes[record$spikes[, 1] == rows, , drop = FALSE]
  if (NROW(spikes)) {
    report_spikes(spike_table(spikes, record$data), "The next reading will confirm it or not.")
  }
  cut_record(record, rows - max(record$remembered, origins + settling_rows(fit$model), 50, 4 * h))
}

# Step x site, as levels: the `means` and the `shares` of their way to persistence; the `variances`,
# and those that are `gap_free`; and the `lower` and `upper` limits in standard errors.
reviewed_forecast <- function(fit, record, h, interval, level, call = rlang::caller_env()) {
  rows <- nrow(record$z)
  calibrated <- interval == "calibrated"
  origins <- review_rows(fit, h, calibrated)
  steps <- seq_len(if (origins > 0) min(h, review_sizes(fit)$steps) else 0)
  # Where the review gives every step from much the same rows, one pass serves both.
  one_pass <- length(steps) == h & 2 * record$remembered > rows
  rolled <- if (origins > 0) {
    roll(fit, record, max(rows - origins, 0), rows, steps, call, one_pass & interval != "none")
  }
  ahead <- if (one_pass) {
    list(means = matrix(0, h, ncol(record$z)), variances = rolled$variances)
  } else {
    unreviewed_forecast(fit, record, h, interval != "none", call)
  }
  ahead$shares <- 0 * ahead$means
  if (is_transformed(fit$scaling$readings)) {
    ahead$gap_free <- gap_free_variances(fit, record, h)
  } else if (calibrated) {
    ahead$gap_free <- if (anyNA(record$z)) gap_free_variances(fit, record, h) else ahead$variances
  }
  ahead[c("lower", "upper")] <- stats::qnorm((1 + c(-level, level)) / 2)
  for (step in steps) {
    forecast <- rolled$forecasts[[step]]
    last <- rows - rolled$first + 1
    for (part in names(forecast)) ahead[[part]][step, ] <- forecast[[part]][last, ]
  }
  if (calibrated) {
    limits <- calibrate(fit, record, rolled, ahead$gap_free, rows, level)
    for (side in c("lower", "upper")) {
      ahead[[side]] <- do.call(
        rbind, lapply(seq_len(h), limit_at, limits = limits, side = side, level = level)
      )
    }
  }
  ahead
}

unreviewed_forecast <- function(fit, record, h, variances, call) {
  rows <- nrow(record$z)
  ahead <- forecast_ahead(fit, cut_record(record, rows - record$remembered), h, variances, call)
  cycles <- cycle_values(fit$scaling, record$data, h)
  replace(ahead, "means", list(with_cycles(ahead$means, cycles, rows + seq_len(h))))
}

# The `lower` and `upper` limits and the `se`, in the data's units.
forecast_limits <- function(ahead, estimate, fit, record, level) {
  origin <- nrow(record$z)
  rows <- origin + seq_len(nrow(estimate))
  gains <- gain_variances(fit, record, length(rows))
  distance <- function(side) {
    sqrt(ahead[[side]]^2 * ahead$variances + stats::qnorm((1 + level) / 2)^2 * gains)
  }
  limit <- function(levels) from_levels(levels, fit$scaling, record, rows, origin = origin)
  list(
    lower = c(pmin(limit(ahead$means - distance("lower")), estimate)),
    upper = c(pmax(limit(ahead$means + distance("upper")), estimate)),
    se = c(errors_from_levels(ahead$means, fit$scaling, record, rows, ahead$variances + gains))
  )
}

# Step x site, in the model's scale.
gain_variances <- function(fit, record, h) {
  forcing <- record$forcing
  if (is.null(forcing$responses)) {
    return(0)
  }
  last <- nrow(forcing$values)
  observed <- !is.na(record$z[nrow(record$z), ])
  responses <- forcing$responses[fit$scaling$columns]
  cpp_effect_variances(
    responses, forcing$values, fit$inputs$centre, last - h + 1L, last, observed
  ) /
    rep(fit$scaling$scale^2, each = h)
}

check_local_past <- function(model, rows, call = rlang::caller_env()) {
  if (rows < model$local_lags) {
    cli::cli_abort(c(
      "{.arg newdata} must span at least {model$local_lags} time steps, the fit's local lags.",
      x = "It spans {rows}."
    ), call = call)
  }
}

new_forecast <- function(estimate, limits, data, level) {
  h <- nrow(estimate)
  shown <- utils::tail(seq_along(data$time), max(50, 4 * h))
  table <- data.frame(
    time = future_times(data, h)[rep(seq_len(h), length(data$sites))],
    site = rep(data$sites, each = h),
    h = seq_len(h), estimate = c(estimate)
  )
  table[c("lower", "upper", "se")] <- limits
  structure(
    table,
    class = c("msgm_forecast", "data.frame"), level = level,
    history = list(time = data$time[shown], values = data$values[shown, , drop = FALSE])
  )
}
