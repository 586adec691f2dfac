aquifer_values <- function() as.matrix(msgm::aquifer$series[-1])

expect_aquifer_graph <- function(fit, tolerance) {
  basin <- msgm::aquifer$zones$zone[match(seq_len(fit$k), zones(fit)$zone)]
  links <- global_graph(fit)
  links[c("from", "to")] <- list(basin[links$from], basin[links$to])
  testthat::expect_equal(link_names(links), link_names(msgm::aquifer$links))
  both <- merge(links, msgm::aquifer$links, by = c("from", "to"))
  testthat::expect_lt(max(abs(both$travel_time.x / both$travel_time.y - 1)), tolerance)
}

test_that("a few rarely read sites spoil neither the zones nor the times", {
  y <- aquifer_values()
  y[row(y) %% 25 != 0 & col(y) %in% 11:16] <- NA
  expect_aquifer_graph(msgm(y, aquifer$sites), 0.1)
})

test_that("a zone whose sites are all read rarely is still found", {
  set.seed(1)
  truth <- draw_network(rows = 3000)
  truth$y[-seq(1, 3000, 10), truth$zone == 4] <- NA
  expect_identical(nrow(unique(cbind(zones(msgm(truth$y))$zone, truth$zone))), 4L)
  expect_false(anyNA(zones(msgm(truth$y))$zone))
})

test_that("sites read in turn, or all on every second step, are filled better than by lines", {
  truth <- aquifer_values()
  for (hidden in list((row(truth) + col(truth)) %% 4 != 0, row(truth) %% 2 == 0)) {
    y <- replace(truth, hidden, NA)
    lines <- apply(y, 2, function(site) approx(site, xout = seq_along(site), rule = 2)$y)
    error <- function(filled) sqrt(mean((t(filled - truth) / apply(truth, 2, sd))^2))
    expect_lt(error(as.matrix(impute_gaps(msgm(y, aquifer$sites)))), error(lines))
  }
})

test_that("sites read in turn keep their zones, though two basins have one source", {
  y <- aquifer_values()
  for (every in 2:3) {
    fit <- msgm(replace(y, (row(y) + col(y)) %% every != 0, NA), aquifer$sites)
    expect_identical(nrow(unique(na.omit(cbind(zones(fit)$zone, aquifer$zones$zone)))), 5L)
    expect_identical(fit$k, 5L)
  }
})

test_that("empty rows between the readings are no dead time between two basins", {
  y <- aquifer_values()
  for (every in 2:3) expect_aquifer_graph(msgm(replace(y, row(y) %% every != 0, NA)), 0.15)
})

test_that("a path through a rarely read zone is not taken for a direct link", {
  found <- sapply(1:8, function(seed) {
    set.seed(seed)
    truth <- draw_network(transform(chain, weight = 0.9), zones = 3, size = 3, rows = 3000)
    truth$y[-seq(1, 3000, 3), truth$zone == 2] <- NA
    c("1 2", "2 3", "1 3") %in% link_names(global_graph(fit_network(truth)))
  })
  expect_identical(rowSums(found), c(8, 8, 0))
})

test_that("shut-ins at all sites leave the graph, and are reported", {
  y <- aquifer_values()
  y[c(200:240, 900:930), ] <- 0
  fit <- msgm(y, aquifer$sites)
  expect_aquifer_graph(fit, 0.1)
  expect_output(print(summary(fit)), "72 times at which every site reads 0")
})

test_that("twin sensors are named, and one of them keeps the link", {
  set.seed(2)
  y <- as.matrix(river_records()[-1])
  y <- cbind(y, spare = y[, 1] + rnorm(nrow(y), sd = 0.05))
  expect_message(fit <- msgm(y, zones = "site"), "can't be told apart", class = "msgm_twins")
  links <- global_graph(fit)
  expect_equal(links$travel_time[links$to == "a^2 + b"], 4, tolerance = 0.02)
  expect_identical(nrow(links), 2L)
})

test_that("noise-free series are fitted, filled and forecast near their own values", {
  shapes <- list(
    function(t, j) sin((t + 3 * j) / 5), function(t, j) sqrt(t + j^2), function(t, j) j * t / 300
  )
  for (shape in shapes) {
    truth <- outer(1:310, 1:5, shape)
    y <- truth[1:300, ]
    y[cbind(c(40:70, 150:190), rep(2:3, c(31, 41)))] <- NA
    for (lambda in list(NULL, c(lambda2 = 0))) {
      fit <- msgm(y, lambda = lambda)
      size <- diff(range(truth))
      expect_lt(max(abs(impute_gaps(fit) - truth[1:300, ])), 0.05 * size)
      expect_lt(max(abs(predict(fit, h = 10)$estimate - truth[301:310, ])), 0.05 * size)
    }
  }
})

test_that("copies of a random walk with staggered starts are forecast near their last values", {
  set.seed(3)
  walks <- apply(matrix(rnorm(1200), 400), 2, cumsum)[, c(1, 1, 2, 2, 3, 1)]
  y <- replace(walks, row(walks) <= 40 * (col(walks) - 1), NA)
  fit <- msgm(y, control = msgm_control(tolerance = 1e-6, max_iterations = 1000))
  expect_lt(max(abs(residuals(fit)[250:400, ])), 6)
  expect_lt(max(abs(fitted(fit))), 2 * max(abs(walks)))
})

test_that("shrinking for stability is reported", {
  set.seed(4)
  fit <- msgm(draw_network(rows = 400, local = 1.02)$y, k = 4)
  expect_lt(min(fit$damping), 1)
  expect_output(print(summary(fit)), "shrunk for stability")
})
