# Values that are known only to be below a limit.

# Gibbs sweeps over the non-detects of `record`, half of them at a time. Each gets its Gaussian
# given all other values, cut off at its limit: a draw from it, or its mean. Returns the record with
# those in `z`, and for each non-detect its `value` and `se` in the data's units.
settle_nondetects <- function(fit, record, draws, call = rlang::caller_env()) {
  limits <- record$data$limits
  scaling <- fit$scaling
  limits$site <- match(limits$column, scaling$columns)
  limits[c("value", "se")] <- list(limits$limit / 2, NA_real_)
  at_limit <- replace(record$data$values, cbind(limits$row, limits$column), limits$limit)
  modelled <- which(!is.na(limits$site))
  cell <- (limits$site - 1) * nrow(record$z) + limits$row
  limits$z <- to_model_units(at_limit, scaling, record)[cell]
  halves <- split(modelled, (limits$row + limits$site)[modelled] %% 2)
  for (sweep in 1:3) {
    for (half in halves) {
      record$z[cell[half]] <- NA
      smoothed <- smooth_record(fit, record, TRUE, call)
      gap <- match(cell[half], which(is.na(record$z)))
      # The squares of the golden ratio's multiples are as good as random, and the same each time.
      shares <- if (draws) {
        ((cell[half] + sweep)^2 %% 99991 * 0.618034) %% 1
      } else {
        rep((1:16 - 0.5) / 16, each = length(half))
      }
      z <- below_limit(
        smoothed$gaps[gap], sqrt(smoothed$gap_variances[gap]), limits$z[half], shares
      )
      values <- from_limit(z, limits[half, ], scaling)
      record$z[cell[half]] <- rowMeans(z)
      limits$value[half] <- rowMeans(values)
      limits$se[half] <- sqrt(rowMeans((values - limits$value[half])^2))
    }
  }
  record$data$limits <- limits
  record
}

# Quantiles of Gaussians that are cut off at `limit`: a row for each.
below_limit <- function(mean, sd, limit, shares) {
  sd <- pmax(sd, 1e-8)
  kept <- stats::pnorm(limit, mean, sd, log.p = TRUE)
  matrix(
    pmin(stats::qnorm(kept + log(pmax(shares, 1e-6)), mean, sd, log.p = TRUE), limit), length(mean)
  )
}

# From the model's scale to the data's, by the distance from each limit.
from_limit <- function(z, limits, scaling) {
  readings <- scaling$readings
  values <- limits$limit + (z - limits$z) * scaling$scale[limits$site]
  knee <- readings$knee[limits$column]
  bent <- !is.na(knee)
  transform <- transforms[[readings$transform]]
  x <- values[bent, , drop = FALSE] - limits$limit[bent] +
    transform$to(limits$limit[bent], knee[bent])
  values[bent, ] <- transform$mean(x, 0, knee[bent])
  pmin(pmax(values, ifelse(readings$bounded[limits$column], 0, -Inf)), limits$limit)
}

# One round of stochastic EM: the non-detects are drawn from `fit`, and `refit` takes data with
# them.
refit_nondetects <- function(fit, refit, call = rlang::caller_env()) {
  data <- fit$data
  record <- suppressMessages(conform_record(fit, call = call))
  limits <- settle_nondetects(fit, record, draws = TRUE, call)$data$limits
  data$limits$value <- limits$value
  again <- suppressMessages(refit(data))
  again$data <- fit$data
  positive <- limits[limits$limit > 0, ]
  shares <- tapply(positive$value / positive$limit, positive$column, mean)
  again$scaling$readings$below[as.integer(names(shares))] <- shares
  again
}
