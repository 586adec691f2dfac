test_that("a wide table becomes a matrix on its dates", {
  data <- msgm_data(gauge_table(), gauge_sites())
  expect_identical(data$values, gauge_values())
  expect_identical(data$time, as.Date("2024-01-01") + 0:29)
  expect_identical(data$rows, 1:30)
  expect_identical(data$coords["b", ], c(x = 10, y = 6))
  expect_output(print(data), "3 sites at 30 times.*2024-01-30, every 1 day.*planar")
})

test_that("arranged data passes through, and can gain coordinates", {
  data <- msgm_data(gauge_table())
  expect_identical(msgm_data(data), data)
  expect_identical(msgm_data(data, gauge_sites()), msgm_data(gauge_table(), gauge_sites()))
  expect_error(msgm_data(data, na = -1), "already arranged")
})

test_that("tibbles, data.tables and matrices give the same result", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  table <- gauge_table()
  data <- msgm_data(table)
  expect_identical(msgm_data(tibble::as_tibble(table)), data)
  expect_identical(msgm_data(data.table::as.data.table(table)), data)
  expect_identical(msgm_data(gauge_values(), time = table$time), data)
  expect_identical(msgm_data(`rownames<-`(gauge_values(), table$time)), data)
  expect_identical(msgm_data(data.frame(table[-1], row.names = table$time)), data)
  expect_equal(msgm_data(as.matrix(table)), data, tolerance = 1e-5)
  table$time <- data.table::as.IDate(table$time)
  expect_identical(msgm_data(table[-2, ])$time, table$time)
})

test_that("rows, columns and coordinates may come in any order", {
  withr::local_seed(1)
  order <- sample(30)
  data <- msgm_data(gauge_table()[order, c(4, 1, 2, 3)], gauge_sites()[c(2, 3, 1), ])
  expect_identical(data$values, gauge_values()[, c("c", "a", "b")])
  expect_identical(data$coords[, "x"], c(c = 20, a = 0, b = 10))
  rows <- as_input_rows(data$values, data)
  expect_identical(rows[, "a"], setNames(gauge_table()$a, gauge_table()$time)[order])
})

test_that("a long table equals the wide one", {
  withr::local_seed(1)
  long <- as_long_table(gauge_table())
  expect_identical(msgm_data(long), msgm_data(gauge_table()))
  placed <- merge(long, gauge_sites())
  expect_identical(msgm_data(placed)$coords, msgm_data(gauge_table(), gauge_sites())$coords)
  long <- setNames(long[sample(90)[-1], ], c("when", "gauge no", "level"))
  long$flow <- 1
  data <- msgm_data(long, time = "when", site = "gauge no", value = "level")
  seen <- !is.na(data$values[, c("a", "b", "c")])
  expect_identical(sum(seen), 89L)
  expect_identical(data$values[, c("a", "b", "c")][seen], gauge_values()[seen])
  expect_refusal(msgm_data(long, site = "gauge no"), "which variable.*level.*flow")
  expect_refusal(msgm_data(long, site = "gage"), "no \"gage\"")
})

test_that("faults in a long table name the site and row", {
  long <- as_long_table(gauge_table())
  spoil <- function(column, value) `[<-`(long, 35, column, value)
  expect_refusal(msgm_data(spoil("value", "dry")), "\"b\" has \"dry\" in row 35")
  expect_refusal(msgm_data(spoil("value", -9999)), "\"b\" has -9999 in row 35")
  expect_refusal(msgm_data(spoil("site", "")), "site is missing in row 35")
  expect_refusal(msgm_data(spoil("site", "a")), "site \"a\" in rows 5, 35")
})

test_that("a table may have a row per site and a column per date", {
  values <- `colnames<-`(t(gauge_values()), gauge_table()$time)
  expected <- msgm_data(gauge_table(), gauge_sites())
  expect_identical(msgm_data(data.frame(gauge_sites(), values)), expected)
  expect_identical(msgm_data(values, gauge_sites()), expected)
})

test_that("one site, one row, and constant or empty sites pass", {
  expect_identical(msgm_data(c(1, NA, 3))$values, cbind(site1 = c(1, NA, 3)))
  expect_identical(msgm_data(gauge_table(1))$values, gauge_values(gauge_table(1)))
  expect_identical(dim(msgm_data(matrix(1:600, 2))$values), c(2L, 300L))
  values <- msgm_data(data.frame(time = 1:3, flat = 7L, empty = NA))$values
  expect_identical(values, cbind(flat = c(7, 7, 7), empty = NA))
})

test_that("wholly empty rows are dropped with a message, and rows keep their numbers", {
  table <- gauge_table()[c(1:3, NA, 4:30, NA), ]
  table$time[4] <- " "
  expect_message(data <- msgm_data(table), "2 empty rows: 4, 32")
  expect_identical(data, msgm_data(gauge_table()))
  table$b[10] <- Inf
  expect_refusal(suppressMessages(msgm_data(table)), "row 10")
})

test_that("what a reader adds is not taken for a site", {
  lines <- paste0(capture.output(write.csv(gauge_table())), ",")
  for (check in c(TRUE, FALSE)) {
    table <- read.csv(text = lines, check.names = check)
    expect_message(data <- msgm_data(table), "Left out \"X?\", \"(X.1)?\"")
    expect_equal(data, msgm_data(gauge_table()))
  }
  untimed <- read.csv(text = capture.output(write.csv(gauge_table()[-1])))
  expect_identical(msgm_data(untimed)$sites, c("a", "b", "c"))
})

test_that("a file read with the wrong settings is explained", {
  read <- function(...) msgm_data(read.csv(text = c(...)))
  expect_refusal(read("time;a", "1;2"), "separator")
  expect_refusal(read("Report,,", "time,a,b", "1,2,3"), "skip")
  expect_refusal(read("2024-01-01,1,2", "2024-01-02,2,3"), "header = FALSE")
  expect_refusal(read("time,a", "1,\"2,5\""), "dec")
  expect_refusal(read("time,a", ",3", "1,2"), "time is missing in row 1")
  expect_refusal(read("time;site;level", "1;a;2,5", "2;a;2,6"), "read.csv2")
  expect_refusal(read("About,Level,Level", "date,a,b", "2024-01-01,2,3"), "skip")
  expect_refusal(read("time,a", "1,2", "2,2", "3,2", "Total,6"), "\"Total\" in row 4")
  expect_refusal(read("time,a"), "at least one row")
  expect_refusal(msgm_data("levels.csv"), "read.csv")
})

test_that("misspelt and malformed arguments are errors", {
  expect_error(msgm_data(gauge_table(), cords = gauge_sites()), "unused argument")
  expect_error(msgm_data(gauge_table(), site = 2), "`site` must be")
  expect_error(msgm_data(gauge_table(), na = list(1)), "`na` must be")
  expect_refusal(msgm_data(gauge_values(), time = 1:3), "each of the 30 rows")
  expect_refusal(msgm_data(cbind(a = 1:3, a = 2:4)), "Repeated: \"a\"")
})

test_that("a grid past the size limit is refused", {
  long <- data.frame(time = 1:40000, site = 1:40000, value = 1)
  expect_refusal(suppressMessages(msgm_data(long)), "13 GB")
})

test_that("odd tables give a consistent result or a refusal", {
  withr::local_seed(3)
  pools <- list(
    1:9, c(0.5, NA, Inf, 1e300, -9999), c("1", "", "x", NA, "{a}"), c(TRUE, NA), factor(1:4),
    as.Date("2024-01-31") + c(0:3, 29, 60, NA), .POSIXct(c(0, 900, 1800, 1801), "Europe/Berlin"),
    c("2024-01", "2024-02-30", "01/02/2024", "2024-01-01T00:00Z"), I(list(1, "a")), 1i
  )
  for (i in 1:200) {
    n <- sample(0:5, 1)
    table <- list2DF(lapply(sample(pools, sample(3, 1), TRUE), function(x) sample(x, n, TRUE)))
    names(table) <- sample(c("time", "a", "b", "site", "value", "", "X"), ncol(table))
    step <- sample(list(NULL, NULL, "day", 2), 1)[[1]]
    data <- tryCatch(suppressMessages(msgm_data(table, step = step)), error = identity)
    if (inherits(data, "error")) {
      expect_s3_class(data$parent, "msgm_refusal")
    } else {
      expect_identical(dim(data$values), c(length(data$time), length(data$sites)))
      expect_false(any(is.infinite(data$values)))
    }
  }
})
