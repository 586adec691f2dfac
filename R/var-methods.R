#' @rdname fit_var
#' @export
print.msgm_var <- function(x, ...) {
  terms <- x$model$local
  links <- nrow(sum_kernels(subset_terms(terms, terms$from != terms$to)))
  penalty <- paste("group-sparse, lambda =", format(x$lambda, digits = 3))
  writeLines(c(
    cli::pluralize("<msgm_var> {length(x$data$sites)} site{?s} at {length(x$data$time)} time{?s}"),
    paste0("Model:      VAR(", x$p, "), ", if (x$lambda == 0) "least squares" else penalty),
    paste0("Links:      ", links, " between sites"),
    paste0("Parameters: ", count_weights(x$model))
  ))
  invisible(x)
}

# The weights that make a model's forecasts. Levels, cycles and the noise are not counted.
count_weights <- function(model) {
  weights <- c(model$global$weight, model$forcing$weight, model$local$weight, model$loadings)
  sum(weights != 0)
}

#' @rdname fit_var
#' @export
coef.msgm_var <- function(object, ...) {
  rlang::check_dots_empty()
  sites <- object$data$sites
  scaling <- object$scaling
  columns <- scaling$columns
  check_memory(8 * length(sites)^2 * (object$p + 4), "The coefficients")
  terms <- object$model$local
  terms$weight <- terms$weight * scaling$scale[terms$to] / scaling$scale[terms$from]
  terms[c("from", "to")] <- lapply(terms[c("from", "to")], function(site) columns[site])
  kernels <- lag_array(terms, sites, sites, seq_len(object$p))
  level <- replace(scaling$constants, columns, scaling$centre)
  carried <- rowSums(kernels, dims = 2)[, columns, drop = FALSE] %*% scaling$centre
  covariance <- matrix(0, length(sites), length(sites), dimnames = list(sites, sites))
  covariance[columns, columns] <- tcrossprod(scaling$scale * var_noise_root(object$model))
  list(A = kernels, intercept = stats::setNames(level - c(carried), sites), covariance = covariance)
}

var_noise_root <- function(model) {
  sites <- seq_along(model$site_noise)
  chain <- diag(length(sites)) - lag_array(model$same_time, sites, sites, 0)[, , 1]
  forwardsolve(chain, diag(sqrt(model$site_noise), length(sites)))
}

#' @rdname fit_var
#' @export
fitted.msgm_var <- function(object, ...) fitted.msgm(object, ...)

#' @rdname fit_var
#' @export
residuals.msgm_var <- function(object, ...) residuals.msgm(object, ...)

#' @rdname fit_var
#' @export
predict.msgm_var <- function(object, ...) predict.msgm(object, ...)
