test_that("each transform's mean, spread and slope are those of its inverse", {
  for (transform in transforms) {
    y <- transform$mean(qnorm(ppoints(1e5), 3, 0.4), 0, 2)
    expect_equal(
      c(transform$mean(3, 0.16, 2), transform$sd(3, 0.16, 2)), c(mean(y), sd(y)), tolerance = 1e-3
    )
    expect_equal(transform$mean(transform$to(c(-5, 0, 7), 2), 0, 2), c(-5, 0, 7))
    expect_equal(
      (transform$to(7 + 1e-6, 2) - transform$to(7, 2)) / 1e-6, transform$slope(7, 2),
      tolerance = 1e-5
    )
  }
})

test_that("a skewed record is transformed, and nothing of it goes below 0", {
  set.seed(1)
  y <- draw_lognormal()
  y[500:560, 2] <- NA
  for (transform in list(NULL, "none", "sqrt")) {
    fit <- msgm(y, transform = transform)
    expect_identical(fit$plan$value[fit$plan$choice == "transform"], transform %||% "log")
    results <- list(
      predict(fit, h = 30)$lower, fitted(fit, h = 3), impute_gaps(fit), simulate(fit, seed = 1)[[1]]
    )
    expect_gte(min(unlist(results)), 0)
  }
})

test_that("means allow for the transform, and intervals are not symmetric", {
  set.seed(2)
  y <- draw_lognormal(6000)
  fit <- msgm(y)
  far <- predict(fit, h = 100, level = 0.9, interval = "gaussian")
  far <- far[far$h == 100, ]
  expect_equal(far$estimate, colMeans(y), tolerance = 0.05)
  expect_equal(far$upper, apply(y, 2, quantile, 0.95, names = FALSE), tolerance = 0.1)
  expect_equal(far$lower, apply(y, 2, quantile, 0.05, names = FALSE), tolerance = 0.15)
  hidden <- replace(y, 1001:2000, NA)
  expect_equal(mean(impute_gaps(fit, hidden)[1100:1900, 1]), mean(y[, 1]), tolerance = 0.05)
  # The likelihoods are of the same values, so they can be compared.
  density <- sum(dlnorm(y[-1, ], 0.2 * log(50) + 0.8 * log(y[-6000, ]), 0.6, log = TRUE))
  expect_equal(c(logLik(fit)), density, tolerance = 0.005)
})

test_that("a transform leaves zones, links and travel times as they are", {
  set.seed(3)
  y <- exp(three_zones() / 2)
  graph <- function(transform) {
    global_graph(msgm(y, transform = transform))[c("from", "to", "travel_time", "p_value")]
  }
  expect_gt(nrow(graph("none")), 0)
  expect_identical(graph("log"), graph("none"))
  expect_error(msgm(y - 1, transform = "log"), "not below 0")
  expect_error(msgm(y, transform = "exp"), "must be one of")
})

test_that("a series that merely stayed positive is not bounded, nor one that has gone below 0", {
  set.seed(4)
  summer <- 18 + replicate(3, slow_noise(300, 1.5))
  autumn <- rbind(summer, outer(seq(17, 0.2, length.out = 30), rep(1, 3)) + runif(90, 0, 0.1))
  expect_true(all(predict(msgm(summer), autumn)$lower < 0))
  flows <- draw_lognormal(1000)
  fit <- msgm(flows, transform = "none")
  flows[991:1000, 1] <- -20 * 1:10
  expect_lt(predict(fit, flows)$estimate[1], -50)
  expect_gte(min(fitted(fit, flows)[1:991, ]), 0)
})

test_that("one old spike changes neither the fit nor the intervals, and is reported", {
  y <- aquifer$series[1:800, 1:21]
  clean <- predict(msgm(y), h = 2)
  y[500, 2] <- 1234
  expect_message(fit <- msgm(y), "\"w01\" at 2021-05-14", class = "msgm_spikes")
  expect_equal(predict(fit, h = 2)[4:7], clean[4:7], tolerance = 0.01)
  expect_identical(summary(fit)$spikes$value, 1234)
  expect_identical(impute_gaps(fit)[500, 1], 1234)
  expect_identical(nrow(msgm(y, control = msgm_control(spikes = FALSE))$spikes), 0L)
})

test_that("a new jump is believed once the next reading confirms it, and floods are believed", {
  set.seed(5)
  y <- replicate(2, slow_noise(500, ar = 0.99))
  fit <- msgm(y)
  expect_message(first <- predict(fit, rbind(y, c(30, 0))), class = "msgm_spikes")
  expect_close(first$estimate[1], y[500, 1], 0.5)
  expect_close(predict(fit, rbind(y, c(30, 0), c(31, 0)))$estimate[1], 31, 2)
  floods <- replicate(6, c(stats::filter(rexp(2000)^2 * rbinom(2000, 1, 0.1), 0.5, "recursive")))
  expect_identical(nrow(msgm(floods)$spikes), 0L)
})

test_that("a level that has moved is kept through a short gap, and given up in a long one", {
  set.seed(1)
  y <- cbind(a = c(stats::filter(stats::rnorm(700), 0.5, "recursive")) + 15 * (1:700 > 500))
  fit <- msgm(y[1:400, , drop = FALSE])
  y[601:700] <- NA
  ahead <- function(rows) predict(fit, newdata = y[1:rows, , drop = FALSE])$estimate
  expect_lt(abs(ahead(602) - 15), 3)
  expect_equal(ahead(602), fitted(fit, newdata = y)[603], tolerance = 1e-4)
  expect_lt(abs(ahead(690)), 1)
})

test_that("forecasts fall back to persistence only when the level has moved", {
  set.seed(6)
  y <- replicate(4, slow_noise(1200, 1, 0.6))
  fit <- msgm(y[1:600, ])
  plain <- update(fit, control = msgm_control(fallback = FALSE))
  expect_lt(mean(fitted(fit, y, h = 3) != fitted(plain, y, h = 3)), 0.05)
  y[601:1200, ] <- y[601:1200, ] / 4 + 3
  error <- function(fit) sqrt(mean(residuals(fit, y, h = 3)[900:1200, ]^2))
  expect_lt(error(fit), 1.25 * sqrt(mean(diff(y, 3)[897:1197, ]^2)))
  expect_gt(error(plain), 3 * error(fit))
})

test_that("fills outside a site's own span are marked, and can be left out", {
  set.seed(7)
  y <- three_zones(300)
  y[c(1:50, 100:110, 291:300), 1] <- NA
  fit <- msgm(y)
  expect_identical(which(attr(impute_gaps(fit), "extrapolated")), c(1:50, 291:300))
  inside <- impute_gaps(fit, se = TRUE, extrapolate = FALSE)
  expect_identical(which(is.na(inside)), c(1:50, 291:300))
  expect_identical(which(attr(inside, "filled")), 100:110)
})

test_that("non-detects are fitted as values below their limit, and filled below it", {
  set.seed(8)
  common <- slow_noise(1000, 0.5, 0.8)
  y <- sapply(1:4, function(site) round(exp(common + rnorm(1000, sd = 0.3)), 3))
  below <- y[, 1] < 0.8
  table <- data.frame(time = 1:1000, y)
  table$X1[below] <- "<0.8"
  fit <- msgm(table)
  filled <- impute_gaps(fit, se = TRUE)
  expect_true(all(filled[below, 1] > 0 & filled[below, 1] < 0.8))
  expect_lt(sd(filled[below, 1] - y[below, 1]), 0.75 * sd(y[below, 1]))
  expect_close(mean(filled[below, 1]), mean(y[below, 1]), 0.03)
  expect_equal(
    mean(attr(filled, "se")[below, 1]), sd(filled[below, 1] - y[below, 1]), tolerance = 0.3
  )
  expect_equal(coef(fit)$scale[[1]], coef(msgm(y))$scale[[1]], tolerance = 0.07)
  expect_false(any(attr(filled, "extrapolated")))
})

test_that("a logarithm does not blow up the fills of a rarely read site", {
  for (seed in 1:30) {
    set.seed(seed)
    storms <- stats::rexp(100) * stats::rbinom(100, 1, 0.08)
    recede <- function(rain) c(stats::filter(rain^2, 0.85, "recursive")) + 0.1
    y <- replicate(12, recede(storms * stats::runif(100, 0.3, 2)))
    y[1:100 %% 7 != 1, 1] <- NA
    filled <- suppressMessages(impute_gaps(msgm(y, transform = "log")))
    expect_lt(max(filled), 20 * max(y, na.rm = TRUE))
  }
})

test_that("fills above a site's highest reading go half as far, and only where others are high", {
  own <- c(1, 2, 1.5, 3, 9, 3)
  levels <- cbind(own, other = c(0, 0, 5, 5, 4, 1))
  expect_equal(within_reach(levels, 3:6), replace(levels, 4:6, c(2.5, 3, 2)))
})
