#' The equivalent VARMA model
#'
#' The paper's Theorem 1: without its zone signals, the model is a vector ARMA process of the sites,
#'
#' ```
#' d[t] = sum_i ar[, , i] d[t-i] + e[t] + sum_j ma[, , j] e[t-j]
#' ```
#'
#' where `d` is the data less `mean`, and `e` is the model's one-step forecast error, with
#' covariance `sigma`. With a `transform`, `d` is the transformed data: see [coef()][coef.msgm()].
#'
#' With longest lags P between zones and Q between sites the orders are P + Q and P. Each shared
#' driver raises both by the order of its own autoregression. The autoregressive side is not unique;
#' this one recovers the zone signals from the standardised sites by least squares.
#'
#' Each lag is a full matrix over the sites, so a request that cannot fit in memory is refused.
#'
#' @inheritParams latent_states
#' @return A list in the data's units. `ar` and `ma` are arrays of site reached x site x lag from 1,
#'   and `sigma` is a matrix. `mean` is a matrix of each site's level, calendar cycles and
#'   response to any inputs, in the data's rows. Sites outside the model have weights of 0.
#' @examples
#' varma <- as_varma(msgm(aquifer$series, aquifer$sites))
#' dim(varma$ar)
#' round(varma$ma[1:3, 1:3, 1], 2)
#' @export
as_varma <- function(fit) {
  fit <- check_fit(fit)
  model <- fit$model
  sites <- fit$data$sites
  own_lags <- model$global$lag[model$global$to > fit$k]
  lags <- 2 * (max(model$global$lag, 0) + fit$drivers * max(own_lags, 0)) + fit$q + 6
  check_memory(32 * lags * length(sites)^2, "The VARMA form")
  check_recoverable(fit)
  varma <- cpp_varma(model, fit$drivers, fit$control$threads)
  columns <- fit$scaling$columns
  scale <- fit$scaling$scale
  between_sites <- function(weights) {
    lags <- seq_len(dim(weights)[3] - 1)
    result <- array(
      0, c(length(sites), length(sites), length(lags)), list(to = sites, from = sites, lag = lags)
    )
    result[columns, columns, ] <- weights[, , -1] * c(outer(scale, scale, "/"))
    result
  }
  sigma <- matrix(0, length(sites), length(sites), dimnames = list(sites, sites))
  sigma[columns, columns] <- varma$noise * outer(scale, scale)
  list(
    ar = between_sites(-varma$ar), ma = between_sites(varma$ma), sigma = sigma,
    mean = varma_mean(fit)
  )
}

varma_mean <- function(fit) {
  record <- conform_record(fit)
  driven <- cpp_respond(
    fit$model, record$x, numeric(fit$k + fit$drivers), numeric(ncol(record$z))
  )$sites
  levels <- with_cycles(driven, cycle_values(fit$scaling, fit$data))
  as_input_rows(on_transformed_scale(levels, fit$scaling, record, seq_len(nrow(levels))), fit$data)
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
