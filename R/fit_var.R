#' A vector autoregression to compare with
#'
#' Regresses each site on the last `p` values of every site, by least squares or with a group
#' penalty that drops whole site-to-site links. It shares the data gate, the calendar cycles, the
#' solver and the filter with [msgm()], and [cv_msgm()] puts both in one table.
#'
#' @details
#' With `lambda = 0` each equation is [lm()]'s, intercept included. That needs more time steps than
#' `p` times the sites, plus `p + 1`. Otherwise each standardised site's weights `w` minimise
#'
#' ```
#' squares / (2 n) + lambda * sd * sum_j sqrt(sum_lag lag * w[j, lag]^2)
#' ```
#'
#' over its `n` observed rows, where `j` runs over the sites and `sd` is the residual standard
#' deviation under the site's own lags alone. Later lags are thus shrunk more. The automatic
#' `lambda` gives the best forecasts of up to 24 of the sites over the last fifth of the record.
#'
#' A gap is left out of its own site's equation, and as a regressor it holds its forecast from
#' earlier rows. The estimate is not forced to be stable, and a warning says when it is not.
#'
#' Memory grows with `p` times the square of the sites, or for least squares the square of both, and
#' a request that cannot fit is refused.
#'
#' @param y The records: anything that [msgm_data()] takes.
#' @param p A whole number up to 1000: the longest lag, in sampling steps.
#' @param lambda A number: 0 for least squares, or the weight of the group penalty. `NULL` chooses
#'   it from the data.
#' @param control A list made by [msgm_control()]. Its `cycles`, `tolerance` and `threads` apply.
#' @param x,object A fit made by `fit_var()`.
#' @param ... For `fitted()`, `residuals()` and `predict()`: `newdata`, `h` and `level`, as in
#'   [fitted.msgm()] and [predict.msgm()].
#' @return A list of class `msgm_var`, whose `lambda` is the weight used, and whose spectral
#'   `radius` is over 1 if it is unstable. `coef()` returns a list, in the data's units: `A`, an
#'   array of receiving site by sending site by lag; `intercept`; and `covariance`, that of the
#'   noise. They describe the records less any calendar cycles.
#' @seealso [reconstruct()]
#' @examples
#' var <- fit_var(aquifer$series, p = 2)
#' var
#' coef(var)$A[1:3, 1:3, 1]
#' head(predict(var, h = 2))
#' @export
fit_var <- function(y, p = 1, lambda = NULL, control = msgm_control()) {
  p <- check_count(p, max = 1000)
  lambda <- if (is.null(lambda)) NA_real_ else check_number(lambda, min = 0)
  control <- check_control(control)
  fit <- fit_var_record(prepare_record(msgm_data(y), NULL, control), p, lambda, control)
  fit$call <- match.call()
  fit$radius <- cpp_local_radius(fit$model, control$threads)
  if (fit$radius > 1 + 1e-6) {
    cli::cli_warn(c(
      "The fitted VAR is unstable, with a spectral radius of {format(fit$radius, digits = 6)}.",
      i = "Its forecasts grow without limit. {.fn msgm} fits a stable model."
    ), class = "msgm_unstable")
  }
  fit
}

# `lambda` is NA to choose it.
fit_var_record <- function(record, p, lambda, control, call = rlang::caller_env()) {
  plain <- isTRUE(lambda == 0)
  check_var_size(record, p, plain, control$threads, call)
  core <- cpp_fit_var(record$z, record$segments, p, lambda, control$tolerance, control$threads)
  scaling <- record$scaling
  if (plain) {
    report_short_sites(core$model, record)
    scaling$centre <- scaling$centre + scaling$scale * var_level(core$model, core$intercepts)
  }
  structure(list(
    format = 1L, data = record$data, span = time_span(record$data), scaling = scaling,
    control = replace(control, "fallback", FALSE), model = core$model,
    p = p, lambda = core$lambda
  ), class = "msgm_var")
}

check_var_size <- function(record, p, plain, threads, call) {
  sites <- as.double(ncol(record$z))
  rows <- sum(pmax(record$segments[, 2] - record$segments[, 1] + 1 - p, 0))
  needed <- if (plain) sites * p + 2 else p + 6
  if (rows < needed) {
    cli::cli_abort(c(
      "{.arg y} must have at least {id_text(needed + p)} time steps for this VAR with p = {p}.",
      x = "It has {id_text(rows)} that follow {p} other{?s}.",
      i = if (plain) "Lower {.arg p}, or use the group-sparse VAR, which needs far fewer."
    ), class = "msgm_too_short", call = call)
  }
  # No equation holds more sites than there are rows.
  width <- (p + 1) * if (plain) sites else min(sites, rows, 50)
  doubles <- sites^2 * (p + 10) + 4 * threads * width^2 + 3 * length(record$z) +
    plain * 8 * p * sites^2
  check_memory(8 * doubles, "This VAR", "Lower `p`, or fit fewer sites.", call)
}

report_short_sites <- function(model, record) {
  sites <- record$data$sites[record$scaling$columns]
  short <- sites[tabulate(model$local$to, length(sites)) < length(sites) * model$local_lags]
  if (length(short)) {
    cli::cli_inform(
      "Fitted on their own lags only, having too few values for least squares: {first_few(short)}."
    )
  }
}

# The level about which the recursion needs no intercept.
var_level <- function(model, intercepts) {
  sites <- seq_along(intercepts)
  total <- rowSums(lag_array(model$local, sites, sites, seq_len(model$local_lags)), dims = 2)
  level <- qr.coef(qr(diag(length(sites)) - total, tol = 1e-10), intercepts)
  unname(replace(level, is.na(level), 0))
}
