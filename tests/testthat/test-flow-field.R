flow_records <- function() {
  withr::with_seed(1, simulate_transport("field", steps = 800, wells = 120, heterogeneity = 0.8))
}

field_fit <- function(field, coords = field$sites) {
  withr::with_seed(1, msgm(field$series, coords, k = 4, p = 10, q = 3))
}

velocities <- function(table) complex(real = table$vx, imaginary = table$vy)

test_that("the flow of a simulated field is recovered, and its arrows are drawn with it", {
  field <- flow_records()
  fit <- field_fit(field)
  flow <- flow_field(fit)
  expect_identical(flow$site, field$sites$site)
  expect_lt(sum(is.na(flow$speed)), 3)
  field[c("zones", "sites")] <- lapply(field[c("zones", "sites")], `[`, !is.na(flow$speed), TRUE)
  flow <- flow[!is.na(flow$speed), ]
  ratio <- velocities(flow) / velocities(field$zones)
  expect_lt(median(abs(Arg(ratio))) * 180 / pi, 12)
  expect_equal(median(Mod(ratio)), 1, tolerance = 0.3)
  expect_gt(cor(flow$speed, Mod(velocities(field$zones)), method = "spearman"), 0.5)
  expect_equal(flow$speed * sinpi(flow$direction / 180), flow$vx)
  expect_equal(flow$speed * cospi(flow$direction / 180), flow$vy)

  plot <- autoplot(fit, "flow")
  arrows <- drawn(plot, "GeomSegment", c("x", "y", "xend", "yend"))[seq_len(nrow(flow)), ]
  expect_equal(atan2(arrows$yend - arrows$y, arrows$xend - arrows$x), Arg(velocities(flow)))
  expect_equal((arrows$x + arrows$xend) / 2, field$sites$x)
  expect_renders(plot)
})

test_that("the flow turns and scales with the map, and is in km across the date line", {
  field <- flow_records()
  # Wells lie on a lattice, where ties between neighbours would be broken by rounding.
  field$sites[c("x", "y")] <- field$sites[c("x", "y")] + sin(1:240)
  fit <- field_fit(field)
  flow <- velocities(flow_field(fit))
  at <- complex(real = field$sites$x, imaginary = field$sites$y)
  turn <- 1e4 * exp(2i)
  fit$data$coords[] <- c(Re(turn * at), Im(turn * at))
  expect_equal(velocities(flow_field(fit)), turn * flow)

  km_a_degree <- 111.195
  lat <- 50 + Im(at) / 100 / km_a_degree
  lon <- (179.97 + Re(at) / 100 / km_a_degree / cospi(50 / 180) + 180) %% 360 - 180
  fit$data[c("coords", "lonlat")] <- list(cbind(lon, lat), TRUE)
  expect_equal(velocities(flow_field(fit)), flow / 100, tolerance = 0.01)
})

test_that("kriging equals a dense solution from the stream function's covariance", {
  withr::local_seed(1)
  drifts <- cbind(matrix(rnorm(24), 6), runif(6))
  stream <- function(d) exp(-Mod(d)^2 / 2) + 0.5 * 9 * exp(-Mod(d)^2 / 18)
  # The velocity is (d/dy, -d/dx) of the stream function, here by central differences.
  at <- rep(c(0, complex(real = drifts[, 1], imaginary = drifts[, 2]) / 0.7), each = 2)
  step <- rep(c(1i, -1), 7) * 1e-3
  between <- function(a, b) a * b * stream(outer(at + a * step, at + b * step, "-"))
  covariance <- (between(1, 1) + between(1, -1) + between(-1, 1) + between(-1, -1)) / 4e-6
  mean <- apply(drifts[, 3:4], 2, weighted.mean, 1 / drifts[, 5])
  among <- covariance[-(1:2), -(1:2)] + diag(rep(drifts[, 5], each = 2))
  dense <- mean + covariance[1:2, -(1:2)] %*% solve(among, as.vector(t(drifts[, 3:4]) - mean))
  still <- matrix(0, 6)
  found <- msgm:::cpp_krige_velocities(drifts, matrix(1:6), still, still, 0.7, 1L)
  expect_equal(as.vector(found), as.vector(dense), tolerance = 1e-5)
})

test_that("along a river the speed is the distance over the travel time", {
  coords <- data.frame(site = names(river_records())[-1], x = 0, y = c(0, -8, -20))
  flow <- flow_field(river_fit(coords))
  expect_equal(flow$vy, rep(-2, 3), tolerance = 0.1)
  expect_equal(flow$direction, rep(180, 3))
})

test_that("separate basins flow along their links, and a site left out keeps its row", {
  flow <- flow_field(shown_fit())
  expect_identical(flow$site, names(shown_series())[-1])
  expect_identical(unlist(flow[flow$site == "w30", -1], use.names = FALSE), rep(NA_real_, 4))
  basin <- aquifer$zones$zone[match(flow$site, aquifer$zones$site)]
  centres <- tapply(complex(real = aquifer$sites$x, imaginary = aquifer$sites$y),
    aquifer$zones$zone, mean,
    simplify = FALSE
  )
  ends <- c(aquifer$links$from, aquifer$links$to)
  last <- aquifer$links[aquifer$links$to %in% which(tabulate(ends) == 1), ][1, ]
  truth <- (centres[[last$to]] - centres[[last$from]]) / last$travel_time
  found <- mean(velocities(flow)[basin %in% last$to], na.rm = TRUE)
  expect_lt(Mod(found / truth - 1), 0.3)
})

test_that("sites without links or in one place have no flow, and coordinates are required", {
  records <- river_records()
  alone <- msgm(records[1:2], data.frame(site = names(records)[2], x = 0, y = 0), p = 2)
  expect_identical(flow_field(alone)$speed, NA_real_)
  expect_renders(autoplot(alone, "flow"))
  together <- river_fit(data.frame(site = names(records)[-1], x = 1, y = 1))
  expect_identical(flow_field(together)$speed, rep(0, 3))
  expect_renders(autoplot(together, "flow"))
  expect_renders(autoplot(together))
  expect_error(flow_field(river_fit()), "coordinates")
})

test_that("a pattern that crosses several sites a step gives its own velocity, with an interval", {
  set.seed(1)
  truth <- complex(modulus = 3, argument = 0.7)
  at <- complex(real = runif(80, 0, 10), imaginary = runif(80, 0, 10))
  waves <- complex(real = rnorm(300, sd = 0.3), imaginary = rnorm(300, sd = 0.3))
  phase <- runif(300, 0, 2 * pi)
  pattern <- function(step) colSums(cos(Re(outer(Conj(waves), at - truth * step)) + phase))
  y <- t(sapply(1:600, pattern))
  colnames(y) <- paste0("s", 1:80)
  coords <- data.frame(site = colnames(y), x = Re(at), y = Im(at))
  flow <- flow_field(msgm(y + rnorm(length(y)), coords))
  expect_lt(max(Mod(velocities(flow) / truth - 1)), 0.15)
  mean <- attr(flow, "mean")
  expect_true(mean$speed_lower < 3 && 3 < mean$speed_upper && mean$speed_upper < 5)
  direction <- 90 - 0.7 * 180 / pi
  expect_true(mean$direction_lower < direction && direction < mean$direction_upper)
})

test_that("the mean velocity covers a field's, and is unbounded for a few sites", {
  field <- flow_records()
  mean <- attr(flow_field(field_fit(field)), "mean")
  truth <- Mod(mean(velocities(field$zones)))
  expect_true(mean$speed_lower < truth && truth < mean$speed_upper)
  few <- attr(flow_field(river_fit(data.frame(x = 1:3, y = 0))), "mean")
  expect_identical(c(few$speed_lower, few$speed_upper), c(0, Inf))
})
