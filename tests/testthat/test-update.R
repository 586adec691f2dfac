short_aquifer <- aquifer$series[1:300, ]

expect_same_fit <- function(fit, other) {
  parts <- c("model", "zone", "settings", "control", "inputs", "scaling")
  testthat::expect_equal(fit[parts], other[parts])
  testthat::expect_equal(fit$data$coords, other$data$coords)
}

seeded <- function(code) withr::with_seed(1, suppressWarnings(code))

test_that("a fit is updated from what it holds, without the objects that made it", {
  fit <- local({
    gone <- short_aquifer
    unserialize(serialize(seeded(msgm(gone, aquifer$sites, k = 3, p = 5, fdr = 0.1)), NULL))
  })
  changed <- seeded(update(fit, q = 1, p = NULL))
  expect_same_fit(changed, seeded(msgm(short_aquifer, aquifer$sites, k = 3, q = 1, fdr = 0.1)))
  expect_identical(changed$call$q, 1)
  some <- short_aquifer[1:200, 1:15]
  expect_same_fit(
    seeded(update(fit, y = some)), seeded(msgm(some, aquifer$sites, k = 3, p = 5, fdr = 0.1))
  )
  expect_null(seeded(update(fit, coords = NULL))$data$coords)
  expect_identical(seeded(update(fit, y = some[1:5], zones = "site"))$k, 4L)
  expect_error(update(fit, y = cbind(some, new = sin(1:200))), "no coordinates for \"new\"")
  expect_error(update(fit, kk = 2), "Not \"kk\"")
  expect_error(update(fit, some), "no name")
})

test_that("inputs are kept, extended, replaced or dropped", {
  set.seed(2)
  series <- known_record(60)[-3]
  refit <- function(rows, xreg) seeded(msgm(series[rows, ], k = 1, p = 2, xreg = xreg))
  fit <- refit(40:1, rain_table())
  expect_same_fit(seeded(update(fit)), fit)
  expect_same_fit(
    seeded(update(fit, newdata = series, xreg = rain_table()[41:60, ])), refit(1:60, rain_table())
  )
  expect_refusal(update(fit, newdata = series), "Missing times of the data: 2024-02-10")
  expect_null(seeded(update(fit, xreg = NULL))$inputs)
  pump <- setNames(rain_table(), c("time", "pump"))
  expect_same_fit(seeded(update(fit, xreg = pump)), refit(1:40, pump))
  timeless <- seeded(msgm(as.matrix(series[-1]), k = 1, p = 2, xreg = rain_table()$rain))
  expect_same_fit(seeded(update(timeless)), timeless)
})
