#' Simulate a well field, a waterflood or a river
#'
#' Small records with known answers, to try the package on. They draw on R's random numbers.
#'
#' * `simulate_wells()` has daily heads in metres at six wells. All follow the rain, after 10 to 300
#'   days on average, and those near either of two pumps follow that too. The record has no warm-up.
#' * `simulate_waterflood()` has monthly rates of four producers, which share the water of five
#'   injectors by their distances, and along one streak. They start with a primary decline.
#' * `simulate_river()` has hourly discharges at eight gauges on two branches. A wave's travel time
#'   falls as the cube root of the flow.
#'
#' @param steps A whole number of time steps, from 50 to a million.
#' @return A list of data frames: `series`, with `time` and a column for each site; `sites`, with
#'   `site`, `x` and `y` in km; and the `truth`. For a river that is a row for each reach, with its
#'   `travel_time` at the median flow. For the others it is a row for each `input` and `site`, with
#'   the `gain` and `delay` of [input_graph()], and there are also `inputs` and `input_sites`,
#'   shaped like `series` and `sites`. Rain has no position.
#' @seealso [simulate_transport()] for a tracer in an aquifer.
#' @examples
#' set.seed(1)
#' wells <- simulate_wells()
#' wells$truth
#' head(wells$inputs)
#' @export
simulate_wells <- function(steps = 4000) {
  total <- check_count(steps, 50, 1e6) + 3000
  sites <- data.frame(
    site = paste0("well", 1:6), x = c(0.5, 1.6, 3, 4.4, 5.2, 2.6), y = c(1, 1.8, 0.4, 1.5, 2.8, 3.2)
  )
  pumps <- data.frame(site = c("west_pump", "east_pump"), x = c(1, 4.9), y = c(1.2, 2))
  pumping <- function() {
    held_rates(total, 90, function(n) stats::runif(n, 0, 4) * (stats::runif(n) < 0.7))
  }
  inputs <- cbind(
    rain = 8 * stats::rexp(total) * (stats::runif(total) < 0.3), west_pump = pumping(),
    east_pump = pumping()
  )
  delay <- c(10, 25, 60, 40, 120, 300)
  truth <- data.frame(
    input = c(rep("rain", 6), rep(pumps$site, each = 2)), site = sites$site[c(1:6, 1, 2, 4, 5)],
    gain = c(round(0.06 * sqrt(delay), 2), -0.3, -0.15, -0.25, -0.2),
    delay = c(delay, 8, 20, 12, 30)
  )
  heads <- sum_responses(inputs, truth, sites$site, reservoirs = 2)
  heads <- heads + 100 + replicate(6, reservoir(stats::rnorm(total, sd = 0.4), 20))
  kept <- 3000 + seq_len(steps)
  time <- as.Date("2009-12-31") + seq_len(steps)
  list(
    series = data.frame(time, heads[kept, ]), sites = sites,
    inputs = data.frame(time, inputs[kept, ]), input_sites = pumps, truth = truth
  )
}

#' @rdname simulate_wells
#' @export
simulate_waterflood <- function(steps = 120) {
  check_count(steps, 50, 1e6)
  injectors <- data.frame(site = paste0("I", 1:5), x = c(0, 2, 1, 0, 2), y = c(2, 2, 1, 0, 0))
  producers <- data.frame(site = paste0("P", 1:4), x = c(1, 0, 2, 1), y = c(2, 1, 1, 0))
  nearness <- 1 / (outer(injectors$x, producers$x, "-")^2 + outer(injectors$y, producers$y, "-")^2)
  nearness[1, 1] <- 12
  truth <- data.frame(
    input = injectors$site[row(nearness)], site = producers$site[col(nearness)],
    gain = c(nearness / rowSums(nearness)), delay = c(0.4, 1.5, 2, 3)[col(nearness)]
  )
  rates <- vapply(
    injectors$site, function(site) held_rates(steps, 4, function(n) stats::runif(n, 200, 1800)),
    numeric(steps)
  )
  flows <- sum_responses(rates, truth, producers$site, reservoirs = 1) + 2000 *
    exp(-seq_len(steps) / 2)
  flows <- flows * exp(stats::rnorm(length(flows), sd = 0.01))
  time <- seq_len(steps)
  list(
    series = data.frame(time, flows), sites = producers, inputs = data.frame(time, rates),
    input_sites = injectors, truth = truth
  )
}

#' @rdname simulate_wells
#' @export
simulate_river <- function(steps = 5000) {
  total <- check_count(steps, 50, 1e6) + 500
  sites <- data.frame(
    site = c("north1", "north2", "north3", "south1", "south2", "junction", "town", "mouth"),
    x = c(0, 22, 47, 12, 41, 70, 98, 131), y = c(48, 40, 36, 4, 9, 24, 20, 27)
  )
  to <- c(2, 3, 6, 5, 6, 7, 8)
  from <- seq_along(to)
  hours <- sqrt((sites$x[to] - sites$x[from])^2 + (sites$y[to] - sites$y[from])^2) / 4
  persistent <- function(memory) c(scale(reservoir(stats::rnorm(total), memory)))
  wetness <- persistent(300)
  flow <- vapply(sites$site, function(site) 10 * exp(0.7 * wetness + 0.3 * persistent(12)), wetness)
  kept <- 500 + seq_len(steps)
  for (gauge in from) {
    upper <- flow[, gauge]
    arrival <- cummax(seq_len(total) + hours[gauge] * (upper / stats::median(upper[kept]))^(-1 / 3))
    flow[, to[gauge]] <- flow[, to[gauge]] + stats::approx(
      arrival, upper, seq_len(total), rule = 2, ties = mean
    )$y
  }
  flow <- flow * exp(stats::rnorm(length(flow), sd = 0.005))
  list(
    series = data.frame(
      time = as.POSIXct("2024-01-01", "UTC") + 3600 * (seq_len(steps) - 1), flow[kept, ]
    ),
    sites = sites,
    truth = data.frame(from = sites$site[from], to = sites$site[to], travel_time = hours)
  )
}

# What a linear reservoir with this mean lag lets out, from empty.
reservoir <- function(inflow, delay) {
  c(stats::filter(inflow / (1 + delay), delay / (1 + delay), "recursive"))
}

# Rates from `draw`, each held for about so many steps.
held_rates <- function(steps, usual, draw) {
  spell <- cumsum(c(TRUE, stats::runif(steps - 1) < 1 / usual))
  draw(spell[steps])[spell]
}

sum_responses <- function(inputs, truth, sites, reservoirs) {
  parts <- vapply(seq_len(nrow(truth)), function(i) {
    truth$gain[i] * Reduce(
      reservoir, rep(truth$delay[i] / reservoirs, reservoirs), inputs[, truth$input[i]]
    )
  }, inputs[, 1])
  t(rowsum(t(parts), truth$site))[, sites]
}
