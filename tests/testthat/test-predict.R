test_that("predictions equal the dense ones in the user's units, with gaps and inputs", {
  set.seed(1)
  series <- known_record(missing = 0.2)
  fit <- known_fit(series, rain_table(40), same_time = TRUE)
  dense <- dense_in_user_units(fit, series, 46, rain_table())
  ahead <- predict(fit, h = 6, level = 0.8, xreg = rain_table(), interval = "gaussian")
  expect_named(ahead, c("time", "site", "h", "estimate", "lower", "upper", "se"))
  expect_identical(ahead$time, rep(as.Date("2024-02-09") + 1:6, 5))
  expect_identical(ahead$site, rep(names(series)[-1], each = 6))
  flat <- ahead$site == "flat"
  expect_close(ahead$estimate[!flat], dense$mean[41:46, ])
  expect_close(ahead$se[!flat], dense$se[41:46, ])
  expect_close(ahead$upper[!flat], (dense$mean + qnorm(0.9) * dense$se)[41:46, ])
  expect_close(unlist(ahead[flat, 4:7]), rep(c(7, 7, 7, 0), each = 6))
  bare <- predict(fit, h = 6, xreg = rain_table(), interval = "none")
  expect_close(bare$estimate, ahead$estimate)
  expect_true(all(is.na(bare[c("lower", "upper", "se")])))
})

test_that("every row has a rolling forecast from its own past", {
  set.seed(2)
  series <- known_record(missing = 0.2)
  fit <- known_fit(series, rain_table(40))
  forecasts <- fitted(fit, h = 4)
  expect_identical(dimnames(forecasts), list(format(series$time), names(series)[-1]))
  for (row in c(1:7, 40)) {
    dense <- dense_in_user_units(fit, series[seq_len(max(row - 4, 0)), ], 40, rain_table())
    expect_close(forecasts[row, modelled], dense$mean[row, ])
  }
  expect_close(forecasts[, "flat"], rep(7, 40))
  expect_equal(residuals(fit, h = 4), as.matrix(series[-1]) - forecasts, ignore_attr = TRUE)
  expect_equal(fitted(fit, h = 1000)[1:4, ], forecasts[1:4, ])
  later <- series
  later[31:40, modelled] <- 99
  expect_equal(fitted(fit, later, h = 4)[1:34, ], forecasts[1:34, ], tolerance = 1e-12)
})

test_that("new data is matched by site and time", {
  set.seed(3)
  series <- known_record()
  fit <- known_fit(series)
  rows <- sample(40)
  expect_equal(fitted(fit, series[rows, 6:1]), fitted(fit)[rows, ])
  expect_equal(predict(fit, series[rows, 6:1], h = 2), predict(fit, h = 2))
  expect_equal(predict(fit, series[-4]), predict(fit, replace(series, "b", NA)))
  expect_message(extra <- fitted(fit, cbind(series, e = 1)), "fit lacks: \"e\"")
  expect_equal(extra, fitted(fit))
  blank <- series
  blank[10:12, -1] <- NA
  expect_equal(fitted(fit, series[-(10:12), ]), fitted(fit, blank)[-(10:12), ])
})

test_that("forecasts keep the class of monthly times", {
  skip_if_not_installed("zoo")
  set.seed(11)
  y <- zoo::zoo(random_values(120, 2), zoo::as.yearmon(1990 + 0:119 / 12))
  expect_equal(predict(msgm(y), h = 2)$time[1:2], zoo::as.yearmon(2000 + 0:1 / 12))
})

test_that("calendar cycles continue into the forecast", {
  set.seed(4)
  hours <- 0:503
  wave <- 10 * sinpi(hours / 12)
  time <- as.POSIXct("2024-01-01", tz = "UTC") + 3600 * hours
  series <- data.frame(time, wave + random_values(504, 3) / 10)
  ahead <- predict(msgm(series[1:480, ], k = 1), h = 24)
  expect_equal(ahead$time, rep(time[481:504], 3))
  expect_close(ahead$estimate, rep(wave[481:504], 3), 0.3)
})

test_that("skipping early rows changes nothing, also after a long outage of a persistent site", {
  set.seed(5)
  fit <- known_fit(xreg = rain_table(40))
  series <- known_record(1500, missing = 0.2)
  recent <- function(fit, series) recent_record(fit, series, rain_table(1505), 5, origins = 0)
  expect_same_forecasts <- function(fit, series) {
    expect_close(
      unlist(forecast_ahead(fit, recent(fit, series), 5L, TRUE)),
      unlist(forecast_ahead(fit, conform_record(fit, series, rain_table(1505), 5), 5L, TRUE)), 1e-6
    )
  }
  expect_lt(nrow(recent(fit, series)$z), 500)
  expect_same_forecasts(fit, series)
  fit$model$local <- list(from = 1L, to = 1L, lag = 1L, weight = 0.999)
  series[500:1500, model_sites(fit)[1]] <- NA
  expect_same_forecasts(fit, series)
})

test_that("intervals stay calibrated when the errors grow or shrink and have heavy tails", {
  set.seed(6)
  draw <- function(noise) apply(matrix(noise, ncol = 12), 2, stats::filter, 0.7, "recursive")
  fit <- msgm(draw(rnorm(12 * 400)), k = 1, p = 1, q = 1)
  for (size in c(0.2, 4)) {
    values <- draw(size * rt(12 * 900, df = 3))
    inside <- sapply(seq(500, 890, by = 10), function(origin) {
      ahead <- suppressMessages(predict(fit, values[seq_len(origin), ], h = 4, level = 0.9))
      c(values[origin + 1:4, ]) >= ahead$lower & c(values[origin + 1:4, ]) <= ahead$upper
    })
    expect_close(mean(inside), 0.9, 0.03)
  }
})

test_that("without history the calibrated interval is the Gaussian one", {
  set.seed(7)
  fit <- known_fit(q = 1)
  first <- known_record()[1, ]
  expect_equal(predict(fit, first, h = 3), predict(fit, first, h = 3, interval = "gaussian"))
})

test_that("bad requests are errors that say why", {
  set.seed(8)
  fit <- known_fit(xreg = rain_table(40))
  expect_refusal(
    predict(fit, h = 3, xreg = rain_table(41)), "Missing future times: 2024-02-11, 2024-02-12"
  )
  expect_error(predict(fit, known_record()[1, ]), "at least 2 time steps")
  expect_error(fitted(known_fit(), xreg = rain_table()), "no inputs")
  expect_error(predict(fit, h = 0), "`h` must be")
  expect_error(predict(fit, level = 95), "`level` must be")
  expect_error(predict(fit, h = 2e9), class = "msgm_memory")
  for (method in list(predict, fitted, residuals, logLik, nobs, simulate)) {
    expect_error(method(fit, new_data = 1), "new_data")
  }
})

test_that("the likelihood is the dense one in the user's units", {
  set.seed(9)
  series <- known_record(missing = 0.2)
  fit <- known_fit(series, rain_table(40), same_time = TRUE)
  expect_close(logLik(fit), dense_in_user_units(fit, series, 40, rain_table())$log_likelihood)
  expect_equal(nobs(fit), sum(!is.na(series[modelled])))
  terms <- sum(lengths(lapply(fit$model[c("global", "forcing", "local", "same_time")], `[[`, "to")))
  expect_equal(BIC(fit), -2 * c(logLik(fit)) + (terms + 8 + 8) * log(nobs(fit)))
})

test_that("a forecast is drawn after its history, also as a subset", {
  set.seed(10)
  ahead <- predict(known_fit(), h = 5)
  layers <- ggplot2::ggplot_build(autoplot(ahead, sites = "b"))$data
  expect_equal(layers[[1]]$ymax, ahead$upper[ahead$site == "b"])
  expect_identical(vapply(layers, nrow, 0L), c(5L, 0L, 40L, 0L, 5L, 0L))
  expect_identical(nrow(ggplot2::layer_data(autoplot(ahead[ahead$h == 1, ]), 2)), 5L)
  expect_error(autoplot(ahead, sites = "z"), "Not \"z\"")
  expect_error(autoplot(ahead[1:3]), "lacks")
})

test_that("the waves of the calendar are exact at even and at uneven times", {
  for (days in list(-9000 + 0:99999, 19000 + 0:999 / 24, cumsum(rep(c(31, 28, 31, 30), 9)), 5)) {
    turns <- 2 * outer(days, c(1 / 365.2425, 3 / 7))
    expect_equal(cpp_waves(c(1 / 365.2425, 3 / 7), days), cbind(cospi(turns), sinpi(turns)))
  }
})

test_that("the first steps do not depend on whether the review covers the whole horizon", {
  set.seed(6)
  fit <- known_fit(known_record(60, missing = 0.2))
  ahead <- function(h) subset(as.data.frame(predict(fit, h = h)), h <= 3, c(estimate, se, upper))
  expect_close(unname(unlist(ahead(3))), unname(unlist(ahead(review_sizes(fit)$steps + 1))))
})
