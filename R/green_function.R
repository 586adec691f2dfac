#' The response of one-dimensional convection and diffusion to a pulse
#'
#' The Green's function of \eqn{f_t + f_x = c f_{xx}}, where \eqn{c} is `1 / peclet`:
#' \deqn{g(x, t) = \exp(-(x - t)^2 / (4 c t)) / \sqrt{4 \pi c t}.}
#' At a distance \eqn{x} it is a density in time, with mean \eqn{x + 2 c} and variance
#' \eqn{2 c x + 8 c^2}. The Gaussian with these moments approaches it as `distance * peclet` grows,
#' which is why the model favours Gaussian lag kernels (Theorem 2 of Janoos, Denli and Subrahmanya).
#'
#' The equation is dimensionless. For a speed \eqn{v} and a dispersion coefficient \eqn{D}, choose
#' any length \eqn{L}; then `distance` is in units of \eqn{L}, `time` is in units of \eqn{L / v},
#' and `peclet` is \eqn{v L / D}.
#'
#' @param distance A numeric vector of non-negative distances downstream of the pulse.
#' @param time A numeric vector of times since the pulse. The exact response is 0 until it.
#' @param peclet A numeric vector of positive Péclet numbers.
#' @return A data frame of `distance`, `time`, `peclet`, the `exact` response and its `gaussian`
#'   approximation. The arguments must have one common length, or length 1.
#' @seealso [simulate_transport()] for two dimensions.
#' @export
#' @examples
#' response <- green_function(distance = 10, time = seq(0, 25, by = 0.1), peclet = 2)
#' plot(exact ~ time, response, type = "l", ylab = "response")
#' lines(gaussian ~ time, response, lty = 2)
green_function <- function(distance, time, peclet) {
  check_each(distance, "finite and not negative", function(x) x >= 0)
  check_each(time, "finite")
  check_each(peclet, "finite and positive", function(x) x > 0)
  sizes <- lengths(list(distance, time, peclet))
  if (any(sizes != 1 & sizes != max(sizes))) {
    cli::cli_abort(c(
      "{.arg distance}, {.arg time} and {.arg peclet} must have one common length, or length 1.",
      x = "Their lengths are {sizes}.",
      i = "Use {.fn expand.grid} for every combination."
    ))
  }

  points <- data.frame(distance = c(distance), time = c(time), peclet = c(peclet), row.names = NULL)
  x <- points$distance
  elapsed <- pmax(points$time, 0)
  diffusivity <- 1 / points$peclet
  points$exact <- ifelse(elapsed > 0, stats::dnorm(x, elapsed, sqrt(2 * diffusivity * elapsed)), 0)
  points$gaussian <- stats::dnorm(
    points$time, x + 2 * diffusivity, sqrt(2 * diffusivity * x + 8 * diffusivity^2)
  )
  points
}

check_each <- function(x, requirement, holds = is.finite, arg = rlang::caller_arg(x),
                       call = rlang::caller_env()) {
  if (!is.numeric(x) || length(x) == 0) {
    cli::cli_abort(
      "{.arg {arg}} must be one or more numbers, not {.obj_type_friendly {x}}.",
      call = call
    )
  }
  bad <- match(FALSE, is.finite(x) & holds(x))
  if (!is.na(bad)) {
    cli::cli_abort(
      c("{.arg {arg}} must be {requirement}.", x = "Element {bad} is {x[bad]}."),
      call = call
    )
  }
}
