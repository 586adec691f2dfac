#' Estimate the record where there is no sensor
#'
#' Kriges the sites' records in space and time. Part of the field stands still, and part moves with
#' the fit's [flow_field()], so a place also learns from what passed upstream earlier and downstream
#' later. The proportions are those that best predict sites that are left out in turn.
#'
#' All sites must measure the same quantity in the same units, and it must vary smoothly over the
#' map. That holds for air, clouds or one aquifer, and not for the discharges of different rivers.
#'
#' Standard errors are scaled to the errors at the left-out sites, row by row. They are those of a
#' reading by a sensor like the others, and do not grow where the nearest sites have gaps.
#'
#' @param fit A fit made by [msgm()] with coordinates, and at least 5 sites.
#' @param coords The places: a data frame with `x`, `y` or `lon`, `lat` as in the fit, and
#'   optionally their names as `site`; or anything else that [msgm_data()] takes as `coords`. None
#'   may be farther from its nearest site than half the width of the network.
#' @param se `TRUE` to add standard errors.
#' @return A matrix like that of [impute_gaps()], with a column for each place.
#' @examples
#' set.seed(1)
#' field <- simulate_transport("field", steps = 600, wells = 80)
#' fit <- msgm(field$series[-2], field$sites)
#' estimate <- impute_sites(fit, field$sites[1, ], se = TRUE)
#' cor(estimate[, 1], field$series[[2]])
#' plot(estimate)
#' @export
impute_sites <- function(fit, coords, se = FALSE) {
  fit <- check_fit(fit)
  check_flag(se)
  kriged <- krige_places(fit, coords, "coords")
  data <- fit$data
  as_rows <- function(values) as_input_rows(`colnames<-`(values, kriged$names), data)
  structure(
    as_rows(pmax(kriged$values, kriged$floor)),
    filled = as_rows(array(TRUE, dim(kriged$values))),
    se = if (se) as_rows(outer(kriged$factors, kriged$errors)),
    time = data$time[data$rows], floor = kriged$floor, class = c("msgm_filled", "matrix", "array")
  )
}

# See src/core/sensors/places.h. Adds the places' `names`, and the `floor` of the quantity.
krige_places <- function(fit, coords, arg, call = rlang::caller_env()) {
  check_several_sites(check_located(fit, call), 5, call)
  columns <- fit$scaling$columns
  sites <- list(coords = fit$data$coords[columns, ], lonlat = fit$data$lonlat)
  places <- blaming(arg, new_places(coords, fit$data, sites), call)
  check_memory(
    8 * length(fit$data$time) * (10 * length(columns) + 5 * length(places$sites)), "The estimates",
    call = call
  )
  record <- conform_record(fit, call = call)
  filled <- if (anyNA(fit$data$values[, columns])) {
    fill_record(fit, record, FALSE, call)$values
  } else {
    fit$data$values
  }
  if (NROW(record$spikes)) filled[record$spikes[, 1:2, drop = FALSE]] <- record$spikes[, 3]
  flow <- as.matrix(flow_field(fit)[columns, c("vx", "vy")])
  flow[is.na(flow)] <- 0
  tried <- spread_out(seq_along(columns), 64)
  others <- nearest_sites(site_positions(sites), min(48, length(columns) - 1))[tried, ]
  near <- RANN::nn2(
    site_positions(sites), site_positions(places), k = min(48, length(columns))
  )$nn.idx
  kriged <- cpp_krige_places(
    fit$data$values[, columns], filled[, columns],
    surroundings(sites$coords[tried, ], others, sites, flow, tried),
    surroundings(places$coords, near, sites, flow, NA), fit$control$threads
  )
  c(
    kriged,
    list(
      names = places$sites,
      floor = if (all(filled >= 0, na.rm = TRUE) && any(record$unbounded == Inf)) 0 else -Inf
    )
  )
}

# Places as the core takes them. A place moves as its three nearest sites do.
surroundings <- function(coords, near, sites, flow, own) {
  moves <- site_displacement(coords[row(near), , drop = FALSE], sites$coords[near, ], sites$lonlat)
  velocity <- unname(rowsum(flow[near[, 1:3], ], rep(seq_len(nrow(near)), 3))) / 3
  list(
    sites = near, east = matrix(moves[, 1], nrow(near)), north = matrix(moves[, 2], nrow(near)),
    velocity = velocity, own = rep_len(as.integer(own), nrow(near))
  )
}

# The `sites` and `coords` of places on the map of `data`.
new_places <- function(coords, data, sites) {
  table <- site_table(coords)
  if (!nrow(table$places$xy)) refuse("It must have at least one place.")
  names <- find_ids(table$labels, character(), FALSE) %||%
    paste0("place", seq_len(nrow(table$places$xy)))
  places <- set_places(list(sites = id_text(names)), table$places)
  if (places$lonlat != data$lonlat || !is.null(places$crs) && !is.null(data$crs) &&
    places$crs != data$crs) {
    refuse(
      "It must have {paste(colnames(data$coords), collapse = ' and ')} as the fit does, in the same
       reference system."
    )
  }
  positions <- site_positions(sites)
  width <- sqrt(sum(apply(positions, 2, function(x) diff(range(x)))^2))
  far <- RANN::nn2(positions, site_positions(places), k = 1)$nn.dists > width / 2
  if (any(far)) {
    refuse(
      "Each place must be nearer to a site than half the width of the network.",
      x = "Too far: {first_few(places$sites[far])}.",
      i = "Check the units and the order of its coordinates."
    )
  }
  places
}
