test_that("counts are whole numbers within their bounds", {
  k <- 2.5
  expect_identical(check_count(3), 3L)
  expect_null(check_count(NULL, null = TRUE))
  expect_error(check_count(k), "`k` must be one whole number that is at least 1, not 2.5")
  for (bad in list(0, 11, NA, NULL, "2", 1:2, Inf, TRUE)) {
    expect_error(check_count(bad, max = 10), "`bad` must be")
  }
  expect_error(check_count(2^31), "whole number")
})

test_that("numbers and flags are checked", {
  fdr <- 1
  expect_identical(check_number(fdr, 0, 1), 1)
  expect_identical(check_number(fdr, 0, 1, open = c(TRUE, FALSE)), 1)
  expect_error(check_number(fdr, 0, 1, open = TRUE), "`fdr`.*above 0 and below 1")
  expect_error(check_number(NaN, 0, 1), "finite")
  expect_false(check_flag(FALSE))
  expect_error(check_flag(fdr), "`fdr` must be TRUE or FALSE")
  expect_error(check_flag("{stop()}"), "{stop()}", fixed = TRUE)
})

test_that("a fit of a newer format is explained", {
  model <- structure(list(format = current_format), class = "msgm")
  expect_identical(check_fit(model), model)
  model$format <- current_format + 1L
  expect_error(check_fit(model), "update msgm")
  expect_error(check_fit(list(format = 1L)), "a fit made by")
})
