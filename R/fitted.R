#' Rolling forecasts and their errors
#'
#' `fitted()` forecasts every row from the rows at least `h` steps before it, with the parameters
#' fixed, in one pass over the record and across its gaps. Later rows never change an earlier
#' forecast. The first `h` rows have no past, so they get the sites' levels and calendar cycles and
#' the effect of any inputs. `residuals()` is the data less these forecasts.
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
  check_model(object)
  h <- check_count(h)
  record <- conform_record(object, newdata, xreg, copies = 6)
  forecasts <- rolling_forecasts(object, record, h)
  as_input_rows(forecasts, record$data)
}

#' @rdname fitted.msgm
#' @export
residuals.msgm <- function(object, newdata = NULL, h = 1, xreg = NULL, ...) {
  rlang::check_dots_empty()
  check_model(object)
  h <- check_count(h)
  record <- conform_record(object, newdata, xreg, copies = 6)
  forecasts <- rolling_forecasts(object, record, h)
  as_input_rows(record$data$values - forecasts, record$data)
}

rolling_forecasts <- function(fit, record, h, call = rlang::caller_env()) {
  rows <- nrow(record$z)
  h <- min(h, rows)
  route <- choose_route(fit$model, record$z, "filter", call)
  forecast <- function(last_origin, first_step, last_step) {
    cpp_forecast(
      fit$model, record$z, record$x, 0L, last_origin, first_step, last_step, FALSE,
      fit$control$threads, route
    )$means
  }
  z <- forecast(rows - h, h, h)
  dim(z) <- dim(z)[1:2]
  if (h > 1) z <- rbind(matrix(forecast(0L, 1L, h - 1L), h - 1, byrow = TRUE), z)
  to_user_units(z, fit$scaling, record$data)
}
