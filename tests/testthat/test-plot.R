plot_types <- c("map", "kernels", "signals", "loadings", "residuals", "convergence")

test_that("every type renders for zones, for a river with gaps and for one site", {
  records <- river_records()
  records$mouth[200:500] <- NA
  fits <- list(shown_fit(), river_fit(records = records[-(30:40), ]), msgm(records[1:2], p = 2))
  for (fit in fits) for (type in plot_types) expect_renders(autoplot(fit, type))
})

test_that("plot() returns its drawing, and refuses what it does not know", {
  withr::local_pdf(NULL)
  fit <- shown_fit()
  expect_identical(expect_invisible(plot(fit, "convergence"))$data$objective, fit$trace$objective)
  expect_error(plot(fit, "kernel"), "kernels")
  expect_error(plot(fit, tipe = "map"), "tipe")
  expect_error(plot(fit, "signals", zones = 9), "It has 9")
  expect_error(plot(fit, zones = 1), "applies to")
})

test_that("kernels are drawn in the data's unit, with their Gaussians on them", {
  fit <- river_fit()
  plot <- autoplot(fit, "kernels")
  bars <- drawn(plot, "GeomCol", c("PANEL", "x", "y", "ymin"))
  peaks <- function(parts) sapply(split(parts, parts$PANEL), function(p) p$x[which.max(p$y)])
  expect_equal(peaks(bars), c(60, 90), ignore_attr = TRUE)
  sums <- rowsum(bars$y + bars$ymin, bars$PANEL)[, 1]
  expect_equal(sums, global_graph(fit)$weight, ignore_attr = TRUE)
  curves <- drawn(plot, "GeomLine", c("PANEL", "x", "y"))
  expect_equal(peaks(curves), c(60, 90), ignore_attr = TRUE, tolerance = 0.1)
  expect_identical(plot$labels$x, "Lag (minutes)")
  last <- drawn(autoplot(fit, "kernels", zones = "mouth"), "GeomCol", c("PANEL", "x", "y"))
  expect_equal(peaks(last), 90, ignore_attr = TRUE)
})

test_that("signals and loadings are those of the chosen zone", {
  fit <- shown_fit()
  line <- drawn(autoplot(fit, "signals", zones = 3), "GeomLine", c("x", "y"))
  expect_equal(line$y, unname(latent_states(fit)[, 3]))
  expect_equal(line$x, as.double(as.Date(aquifer$series$time)))
  loadings <- coef(fit)$Z[, 3]
  cells <- autoplot(fit, "loadings", zones = 3)$layers[[2]]$data
  expect_mapequal(stats::setNames(cells$fill, cells$site), loadings[loadings != 0])
})

test_that("a thinned series keeps its extremes", {
  values <- replace(sin(1:50000), c(777, 31234), c(9, -9))
  rows <- msgm:::envelope_rows(values)
  expect_length(rows, 4000)
  expect_true(all(c(777, 31234) %in% rows))
})

test_that("the errors of a true model look white, and have their true sizes", {
  panels <- split(autoplot(river_fit(), "residuals")$data, ~panel)
  expect_lt(max(abs(panels[[1]]$y)), 0.08)
  expect_equal(panels[[2]]$y, panels[[2]]$x, tolerance = 0.1)
  expect_equal(panels[[4]]$y, c(NA, 0.6, 0.6, 1, NA), tolerance = 0.05)
})
