# Appendix G's problem in the reconstruction and the signals, solved through its KKT system.
dense_reconstruction <- function(model, y, inputs = matrix(0, nrow(y), 0)) {
  n <- ncol(y)
  k <- ncol(model$loadings)
  lead <- max(model$global$lag, 1)
  r <- matrix(seq_along(y), nrow(y))
  x <- matrix(length(y) + seq_len((lead + nrow(y)) * k), lead + nrow(y))
  size <- length(r) + length(x)
  counted <- !is.na(y) | row(y) <= model$local_lags
  design <- diag(size) * c(counted, rep(sqrt(mean(model$site_noise)), length(x)))
  target <- c(replace(y, is.na(y), 0), 0 * x)
  whiten <- if (k > 0) sqrt(mean(model$site_noise)) * solve(t(chol(model$zone_noise)))
  for (t in seq_len(nrow(y) * (k > 0))) {
    now <- x[lead + t, ]
    for (lag in 0:lead) {
      step <- diag(k) * (lag == 0) - lag_matrix(model$global, lag, k)
      design[now, x[lead + t - lag, ]] <- whiten %*% step
    }
    for (lag in intersect(model$forcing$lag, seq_len(t) - 1)) {
      push <- lag_matrix(model$forcing, lag, k, ncol(inputs)) %*% inputs[t - lag, ]
      target[now] <- target[now] + whiten %*% push
    }
  }
  ties <- matrix(0, length(y), size)
  for (t in which(seq_len(nrow(y)) > model$local_lags)) {
    ties[r[t, ], x[lead + t, ]] <- -model$loadings
    for (lag in 0:model$local_lags) {
      ties[r[t, ], r[t - lag, ]] <- diag(n) * (lag == 0) - lag_matrix(model$local, lag, n)
    }
  }
  ties <- ties[row(y) > model$local_lags, , drop = FALSE]
  system <- rbind(cbind(crossprod(design), t(ties)), cbind(ties, 0 * tcrossprod(ties)))
  matrix(solve(system, c(crossprod(design, target), numeric(nrow(ties))))[r], nrow(y))
}

test_that("the solver equals dense constrained least squares on random models", {
  withr::local_seed(1)
  for (trial in 1:30) {
    sites <- sample(c(1:5, 12), 1)
    model <- random_model(
      sites, sample(3, 1), sample(4, 1), sample(0:3, 1), trial %% 2, trial %% 3 == 0,
      instant = trial %% 4 == 0, correlated = trial %% 5 < 2
    )
    if (sites == 12) model$local <- lapply(model$local, `[`, seq_along(model$local$to) %% 5 == 0)
    y <- random_values(sample(c(1, 2, 9, 16), 1), sites, sample(c(0, 0.3), 1))
    inputs <- random_values(nrow(y), trial %% 2)
    found <- cpp_reconstruct(model, y, inputs, 1e-9, 2000L)
    expect_true(found$converged)
    expect_close(found$sites, dense_reconstruction(model, y, inputs), 1e-6)
  }
})

test_that("reconstruct() gives that solution in the user's units, for both models", {
  withr::local_seed(2)
  walks <- apply(random_values(640, 2), 2, cumsum)
  y <- 1000 + 50 * (walks[, c(1, 1, 2, 2)] + 0.05 * random_values(640, 4))
  colnames(y) <- c("d", "c", "b", "a")
  new <- replace(y[601:640, ], c(1, 17:22, 90), NA)
  fits <- list(
    msgm(y[1:600, ], k = 2, p = 3, q = 2), fit_var(y[1:600, ], 2, 0), fit_var(y[1:600, ], 3),
    msgm(y[1:600, ], k = 2, p = 3, q = 1, lambda = c(lambda0 = 0.3))
  )
  for (fit in fits) {
    scaling <- fit$scaling
    standard <- function(values) scale(values[, scaling$columns], scaling$centre, scaling$scale)
    z <- standard(new)
    expected <- dense_reconstruction(fit$model, z)
    found <- reconstruct(fit, new)
    expect_close(standard(found$values), expected, 1e-6)
    expect_close(
      found$relative_error, sqrt(sum((z - expected)^2, na.rm = TRUE) / sum(z^2, na.rm = TRUE)), 1e-6
    )
    expect_identical(colnames(found$values), colnames(y))
  }
})

test_that("it converges in few iterations on long, smooth random walks", {
  withr::local_seed(3)
  flow <- apply(stats::filter(random_values(3000, 2), 0.9, "recursive"), 2, cumsum)
  y <- flow[, rep(1:2, 3)] + 0.2 * apply(random_values(3000, 6), 2, cumsum)
  fit <- msgm(y, k = 2, p = 5, q = 2)
  found <- reconstruct(fit)
  expect_lt(found$iterations, 500)
  expect_lte(max(found$constraint, found$optimality), 1e-8)
  expect_output(print(found), "Converged in")
  expect_warning(short <- reconstruct(fit, max_iterations = 1), class = "msgm_not_converged")
  expect_false(short$converged)
  expect_error(reconstruct(y), "made by msgm")
})
