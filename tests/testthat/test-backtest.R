daily <- function(values) data.frame(time = as.Date("2020-01-01") + seq_len(nrow(values)), values)

test_that("a backtest, rolling forecasts and single forecasts agree", {
  set.seed(1)
  y <- daily(draw_lognormal(1500) * (2 + sinpi(2 * (1:1500) / 7)))
  y[1100:1500, -1] <- y[1100:1500, -1] / 10
  y[1200:1210, 2] <- NA
  fit <- msgm(y[1:1000, ])
  test <- backtest(fit, y, h = 3, level = 0.8)
  expect_named(
    test, c("origin", "time", "site", "h", "estimate", "lower", "upper", "observed", "persistence")
  )
  expect_identical(range(test$origin), y$time[c(1000, 1499)])
  expect_equal(test$estimate[test$h == 3], c(fitted(fit, y, h = 3)[1003:1500, ]), tolerance = 1e-6)
  expect_identical(test$observed[test$h == 2], unlist(y[1002:1500, -1], use.names = FALSE))
  expect_identical(
    test$persistence[test$origin == y$time[1205] & test$h == 1],
    c(y[1199, 2], y[1205, 3], y[1205, 4])
  )
  for (origin in c(1000, 1400)) {
    then <- test[test$origin == y$time[origin], ]
    columns <- c("time", "estimate", "lower", "upper")
    ahead <- predict(fit, y[1:origin, ], h = 3, level = 0.8)
    expect_equal(
      as.list(then[order(then$site), columns]), as.list(ahead[columns]), tolerance = 0.01,
      ignore_attr = TRUE
    )
  }
  expect_error(backtest(fit, y, h = 501), "at most 500")
})

test_that("the summary sets each site and step against persistence, and intervals hold in floods", {
  set.seed(2)
  y <- draw_lognormal(4000, 6, ar = 0.9)
  test <- backtest(msgm(y[1:1500, ]), y, h = 2, level = 0.9)
  scores <- summary(test)
  own <- test[test$site == scores$site[2] & test$h == 2, ]
  expect_equal(scores$rmse[2], sqrt(mean((own$estimate - own$observed)^2)))
  expect_equal(scores$rmse_persistence[2], sqrt(mean(diff(y[1500:4000, 1], 2)^2)))
  expect_lt(mean(scores$ratio), 1)
  expect_close(colMeans(scores[c("coverage", "coverage_high")]), c(0.9, 0.9), 0.03)
  expect_gt(cor(own$upper - own$lower, own$persistence), 0.8)
  expect_renders(autoplot(test))
  expect_renders(autoplot(test[test$h == 1, ]))
})

test_that("intervals widen as soon as the errors do", {
  set.seed(3)
  y <- replicate(5, slow_noise(600))
  fit <- msgm(y)
  width <- function(y) with(predict(fit, y), upper - lower)
  expect_gt(min(width(rbind(y, y[600, ] + 0.6)) / width(y)), 1.5)
})

test_that("appended rows give the forecasts of the whole record, also after saving", {
  set.seed(4)
  wells <- draw_wells(2600)
  wells$heads[2300:2310, "near"] <- NA
  wells$inputs$pump[2450] <- NA
  first <- msgm(wells$heads[1:2000, ], xreg = wells$inputs[1:2000, ])
  fit <- first
  for (rows in list(2001, 2002:2300, 2301, 2302:2500)) {
    fit <- suppressMessages(append_data(fit, wells$heads[rows, ], wells$inputs[rows, ]))
  }
  file <- withr::local_tempfile()
  saveRDS(fit, file)
  fit <- readRDS(file)
  whole <- function(use, ...) {
    suppressMessages(use(first, wells$heads[1:2500, ], xreg = wells$inputs, ...))
  }
  expect_equal(
    predict(fit, h = 5, xreg = wells$inputs[2501:2505, ]), whole(predict, h = 5), tolerance = 1e-6
  )
  expect_equal(fitted(fit), whole(fitted))
  expect_equal(backtest(fit), whole(backtest))
  expect_identical(coef(fit), coef(first))
  expect_output(print(fit), "2,500 times")
  expect_length(suppressMessages(update(fit))$data$time, 2500)
  expect_refusal(append_data(fit, wells$heads[2501, ]), "Missing times")
})

test_that("late, repeated and off-grid rows are refused, and skipped ones are gaps", {
  set.seed(5)
  y <- data.frame(time = as.POSIXct("2024-03-01", tz = "UTC") + 3600 * 1:310, three_zones(310))
  fit <- msgm(y[1:300, ])
  expect_refusal(append_data(fit, y[300:301, ]), "later than the fit's")
  expect_refusal(append_data(append_data(fit, y[301, ]), y[301, ]), "later than the fit's")
  expect_refusal(append_data(fit, y[c(301, 301), ]), "2024-03-13")
  expect_refusal(append_data(fit, transform(y[301, ], time = time + 1200)), "grid|step")
  expect_refusal(append_data(fit, transform(y[301, ], time = time + 3.6e9)), "skip")
  expect_refusal(append_data(fit, y[301, -1]), "times")
  expect_equal(predict(append_data(fit, y[305, ])), predict(fit, y[c(1:300, 305), ]))
  plain <- msgm(y[1:300, -1])
  expect_equal(
    predict(append_data(append_data(plain, y[301, -1]), y[302:303, -1])),
    predict(plain, y[1:303, -1])
  )
})

test_that("a VAR warns when it is unstable, and has the likelihood of its regressions", {
  set.seed(6)
  expect_warning(
    fit_var(outer(1.04^(1:200), 1:3) + rnorm(600), lambda = 0), "1.04", class = "msgm_unstable"
  )
  y <- three_zones(2000)[, 1:3]
  fit <- expect_no_warning(fit_var(y, lambda = 0))
  errors <- residuals(lm(y[-1, ] ~ y[-2000, ]))
  expect_equal(
    c(logLik(fit)), -1000 * (log(det(cov(errors))) + 3 * log(2 * pi) + 3), tolerance = 1e-3
  )
  expect_identical(attr(logLik(fit), "df"), 9 + 3 + 3 + 3)
})

test_that("two sites with gaps are forecast as they are from each origin", {
  y <- aquifer$series[1:300, 1:3]
  y[c(250, 270:272), 2] <- NA
  fit <- msgm(y[1:240, ])
  test <- backtest(fit, y, h = 2)
  last <- test[test$origin == y$time[290], ]
  ahead <- predict(fit, newdata = y[1:290, ], h = 2)
  expect_equal(last$estimate[order(last$site, last$h)], ahead$estimate, tolerance = 1e-4)
  expect_true(all(test$lower < test$upper))
})
