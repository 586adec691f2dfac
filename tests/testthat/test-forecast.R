# Forecasts of steps 1 to `h` from the first `origin` rows.
dense_forecast <- function(model, y, prior, origin, h) {
  y <- rbind(y[seq_len(origin), , drop = FALSE], matrix(NA, nrow(prior$sites) - origin, ncol(y)))
  dense <- dense_posterior(model, y, prior = prior)
  lapply(dense[c("sites", "site_variances")], function(x) x[origin + seq_len(h), , drop = FALSE])
}

for (kind in names(model_kinds)) {
  test_that(paste("forecasts from every origin equal the dense ones:", kind), {
    set.seed(1)
    model <- do.call(random_model, model_kinds[[kind]])
    inputs <- random_values(20, 2)
    prior <- dense_prior(model, 20, inputs)
    for (hide in gap_kinds) {
      y <- hide(random_values(15, nrow(model$loadings)))
      dense <- lapply(0:15, dense_forecast, model = model, y = y, prior = prior, h = 5)
      means <- aperm(array(sapply(dense, `[[`, "sites"), c(5, ncol(y), 16)), 3:1)
      filtered <- cpp_forecast(model, y, inputs, 0L, 15L, 1L, 5L, TRUE, 1L)
      expect_close(filtered$means, means)
      expect_close(filtered$variances, dense[[16]]$site_variances)
      iterate <- function(first) {
        cpp_forecast(model, y, inputs, first, 15L, 1L, 5L, FALSE, 1L, "iterative")$means
      }
      expect_close(iterate(0L), means, 0.01)
      expect_close(iterate(15L), means[16, , ], 1e-7)
    }
  })
}

test_that("forecasts of observed zones equal the dense ones", {
  set.seed(3)
  model <- observed_model()
  inputs <- random_values(20, 2)
  for (hide in gap_kinds) {
    y <- hide(random_values(15, 3))
    prior <- observed_prior(model, 20, inputs, y[1, ])
    dense <- lapply(1:15, dense_forecast, model = model, y = y, prior = prior, h = 5)
    filtered <- cpp_forecast(model, y, inputs, 1L, 15L, 1L, 5L, TRUE, 1L)
    expect_close(filtered$means, aperm(array(sapply(dense, `[[`, "sites"), c(5, 3, 15)), 3:1))
    expect_close(filtered$variances, dense[[15]]$site_variances)
  }
})

test_that("both routes agree over many batches of origins, and use only the past", {
  set.seed(2)
  model <- do.call(random_model, c(model_kinds$everything, sites = 12))
  inputs <- random_values(300, 2)
  y <- random_values(300, 12, missing = 0.15)
  y[100:140, ] <- NA
  y[20:250, 3] <- NA
  changed <- rbind(y[1:200, ], random_values(100, 12, missing = 0.5))
  roll <- function(y, route) {
    cpp_forecast(model, y, inputs, 0L, 297L, 3L, 3L, FALSE, 1L, route)$means
  }
  expect_close(roll(y, "iterative"), roll(y, "filter"), 0.01)
  for (route in c("filter", "iterative")) {
    expect_close(roll(changed, route)[1:201, , ], roll(y, route)[1:201, , ], 1e-12)
    expect_gt(max(abs(roll(changed, route)[202, , ] - roll(y, route)[202, , ])), 0.01)
  }
})

test_that("a state of many lags and gaps gives the dense forecasts", {
  set.seed(4)
  model <- random_model(sites = 6, zones = 3, p = 30, q = 3)
  y <- random_values(45, 6, missing = 0.3)
  dense <- dense_forecast(model, y, dense_prior(model, 48), 45, 3)
  filtered <- cpp_forecast(model, y, matrix(0, 48, 0), 45L, 45L, 1L, 3L, TRUE, 2L, "filter")
  expect_close(filtered$means[1, , ], t(dense$sites))
  expect_close(filtered$variances, dense$site_variances)
})
