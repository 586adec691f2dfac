# Three zones of four sites over 400 days, with an outage at the second site.
small_network <- function() {
  withr::local_seed(1)
  y <- draw_network(transform(chain, weight = 0.8), zones = 3, size = 4, rows = 400)$y
  y[101:110, 2] <- NA
  list(
    y = y, time = as.Date("2020-01-01") + 0:399,
    sites = data.frame(site = colnames(y), x = rep(1:4, 3), y = rep(c(1, 2, 3), each = 4))
  )
}

small_fit <- function(y, ...) withr::with_seed(1, msgm(y, ..., k = 3, p = 15, q = 1))

test_that("each class of input gives the same forecasts, filled gaps and features", {
  for (package in c("data.table", "sf", "spacetime", "stars", "tibble", "xts")) {
    skip_if_not_installed(package)
  }
  network <- small_network()
  y <- network$y
  wide <- data.frame(time = network$time, y)
  points <- sf::st_as_sf(network$sites, coords = c("x", "y"))
  places <- sp::SpatialPoints(as.matrix(data.frame(network$sites, row.names = 1)))
  full <- spacetime::STFDF(places, network$time, data.frame(level = c(t(y))))
  axes <- stars::st_dimensions(x = 1:4, y = 1:3, time = network$time, cell_midpoints = TRUE)
  cube <- stars::st_as_stars(list(level = array(t(y), c(4, 3, 400))), dimensions = axes)
  tables <- list(
    as_long_table(wide), tibble::as_tibble(wide), data.table::as.data.table(wide),
    xts::xts(y, network$time), zoo::zoo(y, network$time), y, ts(y)
  )
  located <- list(merge(points, as_long_table(wide)), full, stars::st_as_stars(full), cube)
  results <- function(input, coords = NULL) {
    fit <- small_fit(input, coords)
    ahead <- predict(fit, input, h = 2)
    position <- sf::st_coordinates(sf::st_as_sf(fit))
    sites <- order(position[, 2], position[, 1])
    ahead <- ahead[order(match(ahead$site, zones(fit)$site[sites]), ahead$h), ]
    list(
      time = unique(format(ahead$time)), estimate = ahead$estimate,
      filled = unname(impute_gaps(fit, input)[, sites]), position = unname(position[sites, ]),
      travel = sort(sf::st_as_sf(fit, "links")$travel_time)
    )
  }
  expected <- results(wide, points)
  expect_identical(expected$time, c("2021-02-04", "2021-02-05"))
  expect_length(expected$travel, 2)
  for (result in c(lapply(tables, results, network$sites), lapply(located, results))) {
    expect_equal(result[-1], expected[-1], tolerance = 1e-3)
    expect_true(list(result$time) %in% list(expected$time, c("401", "402")))
  }
})

expect_all_plots <- function(fit, xreg = NULL) {
  for (type in c("map", "kernels", "signals", "loadings", "flow", "residuals", "convergence")) {
    expect_renders(autoplot(fit, type))
  }
  expect_renders(autoplot(predict(fit, h = 2, xreg = xreg)))
  expect_renders(autoplot(impute_gaps(fit)))
}

test_that("constant and empty sites keep their place in every output", {
  network <- small_network()
  y <- network$y
  y[, 1] <- 7
  y[, 6] <- NA
  expect_message(fit <- small_fit(y, network$sites), "s01.*s06")
  matrices <- list(
    fitted(fit), impute_gaps(fit), reconstruct(fit)$values, as_varma(fit)$mean,
    as.matrix(simulate(fit, seed = 1)[[1]][-1])
  )
  for (values in matrices) {
    expect_identical(colnames(values), colnames(y))
    expect_identical(unique(values[, 1]), 7)
    expect_identical(unname(which(colSums(is.na(values)) > 0)), 6L)
  }
  for (table in list(zones(fit), flow_field(fit), predict(fit), augment(fit), tidy(fit, "zones"))) {
    expect_identical(unique(table$site), colnames(y))
  }
  expect_identical(predict(fit)$estimate[c(1, 6)], c(7, NA))
  expect_identical(unique(residuals(fit)[, 1]), 0)
  expect_identical(rownames(coef(fit)$Z), colnames(y))
  expect_identical(colnames(impulse_response(fit, 1)$sites), colnames(y))
  expect_all_plots(fit)
})

test_that("one site, one zone and one input work in every output", {
  set.seed(2)
  rain <- cbind(rain = rnorm(302))
  y <- cbind(well = 2 * c(0, 0, rain[1:298]) + rnorm(300, sd = 0.3))
  fit <- msgm(y, data.frame(site = "well", x = 0, y = 0), xreg = rain[1:300, , drop = FALSE])
  future <- data.frame(time = 301:302, rain = rain[301:302])
  expect_equal(input_graph(fit)$delay, 2, tolerance = 0.1)
  expect_equal(predict(fit, h = 2, xreg = future)$estimate, 2 * rain[299:300], tolerance = 0.15)
  expect_equal(impulse_response(fit, "rain", h = 3)$sites[[3]], 2, tolerance = 0.1)
  matrices <- list(
    fitted(fit), impute_gaps(fit), latent_states(fit), reconstruct(fit)$values, as_varma(fit)$mean
  )
  for (values in matrices) expect_identical(dim(values), c(300L, 1L))
  expect_identical(c(nrow(tidy(fit)), nrow(augment(fit)), glance(fit)$sites), c(0L, 300L, 1L))
  expect_output(print(summary(fit)), "1 input, with 1 link")
  expect_all_plots(fit, future)
})

test_that("names with braces, quotes or plotmath stay text in messages and plots", {
  network <- small_network()
  names <- c("{stop('x')}", "a \"b\" c", "x^2 ~ alpha[", "{", "50% %s", "`q` \\1")
  y <- network$y[, c(1, 2, 5, 9, 10, 11)]
  y[, 6] <- 1
  colnames(y) <- names
  sites <- data.frame(site = names, x = 1:6, y = c(1, 3, 2, 5, 4, 6))
  expect_message(fit <- msgm(y, sites, zones = "site", p = 15), "`q`", fixed = TRUE)
  expect_identical(zones(fit)$site, names)
  expect_true(all(names[1:5] %in% drawn(autoplot(fit), "GeomText", "label")$label))
  expect_output(print(summary(fit)), "x^2 ~ alpha[", fixed = TRUE)
  expect_all_plots(fit)
  expect_error(msgm(y, sites[-1, ]), names[1], fixed = TRUE)
  expect_error(impulse_response(fit, "{stop('y')}"), "{stop('y')}", fixed = TRUE)
  expect_error(autoplot(fit, "signals", zones = "{stop('y')}"), "{stop('y')}", fixed = TRUE)
  extra <- cbind(y, `{stop('z')}` = y[, 1])
  expect_message(fitted(fit, extra), "{stop('z')}", fixed = TRUE)
})

test_that("a misspelt argument is an error in every method", {
  network <- small_network()
  fit <- small_fit(network$y)
  var <- fit_var(network$y, lambda = 0)
  for (method in c(predict, fitted, residuals, coef)) expect_error(method(var, hh = 2), "hh")
  methods <- c(
    predict, fitted, residuals, coef, summary, plot, autoplot, tidy, glance, augment, simulate,
    update, logLik, nobs
  )
  for (method in methods) expect_error(method(fit, hh = 2), "hh")
  for (result in list(predict(fit), impute_gaps(fit))) expect_error(autoplot(result, hh = 2), "hh")
  for (assess in c(cv_msgm, msgm_stability)) expect_error(assess(network$y, hh = 2), "hh")
})
