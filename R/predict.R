#' Forecast past the end of a record
#'
#' Forecasts every site for steps 1 to `h`, with intervals, in the data's units and time class.
#'
#' @details
#' `se` is the model's Gaussian standard error, with the parameters taken as known. It grows
#' where the latest values are missing.
#'
#' Real errors have heavy tails, and calm and stormy spells, so by default the intervals are
#' calibrated on the record itself. Each site's `se` is scaled by the size of its last few one-step
#' errors. For each step, the multiple of this that covers `level` is then read from the rolling
#' forecasts of the last 100 to 1000 rows, all sites together. Recent rows count most, and rows that
#' the model was fitted on count a tenth as much as new ones. With little history, and for steps
#' beyond it, the multiple approaches the Gaussian one. Coverage holds on average over sites and
#' times, and not at the onset of a flood. Intervals are symmetric, so they can reach below zero.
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
  check_model(object)
  h <- check_count(h)
  level <- check_number(level, 0, 1, open = TRUE)
  interval <- rlang::arg_match(interval)
  check_memory(160 * h * length(object$data$sites), "The forecasts", "Lower `h`.")
  record <- conform_record(object, newdata, xreg, extra = h)
  check_local_past(object$model, nrow(record$z))
  recent <- recent_record(object, record)
  ahead <- forecast_ahead(object, recent, h, variances = interval != "none")
  se <- if (interval == "none") NA * ahead$means else sqrt(ahead$variances)
  half_width <- if (interval == "calibrated") {
    calibrated_half_width(object, record, se, level)
  } else {
    stats::qnorm((1 + level) / 2) * se
  }
  new_forecast(ahead$means, se, half_width, object$scaling, record$data, level)
}

check_local_past <- function(model, rows, call = rlang::caller_env()) {
  if (rows < model$local_lags) {
    cli::cli_abort(c(
      "{.arg newdata} must span at least {model$local_lags} time steps, the fit's local lags.",
      x = "It spans {rows}."
    ), call = call)
  }
}

# See src/core/analysis/calibration.h.
calibrated_half_width <- function(fit, record, se, level, call = rlang::caller_env()) {
  # A row with many gaps costs far more than a complete one.
  gaps <- sum(is.na(utils::tail(record$z, 100))) / 100
  history <- min(nrow(record$z), 1000, max(100, 5e5 %/% (ncol(record$z) + gaps^2 / 4)))
  recent <- cut_record(record, max(nrow(record$z) - history - settling_rows(fit$model), 0))
  rows <- nrow(recent$z)
  gap_free <- if (anyNA(recent$z)) gap_free_se(fit, recent, nrow(se)) else se
  is_fitted <- utils::tail(as.double(record$data$time), rows) %in% as.double(fit$data$time)
  se * cpp_calibrate(
    fit$model, recent$z, recent$x, rows - history, gap_free, ifelse(is_fitted, 0.1, 1),
    level, fit$control$threads, choose_route(fit$model, recent$z, "filter", call)
  )
}

gap_free_se <- function(fit, record, h) {
  rows <- fit$model$local_lags + 2 * max(fit$model$global$lag, 0) + 20
  calm <- lapply(record[c("z", "x")], function(values) matrix(0, rows, ncol(values)))
  sqrt(forecast_ahead(fit, calm, h, variances = TRUE)$variances)
}

new_forecast <- function(means, se, half_width, scaling, data, level) {
  h <- nrow(means)
  rows <- length(data$time)
  estimate <- c(to_user_units(means, scaling, data, rows + seq_len(h)))
  spread <- function(z) if (anyNA(z)) NA_real_ else c(to_user_spread(z, scaling, data))
  shown <- utils::tail(seq_len(rows), max(50, 4 * h))
  structure(
    data.frame(
      time = rep(future_times(data, h), length(data$sites)), site = rep(data$sites, each = h),
      h = seq_len(h), estimate = estimate, lower = estimate - spread(half_width),
      upper = estimate + spread(half_width), se = spread(se)
    ),
    class = c("msgm_forecast", "data.frame"), level = level,
    history = list(time = data$time[shown], values = data$values[shown, , drop = FALSE])
  )
}
