#' The direction and speed of transport at each site
#'
#' The velocity at which the fitted links carry a signal across the map. It is an apparent
#' velocity: that of a tracer which the flow carries, but that of the wave where the record is a
#' water level or a discharge.
#'
#' @details
#' A site's local links, its own lags among them, move a signal by their weighted mean displacement
#' in their weighted mean lag. The ratio measures the velocity, once for the links into the site and
#' once for those out of it, and is trusted less where the links disagree. The measurements at each
#' site's 32 nearest sites are then kriged, with a prior that favours flow without divergence and
#' a correlation length that follows the spacing of the sites. Detail finer than that spacing is
#' lost.
#'
#' A global link adds its displacement and travel time to the sites of both its zones if local links
#' cannot see that transport: if it crosses ground far from any zone's sites, or if the fit has no
#' local links, as with `zones = "site"`. A travel time under one step counts as one step, so such
#' a link gives a lower bound on the speed.
#'
#' @param fit A fit made by [msgm()] with coordinates.
#' @return A data frame with a row for each site, in the data's order: `site`; the velocity `vx`,
#'   `vy` and its `speed`, in map units a step, or for longitude and latitude in km a step to the
#'   east and north; and the `direction` it points in, in degrees clockwise from north or the y
#'   axis. They are `NA` at a site that no link reaches. `plot(fit, "flow")` draws them.
#' @examples
#' set.seed(1)
#' field <- simulate_transport("field", steps = 600, wells = 80)
#' fit <- msgm(field$series, field$sites)
#' flow <- flow_field(fit)
#' rbind(found = colMeans(flow[c("vx", "vy")]), true = colMeans(field$zones[c("vx", "vy")]))
#' plot(fit, "flow")
#' @export
flow_field <- function(fit) {
  fit <- check_located(check_fit(fit))
  terms <- local_moves(fit)
  local <- if (any(terms$move != 0)) local_velocity(fit, terms)
  global <- global_moments(fit, all = is.null(local))
  # The local links stand for one step of transport, beside the global links' travel times.
  seen <- if (is.null(local)) FALSE else has_local_flow(fit, terms)
  velocity <- (seen * (local %||% 0) + global$move) / (seen + global$time)
  velocity <- replace(velocity, !is.finite(velocity), NA)[model_positions(fit)]
  speed <- Mod(velocity)
  data.frame(
    site = fit$data$sites, vx = Re(velocity), vy = ifelse(is.na(speed), NA_real_, Im(velocity)),
    speed, direction = ifelse(speed > 0, (90 - Arg(velocity) * 180 / pi) %% 360, NA_real_)
  )
}

# Displacements and velocities are complex numbers.
moves_between <- function(coords, from, to, lonlat) {
  move <- site_displacement(coords[from, , drop = FALSE], coords[to, , drop = FALSE], lonlat)
  complex(real = move[, 1], imaginary = move[, 2])
}

site_moves <- function(fit, from, to) {
  columns <- fit$scaling$columns
  moves_between(fit$data$coords, columns[from], columns[to], fit$data$lonlat)
}

as_columns <- function(z) cbind(Re(z), Im(z))

# The sum of `values` in each of the groups 1 to `groups`.
group_sums <- function(values, group, groups) {
  if (is.complex(values)) {
    return(group_sums(Re(values), group, groups) + 1i * group_sums(Im(values), group, groups))
  }
  as.vector(rowsum(c(values, numeric(groups)), c(group, seq_len(groups))))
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

local_velocity <- function(fit, terms, neighbours = 32) {
  sites <- length(fit$zone)
  positions <- site_positions(fit$data)[fit$scaling$columns, , drop = FALSE]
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
