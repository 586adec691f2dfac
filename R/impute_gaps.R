#' Fill gaps
#'
#' Replaces each missing value by its mean given all the others: the neighbours at the same time,
#' and the past and future of every site. Long outages, sites that start late and times without any
#' value need nothing special.
#'
#' Standard errors are the model's Gaussian ones, with the parameters taken as known, so they are
#' too small during a flood. They are exact unless very many gaps lie in neighbouring rows. Then
#' they come from random perturbations with a fixed seed, in time that is linear in the record, and
#' are right to within 5% to 10% on average.
#'
#' @inheritParams latent_states
#' @param se `TRUE` to add standard errors.
#' @param absent `TRUE` to return a row for every time step in order, including the times that the
#'   data leaves out. `FALSE` returns the data's own rows.
#' @return A numeric matrix with a named column for each site, and observed values untouched. Its
#'   attribute `filled` is a logical matrix that marks the estimates. With `se = TRUE`, its
#'   attribute `se` is a matrix of standard errors, 0 where the value was observed, and
#'   `se_error` is their relative Monte Carlo error, 0 if they are exact. A constant site
#'   keeps its value, and a site that had none in the fit stays `NA`.
#'
#'   The class `msgm_filled` lets [plot()][plot.msgm_filled()] draw it. Subsetting, arithmetic and
#'   [as.matrix()] give a plain matrix.
#' @examples
#' series <- aquifer$series
#' series[101:130, 2] <- NA
#' filled <- impute_gaps(msgm(series, aquifer$sites), se = TRUE)
#' rbind(truth = aquifer$series[101:105, 2], estimate = filled[101:105, 1])
#' attr(filled, "se")[101:105, 1]
#' @export
impute_gaps <- function(fit, newdata = NULL, xreg = NULL, se = FALSE, absent = FALSE) {
  check_model(fit)
  check_flag(se)
  check_flag(absent)
  record <- conform_record(fit, newdata, xreg, copies = 7 + 4 * se)
  data <- record$data
  if (absent) data$rows <- seq_along(data$time)
  smoothed <- smooth_record(fit, record, se)
  cells <- is.na(record$z)
  gaps <- is.na(data$values)
  values <- to_user_units(replace(record$z, cells, smoothed$gaps), fit$scaling, data)
  values[!gaps] <- data$values[!gaps]
  if (se) {
    errors <- replace(array(0, dim(record$z)), cells, sqrt(smoothed$gap_variances))
    errors <- replace(to_user_spread(errors, fit$scaling, data), !gaps, 0)
  }
  structure(
    as_input_rows(values, data),
    filled = as_input_rows(gaps & !is.na(values), data),
    se = if (se) as_input_rows(errors, data), se_error = if (se) smoothed$variance_error,
    time = data$time[data$rows], class = c("msgm_filled", "matrix", "array")
  )
}

#' @export
as.matrix.msgm_filled <- function(x, ...) x[, , drop = FALSE]

#' @export
print.msgm_filled <- function(x, ...) {
  print(as.matrix(x), ...)
  invisible(x)
}

#' @export
t.msgm_filled <- function(x) t(as.matrix(x))

#' @export
Ops.msgm_filled <- function(e1, e2) {
  if (inherits(e1, "msgm_filled")) e1 <- as.matrix(e1)
  if (!missing(e2) && inherits(e2, "msgm_filled")) e2 <- as.matrix(e2)
  NextMethod()
}

#' @export
Math.msgm_filled <- function(x, ...) {
  x <- as.matrix(x)
  NextMethod()
}
