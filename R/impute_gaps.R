#' Fill gaps
#'
#' @inheritParams latent_states
#' @return A numeric matrix with the data's rows and a named column for each site.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' dim(impute_gaps(fit))
#' @export
impute_gaps <- function(fit, newdata = NULL, xreg = NULL) {
  check_model(fit)
  record <- conform_record(fit, newdata, xreg)
  smoothed <- cpp_smooth(fit$model, record$z, record$x, FALSE, fit$control$threads)
  z <- replace(record$z, cbind(smoothed$gap_rows, smoothed$gap_sites), smoothed$gaps)
  values <- record$data$values
  gaps <- is.na(values)
  values[gaps] <- to_user_units(z, fit$scaling, record$data)[gaps]
  as_input_rows(values, record$data)
}
