test_that("fits saved by version 0.1.0 give the graphs and forecasts that it gave", {
  for (saved in readRDS(test_path("fixtures", "format-1.rds"))) {
    results <- results_of(saved$fit)
    for (name in names(saved$results)) {
      then <- saved$results[[name]]
      now <- if (is.list(then)) results[[name]][names(then)] else results[[name]]
      expect_equal(now, then, tolerance = 1e-6, label = name)
    }
  }
})

test_that("a fit saved by version 0.1.0 is summarised, drawn and fitted again", {
  saved <- readRDS(test_path("fixtures", "format-1.rds"))
  for (fit in list(saved$zones$fit, saved$river$fit)) {
    expect_output(print(summary(fit)), paste(nrow(global_graph(fit)), "between zones"))
    for (type in c("kernels", "convergence")) expect_renders(autoplot(fit, type))
  }
  expect_identical(link_names(global_graph(update(fit))), c("middle lower", "upper middle"))
})
