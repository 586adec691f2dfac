test_that("new data takes the fitted sites, with gaps for absent ones", {
  data <- msgm_data(gauge_table(), gauge_sites())
  expect_identical(conform_data(NULL, data), data)
  expect_identical(conform_data(gauge_table()[4:1], data), data)
  expect_identical(conform_data(msgm_data(gauge_table()), data), data)
  expect_identical(conform_data(unname(gauge_values()), data)$values, data$values)
  table <- setNames(gauge_table(), c("time", "a", "z", "c"))
  expect_message(new <- conform_data(table, data), "Ignored site that the fit lacks: \"z\"")
  expect_identical(new$values, `[<-`(data$values, , "b", NA))
  expect_refusal(conform_data(table[c("time", "z")], data), "at least one site")
  expect_refusal(conform_data(matrix(1:4, 2), data), "2 for 3")
})

test_that("new data takes the fitted step, class and zone", {
  hours <- as.POSIXct("2024-07-01", tz = "Europe/Berlin") + 3600 * 0:29
  table <- gauge_table(time = hours)
  data <- msgm_data(table)
  expect_identical(future_times(conform_data(table[5, ], data), 1), hours[6])
  expect_identical(conform_data(table[c(1, 5, 9), ], data)$time, hours[1:9])
  expect_identical(conform_data(msgm_data(table[c(9, 1, 5), ]), data)$rows, c(9L, 1L, 5L))
  expect_identical(conform_data(gauge_table(time = format(hours)), data), data)
  expect_identical(conform_data(table[c(1, 3, 5, 11, 19), ], data)$time, hours[1:19])
  in_utc <- msgm_data(gauge_table(time = .POSIXct(as.double(hours), "UTC")))
  expect_identical(calendar_clock(conform_data(in_utc, data)), calendar_clock(data))
  expect_refusal(conform_data(table[seq(1, 30, 2), ], data), "must be 1 hour.*is 2 hours")
  expect_refusal(conform_data(gauge_table(time = hours[1] + 900 * 0:9), data), "is 15 minutes")
  expect_refusal(conform_data(gauge_table(time = 1:5), data), "must be dates")
})

test_that("new data is read with the fitted settings", {
  long <- setNames(as_long_table(gauge_table()), c("on", "at", "is"))
  long$is[3] <- -1
  data <- msgm_data(long, time = "on", site = "at", value = "is", na = -1, step = "week")
  expect_identical(conform_data(long, data), data)
  expect_identical(input_values(1:5, data), cbind(input1 = as.double(1:5)))
  expect_identical(conform_data(`[<-`(gauge_table(), 3, "a", -1), data)$values, data$values)
})

test_that("inputs are matched by time and name", {
  data <- msgm_data(gauge_table(20))
  inputs <- gauge_table(25)
  expected <- gauge_values(inputs)
  expect_identical(input_values(inputs[25:1, ], data), expected[1:20, ])
  expect_identical(input_values(as_long_table(inputs), data, extra = 5), expected)
  expect_message(
    chosen <- input_values(inputs, data, known = input_table(inputs[c("time", "c", "a")], data)),
    "\"b\""
  )
  expect_identical(chosen, expected[1:20, c("c", "a")])
  known <- input_table(inputs[1:20, ], data)
  expect_identical(input_values(NULL, data, known = known), known$values)
  expect_identical(input_values(inputs[21:25, 4:1], data, extra = 5, known = known), expected)
  expect_identical(input_values(expected[21:25, ], data, extra = 5, known = known), expected)
  expect_refusal(
    input_values(inputs[21:23, ], data, extra = 5, known = known),
    "future times: 2024-01-24, 2024-01-25"
  )
  expect_refusal(input_values(NULL, data, extra = 1, known = known), "future times: 2024-01-21")
})

test_that("inputs without times follow the user's rows", {
  data <- msgm_data(gauge_table()[c(4, 1, 2), ])
  expect_identical(input_values(c(40, 10, 20), data), cbind(input1 = c(10, 20, NA, 40)))
  known <- input_table(cbind(rain = 5:8), data)
  expect_identical(input_values(1:4, data, known = known), cbind(rain = c(1, 2, 3, 4)))
  expect_refusal(input_values(1:9, data), "must have 4 rows")
})
