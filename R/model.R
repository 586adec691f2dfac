# A model as plain data, in standardised units and the order of `scaling$columns`.
# src/core/model/model.h has its equations.
#
# `global`, `forcing`, `local` and `same_time` are lists of equally long `from`, `to`, `lag` and
# `weight`. The columns of `loadings` and `zone_noise` are the zones, then the shared drivers.

# Zone i becomes zone rank[i]. Drivers and inputs keep their numbers.
renumber <- function(node, rank) {
  as.integer(ifelse(node <= length(rank), rank[node], node))
}

renumber_model <- function(model, rank) {
  model$global[c("from", "to")] <- lapply(model$global[c("from", "to")], renumber, rank)
  model$forcing$to <- renumber(model$forcing$to, rank)
  old <- order(renumber(seq_len(ncol(model$loadings)), rank))
  model$loadings <- model$loadings[, old, drop = FALSE]
  model$zone_noise <- model$zone_noise[old, old, drop = FALSE]
  model
}

# The terms as an array to x from x lag.
lag_array <- function(terms, to, from, lags) {
  axes <- list(to = to, from = from, lag = lags)
  check_memory(8 * prod(lengths(axes)), "The kernels", call = NULL)
  kernels <- array(0, lengths(axes, use.names = FALSE), axes)
  kernels[cbind(terms$to, terms$from, match(terms$lag, lags))] <- terms$weight
  kernels
}

# The most rows back that a forecast reads.
model_reach <- function(model) max(model$global$lag, 0) + model$local_lags

subset_terms <- function(terms, keep) lapply(terms, `[`, keep)

# A row for each linked pair: its kernel's sum, and its mean lag by the size of the weights.
sum_kernels <- function(terms) {
  terms <- subset_terms(terms, terms$weight != 0)
  pair <- terms$from * (max(terms$to, 0) + 1) + terms$to
  size <- abs(terms$weight)
  sums <- rowsum(cbind(terms$weight, size, size * terms$lag), pair, reorder = FALSE)
  first <- !duplicated(pair)
  data.frame(
    from = terms$from[first], to = terms$to[first], weight = unname(sums[, 1]),
    lag = unname(sums[, 3] / sums[, 2])
  )
}
