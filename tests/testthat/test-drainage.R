# Mean flows over each step, from spatially correlated bursts of rain routed at a quarter of a step.
# `to` is the gauge below each gauge, which comes later; `delay` is each reach's, in steps.
draw_river <- function(to, positions, delay, steps = 2000) {
  fine <- 4 * steps
  delay <- rep_len(delay, length(to))
  weather <- matrix(rnorm(fine * length(to)), fine) %*% chol(exp(-as.matrix(dist(positions)) / 5))
  flow <- matrix(stats::filter(pmax(weather - 0.5, 0)^2, 0.9, "recursive"), fine)
  for (gauge in which(!is.na(to))) {
    late <- round(4 * delay[gauge])
    flow[, to[gauge]] <- flow[, to[gauge]] + flow[pmax(1, seq_len(fine) - late), gauge]
  }
  rowsum(flow, rep(seq_len(steps), each = 4)) * exp(rnorm(steps * length(to), 0, 0.01))
}

# Two branches of three gauges that meet and pass two more.
fork <- list(
  to = c(2L, 3L, 7L, 5L, 6L, 7L, 8L, NA),
  positions = cbind(c(-2, -1.3, -0.6, 2.2, 1.4, 0.7, 0, 0.1), c(3, 2, 1, 3, 2, 1, 0, -1))
)

draw_fork <- function(delay, ...) draw_river(fork$to, fork$positions, delay, ...)

# The forest's links, with gauges by number.
forest_of <- function(flow, ..., positions = NULL) {
  colnames(flow) <- paste0("g", seq_len(ncol(flow)))
  coords <- if (!is.null(positions)) {
    data.frame(site = colnames(flow), x = positions[, 1], y = positions[, 2])
  }
  links <- global_graph(suppressMessages(msgm(flow, coords, zones = "site", network = "tree", ...)))
  links[c("from", "to")] <- lapply(links[c("from", "to")], match, colnames(flow))
  links[order(links$from), ]
}

downstream_of <- function(flow, ...) {
  links <- forest_of(flow, ...)
  replace(rep(NA_integer_, ncol(flow)), links$from, links$to)
}

test_that("a confluence is found when transport takes less than a step", {
  set.seed(1)
  flow <- draw_fork(0.25)
  expect_identical(downstream_of(flow, positions = fork$positions), fork$to)
  expect_identical(downstream_of(flow), fork$to)
  expect_false(any(forest_of(flow)$resolved))
})

test_that("delays of many steps are found and measured under shared rain", {
  set.seed(2)
  delay <- c(5, 9, 7, 12, 6, 8, 10)
  links <- forest_of(draw_fork(delay), positions = fork$positions)
  expect_identical(links$to, fork$to[1:7])
  expect_true(all(links$resolved))
  expect_equal(links$travel_time, delay, tolerance = 0.05)
})

test_that("long delays are measured, and a link beyond the given lags has no time", {
  set.seed(3)
  positions <- cbind(c(0, 20, 40), 0)
  flow <- draw_river(c(2, 3, NA), positions, c(70, 45))
  expect_equal(forest_of(flow, positions = positions)$travel_time, c(70, 45), tolerance = 0.01)
  short <- forest_of(flow, positions = positions, p = 55)
  expect_equal(short$travel_time, c(NA, 45), tolerance = 0.01)
})

test_that("separate rivers stay separate", {
  set.seed(4)
  to <- c(2L, 3L, NA, 5L, 6L, NA)
  positions <- cbind(rep(c(0, 30), each = 3), c(1:3, 1:3))
  expect_identical(downstream_of(draw_river(to, positions, 0.5), positions = positions), to)
})

test_that("gaps, spikes, co-located gauges and dead gauges leave the river as it is", {
  set.seed(5)
  flow <- draw_fork(0.5, steps = 4000)
  flow[1:1500, 2] <- NA
  flow[2500:3300, 7] <- NA
  flow[sample(4000, 200), ] <- NA
  positions <- fork$positions[c(1:7, 7, 1, 4), ]
  found <- downstream_of(cbind(flow, 0.1, NA), positions = positions)
  # Gauges 7 and 8 are at one place, and the branches may be given to either.
  expect_identical(found[-c(3, 6)], c(fork$to, NA, NA)[-c(3, 6)])
  expect_true(all(found[c(3, 6)] %in% 7:8))
  flow[sample(length(flow), 10)] <- 10 * max(flow, na.rm = TRUE)
  expect_identical(downstream_of(cbind(flow, 0.1, NA), positions = positions), found)
})

test_that("units, column order and threads do not matter", {
  set.seed(6)
  flow <- draw_fork(c(0.25, 2), steps = 300)
  expected <- downstream_of(flow, positions = fork$positions)
  expect_gt(sum(!is.na(expected)), 4)
  control <- msgm_control(threads = 2)
  moved <- 1000 * fork$positions + 5
  expect_identical(downstream_of(1e50 * flow, positions = moved, control = control), expected)
  for (order in replicate(5, sample(8), simplify = FALSE)) {
    shuffled <- downstream_of(flow[, order], positions = fork$positions[order, ])
    expect_identical(order[shuffled], expected[order])
  }
})

test_that("independent zones, random walks and zones under one driver are seldom linked", {
  set.seed(7)
  false_links <- function(loading, persistence) {
    sum(replicate(10, {
      forcing <- matrix(rnorm(6000), 1000) + outer(rt(1000, 4), loading * runif(6, 0.5, 1))
      nrow(forest_of(matrix(stats::filter(forcing, persistence, "recursive"), 1000)))
    }))
  }
  expect_lte(false_links(0, 0.5), 1)
  expect_lte(false_links(0, 1), 1)
  expect_lte(false_links(1, 0.5), 1)
  expect_lte(false_links(4, 0.9), 1)
})

test_that("any shape of record gives a forest", {
  set.seed(8)
  for (trial in 1:40) {
    steps <- sample(c(60, 100, 300), 1)
    zones <- sample(c(1, 2, 5, 14), 1)
    walk <- cumsum(rt(steps + 5, 2))
    signals <- matrix(walk[outer(seq_len(steps), sample(0:5, zones, TRUE), "+")], steps)
    signals <- round(signals + sample(0:1, 1) * rnorm(length(signals)))
    signals[runif(length(signals)) < sample(c(0, 0.1, 0.8), 1)] <- NA
    positions <- if (trial %% 2 == 0) matrix(sample(0:1, 2 * zones, TRUE), zones)
    links <- forest_of(signals, positions = positions, p = sample(list(NULL, 1, 20), 1)[[1]])
    expect_identical(anyDuplicated(links$from), 0L)
    expect_true(all(is.na(links$travel_time) | links$travel_time >= 0 & links$weight != 0))
    reached <- seq_len(zones)
    for (step in seq_len(zones)) reached <- links$to[match(reached, links$from)]
    expect_true(all(is.na(reached)))
  }
})

test_that("the travel time of a dispersed pulse is its mean lag", {
  set.seed(9)
  upstream <- stats::filter(rnorm(5000), dnorm(-6:6, 0, 1.5), circular = TRUE)
  downstream <- stats::filter(upstream, dnorm(0:12, 6, 1), sides = 1) + rnorm(5000, 0, 0.02)
  links <- forest_of(apply(cbind(upstream, downstream)[-(1:12), ], 2, cumsum))
  expect_equal(c(links$from, links$to, links$travel_time), c(1, 2, 6), tolerance = 0.02)
})

test_that("every ordered pair has evidence, and the true links have the most", {
  set.seed(10)
  flow <- draw_fork(1)
  colnames(flow) <- letters[1:8]
  pairs <- global_graph(msgm(flow, zones = "site", network = "tree"), dropped = TRUE)
  expect_identical(nrow(pairs), 56L)
  best <- pairs[order(-pairs$evidence)[1:7], ]
  expect_identical(link_names(best), paste(letters[1:7], letters[fork$to[1:7]]))
})

test_that("a creek drains into the gauge below its mouth, though the one above is nearer", {
  set.seed(11)
  positions <- cbind(c(0, 10, 20, 3.5, 13.5), c(0, 0, 0, 1, -1))
  rain <- draw_river(rep(NA, 5), positions, 0)
  flow <- rain * rep(c(30, 2, 2, 1, 1), each = nrow(rain))
  late <- function(gauge) c(flow[1, gauge], flow[-nrow(flow), gauge])
  flow[, 2] <- flow[, 2] + late(1) + late(4)
  flow[, 3] <- flow[, 3] + late(2) + late(5)
  expect_identical(downstream_of(flow, positions = positions), c(2L, 3L, NA, 2L, 3L))
})
