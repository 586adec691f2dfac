#' Simulate tracer records with a known answer
#'
#' Releases a tracer at random rates into an aquifer, carries it by convection and diffusion, and
#' records it at noisy wells. The truth comes back with the records, so a fit can be checked against
#' physics that shares none of the model's assumptions. Use [set.seed()] to reproduce a run.
#'
#' @section Layouts:
#' * `"basins"`: well-mixed basins in impermeable clay, joined by channels that run east or north.
#'   Each basin has one source. Travel times are about 6 to 22 steps. One well in 15 is in the clay
#'   and records only noise.
#' * `"field"`: a continuous field of 600 by 400 m without zones, tiled by 96 sources. Water crosses
#'   it eastward at 10 m a step on average.
#' * `"channel"`: a uniform channel with a speed of 10 m a step, a dispersion coefficient of 100
#'   square metres a step, and one source upstream of the wells. Its response is [green_function()]
#'   with `peclet = 1` and distances in units of 10 m.
#'
#' @section Method:
#' The aquifer is a grid of 10 m cells with log-normal permeability and steady Darcy flow. The
#' tracer moves by a finite-volume scheme, which conserves mass to rounding error. Its flux limiter
#' keeps concentrations non-negative and adds little numerical diffusion. Each source's load is an
#' independent gamma variable in every step. Recording starts after 200 steps of spin-up.
#'
#' @param layout A string: `"basins"`, `"field"` or `"channel"`.
#' @param steps A whole number from 2 to 1,000,000: the length of the record.
#' @param wells A whole number from 1 to 20,000. Wells lie at the centres of cells, and share a cell
#'   only when there are too few. `steps * wells` may be at most 100 million.
#' @param basins A whole number from 1 to 50, for the layout `"basins"`.
#' @param noise A number from 0 to 100: the standard deviation of a well's error, as a share of that
#'   of its signal.
#' @param heterogeneity A number from 0 to 2: the standard deviation of log permeability. It does
#'   not affect the layout `"channel"`.
#'
#' @return A list. Lengths are in metres and times in steps.
#' * `series`: a data frame of `time` and each well's concentration.
#' * `sites`: a data frame of `site`, `x` and `y`.
#' * `inputs`: a data frame of `time` and the mass from each source in the step that ends then.
#' * `zones`: a data frame of each `site`, its `zone` (`NA` outside the basins) and the water's
#'   velocity there, `vx` and `vy`.
#' * `links`: a data frame with a row per channel between basins. After a pulse in the basin `from`,
#'   `travel_time` is the lag between the mean times of its response and that of the basin `to`,
#'   `spread` is the standard deviation added on the way, and `gain` is the ratio of the two
#'   responses' sums.
#' * `mass`: a named vector of the mass `released`, `drained` and still `stored`, spin-up included.
#' * `grid`: a data frame with a row per cell: `x`, `y`, `zone`, `source` (its number among the
#'   `inputs`), `permeability`, `head`, `vx` and `vy`.
#' @seealso [aquifer], a ready-made example.
#' @export
#' @examples
#' set.seed(1)
#' records <- simulate_transport(steps = 300, wells = 20, basins = 3)
#' records$links
#' records$mass
#' plot(y ~ x, subset(records$grid, permeability > 0), pch = 15, col = "grey", asp = 1)
#' points(y ~ x, records$sites, pch = 19)
simulate_transport <- function(layout = c("basins", "field", "channel"), steps = 1500, wells = 60,
                               basins = 5, noise = 0.2, heterogeneity = 0.5) {
  layout <- rlang::arg_match(layout)
  check_count(steps, min = 2, max = 1e6)
  check_count(wells, min = 1, max = 2e4)
  check_count(basins, min = 1, max = 50)
  check_number(noise, min = 0, max = 100)
  check_number(heterogeneity, min = 0, max = 2)
  if (as.numeric(steps) * wells > 1e8) {
    cli::cli_abort(c(
      "{.code steps * wells} must be at most 100 million.",
      x = "You asked for {as.integer(steps)} steps at {as.integer(wells)} wells.",
      i = "Simulate fewer steps or fewer wells."
    ))
  }

  medium <- add_flow(switch(layout,
    basins = basin_aquifer(basins, heterogeneity),
    field = field_aquifer(heterogeneity),
    channel = channel_aquifer()
  ))
  cells <- drill_wells(medium, wells)
  site <- sprintf("w%0*d", nchar(as.integer(wells)), seq_len(wells))
  recorded <- spin_up_steps + seq_len(steps)
  loads <- random_loads(medium$loading, max(recorded))
  run <- cpp_run_tracer(medium, loads, cells)
  series <- add_sensor_noise(run$concentration[recorded, , drop = FALSE], noise)
  colnames(series) <- site

  grid <- grid_table(medium)
  at_wells <- function(columns) data.frame(site, grid[cells, columns], row.names = NULL)
  list(
    series = data.frame(time = seq_len(steps), series),
    sites = at_wells(c("x", "y")),
    inputs = data.frame(time = seq_len(steps), loads[recorded, , drop = FALSE]),
    zones = at_wells(c("zone", "vx", "vy")),
    links = true_links(medium),
    mass = c(released = sum(loads), drained = run$drained, stored = run$stored),
    grid = grid
  )
}

spin_up_steps <- 200
cell_metres <- 10

add_flow <- function(medium) {
  medium <- c(medium, cpp_steady_flow(medium))
  per_volume <- ifelse(medium$volume > 0, 1 / medium$volume, 0)
  west <- rbind(0, medium$east[-nrow(per_volume), ])
  south <- cbind(0, medium$north[, -ncol(per_volume)])
  medium$vx <- per_volume * (west + medium$east) / 2
  medium$vy <- per_volume * (south + medium$north) / 2
  medium$dispersion <- medium$diffusivity + medium$dispersivity * sqrt(medium$vx^2 + medium$vy^2)
  medium
}

drill_wells <- function(medium, wells) {
  pick <- function(cells, n) rep_len(cells[sample.int(length(cells))], n)
  in_clay <- if (length(medium$clay_cells) > 0) wells %/% 15 else 0
  groups <- length(medium$well_cells)
  in_group <- tabulate(rep_len(seq_len(groups), wells - in_clay), groups)
  cells <- c(unlist(Map(pick, medium$well_cells, in_group)), pick(medium$clay_cells, in_clay))
  unname(pick(cells, wells))
}

random_loads <- function(loading, steps) {
  vapply(loading, function(mean) stats::rgamma(steps, shape = 3, scale = mean / 3), numeric(steps))
}

# A well that no tracer reaches has the error of a typical well.
add_sensor_noise <- function(signal, noise) {
  spread <- apply(signal, 2, stats::sd)
  spread[spread == 0] <- stats::median(spread)
  signal + stats::rnorm(length(signal), sd = rep(noise * spread, each = nrow(signal)))
}

grid_table <- function(medium) {
  data.frame(
    x = cell_metres * (c(row(medium$volume)) - 0.5),
    y = cell_metres * (c(col(medium$volume)) - 0.5),
    lapply(medium[c("zone", "source", "permeability", "head")], c),
    vx = cell_metres * c(medium$vx),
    vy = cell_metres * c(medium$vy)
  )
}

true_links <- function(medium) {
  links <- medium$channels
  moments <- vapply(
    seq_len(nrow(links)), function(i) pulse_moments(medium, links$from[i], links$to[i]), numeric(3)
  )
  cbind(links, travel_time = moments[1, ], spread = sqrt(moments[2, ]), gain = moments[3, ])
}

# What the way from one basin to another does to a pulse: the mean and variance it adds, its gain.
pulse_moments <- function(medium, from, to) {
  time <- 1:90 # four times the longest travel time
  loads <- matrix(0, length(time), length(medium$loading))
  loads[1, from] <- 1
  cells <- which(medium$zone %in% c(from, to))
  concentration <- cpp_run_tracer(medium, loads, cells)$concentration
  moments <- function(zone) {
    response <- rowMeans(concentration[, medium$zone[cells] == zone])
    centre <- stats::weighted.mean(time, response)
    c(centre, stats::weighted.mean((time - centre)^2, response), sum(response))
  }
  upstream <- moments(from)
  downstream <- moments(to)
  c(downstream[1:2] - upstream[1:2], downstream[3] / upstream[3])
}
