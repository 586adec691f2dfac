false_links <- function(draws, make) {
  sum(replicate(draws, nrow(global_graph(fit_network(make(), p = 20)))))
}

status_of <- function(fit, from, to) {
  links <- global_graph(fit, dropped = TRUE)
  links$status[links$from == from & links$to == to]
}

test_that("p-values of unlinked pairs allow for the search over shapes", {
  set.seed(1)
  p <- replicate(25, {
    fit <- fit_network(draw_network(zones = 5, size = 3, rows = 800))
    global_graph(fit, dropped = TRUE)$p_value
  })
  expect_length(p, 500)
  expect_lt(mean(p < 0.05), 0.07)
  expect_gt(mean(p < 0.3), 0.03)
})

test_that("a shared driver, trend or random walk creates no links", {
  set.seed(2)
  forcings <- list(
    driver = function() 0.6 * as.numeric(stats::filter(rt(1500, 4), 0.6, "recursive")),
    trend = function() seq(-1, 1, length.out = 1500),
    walk = function() cumsum(rnorm(1500, sd = 0.05))
  )
  for (forcing in forcings) {
    expect_lte(false_links(8, function() draw_network(zones = 5, forcing = forcing())), 1)
  }
  fit <- fit_network(draw_network(chain, forcing = forcings$driver()))
  expect_equal(fit$drivers, 1)
  # The driver adds 0.6 times a t variate with variance 2 to innovations of variance 1.
  expect_equal(mean(fit$driver_share), 0.72 / 1.72, tolerance = 0.2)
  expect_equal(link_names(global_graph(fit)), link_names(chain))
})

test_that("a yearly cycle is absorbed where there are dates, and none is invented", {
  set.seed(3)
  days <- as.Date("2015-01-01") + 0:2199
  truth <- draw_network(rows = 2200)
  plain <- msgm(data.frame(time = days, truth$y))
  expect_equal(nrow(plain$scaling$waves), 0)
  cycle <- 4 * sin(2 * pi * as.numeric(days) / 365.2425)
  seasonal <- msgm(data.frame(time = days, truth$y + cycle))
  expect_equal(seasonal$scaling$waves$cycle, "yearly")
  expect_equal(mean(seasonal$scaling$amplitudes[2, ] * seasonal$scaling$scale), 4, tolerance = 0.05)
  expect_equal(seasonal$drivers, 0)
})

test_that("one coincidence of floods does not make a link, unless it has full weight", {
  set.seed(4)
  floods <- matrix(0, 1500, 4)
  floods[cbind(c(700, 708), 1:2)] <- 25
  truth <- draw_network(forcing = floods)
  strength <- function(clip) {
    links <- fit_network(truth, control = msgm_control(clip = clip))$links
    links[links$from == 1 & links$to == 2, c("share", "verdict")]
  }
  expect_equal(strength(3)$verdict, "insignificant")
  expect_gt(strength(Inf)$share, 5 * strength(3)$share)
})

test_that("an indirect path is not a link, and dropped links can be listed", {
  set.seed(5)
  truth <- draw_network(transform(chain, weight = 1.5), zones = 3, size = 3, rows = 6000)
  fit <- fit_network(truth, p = 30)
  expect_identical(status_of(fit, 1, 3), "indirect")
  links <- global_graph(fit, dropped = TRUE)
  expect_equal(nrow(links), 6)
  expect_equal(link_names(links[links$status == "kept", ]), link_names(chain))
})

test_that("travel-time intervals cover the truth", {
  set.seed(6)
  covered <- replicate(20, {
    fit <- fit_network(draw_network(chain, zones = 3), p = 20)
    links <- merge(global_graph(fit), chain, by = c("from", "to"))
    sum(links$travel_lower < links$lag + 1 & links$lag + 1 < links$travel_upper)
  })
  expect_gte(sum(covered), 34)
})

test_that("a pure delay is found and timed in a short record", {
  for (delay in 2:9) {
    set.seed(delay)
    persistent <- function() c(stats::filter(stats::rnorm(180), 0.6, "recursive"))
    upstream <- persistent()
    y <- cbind(
      a = upstream[21:180], b = 0.8 * upstream[21:180 - delay] + 0.6 * persistent()[21:180]
    )
    links <- global_graph(msgm(y + stats::rnorm(320, sd = 0.2), zones = "site"))
    expect_identical(paste(links$from, links$to), "a b")
    expect_lt(abs(links$travel_time - delay), 0.5)
  }
})

test_that("a far sender is not passed over for its other receivers", {
  delays <- c(a = 0, b = 6, c = 19, d = 32, e = 37)
  for (seed in 1:4) {
    set.seed(seed)
    source <- stats::rnorm(640)
    y <- vapply(delays, function(d) source[41:640 - d] + (d > 0) * stats::rnorm(600), numeric(600))
    links <- global_graph(msgm(y, zones = "site", fdr = 0.01))
    expect_identical(paste(links$from, links$to), paste("a", names(delays)[-1]))
  }
})

test_that("a basin's storage time comes from its response, whatever its noise remembers", {
  for (seed in 1:4) {
    set.seed(seed)
    stored <- function(inflow) c(stats::filter(inflow, 0.95, "recursive"))
    upstream <- stored(stats::rnorm(1700))
    downstream <- stored(0.25 * upstream[1:1692] + 0.6 * stats::rnorm(1692))
    y <- cbind(a = upstream[201:1700], b = downstream[201:1700 - 8])
    links <- global_graph(msgm(y + stats::rnorm(3000, sd = 0.2), zones = "site"))
    expect_identical(paste(links$from, links$to), "a b")
    expect_equal(links$travel_time, 8 + 0.95 / 0.05, tolerance = 0.15)
  }
})

test_that("the bundled aquifer's links and times are found, with its inputs too", {
  set.seed(7)
  for (xreg in list(NULL, aquifer$inputs)) {
    fit <- msgm(aquifer$series, aquifer$sites, xreg = xreg)
    basin <- aquifer$zones$zone[match(seq_len(fit$k), zones(fit)$zone)]
    links <- transform(global_graph(fit), from = basin[from], to = basin[to])
    expect_equal(link_names(links), link_names(aquifer$links))
    both <- merge(links, aquifer$links, by = c("from", "to"))
    expect_equal(both$travel_time.x, both$travel_time.y, tolerance = 0.06)
  }
  inputs <- input_graph(fit)
  strongest <- inputs[!duplicated(inputs$input), ]
  expect_equal(basin[strongest$zone], match(strongest$input, names(aquifer$inputs)[-1]))
})

test_that("a known input is reported with its sign and delay, and needs no driver", {
  set.seed(8)
  rain <- rnorm(1505, sd = 10)
  forcing <- cbind(0.1 * rain[6:1505], 0.08 * rain[6:1505], -0.1 * rain[1:1500], 0)
  fit <- fit_network(draw_network(forcing = forcing), xreg = cbind(rain = rain[6:1505]))
  inputs <- input_graph(fit)
  inputs <- inputs[order(inputs$zone), ]
  expect_equal(inputs$zone, 1:3)
  expect_equal(sign(inputs$gain), c(1, 1, -1))
  # The zone's own lag of 0.5 and the sites' of 0.3 add 1 and 3 / 7 steps.
  truth <- c(0, 0, 5) + 10 / 7
  expect_lt(max(abs(inputs$delay - truth)), 0.6)
  expect_lt(max(abs(inputs$delay - truth) / (inputs$delay_upper - inputs$delay_lower)), 0.75)
  expect_equal(fit$drivers + nrow(global_graph(fit)), 0)
})

test_that("a river faster than its sampling gives a forest with unresolved times", {
  set.seed(9)
  flow <- as.numeric(stats::filter(rexp(3000)^2, 0.8, "recursive"))
  gauges <- Reduce(function(upstream, i) {
    inflow <- as.numeric(stats::filter(0.2 * rexp(3000)^2, 0.8, "recursive"))
    0.7 * upstream + 0.3 * c(0, upstream[-3000]) + inflow
  }, 1:3, flow, accumulate = TRUE)
  y <- do.call(cbind, setNames(gauges, c("d", "b", "a", "c")))
  links <- global_graph(msgm(y, zones = "site", network = "tree"))
  expect_equal(link_names(links), c("a c", "b a", "d b"))
  expect_equal(links$travel_time, rep(0.3, 3), tolerance = 0.2)
  expect_false(any(links$resolved))
})

test_that("a lead from sites that answer the same rain at their own speeds is not a link", {
  found <- sapply(1:8, function(seed) {
    set.seed(seed)
    fit <- msgm(draw_rained_on(8), zones = "site")
    c(links = nrow(global_graph(fit)), shared = summary(fit)$shared)
  })
  expect_lte(sum(found["links", ]), 3)
  expect_gt(sum(found["shared", ]), 8)
})

test_that("transport is found and timed under shared rain, into a site with a long memory", {
  set.seed(10)
  y <- draw_rained_on(8)
  slowest <- which.max(apply(y, 2, function(site) cor(site[-1], site[-length(site)])))
  sender <- which.min(apply(y, 2, function(site) cor(site[-1], site[-length(site)])))
  arriving <- stats::filter(c(numeric(20), y[, sender]), dnorm(0:20, 12, 1.5), sides = 1)
  y[, slowest] <- y[, slowest] + 0.5 * arriving[-(1:20)]
  fit <- msgm(y, zones = "site")
  links <- global_graph(fit, dropped = TRUE)
  best <- links[which.max(links$evidence), ]
  expect_identical(c(best$from, best$to, best$status), c(colnames(y)[c(sender, slowest)], "kept"))
  expect_equal(best$travel_time, 12, tolerance = 0.05)
  expect_true(all(is.na(links$travel_time[links$status != "kept"])))
})

test_that("zones with inner structure keep their links, whose weights are their kernels' sums", {
  for (seed in 1:3) {
    set.seed(seed)
    fit <- fit_network(draw_network(chain, rows = 3000, mixing = 0.3))
    links <- global_graph(fit)
    expect_equal(link_names(links), link_names(chain))
    expect_equal(links$weight, rowSums(coef(fit)$A, dims = 2)[cbind(links$to, links$from)])
    expect_gt(nrow(local_graph(fit)), 15)
  }
})

test_that("the fit's own sizes repeat it, and longer lags or other local lags keep its graph", {
  fit <- msgm(aquifer$series, aquifer$sites)
  expect_identical(update(fit)$links, fit$links)
  expect_identical(update(fit, k = fit$k, p = fit$p, q = fit$q)$model, fit$model)
  timed <- function(fit) global_graph(fit)[c("from", "to", "travel_time", "p_value")]
  expect_identical(timed(update(fit, q = fit$q + 3)), timed(fit))
  expect_equal(timed(update(fit, p = 2 * fit$p)), timed(fit), tolerance = 0.01)
})

test_that("a zone of two sites does not change what the others get", {
  set.seed(11)
  truth <- draw_network(chain, rows = 2000)
  cut <- msgm(truth$y[, 1:20], zones = truth$zone[1:20])
  expect_equal(link_names(global_graph(cut)), link_names(chain))
  expect_lt(nrow(local_graph(cut)), 5)
})

test_that("without clipping nothing is cut, and too many drivers are refused", {
  set.seed(12)
  truth <- draw_network(chain, innovations = function(n) rt(n, 2))
  share <- function(clip) fit_network(truth, control = msgm_control(clip = clip))$outlier_share
  expect_gt(min(share(3)), 0.1)
  expect_equal(share(Inf), rep(0, 4))
  expect_equal(fit_network(truth, control = msgm_control(drivers = 3))$drivers, 3)
  expect_error(fit_network(truth, control = msgm_control(drivers = 5)), "at most 3, not 5")
})

test_that("seasons without dates, and tides, are found in the record and make no links", {
  set.seed(13)
  cycles <- function(periods) {
    waves <- lapply(periods, function(period) {
      2 * sin(outer(2 * pi * (1:2000) / period, runif(4, 0, 2 * pi), "+"))
    })
    truth <- draw_network(chain, rows = 2000)
    truth$y + Reduce(`+`, waves)[, truth$zone]
  }
  hours <- as.POSIXct("2024-01-01", "UTC") + 3600 * (1:2000)
  seasons <- cycles(36.5)
  seasons[runif(length(seasons)) < 0.1] <- NA
  fits <- list(msgm(seasons), msgm(data.frame(time = hours, cycles(c(12.42, 25.82)))))
  expect_equal(fits[[1]]$periods$period, 36.5, tolerance = 1e-3)
  expect_equal(sort(fits[[2]]$periods$period), c(12.42, 25.82), tolerance = 1e-3)
  for (fit in fits) {
    expect_equal(sort(global_graph(fit)$travel_time), chain$lag + 1, tolerance = 0.1)
  }
  expect_output(print(summary(fits[[2]])), "A 12.42-step cycle")
  expect_identical(nrow(msgm(seasons, control = msgm_control(cycles = FALSE))$periods), 0L)
})

test_that("no cycle is found in noise of any memory", {
  set.seed(14)
  for (own in c(0, 0.9, 1)) {
    y <- draw_network(own = own, innovations = function(n) rt(n, 3))$y
    expect_length(cpp_without_cycles(scale(y), 1L)$period, 0)
  }
})
