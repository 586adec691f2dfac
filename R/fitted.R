#' Rolling forecasts and their errors
#'
#' `fitted()` forecasts every row from the rows at least `h` steps before it, with the parameters
#' fixed, in one pass over the record and across its gaps. Later rows never change an earlier
#' forecast. The first `h` rows have no past, so they get the sites' levels and calendar cycles and
#' the effect of any inputs. They are the estimates that [predict()][predict.msgm()] would have
#' given at the time. `residuals()` is the data less these forecasts.
#'
#' With hundreds of gaps in neighbouring rows the filter gives way to conjugate gradients, whose
#' time and memory are linear in the record. They agree with it to about 0.01 standard deviations.
#'
#' @param object A fit made by [msgm()].
#' @inheritParams latent_states
#' @param h A whole number of steps ahead.
#' @param ... Must be empty.
#' @return A numeric matrix with the data's rows and a named column for each site, in the data's
#'   units. Residuals are `NA` where the data is. A constant site keeps its value, and a site that
#'   had none in the fit is `NA`.
#' @seealso [predict.msgm()] for forecasts past the end of a record.
#' @examples
#' fit <- msgm(aquifer$series[1:600, ], aquifer$sites)
#' errors <- residuals(fit, newdata = aquifer$series, h = 5)
#' sqrt(mean(errors[-(1:600), ]^2))
#' @export
fitted.msgm <- function(object, newdata = NULL, h = 1, xreg = NULL, ...) {
  rlang::check_dots_empty()
  rolling <- rolling_record(object, newdata, h, xreg)
  as_input_rows(rolling$forecasts, rolling$data)
}

#' @rdname fitted.msgm
#' @export
residuals.msgm <- function(object, newdata = NULL, h = 1, xreg = NULL, ...) {
  rlang::check_dots_empty()
  rolling <- rolling_record(object, newdata, h, xreg)
  as_input_rows(rolling$data$values - rolling$forecasts, rolling$data)
}

# The `data`, and its `forecasts` from `h` steps before.
rolling_record <- function(object, newdata, h, xreg, call = rlang::caller_env()) {
  fit <- check_model(object, call = call)
  h <- check_count(h, call = call)
  record <- conform_record(fit, newdata, xreg, copies = 9, call = call)
  list(data = record$data, forecasts = rolling_forecasts(fit, record, h, call))
}

rolling_forecasts <- function(fit, record, h, call = rlang::caller_env()) {
  rows <- seq_len(nrow(record$z))
  h <- min(h, length(rows))
  forecast <- roll(fit, record, 0L, length(rows) - h, h, call)$forecasts[[1]]
  if (h > 1) {
    early <- roll(fit, record, 0L, 0L, seq_len(h - 1), call)$forecasts
    for (part in names(forecast)) {
      first <- lapply(early, function(step) step[[part]] %||% 0)
      forecast[[part]] <- do.call(rbind, c(first, forecast[part]))
    }
  }
  variances <- if (is_transformed(fit$scaling$readings)) {
    gap_free_variances(fit, record, h)[pmin(rows, h), , drop = FALSE]
  }
  forecast_means(forecast, variances, fit, record, rows, rows - h)
}
