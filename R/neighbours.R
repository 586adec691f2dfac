# Each site's candidates for local links: a row for each site, nearest first, padded with NA.

local_candidates <- function(positions, zoning, control) {
  most <- control$neighbours
  zone <- zoning$zone
  if (control$mask == "none" || zoning$kind == "site") {
    return(matrix(NA_integer_, length(zone), 0))
  }
  if (control$mask == "zone" || control$estimator == "paper" || is.null(positions)) {
    return(nearest_mates(positions %||% zoning$embedding, zone, most))
  }
  # Zone mates keep half the places, however many other sites lie nearer.
  both <- cbind(nearest_mates(positions, zone, most %/% 2), nearest_sites(positions, most))
  site <- row(both)
  distance <- rowSums((positions[both, , drop = FALSE] - positions[site, , drop = FALSE])^2)
  fresh <- which(!is.na(both) & !duplicated(as.vector(site + as.double(nrow(both)) * both)))
  fresh <- fresh[order(site[fresh])]
  place <- sequence(tabulate(site[fresh], nrow(both)))
  kept <- fresh[place <= most]
  kept <- kept[order(site[kept], distance[kept], both[kept])]
  candidates <- matrix(NA_integer_, nrow(both), most)
  candidates[cbind(site[kept], place[place <= most])] <- both[kept]
  candidates
}

nearest_sites <- function(positions, most) {
  n <- nrow(positions)
  found <- min(most, n - 1)
  nearest <- t(RANN::nn2(positions, k = found + 1)$nn.idx)
  # Among co-located sites a site need not come first in its own list, or at all.
  own <- nearest == col(nearest)
  own[found + 1, colSums(own) == 0] <- TRUE
  cbind(matrix(nearest[!own], n, found, byrow = TRUE), matrix(NA_integer_, n, most - found))
}

nearest_mates <- function(positions, zone, most) {
  mates <- matrix(NA_integer_, length(zone), most)
  for (members in split(seq_along(zone), zone)) {
    mates[members, ] <- members[nearest_sites(positions[members, , drop = FALSE], most)]
  }
  mates
}
