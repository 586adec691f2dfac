fit_as_paper <- function(..., tolerance = 1e-3) {
  msgm(..., control = msgm_control(estimator = "paper", tolerance = tolerance))
}

test_that("the paper's objective never rises, with gaps and inputs too", {
  for (seed in 1:4) {
    set.seed(seed)
    y <- draw_network(chain, rows = 500, mixing = 0.2)$y
    if (seed > 2) y[runif(length(y)) < 0.1] <- NA
    xreg <- if (seed %% 2 == 0) cbind(rain = rnorm(500))
    fit <- fit_as_paper(y, k = 4, p = 15, q = 2, xreg = xreg, tolerance = 1e-4)
    expect_setequal(fit$trace$stage, c("zones", "joint"))
    expect_lte(max(diff(fit$trace$objective)), 1e-9 * fit$trace$objective[1])
  }
})

test_that("its penalty selects the links, and it has no tests, drivers or clipping", {
  set.seed(5)
  truth <- draw_network(chain, rows = 4000)
  fit <- fit_as_paper(truth$y, zones = truth$zone, p = 20)
  links <- global_graph(fit)
  expect_equal(link_names(links), link_names(chain))
  expect_lt(max(abs(links$mu - chain$lag)), 1)
  expect_true(all(is.na(links$p_value)))
  expect_equal(c(fit$drivers, fit$outlier_share, fit$drift), rep(0, 6))
  expect_output(print(summary(fit)), "selected by the penalty")
  expect_identical(nrow(global_graph(update(fit, lambda = c(lambda1 = 1e6)))), 0L)
  expect_gt(nrow(global_graph(update(fit, lambda = c(lambda1 = 1)))), 2)
  expect_error(update(fit, network = "tree"), "penalty selects")
})
