# Two gauges, where what leaves the upper in each row takes `delay(flow, row)` steps to the lower.
draw_reach <- function(delay, rows = 4000) {
  wetness <- slow_noise(rows, 0.07, 0.995)
  upper <- exp(wetness + slow_noise(rows))
  time <- seq_len(rows)
  arriving <- approx(cummax(time + delay(upper, time)), upper, time, rule = 2, ties = mean)$y
  cbind(upper, lower = arriving + exp(wetness + slow_noise(rows))) * exp(rnorm(2 * rows, sd = 0.01))
}

fit_reach <- function(y, ...) {
  msgm(y, zones = "site", network = data.frame(from = "upper", to = "lower"), ...)
}

test_that("a delay that is a power of the flow is measured, in any units and from any datum", {
  set.seed(1)
  y <- draw_reach(function(flow, row) 15 * flow^-0.35)
  times <- travel_times(fit_reach(y))
  expect_equal(times$level, quantile(y[, 1], c(0.1, 0.5, 0.9), names = FALSE))
  truth <- 15 * times$level^-0.35
  expect_lt(max(abs(times$travel_time / truth - 1)), 0.03)
  expect_true(all(times$travel_lower < truth & truth < times$travel_upper & times$varies))
  expect_equal(
    travel_times(fit_reach(100 * y - 700))$travel_time, times$travel_time, tolerance = 0.01
  )
  expect_renders(autoplot(times))
})

test_that("a constant delay is seldom said to vary, and agrees with the graph", {
  set.seed(2)
  for (trial in 1:5) {
    fit <- fit_reach(draw_reach(function(flow, row) 9, 2000))
    times <- travel_times(fit, quantiles = c(0.2, 0.8))
    expect_false(any(times$varies))
    expect_close(times$travel_time, rep(global_graph(fit)$travel_time, 2), 0.3)
    expect_length(fit$routes, 0)
  }
})

test_that("each label has its own delay, in the order of the user's rows", {
  set.seed(3)
  season <- rep(c("dry", "wet"), each = 250, length.out = 4000)
  y <- data.frame(time = 1:4000, draw_reach(function(flow, row) ifelse(season == "dry", 14, 8)))
  y[500:540, "upper"] <- NA
  rows <- sample(4000)
  fit <- fit_reach(y[rows, ])
  times <- travel_times(fit, by = replace(season, 1:100, NA)[rows])
  expect_identical(as.character(times$label), c("dry", "wet"))
  expect_close(times$travel_time, c(14, 8), 0.3)
  expect_true(all(times$varies))
  expect_renders(autoplot(times))
  expect_error(travel_times(fit, by = c(rep("flood", 10), season[-(1:10)])), "\"flood\" \\(10\\)")
  expect_error(travel_times(fit, by = season[1:7]), "4000 rows")
  expect_error(travel_times(fit, by = runif(4000)), "cut")
  expect_error(travel_times(fit, quantiles = 90), "0.01 to 0.99")
})

test_that("a link that carries nothing has no time, and no link gives no row", {
  set.seed(4)
  y <- cbind(upper = slow_noise(1000), lower = slow_noise(1000))
  times <- travel_times(fit_reach(y))
  expect_true(all(is.na(times$travel_time) & is.na(times$varies) & times$travel_upper == Inf))
  expect_identical(nrow(travel_times(msgm(y, zones = "site"))), 0L)
})

test_that("forecasts gain from a varying delay, and use nothing after their origin", {
  set.seed(5)
  y <- draw_reach(function(flow, row) 15 * flow^-0.35)
  fit <- fit_reach(y[1:3000, ])
  error <- function(fit) sd(residuals(fit, y, h = 6)[3001:4000, "lower"])
  expect_lt(error(fit), 0.95 * error(replace(fit, "routes", NULL)))
  ahead <- predict(fit, y[1:3500, ], h = 30)
  expect_equal(
    ahead$estimate[ahead$h == 30], fitted(fit, y, h = 30)[3530, ], tolerance = 1e-5,
    ignore_attr = TRUE
  )
  route <- list(
    sender = y[1:50, 1], design = matrix(1, 50), logs = log(4.5), width = 0.01, memory = 0, gain = 2
  )
  expect_close(cpp_routed_changes(route, 20L, 50L, 3L), 2 * (y[19:49, 1] - y[16:46, 1]))
  expect_close(cpp_routed_changes(route, 20L, 50L, 9L), 2 * (y[20:50, 1] - y[16:46, 1]))
})

test_that("the simulated river has the tree and the times that it states", {
  set.seed(6)
  river <- simulate_river()
  times <- travel_times(
    msgm(river$series, river$sites, zones = "site", network = "tree"), quantiles = 0.5
  )
  expect_identical(link_names(times), link_names(river$truth))
  expect_equal(times$travel_time, river$truth$travel_time, tolerance = 0.03)
})
