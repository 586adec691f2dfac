#' Fill gaps
#'
#' Replaces each missing value by its mean given all the others: the neighbours at the same time,
#' and the past and future of every site. Long outages, sites that start late and times without any
#' value need nothing special.
#'
#' The means allow for the fit's `transform`, and a site that is bounded by 0 is not filled below
#' it. A transformed site's fills are damped above its highest reading, so the peak of a record
#' flood may be too low. A non-detect is filled with its mean below its limit.
#'
#' Before a site's first value or after its last, nothing shows that it existed. Those fills are
#' marked, and `extrapolate = FALSE` leaves them out.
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
#' @param extrapolate `FALSE` to leave `NA` before each site's first value and after its last.
#' @return A numeric matrix with a named column for each site, and observed values untouched. Its
#'   attribute `filled` is a logical matrix that marks the estimates, and `extrapolated` marks
#'   those outside a site's own span. With `se = TRUE`, its attribute `se` is a matrix of standard
#'   errors, 0 where the value was observed, and `se_error` is their relative Monte Carlo error, 0
#'   if they are exact. A constant site keeps its value, and a site that had none in the fit stays
#'   `NA`.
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
impute_gaps <- function(fit, newdata = NULL, xreg = NULL, se = FALSE, absent = FALSE,
                        extrapolate = TRUE) {
  fit <- check_model(fit)
  check_flag(se)
  record <- conform_record(fit, newdata, xreg, copies = 9 + 4 * se)
  data <- record$data
  if (check_flag(absent)) data$rows <- seq_along(data$time)
  filled <- fill_record(fit, record, se)
  outside <- outside_spans(data)
  if (!check_flag(extrapolate)) filled$values[outside] <- NA
  estimated <- is.na(data$values)
  if (anyNA(filled$values)) {
    unfilled <- is.na(filled$values)
    estimated[unfilled] <- outside[unfilled] <- FALSE
    if (se) filled$se[unfilled] <- NA
  }
  structure(
    as_input_rows(filled$values, data),
    filled = as_input_rows(estimated, data),
    extrapolated = as_input_rows(outside, data),
    se = if (se) as_input_rows(filled$se, data),
    se_error = if (se) filled$se_error,
    time = data$time[data$rows], floor = ifelse(record$unbounded %||% 0 == Inf, 0, -Inf),
    class = c("msgm_filled", "matrix", "array")
  )
}

# The record's `values` without gaps and, on request, their `se`, in the data's units.
fill_record <- function(fit, record, se, call = rlang::caller_env()) {
  scaling <- fit$scaling
  censored <- NROW(record$data$limits) > 0 && !is.null(scaling$readings)
  if (censored) record <- settle_nondetects(fit, record, draws = FALSE, call)
  data <- record$data
  spread <- se || is_transformed(scaling$readings)
  smoothed <- smooth_record(fit, record, spread, call)
  cells <- which(is.na(record$z))
  levels <- with_cycles(replace(record$z, cells, smoothed$gaps), cycle_values(scaling, data))
  if (is_transformed(scaling$readings)) levels <- within_reach(levels, cells)
  variances <- if (spread) replace(array(0, dim(levels)), cells, smoothed$gap_variances)
  rows <- seq_len(nrow(levels))
  gaps <- which(is.na(data$values))
  in_gaps <- function(readings, convert) {
    replace(readings, gaps, convert(levels, scaling, record, rows, variances)[gaps])
  }
  values <- in_gaps(data$values, from_levels)
  errors <- if (se) in_gaps(0 * data$values, errors_from_levels)
  if (censored) {
    cells <- cbind(data$limits$row, data$limits$column)
    values[cells] <- data$limits$value
    if (se) errors[cells] <- data$limits$se
  }
  list(values = values, se = errors, se_error = smoothed$variance_error)
}

# Undoing a transform magnifies an error without limit, and nothing shows that the weights hold
# above a site's highest reading. So the `levels` of the `gaps` go only half as far above it, and at
# most half the way to the highest level that any site reads in that row.
within_reach <- function(levels, gaps) {
  read <- replace(levels, gaps, -Inf)
  highest <- rep(apply(read, 2, max), each = nrow(read))
  beyond <- which(levels > highest & highest > -Inf)
  others <- apply(read[(beyond - 1) %% nrow(read) + 1, , drop = FALSE], 1, max)
  excess <- pmax(pmin(levels[beyond], others) - highest[beyond], 0)
  replace(levels, beyond, highest[beyond] + excess / 2)
}

# TRUE before each site's first reading and after its last. A non-detect is a reading.
outside_spans <- function(data) {
  outside <- is.na(data$values)
  outside[cbind(data$limits$row, data$limits$column)] <- FALSE
  for (site in which(colSums(outside) > 0)) {
    read <- which(!outside[, site])
    if (length(read)) outside[read[1]:read[length(read)], site] <- FALSE
  }
  outside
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
