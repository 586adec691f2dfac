#' Numerical settings of a fit
#'
#' The defaults suit most records.
#'
#' @param bounds Two numbers: the least and the greatest sum of a lag kernel between zones, with
#'   zone signals at about unit variance. They must enclose 0, and may be infinite. The search looks
#'   only for links that raise the receiving zone, whatever the bounds.
#' @param mask A string: which sites may be linked locally. `"near"` is each site's nearest zone
#'   mates and nearest neighbours, or without coordinates its most correlated zone mates. `"zone"`
#'   is zone mates only, and `"none"` leaves each site its own lags.
#' @param neighbours A whole number up to 200: the most candidates for one site's local links.
#' @param drivers A whole number of hidden drivers that the zones share, fewer than the zones, or
#'   `NULL` to take as many as the zones' same-time correlation calls for, up to one for every
#'   three zones.
#' @param cycles `TRUE` to remove the daily, weekly and yearly cycles that the record shows. Any
#'   other cycle that it shows, such as a tide or a season without dates, is then set aside in the
#'   search for zones and links.
#' @param clip A number: in the search for links, an innovation counts as at most this many robust
#'   standard deviations. `Inf` gives floods and spikes their full weight.
#' @param tolerance A number. The loop has converged when an iteration lowers -2 log likelihood by
#'   less than ten times this for each value, or the least-squares objective by less than this
#'   share, or when the next iteration would at the present rate. The solvers inside it follow suit.
#' @param max_iterations A whole number: the most iterations of the loop. The paper's estimator runs
#'   it twice.
#' @param threads A whole number of threads. Results are identical at any number.
#' @param progress `TRUE` to show a progress bar once a fit has run for two seconds.
#' @param estimator A string. `"tested"` selects links by tests. `"paper"` is the algorithm of the
#'   paper alone: penalised least squares, in which the penalty selects the links and `mu` and
#'   `gamma` are updated, without tests, drivers, clipping, `spikes` or `fallback`. Its objective
#'   never rises.
#' @param spikes `TRUE` to take a spike as the reading before it. A spike leaves the site's range by
#'   a jump over four times its greatest, and lasts one reading, or up to three equal ones.
#' @param fallback `TRUE` to move a forecast towards the site's last reading, as far as that would
#'   have lowered the errors of the last 50 to 200 rows. With `zones = "site"` and no inputs, that
#'   reading is first moved by what is on its way along links whose delay varies with the level; see
#'   [travel_times()]. `FALSE` gives the model's own forecasts.
#' @param recharge `TRUE` to try a soil store between rain and evaporation at each site, and to keep
#'   it where it simulates better. Rain is the input that raises the site and at times is 0.
#' @param conserve `TRUE` if each input is a flow that the sites share, as in a waterflood. Its
#'   gains are then not below 0, and sum to at most 1. Inputs and sites must be in the same units.
#' @return A list of class `msgm_control`, for the `control` argument of [msgm()].
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites, control = msgm_control(mask = "zone"))
#' @export
msgm_control <- function(bounds = c(0, 1), mask = c("near", "zone", "none"), neighbours = 30,
                         drivers = NULL, cycles = TRUE, clip = 3, tolerance = 1e-3,
                         max_iterations = 100, threads = 1, progress = TRUE,
                         estimator = c("tested", "paper"), spikes = TRUE, fallback = TRUE,
                         recharge = TRUE, conserve = FALSE) {
  estimator <- rlang::arg_match(estimator)
  encloses_zero <- is.numeric(bounds) && length(bounds) == 2 &&
    isTRUE(bounds[1] <= 0 && bounds[2] > 0)
  if (!encloses_zero) {
    abort_argument(bounds, "two numbers, at most 0 and above 0", "bounds", rlang::current_env())
  }
  structure(list(
    bounds = as.double(bounds),
    mask = rlang::arg_match(mask),
    neighbours = check_count(neighbours, max = 200),
    drivers = check_count(drivers, min = 0, max = 20, null = TRUE),
    cycles = check_flag(cycles),
    clip = if (identical(clip, Inf)) clip else check_number(clip, min = 1),
    tolerance = check_number(tolerance, min = 0),
    max_iterations = check_count(max_iterations, min = 2),
    threads = check_count(threads, max = 256),
    progress = check_flag(progress),
    estimator = estimator,
    spikes = check_flag(spikes) && estimator != "paper",
    fallback = check_flag(fallback) && estimator != "paper",
    recharge = check_flag(recharge),
    conserve = check_flag(conserve)
  ), class = "msgm_control")
}

check_control <- function(control, call = rlang::caller_env()) {
  if (!inherits(control, "msgm_control")) {
    abort_argument(control, "made by msgm_control()", "control", call)
  }
  # One that an earlier version made lacks the later settings.
  do.call(msgm_control, unclass(control))
}
