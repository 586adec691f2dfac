# The sites' response at lags 0 to `lags` to the moving average `right`, which starts at lag 0.
varma_response <- function(ar, right, lags) {
  response <- list()
  for (lag in 0:lags) {
    value <- if (lag < length(right)) right[[lag + 1]] else 0 * right[[1]]
    for (i in seq_len(min(lag, dim(ar)[3]))) value <- value + ar[, , i] %*% response[[lag + 1 - i]]
    response[[lag + 1]] <- value
  }
  response
}

expect_same_autocovariance <- function(fit) {
  varma <- as_varma(fit)
  response <- varma_response(varma$ar, c(list(diag(5)), asplit(varma$ma, 3)), 200)
  prior <- dense_prior(fit$model, 130, matrix(0, 130, 1))
  columns <- fit$scaling$columns
  for (lag in c(0, 1, 4, 9)) {
    terms <- Map(function(a, b) a %*% varma$sigma %*% t(b), response[1:150 + lag], response[1:150])
    expect_close(
      Reduce(`+`, terms)[columns, columns] / tcrossprod(fit$scaling$scale),
      prior$covariance[prior$sites[130, ], prior$sites[130 - lag, ]], 1e-7
    )
  }
  varma
}

test_that("the VARMA(P + Q, P) form has the model's autocovariance", {
  set.seed(1)
  varma <- expect_same_autocovariance(known_fit())
  expect_identical(c(dim(varma$ar), dim(varma$ma)), c(5L, 5L, 5L, 5L, 5L, 3L))
  expect_same_autocovariance(known_fit(q = 0, instant = TRUE, same_time = TRUE, correlated = TRUE))
})

test_that("drivers raise the orders, and inputs move the mean", {
  set.seed(2)
  fit <- known_fit(xreg = rain_table(40), drivers = 2, same_time = TRUE)
  among_zones <- subset_terms(fit$model$global, fit$model$global$to <= 2)
  fit$model$global <- Map(c, among_zones, list(
    from = c(3L, 4L, 4L, 3L, 1L), to = c(3L, 4L, 4L, 1L, 2L), lag = c(1L, 1L, 2L, 0L, 0L),
    weight = c(0.7, 0.3, 0.2, 0.8, 0.1)
  ))
  varma <- expect_same_autocovariance(fit)
  expect_identical(dim(varma$ma)[3], 6L)
  free <- dense_in_user_units(fit, known_record()[0, ], 40, rain_table())$mean
  expect_close(varma$mean[36:40, modelled], free[36:40, ], 1e-3 * max(abs(free)))
  long <- dense_in_user_units(fit, known_record(80), 81, rain_table(81))
  expect_close(sqrt(diag(varma$sigma))[modelled], long$se[81, ], 1e-6)
})

test_that("dependent loadings and a size past the memory are refused", {
  set.seed(3)
  fit <- known_fit()
  withr::with_options(list(msgm.memory_limit = 100), expect_error(as_varma(fit), "VARMA form"))
  fit$model$loadings[, 2] <- 0
  expect_error(as_varma(fit), "linearly independent")
})
