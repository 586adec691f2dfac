# Calls of the filter and smoother on a conformed record, within the memory there is.

# A VAR holds the same `data`, `span`, `scaling`, `control` and `model` as a fit.
check_model <- function(object, whole = TRUE, arg = rlang::caller_arg(object),
                        call = rlang::caller_env()) {
  if (!inherits(object, "msgm_var")) {
    return(check_fit(object, whole, arg, call))
  }
  replace(object, "span", list(time_span(object$data)))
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
  if (skip <= 0) {
    return(record)
  }
  after <- function(values) {
    if (!is.null(values)) values[skip + seq_len(nrow(values) - skip), , drop = FALSE]
  }
  record$data <- data_rows(record$data, skip + seq_len(nrow(record$z) - skip))
  for (name in c("z", "x", "effects")) record[[name]] <- after(record[[name]])
  if (!is.null(record$unbounded)) record$unbounded <- record$unbounded - skip
  record
}

# About as many rows as the filter needs to forget its start.
settling_rows <- function(model) 2 * max(model_reach(model), 1) + 10

# How many of the last rows matter to forecasts from the end. A stretch is long enough if wild
# values at its start, at every site, leave those forecasts as they are. Forecasts are linear, so
# that change is the forecast from the wild values alone, with the same gaps.
remembered_rows <- function(fit, record, call = rlang::caller_env()) {
  model <- fit$model
  rows <- nrow(record$z)
  opening <- seq_len(model$local_lags + 1)
  span <- settling_rows(model)
  while (3 * span < rows) {
    wild <- lapply(cut_record(record, rows - span)[c("z", "x")], `*`, 0)
    wild$z[opening, ] <- 3 + 2 * cos(seq_len(length(opening) * ncol(wild$z))^2)
    ahead <- forecast_ahead(fit, wild, max(model_reach(model), 1), call = call)
    if (max(abs(ahead$means)) < 1e-7) {
      return(span + max(model$forcing$lag, 0))
    }
    span <- 2 * span
  }
  rows
}
