test_that("coef() follows the user's sites and keeps a place for one left out", {
  fit <- shown_fit()
  parameters <- coef(fit)
  sites <- names(shown_series())[-1]
  expect_identical(rownames(parameters$Z), sites)
  expect_identical(names(parameters$site_variance), sites)
  expect_identical(names(which(is.na(parameters$site_variance))), "w30")
  expect_true(all(parameters$Z["w30", ] == 0))
  main <- stats::na.omit(zones(fit))
  expect_equal(parameters$Z[cbind(main$site, main$zone)], main$loading)
  expect_equal(parameters$centre[["w07"]], mean(aquifer$series$w07))
  expect_false(is.unsorted(match(parameters$B$from, sites)))
  expect_error(coef(fit, complet = TRUE), "complet")
})

test_that("the kernels sum to the graphs' weights, from columns to rows", {
  fit <- shown_fit()
  parameters <- coef(fit)
  links <- global_graph(fit)
  sums <- rowSums(parameters$A, dims = 2)
  expect_identical(dimnames(parameters$A)$lag, as.character(1:30))
  expect_true(all(sums[cbind(links$to, links$from)] > 0))
  expect_true(all(sums[cbind(links$from, links$to)] == 0))
  local <- local_graph(fit)
  sums <- tapply(parameters$B$weight, parameters$B[c("from", "to")], sum)
  expect_equal(sums[cbind(local$from, local$to)], local$weight)
  expect_identical(dimnames(parameters$drivers)$from, "driver1")
})

test_that("kernels peak at the true delays, under the user's names", {
  records <- river_records()
  kernels <- coef(river_fit())$A
  expect_named(which.max(kernels["a^2 + b", "weir {x}", ]), "4")
  expect_named(which.max(kernels["mouth", "a^2 + b", ]), "6")
  forced <- coef(msgm(records[-2], p = 10, zones = "site", xreg = records[1:2]))
  kernel <- forced$responses[forced$responses$site == "a^2 + b", ][1, ]
  expect_equal(kernel$dead + kernel$mean, 4.25, tolerance = 0.1)
})
