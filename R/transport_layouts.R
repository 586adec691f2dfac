# The aquifers of simulate_transport(), in cells and steps. Each is a list of fields (matrices with
# x down the rows) and:
#   loading     the mean mass a step from each source, named
#   well_cells  groups of cells that share the wells equally
#   clay_cells  closed cells, which take a few wells
#   channels    the basins that each channel joins

closed_aquifer <- function(width, height) {
  zero <- matrix(0, width, height)
  none <- matrix(NA_integer_, width, height)
  list(
    permeability = zero, volume = zero, recharge = zero, drain = zero, diffusivity = zero,
    dispersivity = 0.25, zone = none, source = none, clay_cells = integer(),
    channels = data.frame(from = integer(), to = integer())
  )
}

# A log-normal field whose logarithm has standard deviation `spread` and is smooth over `reach`.
patchiness <- function(field, spread, reach) {
  smoother <- function(n) {
    weights <- exp(-(outer(seq_len(n), seq_len(n), "-") / reach)^2)
    weights / sqrt(rowSums(weights^2))
  }
  noise <- array(stats::rnorm(length(field)), dim(field))
  exp(spread * smoother(nrow(field)) %*% noise %*% t(smoother(ncol(field))))
}

# Water enters at the west edge and leaves at the east, at a mean speed of one cell a step.
eastward_aquifer <- function(width, height, diffusivity) {
  aquifer <- closed_aquifer(width, height)
  aquifer$permeability[] <- 1
  aquifer$volume[] <- 1
  aquifer$diffusivity[] <- diffusivity
  aquifer$recharge[1, ] <- 1
  aquifer$drain[width, ] <- 1
  aquifer
}

channel_aquifer <- function() {
  aquifer <- eastward_aquifer(100, 3, diffusivity = 0.75)
  x <- row(aquifer$volume)
  aquifer$source[x == 15] <- 1L
  aquifer$loading <- c(source1 = 3)
  aquifer$well_cells <- list(which(x >= 20 & x <= 85))
  aquifer
}

field_aquifer <- function(heterogeneity) {
  aquifer <- eastward_aquifer(60, 40, diffusivity = 0.1)
  aquifer$permeability <- patchiness(aquifer$volume, heterogeneity, reach = 5)
  x <- row(aquifer$volume)
  y <- col(aquifer$volume)
  aquifer$source[] <- 1L + (x - 1L) %/% 5L + 12L * ((y - 1L) %/% 5L)
  sources <- seq_len(max(aquifer$source))
  aquifer$loading <- stats::setNames(rep(1, length(sources)), paste0("source", sources))
  aquifer$well_cells <- list(which(x > 2 & x < 59 & y > 1 & y < 40))
  aquifer
}

basin_aquifer <- function(count, heterogeneity) {
  basins <- place_basins(count)
  aquifer <- closed_aquifer(ceiling(max(basins$x)) + 9, ceiling(max(basins$y)) + 9)
  aquifer$zone <- basin_zones(aquifer$zone, basins)
  basins$cells <- tabulate(aquifer$zone, count)
  channels <- join_basins(basins)
  outlets <- pmax(1, tabulate(channels$from, count))
  basins$water <- sqrt(outlets) * basins$cells / stats::runif(count, 2.8, 3.6)
  channels$water <- channel_water(basins, channels)

  aquifer$patchiness <- patchiness(aquifer$volume, heterogeneity, reach = 2)
  aquifer <- fill_basins(aquifer, basins, channels)
  for (channel in split(channels, seq_len(nrow(channels)))) {
    aquifer <- dig_channel(aquifer, basins[channel$from, ], basins[channel$to, ], channel)
  }
  aquifer$clay_cells <- which(aquifer$volume == 0)
  aquifer$channels <- channels[c("from", "to")]
  aquifer
}

# Basins sit near the nodes of a lattice. The head falls by 1 to the east and to the north, so
# channels between neighbours neither cross nor offer a second path between their ends.
place_basins <- function(count) {
  rows <- floor(sqrt(count))
  column <- (seq_len(count) - 1) %/% rows
  row <- (seq_len(count) - 1) %% rows
  position <- function(node) 13 + 28 * node + stats::runif(count, -4, 4)
  data.frame(
    column, row,
    x = position(column), y = position(row), head = 1 + max(column + row) - column - row,
    x_radius = stats::runif(count, 3.8, 5.2), y_radius = stats::runif(count, 3.8, 5.2)
  )
}

basin_zones <- function(zone, basins) {
  for (i in seq_len(nrow(basins))) {
    east <- (row(zone) - basins$x[i]) / basins$x_radius[i]
    north <- (col(zone) - basins$y[i]) / basins$y_radius[i]
    zone[east^2 + north^2 <= 1] <- i
  }
  zone
}

# Every basin but the first is fed by one neighbour, and some by both.
join_basins <- function(basins) {
  apart <- abs(outer(basins$column, basins$column, "-")) + abs(outer(basins$row, basins$row, "-"))
  pairs <- which(apart == 1 & upper.tri(apart), arr.ind = TRUE)
  pairs <- pairs[sample.int(nrow(pairs)), , drop = FALSE]
  pairs <- pairs[!duplicated(pairs[, 2]) | stats::runif(nrow(pairs)) < 0.4, , drop = FALSE]
  pairs <- unname(pairs[order(pairs[, 1], pairs[, 2]), , drop = FALSE])
  data.frame(
    from = pairs[, 1], to = pairs[, 2],
    time = stats::runif(nrow(pairs), 4, 18), bend = stats::runif(nrow(pairs), -2.5, 2.5)
  )
}

# Channels take at most 90% of a basin's water and bring at most 70%.
channel_water <- function(basins, channels) {
  share <- function(end) basins$water[end] / tabulate(end)[end]
  pmin(0.9 * share(channels$from), 0.7 * share(channels$to))
}

# Recharge and drains make up the water that the channels do not. The recharge carries the tracer,
# less of it downstream, so that a basin's own source does not drown what its channels bring.
fill_basins <- function(aquifer, basins, channels) {
  ids <- seq_len(nrow(basins))
  carried <- function(end) vapply(ids, function(i) sum(channels$water[end == i]), numeric(1))
  recharge <- basins$water - carried(channels$to)
  drain <- (basins$water - carried(channels$from)) / basins$head

  cells <- which(!is.na(aquifer$zone))
  zone <- aquifer$zone[cells]
  aquifer$permeability[cells] <- 2000 * aquifer$patchiness[cells]
  aquifer$volume[cells] <- 1
  aquifer$diffusivity[cells] <- 10
  aquifer$recharge[cells] <- (recharge / basins$cells)[zone]
  aquifer$drain[cells] <- (drain / basins$cells)[zone]
  aquifer$source <- aquifer$zone
  strength <- 0.65^(basins$column + basins$row)
  aquifer$loading <- stats::setNames(strength * recharge, paste0("zone", ids))
  aquifer$well_cells <- split(cells, zone)
  aquifer
}

# A winding channel, permeable enough to carry its water and deep enough to hold it for its time.
# The factor 1.2 allows for its bends and for the head lost in the basins.
dig_channel <- function(aquifer, from, to, channel) {
  width <- 3
  ends <- complex(real = c(from$x, to$x), imaginary = c(from$y, to$y))
  span <- Mod(diff(ends))
  place <- complex(real = row(aquifer$volume), imaginary = col(aquifer$volume))
  along <- (place - ends[1]) * span / diff(ends)
  offset <- Im(along) - channel$bend * sin(2 * pi * Re(along) / span)
  cells <- which(Re(along) > 0 & Re(along) < span & abs(offset) < width / 2 & aquifer$volume == 0)
  patches <- aquifer$patchiness[cells] * mean(1 / aquifer$patchiness[cells])
  aquifer$permeability[cells] <- 1.2 * patches * channel$water * length(cells) / width^2
  aquifer$volume[cells] <- channel$water * channel$time / length(cells)
  aquifer$diffusivity[cells] <- 0.02
  aquifer
}
