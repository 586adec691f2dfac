#' Forecast past the end of a record
#'
#' Forecasts every site for steps 1 to `h`, with intervals, in the data's units and time class.
#'
#' @details
#' `se` is the model's exact Gaussian standard error, with the parameters taken as known. It grows
#' where the latest values are missing.
#'
#' Real errors have heavy tails, and calm and stormy spells, so by default the intervals are
#' calibrated on the record itself. Each site's `se` is scaled by the size of its last few one-step
#' errors. For each step, the multiple of this that covers `level` is then read from the rolling
#' forecasts of up to the last 1000 rows, all sites together. Recent rows count most, and rows that
#' the model was fitted on count a tenth as much as new ones. With little history, and for steps
#' beyond it, the multiple approaches the Gaussian one. Coverage holds on average over sites and
#' times, and not at the onset of a flood. Intervals are symmetric, so they can reach below zero.
#'
#' The time for `se` is cubic in the gaps of neighbouring rows. When those run to thousands,
#' calibrated intervals do without it, say so, and leave it `NA`. A site's steps ahead then count
#' from its own last value, up to 20 rows back.
#'
#' Early rows that cannot move the forecasts by 1e-8 standard deviations are skipped.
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
  exact <- switch(interval,
    calibrated = variances_are_cheap(object$model, recent),
    gaussian = TRUE,
    none = FALSE
  )
  ahead <- forecast_ahead(object, recent, h, variances = exact)
  se <- if (exact) sqrt(ahead$variances) else NA * ahead$means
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

# See src/core/analysis/calibration.h. `se` is NA if it was too costly to find.
calibrated_half_width <- function(fit, record, se, level, call = rlang::caller_env()) {
  history <- min(nrow(record$z), 1000, max(100, 5e5 %/% ncol(record$z)))
  recent <- recent_record(fit, record, nrow(record$z) - history, call)
  rows <- nrow(recent$z)
  errors <- if (anyNA(se)) {
    errors_since_last_value(fit, recent, nrow(se))
  } else {
    list(now = se, gap_free = if (anyNA(recent$z)) gap_free_se(fit, recent, nrow(se)) else se)
  }
  is_fitted <- utils::tail(as.double(record$data$time), rows) %in% as.double(fit$data$time)
  errors$now * cpp_calibrate(
    fit$model, recent$z, recent$x, rows - history, errors$gap_free, ifelse(is_fitted, 0.1, 1),
    level, fit$control$threads, route_for_means(fit$model, recent$z, "filter", call)
  )
}

# Each site counts its steps ahead from its own last value, up to `most` rows back.
errors_since_last_value <- function(fit, record, h, most = 20) {
  cli::cli_inform(c(
    "{.field se} is NA, as it is costly with this many gaps at once. The intervals do without it.",
    i = "{.code interval = \"gaussian\"} computes it."
  ), class = "msgm_no_se")
  latest <- record$z[rev(utils::tail(seq_len(nrow(record$z)), most)), , drop = FALSE]
  silent <- max.col(cbind(t(!is.na(latest)), TRUE), "first") - 1
  se <- gap_free_se(fit, record, h + max(silent))
  steps <- outer(seq_len(h), silent, "+")
  list(
    now = matrix(se[cbind(c(steps), c(col(steps)))], h), gap_free = se[seq_len(h), , drop = FALSE]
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
