model_kinds <- list(
  plain = list(),
  everything = list(inputs = 2, drivers = 1, instant = TRUE, same_time = TRUE, correlated = TRUE),
  no_local_lags = list(q = 0, same_time = TRUE),
  long_local_lags = list(q = 4, p = 1, sites = 3),
  no_zones = list(zones = 0, same_time = TRUE),
  one_site = list(sites = 1, zones = 1),
  more_zones_than_sites = list(sites = 2, zones = 3, instant = TRUE)
)

gap_kinds <- list(
  none = identity,
  scattered = function(y) replace(y, runif(length(y)) < 0.3, NA),
  outage = function(y) replace(y, col(y) == 1 & row(y) %in% 4:(nrow(y) - 3), NA),
  late_start = function(y) replace(y, row(y) <= 3 * col(y), NA),
  empty_rows = function(y) replace(y, row(y) %in% c(1, 7:12, nrow(y)), NA),
  absent_site = function(y) replace(y, col(y) == ncol(y), NA),
  nothing = function(y) y * NA
)

expect_dense_smoothing <- function(model, y, inputs, dense, ...) {
  smoothed <- cpp_smooth(model, y, inputs, TRUE, 1L, ...)
  gaps <- cbind(smoothed$gap_rows, smoothed$gap_sites)
  testthat::expect_identical(nrow(gaps), sum(is.na(y)))
  expect_close(
    c(unlist(smoothed[c("zones", "zone_variances", "gaps", "gap_variances")])),
    c(dense$zones, dense$zone_variances, dense$sites[gaps], dense$site_variances[gaps])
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
      expect_close(cpp_deviance(model, y, inputs, 1L), dense$deviance)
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
      expect_close(cpp_deviance(model, y, inputs, 2L), dense$deviance)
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
