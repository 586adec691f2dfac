# Distances and directions, on the plane or on a spherical Earth.

earth_radius_km <- 6371.0088

unit_vectors <- function(coords) {
  lon <- coords[, 1] / 180
  lat <- coords[, 2] / 180
  unname(cbind(cospi(lat) * cospi(lon), cospi(lat) * sinpi(lon), sinpi(lat)))
}

# Points between which Euclidean distance orders the sites rightly.
site_positions <- function(data) {
  if (data$lonlat) earth_radius_km * unit_vectors(data$coords) else data$coords
}

site_distance <- function(from, to, lonlat) {
  if (!lonlat) {
    return(unname(sqrt(rowSums((to - from)^2))))
  }
  from <- unit_vectors(from)
  to <- unit_vectors(to)
  2 * earth_radius_km * atan2(sqrt(rowSums((to - from)^2)), sqrt(rowSums((to + from)^2)))
}

# For degrees: the great-circle distance, split by the path's direction at its midpoint, so that
# the way back is the exact opposite.
site_displacement <- function(from, to, lonlat) {
  if (!lonlat) {
    return(unname(to - from))
  }
  chord <- unit_vectors(to) - unit_vectors(from)
  middle <- vector_degrees(unit_vectors(to) + unit_vectors(from))
  east <- rowSums(chord * unit_vectors(cbind(middle[, 1] + 90, 0 * middle[, 2])))
  north <- rowSums(chord * unit_vectors(cbind(middle[, 1], middle[, 2] + 90)))
  size <- pmax(sqrt(east^2 + north^2), .Machine$double.eps)
  unname(cbind(east, north)) / size * site_distance(from, to, TRUE)
}

vector_degrees <- function(vectors) {
  across <- sqrt(vectors[, 1]^2 + vectors[, 2]^2)
  cbind(atan2(vectors[, 2], vectors[, 1]), atan2(vectors[, 3], across)) * 180 / pi
}

# A row for each group from 1 to the highest, NA for one without sites.
centroids <- function(coords, group, lonlat) {
  member <- which(!is.na(group))
  points <- if (lonlat) unit_vectors(coords) else coords
  counts <- tabulate(group[member], max(0, group[member]))
  means <- matrix(NA_real_, length(counts), ncol(points))
  means[counts > 0, ] <- rowsum(points[member, , drop = FALSE], group[member]) / counts[counts > 0]
  if (lonlat) {
    means <- vector_degrees(means)
    if (any(coords[, 1] > 180)) means[, 1] <- round(means[, 1], 12) %% 360
  }
  colnames(means) <- colnames(coords)
  means
}

# Longitudes are cut at the widest stretch without a site, unless the user's cut is nearly as good.
plot_coords <- function(data) {
  coords <- data$coords
  if (!data$lonlat) {
    return(coords)
  }
  lon <- sort(coords[, 1] %% 360)
  gaps <- diff(c(lon, lon[1] + 360))
  if (360 - diff(range(coords[, 1])) < max(gaps) / 2) {
    west <- lon[which.max(gaps) %% length(lon) + 1]
    turned <- coords[, 1] %% 360
    turned <- turned + 360 * (turned < west)
    coords[, 1] <- turned - 360 * (mean(range(turned)) > 270)
  }
  coords
}
