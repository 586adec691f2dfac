test_that("tidy() gives the graphs under broom's names, at any level", {
  fit <- shown_fit()
  links <- global_graph(fit)
  expect_equal(
    tidy(fit)[c("from", "to", "estimate", "conf.low", "conf.high", "p.value")],
    links[c("from", "to", "travel_time", "travel_lower", "travel_upper", "p_value")],
    ignore_attr = TRUE
  )
  half <- tidy(fit, conf.level = 0.5)
  expect_equal(half$conf.high - half$estimate, 0.6744898 * half$std.error, tolerance = 1e-6)
  expect_false("conf.low" %in% names(tidy(fit, conf.int = FALSE)))
  expect_identical(tidy(fit, "local")$estimate, local_graph(fit)$weight)
  expect_identical(tidy(fit, "zones")$estimate, zones(fit)$loading)
  expect_identical(nrow(tidy(fit, "inputs")), 0L)
  expect_error(tidy(fit, conf.levl = 0.9), "conf.levl")
})

test_that("tidy() names inputs and finds their delays", {
  records <- river_records(delays = 4)
  inputs <- tidy(msgm(records[-2], p = 10, zones = "site", xreg = records[1:2]), "inputs")
  expect_identical(inputs$term, "weir {x} -> a^2 + b")
  expect_equal(inputs$estimate, 4, tolerance = 0.1)
})

test_that("tidiers take the arguments that broom's conventions pass", {
  fit <- river_fit()
  expect_identical(tidy(fit, exponentiate = FALSE, effects = "fixed"), tidy(fit))
  expect_error(tidy(fit, exponentiate = TRUE), "must be FALSE")
  expect_identical(glance(fit, conf.int = TRUE, conf.level = 0.9), glance(fit))
  records <- river_records(steps = 40, seed = 2)
  expect_identical(augment(fit, data = records), augment(fit, newdata = records))
})

test_that("glance() agrees with the other methods", {
  fit <- river_fit()
  row <- glance(fit)
  expect_equal(unlist(row[c("sites", "steps", "k", "p", "links")]), c(3, 1500, 3, 10, 2),
    ignore_attr = TRUE
  )
  expect_equal(c(row$AIC, row$BIC, row$nobs), c(AIC(fit), BIC(fit), nobs(fit)))
  expect_error(glance(fit, extra = 1), "extra")
})

test_that("augment() lines up each value with its time, site and forecast", {
  fit <- river_fit()
  records <- river_records(steps = 60, seed = 2)[c(60:31, 1:25), ]
  records$mouth[3] <- NA
  long <- augment(fit, newdata = records, h = 2)
  expect_equal(long[c("time", "site", "value")], as_long_table(records))
  expect_identical(long$zone, long$site)
  expect_equal(long$.fitted, as.vector(fitted(fit, records, h = 2)))
  expect_equal(long$.resid, as.vector(residuals(fit, records, h = 2)))
  expect_error(augment(fit, new_data = records), "new_data")
})
