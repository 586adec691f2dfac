# Records drawn from the model, with no use of the package's code. `links` has `from`, `to`, `lag`
# and `weight`, with `from < to`; `forcing` is a series or a matrix added to the zones' innovations.
# With `mixing`, each site also takes that share of the zone mate before it, a step later.
draw_network <- function(links = NULL, zones = 4, size = 6, rows = 1500, forcing = 0,
                         innovations = rnorm, own = 0.5, local = 0.3, mixing = 0) {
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
  y <- matrix(0, rows, length(zone))
  for (i in seq_along(zone)) {
    inflow <- if (i %% size != 1 && size > 1) mixing * c(0, y[-rows, i - 1]) else 0
    y[, i] <- recur(loading[i] * x[, zone[i]] + inflow + rnorm(rows, sd = 0.5), local)
  }
  colnames(y) <- sprintf("s%02d", seq_along(zone))
  list(y = y, x = x, zone = setNames(zone, colnames(y)), loading = loading)
}

# Sites without any link. Each answers much the same bursts of rain through three stores of its own.
draw_rained_on <- function(sites, rows = 4000) {
  weather <- 0.95 * rnorm(rows) + 0.3 * matrix(rnorm(rows * sites), rows)
  y <- apply(pmax(weather - 0.3, 0), 2, function(rain) {
    soil <- stats::filter(rain, runif(1, 0, 0.8), "recursive")
    soil <- stats::filter(soil, runif(1, 0, 0.8), "recursive")
    c(scale(stats::filter(soil, runif(1, 0.7, 0.98), "recursive"))) + rnorm(rows, sd = 0.05)
  })
  `colnames<-`(y, sprintf("s%02d", seq_len(sites)))
}

chain <- data.frame(from = 1:2, to = 2:3, lag = c(6, 11), weight = 0.4)

link_names <- function(links) sort(paste(links$from, links$to))

fit_network <- function(network, ...) msgm(network$y, zones = network$zone, ...)

expect_same_graph <- function(fit, other, tolerance = 1e-6) {
  testthat::expect_gt(nrow(global_graph(fit)), 0)
  testthat::expect_equal(global_graph(other), global_graph(fit), tolerance = tolerance)
}
