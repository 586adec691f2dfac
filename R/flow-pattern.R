# The velocity of a pattern that crosses the network almost unchanged, as cloud shadows do.
#
# Such a pattern reaches a site at d after d . s, for a slowness s = v / |v|^2. Regressing the
# delays on d gives too high a speed, and the reverse regression too low a one, so the estimate is
# their geometric mean. The squared correlation is the ratio of the two.

# One slowness explains 0.98 of the delays under clouds, and at most 0.85 where a flow bends and
# spreads what it carries. The links then measure the flow better.
least_pattern_fit <- 0.9

# NULL, or the `velocity`, its `fit` to the delays, and the velocity in each of four `parts` of the
# record's last 20,000 rows.
pattern_velocity <- function(fit, positions) {
  z <- conform_record(recent_fit(fit, 20000, response_reach(fit)))$z
  # Near sites alone may be much less than a step apart.
  farthest <- min(200, nrow(positions) - 1)
  ranks <- spread_out(seq_len(farthest), 16)
  others <- nearest_sites(positions, farthest)[, ranks, drop = FALSE]
  move <- site_moves(fit, c(row(others)), c(others))
  measure <- function(z) plane_wave(move, cpp_pair_delays(z, others, fit$control$threads))
  whole <- measure(z)
  if (isTRUE(whole$fit >= least_pattern_fit)) {
    parts <- split(seq_len(nrow(z)), ceiling(4 * seq_len(nrow(z)) / nrow(z)))
    whole$parts <- vapply(parts, function(rows) measure(z[rows, , drop = FALSE])$velocity, 0i)
    whole
  }
}

# Cauchy weights set aside the pairs whose peak is another cloud's. Sites along a line give the
# slowness along it.
plane_wave <- function(move, pairs) {
  design <- as_columns(move)
  lag <- c(pairs$lag)
  weight <- precision <- c(pairs$correlation^2 / (1.05 - pairs$correlation^2))
  for (round in 1:6) {
    gram <- crossprod(design, weight * design)
    if (!isTRUE(sum(diag(gram)) > 0)) {
      return(list(velocity = NA_complex_, fit = NA))
    }
    products <- crossprod(design, weight * lag)
    slowness <- solve(gram / sum(diag(gram)) + diag(1e-6, 2), products / sum(diag(gram)))
    fit <- sum(slowness * products) / sum(weight * lag^2)
    miss <- abs(lag - c(design %*% slowness))
    weight <- precision / (1 + (miss / (2 * stats::weighted.mean(miss, weight) + 0.04))^2)
  }
  list(velocity = sqrt(fit) / complex(real = slowness[1], imaginary = -slowness[2]), fit = fit)
}
