#' Smoothed zone signals
#'
#' The mean of each zone's signal at each time given the whole record, gaps and all: the paper's
#' x-step. A signal is what drives the zone's standardised sites beyond their local lags, so in the
#' first `q` rows, which lack those lags, it is known only through later rows. The signals are
#' of the transformed record, less what any inputs contribute.
#'
#' @param fit A fit made by [msgm()].
#' @param newdata Records of the same sites, in any form that [msgm_data()] takes, or `NULL` for the
#'   fitted ones. Sites that it lacks count as gaps.
#' @param xreg A table of the fit's inputs at the times of `newdata`, or `NULL` if the fit has none
#'   or already holds them.
#' @param drivers `TRUE` to add a column for each shared driver.
#' @return A numeric matrix with the data's rows and a column for each zone.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' matplot(latent_states(fit)[1:200, ], type = "l", ylab = "signal")
#' @export
latent_states <- function(fit, newdata = NULL, xreg = NULL, drivers = FALSE) {
  fit <- check_fit(fit)
  shown <- seq_len(fit$k + check_flag(drivers) * fit$drivers)
  record <- conform_record(fit, newdata, xreg)
  states <- smooth_record(fit, record)$zones
  colnames(states) <- node_names(fit)
  as_input_rows(states[, shown, drop = FALSE], record$data)
}
