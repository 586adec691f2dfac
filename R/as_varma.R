#' The equivalent VARMA model
#'
#' The paper's Theorem 1: without its zone signals, the model is a vector ARMA process of the sites,
#'
#' ```
#' d[t] = sum_i ar[, , i] d[t-i] + sum_j xreg[, , j+1] w[t-j] + e[t] + sum_j ma[, , j] e[t-j]
#' ```
#'
#' where `d` is the data less `mean`, `w` is the inputs less `xreg_mean`, and `e` is the one-step
#' forecast error, with covariance `sigma`.
#'
#' With longest lags P between zones and Q between sites the orders are P + Q and P. Each shared
#' driver raises both by the order of its own autoregression. The autoregressive side is not unique;
#' this one recovers the zone signals from the standardised sites by least squares.
#'
#' Each lag is a full matrix over the sites, so a request that cannot fit in memory is refused.
#'
#' @inheritParams latent_states
#' @return A list in the data's units. `ar` and `ma` are arrays of site reached x site x lag from 1,
#'   and `sigma` is a matrix. `mean` is a matrix of each site's level and calendar cycles in the
#'   data's rows. With inputs, `xreg` is an array of site x input x lag from 0, and `xreg_mean` is a
#'   vector. Sites outside the model have weights of 0.
#' @examples
#' varma <- as_varma(msgm(aquifer$series, aquifer$sites))
#' dim(varma$ar)
#' round(varma$ma[1:3, 1:3, 1], 2)
#' @export
as_varma <- function(fit) {
  check_fit(fit)
  model <- fit$model
  sites <- fit$data$sites
  own_lags <- model$global$lag[model$global$to > fit$k]
  lags <- 2 * (max(model$global$lag, 0) + fit$drivers * max(own_lags, 0)) + fit$q + 6
  check_memory(32 * lags * length(sites)^2, "The VARMA form")
  check_recoverable(fit)
  inputs <- colnames(fit$inputs$values)
  varma <- cpp_varma(model, fit$drivers, length(inputs), fit$control$threads)
  columns <- fit$scaling$columns
  scale <- fit$scaling$scale
  # Weights from things of size `from_scale`, which take the places `at` among `from`.
  in_user_units <- function(weights, from, at, from_scale, lags) {
    result <- array(0, c(length(sites), length(from), length(lags)))
    result[columns, at, ] <- weights * c(outer(scale, from_scale, "/"))
    `dimnames<-`(result, list(to = sites, from = from, lag = lags))
  }
  between_sites <- function(weights) {
    in_user_units(weights[, , -1], sites, columns, scale, seq_len(dim(weights)[3] - 1))
  }
  sigma <- matrix(0, length(sites), length(sites), dimnames = list(sites, sites))
  sigma[columns, columns] <- varma$noise * outer(scale, scale)
  level <- to_user_units(matrix(0, length(fit$data$time), length(columns)), fit$scaling, fit$data)
  result <- list(
    ar = between_sites(-varma$ar), ma = between_sites(varma$ma), sigma = sigma,
    mean = as_input_rows(level, fit$data)
  )
  if (length(inputs)) {
    lags <- seq_len(dim(varma$inputs)[3]) - 1
    result$xreg <- in_user_units(varma$inputs, inputs, seq_along(inputs), fit$inputs$scale, lags)
    result$xreg_mean <- stats::setNames(fit$inputs$centre, inputs)
  }
  result
}

check_recoverable <- function(fit, call = rlang::caller_env()) {
  parts <- qr(fit$model$loadings[, seq_len(fit$k), drop = FALSE], tol = 1e-6)
  if (parts$rank < fit$k) {
    cli::cli_abort(c(
      "Theorem 1 needs zones whose loadings are linearly independent.",
      x = "They are not for {first_few(fit$labels[parts$pivot[seq_len(fit$k) > parts$rank]])}.",
      i = "Fit fewer zones."
    ), call = call)
  }
}
