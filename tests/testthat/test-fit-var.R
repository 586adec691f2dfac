# Each site follows itself, and the first few drive their successors two steps later.
chain_series <- function(rows = 400, sites = 5, linked = 2) {
  y <- random_values(rows, sites)
  for (t in 3:rows) {
    y[t, ] <- y[t, ] + 0.5 * y[t - 1, ]
    y[t, 1 + seq_len(linked)] <- y[t, 1 + seq_len(linked)] + 0.6 * y[t - 2, seq_len(linked)]
  }
  structure(t(t(y) * seq_len(sites) + 10), dimnames = list(NULL, letters[seq_len(sites)]))
}

test_that("the plain VAR equals lm()", {
  withr::local_seed(1)
  for (sites in c(1, 4)) {
    y <- chain_series(120, sites, sites - 1)
    lagged <- embed(y, 4)
    reference <- lm(lagged[, seq_len(sites)] ~ lagged[, -seq_len(sites)])
    expected <- as.matrix(coef(reference))
    fit <- fit_var(y, 3, 0)
    expect_close(coef(fit)$A, t(expected[-1, ]))
    expect_close(coef(fit)$intercept, expected[1, ])
    expect_close(fitted(fit)[-(1:3), ], fitted(reference))
    expect_close(residuals(fit)[-(1:3), ], residuals(reference))
    ahead <- predict(fit)
    expect_close(ahead$estimate, c(1, t(y[120:118, ])) %*% expected)
    expect_close(ahead$se, sigma(reference))
    expect_close(diag(coef(fit)$covariance), sigma(reference)^2)
  }
})

test_that("a gap is left out of its own equation, and no lag crosses a long outage", {
  withr::local_seed(2)
  y <- chain_series(200, 3)
  y[81:130, ] <- NA
  y[200, 2] <- NA
  fit <- fit_var(y, 2, 0)
  lagged <- embed(y, 3)
  for (site in 1:3) {
    expect_close(coef(fit)$A[site, , ], coef(lm(lagged[, site] ~ lagged[, -(1:3)]))[-1])
  }
})

test_that("the group-sparse VAR meets its optimality conditions", {
  withr::local_seed(3)
  y <- scale(chain_series(300, 14, 6))
  y[300, 1:3] <- NA
  for (lambda in c(0.02, 0.1)) {
    fit <- fit_var(y, 3, lambda, msgm_control(tolerance = 0))
    lagged <- embed(standardise(fit$scaling, fit$data), 4)
    weights <- lag_array(fit$model$local, 1:14, 1:14, 1:3)
    for (site in 1:14) {
      rows <- lagged[!is.na(lagged[, site]), ]
      past <- rows[, -(1:14)]
      deviation <- sqrt(mean(lm.fit(past[, site + 14 * 0:2], rows[, site])$residuals^2))
      w <- weights[site, , ]
      score <- matrix(crossprod(past, rows[, site] - past %*% c(w)), 14) / nrow(rows)
      size <- sqrt(c(w^2 %*% 1:3))
      on <- size > 0
      slope <- lambda * deviation * t(t(w) * 1:3) / size
      expect_close(score[on, ], slope[on, ], 1e-6)
      expect_true(all(sqrt(score[!on, , drop = FALSE]^2 %*% (1 / 1:3)) <= lambda * deviation))
    }
  }
})

test_that("the automatic weight finds the links and beats least squares, with gaps too", {
  withr::local_seed(4)
  y <- chain_series(1300, 20, 4)
  error <- function(fit) mean(t(residuals(fit, y[301:1300, ])[-(1:3), ])^2 / (1:20)^2)
  for (missing in c(0, 0.1)) {
    train <- replace(y[1:300, ], runif(6000) < missing, NA)
    fit <- fit_var(train, 3)
    expect_true(all(coef(fit)$A[cbind(2:5, 1:4, 2)] > 0.2))
    expect_lt(error(fit), 1.1)
    expect_lt(error(fit), error(fit_var(train, 3, 0)))
  }
  expect_identical(fit_var(train, 3, control = msgm_control(threads = 2))$model, fit$model)
  expect_output(print(fit), "VAR\\(3\\), group-sparse")
})

test_that("constant, repeated and scarce sites keep their place", {
  withr::local_seed(5)
  y <- chain_series(100, 3)
  y <- cbind(flat = 7, y, twin = y[, 1], scarce = c(rep(NA, 92), rnorm(8)))
  expect_message(expect_message(plain <- fit_var(y, 2, 0), "flat"), "scarce")
  for (fit in list(plain, suppressMessages(fit_var(y, 2)))) {
    expect_true(all(is.finite(fitted(fit))))
    expect_identical(coef(fit)$intercept[["flat"]], 7)
  }
})

test_that("a VAR that is too large is refused", {
  withr::local_seed(6)
  y <- chain_series(30, 10)
  expect_error(fit_var(y, 3, 0), "at least 35 time steps")
  expect_error(fit_var(y, 1, -1), "lambda")
  withr::local_options(msgm.memory_limit = 2e4)
  expect_error(fit_var(y, 2), class = "msgm_memory")
})
