# A daily record of sites a to d, and of `flat`, which is constant.
known_record <- function(rows = 40, missing = 0) {
  values <- random_values(rows, 4, missing) * rep(c(1, 10, 0.1, 300), each = rows)
  time <- as.Date("2024-01-01") + seq_len(rows) - 1
  data.frame(time, a = values[, 1] + 5, flat = 7, b = values[, 2], c = values[, 3], d = values[, 4])
}

rain_table <- function(rows = 60) {
  data.frame(time = as.Date("2024-01-01") + seq_len(rows) - 1, rain = 4 + 3 * sin(seq_len(rows)^2))
}

# A fit of `series` whose model is random, so that its results have a dense reference. `...` goes to
# random_model(). Any input drives the zones, as in a fit of format 1.
known_fit <- function(series = known_record(), xreg = NULL, drivers = 0, ...) {
  fit <- suppressMessages(suppressWarnings(msgm(
    series,
    zones = c(a = 1, flat = NA, b = 1, c = 2, d = 2), p = 3, q = 2, xreg = xreg,
    control = msgm_control(
      cycles = FALSE, drivers = 0, max_iterations = 2, spikes = FALSE, fallback = FALSE
    )
  )))
  fit$model <- random_model(inputs = length(fit$inputs$scale), drivers = drivers, ...)
  fit$drivers <- drivers
  fit$responses <- NULL
  fit
}

# The dense posterior of `rows` steps given `series`, in the user's units, for sites a to d.
dense_in_user_units <- function(fit, series, rows = nrow(series), xreg = NULL) {
  scaling <- fit$scaling
  sites <- fit$data$sites[scaling$columns]
  z <- matrix(NA_real_, rows, 4)
  z[seq_len(nrow(series)), ] <- scale(as.matrix(series[sites]), scaling$centre, scaling$scale)
  inputs <- matrix(0, rows, 0)
  if (!is.null(xreg)) inputs <- scale(xreg$rain, fit$inputs$centre, fit$inputs$scale)
  dense <- dense_posterior(fit$model, z, inputs)
  list(
    mean = t(scaling$centre + scaling$scale * t(dense$sites))[, order(sites)],
    se = t(scaling$scale * t(sqrt(pmax(dense$site_variances, 0))))[, order(sites)],
    log_likelihood = -(dense$deviance + sum(!is.na(z)) * log(2 * pi)) / 2 -
      sum(log(scaling$scale)[col(z)[!is.na(z)]])
  )
}

modelled <- c("a", "b", "c", "d")
