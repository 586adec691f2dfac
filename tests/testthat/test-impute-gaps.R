test_that("filled values and their errors equal the dense ones in the user's units", {
  set.seed(1)
  fit <- known_fit(xreg = rain_table(40), same_time = TRUE)
  for (hide in gap_kinds[names(gap_kinds) != "nothing"]) {
    series <- known_record()
    series[-1] <- hide(as.matrix(series[-1]))
    dense <- dense_in_user_units(fit, series, 40, rain_table())
    filled <- impute_gaps(fit, series, se = TRUE)
    seen <- !is.na(series[-1])
    expect_close(filled[, modelled], dense$mean)
    expect_close(attr(filled, "se")[, modelled]^2, dense$se^2, 1e-7)
    expect_identical(filled[seen], series[-1][seen])
    expect_equal(attr(filled, "filled"), !seen, ignore_attr = TRUE)
    expect_close(filled[, "flat"], rep(7, 40))
  }
})

test_that("absent times are filled on request", {
  set.seed(2)
  series <- known_record()
  fit <- known_fit(series[-(10:12), ])
  expect_identical(rownames(impute_gaps(fit)), format(series$time[-(10:12)]))
  series[10:12, -1] <- NA
  expect_equal(impute_gaps(fit, absent = TRUE, se = TRUE), impute_gaps(fit, series, se = TRUE))
})

test_that("a site that never had a value stays missing", {
  set.seed(3)
  fit <- known_fit(replace(known_record(), "flat", NA_real_))
  filled <- impute_gaps(fit, se = TRUE)
  expect_true(all(is.na(c(filled[, "flat"], attr(filled, "se")[, "flat"]))))
  expect_false(any(attr(filled, "filled")))
  expect_identical(is.na(predict(fit)$upper), names(known_record())[-1] == "flat")
})

test_that("the result behaves as a plain matrix", {
  set.seed(4)
  filled <- impute_gaps(known_fit(known_record(missing = 0.2)), se = TRUE)
  plain <- matrix(c(filled), 40, dimnames = dimnames(filled))
  uses <- list(
    as.matrix, as.data.frame, t, abs, head, summary, colMeans, data.frame,
    function(x) 2 * x - x, function(x) -x, function(x) x > 0, function(x) round(x, 1),
    function(x) x[2:3, ], function(x) capture.output(print(x))
  )
  for (use in uses) expect_identical(use(filled), use(plain))
})

test_that("filled values are drawn between the observations around them", {
  set.seed(5)
  series <- known_record(1000)
  series$b[701:710] <- NA
  filled <- impute_gaps(known_fit(series), se = TRUE)
  layers <- ggplot2::ggplot_build(autoplot(filled))$data
  expect_equal(layers[[5]]$y, unname(filled[700:711, "b"]))
  expect_identical(nrow(layers[[3]]), 390L)
  expect_identical(nrow(ggplot2::layer_data(autoplot(filled, "a", rows = 1:20), 3)), 20L)
  expect_error(autoplot(filled, rows = 0), "from 1 to 1000")
})

test_that("where the filter cannot fit, results agree with it within their stated errors", {
  set.seed(6)
  values <- apply(random_values(60, 300) + rnorm(60), 2, stats::filter, 0.6, "recursive")
  fit <- msgm(values, k = 1, p = 1, q = 1)
  values[c(30, 60), ] <- NA
  results <- function() {
    c(
      impute_gaps(fit, values), latent_states(fit, values), fitted(fit, values),
      predict(fit, values, interval = "none")$estimate
    )
  }
  unlimited <- results()
  exact <- predict(fit, values, h = 2)
  errors <- attr(impute_gaps(fit, values, se = TRUE), "se")[30, ]
  likelihood <- logLik(fit, values)
  withr::local_options(msgm.memory_limit = 4e6)
  expect_close(results(), unlimited, 0.01)
  filled <- impute_gaps(fit, values, se = TRUE)
  expect_gt(attr(filled, "se_error"), 0)
  expect_close(mean(attr(filled, "se")[30, ] / errors), 1, 0.15)
  expect_close(mean(predict(fit, values, h = 2)$se / exact$se), 1, 0.05)
  estimate <- logLik(fit, values)
  expect_lt(abs(estimate - likelihood), 4 * attr(estimate, "error"))
})
