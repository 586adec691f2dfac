#' Forecast past the end of a record
#'
#' @inheritParams fitted.msgm
#' @param h A whole number: forecasts are made for steps 1 to `h`.
#' @param level A number between 0 and 1: the share of values that the intervals should cover.
#' @return A data frame with a row for each site and step.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' head(predict(fit, h = 10))
#' @export
predict.msgm <- function(object, newdata = NULL, h = 1, level = 0.95, xreg = NULL, ...) {
  rlang::check_dots_empty()
  check_model(object)
  h <- check_count(h)
  level <- check_number(level, 0, 1, open = TRUE)
  record <- conform_record(object, newdata, xreg, extra = h)
  data <- record$data
  rows <- nrow(record$z)
  ahead <- cpp_forecast(
    object$model, record$z, record$x, rows, rows, 1L, h, TRUE, object$control$threads
  )
  means <- matrix(ahead$means, h, byrow = TRUE)
  estimate <- c(to_user_units(means, object$scaling, data, rows + seq_len(h)))
  se <- c(to_user_spread(sqrt(ahead$variances), object$scaling, data))
  reach <- stats::qnorm((1 + level) / 2) * se
  data.frame(
    time = rep(future_times(data, h), length(data$sites)), site = rep(data$sites, each = h),
    h = seq_len(h), estimate = estimate, lower = estimate - reach, upper = estimate + reach, se = se
  )
}
