#' The direction and speed of transport at each site
#'
#' The velocity at which the fitted links carry a signal across the map. It is an apparent
#' velocity: that of a tracer which the flow carries, but that of the wave where the record is a
#' water level or a discharge.
#'
#' @details
#' If one velocity explains at least 90% of the delays between pairs of sites, the record is a
#' pattern that crosses the network almost unchanged, as cloud shadows do. Every site then has that
#' velocity. Otherwise the flow bends or spreads what it carries, and the links measure it.
#'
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
#' @param by `NULL`, or a vector with a label for each of the data's rows, such as its season. The
#'   model is then trained on each label's rows in turn, with the zones and links held fixed, and
#'   the results have a first column `label`. Each label needs 100 rows, in runs longer than the
#'   lags.
#' @return A data frame with a row for each site, in the data's order: `site`; the velocity `vx`,
#'   `vy` and its `speed`, in map units a step, or for longitude and latitude in km a step to the
#'   east and north; and the `direction` it points in, in degrees clockwise from north or the y
#'   axis. They are `NA` at a site that no link reaches. `plot(fit, "flow")` draws them.
#'
#'   Its attribute `mean` is a data frame of one row: the network's mean `vx`, `vy`, `speed` and
#'   `direction`, with the `_lower` and `_upper` 95% limits of the last two. They come from how the
#'   velocity differs between quarters of the record for a pattern, and otherwise between parts of
#'   the map. The limits of the direction may pass 0 or 360.
#' @examples
#' set.seed(1)
#' field <- simulate_transport("field", steps = 600, wells = 80)
#' fit <- msgm(field$series, field$sites)
#' flow <- flow_field(fit)
#' rbind(found = colMeans(flow[c("vx", "vy")]), true = colMeans(field$zones[c("vx", "vy")]))
#' attr(flow, "mean")
#' plot(fit, "flow")
#' @export
flow_field <- function(fit, by = NULL) {
  fit <- check_located(check_fit(fit))
  if (is.null(by)) {
    return(flow_of(fit))
  }
  labels <- check_labels(by, fit$data, 100)
  fields <- lapply(levels(labels), function(label) flow_of(fit_on_rows(fit, labels %in% label)))
  stacked <- function(tables) {
    data.frame(
      label = factor(rep(levels(labels), each = nrow(tables[[1]])), levels(labels)),
      do.call(rbind, tables)
    )
  }
  structure(stacked(fields), mean = stacked(lapply(fields, attr, "mean")))
}

# The same zones and links, trained on the `kept` rows alone.
fit_on_rows <- function(fit, kept, call = rlang::caller_env()) {
  data <- fit$data
  data$values[!kept, ] <- NA
  data$limits <- data$limits[kept[data$limits$row], ]
  settings <- replace(fit$settings, c("p", "q"), fit[c("p", "q")])
  control <- replace(check_control(fit$control), c("progress", "estimator"), list(FALSE, "tested"))
  record <- suppressMessages(prepare_record(
    data, wishes_of(settings, fit$inputs), control, which(!kept), call
  ))
  zoning <- choose_zoning(
    record, NULL, if (fit$zoning == "site") "site" else zones(fit), control, call = call
  )
  links <- global_graph(fit)
  settings$network <- check_network(
    links[links$from %in% zoning$labels & links$to %in% zoning$labels, ]
  )
  fit_record(record, zoning, settings, control, call)
}

flow_of <- function(fit) {
  terms <- local_moves(fit)
  positions <- site_positions(fit$data)[fit$scaling$columns, , drop = FALSE]
  apart <- any(terms$move != 0)
  pattern <- if (apart && nrow(positions) >= 8) pattern_velocity(fit, positions)
  if (is.null(pattern)) {
    velocity <- link_velocity(fit, terms, if (apart) positions)
    known <- is.finite(velocity)
    velocity[!known] <- NA
    # Near sites share their errors, so the interval is from up to eight parts of the map. Narrow
    # fast channels are smoothed away, which leaves the mean of simulated fields a quarter too low.
    parts <- split(velocity[known], map_parts(positions[known, , drop = FALSE], 3))
    overall <- mean_velocity(mean(velocity[known]), vapply(parts, mean, 0i), bias = 0.25)
  } else {
    velocity <- rep(pattern$velocity, nrow(positions))
    overall <- mean_velocity(pattern$velocity, pattern$parts, 1 / sqrt(pattern$fit) - 1)
  }
  field <- data.frame(site = fit$data$sites, velocity_table(velocity[model_positions(fit)]))
  structure(field, mean = overall)
}

velocity_table <- function(velocity) {
  speed <- Mod(velocity)
  data.frame(
    vx = Re(velocity), vy = ifelse(is.na(speed), NA_real_, Im(velocity)),
    speed, direction = ifelse(speed > 0, (90 - Arg(velocity) * 180 / pi) %% 360, NA_real_)
  )
}

# A t interval from the velocity in several `parts`. The speed's is wider by the share `bias`.
mean_velocity <- function(mean, parts, bias = 0) {
  if (is.na(mean)) mean <- NA_complex_
  relative <- parts / mean
  margin <- function(values) {
    n <- length(values)
    if (n < 4 || anyNA(values)) Inf else stats::qt(0.975, n - 1) * stats::sd(values) / sqrt(n)
  }
  along <- margin(Re(relative)) + bias
  turn <- if (along < 1) atan(margin(Im(relative)) / (1 - along)) * 180 / pi else 180
  table <- velocity_table(mean)
  cbind(
    table,
    speed_lower = table$speed * max(1 - along, 0), speed_upper = table$speed * (1 + along),
    direction_lower = table$direction - turn, direction_upper = table$direction + turn
  )
}

# Halves the sites across their longest side, so many times.
map_parts <- function(positions, times) {
  if (times == 0 || nrow(positions) < 2) {
    return(rep(0, nrow(positions)))
  }
  side <- positions[, which.max(apply(positions, 2, stats::sd))]
  upper <- rank(side, ties.method = "first") > length(side) / 2
  parts <- as.double(upper)
  for (half in list(upper, !upper)) {
    parts[half] <- parts[half] + 2 * map_parts(positions[half, , drop = FALSE], times - 1)
  }
  parts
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
