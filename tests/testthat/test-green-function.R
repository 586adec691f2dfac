test_that("the response is a density in time with the Gaussian's mean and variance", {
  for (case in list(c(1, 2), c(10, 0.5), c(25, 40))) {
    distance <- case[1]
    diffusivity <- 1 / case[2]
    response <- green_function(distance, seq(-100, 300, by = 0.005), case[2])
    for (density in response[c("exact", "gaussian")]) {
      centre <- weighted.mean(response$time, density)
      expect_equal(0.005 * sum(density), 1, tolerance = 1e-6)
      expect_equal(centre, distance + 2 * diffusivity, tolerance = 1e-6)
      expect_equal(
        weighted.mean((response$time - centre)^2, density),
        2 * diffusivity * distance + 8 * diffusivity^2,
        tolerance = 1e-6
      )
    }
  }
})

test_that("the response solves the convection-diffusion equation", {
  at <- function(dx, dt) green_function(5 + dx, 2:9 + dt, peclet = 4)$exact
  h <- 1e-3
  change <- (at(0, h) - at(0, -h) + at(h, 0) - at(-h, 0)) / (2 * h)
  expect_equal(change, (at(h, 0) - 2 * at(0, 0) + at(-h, 0)) / h^2 / 4, tolerance = 1e-5)
})

test_that("the Gaussian improves as the Peclet number grows", {
  error <- vapply(c(10, 100, 10000), function(peclet) {
    response <- green_function(1, seq(0, 3, by = 0.001), peclet)
    max(abs(response$exact - response$gaussian)) / max(response$exact)
  }, numeric(1))
  expect_true(all(diff(error) < 0))
  expect_lt(error[3], 0.02)
})

test_that("nothing arrives before the pulse", {
  expect_identical(green_function(c(0, 0, 2), c(-1, 0, 0), 3)$exact, c(0, 0, 0))
})

test_that("bad arguments are named", {
  expect_error(green_function(c(1, -2), 1, 1), "distance.*Element 2 is -2")
  expect_error(green_function(1, c(1, NA), 1), "time.*Element 2 is NA")
  expect_error(green_function(1, 1, 0), "peclet.*positive")
  expect_error(green_function("1", 1, 1), "distance.*numbers")
  expect_error(green_function(1:2, 1:4, 1), "lengths are 2, 4, and 1")
})
