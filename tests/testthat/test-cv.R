test_that("the table covers the grid and the VARs, and the true size wins", {
  withr::local_seed(1)
  y <- three_zones()
  cv <- cv_msgm(y, k = c(1, 3), p = c(2, 6), q = 1, var_p = 1, folds = 4)
  expect_identical(cv$results$model, c(rep("msgm", 4), "VAR", "sparse VAR"))
  expect_identical(cv$chosen, which.min(cv$results$forecast_error))
  expect_identical(c(cv$best$k, cv$best$p), c(3L, 6L))
  expect_identical(cv$best$call, quote(msgm(y = y, k = 3L, p = 6L, q = 1L)))
  expect_identical(cv$results$parameters[5], 144)
  expect_true(all(tapply(cv$folds$cells, cv$folds$fold, stats::sd) == 0))
  expect_true(all(cv$folds$cells %in% (12L * 140:149)))
  expect_output(print(cv), "Best: msgm: k 3, p 6, q 1")
  expect_identical(summary(cv)$excess[1], 0)
  points <- ggplot2::layer_data(autoplot(cv), 2)
  expect_equal(points$x[points$PANEL == 1], sort(cv$results$forecast_error))
})

test_that("a VAR's errors are those of lm() on the other blocks", {
  withr::local_seed(2)
  y <- three_zones(300)[, 1:5]
  cv <- cv_msgm(y, k = 1, p = 1, q = 1, var_p = 2, var_lambda = 0, folds = 3, refit = FALSE)
  expected <- vapply(1:3, function(fold) {
    block <- 100 * (fold - 1) + 1:100
    train <- embed(replace(y, row(y) %in% block, NA), 3)
    test <- embed(y[block, ], 3)
    errors <- test[, 1:5] - cbind(1, test[, -(1:5)]) %*% coef(lm(train[, 1:5] ~ train[, -(1:5)]))
    mean(t(errors)^2 / colMeans(scale(y[-block, ], scale = FALSE)^2))
  }, 0)
  expect_equal(cv$folds$forecast_error[cv$folds$candidate == 2], sqrt(expected))
  expect_equal(cv$results$forecast_error[2], sqrt(mean(expected)))
  expect_equal(cv$results$forecast_se[2], sd(expected) / sqrt(3) / (2 * sqrt(mean(expected))))
})

test_that("on white noise more zones do not forecast better", {
  withr::local_seed(3)
  results <- cv_msgm(
    random_values(600, 16),
    k = c(1, 4, 12), p = 3, q = 1, folds = 5, refit = FALSE
  )$results
  expect_gt(min(results$forecast_error[-1]), results$forecast_error[1] - 0.002)
  expect_gt(min(results$forecast_error), 0.98)
})

test_that("nothing in a fold's fits depends on its held-out values", {
  withr::local_seed(4)
  y <- three_zones(900) + sinpi(2 * (1:900) / 7)
  input <- cbind(rain = rnorm(900))
  fits <- function(y, input) {
    set.seed(1)
    data <- msgm_data(y, time = as.Date("2020-01-01") + 1:900)
    shared <- list(data = data, xreg = wishes_of(fit_settings(), input), control = msgm_control())
    record <- partial_record(shared, 301:600)
    fit <- fit_candidate(record, fit_settings(), NULL, shared)$fit
    var <- fit_rival(record, list(p = 2L, lambda = NA), shared)
    list(fit$scaling, fit$responses, fit$model, var$model)
  }
  before <- fits(y, input)
  expect_gt(nrow(before[[1]]$waves), 0)
  y[301:600, ] <- 50 + 9 * random_values(300, 12, 0.2)
  expect_identical(fits(y, input), before)
})

test_that("weights are tried, and given zones and inputs reach each fold", {
  withr::local_seed(5)
  y <- three_zones()
  input <- cbind(lead = c(rowMeans(y[-1, 9:12]), 0))
  run <- function(...) cv_msgm(y, p = 6, q = 1, zones = rep(1:3, each = 4), folds = 3, ...)
  cv <- run(lambda = list(lambda1 = c(NA, 1e6)))
  expect_identical(cv$results$lambda1, c(NA, 1e6))
  expect_identical(cv$chosen, 1L)
  expect_lt(run(xreg = input)$results$forecast_error, 0.95 * cv$results$forecast_error[1])
  expect_gt(run(h = 8)$results$forecast_error, 0.97)
})

test_that("a site lost in one fold and an oversized VAR are named, and the rest goes on", {
  withr::local_seed(6)
  y <- three_zones(300)
  y[101:300, "a"] <- NA
  y[1:200, "b"] <- 2
  expect_message(
    expect_message(
      cv <- cv_msgm(y, k = 3, p = 5, q = 1, var_p = 25, var_lambda = 0, folds = 3),
      "Skipped the VAR"
    ),
    "\"a\"\\s+\\(1\\),\\s+\"b\"\\s+\\(1\\)"
  )
  expect_identical(is.na(cv$results$forecast_error), c(FALSE, TRUE))
  expect_output(print(cv), "- +- +VAR: p 25")
})

test_that("bad settings are refused before any fit", {
  y <- cbind(a = sin(1:30), b = cos(1:30))
  expect_error(cv_msgm(y), "at least 40 time steps for 10 folds")
  expect_error(cv_msgm(y, k = c(1, 2.5)), "`k` must be one whole number")
  expect_error(cv_msgm(y, k = "2"), "`k` must be numbers")
  expect_error(cv_msgm(y, lambda = c(1, 2)), "named from lambda0")
  expect_error(cv_msgm(y, var_p = 0), "var_p")
  expect_error(cv_msgm(y, fold = 3), "fold")
  expect_error(cv_msgm(y, k = 1:200, p = 1:200), "at most 10000 candidates")
})

test_that("a fold's short fit forecasts as the whole fit does, and runs on at a lower tolerance", {
  withr::local_seed(7)
  y <- three_zones()
  block <- 401:600
  whole <- msgm(y[-block, ], k = 3, p = 6, q = 1)
  errors <- t(y[block, ] - fitted(whole, y[block, ])) / apply(y[-block, ], 2, sd)
  fold <- cv_msgm(y, k = 3, p = 6, q = 1, folds = 3, refit = FALSE)$folds[3, ]
  scored <- tail(t(errors), fold$cells / 12)
  expect_equal(fold$forecast_error, sqrt(mean(scored^2)), tolerance = 0.01)
  iterations <- function(...) {
    shared <- list(data = msgm_data(y), xreg = list(), control = msgm_control(...))
    nrow(fit_candidate(partial_record(shared, block), fit_settings(3), NULL, shared)$fit$trace)
  }
  expect_identical(iterations(), 1L)
  expect_gt(iterations(tolerance = 1e-6), 2)
})

test_that("a fold keeps the noise that sites share if it has gaps to fill", {
  withr::local_seed(8)
  y <- three_zones()
  y[, 1:2] <- y[, 1:2] + rnorm(nrow(y))
  shared_terms <- function(y) {
    shared <- list(data = msgm_data(y), xreg = list(), control = msgm_control())
    fit <- fit_candidate(partial_record(shared, 401:600), fit_settings(3), NULL, shared)$fit
    length(fit$model$same_time$weight)
  }
  expect_identical(shared_terms(y), 0L)
  expect_gt(shared_terms(replace(y, 101:120, NA)), 0)
})
