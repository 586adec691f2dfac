test_that("one cell of text does not hand the value to another column", {
  long <- cbind(named_long(c("date", "site", "nitrate")), qc_flag = 1:2, censored = FALSE)
  expect_message(data <- msgm_data(long), "\"nitrate\" for the value")
  expect_gauges(data)
  long$nitrate[40] <- "lost"
  expect_refusal(quietly(long), "\"b\" has \"lost\" in row 40")
  long$oxygen <- 8.5
  expect_refusal(quietly(long), "choices are \"nitrate\", \"oxygen\"")
  long$nitrate[40] <- gauge_table()$b[10]
  expect_gauges(follow_hint(long))
  expect_silent(msgm_data(long, time = "date", site = "site", value = "nitrate"))
})

test_that("station numbers and packed dates are not sites", {
  for (name in c("site_no", "STATION_NUMBER", "STN", "well", "id")) {
    long <- named_long(c("MESS_DATUM", name, "q"), c(260, 1641500, 7))
    long$MESS_DATUM <- as.integer(gsub("-", "", long$MESS_DATUM))
    data <- quietly(long)
    expect_identical(data$sites, c("260", "1641500", "7"))
    expect_identical(data$time, msgm_data(gauge_table())$time)
    expect_gauges(data)
  }
  wide <- data.frame(time = 1:4, well = c(3, 3, 4, 5), gauge = c(7, 7, 7, 8))
  expect_identical(msgm_data(wide)$sites, c("well", "gauge"))
})

test_that("readings that could pass for packed dates stay readings", {
  withr::local_seed(1)
  y <- data.frame(pascals = 200100 + sample(12, 60, TRUE), head = 1800 + sample(12, 60, TRUE) / 100)
  expect_identical(msgm_data(y)$values, as.matrix(y))
  y$period <- rep(1991:1995, each = 12) + 1:12 / 100
  expect_identical(step_label(msgm_data(y)), "1 month")
  knmi <- data.frame(X..STN = 260, YYYYMMDD = 20240101, HH = 1:24, TG = 5)
  expect_identical(msgm_data(knmi)$time, as.POSIXct("2024-01-01", "UTC") + 3600 * 1:24)
})

test_that("the hints offer the variable, not what describes its sites", {
  long <- cbind(elevation = rep(1:3 * 10, each = 30), named_long(c("date", "site", "rain")))
  expect_gauges(follow_hint(long))
  expect_gauges(follow_hint(setNames(long, c("elevation", "date", "Ort", "rain"))))
})

test_that("a column that tells repeated rows apart is named, and never averaged across", {
  tables <- list(
    named_long(c("date", "API", "oil"), c(4201, 4202, 4203)), named_long(c("date", "Pegel", "W")),
    cbind(named_long(c("date", "grdc_no", "q"), 1:3), area = rep(c(5.5, 7, 9), each = 30)),
    cbind(named_long(c("date", "parameter", "result")), site = "weir"),
    cbind(named_long(c("date", "depth", "value"), c(0.5, 1, 2)), site = "lake")
  )
  for (long in tables) {
    expect_refusal(quietly(long, step = "week"), paste0("\"", names(long)[2], "\""))
    expect_gauges(follow_hint(long))
    expect_gauges(follow_hint(long, step = "day"))
  }
  twice <- rbind(tables[[1]], transform(tables[[1]], oil = oil + 2))
  expect_equal(unname(follow_hint(twice, step = "day")$values), unname(gauge_values()) + 1)
})

test_that("series at different hours are not averaged together either", {
  long <- cbind(named_long(c("time", "parameter", "result")), site = "weir")
  long$time <- paste0(long$time, " 0", rep(1:3, each = 30), ":00")
  expect_gauges(follow_hint(long, step = "day"))
  expect_gauges(follow_hint(setNames(long[1:3], c("time", "Pegel", "W")), step = "day"))
  expect_gauges(follow_hint(data.frame(long[1], API = rep(1:3, each = 30), long[3]), step = "day"))
})

test_that("true repeats may be averaged, whatever numbers their samples have", {
  long <- as_long_table(gauge_table())
  twice <- rbind(transform(long, value = value - 1), transform(long, value = value + 1))
  expect_gauges(follow_hint(cbind(twice, sample_id = paste0("s", 1:180))))
  expect_gauges(follow_hint(gauge_table()[c(1:30, 5:9), ]))
})

test_that("a site may be named by several columns, in its coordinates too", {
  long <- named_long(c("Date", "Site.Num", "pm"), c(1, 2, 1))
  long$County <- rep(c(5, 5, 9), each = 30)
  expect_identical(follow_hint(long, value = "pm")$sites, c("1_5", "2_5", "1_9"))
  places <- data.frame(County = c(9, 5, 5), Site.Num = c(1, 2, 1), x = 3:1, y = 0)
  data <- msgm_data(long, places, site = c("County", "Site.Num"))
  expect_identical(data$coords[, "x"], c(`5_1` = 1, `5_2` = 2, `9_1` = 3))
  expect_gauges(conform_data(long, data))
  cells <- cbind(long[c(1, 3)], lon = long$County, lat = long$Site.Num)
  expect_identical(unname(follow_hint(cells)$coords), cbind(c(5, 5, 9), c(1, 2, 1)))
})

test_that("counters, calendar columns, flags and remarks are left out and named", {
  extras <- list(
    RECORD = c(0:9, 15:34), id = 30:1, Year = 2024, Month = 1, DOY = 1:30,
    a_flag = 0:1, Remarks = c("checked", ""), decimal_date = 2024 + 0:29 / 366, Weekday = "Mon"
  )
  for (name in names(extras)) {
    expect_message(data <- msgm_data(cbind(gauge_table(), extras[name])), name)
    expect_identical(data, msgm_data(gauge_table()))
  }
  for (first in list(list(`#` = 1:30), list(Scan = 101:130))) {
    expect_identical(quietly(cbind(first, gauge_table())), msgm_data(gauge_table()))
  }
  expect_message(msgm_data(cbind(gauge_table(), z = 1:30)), "\"z\" among the sites.*evenly")
  states <- cbind(gauge_table(), MO = c(1, 3, 2, 2, 5), MN = 4:5, QC = sin(1:30), Reno = 2:3)
  expect_identical(expect_silent(msgm_data(states))$sites, names(states)[-1])
  inputs <- cbind(gauge_table(), trend = 1:30, pump_status = 0:1, weekday = c(1, 1, 0))
  expect_identical(input_values(inputs, msgm_data(gauge_table())), gauge_values(inputs))
})

test_that("rows of units are not data", {
  logger <- list(c("TS", "m", "m", "m3 s-1"), c("", "Avg", "Avg", "Smp"))
  for (top in list(logger, list(c("20d", "14n", "14n", "14n")))) {
    y <- do.call(rbind, c(top, list(lapply(gauge_table(), as.character) |> list2DF())))
    expect_match(capture_messages(data <- msgm_data(y))[1], "looks like units")
    expect_gauges(data)
    expect_identical(data$units, top[[1]][-1])
  }
})

test_that("a row for each site is read so, or refused", {
  layers <- function(names) `colnames<-`(t(gauge_values()), names)
  months <- seq(as.Date("2001-01-01"), by = "month", length.out = 30)
  for (form in c("%Y-%m", "pr_%Y.%m.%d", "%Y%m", "%d/%m/%Y")) {
    table <- data.frame(gauge_sites(), layers(format(months, form)))
    data <- quietly(table, dates = if (startsWith(form, "%d")) "dmy")
    data$settings["dates"] <- list(NULL)
    expect_identical(data, msgm_data(gauge_table(time = months), gauge_sites()))
  }
  cells <- data.frame(gauge_sites()[-1], layers(paste0("tas_", 1:30)))
  expect_message(data <- msgm_data(cells), "rows for sites")
  expect_gauges(data)
  expect_identical(unname(data$coords[, "x"]), gauge_sites()$x)
  expect_gauges(quietly(as.matrix(cells)))
  expect_identical(quietly(layers(1991:2020)), msgm_data(gauge_table(time = 1991:2020)))
  expect_refusal(msgm_data(setNames(cells, c("x", "y", letters[1:15], LETTERS[1:15]))), "in rows")
  by_month <- data.frame(Year = 1:12, `colnames<-`(diag(12), month.abb))
  expect_refusal(msgm_data(by_month), "months")
  stations <- `colnames<-`(gauge_values(), 200101:200103)
  expect_identical(msgm_data(stations)$values, stations)
})

test_that("spellings of one name are one site, unless both are read at once", {
  long <- named_long(c("time", "site", "value"), c("Old Mill", "b", "c"))
  for (other in c("Old\u00a0Mill", "OLD MILL", "Old  Mill", "Old Mill.")) {
    long$site[1:4] <- other
    expect_message(data <- msgm_data(long), "spelling of \"Old Mill\"")
    expect_identical(data$sites, c("Old Mill", "b", "c"))
    expect_gauges(data)
  }
  long$site[1:4] <- c("<b>Old Mill</b>", rep("Old Mill", 3))
  expect_message(msgm_data(long), "spelling of \"<b>Old Mill</b>\", found in one row")
  both <- named_long(c("time", "site", "value"), c("a", "A", "c"))
  expect_message(data <- msgm_data(both), "look alike.*\"a\", \"A\"")
  expect_gauges(data)
})

test_that("a decimal comma in the options changes no name or step", {
  withr::local_options(OutDec = ",")
  data <- msgm_data(data.frame(time = 1:2 / 2, site = 1.5, value = 3:4))
  expect_identical(c(data$sites, step_label(data)), c("1.5", "0.5 time units"))
  expect_identical(msgm_data(data.frame(a = 1:2 / 4))$values, cbind(a = 1:2 / 4))
})

test_that("braces and quotes in names stay text in messages and hints", {
  long <- cbind(named_long(c("date", "{stop()} \"x\"", "{v}")), `{w}` = 0.5)
  expect_identical(follow_hint(long)$settings$site, "{stop()} \"x\"")
  expect_gauges(follow_hint(setNames(long, c("date", "site", "{v}", "{w}"))))
})

test_that("saved row numbers are not a variable of a long table", {
  expect_gauges(quietly(cbind(X = 1:90, named_long(c("date", "site", "level")))))
})

test_that("site numbers that count up within each time are named, and not averaged across", {
  long <- data.frame(date = rep(1:3, each = 30), API = 1:30, oil = sin(1:90), gas = cos(1:90))
  expect_refusal(quietly(long, step = 1), "\"API\" differs")
  expect_identical(unname(follow_hint(long)$values), matrix(long$oil, 3, byrow = TRUE))
})

test_that("an empty column of sites is named", {
  expect_refusal(quietly(named_long(c("date", "site", "level"), rep(NA, 3))), "site is missing")
})

test_that("a matrix may hold the parts of its dates, and a counter", {
  y <- cbind(RECORD = 1:30, Jahr = 2024, Monat = 1, Tag = 1:30, gauge_values())
  expect_identical(quietly(y), msgm_data(gauge_table()))
})

test_that("parts of the calendar and counters are known by how they move, under any name", {
  days <- as.POSIXlt(as.Date("2019-11-20") + 0:119)
  y <- gauge_table(time = as.Date(days))
  parts <- data.frame(Y = days$year + 1900, M = days$mon + 1, D = days$mday)
  extras <- c(parts, list(KW = as.integer(format(days, "%V")), dow = days$wday, seq = 10 * 1:120))
  for (name in names(extras)) {
    expect_message(data <- msgm_data(cbind(extras[name], y)), paste0("Left out \"", name))
    expect_identical(data, msgm_data(y))
    expect_identical(quietly(cbind(extras[name], y)[120:1, ])$values, data$values)
  }
  expect_identical(quietly(cbind(parts, y[-1])), msgm_data(y))
  seconds <- 1.6e9 + 3600 * c(1:50, 61:130)
  expect_identical(follow_hint(cbind(ts = seconds, y[-1]))$rows, c(1:50, 61:130))
  long <- setNames(as_long_table(gauge_table(time = 1:30)), c("Tag", "Nr", "q"))[c(2, 1, 3)]
  long$Nr <- rep(c(260, 7, 391), each = 30)
  expect_gauges(follow_hint(long))
  long$Nr <- rep(11:13, each = 30)
  expect_gauges(follow_hint(long[order(long$Tag), ]))
})

test_that("whole readings are not taken for counters", {
  withr::local_seed(1)
  for (i in 1:30) {
    n <- sample(20:200, 1)
    y <- data.frame(
      stage = round(cumsum(rnorm(n, 0, 0.4))), tips = cumsum(rpois(n, 0.3)), rain = rpois(n, 0.2),
      pump = rep_len(rep(0:1, each = sample(12, 1)), n), count = rpois(n, 9)
    )[sample(5)]
    expect_identical(expect_silent(msgm_data(y))$sites, names(y))
  }
  head <- cbind(head = rep(2000:2001, c(9, 21)), gauge_table())
  expect_identical(expect_silent(msgm_data(head))$sites, c("head", "a", "b", "c"))
})

test_that("cells in rows and hours in columns are not taken for sites and steps", {
  expect_gauges(quietly(data.frame(cell = 1:3, t(gauge_values()))))
  periods <- function(time, names) {
    msgm_data(data.frame(time, `colnames<-`(matrix(sin(1:(5 * length(names))), 5), names)))
  }
  days <- gauge_table(5)[1]
  expect_refusal(periods(days, sprintf("%02d:00", 1:24)), "hours, not sites")
  expect_refusal(periods(days, sprintf("H%02d", 1:24)), "hours, not sites")
  expect_refusal(periods(list(Year = 2001:2005), paste0("M", 1:12)), "not sites")
  expect_refusal(periods(list(Year = 2001, Month = 1:5), paste0("D", 1:31)), "not sites")
  for (names in list(paste0("M", 1:12), paste0("D", 1:31), paste0("H", 1:24), paste0("H", 10:49))) {
    expect_identical(periods(days, names)$sites, names)
  }
})
