with_b <- function(rows, value, table = gauge_table()) `[<-`(table, rows, "b", value)

test_that("text, infinities and codes are errors that name the site and row", {
  expect_refusal(msgm_data(with_b(7, "<0.5")), "\"b\" has \"<0.5\" in row 7")
  expect_refusal(msgm_data(with_b(7, "{stop()}")), "\\{stop\\(\\)\\}")
  expect_refusal(msgm_data(with_b(c(7, 30), -Inf)), "\"b\" has -Inf in rows 7, 30")
  for (code in c(-99, -999, -9999, 9999, -999.9000244, -32768, 1e20, 9.969209968e36)) {
    expect_refusal(msgm_data(with_b(7, code)), "declared.*\"b\" has .* in row 7")
  }
  expect_refusal(msgm_data(with_b(1:30, -9999)), "\"b\" has -9999")
})

test_that("declared codes become gaps, and others are still found", {
  expected <- gauge_values(with_b(7:8, NA))
  expect_identical(msgm_data(with_b(7:8, c(-9999, Inf)), na = c(-9999, Inf))$values, expected)
  expect_identical(msgm_data(gauge_values(with_b(7:8, -1)), na = -1)$values, expected)
  expect_equal(msgm_data(with_b(7:8, c("n/a", "-1.0")), na = c("n/a", -1))$values, expected)
  expect_refusal(msgm_data(with_b(7:8, c(-9999, -999)), na = -9999), "-999 in row 8")
  expect_identical(msgm_data(with_b(7, -9999), na = FALSE)$values[[7, "b"]], -9999)
})

test_that("real values that happen to equal a code pass", {
  withr::local_seed(1)
  real <- list(
    c(-999, -998, -998), seq(-999, -900), c(9999, 300 + 5000 * rbeta(500, 1, 4)),
    c(-99, rnorm(500, 0, 40)), c(999, rep(0, 400), 300), c(-99, 20 * 0:300), -999
  )
  for (values in real) expect_identical(c(msgm_data(values)$values), as.double(values))
  expect_refusal(msgm_data(c(-999, 300 + 5000 * rbeta(500, 1, 4))), "-999 in row 1")
})

test_that("very large and very small units pass unchanged", {
  for (unit in c(1e-200, 1e-12, 1e18, 1e200)) {
    expect_identical(msgm_data(unit * gauge_values())$values, unit * gauge_values())
  }
})

test_that("numbers stored as text, factors or integers keep their values", {
  table <- data.frame(
    time = 1:4, a = c(" 1.5", "\u22122", "", "NA"), b = factor(c(30, 10, 20, NA)), c = c(1:3, NA)
  )
  expected <- cbind(a = c(1.5, -2, NA, NA), b = c(30, 10, 20, NA), c = c(1, 2, 3, NA))
  expect_identical(msgm_data(table)$values, expected)
  table$c <- matrix(1:8, 4)
  expect_refusal(msgm_data(table), "one column of numbers")
})

test_that("column ranges agree with range() at every length", {
  withr::local_seed(1)
  columns <- lapply(1:40, function(n) sample(c(rnorm(n), NA, NaN)))
  expect_identical(cpp_column_ranges(columns), vapply(columns, range, c(0, 0), na.rm = TRUE))
})
