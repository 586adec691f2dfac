times_of <- function(time, ...) msgm_data(gauge_table(time = time), ...)$time
utc <- function(text) as.POSIXct(text, tz = "UTC")

test_that("ISO forms give the same times", {
  expected <- utc("2024-01-31 23:30") + 900 * 0:3
  formats <- c(
    "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%dT%H:%M:%S.000+00:00",
    "%Y%m%dT%H%M%S", " %Y/%m/%d %H:%M:%S UTC ", "%Y%m%d%H%M", "%d.%m.%Y %H:%M", "%m/%d/%Y %H:%M"
  )
  for (format in formats) expect_identical(times_of(format(expected, format)), expected)
  expect_identical(times_of(format(expected - 12600, "%Y-%m-%dT%H:%M-0330")), expected)
  expect_identical(times_of(c("2024-01-31 23:30", "2024-01-31 23:45", "2024-02-01")), expected[1:3])
  dates <- as.Date("2024-01-30") + 0:3
  expect_identical(times_of(as.integer(format(dates, "%Y%m%d"))), dates)
  expect_identical(times_of(factor(dates)), dates)
  expect_identical(times_of(paste0(dates, "T00:00:00+02:00")), dates)
  months <- as.Date(c("2023-12-01", "2024-01-01"))
  expect_identical(times_of(c("2023-12", "2024-01")), months)
  expect_identical(times_of(c(202312, 202401)), months)
})

test_that("times may be spread over columns", {
  split <- data.frame(Date = "2024-01-31", Time = c("9:00", "10:00"), a = 1:2)
  expect_identical(msgm_data(split)$time, utc("2024-01-31 09:00") + c(0, 3600))
  data <- msgm_data(data.frame(year = 2023:2024, month = c(12, 1), a = 1:2))
  expect_identical(data$time, as.Date(c("2023-12-01", "2024-01-01")))
  expect_identical(data$sites, "a")
})

test_that("ambiguous and invalid dates are errors", {
  expect_refusal(times_of(c("01/01/2024", "01/02/2024", "01/03/2024")), "ambiguous.*01/02/2024")
  expect_refusal(times_of(c("2023-02-28", "2023-02-29")), "\"2023-02-29\" in row 2")
  expect_refusal(times_of(c("2023-02-27", "2023-02-28 noon")), "in row 2")
  expect_refusal(times_of(c("01/02/24", "02/02/24")), "rows 1, 2")
  expect_refusal(times_of(c("2024-01-01T01:00+01:00", "2024-01-01T02:00")), "UTC offset")
  expect_message(times_of(45000 + 0:3), "spreadsheet")
})

test_that("absent times are gaps", {
  data <- msgm_data(gauge_table()[-c(2, 10:12), ])
  expected <- gauge_values()
  expected[c(2, 10:12), ] <- NA
  expect_identical(data$values, expected)
  expect_identical(data$time, as.Date(gauge_table()$time))
  expect_identical(data$rows, (1:30)[-c(2, 10:12)])
  expect_identical(times_of(c(1L, 2L, 4L, 6L)), 1:6)
  expect_equal(times_of(c(0.1, 0.2, 0.3, 0.6)), 1:6 / 10)
  expect_length(times_of(round(2000 + (0:599)[-5] / 12, 3)), 600)
})

test_that("months, quarters and years are regular", {
  firsts <- seq(as.Date("2023-11-01"), by = "month", length.out = 40)
  every <- function(months) firsts[seq(1, 40, months)]
  for (all in list(firsts, firsts - 1, firsts + 14, every(3), every(12))) {
    n <- length(all)
    data <- msgm_data(gauge_table(time = all[-c(if (n > 4) 3, n)]))
    expect_identical(c(data$time, future_times(data, 1)), all)
  }
  expect_identical(step_label(data), "1 year")
  middles <- utc(format(firsts[-40])) + as.double(diff(firsts)) * 43200
  expect_identical(times_of(middles), middles)
  expect_identical(step_label(msgm_data(gauge_table(time = firsts[1] + 30 * 0:3))), "30 days")
})

test_that("clock changes are regular", {
  for (start in c("2024-03-30", "2024-10-26")) {
    first <- as.POSIXct(start, tz = "Europe/Berlin")
    hours <- first + 3600 * 0:59
    expect_identical(times_of(hours[-5]), hours)
    expect_equal(as.double(times_of(format(hours, "%Y-%m-%dT%H:%M%z"))), as.double(hours))
    days <- as.POSIXct(format(as.Date(start) + -3:4), tz = "Europe/Berlin")
    expect_identical(times_of(days[-6]), days)
    expect_identical(future_times(msgm_data(gauge_table(time = days[1:3])), 5), days[4:8])
    shifts <- as.POSIXct(paste(rep(as.Date(start) + 0:2, each = 2), c("06:00", "18:00")),
      tz = "Europe/Berlin"
    )
    expect_identical(times_of(shifts[-4]), shifts)
    expect_identical(time_labels(hours), format(hours, "%Y-%m-%d %H:%M:%S"))
    clock <- calendar_clock(msgm_data(gauge_table(time = hours[1:50])), extra = 10)
    expect_equal(round(clock$days * 24) %% 24, as.POSIXlt(hours)$hour)
    expect_equal(clock$step_days, 1 / 24)
  }
  expect_refusal(times_of(format(hours, "%Y-%m-%d %H:%M")), "rows 27, 28.*clocks went back")
})

test_that("irregular, missing and repeated times name their rows", {
  time <- utc("2024-01-01") + 900 * 0:19
  expect_refusal(times_of(replace(time, 6, time[6] + 300)), "15 minutes, but not in row 6 ")
  expect_refusal(times_of(replace(time, 1, time[1] + 7)), "not in row 1 ")
  expect_refusal(times_of(replace(time, 6, NA)), "missing in row 6")
  expect_refusal(times_of(replace(time, 6, time[2])), "repeated in rows 2, 6")
  expect_refusal(times_of(replace(time, 20, utc("2204-01-01"))), "longest gap.*2204")
  expect_refusal(times_of(c(1, 2, Inf)), "row 3")
  months <- seq(as.Date("2023-01-01"), by = "month", length.out = 12)
  expect_refusal(times_of(replace(months, 4, months[4] + 10)), "1 month, but not in row 4 ")
})

test_that("a step averages to the start of each interval", {
  table <- data.frame(time = utc("2024-01-01") + c(10, 70, 70, 3700, 11000), a = c(1, 2, 6, NA, 5))
  data <- msgm_data(table, step = "1 hour")
  expect_identical(data$values[, "a"], c(3, NA, NA, 5))
  expect_identical(data$time, utc("2024-01-01") + 3600 * 0:3)
  expect_identical(data$rows, c(1L, 1L, 1L, 2L, 4L))
  expect_identical(msgm_data(table, step = as.difftime(60, units = "mins"))$values, data$values)
  daily <- gauge_table(60)
  monthly <- msgm_data(as_long_table(daily), step = "Month")
  expect_equal(monthly$values[, "b"], c(mean(daily$b[1:31]), mean(daily$b[32:60])))
  expect_identical(times_of(daily$time[3:10], step = "week"), as.Date("2024-01-01") + c(0, 7))
  expect_identical(msgm_data(1:6, step = 3)$values[, 1], c(2, 5))
  expect_refusal(msgm_data(daily, step = "fortnight"), "such as")
  expect_refusal(msgm_data(daily, step = 2), "have a unit")
  expect_refusal(msgm_data(daily, step = "6 hours"), "whole days")
})

test_that("steps are described in sensible units", {
  data <- msgm_data(gauge_table(time = utc("2024-01-01") + 900 * 0:3))
  expect_identical(step_label(data), "15 minutes")
  expect_identical(step_duration(data, c(1, 2.5)), as.difftime(c(15, 37.5), units = "mins"))
  plain <- msgm_data(1:3)
  expect_identical(step_label(plain), "1 step")
  expect_identical(future_times(plain, 2), 4:5)
  expect_null(step_duration(plain, 1))
  expect_null(calendar_clock(plain))
  expect_null(time_labels(plain$time))
  expect_identical(time_labels(c(1e5, 2e5)), c("100000", "200000"))
})
