test_that("the map has each site in its place and each link pointing downstream", {
  fit <- shown_fit()
  map <- autoplot(fit)
  sites <- drawn(map, "GeomPoint", c("x", "y", "fill"))
  expect_equal(sites[c("x", "y")], aquifer$sites[60:1, c("x", "y")], ignore_attr = TRUE)
  expect_identical(match(sites$fill, sites$fill), match(zones(fit)$zone, zones(fit)$zone))
  times <- paste(signif(global_graph(fit)$travel_time, 2), "d")
  expect_setequal(drawn(map, "GeomLabel", "label")$label, c(1:5, times))
  expect_renders(map)

  records <- river_records()
  map <- autoplot(river_fit(data.frame(site = names(records)[-1], x = c(9, 5, 0), y = 0)))
  arrows <- drawn(map, "GeomSegment", c("x", "xend"))[1:2, ]
  expect_equal(arrows[order(arrows$x), ], data.frame(x = c(5, 9), xend = c(0, 5)),
    tolerance = 0.05, ignore_attr = TRUE
  )
  expect_identical(
    drawn(map, "GeomText", "label")$label, c(names(records)[-1], "90 min", "60 min", "2 map units")
  )
  expect_renders(map)
})

test_that("a map across the date line is continuous and keeps its aspect", {
  coords <- data.frame(site = names(river_records())[-1], lon = c(178, -179, -176), lat = 60)
  map <- autoplot(river_fit(coords))
  expect_equal(drawn(map, "GeomPoint", "x")$x, c(178, 181, 184))
  expect_equal(map$coordinates$ratio, 2)
  labels <- msgm:::degree_labels(c(178, 180, 184), "W", "E")
  expect_identical(labels, c("178\u00b0E", "180\u00b0", "176\u00b0W"))
})

test_that("without coordinates linked zones lie one unit apart, and the seed is untouched", {
  fit <- river_fit()
  withr::local_seed(1)
  seed <- .Random.seed
  sites <- drawn(autoplot(fit), "GeomPoint", c("x", "y"))
  expect_equal(as.vector(dist(sites)), c(1, 2, 1), tolerance = 0.02)
  expect_identical(.Random.seed, seed)
})

test_that("a grid is told from scattered sites", {
  grid <- expand.grid(x = seq(0, 38, 2), y = seq(0, 4.5, 0.5))
  expect_equal(msgm:::grid_cell(grid[-(30:70), ]), c(x = 2, y = 0.5))
  expect_null(msgm:::grid_cell(grid + sin(1:400) / 10))
})

test_that("zones never share a colour, and each basin has its own", {
  expect_length(unique(group_colours(64)), 64)
  records <- cbind(river_records(), setNames(river_records(5, seed = 2)[-1], c("c", "d")))
  fit <- river_fit(
    data.frame(site = names(records)[-1], x = c(0, 1, 2, 0, 1), y = c(0, 0, 0, 30, 30)), records
  )
  fills <- drawn(autoplot(fit), "GeomPoint", "fill")$fill
  expect_identical(match(fills, fills), c(1L, 1L, 1L, 4L, 4L))
})

test_that("times are written in a unit that suits them, also with a decimal comma", {
  data <- msgm_data(river_records())
  expect_identical(duration_text(c(3, 100.2, 500), data), c("45 min", "25 h", "5.2 d"))
  expect_identical(duration_text(1:2, msgm_data(1:5)), c("1 step", "2 steps"))
  withr::local_options(OutDec = ",")
  expect_identical(duration_text(500, data), "5,2 d")
  expect_false(any(grepl("NA", drawn(autoplot(shown_fit()), "GeomLabel", "label")$label)))
})

test_that("no travel time covers an arrow, and the scale bar has its length", {
  map <- autoplot(shown_fit())
  labels <- drawn(map, "GeomLabel", c("x", "y", "label"))
  labels <- labels[endsWith(labels$label, "d"), ]
  layout <- map_layout(shown_fit())
  extent <- map_extent(layout$sites, 1)
  arrows <- zone_arrows(shown_fit(), layout$zones, 1, extent)
  points <- points_along(
    (arrows$x + 1i * arrows$y) / extent, (arrows$xend + 1i * arrows$yend) / extent
  )
  apart <- outer((labels$x + 1i * labels$y) / extent, points, "-")
  half <- label_halves(labels$label)
  expect_false(any(abs(Re(apart)) < Re(half) & abs(Im(apart)) < Im(half)))

  coords <- data.frame(site = names(river_records())[-1], lon = c(10, 11, 12), lat = 60)
  map <- autoplot(river_fit(coords))
  bar <- utils::tail(drawn(map, "GeomSegment", c("x", "xend")), 1)
  expect_identical(utils::tail(drawn(map, "GeomText", "label")$label, 1), "20 km")
  expect_equal(site_distance(cbind(bar$x, 60), cbind(bar$xend, 60), TRUE), 20, tolerance = 1e-3)
})
