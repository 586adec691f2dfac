#' The closest record that a model could have produced
#'
#' Appendix G's reconstruction: the series nearest to the data that obeys the sites' equation
#' without noise, and its relative error.
#'
#' @details
#' In standardised units, the reconstruction `r` and the zone signals `x` minimise
#'
#' ```
#' sum_t |r[t] - y[t]|^2 + lambda0 sum_t |x[t] - sum_p A[p] x[t-p] - sum_p G[p] w[t-p]|^2
#'   subject to  r[t] = sum_q B[q] r[t-q] + Z x[t]
#' ```
#'
#' over the observed values, plus the prior on the signals before the record. Where the fit
#' estimated its variances, `lambda0` is the mean noise variance of the sites over that of the
#' zones. The first `q` rows of `r` are free, and a gap in them is drawn to its site's mean.
#'
#' The solver is dual ascent, preconditioned by triangular sweeps of the local recursion and by a
#' filter on the signals, and accelerated by conjugate directions. It stops when both the
#' constraint's residual and the gradient are under `tolerance` times the norm of the data.
#'
#' **Do not rank models by this error.** The signals are refitted to the data, so the error falls
#' with the number of zones even on white noise. A VAR has no signals: it can only decay freely
#' from its first `p` rows, so its error is near 1 on any long record. [cv_msgm()] chooses by
#' forecast error.
#'
#' @param fit A fit made by [msgm()] or [fit_var()].
#' @inheritParams latent_states
#' @param tolerance A number above 0.
#' @param max_iterations A whole number. Reaching it gives a warning.
#' @return A list of class `msgm_reconstruction`:
#' * `values`: a matrix with the data's rows and a column for each site, in the data's units and
#'   without gaps;
#' * `relative_error`: `sqrt(sum((y - r)^2) / sum(y^2))` over the observed values, standardised and
#'   less their calendar cycles;
#' * `converged`, `iterations`, and the final `constraint` and `optimality` residuals.
#' @examples
#' fit <- msgm(aquifer$series[1:1000, ], aquifer$sites)
#' reconstruct(fit, aquifer$series[-(1:1000), ])
#' @export
reconstruct <- function(fit, newdata = NULL, xreg = NULL, tolerance = 1e-8,
                        max_iterations = 10000) {
  fit <- check_model(fit)
  tolerance <- check_number(tolerance, min = 0, open = TRUE)
  max_iterations <- check_count(max_iterations)
  record <- conform_record(fit, newdata, xreg, copies = 9)
  found <- cpp_reconstruct(fit$model, record$z, record$x, tolerance, max_iterations)
  if (!found$converged) {
    cli::cli_warn(c(
      "The reconstruction has not converged in {found$iterations} iteration{?s}.",
      i = "Raise {.arg max_iterations}. An unstable VAR needs a shorter record."
    ), class = "msgm_not_converged")
  }
  structure(c(
    list(
      values = as_input_rows(to_user_units(found$sites, fit$scaling, record), record$data),
      relative_error = relative_error(record$z, found$sites)
    ),
    found[c("converged", "iterations", "constraint", "optimality")]
  ), class = "msgm_reconstruction")
}

relative_error <- function(values, rebuilt) {
  sqrt(sum((values - rebuilt)^2, na.rm = TRUE) / sum(values^2, na.rm = TRUE))
}

#' @export
print.msgm_reconstruction <- function(x, ...) {
  writeLines(c(
    cli::pluralize("<msgm_reconstruction> {ncol(x$values)} site{?s} at {nrow(x$values)} time{?s}"),
    paste("Relative error:", format(x$relative_error, digits = 3)),
    paste(
      if (x$converged) "Converged" else "Not converged",
      cli::pluralize("in {x$iterations} iteration{?s}")
    )
  ))
  invisible(x)
}
