# Each check states that the residual of the smooth part is a subgradient of the rest.
expect_optimal_loadings <- function(z, residual, weights, tolerance) {
  expect_lte(sqrt(sum(z^2)), 1 + 1e-12)
  active <- z != 0
  expect_true(all(abs(residual[!active]) <= weights[!active] + tolerance))
  outward <- (residual - weights * sign(z))[active]
  multiplier <- if (sum(z^2) > 1 - 1e-9) sum(outward * z[active]) else 0
  expect_gte(multiplier, -tolerance)
  expect_lt(max(abs(outward - multiplier * z[active]), 0), tolerance)
}

# Returns which condition held.
expect_optimal_kernel <- function(a, residual, penalty, lambda, bounds, tolerance) {
  expect_true(sum(a) >= bounds[1] - 1e-9 && sum(a) <= bounds[2] + 1e-9)
  at <- abs(sum(a) - bounds) < 1e-8
  if (max(abs(a)) < 1e-10) {
    dual_norm <- function(eta) sqrt(sum((residual + eta) * solve(penalty, residual + eta)))
    least <- if (at[1]) optimize(dual_norm, c(0, 100), tol = 1e-10)$objective
    expect_lte(min(least, dual_norm(0)), lambda + tolerance)
    return("zero")
  }
  eta <- lambda * drop(penalty %*% a) / sqrt(sum(a * penalty %*% a)) - residual
  expect_lt(diff(range(eta)), tolerance)
  expect_lt(if (at[1]) -eta[1] else if (at[2]) eta[1] else abs(eta[1]), tolerance)
  c("lower", "upper", "inside")[which(c(at, TRUE))[1]]
}

test_that("the loading operator meets its optimality conditions, on and inside the ball", {
  set.seed(1)
  norms <- replicate(100, {
    point <- rnorm(5, sd = runif(1, 0.2, 2))
    weights <- runif(5, 0, 0.6)
    z <- cpp_loading_prox(point, weights)
    expect_optimal_loadings(z, point - z, weights, 1e-12)
    sqrt(sum(z^2))
  })
  expect_true(any(norms < 0.9) && any(norms > 1 - 1e-12))
})

test_that("loadings on correlated zones reach their optimum", {
  set.seed(2)
  for (trial in 1:30) {
    gram <- crossprod(matrix(rnorm(200), 50) + 0.5 * rnorm(50)) / 50
    score <- rnorm(4, sd = runif(1, 0.2, 2))
    weights <- runif(4, 0, 0.4)
    z <- cpp_solve_loadings(gram, score, weights)
    expect_optimal_loadings(z, drop(score - gram %*% z), weights, 1e-4)
  }
})

test_that("the kernel operator meets its optimality conditions, at each bound and at zero", {
  set.seed(3)
  cases <- replicate(200, {
    lags <- sample(2:20, 1)
    penalty <- cpp_shape_penalty(lags, runif(1, 1, lags), 1 / runif(1, 0.5, 9))
    point <- rnorm(lags, runif(1, -0.2, 0.3), 0.3)
    lambda <- exp(runif(1, -4, 2))
    bounds <- list(c(0, 1), c(-0.3, 0.5))[[sample(2, 1)]]
    a <- cpp_solve_kernels(diag(lags), point, penalty, lambda, bounds)
    expect_optimal_kernel(a, point - a, penalty, lambda, bounds, 1e-6)
  })
  expect_setequal(cases, c("zero", "lower", "upper", "inside"))
})

test_that("several collinear kernels reach their joint optimum", {
  set.seed(4)
  penalty <- cpp_shape_penalty(4, 2.5, 1)
  for (trial in 1:20) {
    design <- matrix(rnorm(80 * 12), 80) + 2 * rnorm(80)
    gram <- crossprod(design) / 80
    score <- drop(crossprod(design, design %*% rnorm(12, 0.1, 0.3) + rnorm(80))) / 80
    a <- cpp_solve_kernels(gram, score, penalty, 0.1, c(0, 1))
    residual <- drop(score - gram %*% a)
    for (group in split(1:12, rep(1:3, each = 4))) {
      expect_optimal_kernel(a[group], residual[group], penalty, 0.1, c(0, 1), 1e-4)
    }
  }
})

test_that("the shape penalty charges its own Gaussian little more than the floor", {
  cost <- function(a) sqrt(sum(a * cpp_shape_penalty(30, 12, 1 / 6) %*% a) / sum(a^2))
  expect_equal(cost(dnorm(1:30, 12, sqrt(6))), 0.15, tolerance = 0.01)
  expect_gt(cost(dnorm(1:30, 20, sqrt(6))), 1)
})

test_that("lagged cross-products equal those of the lagged design, over several ranges", {
  set.seed(5)
  series <- matrix(rnorm(300 * 11), 300)
  columns <- sample(11)
  ranges <- rbind(c(6L, 100L), c(120L, 122L), c(150L, 300L))
  rows <- c(6:100, 120:122, 150:300)
  design <- do.call(cbind, lapply(columns, function(j) {
    sapply(0:5, function(lag) series[rows - lag, j])
  }))
  expect_close(cpp_lagged_products(series, ranges, 5, columns), crossprod(design), 1e-10)
})
