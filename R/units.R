# Between the data's units and the model's.
#
#   z = (transform(values) - effects of inputs - centre) / scale - calendar cycles
#
# A `record` gives the `data` and any `effects`. Its `rows` may pass the data's end. A site's
# level is its z with the cycles still in it.

to_model_units <- function(values, scaling, record, threads = 1L) {
  values <- apply_transform(scaling$readings, "to", values)
  if (!is.null(record$effects)) {
    values <- values - record$effects[seq_len(nrow(values)), , drop = FALSE]
  }
  standardise(scaling, record$data, values, threads)
}

standardise <- function(scaling, data, values = data$values, threads = 1L) {
  cpp_standardise(values, scaling, wave_basis(scaling$waves$frequency, data), threads)
}

# The cycles in every row of the data and `extra` rows beyond, or NULL.
cycle_values <- function(scaling, data, extra = 0) {
  if (nrow(scaling$waves)) {
    cpp_product(wave_basis(scaling$waves$frequency, data, extra), scaling$amplitudes)
  }
}

with_cycles <- function(z, cycles, rows = seq_len(nrow(z))) {
  if (is.null(cycles)) z else z + cycles[rows, , drop = FALSE]
}

# To all the user's sites in their units. A site outside the model gets its mean.
to_user_units <- function(z, scaling, record, rows = seq_len(nrow(z)), ...) {
  cycles <- cycle_values(scaling, record$data, max(rows - length(record$data$time), 0))
  from_levels(with_cycles(z, cycles, rows), scaling, record, rows, ...)
}

# The means of Gaussian `levels` with these `variances`, or with none their quantiles. A site that
# was bounded up to each row's `origin` stays so.
from_levels <- function(levels, scaling, record, rows, variances = 0, origin = Inf) {
  x <- on_transformed_scale(levels, scaling, record, rows)
  if (is_transformed(scaling$readings)) {
    if (is.matrix(variances)) variances <- scaled_variances(variances, scaling, record$data)
    x <- apply_transform(scaling$readings, "mean", x, variances)
  }
  if (!is.null(record$unbounded)) {
    cells <- which(x < 0) - 1
    known <- rep_len(pmin(origin, length(record$data$time)), nrow(x))[cells %% nrow(x) + 1]
    x[cells[known < record$unbounded[cells %/% nrow(x) + 1]] + 1] <- 0
  }
  x
}

# The standard errors in the data's units that go with from_levels().
errors_from_levels <- function(levels, scaling, record, rows, variances) {
  x <- on_transformed_scale(levels, scaling, record, rows)
  apply_transform(scaling$readings, "sd", x, scaled_variances(variances, scaling, record$data))
}

on_transformed_scale <- function(levels, scaling, record, rows) {
  x <- cpp_unstandardise(levels, scaling)
  dimnames(x) <- list(NULL, record$data$sites)
  if (is.null(record$effects)) x else x + record$effects[rows, , drop = FALSE]
}

# A constant site's are 0.
scaled_variances <- function(variances, scaling, data) {
  to_user_sites(
    variances * rep(scaling$scale^2, each = nrow(variances)), scaling, data, 0 * scaling$constants
  )
}

# Small changes, which have no level, at each site's usual one.
to_user_changes <- function(z, scaling, data) {
  sizes <- scaling$scale * level_slopes(scaling, data)[scaling$columns]
  to_user_sites(z * rep(sizes, each = nrow(z)), scaling, data, 0 * scaling$constants)
}

to_user_sites <- function(values, scaling, data, otherwise = 0) {
  values <- values[, match(seq_along(data$sites), scaling$columns), drop = FALSE]
  outside <- setdiff(seq_along(data$sites), scaling$columns)
  values[, outside] <- rep(rep_len(otherwise, ncol(values))[outside], each = nrow(values))
  dimnames(values) <- list(NULL, data$sites)
  values
}
