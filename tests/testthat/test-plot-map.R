test_that("the map has each site in its place and each link pointing downstream", {
  fit <- shown_fit()
  map <- autoplot(fit)
  sites <- drawn(map, "GeomPoint", c("x", "y", "fill"))
  expect_equal(sites[c("x", "y")], aquifer$sites[60:1, c("x", "y")], ignore_attr = TRUE)
  expect_identical(match(sites$fill, sites$fill), match(zones(fit)$zone, zones(fit)$zone))
  times <- as.character(signif(global_graph(fit)$travel_time, 2))
  expect_setequal(drawn(map, "GeomLabel", "label")$label, c(1:5, times))
  expect_renders(map)

  records <- river_records()
  map <- autoplot(river_fit(data.frame(site = names(records)[-1], x = c(9, 5, 0), y = 0)))
  arrows <- drawn(map, "GeomSegment", c("x", "xend"))
  expect_equal(arrows[order(arrows$x), ], data.frame(x = c(5, 9), xend = c(0, 5)),
    tolerance = 0.05, ignore_attr = TRUE
  )
  expect_identical(drawn(map, "GeomText", "label")$label, names(records)[-1])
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

test_that("zones past the palette take the colour of a far zone", {
  sites <- data.frame(x = c(1:8, 0, 9), y = 0, zone = 1:10)
  colours <- msgm:::zone_colours(sites, 10, 1)
  expect_identical(colours[9:10], colours[c(8, 1)])
})
