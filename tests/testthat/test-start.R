# Sites that each follow their zone's AR(1) signal; zone 0 is noise only.
draw_zoned <- function(zone, steps = 1000, persistence = 0.6, driver = 0, noise = 0.7) {
  forcing <- matrix(rnorm(steps * max(zone)), steps) + driver * rnorm(steps)
  signals <- cbind(0, apply(forcing, 2, stats::filter, persistence, "recursive"))
  loading <- rep(runif(length(zone), 0.5, 1), each = steps)
  scale(signals[, zone + 1, drop = FALSE] * loading + rnorm(steps * length(zone), 0, noise))
}

# Labels in order of first appearance, so that equal partitions are identical.
partition <- function(zone) {
  zone[zone %in% 0] <- NA
  match(zone, unique(zone[!is.na(zone)]))
}

expect_zones <- function(found, zone) {
  testthat::expect_identical(partition(found$zone), partition(zone))
}

test_that("zones are counted and numbered by size, and noise gets none", {
  set.seed(1)
  zone <- sample(rep(0:4, c(5, 40, 12, 6, 3)))
  z <- draw_zoned(zone)
  chosen <- start_zones(z)
  expect_zones(chosen, zone)
  expect_identical(zones(msgm(z))$zone, replace(zone, zone == 0, NA))
  expect_identical(chosen$k, 4L)
  expect_match(chosen$reason, "4 distinct groups")
  given <- start_zones(z, k = 4)
  expect_identical(given$zone, chosen$zone)
  expect_null(given$reason)
})

test_that("a shared driver neither hides zones nor adds any", {
  set.seed(2)
  for (k in c(1, 2, 3, 8)) {
    zone <- rep(seq_len(k), 8)
    expect_zones(start_zones(draw_zoned(zone)), zone)
    expect_zones(start_zones(draw_zoned(zone, driver = 1.2)), zone)
  }
})

test_that("white noise has one zone", {
  set.seed(3)
  for (steps in c(10, 100, 1000)) {
    found <- start_zones(scale(matrix(rnorm(steps * 30), steps)))
    expect_identical(found$k, 1L)
    expect_true(1L %in% found$zone)
  }
})

test_that("random walks, spikes and mirrored sites keep their zones", {
  set.seed(4)
  zone <- rep(1:5, 8)
  walks <- draw_zoned(zone, persistence = 0.999)
  expect_zones(start_zones(walks), zone)
  spikes <- sample(length(walks), length(walks) / 100)
  expect_zones(start_zones(scale(replace(walks, spikes, 50 * rt(length(spikes), 2)))), zone)
  mirrored <- draw_zoned(zone)
  mirrored[, 1] <- -mirrored[, 1]
  expect_zones(start_zones(mirrored), zone)
})

test_that("gaps do not shape the zones", {
  set.seed(5)
  zone <- rep(1:4, 9)
  z <- draw_zoned(zone, steps = 2000)
  expect_zones(start_zones(replace(z, runif(length(z)) < 0.6, NA)), zone)
  z[1:1200, 1:12] <- NA
  z[801:2000, 13:24] <- NA
  z[301:500, ] <- NA
  expect_zones(start_zones(z), zone)
})

test_that("a small zone is found among more sites than are sampled", {
  set.seed(6)
  zone <- sample(rep(1:4, c(1000, 600, 400, 3)))
  expect_zones(start_zones(draw_zoned(zone, steps = 400)), zone)
})

test_that("a long record is read throughout", {
  set.seed(7)
  zone <- rep(1:3, 3)
  z <- draw_zoned(zone, steps = 50000)
  z[1:45000, 1] <- NA
  expect_zones(start_zones(z), zone)
})

test_that("threads and column order do not change the result", {
  set.seed(8)
  z <- scale(t(apply(matrix(rnorm(200 * 620), 200), 1, stats::filter, rep(1, 21)))[, 11:610])
  expect_identical(start_zones(z, threads = 2L), start_zones(z))
  colnames(z) <- paste0("s", seq_len(ncol(z)))
  found <- function(z) zones(msgm(z, p = 1, q = 0))
  shuffle <- sample(ncol(z))
  expect_zones(found(z[, shuffle]), found(z)$zone[shuffle])
})

test_that("random starts differ, and refinement brings them together", {
  set.seed(9)
  zone <- rep(1:10, 3:12)
  z <- draw_zoned(zone)
  starts <- replicate(10, start_zones(z, k = 10, random = TRUE), simplify = FALSE)
  expect_gt(length(unique(lapply(starts, function(found) partition(found$initial)))), 1)
  for (found in starts) expect_zones(found, zone)
})

test_that("neighbours in the embedding are zone mates, also with many zones", {
  set.seed(10)
  zone <- rep(1:30, 5)
  embedding <- start_zones(draw_zoned(zone))$embedding
  expect_identical(dim(embedding), c(150L, 16L))
  distance <- as.matrix(dist(embedding)) + diag(Inf, 150)
  expect_identical(zone[apply(distance, 1, which.min)], zone)
})

test_that("any shape gives exactly the zones asked for", {
  set.seed(11)
  for (trial in 1:150) {
    sites <- sample(c(1:5, 40), 1)
    z <- draw_zoned(sample(3, sites, TRUE), sample(c(10, 64, 200), 1), noise = sample(0:3, 1))
    z[-(1:2), ][runif(length(z) - 2 * sites) < sample(c(0, 0.5, 0.95), 1)] <- NA
    k <- if (trial %% 3 > 0) sample(sites, 1)
    found <- start_zones(z, k, random = trial %% 2 == 0)
    sizes <- tabulate(found$zone)
    expect_length(sizes, if (is.null(k)) found$k else k)
    expect_true(all(sizes > 0))
    expect_true(all(found$initial %in% c(NA, seq_len(found$k))) && all(is.finite(found$embedding)))
  }
})

test_that("a continuous field gets a few connected zones, whatever the seed", {
  set.seed(12)
  z <- t(apply(matrix(rnorm(1000 * 82), 1000), 1, stats::filter, rep(1, 11)))[, 6:77]
  z[1:500, ] <- 3 * z[1:500, ]
  z[501:1000, c(TRUE, FALSE, FALSE)] <- NA
  for (found in replicate(5, start_zones(scale(z)), simplify = FALSE)) {
    expect_identical(found$k, 6L)
    expect_length(rle(found$zone)$lengths, 6)
    expect_match(found$reason, "no distinct groups")
  }
})

test_that("sensor noise does not merge slow zones that are linked", {
  set.seed(13)
  upstream <- stats::filter(rnorm(4010), 0.97, "recursive")
  downstream <- upstream[1:4000] + 0.5 * stats::filter(rnorm(4000), 0.97, "recursive")
  zone <- rep(1:3, 10)
  signals <- scale(cbind(upstream[-(1:10)], downstream, rnorm(4000)))
  expect_zones(start_zones(scale(signals[, zone] + rnorm(4000 * 30, 0, 0.5))), zone)
})

test_that("the truncated decomposition equals the full one, also for a singular matrix", {
  set.seed(14)
  for (noise in c(0, 0.3)) {
    covariance <- cov(draw_zoned(rep(1:4, c(40, 30, 20, 10)), noise = noise))
    full <- eigen(covariance, symmetric = TRUE)
    found <- cpp_leading_eigen(covariance, 4L, 1L)
    expect_equal(found$values, full$values[1:4], tolerance = 1e-8)
    expect_equal(abs(crossprod(found$vectors, full$vectors[, 1:4])), diag(4), tolerance = 1e-8)
  }
})
