test_that("time series keep their times", {
  monthly <- ts(gauge_values(), start = c(2020, 1), frequency = 12)
  data <- msgm_data(monthly)
  expect_identical(data$values, gauge_values())
  expect_identical(step_label(data), "1 month")
  expect_equal(future_times(data, 1), 2022.5)
  expect_identical(msgm_data(Nile)$time, as.double(1871:1970))
  skip_if_not_installed("xts")
  dates <- as.Date(gauge_table()$time)
  expect_identical(msgm_data(xts::xts(gauge_values(), dates)), msgm_data(gauge_table()))
  expect_identical(msgm_data(zoo::zoo(gauge_values(), dates)), msgm_data(gauge_table()))
  data <- msgm_data(zoo::as.zoo(monthly)[-3, ])
  expect_equal(future_times(data, 1), zoo::as.yearmon(2022.5))
  expect_identical(which(is.na(data$values[, "a"])), 3L)
})

test_that("sf points keep their CRS, as coordinates or as a long table", {
  skip_if_not_installed("sf")
  points <- sf::st_as_sf(gauge_sites(), coords = c("x", "y"), crs = 4326)
  data <- msgm_data(gauge_table(), points[3:1, ])
  expect_identical(data$coords["c", ], c(lon = 20, lat = 7))
  expect_true(data$lonlat && sf::st_crs(data$crs) == sf::st_crs(4326))
  expect_identical(msgm_data(gauge_table(), sf::st_geometry(points)), data)
  expect_identical(msgm_data(merge(points, as_long_table(gauge_table()))), data)
  projected <- sf::st_transform(points, 3857)
  expect_false(msgm_data(gauge_table(), projected)$lonlat)
  areas <- msgm_data(gauge_table(), sf::st_buffer(projected, 100))
  expect_equal(areas$coords, msgm_data(gauge_table(), projected)$coords)
})

test_that("raster cubes may have time in any dimension, and masked cells", {
  skip_if_not_installed("stars")
  dates <- as.Date("2024-01-01") + 0:4
  cells <- outer(outer(c(10, 20, 30), 1000 * c(1, 2), "+"), 1:5 / 10, "+")
  cells[2, 1, ] <- NA
  dimensions <- stars::st_dimensions(x = 1:3 * 10, y = 1:2, time = dates, cell_midpoints = TRUE)
  cube <- sf::st_set_crs(stars::st_as_stars(list(level = cells), dimensions = dimensions), 4326)
  for (order in list(1:3, c(3, 1, 2), c(2, 3, 1))) {
    expect_message(data <- msgm_data(aperm(cube, order)), "1 masked cell")
    expect_equal(data$values[3, ], data$coords[, 1] + 1000 * data$coords[, 2] + 0.3)
    expect_equal(data$time, dates)
    expect_true(data$lonlat)
  }
  expect_setequal(data$sites, c("10_1", "30_1", "10_2", "20_2", "30_2"))
  expect_refusal(msgm_data(c(cube, other = cube)), "which variable")
})

test_that("spacetime objects and vector cubes equal the table", {
  skip_if_not_installed("spacetime")
  skip_if_not_installed("stars")
  expected <- msgm_data(gauge_table(), gauge_sites())
  points <- sp::SpatialPoints(expected$coords)
  full <- spacetime::STFDF(points, expected$time, data.frame(level = c(t(expected$values))))
  expect_identical(msgm_data(full), expected)
  expect_identical(msgm_data(as(full, "STSDF")), expected)
  for (other in list(as(full, "STIDF"), stars::st_as_stars(full))) {
    data <- msgm_data(other)
    expect_identical(unname(data$values), unname(expected$values))
    expect_identical(unname(data$coords), unname(expected$coords))
    expect_identical(format(data$time), format(expected$time))
  }
})

test_that("curvilinear, rotated and cropped cubes give each cell its own position", {
  skip_if_not_installed("stars")
  dates <- as.Date("2024-01-01") + 0:2
  east <- outer(1:3, 1:3, function(i, j) 5 + i + j / 7)
  north <- outer(1:3, 1:3, function(i, j) 40 + j - i / 9)
  axes <- stars::st_dimensions(x = 1:3 + 0, y = 1:3 + 0, time = dates)
  cube <- stars::st_as_stars(list(v = array(east + 100 * north, c(3, 3, 3))), dimensions = axes)
  curved <- stars::st_as_stars(cube, curvilinear = list(x = east, y = north))
  for (y in list(curved, aperm(curved, c(2, 3, 1)), curved[, 2:3, 1:2])) {
    data <- msgm_data(y)
    expect_equal(data$values[2, ], data$coords[, 1] + 100 * data$coords[, 2])
  }
  attr(attr(cube, "dimensions"), "raster")$affine <- c(0.3, -0.2)
  whole <- msgm_data(cube)
  expect_equal(whole$coords, as.matrix(sf::st_coordinates(cube[, , , 1])[1:2]), ignore_attr = TRUE)
  part <- msgm_data(aperm(cube[, 2:3, 2:3], 3:1))
  expect_identical(part$values, whole$values[, c(5, 6, 8, 9)])
})

test_that("a tsibble's index and keys are its times and sites", {
  months <- seq(as.Date("2023-11-01"), by = "month", length.out = 30)
  long <- setNames(as_long_table(gauge_table(time = months)), c("when", "river", "level"))
  y <- structure(
    replace(as.list(long), "when", list(structure(as.double(long$when), class = "yearmonth"))),
    class = c("tbl_ts", "data.frame"), row.names = 1:90,
    index = structure("when", ordered = TRUE), key = data.frame(river = letters[1:3], .rows = 0)
  )
  expect_identical(msgm_data(y), msgm_data(gauge_table(time = months)))
})

test_that("the data is its own, whatever then happens to a data.table", {
  skip_if_not_installed("data.table")
  for (time in list(1:30, 1:30 / 2, as.Date("2024-01-01") + 1:30, .POSIXct(60 * 1:30, "UTC"))) {
    table <- data.table::as.data.table(gauge_table(time = time))
    places <- data.table::as.data.table(gauge_sites())
    data <- list(msgm_data(table), msgm_data(unname(gauge_values()), places))
    before <- unserialize(serialize(data, NULL))
    data.table::setorderv(table, "a")
    data.table::setnames(table, "a", "z")
    data.table::setorderv(places, "x", -1)
    expect_identical(data, before)
  }
})

test_that("64-bit integers are numbers, even before bit64 is loaded", {
  skip_if_not_installed("bit64")
  skip_if_not_installed("callr")
  skip_if(isNamespaceLoaded("pkgload") && !dir.exists(system.file("Meta", package = "msgm")))
  big <- bit64::as.integer64
  ids <- big(rep("9007199254740993", 3))
  long <- data.frame(time = big(1:3), site = ids, value = big(c(5, NA, 3e9)))
  data <- callr::r(function(y) msgm::msgm_data(y), list(long))
  expect_identical(data$values, cbind(`9007199254740993` = c(5, NA, 3e9)))
  expect_equal(data$time, 1:3)
})
