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
  expect_refusal(times_of(c("01/02/24", "02/02/24")), "ambiguous.*01/02/24")
  expect_refusal(times_of(c("2024-01-01T01:00+01:00", "2024-01-01T02:00")), "UTC offset")
  expect_refusal(times_of(sprintf("2021-%02d", 1:52)), "valid dates")
  expect_refusal(times_of(paste("May", 1:9)), "valid dates")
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

test_that("two-digit years, month names and packed numbers are read", {
  days <- as.Date("2014-03-25") + 0:39
  months <- month.abb[as.POSIXlt(days)$mon + 1]
  forms <- list(
    format(days, "%m/%d/%y"), format(days, "%d.%m.%y"), format(days, "%y-%m-%d"),
    paste0(format(days, "%d-"), months, "-14"), paste0(format(days, "%d"), toupper(months), "2014"),
    paste(month.name[as.POSIXlt(days)$mon + 1], format(days, "%d, %Y")),
    as.double(format(days, "%Y%j"))
  )
  for (form in forms) expect_identical(times_of(form), days)
  firsts <- seq(as.Date("1958-08-01"), by = "month", length.out = 200)
  forms <- list(
    as.double(format(firsts, "%Y.%m")), format(firsts, "%m/%Y"),
    paste0(month.abb[as.POSIXlt(firsts)$mon + 1], format(firsts, "-%y"))
  )
  for (form in forms) expect_identical(times_of(form), firsts)
  noon <- c("06/30/21 11:00:00 AM", "06/30/21 12:00:00 PM", "07/01/21 12:00:00 AM")
  expect_identical(times_of(noon), utc("2021-06-30 11:00") + 3600 * 0:13)
  expect_identical(times_of(c(2024013123, 2024013124)), utc("2024-01-31 23:00") + c(0, 3600))
  for (bad in c("22:01:75", "22:61", "24:30", "13:00 PM", "22:00+25:00")) {
    expect_refusal(times_of(paste("2024-01-01", c("21:00", bad))), "in row 2")
  }
  expect_identical(quietly(data.frame(date = 41723 + 0:39, a = 0.5))$time, days)
  expect_identical(quietly(data.frame(TIMESTAMP = 41723 + 0:39, a = 0.5))$time, days)
  expect_refusal(times_of(c(2023364, 2023365, 2023366)), "in row 3")
})

test_that("English month names are read in any locale", {
  suppressWarnings(withr::local_locale(c(LC_TIME = "de_DE.UTF-8")))
  locale <- Sys.getlocale("LC_TIME")
  expect_identical(times_of(c("31 May 2024", "1 Jun 2024")), as.Date("2024-05-31") + 0:1)
  expect_identical(Sys.getlocale("LC_TIME"), locale)
})

test_that("each hint for ambiguous dates gives its reading, for new data too", {
  y <- gauge_table(time = c("01/01/2024", "01/02/2024", "01/03/2024"))
  expect_identical(follow_hint(y)$time, as.Date(c("2024-01-01", "2024-02-01", "2024-03-01")))
  daily <- follow_hint(y, hint = 2)
  expect_identical(daily$time, as.Date("2024-01-01") + 0:2)
  expect_identical(conform_data(y[2, ], daily)$time, daily$time[2])
})

test_that("the time may be in the columns that loggers, agencies and spreadsheets write", {
  time <- utc("2023-12-30 21:00") + 1800 * 0:99
  at <- as.POSIXlt(time)
  day <- as.Date(time)
  year <- at$year + 1900
  seconds <- as.double(time) %% 86400
  layouts <- list(
    list(YEAR = at$year + 1900, MO = at$mon + 1, DY = at$mday, HR = at$hour, MN = at$min),
    list(YY = at$year + 1900, MM = at$mon + 1, DD = at$mday, hh = at$hour, mm = at$min),
    list(Year = at$year + 1900, DOY = at$yday + 1, Hour = 100 * at$hour + at$min),
    list(year = year, month = month.abb[at$mon + 1], day = at$mday, time = format(time, "%R")),
    list(Date = day, Hour = seconds / 3600),
    list(Datum = format(day, "%d.%m.%Y"), Uhrzeit = format(time, "%R")),
    list(Date = utc(format(day)), Time = utc("1899-12-31") + seconds - 1e-5),
    list(Date = day, Time = as.difftime(seconds, units = "secs")),
    list(Date = as.double(day - as.Date("1899-12-30")), Time = round(seconds / 86400, 6)),
    list(Year = year, Month = at$mon + 1, Date = day, Timestamp = time, unix = unclass(time))
  )
  for (layout in layouts) {
    data <- quietly(data.frame(layout, gauge_table(100)[-1]))
    expect_identical(data[c("time", "sites")], list(time = time, sites = c("a", "b", "c")))
  }
  y <- data.frame(p = at$year + 1900, q = at$mon + 1, r = at$mday, s = at$hour, u = at$min, a = 0.5)
  data <- msgm_data(y, time = c("p", "q", "r", "s", "u"))
  expect_identical(conform_data(y, data)$time, time)
  y <- data.frame(Date = day, Time = format(time, "%R"), a = 0.5)
  expect_identical(follow_hint(y, time = "Date")$time, time)
  weeks <- data.frame(year = rep(2022:2023, each = 5), week = 1:5, a = 0.5)
  expect_refusal(quietly(weeks), "\"week\" differs.*into dates")
})

test_that("a column of time zones is used", {
  time <- utc("2023-11-05 02:00") + 3600 * 0:29
  zones <- rep(c("America/New_York", "America/Denver", "UTC"), each = 30)
  shown <- function(format) unname(mapply(base::format, rep(time, 3), format, tz = zones))
  long <- as_long_table(gauge_table(time = time))
  long$time <- shown("%Y-%m-%d %H:%M")
  for (zone in list(shown("%Z"), shown("%z"), as.double(shown("%z")) / 100)) {
    expect_identical(quietly(cbind(long, tz_cd = zone)), msgm_data(gauge_table(time = time)))
  }
  later <- rep(1:30 > 10, 3)
  expect_identical(quietly(cbind(long, timezone = zones)[later, ])$time, time[11:30])
  expect_refusal(quietly(cbind(long, tz = rep(c("EST", "XYZ"), 45))), "XYZ.*rows 2, 4")
  long$time <- time
  expect_refusal(quietly(cbind(long, tz = zones)), "zone differs")
})

test_that("days follow the local clock, across offsets and skipped hours", {
  stamps <- sprintf("2024-06-%02dT%02d:00-09:30", rep(1:2, each = 24), 0:23)
  y <- data.frame(time = stamps, a = 0:47)
  daily <- msgm_data(y, step = "day")
  expect_identical(c(daily$values), c(11.5, 35.5))
  expect_identical(daily$time, as.Date("2024-06-01") + 0:1)
  expect_identical(conform_data(y, daily), daily)
  expect_identical(c(msgm_data(y, step = "12 hours")$values), 5.5 + 12 * 0:3)
  mornings <- c("2024-03-30 08:00+01:00", "2024-03-31 08:00+02:00", "2024-04-01 08:00+02:00")
  expect_identical(times_of(mornings), as.Date("2024-03-30") + 0:2)
  paris <- c("2024-03-30", "Europe/Paris", "2 hours")
  for (case in list(paris, c("2023-09-01", "America/Santiago", "day"))) {
    y <- gauge_table(time = as.POSIXct(case[1], case[2]) + 3600 * 0:118)
    data <- msgm_data(y, step = case[3])
    width <- parse_step(case[3])$size / 3600
    expect_equal(sort(tabulate(data$rows)), c(width - 1, rep(width, 120 / width - 1)))
    expect_equal(steps_after(data$time[1], data$time, data$step), seq_along(data$time) - 1)
    skipped <- which.min(tabulate(data$rows))
    expect_identical(shift_time(data$time[skipped], 1, data$step), data$time[skipped + 1])
  }
})

test_that("records at 10 Hz keep their step, their bins and their labels", {
  y <- data.frame(time = sprintf("2025-05-05 12:00:%04.1f", 0:599 / 10), a = 0:599)
  expect_identical(c(msgm_data(y, step = "0.3 sec")$values), 1 + 3 * 0:199)
  data <- msgm_data(y)
  expect_identical(step_label(data), "0.1 seconds")
  expect_identical(time_labels(data$time), paste0(y$time, "00"))
})

test_that("sites stamped at other hours, or a little early, are explained and then aligned", {
  shifted <- function(step, by) {
    long <- as_long_table(gauge_table(time = utc("2024-01-01") + step * 0:29))
    long$time <- long$time + rep(by, each = 30)
    long
  }
  cases <- list(
    shifted(86400, c(0, 7, 7) * 3600), shifted(86400, c(0, 12, 0) * 3600),
    shifted(3600, c(-60, 0, 0)), shifted(900, c(0, -1, 2)), shifted(3600, c(0, -60, -120)),
    shifted(7 * 86400, c(0, 86400, 0))
  )
  for (long in cases) {
    expect_refusal(msgm_data(long), "offset")
    expect_identical(follow_hint(long)$values, gauge_values())
    wide <- reshape(long, direction = "wide", idvar = "time", timevar = "site")
    expect_identical(unname(follow_hint(wide)$values), unname(gauge_values()))
  }
  numbered <- transform(as_long_table(gauge_table(time = 10 * 1:30)), time = time + (site == "b"))
  expect_identical(follow_hint(numbered)$values, gauge_values())
  expect_identical(step_label(follow_hint(cases[[2]], hint = 2)), "12 hours")
  expect_message(msgm_data(cases[[3]], step = "hour"), "early stamps")
  jittered <- gauge_table(time = utc("2024-01-01") + 600 * 0:29 + c(0, -1, 0, 0, 2, 0))
  expect_identical(follow_hint(jittered)$values, gauge_values())
  minutes <- data.frame(time = utc("2024-01-01") + 60 * 0:119, a = rep(1:2, each = 60))
  expect_identical(c(expect_silent(msgm_data(minutes, step = "hour"))$values), c(1, 2))
})

test_that("calendars without an even step are named, and their rows become steps", {
  month <- function(days) sprintf("2003-%02d-%02d", rep(1:12, each = length(days)), days)
  modis <- format(as.Date(rep(c("2002-01-01", "2003-01-01"), each = 23)) + 16 * 0:22)
  days <- cumsum(rep(c(31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31), 2))
  weeks <- 100 * rep(2001:2002, each = 52) + 1:52
  for (time in list(month(c(1, 16)), month(c(1, 11, 21)), month(1:30), modis, days, weeks)) {
    table <- gauge_table(time = time)
    data <- follow_hint(as_long_table(table[rev(seq_along(time)), ]))
    expect_identical(data$values, gauge_values(table))
    expect_identical(conform_data(table, data)$values, data$values)
  }
  expect_refusal(times_of(month(1:30)), "360-day")
  expect_identical(step_label(follow_hint(gauge_table(time = month(c(1, 16))[-5]))), "1 month")
  turns <- data.frame(time = month(c(1, 15)), site = c("a", "b"), value = 0.5)
  expect_identical(follow_hint(turns)$values, cbind(a = rep(0.5, 12), b = 0.5))
  no_leap <- gauge_table(70)[-60, ]
  expect_message(msgm_data(no_leap), "no-leap.*step = \"row\"")
  expect_identical(msgm_data(no_leap, step = "row")$values, gauge_values(no_leap))
  skip_if_not_installed("PCICt")
  time <- PCICt::as.PCICt(month(1:30), cal = "360")
  expect_refusal(msgm_data(cbind(a = sin(1:360)), time = time), "360-day")
})

test_that("numbers that join a year and a period invent no gaps", {
  days <- as.Date("2019-11-20") + 0:119
  packed <- function(form) as.double(format(days, form))
  for (date in lapply(c("%d%m%Y", "%m%d%Y"), packed)) {
    expect_identical(msgm_data(data.frame(date, a = 1))$time, days)
  }
  quarters <- 10 * rep(1991:2020, each = 4) + 1:4
  for (time in c(lapply(c("%Y.%j", "%y%j", "%y%m%d"), packed), list(quarters, quarters / 10))) {
    y <- gauge_table(time = time)
    expect_refusal(quietly(y), "join a year")
    expect_identical(follow_hint(y)$values, gauge_values(y))
  }
  shifts <- gauge_table(time = 60000 + c(1:40, 101:140))
  expect_equal(follow_hint(shifts, hint = 2)$time, 60001:60140)
  expect_length(times_of(60000 + c(1:80, 101:180)), 180)
})
