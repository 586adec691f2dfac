seeded_fit <- function(...) {
  set.seed(1)
  msgm(...)
}

expect_finite_fit <- function(fit) {
  expect_true(all(is.finite(unlist(fit$model))))
  expect_true(all(is.finite(global_graph(fit)$travel_time)))
  expect_true(all(is.finite(latent_states(fit))))
}

test_that("the order of rows, columns and coordinates, and the units, do not matter", {
  fit <- seeded_fit(aquifer$series, aquifer$sites)
  series <- aquifer$series[sample(nrow(aquifer$series)), c(1, 1 + sample(nrow(aquifer$sites)))]
  shuffled <- seeded_fit(series, aquifer$sites[sample(nrow(aquifer$sites)), ])
  expect_same_graph(fit, shuffled, 1e-12)
  expect_equal(zones(shuffled)$site, names(series)[-1])
  expect_equal(zones(shuffled)$zone, zones(fit)$zone[match(names(series)[-1], zones(fit)$site)])
  series <- aquifer$series
  series[-1] <- Map(`*`, series[-1], 10^seq(-200, 200, length.out = ncol(series) - 1))
  expect_same_graph(fit, seeded_fit(series, aquifer$sites))
})

test_that("constant and empty sites are named, and keep their place", {
  set.seed(2)
  y <- draw_network(chain, rows = 600)$y
  padded <- cbind(flat = 0.1, y[, 1:9], empty = NA, y[, -(1:9)])
  expect_message(fit <- seeded_fit(padded), "flat.*empty")
  expect_equal(zones(fit)$site, colnames(padded))
  expect_equal(which(is.na(zones(fit)$zone)), c(1, 11))
  expect_same_graph(seeded_fit(y), fit)
  expect_error(msgm(padded[, c(1, 11)]), "at least 3 values")
})

test_that("the smallest and widest records fit", {
  set.seed(3)
  y <- draw_network(chain, rows = 300)$y
  expect_equal(zones(msgm(y[, 1, drop = FALSE]))$zone, 1)
  expect_equal(unique(zones(msgm(y[, 1:6], k = 1))$zone), 1)
  expect_equal(zones(msgm(y[, 1:7], zones = rep(1:2, c(6, 1))))$zone, rep(1:2, c(6, 1)))
  expect_finite_fit(msgm(y[1:12, ]))
  expect_finite_fit(msgm(y, q = 0))
})

test_that("duplicate, nearly collinear and co-located series give a finite fit", {
  set.seed(4)
  y <- draw_network(chain, rows = 500)$y
  y <- cbind(y, twin = y[, 1], close = y[, 2] + rnorm(500, sd = 1e-9), total = y[, 7] + y[, 8])
  fit <- msgm(y, data.frame(site = colnames(y), x = 0, y = 0))
  expect_finite_fit(fit)
  expect_equal(zones(fit)$zone[25:27], zones(fit)$zone[c(1, 2, 7)])
  expect_finite_fit(msgm(y[, c(1, 25, 2, 26)], zones = "site"))
})

test_that("given zones are matched by name and keep their labels", {
  set.seed(5)
  truth <- draw_network(chain)
  given <- rev(setNames(c("upper", "middle", "lower", NA)[truth$zone], names(truth$zone)))
  fit <- msgm(truth$y, zones = given)
  expect_equal(zones(fit)$zone, unname(rev(given)))
  expect_equal(link_names(global_graph(fit)), c("middle lower", "upper middle"))
  expect_identical(zones(msgm(truth$y, zones = zones(fit)[24:1, ])), zones(fit))
  expect_error(msgm(truth$y, zones = given[-1]), "lacks \"s24\"")
  expect_error(msgm(truth$y, zones = given, k = 2), "It gives 3")
})

test_that("bad arguments are named", {
  y <- matrix(rnorm(120), 40)
  expect_error(msgm(y, p = 30, q = 2), "at least 70 time steps")
  expect_error(msgm(y, k = 4), "`k` must be at most 3")
  expect_error(msgm(y, p = 1.5), "`p` must be one whole number")
  expect_error(msgm(y, fdr = 1), "`fdr`")
  expect_error(msgm(y, lambda = 0.3), "`lambda` must be")
  expect_error(msgm(y, lambda = c(lambda0 = 0)), "`lambda` must be")
  expect_error(msgm(y, network = "forest"), "`network`")
  expect_error(msgm(y, control = list()), "`control`")
  expect_error(msgm(y, netwrok = "tree"), "unused argument")
  expect_error(msgm_control(bounds = c(1, 0)), "`bounds`")
  expect_error(msgm(matrix(rnorm(20 * 501), 20), zones = "site"), "at most 500 zones")
  withr::local_options(msgm.memory_limit = 1e4)
  expect_error(msgm(y), "would need", class = "msgm_memory")
})

test_that("a saved fit works in a new process", {
  skip_if_not_installed("callr")
  fit <- seeded_fit(aquifer$series, aquifer$sites)
  path <- withr::local_tempfile(fileext = ".rds")
  saveRDS(fit, path)
  use <- function(path) {
    loadNamespace("msgm")
    fit <- readRDS(path)
    list(msgm::global_graph(fit), msgm::latent_states(fit), predict(fit, h = 2)$upper, coef(fit))
  }
  expect_equal(callr::r(use, list(path)), use(path))
})

odd_series <- function(rows) {
  switch(sample(8, 1),
    rnorm(rows), cumsum(rnorm(rows)), rcauchy(rows), rpois(rows, 0.05), seq_len(rows),
    rep_len(c(1, -1), rows), 1.03^seq_len(rows), sin(seq_len(rows))
  ) * 10^sample(c(-100, 0, 0, 100), 1)
}

test_that("odd shapes and values give a finite fit or a clear error", {
  set.seed(6)
  fitted <- 0
  for (trial in 1:60) {
    rows <- sample(c(5, 9, 14, 40, 150), 1)
    y <- replicate(sample(c(1, 2, 5, 20), 1), odd_series(rows))
    y[runif(length(y)) < sample(c(0, 0, 0.2, 0.7), 1)] <- NA
    choices <- list(
      k = 2, p = sample(4, 1), q = sample(0:3, 1), zones = "site", network = "tree",
      xreg = odd_series(rows), lambda = c(lambda0 = 1),
      coords = matrix(rpois(2 * ncol(y), 1), ncol = 2)
    )
    fit <- tryCatch(
      suppressWarnings(suppressMessages(do.call(msgm, c(list(y), choices[runif(8) < 0.25])))),
      rlang_error = function(error) NULL
    )
    if (!is.null(fit)) expect_finite_fit(fit)
    fitted <- fitted + !is.null(fit)
  }
  expect_gt(fitted, 25)
})
