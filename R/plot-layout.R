# Where a map draws sites and zones: at their coordinates, or else as a diagram of the graph.

# `sites` has `x`, `y` and the number of each site's `zone`; `zones` has `x` and `y`.
map_layout <- function(fit) {
  zone <- site_zones(fit)
  if (is.null(fit$data$coords)) {
    return(diagram_layout(fit, zone))
  }
  sites <- cbind(site_points(fit$data), zone = zone)
  centres <- centroids(cbind(x = sites$x, y = sites$y), zone, lonlat = FALSE)
  list(sites = sites, zones = as.data.frame(centres))
}

# Each zone is a disc of its sites. Sites without a zone make one more disc.
diagram_layout <- function(fit, zone) {
  group <- replace(zone, is.na(zone), fit$k + 1L)
  links <- zone_links(fit)
  centres <- spread_nodes(graph_distances(links$from, links$to, max(group)))
  size <- tabulate(group)
  place <- stats::ave(group, group, FUN = seq_along)
  radius <- ifelse(size[group] == 1, 0, 0.28 * sqrt((place + 0.1 * max(size)) / (1.1 * max(size))))
  at <- centres[group] + complex(modulus = radius, argument = place * pi * (3 - sqrt(5)))
  centres <- centres[seq_len(fit$k)]
  list(
    sites = data.frame(site = fit$data$sites, x = Re(at), y = Im(at), zone = zone),
    zones = data.frame(x = Re(centres), y = Im(centres))
  )
}

# The number of links between nodes, whichever way they point. Separate parts lie a little apart.
graph_distances <- function(from, to, nodes) {
  distance <- matrix(Inf, nodes, nodes)
  distance[cbind(c(from, to), c(to, from))] <- 1
  diag(distance) <- 0
  for (via in seq_len(nodes)) {
    distance <- pmin(distance, outer(distance[, via], distance[via, ], "+"))
  }
  apart <- is.infinite(distance)
  distance[apart] <- max(sqrt(sum(!duplicated(apart))) / 1.2, 1 + max(distance[!apart]) / 2)
  distance
}

# Points in the complex plane at about these distances, by stress majorisation from classical
# scaling. A spiral breaks ties without drawing random numbers.
spread_nodes <- function(distance) {
  nodes <- nrow(distance)
  at <- complex(modulus = 0.2, argument = seq_len(nodes) * pi * (3 - sqrt(5)))
  if (nodes == 1) {
    return(0i)
  }
  axes <- eigen(-scale(t(scale(distance^2, scale = FALSE)), scale = FALSE) / 2, symmetric = TRUE)
  size <- sqrt(pmax(axes$values, 0))
  at <- at + size[1] * axes$vectors[, 1] + 1i * size[2] * axes$vectors[, 2]
  weight <- ifelse(distance > 0, distance^-2, 0)
  for (pass in 1:200) {
    apart <- outer(at, at, "-")
    wanted <- rep(at, each = nodes) + distance * apart / pmax(Mod(apart), 1e-9)
    at <- (at + rowSums(weight * wanted) / rowSums(weight)) / 2
  }
  at
}
