# Small random models, and their joint Gaussian distribution written out from the equations in
# src/core/model/model.h with no use of the package's code.

# A random share of the possible terms, shrunk so that no series receives more than `total`.
random_terms <- function(from, to, lags, total, share = 0.6) {
  terms <- expand.grid(from = seq_len(from), to = seq_len(to), lag = as.integer(lags))
  terms <- terms[runif(nrow(terms)) < share, ]
  weight <- runif(nrow(terms), -0.5, 1)
  c(as.list(terms), list(weight = total * weight / ave(abs(weight), terms$to, FUN = sum)))
}

random_acyclic_terms <- function(order, total) {
  terms <- random_terms(length(order), length(order), 0, total, share = 0.8)
  lapply(terms, `[`, order[terms$from] < order[terms$to])
}

# A stable model. `instant` adds lag-0 links between zones, `same_time` those between the sites'
# noises, and `correlated` fills the zones' noise covariance. Each of the `drivers` is a zone
# without loadings.
random_model <- function(sites = 4, zones = 2, p = 3, q = 2, inputs = 0, drivers = 0,
                         instant = FALSE, same_time = FALSE, correlated = FALSE) {
  nodes <- zones + drivers
  root <- diag(runif(nodes, 0.5, 1), nodes) + correlated * matrix(runif(nodes^2, 0, 0.4), nodes)
  list(
    global = Map(
      c, random_terms(nodes, nodes, seq_len(p), if (instant) 0.6 else 0.85),
      random_acyclic_terms(sample.int(nodes * instant), 0.35)
    ),
    forcing = random_terms(inputs, zones, 0:p, 1),
    zone_noise = crossprod(root),
    local = random_terms(sites, sites, seq_len(q), 0.8),
    same_time = random_acyclic_terms(seq_len(sites * same_time), 0.8),
    loadings = cbind(matrix(rnorm(sites * zones), sites), matrix(0, sites, drivers)),
    site_noise = runif(sites, 0.1, 0.6), persistence = runif(sites, 0, 0.9),
    local_lags = as.integer(q)
  )
}

random_values <- function(rows, columns, missing = 0) {
  values <- matrix(rnorm(rows * columns), rows, columns)
  replace(values, runif(length(values)) < missing, NA)
}

lag_matrix <- function(terms, lag, to, from = to) {
  at <- terms$lag == lag
  replace(matrix(0, to, from), cbind(terms$to[at], terms$from[at]), terms$weight[at])
}

# The mean and covariance of all variables over `rows` steps. `zones` and `sites` give each
# variable's place, with a row for each step. The zone signals before the record come first.
dense_prior <- function(model, rows, inputs = matrix(0, rows, 0)) {
  n <- nrow(model$loadings)
  k <- ncol(model$loadings)
  lead <- max(model$global$lag, 1)
  x <- matrix(seq_len((lead + rows) * k), lead + rows, k, byrow = TRUE)
  y <- matrix(length(x) + seq_len(rows * n), rows, n, byrow = TRUE)
  size <- length(x) + length(y)
  links <- matrix(0, size, size)
  noise <- diag(size)
  drive <- numeric(size)
  colour <- solve(diag(n) - lag_matrix(model$same_time, 0, n))
  for (t in seq_len(rows)) {
    now <- x[lead + t, ]
    noise[now, now] <- model$zone_noise
    for (lag in 0:lead) links[now, x[lead + t - lag, ]] <- lag_matrix(model$global, lag, k)
    for (lag in intersect(model$forcing$lag, seq_len(t) - 1)) {
      gains <- lag_matrix(model$forcing, lag, k, ncol(inputs))
      drive[now] <- drive[now] + gains %*% inputs[t - lag, ]
    }
    if (t > model$local_lags) {
      links[y[t, ], now] <- model$loadings
      noise[y[t, ], y[t, ]] <- colour %*% (model$site_noise * t(colour))
      for (lag in seq_len(model$local_lags)) {
        links[y[t, ], y[t - lag, ]] <- lag_matrix(model$local, lag, n)
      }
    } else if (t > 1) {
      links[y[t, ], y[t - 1, ]] <- diag(model$persistence, n)
      noise[y[t, ], y[t, ]] <- diag(1 - model$persistence^2, n)
    }
  }
  response <- solve(diag(size) - links)
  list(
    mean = drop(response %*% drive), covariance = response %*% tcrossprod(noise, response),
    zones = x[lead + seq_len(rows), , drop = FALSE], sites = y
  )
}

# Three zones that are each one site, in another order.
observed_model <- function() {
  model <- random_model(3, 3, p = 6, q = 0, inputs = 2, instant = TRUE, correlated = TRUE)
  replace(model, c("loadings", "site_noise"), list(diag(3)[, c(2, 3, 1)], numeric(3)))
}

# As dense_prior(), for a record whose `first` row has NA in its gaps.
observed_prior <- function(model, rows, inputs, first) {
  k <- ncol(model$loadings)
  x <- matrix(seq_len(rows * k), rows, k, byrow = TRUE)
  seen <- drop(as.double(!is.na(first)) %*% model$loadings)
  links <- matrix(0, length(x), length(x))
  noise <- diag(length(x))
  drive <- numeric(length(x))
  for (t in 2:rows) {
    noise[x[t, ], x[t, ]] <- model$zone_noise
    for (lag in unique(model$global$lag)) {
      from <- x[max(t - lag, 1), ]
      weights <- lag_matrix(model$global, lag, k) %*% diag(pmax(seen, lag < t))
      links[x[t, ], from] <- links[x[t, ], from] + weights
    }
    for (lag in intersect(model$forcing$lag, seq_len(t) - 1)) {
      gains <- lag_matrix(model$forcing, lag, k, ncol(inputs))
      drive[x[t, ]] <- drive[x[t, ]] + gains %*% inputs[t - lag, ]
    }
  }
  response <- solve(diag(length(x)) - links)
  list(
    mean = drop(response %*% drive), covariance = response %*% tcrossprod(noise, response),
    zones = x, sites = x[, max.col(model$loadings)]
  )
}

# The distribution given the values of `y` that are not NA. `zones`, `sites` and their variances
# are shaped as the data, and `deviance` is -2 log likelihood without its log(2 pi) terms.
dense_posterior <- function(model, y, inputs = matrix(0, nrow(y), 0),
                            prior = dense_prior(model, nrow(y), inputs)) {
  seen <- prior$sites[!is.na(y)]
  mean <- prior$mean
  covariance <- prior$covariance
  deviance <- 0
  if (length(seen)) {
    root <- chol(covariance[seen, seen])
    white <- backsolve(root, y[!is.na(y)] - mean[seen], transpose = TRUE)
    gain <- backsolve(root, covariance[seen, , drop = FALSE], transpose = TRUE)
    mean <- mean + drop(crossprod(gain, white))
    covariance <- covariance - crossprod(gain)
    deviance <- sum(white^2) + 2 * sum(log(diag(root)))
  }
  shaped <- function(values, places) array(values[c(places)], dim(places))
  list(
    zones = shaped(mean, prior$zones), zone_variances = shaped(diag(covariance), prior$zones),
    sites = shaped(mean, prior$sites), site_variances = shaped(diag(covariance), prior$sites),
    deviance = deviance, covariance = covariance, places = prior[c("zones", "sites")]
  )
}

expect_close <- function(object, expected, tolerance = 1e-8) {
  testthat::expect_identical(length(object), length(expected))
  testthat::expect_lt(max(abs(c(object) - c(expected)), 0), tolerance)
}

# Arguments of random_model() that reach each branch of inference.
model_kinds <- list(
  plain = list(),
  everything = list(inputs = 2, drivers = 1, instant = TRUE, same_time = TRUE, correlated = TRUE),
  no_local_lags = list(q = 0, same_time = TRUE),
  long_local_lags = list(q = 4, p = 1, sites = 3),
  no_zones = list(zones = 0, same_time = TRUE),
  one_site = list(sites = 1, zones = 1),
  more_zones_than_sites = list(sites = 2, zones = 3, instant = TRUE)
)

# Ways to hide part of a record of at least 13 rows.
gap_kinds <- list(
  none = identity,
  scattered = function(y) replace(y, runif(length(y)) < 0.3, NA),
  outage = function(y) replace(y, col(y) == 1 & row(y) %in% 4:(nrow(y) - 3), NA),
  late_start = function(y) replace(y, row(y) <= 3 * col(y), NA),
  empty_rows = function(y) replace(y, row(y) %in% c(1, 7:12, nrow(y)), NA),
  absent_site = function(y) replace(y, col(y) == ncol(y), NA),
  nothing = function(y) y * NA
)
