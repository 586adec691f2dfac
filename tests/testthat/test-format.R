test_that("saved fits give the graphs and forecasts that they gave", {
  # Calibrated limits, and the gains and delays of inputs, are worked out better than they were.
  revised <- list(
    ahead = c("lower", "upper"),
    inputs = c("gain", "delay", "delay_lower", "delay_upper", "duration")
  )
  for (format in 1:2) {
    for (saved in readRDS(test_path("fixtures", sprintf("format-%d.rds", format)))) {
      results <- results_of(saved$fit)
      for (name in names(saved$results)) {
        then <- saved$results[[name]]
        if (is.list(then)) then <- then[setdiff(names(then), revised[[name]])]
        now <- if (is.list(then)) results[[name]][names(then)] else results[[name]]
        expect_equal(now, then, tolerance = 1e-6, label = name)
      }
    }
  }
})

test_that("the gains of a fit saved by version 0.1.0 are those of its forecasts", {
  fit <- readRDS(test_path("fixtures", "format-1.rds"))$zones$fit
  link <- input_graph(fit, by = "site")[1, ]
  last <- function(level) {
    ahead <- predict(fit, h = 400, xreg = matrix(level, 400, 1), interval = "none")
    ahead$estimate[ahead$site == link$site & ahead$h == 400]
  }
  expect_equal(last(2) - last(1), link$gain, tolerance = 1e-4)
  expect_error(input_contributions(fit), "update")
  later <- data.frame(time = max(fit$data$time) + 1, t(fit$data$values[400, ]))
  expect_identical(nrow(fitted(append_data(fit, later, xreg = 1))), 401L)
})

test_that("a fit saved by version 0.1.0 is summarised, drawn and fitted again", {
  saved <- readRDS(test_path("fixtures", "format-1.rds"))
  for (fit in list(saved$zones$fit, saved$river$fit)) {
    expect_output(print(summary(fit)), paste(nrow(global_graph(fit)), "between zones"))
    for (type in c("kernels", "convergence")) expect_renders(autoplot(fit, type))
  }
  expect_identical(link_names(global_graph(update(fit))), c("middle lower", "upper middle"))
})
