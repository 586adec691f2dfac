# The velocity at which a fit's links carry a signal, at each of the model's sites. `positions`
# is NULL if no local link joins two places.

link_velocity <- function(fit, terms, positions) {
  local <- if (!is.null(positions)) local_velocity(fit, terms, positions)
  global <- global_moments(fit, all = is.null(local))
  # The local links stand for one step of transport, beside the global links' travel times.
  seen <- if (is.null(local)) FALSE else has_local_flow(fit, terms)
  (seen * (local %||% 0) + global$move) / (seen + global$time)
}

local_moves <- function(fit) {
  terms <- subset_terms(fit$model$local, fit$model$local$weight != 0)
  c(terms, list(move = site_moves(fit, terms$from, terms$to)))
}

# A site outside the zones must have links of some weight: the rest record only noise.
has_local_flow <- function(fit, terms) {
  weight <- abs(terms$weight) * (terms$from != terms$to)
  !is.na(fit$zone) | group_sums(c(weight, weight), c(terms$from, terms$to), length(fit$zone)) > 0.2
}

# First moments of the terms that have each site at their `end`, and the scatter about their ratio.
link_moments <- function(terms, end, sites) {
  total <- function(values) group_sums(values, terms[[end]], sites)
  move <- total(terms$weight * terms$move)
  time <- pmax(total(terms$weight * terms$lag), 0.05)
  velocity <- move / time
  miss <- Mod(terms$move - velocity[terms[[end]]] * terms$lag)
  mass <- pmax(total(terms$weight), 1)
  data.frame(
    velocity, time, mass,
    midpoint = move / mass / 2, scatter = total(abs(terms$weight) * miss^2)
  )
}

# The incoming links' measurements for all sites, then the outgoing ones'. Each site's incoming
# weights were fitted together, whereas its outgoing ones come from many equations and are noisier.
measured_drifts <- function(terms, sites) {
  incoming <- link_moments(terms, "to", sites)
  outgoing <- link_moments(terms, "from", sites)
  scatter <- c(incoming$scatter, outgoing$scatter)
  least <- stats::median(scatter[scatter > 0]) / 2
  noise <- (scatter + if (is.na(least)) 1 else least) / c(incoming$time, outgoing$time)^2
  noise <- noise * c(rep(1, sites), 3 * outgoing$mass)
  noise <- 2.5 * noise / stats::median(noise[seq_len(sites)])
  cbind(
    as_columns(c(-incoming$midpoint, outgoing$midpoint)),
    as_columns(c(incoming$velocity, outgoing$velocity)), noise
  )
}

local_velocity <- function(fit, terms, positions, neighbours = 32) {
  sites <- length(fit$zone)
  near <- t(cbind(seq_len(sites), nearest_sites(positions, min(neighbours, sites) - 1)))
  moves <- matrix(site_moves(fit, col(near), near), nrow(near))
  # Half the radius that holds eight sites.
  reach <- Mod(moves[nrow(near), ]) * sqrt(min(8 / nrow(near), 1)) / 2
  reach[reach == 0] <- max(Mod(terms$move))
  moves <- rbind(moves, moves)
  velocity <- cpp_krige_velocities(
    measured_drifts(terms, sites), rbind(near, near + sites), Re(moves), Im(moves), reach,
    fit$control$threads
  )
  complex(real = velocity[, 1], imaginary = velocity[, 2])
}

# For each site, the weighted sums of displacement and travel time over its zone's links.
global_moments <- function(fit, all) {
  links <- zone_links(fit)
  links <- links[links$weight > 0 & is.finite(links$travel_time), ]
  if (!all && nrow(links)) links <- links[crosses_open_ground(fit, links), ]
  move <- moves_between(zone_centres(fit), links$from, links$to, fit$data$lonlat)
  at_sites <- function(values) {
    sums <- group_sums(rep(links$weight * values, 2), c(links$from, links$to), fit$k)
    replace(sums[fit$zone], is.na(fit$zone), 0)
  }
  list(move = at_sites(move), time = at_sites(pmax(links$travel_time, 1)))
}

# Whether each link passes a point that is three site spacings from every site in a zone.
crosses_open_ground <- function(fit, links) {
  zoned <- site_positions(fit$data)[fit$scaling$columns[!is.na(fit$zone)], , drop = FALSE]
  spacing <- stats::median(RANN::nn2(zoned, k = min(4, nrow(zoned)))$nn.dists[, -1])
  centres <- site_positions(list(coords = zone_centres(fit), lonlat = fit$data$lonlat))
  along <- rep(1:7 / 8, each = nrow(links))
  path <- (1 - along) * centres[rep(links$from, 7), ] + along * centres[rep(links$to, 7), ]
  if (fit$data$lonlat) path <- earth_radius_km * unit_vectors(vector_degrees(path))
  open <- RANN::nn2(zoned, path, k = 1)$nn.dists > 3 * spacing
  rowSums(matrix(open, nrow(links))) > 0
}
