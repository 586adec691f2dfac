test_that("labels are matched by optimal assignment, where the greedy one fails", {
  zone <- rep(c(1, 1, 2, NA), c(5, 4, 4, 3))
  reference <- rep(c(1, 2, 1, 2), c(5, 4, 4, 3))
  expect_identical(match_labels(zone, reference, 2), 2:1)
})

test_that("the adjusted Rand index equals clue's", {
  withr::local_seed(1)
  for (trial in 1:10) {
    a <- sample(4, 40, TRUE)
    b <- ifelse(runif(40) < trial / 10, a, sample(5, 40, TRUE))
    expected <- clue::cl_agreement(clue::as.cl_partition(a), clue::as.cl_partition(b), "cRand")
    expect_equal(adjusted_rand(replace(a, a == 1, NA), b), c(expected))
  }
  expect_identical(adjusted_rand(c(1, 1), c(2, 2)), 1)
})

test_that("recurrence is counted in the first fit's labels", {
  link <- function(from, to, time) data.frame(from = from, to = to, travel_time = time)
  runs <- lapply(list(
    list(start = c(2, 2, 1, 1), zone = c(2, 2, 1, 1), links = link(2, 1, 3)),
    list(start = c(1, 1, 2, 2), zone = c(1, 1, 2, NA), links = link(1:2, 2:1, c(5, 9)))
  ), match_run, c(1, 1, 2, 2), 2)
  expect_equal(
    zone_recurrence(runs, c(1, 1, 2, 2), c("n", "s")),
    data.frame(zone = c("n", "s"), sites = 2, jaccard = c(1, 0.75), share = c(1, 0.5))
  )
  expect_equal(link_recurrence(runs, link(1, 2, 4), c("n", "s")), data.frame(
    from = c("n", "s"), to = c("s", "n"), share = c(1, 0.5), in_fit = c(TRUE, FALSE),
    travel_time = c(4, 9), travel_sd = c(sqrt(2), NA)
  ))
})

test_that("clear zones and their link recur from any start and in any resample", {
  withr::local_seed(2)
  y <- three_zones(1000)
  for (method in c("starts", "blocks")) {
    stability <- msgm_stability(y, k = 3, p = 6, q = 1, method = method, times = 5)
    zone <- zones(stability$fit)$zone
    expect_identical(stability$rand, 1)
    expect_identical(stability$sites$share, rep(1, 12))
    expect_equal(unlist(stability$links[1, 1:3]), c(from = zone[1], to = zone[5], share = 1))
    expect_output(print(stability), "Zones in at least 90%: +3 of 3")
    expect_identical(nrow(ggplot2::layer_data(autoplot(stability, shown = 2), 1)), 48L)
  }
  expect_gt(stability$links$travel_sd[1], 0)
})

test_that("it works with one zone and no links, and refuses what cannot work", {
  withr::local_seed(3)
  y <- three_zones(200)[, 1:4]
  stability <- msgm_stability(y, k = 1, p = 3, q = 1, times = 2)
  expect_identical(nrow(stability$links), 0L)
  expect_identical(nrow(ggplot2::layer_data(autoplot(stability), 1)), 16L)
  expect_error(msgm_stability(y, zones = "site"), "blocks")
  expect_error(msgm_stability(y, q = 19, method = "blocks"), "at most 9")
  expect_error(msgm_stability(y, time = 3), "time")
})
