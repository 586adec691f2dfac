test_that("tables saved in any mix of the usual ways are read, or their hint reads them", {
  withr::local_seed(1)
  for (i in 1:80) {
    export <- random_export()
    data <- tryCatch(quietly(export$table), rlang_error = function(e) follow_hint(export$table))
    expect_identical(exported_values(data, export), export$values)
  }
})

test_that("a saved table of sites is not transposed, whatever its layers are called", {
  months <- seq(as.Date("2001-01-01"), by = "month", length.out = 30)
  expected <- msgm_data(gauge_table(time = months), gauge_sites())
  for (form in c("X%Y.%m.%d", "pr_%Y_%m", "tas_%Y%m")) {
    layers <- `colnames<-`(t(gauge_values()), format(months, form))
    saved <- data.frame(X = 1:3, gauge_sites(), elevation = c(5, 80, 12), layers)
    expect_match(capture_messages(data <- msgm_data(saved)), "Left out \"elevation\"", all = FALSE)
    expect_identical(data, expected)
  }
})

test_that("a counter is found in shuffled rows, in text and beside empty rows", {
  withr::local_seed(1)
  y <- cbind(Scan = 101:130, gauge_table())
  for (table in list(y[sample(30), ], list2DF(lapply(y, as.character)), rbind(y, NA))) {
    expect_gauges(quietly(table))
  }
})

test_that("a meter that rises evenly but starts late is a site", {
  y <- cbind(meter = c(NA, NA, 3:30), gauge_table())
  expect_identical(expect_silent(msgm_data(y))$sites, c("meter", "a", "b", "c"))
})

test_that("a weekday before a date, or 1899 before a time of day, changes no time", {
  days <- as.Date("2024-01-01") + 0:29
  weekdays <- rep_len(c("Mon", "Tuesday", "Wed.", "Thu,", "FRI", "Sat", "Sunday,"), 30)
  expect_identical(msgm_data(gauge_table(time = paste(weekdays, days)))$time, days)
  y <- data.frame(Date = "2024-01-01", Time = sprintf("1899-12-31 %02d:30:00", 0:5), a = sin(1:6))
  expect_identical(msgm_data(y)$time, as.POSIXct("2024-01-01 00:30", "UTC") + 3600 * 0:5)
})

test_that("zones may be half hours, and one that is not known is named", {
  y <- gauge_table(time = sprintf("2018-03-31 %02d:30", c(0:2, 2:4)))
  expected <- as.POSIXct("2018-03-30 14:00", "UTC") + 3600 * 0:5
  for (zones in list(c(10.5, 9.5), c("ACDT", "ACST"), c("+1030", "UTC+9:30"))) {
    expect_identical(msgm_data(cbind(y, tz = rep(zones, each = 3)))$time, expected)
  }
  y$time <- paste(y$time, "IST")
  expect_refusal(msgm_data(y), "00:30 IST.*time zone as an offset")
})

test_that("months saved as rounded years keep their step over a long record", {
  for (digits in 3:4) {
    data <- msgm_data(gauge_table(time = round(1950 + 0:719 / 12, digits))[-100, ])
    expect_identical(data$rows, c(1:99, 101:720))
    expect_equal(data$step$size, 1 / 12, tolerance = 1e-4)
  }
})

test_that("a hexadecimal status code is not a reading", {
  y <- gauge_table()
  y$b[4] <- "0x1A"
  expect_refusal(quietly(y), "\"b\" has \"0x1A\" in row 4")
})

test_that("the sites of the record must share a UTM zone, but not its band", {
  sites <- setNames(rbind(gauge_sites(), list("d", 1, 1)), c("site", "Easting", "Northing"))
  located <- function(...) msgm_data(gauge_table(), cbind(sites, ...))
  expected <- msgm_data(gauge_table(), gauge_sites())
  expect_identical(located(utm_zone = c("32T", "32U", "32U", "33U")), expected)
  expect_identical(located(zone = c(1, 2, 5, 5)), expected)
  expect_refusal(located(Zone = c(54, 55)), "one UTM zone, not 54, 55")
  expect_refusal(located(UTMZone = c("36N", "36S")), "one UTM zone")
})

test_that("of two columns that could name the sites, the first is not taken on trust", {
  sites <- cbind(downstream = c("b", "c", "a"), setNames(gauge_sites(), c("Pegel", "x", "y")))
  expect_refusal(msgm_data(gauge_table(), sites), "\"downstream\", \"Pegel\" each could")
  expected <- msgm_data(gauge_table(), gauge_sites())
  expect_identical(msgm_data(gauge_table(), cbind(sites[-1], label = sites$Pegel)), expected)
  names(sites)[2] <- "site"
  expect_identical(msgm_data(gauge_table(), sites), expected)
})

test_that("steps and parts of dates are found in any column and order of rows", {
  withr::local_seed(1)
  y <- data.frame(gauge_values(), t = 1:30)
  expect_gauges(quietly(y[sample(30), ]))
  y$t <- round(rnorm(30, 12, 4))
  expect_identical(msgm_data(y)$sites, names(y))
  parts <- cbind(gauge_values()[, 1, drop = FALSE], Y = 2024, M = 1, D = 1:30)
  expect_identical(quietly(parts), msgm_data(gauge_table()[1:2]))
})

test_that("a lone new row keeps its hour", {
  clocks <- list(list(YYYYMMDD = 20240101, HH = 0:23), list(Y = 2024, M = 1, D = 1, Hour = 0:23))
  for (clock in clocks) {
    y <- data.frame(clock, gauge_table(24)[-1])
    new <- conform_data(y[22, ], msgm_data(y[1:20, ]))
    expect_identical(new$time, as.POSIXct("2024-01-01 21:00", "UTC"))
  }
})
