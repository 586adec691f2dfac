test_that("simulated records start stationary, with the model's covariance", {
  set.seed(1)
  model <- random_model(drivers = 1, instant = TRUE, same_time = TRUE, correlated = TRUE)
  prior <- dense_prior(model, 100)
  late <- c(prior$sites[98:100, ])
  runs <- t(matrix(cpp_simulate(model, matrix(0, 3, 0), 6000L), 12))
  size <- sqrt(diag(prior$covariance)[late])
  wanted <- cov2cor(prior$covariance[late, late])
  expect_close(crossprod(runs) / 6000 / outer(size, size), wanted, 0.07)
})

test_that("records have the user's times, sites and units, and follow the seed", {
  set.seed(2)
  fit <- known_fit()
  before <- .Random.seed
  records <- simulate(fit, 2, seed = 3, steps = 5000)
  expect_identical(.Random.seed, before)
  expect_identical(records, simulate(fit, 2, seed = 3, steps = 5000))
  expect_false(identical(records[[1]], records[[2]]))
  expect_identical(records[[2]]$time, as.Date("2024-01-01") + 0:4999)
  expect_named(records[[1]], names(known_record()))
  expect_close(records[[1]]$flat, rep(7, 5000))
  dense <- dense_in_user_units(fit, known_record()[0, ], 60)
  expect_close(sapply(records[[1]][modelled], sd) / dense$se[60, ], rep(1, 4), 0.1)
  bias <- colMeans(records[[1]][modelled]) - dense$mean[60, ]
  expect_close(bias / dense$se[60, ], rep(0, 4), 0.2)
  expect_identical(dim(simulate(fit)[[1]]), c(40L, 6L))
  expect_error(simulate(fit, 1e9, steps = 1e9), class = "msgm_memory")
})

test_that("a change of an input moves a simulation by its impulse response", {
  set.seed(3)
  fit <- known_fit(xreg = rain_table(40), instant = TRUE)
  wetter <- rain_table(50)
  wetter$rain[36] <- wetter$rain[36] + 1
  run <- function(xreg, steps = 50) as.matrix(simulate(fit, 1, 1, steps, xreg)[[1]][-1])
  moved <- run(wetter) - run(rain_table(50))
  expect_gt(max(abs(moved)), 0.01)
  expect_close(moved[36:50, ], impulse_response(fit, "rain", 14)$sites)
  expect_close(run(wetter$rain[1:37], 37), run(wetter)[1:37, ])
  expect_refusal(run(NULL, 41), "Missing future times: 2024-02-10")
})

test_that("responses to pulses follow the model's recursion", {
  set.seed(4)
  fit <- known_fit(drivers = 1, instant = TRUE)
  scale <- fit$scaling$scale
  sites <- model_sites(fit)
  # With independent noises of unit variance, a pulse's response is the covariance with its noise.
  covariance_with <- function(part, node) {
    model <- fit$model
    model[c("zone_noise", "site_noise")] <- list(diag(3), rep(1, 4))
    prior <- dense_prior(model, 14)
    given <- c(prior$zones[1:3, ], prior$sites[1:3, ], if (part == "sites") prior$zones[4, ])
    joint <- prior$covariance
    left <- joint - joint[, given] %*% solve(joint[given, given], joint[given, ])
    pulse <- prior[[part]][4, node]
    lapply(prior[c("zones", "sites")], function(at) matrix(left[c(at[4:14, ]), pulse], 11))
  }
  expect_close(
    impulse_response(fit, sites[2], 10)$sites[, sites],
    t(scale * t(covariance_with("sites", 2)$sites)) / scale[2]
  )
  fit$model$global <- subset_terms(fit$model$global, fit$model$global$lag > 0)
  response <- impulse_response(fit, 2, 10)
  dense <- covariance_with("zones", 2)
  expect_close(response$zones, dense$zones[, 1:2])
  expect_close(response$sites[, sites], t(scale * t(dense$sites)))
  expect_close(impulse_response(fit, "driver1", 10)$zones, covariance_with("zones", 3)$zones[, 1:2])
})

test_that("an unknown or ambiguous source is an error", {
  set.seed(5)
  fit <- known_fit()
  expect_error(impulse_response(fit, "z"), "must name a zone or site or input")
  expect_error(impulse_response(fit, 1:2), "one zone, site or input")
  fit$labels <- c("a", "x")
  expect_error(impulse_response(fit, "a"), "Choose one")
  expect_close(impulse_response(fit, "a", 0, kind = "site")$sites, c(1, 0, 0, 0, 0))
})
