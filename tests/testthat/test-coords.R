test_that("ids altered by a reader still match, and get their spelling back", {
  for (ids in list(c("123", "100000"), c("007", "010"), c("St. Goar", "a-b"), c("01", "2b"))) {
    series <- c(paste0("time,", ids[1], ",", ids[2]), "1,5,6", "2,7,8")
    sites <- read.csv(text = c("site,x,y", paste0(ids[2], ",2,0"), paste0(ids[1], ",1,0")))
    for (check in c(TRUE, FALSE)) {
      data <- msgm_data(read.csv(text = series, check.names = check), sites)
      expect_identical(data$coords[, "x"], setNames(c(1, 2), ids))
      expect_identical(colnames(data$values), ids)
    }
  }
  expect_identical(match_sites(c("X100000", "X1"), c(1, 1e5)), 2:1)
  expect_identical(match_sites("X1", c("01", "001")), NA_integer_)
})

test_that("position is used only without names", {
  sites <- gauge_sites()
  expected <- msgm_data(gauge_values(), sites)
  expect_identical(msgm_data(gauge_values(), sites[-1]), expected)
  expect_identical(msgm_data(gauge_values(), unname(as.matrix(sites[-1]))), expected)
  expect_identical(msgm_data(gauge_values(), expected$coords[3:1, ]), expected)
  expect_identical(msgm_data(unname(gauge_values()), sites), expected)
  expect_refusal(msgm_data(gauge_values(), sites[1:2, -1]), "2 rows for 3 sites")
  sites$site <- c("p", "q", "r")
  expect_refusal(msgm_data(gauge_values(), sites), "none for \"a\", \"b\", \"c\"")
})

test_that("other columns and sites are ignored, and sites may share a place", {
  sites <- data.frame(
    X = 1:4, zone = "z", Latitude = c(1, 1, 3, NA), vx = 9, Longitude = 200, label = letters[1:4]
  )
  data <- msgm_data(gauge_table(), sites)
  expect_identical(data$coords, cbind(lon = c(a = 200, b = 200, c = 200), lat = c(1, 1, 3)))
  expect_true(data$lonlat)
})

test_that("faulty coordinates name their site", {
  locate <- function(sites) msgm_data(gauge_table(), sites)
  sites <- gauge_sites()
  expect_refusal(locate(sites[-2, ]), "none for \"b\"")
  expect_refusal(locate(`[<-`(sites, 2, "x", NA)), "for \"b\"")
  expect_refusal(locate(`[<-`(sites, 2, c("x", "y"), -9999)), "missing.*for \"b\"")
  expect_refusal(locate(`[<-`(sites, 2, "x", "10,5")), "plain numbers, for \"b\"")
  expect_refusal(locate(rbind(sites, list("b", 1, 1))), "several for \"b\"")
  expect_refusal(locate(data.frame(sites[1], lon = 1, lat = c(1, 95, 1))), "not for \"b\"")
  expect_refusal(locate(cbind(sites, UTM_Zone = c(31, 32, 32))), "one UTM zone")
  expect_identical(locate(cbind(sites, UTM_Zone = "32N")), locate(sites))
  expect_refusal(locate(sites[1:2]), "must have columns")
})

test_that("geometry is right across the date line, in either convention", {
  degree <- 6371.0088 * pi / 180
  for (east in c(-179, 181)) {
    coords <- cbind(lon = c(179, east, east), lat = c(0, 0, 3))
    from <- coords[1:2, ]
    to <- coords[2:3, ]
    expect_equal(site_distance(from, to, TRUE), c(2, 3) * degree)
    expect_equal(site_displacement(from, to, TRUE), diag(c(2, 3)) * degree)
    expect_equal(site_displacement(from, from, TRUE), matrix(0, 2, 2))
    data <- msgm_data(gauge_values(), coords)
    expect_equal(c(dist(site_positions(data)))[c(1, 3)], c(2, 3) * degree, tolerance = 1e-3)
    expect_equal(unname(plot_coords(data)[, 1]), c(179, 181, 181))
    expect_equal(unname(centroids(coords, c(NA, 2, 2), TRUE)), rbind(NA, c(east, 1.5)))
    expect_equal(abs(centroids(coords, c(1, 1, NA), TRUE)[[1]]), 180)
  }
  greenwich <- msgm_data(gauge_values(), cbind(lon = c(358, 1, 2), lat = 50))
  expect_equal(unname(plot_coords(greenwich)[, 1]), c(-2, 1, 2))
})

test_that("planar geometry is Euclidean", {
  coords <- cbind(x = c(0, 3, 9), y = c(0, 4, 0))
  expect_identical(site_distance(coords[1, , drop = FALSE], coords[2, , drop = FALSE], FALSE), 5)
  expect_identical(centroids(coords, c(1, 1, 2), FALSE), cbind(x = c(1.5, 9), y = c(2, 0)))
})

test_that("latitude and longitude are found within other names, or asked for", {
  expected <- cbind(lon = c(a = 7, b = 8, c = 9), lat = 50)
  pairs <- list(
    c("dec_lat_va", "dec_long_va"), c("SITE_LATITUDE", "SITE_LONGITUDE"), c("Latitud", "Longitud"),
    c("geoBreite", "geoLaenge"), c("LatitudeMeasure", "LongitudeMeasure"),
    c("Lat..deg.N.", "Lon..deg.E."), c("Y_WGS84", "X_WGS84")
  )
  for (pair in pairs) {
    sites <- setNames(data.frame(letters[1:3], 5e5, 1:3, 50, 7:9), c("id", "lat_va", "alt", pair))
    expect_identical(quietly(gauge_table(), sites)$coords, expected)
  }
  sites <- data.frame(site = letters[1:3], UTM_Northing = 50, UTM_Easting = 7:9)
  expect_message(data <- msgm_data(gauge_table(), sites), "UTM_Easting.*UTM_Northing.*x and y")
  expect_identical(unname(data$coords), unname(expected))
  for (pair in list(c("phi", "lambda"), c("lat", "lon_W"))) {
    expect_refusal(msgm_data(gauge_table(), setNames(sites, c("site", pair))), "Rename")
  }
  sites <- data.frame(site = letters[1:3], lat_deg = 50, lat_min = 1:3, lon_deg = 7, lon_min = 4)
  expect_refusal(msgm_data(gauge_table(), sites), "Rename")
})

test_that("names match across case, spaces and Unicode forms", {
  skip_if_not(l10n_info()$`UTF-8`)
  y <- setNames(gauge_table(), c("time", "Br\u00fccke", "Old\u00a0Mill", "WEIR"))
  sites <- data.frame(site = c("weir", "Old Mill", "Bru\u0308cke"), x = 3:1, y = 0)
  expect_identical(unname(msgm_data(y, sites)$coords[, "x"]), c(1, 2, 3))
})

test_that("saved row numbers are not taken for x", {
  sites <- data.frame(X = 1:3, setNames(gauge_sites(), c("site", "POINT_X", "POINT_Y")))
  expect_identical(quietly(gauge_table(), sites), msgm_data(gauge_table(), gauge_sites()))
})

test_that("the only label of a geometry may hold commas", {
  skip_if_not_installed("sf")
  sites <- transform(gauge_sites(), site = paste0(site, ", Rhine"))
  y <- setNames(gauge_table(), c("time", sites$site))
  expect_identical(msgm_data(y, sf::st_as_sf(sites, coords = c("x", "y"))), msgm_data(y, sites))
})
