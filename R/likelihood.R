#' The likelihood of a fit
#'
#' The Gaussian log likelihood of the observed values, in the data's units, so that
#' [AIC()] and [BIC()] compare fits of the same data. Sites that are constant or almost empty are
#' outside the model and do not count, and neither do non-detects. It allows for any `transform`.
#'
#' It is exact unless very many gaps lie in neighbouring rows. Then its determinant is estimated
#' from random perturbations with a fixed seed, and `error` is the standard error that this leaves.
#'
#' `df` counts each weight that is not 0, the noise variances, the levels, the calendar cycles and
#' the responses to inputs.
#' Penalties shrink the weights, so this overstates the freedom that the fit had.
#'
#' @inheritParams fitted.msgm
#' @param object A fit made by [msgm()] or [fit_var()].
#' @return `logLik()` gives a number of class `logLik`, with attributes `df`, `nobs` and `error`.
#'   `nobs()` gives the number of observed values.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' logLik(fit)
#' nobs(fit)
#' @importFrom stats logLik
#' @export
logLik.msgm <- function(object, newdata = NULL, xreg = NULL, ...) {
  rlang::check_dots_empty()
  object <- check_model(object)
  record <- conform_record(object, newdata, xreg, copies = 2)
  limits <- record$data$limits
  record$z[stats::na.omit(cbind(limits$row, match(limits$column, object$scaling$columns)))] <- NA
  slopes <- if (is_transformed(object$scaling$readings)) {
    apply_transform(object$scaling$readings, "slope", record$data$values)[, object$scaling$columns]
  }
  route <- choose_route(object$model, record$z, "filter", rlang::current_env())
  observed <- colSums(!is.na(record$z))
  deviance <- cpp_deviance(object$model, record$z, record$x, object$control$threads, route)
  structure(
    sum(log(slopes %||% 1), na.rm = TRUE) - deviance[1] / 2 - sum(
      observed * (log(object$scaling$scale) + log(2 * pi) / 2)
    ),
    df = count_parameters(object), nobs = sum(observed), error = deviance[2] / 2, class = "logLik"
  )
}

#' @rdname logLik.msgm
#' @export
logLik.msgm_var <- logLik.msgm

#' @rdname logLik.msgm
#' @importFrom stats nobs
#' @export
nobs.msgm <- function(object, ...) {
  # stats::step() and its kin pass `use.fallback`.
  if (!identical(...names(), "use.fallback")) rlang::check_dots_empty()
  object <- check_model(object)
  sum(colSums(!is.na(object$data$values))[object$scaling$columns])
}

#' @rdname logLik.msgm
#' @export
nobs.msgm_var <- nobs.msgm

count_response <- function(response) {
  3 * length(response$gain) + length(response$start) + 2 * !is.null(response$soil)
}

# Each zone's scale is fixed, which cancels its noise variance. A site has a level and a variance.
count_parameters <- function(fit) {
  model <- fit$model
  correlations <- c(model$same_time$weight, model$zone_noise[upper.tri(model$zone_noise)])
  count_weights(model) + sum(correlations != 0) + sum(fit$scaling$amplitudes != 0) +
    2 * length(model$site_noise) + sum(vapply(fit$responses, count_response, 0))
}
