with_b <- function(rows, value, table = gauge_table()) `[<-`(table, rows, "b", value)

test_that("text, infinities and codes are errors that name the site and row", {
  expect_refusal(msgm_data(with_b(7, ">0.5")), "\"b\" has \">0.5\" in row 7")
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

test_that("each site's extremes agree with a sort, at every length and in either layout", {
  withr::local_seed(1)
  columns <- lapply(8:207, function(n) sample(c(1:8, round(4 * rt(n - 8, 2)), -50, NA, NaN)))
  sites <- rep(1:200, lengths(columns))
  for (codes in list(-50, double())) {
    expected <- vapply(columns, function(x) {
      distinct <- sort(setdiff(x, codes))
      spans <- diff(distinct[c(1, 4, length(distinct) - c(3, 0))])
      c(range(distinct), max(spans[-2]) > spans[2])
    }, double(3))
    expect_setequal(expected[3, ], 0:1)
    expect_identical(cpp_site_extremes(columns, integer(), 200, codes), expected)
    expect_identical(cpp_site_extremes(list(unlist(columns)), sites, 200, codes), expected)
  }
})

test_that("any repeated value far from the rest is named, and the hints work", {
  for (code in c(-28316.82, -6999, 7999, -888, -200, 4444.4, -37)) {
    y <- with_b(c(7, 8, 20), code)
    expect_refusal(msgm_data(y), "declared.*\"b\" has .* in rows 7, 8, 20")
    expect_identical(follow_hint(y)$values, gauge_values(with_b(c(7, 8, 20), NA)))
    expect_identical(follow_hint(y, hint = 2)$values, gauge_values(y))
  }
  y <- with_b(3:6, c(-4321, -4321, 8765, 8765), `[<-`(gauge_table(), 1:20, "c", -5e5))
  expect_identical(colSums(is.na(follow_hint(as_long_table(y))$values)), c(a = 0, b = 4, c = 20))
})

test_that("codes are found among few distinct readings, and when there are many of them", {
  rain <- with_b(1:30, c(0, 0, 1, 0, 3))
  for (code in c(-4321, 55555)) {
    expect_identical(which(is.na(follow_hint(with_b(7:8, code, rain))$values)), 37:38)
  }
  expect_identical(which(is.na(follow_hint(with_b(1:10, -1111 * 1:5))$values)), 31:40)
})

test_that("shut-ins, lone spikes, floods and switches are readings", {
  withr::local_seed(1)
  floods <- round(exp(rnorm(2000, 0, 2.5)), 1)
  real <- list(
    c(0, 0, 0, 5000 + rnorm(99)), c(1e6, rnorm(99)), c(floods, max(floods)), rep(c(0, 800), 50),
    c(rep(1:40 / 100, 3), rep(500 + 1:9 / 100, 3)),
    c(1:90 / 100, 300 * 1:8, 4000, 4000, 5200)
  )
  for (values in real) expect_identical(c(msgm_data(values)$values), values)
})

test_that("the hints for text give the clean table", {
  y <- with_b(7:8, c("Ice", "NAN"), `[<-`(gauge_table(), 2, "c", "#N/A"))
  expect_equal(follow_hint(y)$values, replace(gauge_values(), c(37, 38, 62), NA))
  y <- data.frame(time = 1:3, a = c("1,281", "806", "1,002,003.5"))
  expect_identical(c(follow_hint(y)$values), c(1281, 806, 1002003.5))
  expect_false(grepl("dec =", refusal_text(msgm_data(y))))
  lines <- c("time;a", "1;0,125", "2;12,5")
  expect_refusal(msgm_data(read.csv(text = lines, sep = ";")), "dec = \",\"")
  expect_identical(c(msgm_data(read.csv2(text = lines))$values), c(0.125, 12.5))
  expect_false(grepl("na =", refusal_text(msgm_data(with_b(7, "ND")))))
  expect_false(grepl("na =", refusal_text(msgm_data(with_b(7, "\uff11\uff12")))))
})

test_that("a logical column is refused, unless it is an input", {
  y <- data.frame(time = 1:3, a = 4:6, late = c(NA, TRUE, FALSE))
  expect_refusal(msgm_data(y), "\"late\" is logical.*guess_max")
  expect_refusal(msgm_data(y["late"]), "\"late\" is logical")
  pump <- data.frame(time = 1:3, pump = c(TRUE, FALSE, TRUE))
  expect_identical(input_values(pump, msgm_data(y[1:2])), cbind(pump = c(1, 0, 1)))
})

test_that("non-detects keep their limits, whatever the layout and order", {
  y <- with_b(c(7, 9), c("<0.5", "< 2e-1"), `[<-`(gauge_table(), 30, "a", "<3"))
  data <- msgm_data(y[30:1, ])
  limits <- data.frame(row = c(30L, 7L, 9L), column = c(1L, 2L, 2L), limit = c(3, 0.5, 0.2))
  expect_identical(data$limits, limits)
  expect_identical(which(is.na(data$values)), c(30L, 37L, 39L))
  expect_output(print(data), "Missing: +0%\nNon-detects: 3")
  expect_identical(msgm_data(as_long_table(y))$limits, limits)
  expect_identical(conform_data(y[c(1, 4, 3, 2)], msgm_data(gauge_table()))$limits, limits)
  other <- suppressMessages(conform_data(y[-(1:5), ], msgm_data(gauge_table()[c(1, 4, 3)])))
  expect_identical(other$limits, data.frame(row = c(2L, 4L), column = 2L, limit = c(0.5, 0.2)))
  expect_null(msgm_data(y, na = c("<0.5", "< 2e-1", "<3"))$limits)
  marked <- data.frame(time = 1:3, site = "a", remark_cd = c("", "<", NA), result = c(5, 0.1, 6))
  expect_identical(quietly(marked)$limits, data.frame(row = 2L, column = 1L, limit = 0.1))
})

test_that("a step of only non-detects is one, and elsewhere they count half", {
  y <- data.frame(time = 0:5, a = 1, b = c("<1", "<3", "<2", "5", "<4", NA))
  coarse <- msgm_data(y, step = 2)
  expect_identical(coarse$values[, "b"], c(NA, 3, NA))
  expect_identical(coarse$limits, data.frame(row = c(1L, 3L), column = 2L, limit = c(2, 4)))
  kept <- c("values", "limits")
  expect_identical(msgm_data(as_long_table(y), step = 2)[kept], coarse[kept])
  expect_identical(conform_data(msgm_data(y[6:1, ]), coarse)[kept], coarse[kept])
  expect_identical(msgm_data(y, step = 2, sum = "b")$limits$limit, c(4, 8))
})

test_that("sums count the readings of a full interval, and pass on unchanged", {
  hours <- as.POSIXct("2024-03-30", "Europe/Berlin") + 1800 * 0:141
  y <- data.frame(time = hours, level = 3, rain = c(2, NA))
  y$rain[c(1, 3)] <- c(NA, 25)
  data <- msgm_data(y, step = "day", sum = "rain")
  expect_identical(data$values, cbind(level = 3, rain = c(72, 46, 48)))
  long <- na.omit(as_long_table(y))
  expect_identical(msgm_data(long, step = "day", sum = "rain")$values, data$values)
  daily <- msgm_data(y[1:2], step = "day")
  expect_identical(arrange_like(data, daily, daily$settings), data)
  expect_identical(arrange_like(y, daily, list(step = "day", sum = "rain"))$values, data$values)
  weekly <- msgm_data(y[1:2], step = "week")
  expect_identical(arrange_like(data, weekly, weekly$settings)$values[, "rain"], 7 * c(59, 48))
  months <- data.frame(time = as.Date("2024-01-01") + 0:59, rain = 1)
  expect_identical(c(msgm_data(months, step = "month", sum = "rain")$values), c(31, 29))
  expect_identical(c(msgm_data(cbind(rain = 1:6), step = 3, sum = "rain")$values), c(6, 15))
  expect_refusal(msgm_data(y, step = "day", sum = "snow"), "no \"snow\"")
})

test_that("a list of wet days is not averaged as if it had every day", {
  withr::local_seed(1)
  rain <- data.frame(time = as.Date("2024-01-01") + 0:139, rain = pmax(rnorm(140), 0))
  weekly <- msgm_data(gauge_table(140), step = "week")
  expect_refusal(input_values(rain[rain$rain > 0, ], weekly), "only events")
  expect_refusal(msgm_data(rain[rain$rain > 0, ], step = "week", sum = "rain"), "only events")
  expect_equal(c(input_values(rain, weekly)), colMeans(matrix(rain$rain, 7)))
})

test_that("units are kept, and new data is converted to them or refused", {
  skip_if_not_installed("units")
  measured <- function(unit, scale = 1) {
    table <- gauge_table()
    table$b <- units::set_units(scale * table$b, unit, mode = "standard")
    table
  }
  data <- msgm_data(measured("m"))
  expect_identical(data$units, c(NA, "m", NA))
  expect_equal(conform_data(measured("cm", 100)[4:1], data), data)
  expect_equal(conform_data(msgm_data(measured("km", 0.001)), data), data)
  expect_identical(conform_data(gauge_table(), data), data)
  expect_refusal(conform_data(measured("kg"), data), "\"b\" must be in \"m\", not \"kg\"")
  long <- data.frame(time = format(data$time[1:2]), site = "b", value = c("<50", 70), unit = "cm")
  new <- suppressMessages(conform_data(long, data))
  expect_equal(c(new$limits$limit, new$values[[2, "b"]]), c(0.5, 0.7))
  long$unit[2] <- "mm"
  expect_refusal(quietly(long), "one unit.*\"b\"")
})
