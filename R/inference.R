# Calls of the filter and smoother on a conformed record, within the memory there is.

# A VAR holds the same `data`, `scaling`, `control` and `model` as a fit.
check_model <- function(object, arg = rlang::caller_arg(object), call = rlang::caller_env()) {
  if (!inherits(object, "msgm_var")) check_fit(object, arg, call)
  invisible(object)
}

# The way through the gaps: see src/core/inference/route.h. `pass` is "filter" or "smoother".
choose_route <- function(model, z, pass, call) {
  bytes <- cpp_inference_bytes(model, z)
  fitting <- vapply(bytes[c(pass, "iterative")], fits_in_memory, NA)
  check_memory(min(bytes[[pass]], bytes$iterative), "Filtering this record", call = call)
  if (all(fitting)) "quickest" else c("filter", "iterative")[fitting]
}

smooth_record <- function(fit, record, variances = FALSE, call = rlang::caller_env()) {
  route <- choose_route(fit$model, record$z, "smoother", call)
  cpp_smooth(fit$model, record$z, record$x, variances, fit$control$threads, route = route)
}

# The `means` and, on request, `variances` of steps 1 to `h` from the end of `record$z`.
forecast_ahead <- function(fit, record, h, variances = FALSE, call = rlang::caller_env()) {
  route <- choose_route(fit$model, record$z, "filter", call)
  rows <- nrow(record$z)
  ahead <- cpp_forecast(
    fit$model, record$z, record$x, rows, rows, 1L, h, variances, fit$control$threads, route
  )
  ahead$means <- matrix(ahead$means, h, byrow = TRUE)
  ahead
}

# The rows after `skip`, with the inputs that follow them.
cut_record <- function(record, skip) {
  after <- function(values) values[skip + seq_len(nrow(values) - skip), , drop = FALSE]
  lapply(record[c("z", "x")], after)
}

# About as many rows as the filter needs to forget its start.
settling_rows <- function(model) 2 * max(model_reach(model), 1) + 10

# Without the early rows that cannot matter to forecasts from its end. A stretch is long enough if
# wild values at its start, at every site, leave those forecasts as they are.
recent_record <- function(fit, record, call = rlang::caller_env()) {
  model <- fit$model
  rows <- nrow(record$z)
  reach <- max(model_reach(model), 1)
  opening <- seq_len(model$local_lags + 1)
  span <- settling_rows(model)
  worthwhile <- anyNA(record$z) || rows > 100 * span
  while (worthwhile && 6 * span < rows) {
    plain <- wild <- cut_record(record, rows - span)
    wild$z[opening, ] <- 3 + 2 * cos(seq_len(length(opening) * ncol(wild$z))^2)
    ahead <- lapply(list(plain, wild), forecast_ahead, fit = fit, h = reach, call = call)
    if (max(abs(ahead[[1]]$means - ahead[[2]]$means)) < 1e-7) {
      return(cut_record(record, max(rows - span - max(model$forcing$lag, 0), 0)))
    }
    span <- 3 * span
  }
  record
}
