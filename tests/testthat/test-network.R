given_fit <- function(from, to, records = river_records(), ...) {
  msgm(records, zones = "site", network = data.frame(from, to), ...)
}

test_that("just the given links are fitted and timed", {
  links <- global_graph(given_fit(c("weir {x}", "a^2 + b"), c("a^2 + b", "mouth")))
  expect_equal(links$travel_time[order(links$to)], c(4, 6), tolerance = 0.01)
  expect_true(all(links$supported & links$resolved))
  one <- given_fit(factor(c("a^2 + b", "a^2 + b")), "mouth")
  expect_identical(link_names(global_graph(one)), "a^2 + b mouth")
  expect_identical(nrow(global_graph(one, dropped = TRUE)), 6L)
  expect_identical(update(one)$links, one$links)
  expect_identical(nrow(global_graph(given_fit(character(), character()))), 0L)
})

test_that("a given link that is absent or runs backwards is named as unsupported", {
  records <- river_records()
  records$spring <- withr::with_seed(2, rnorm(nrow(records)))
  fit <- given_fit(c("weir {x}", "mouth", "spring"), c("a^2 + b", "a^2 + b", "mouth"), records)
  links <- global_graph(fit)
  expect_identical(links$from[links$supported], "weir {x}")
  expect_identical(is.na(links$travel_time), !links$supported)
  expect_output(print(summary(fit)), "does not support:.*spring -> mouth")
})

test_that("links may be given between zones, and may form a cycle", {
  set.seed(1)
  truth <- draw_network(chain)
  labels <- c("up", "mid", "low", "off")
  network <- data.frame(from = labels[c(1, 2, 3)], to = labels[c(2, 3, 1)])
  links <- global_graph(msgm(truth$y, zones = labels[truth$zone], network = network))
  expect_identical(link_names(links[links$supported, ]), c("mid low", "up mid"))
  expect_equal(sort(links$travel_time), chain$lag + 1, tolerance = 0.1)
})

test_that("unknown names, self-links and missing names are errors", {
  expect_error(given_fit("weir {x}", "sea {y}"), "sea \\{y\\}")
  expect_error(given_fit(c("mouth", "mouth"), c("a^2 + b", "mouth")), "to itself: row 2")
  expect_error(given_fit(NA, "mouth"), "missing: row 1")
  records <- river_records()
  expect_error(msgm(records, network = data.frame(from = "mouth", to = "a")), "zones = \"site\"")
  expect_error(msgm(records, network = data.frame(a = 1, b = 2)), "from and to")
  expect_error(msgm(records, network = "ring"), "tree")
})
