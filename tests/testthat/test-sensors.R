# A frozen pattern that crosses `coords` at `velocity` (a complex number for each row), with noise.
draw_clouds <- function(coords, velocity, noise = 0.05) {
  waves <- complex(real = rnorm(200, sd = 0.08), imaginary = rnorm(200, sd = 0.08))
  turn <- function(at) Re(outer(at, Conj(waves)))
  phases <- rep(runif(200, 0, 2 * pi), each = length(velocity)) - turn(cumsum(velocity))
  places <- t(turn(complex(real = coords$x, imaginary = coords$y)))
  values <- (cos(phases) %*% cos(places) - sin(phases) %*% sin(places)) / 10
  `colnames<-`(5 + values + rnorm(length(values), sd = noise), coords$site)
}

scattered <- function(sites) {
  data.frame(site = paste0("s", seq_len(sites)), x = runif(sites, 0, 100), y = runif(sites, 0, 100))
}

test_that("each kind of fault is found with its spell and size, and no sound sensor is named", {
  fit <- msgm(aquifer$series, aquifer$sites)
  expect_identical(nrow(sensor_faults(fit)), 0L)
  y <- aquifer$series
  rows <- 601:850
  sites <- rank_sites(fit)$site[60:55]
  size <- vapply(y[sites], sd, 0)
  y[rows, sites[1]] <- 0.5
  y[rows, sites[2]] <- y[rows, sites[2]] - 1.5 * size[2]
  y[rows, sites[3]] <- y[rows, sites[3]] + 3 * size[3] * 1:250 / 250
  y[rows, sites[4]] <- 2.5 * y[rows, sites[4]] - 1.5 * mean(y[rows, sites[4]])
  y[rows, sites[5]] <- y[rows - 8, sites[5]]
  y[300, sites[6]] <- 100
  for (faults in list(sensor_faults(suppressMessages(update(fit, y = y))), sensor_faults(fit, y))) {
    expect_setequal(faults$site, sites)
    faults <- faults[match(sites, faults$site), ]
    expect_identical(faults$kind, c("stuck", "offset", "drift", "gain", "clock", "spike"))
    expect_lt(max(abs(faults$size / c(0.5, -1.5 * size[2], 3 * size[3], 2.5, 8, 100) - 1)), 0.15)
    expect_close(
      match(c(faults$start[1:5], faults$end[1:5]), y$time), rep(c(601, 850), each = 5), 25
    )
  }
  expect_renders(autoplot(faults))
  sound <- msgm(mask_data(y, faults), aquifer$sites)
  expect_identical(nrow(sensor_faults(sound)), 0L)
  expect_lt(sd(impute_gaps(sound)[rows, sites[1]] - aquifer$series[rows, sites[1]]), 0.5 * size[1])
})

test_that("the summary names a stuck sensor, but a dry stream is not one", {
  set.seed(1)
  y <- three_zones()
  y[200:300, 2] <- y[200, 2]
  expect_output(print(summary(msgm(y))), "Suspects +\"b\" \\(stuck\\)")
  dry <- pmax(three_zones() - 1, 0)
  expect_false("stuck" %in% sensor_faults(msgm(dry))$kind)
  expect_error(sensor_faults(msgm(y[, 1:2])), "at least 3 usable sites")
  expect_error(sensor_faults(msgm(y), y[1:20, ]), "at least 50")
})

test_that("two sites whose names are swapped are misplaced", {
  sites <- aquifer$sites
  swapped <- match(1:2, aquifer$zones$zone)
  sites$site[swapped] <- sites$site[rev(swapped)]
  faults <- sensor_faults(msgm(aquifer$series, sites))
  expect_setequal(faults$site, sites$site[swapped])
  expect_identical(unique(faults$kind), "misplaced")
})

test_that("a moving field is estimated better than by kriging, with honest errors", {
  set.seed(2)
  coords <- scattered(40)
  y <- draw_clouds(coords, rep(3 + 1i, 1200))
  y[sample(length(y), 500)] <- NA
  new <- order(abs(coords$x - 50) + abs(coords$y - 50))[c(1, 5, 9, 13)]
  fit <- msgm(y[, -new], coords)
  estimate <- impute_sites(fit, coords[new, ], se = TRUE)
  expect_identical(dimnames(estimate), list(NULL, coords$site[new]))
  covariance <- exp(-as.matrix(dist(coords[-1])) / 30)
  kriged <- 5 + (impute_gaps(fit) - 5) %*% solve(covariance[-new, -new], covariance[-new, new])
  rmse <- function(estimate) sqrt(mean((estimate - y[, new])^2, na.rm = TRUE))
  expect_lt(rmse(estimate), 0.7 * rmse(kriged))
  expect_gt(mean(abs(estimate - y[, new]) < 1.96 * attr(estimate, "se"), na.rm = TRUE), 0.9)
  expect_lt(mean(attr(estimate, "se")), 2.5 * rmse(estimate))
  expect_renders(autoplot(estimate))

  candidates <- data.frame(
    site = c("beside", "upwind"), x = c(coords$x[-new][1] + 0.5, -25), y = c(coords$y[-new][1], 130)
  )
  expect_identical(rank_sites(fit, candidates)$site, c("upwind", "beside"))
  expect_identical(colnames(impute_sites(fit, data.frame(x = 50, y = 50))), "place1")
  expect_refusal(impute_sites(fit, data.frame(site = "moon", x = 900, y = 50)), "Too far: \"moon\"")
  expect_refusal(impute_sites(fit, data.frame(lon = 5, lat = 50)), "x and y")
  expect_error(impute_sites(msgm(y), coords), "coordinates")
})

test_that("a sensor adds what really leaving it out loses", {
  y <- aquifer$series
  fit <- msgm(y, aquifer$sites)
  ranked <- rank_sites(fit)
  expect_identical(ranked$rank, 1:60)
  tried <- ranked[seq(1, 60, 3), ]
  errors <- vapply(
    tried$site, function(site) sd(impute_gaps(fit, y[names(y) != site])[, site] - y[[site]]), 0
  )
  expect_lt(max(abs(tried$error / errors - 1)), 0.15)
  clay <- ranked[ranked$site %in% aquifer$zones$site[is.na(aquifer$zones$zone)], ]
  expect_identical(clay$rank, 1:4)
  expect_true(all(clay$unique > 0.9 & clay$lasting < 0.1))
})

test_that("the flow of each label follows the wind of its rows", {
  set.seed(3)
  coords <- scattered(30)
  season <- rep(c("westerly", "southerly"), each = 300, times = 2)
  fit <- msgm(draw_clouds(coords, ifelse(season == "westerly", 4, 3i)), coords)
  flow <- flow_field(fit, by = season)
  expect_identical(dim(flow), c(60L, 6L))
  means <- attr(flow, "mean")
  expect_identical(as.character(means$label), c("southerly", "westerly"))
  expect_close(c(means$vx, means$vy), c(0, 4, 3, 0), 0.6)
  expect_error(flow_field(fit, by = rep(c("a", "b"), c(1150, 50))), "\"b\" \\(50\\)")
})
