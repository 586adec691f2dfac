# Records drawn from the model, with no use of the package's code. `links` has `from`, `to`, `lag`
# and `weight`, with `from < to`; `forcing` is a series or a matrix added to the zones' innovations.
draw_network <- function(links = NULL, zones = 4, size = 6, rows = 1500, forcing = 0,
                         innovations = rnorm, own = 0.5, local = 0.3) {
  recur <- function(x, weight) as.numeric(stats::filter(x, weight, "recursive"))
  x <- matrix(innovations(rows * zones), rows) + forcing
  for (to in seq_len(zones)) {
    for (i in which(links$to == to)) {
      kernel <- c(0, links$weight[i] * dnorm(1:30, links$lag[i], 1.5))
      arriving <- stats::filter(c(numeric(30), x[, links$from[i]]), kernel, sides = 1)
      x[, to] <- x[, to] + arriving[-(1:30)]
    }
    x[, to] <- recur(x[, to], own)
  }
  zone <- rep(seq_len(zones), each = size)
  loading <- runif(length(zone), 0.6, 1)
  y <- sapply(seq_along(zone), function(i) {
    recur(loading[i] * x[, zone[i]] + rnorm(rows, sd = 0.5), local)
  })
  colnames(y) <- sprintf("s%02d", seq_along(zone))
  list(y = y, x = x, zone = setNames(zone, colnames(y)), loading = loading)
}

chain <- data.frame(from = 1:2, to = 2:3, lag = c(6, 11), weight = 0.4)

link_names <- function(links) sort(paste(links$from, links$to))

fit_network <- function(network, ...) msgm(network$y, zones = network$zone, ...)

expect_same_graph <- function(fit, other, tolerance = 1e-6) {
  testthat::expect_gt(nrow(global_graph(fit)), 0)
  testthat::expect_equal(global_graph(other), global_graph(fit), tolerance = tolerance)
}
