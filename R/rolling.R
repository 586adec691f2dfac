# Forecasts from a run of origins, reviewed against the errors known at each. An origin is the
# number of rows that its forecasts use. See src/core/analysis/fall_back.h and calibration.h.

review_sizes <- function(fit) as.list(cpp_review_sizes(length(fit$scaling$columns)))

# The origins before a forecast that its review reads.
review_rows <- function(fit, h, intervals) {
  sizes <- review_sizes(fit)
  steps <- min(h, sizes$steps)
  (intervals || isTRUE(fit$control$fallback)) * (sizes$fall_back + steps) + intervals *
    (sizes$intervals + steps)
}

# From the origins `first` to `last`: the record's `levels`, and for each of `steps` the `means` of
# its forecasts as levels, and the `shares` of their way to persistence, or NULL. On request, the
# `variances` from the last origin.
roll <- function(fit, record, first, last, steps, call = rlang::caller_env(), variances = FALSE) {
  sites <- ncol(record$z)
  check_memory(
    32 * (last - first + 1) * sites * length(steps), "The rolling forecasts", "Lower `h`.", call
  )
  ahead <- cpp_forecast(
    fit$model, record$z, record$x, first, last, min(steps), max(steps), variances,
    fit$control$threads, choose_route(fit$model, record$z, "filter", call)
  )
  cycles <- cycle_values(fit$scaling, record$data, max(last + max(steps) - nrow(record$z), 0))
  levels <- with_cycles(record$z, cycles)
  changes <- sqrt(2 * (1 - fit$model$persistence))
  falls_back <- isTRUE(fit$control$fallback) & steps < review_sizes(fit)$steps
  shifts <- if (any(falls_back)) routed_shifts(fit, record, levels, first, last)
  forecasts <- lapply(seq_along(steps), function(i) {
    own <- if (length(steps) > 1) ahead$means[, , i] else ahead$means
    dim(own) <- c(last - first + 1, sites)
    own <- with_cycles(own, cycles, first:last + steps[i])
    if (falls_back[i]) {
      cpp_fall_back(levels, own, first, steps[i], shifts(steps[i]), record$z, changes)
    } else {
      list(means = own)
    }
  })
  list(levels = levels, forecasts = forecasts, first = first, variances = ahead$variances)
}

# Step x site: the variances of forecasts from a record without gaps.
gap_free_variances <- function(fit, record, h) {
  rows <- fit$model$local_lags + 2 * max(fit$model$global$lag, 0) + 20
  calm <- lapply(record[c("z", "x")], function(values) matrix(0, rows, ncol(values)))
  forecast_ahead(fit, calm, h, variances = TRUE)$variances
}

# The means in the data's units of one step's `forecast`, whose rows are for the record's `rows`. A
# transform's mean allows for the model's `variances`, as far as the forecast is the model's.
forecast_means <- function(forecast, variances, fit, record, rows, origin) {
  if (is_transformed(fit$scaling$readings)) {
    if (!is.matrix(variances)) {
      variances <- matrix(variances, length(rows), length(variances), byrow = TRUE)
    }
    variances <- variances * (1 - forecast$shares %||% 0)
  }
  from_levels(forecast$means, fit$scaling, record, rows, variances, origin)
}

# For each step that is reviewed, the `lower` and `upper` limits in standard errors from the origin
# `wanted` on. An error in a row that the model was fitted on counts a tenth as much as a new one.
calibrate <- function(fit, record, rolled, variances, wanted, level) {
  time <- as.double(record$data$time)
  trust <- ifelse(time >= fit$span[1] & time <= fit$span[2], 0.1, 1)
  reviewed <- utils::head(lapply(rolled$forecasts, `[[`, "means"), review_sizes(fit)$steps)
  cpp_calibrate(rolled$levels, reviewed, rolled$first, wanted, sqrt(variances), trust, level)
}

# One `side` of those limits at any `step`. Past the reviewed ones it fades into the Gaussian limit.
limit_at <- function(limits, step, side, level) {
  kept <- min(length(limits) / step, 1)
  gaussian <- stats::qnorm((1 + if (side == "lower") -level else level) / 2)
  kept * limits[[min(step, length(limits))]][[side]] + (1 - kept) * gaussian
}
