simulated <- function(seed, ...) withr::with_seed(seed, simulate_transport(...))

test_that("wells in a uniform channel record the loads convolved with the Green's function", {
  records <- simulated(1, "channel", steps = 400, wells = 12, noise = 0)
  origin <- records$grid$x[match(1, records$grid$source)]
  section <- length(unique(records$grid$y))
  within_steps <- seq(0.025, 200, by = 0.05)
  for (well in 1:12) {
    exact <- green_function((records$sites$x[well] - origin) / 10, within_steps, 1)$exact
    expected <- stats::filter(records$inputs$source1, colMeans(matrix(exact, 20)), sides = 1)
    expected <- expected[200:400] / section
    expect_lt(sd(records$series[200:400, well + 1] - expected), 0.03 * sd(expected))
    expect_equal(records$series[200:400, well + 1], expected, tolerance = 0.005)
  }
  expect_equal(records$zones$vx, rep(10, 12))
  expect_equal(records$zones$vy, rep(0, 12))
})

test_that("a sharp pulse gains little numerical diffusion, whichever way the water runs", {
  time <- 1:100
  exact <- green_function(50, time - 0.5, peclet = 4)$exact
  fields <- c("permeability", "volume", "recharge", "drain", "diffusivity", "source")
  eastward <- eastward_aquifer(80, 3, diffusivity = 0)
  eastward$source[10, ] <- 1L
  for (turn in list(identity, t, function(x) x[80:1, ], function(x) t(x[80:1, ]))) {
    medium <- eastward
    medium[fields] <- lapply(medium[fields], turn)
    well <- which(turn(row(eastward$volume) == 60))[1]
    response <- c(cpp_run_tracer(add_flow(medium), cbind(3 * (time == 1)), well)$concentration)
    # Upwind differences would lower the peak by a third.
    expect_lt(max(abs(response - exact)), 0.06 * max(exact))
    expect_gte(min(response), 0)
  }
})

test_that("mass is conserved and concentrations are not negative", {
  for (layout in c("basins", "field", "channel")) {
    records <- simulated(2, layout, steps = 20, basins = 3, noise = 0, heterogeneity = 1)
    mass <- as.list(records$mass)
    expect_equal(mass$drained + mass$stored, mass$released, tolerance = 1e-12)
    expect_gt(mass$drained, mass$stored)
    expect_gte(min(records$series), 0)
  }
})

test_that("water balances in every cell, and layers in series follow Darcy's law", {
  medium <- withr::with_seed(3, add_flow(basin_aquifer(6, heterogeneity = 1)))
  inflow <- rbind(0, head(medium$east, -1)) + cbind(0, medium$north[, -ncol(medium$north)])
  expect_equal(inflow + medium$recharge, medium$east + medium$north + medium$drained)

  layers <- eastward_aquifer(4, 2, diffusivity = 1)
  layers$permeability[] <- c(1, 1, 4, 4)
  expect_equal(cpp_steady_flow(layers)$head[, 1], c(2.875, 1.875, 1.25, 1))
})

test_that("a link's travel time is the lag between its basins' responses to the recorded loads", {
  records <- simulated(4, steps = 1500, wells = 60, basins = 2, noise = 0)
  loads <- embed(as.matrix(records$inputs[-1]), 70)
  delay <- function(zone) {
    level <- rowMeans(records$series[-(1:69), -1][records$zones$zone %in% zone])
    weighted.mean(1:70, qr.solve(loads, level)[c(TRUE, FALSE)])
  }
  expect_identical(records$links[c("from", "to")], data.frame(from = 1L, to = 2L))
  expect_equal(records$links$travel_time, delay(2) - delay(1), tolerance = 0.02)
})

test_that("wells in a basin move together, and those in clay record only noise", {
  records <- simulated(5, steps = 400, wells = 30, basins = 3)
  zone <- records$zones$zone
  correlation <- cor(records$series[-1])
  expect_gt(mean(correlation[which(outer(zone, zone, "=="))]), 0.8)
  expect_identical(sum(is.na(zone)), 2L)
  expect_lt(max(abs(correlation[is.na(zone), !is.na(zone)])), 0.25)
})

test_that("the seed decides the records, and the noise has the size asked for", {
  run <- function(seed, noise) simulated(seed, "channel", steps = 2000, wells = 2, noise = noise)
  expect_identical(run(6, 0.5), run(6, 0.5))
  clean <- run(6, 0)$series$w1
  expect_false(identical(clean, run(7, 0)$series$w1))
  expect_equal(sd(run(6, 0.5)$series$w1 - clean) / sd(clean), 0.5, tolerance = 0.1)
})

test_that("odd sizes give finite records with matching names", {
  for (size in list(c(1, 1), c(1, 200), c(4, 1), c(7, 3))) {
    records <- simulated(8, steps = 2, basins = size[1], wells = size[2], heterogeneity = 2)
    expect_true(all(is.finite(unlist(records[c("series", "inputs", "links")]))))
    expect_identical(names(records$series), c("time", records$sites$site))
    expect_identical(nrow(records$zones), as.integer(size[2]))
    expect_setequal(records$links$to, seq_len(size[1])[-1])
  }
})

test_that("bad arguments and oversized requests are refused", {
  expect_error(simulate_transport("river"), "layout")
  expect_error(simulate_transport(steps = 10.5), "steps")
  expect_error(simulate_transport(basins = 51), "basins")
  expect_error(simulate_transport(noise = NA), "noise")
  expect_error(simulate_transport(steps = 1000000L, wells = 20000L), "100 million")
})
