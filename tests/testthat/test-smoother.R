expect_dense_smoothing <- function(model, y, inputs, dense, ...) {
  smoothed <- cpp_smooth(model, y, inputs, TRUE, 1L, ...)
  gaps <- is.na(y)
  expect_close(
    c(unlist(smoothed[c("zones", "gaps", "gap_variances")])),
    c(dense$zones, dense$sites[gaps], dense$site_variances[gaps])
  )
}

for (kind in names(model_kinds)) {
  test_that(paste("smoothing and the likelihood equal the dense solution:", kind), {
    set.seed(1)
    model <- do.call(random_model, model_kinds[[kind]])
    inputs <- random_values(24, 2)
    prior <- dense_prior(model, 24, inputs)
    for (hide in gap_kinds) {
      y <- hide(random_values(24, nrow(model$loadings)))
      dense <- dense_posterior(model, y, prior = prior)
      expect_dense_smoothing(model, y, inputs, dense)
      expect_dense_smoothing(model, y, inputs, dense, most_doubles = 1)
      expect_close(cpp_deviance(model, y, inputs, 1L), c(dense$deviance, 0))
    }
  })
}

test_that("records no longer than the lags equal the dense solution", {
  set.seed(2)
  model <- random_model(q = 3, same_time = TRUE)
  for (rows in 1:4) {
    y <- random_values(rows, 4, missing = 0.3)
    expect_dense_smoothing(model, y, matrix(0, rows, 0), dense_posterior(model, y))
  }
})

test_that("the steady state is exact on every kernel path, with and without gaps", {
  set.seed(3)
  model <- do.call(random_model, c(model_kinds$everything, sites = 3))
  inputs <- random_values(150, 2)
  prior <- dense_prior(model, 150, inputs)
  whole <- random_values(150, 3)
  withr::defer(cpp_select_kernels(cpp_kernel_paths()[1]))
  for (y in list(whole, gap_kinds$outage(whole), replace(whole, 80, NA))) {
    dense <- dense_posterior(model, y, prior = prior)
    for (path in cpp_kernel_paths()) {
      cpp_select_kernels(path)
      expect_dense_smoothing(model, y, inputs, dense)
      expect_dense_smoothing(model, y, inputs, dense, most_doubles = 2000)
      expect_close(cpp_deviance(model, y, inputs, 2L), c(dense$deviance, 0))
    }
  }
})

test_that("the steady covariance is the middle of the dense posterior", {
  set.seed(4)
  model <- random_model(sites = 3, drivers = 1, q = 1, instant = TRUE, correlated = TRUE)
  dense <- dense_posterior(model, random_values(100, 3))
  places <- dense$places$zones
  expect_close(
    cpp_steady_covariance(model, crossprod(model$loadings / sqrt(model$site_noise)), 5L),
    sapply(0:5, function(lag) dense$covariance[places[52, ], places[52 - lag, ]])
  )
})

test_that("conjugate gradients give the dense means", {
  set.seed(5)
  for (kind in model_kinds) {
    model <- do.call(random_model, kind)
    inputs <- random_values(24, 2)
    prior <- dense_prior(model, 24, inputs)
    for (hide in gap_kinds) {
      y <- hide(random_values(24, nrow(model$loadings)))
      dense <- dense_posterior(model, y, prior = prior)
      solved <- cpp_smooth(model, y, inputs, FALSE, 1L, route = "iterative")
      expect_close(c(solved$zones, solved$gaps), c(dense$zones, dense$sites[is.na(y)]), 1e-7)
    }
  }
})

test_that("perturbed solves give variances and a likelihood within their stated errors", {
  set.seed(6)
  model <- do.call(random_model, c(model_kinds$everything, sites = 10))
  inputs <- random_values(400, 2)
  for (hide in gap_kinds[c("scattered", "outage", "empty_rows")]) {
    y <- hide(random_values(400, 10))
    exact <- cpp_smooth(model, y, inputs, TRUE, 1L, route = "filter")
    drawn <- cpp_smooth(model, y, inputs, TRUE, 1L, route = "iterative")
    errors <- sqrt(drawn$gap_variances / exact$gap_variances) - 1
    expect_lt(abs(mean(errors)), 0.5 * drawn$variance_error)
    expect_lt(drawn$variance_error, 0.11)
    expect_equal(sqrt(mean(errors^2)), drawn$variance_error, tolerance = 0.2)
    deviance <- cpp_deviance(model, y, inputs, 1L, "iterative")
    expect_lt(abs(deviance[1] - cpp_deviance(model, y, inputs, 1L, "filter")[1]), 4 * deviance[2])
    expect_lt(deviance[2], 30)
  }
})

test_that("observed zones equal the dense solution on both routes", {
  set.seed(7)
  model <- observed_model()
  inputs <- random_values(24, 2)
  for (hide in gap_kinds) {
    y <- hide(random_values(24, 3))
    dense <- dense_posterior(model, y, prior = observed_prior(model, 24, inputs, y[1, ]))
    expect_dense_smoothing(model, y, inputs, dense)
    expect_close(cpp_deviance(model, y, inputs, 1L)[1], dense$deviance)
    solved <- cpp_smooth(model, y, inputs, FALSE, 1L, route = "iterative")
    expect_close(solved$gaps, dense$sites[is.na(y)], 1e-7)
  }
})
