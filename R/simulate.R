#' Simulate records from a fit
#'
#' Draws records with Gaussian noise at the fitted record's times, with its levels and calendar
#' cycles. Each starts in the model's stationary distribution, whatever the data were, and has no
#' gaps. Inputs are at their means before the first row.
#'
#' @inheritParams fitted.msgm
#' @param nsim A whole number of records.
#' @param seed A whole number for [set.seed()], which leaves the session's random numbers as they
#'   were, or `NULL` to continue them.
#' @param steps A whole number of time steps, or `NULL` for as many as the fitted record has.
#' @param xreg A table of the fit's inputs, for times past the fitted record or in place of the
#'   fitted values, or `NULL`.
#' @return A list of `nsim` data frames, each with `time` and a column for each site in the data's
#'   units. Its attribute `seed` is as [stats::simulate()] describes.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' records <- simulate(fit, nsim = 2, seed = 1, steps = 100)
#' records[[1]][1:3, 1:4]
#' @importFrom stats simulate
#' @export
simulate.msgm <- function(object, nsim = 1, seed = NULL, steps = NULL, xreg = NULL, ...) {
  rlang::check_dots_empty()
  check_model(object)
  nsim <- check_count(nsim)
  seed <- check_count(seed, min = -Inf, null = TRUE)
  data <- object$data
  steps <- check_count(steps, null = TRUE) %||% length(data$time)
  check_memory(
    (8 * steps + 50) * (2 * nsim + 4) * (length(data$sites) + 1), "The simulated records",
    "Lower `nsim` or `steps`."
  )
  extra <- max(steps - length(data$time), 0)
  time <- c(data$time, future_times(data, extra))[seq_len(steps)]
  inputs <- simulation_inputs(object, xreg, steps, extra)
  drawn <- with_seed(seed, cpp_simulate(object$model, inputs, nsim))
  sites <- seq_along(object$scaling$columns)
  records <- lapply(seq_len(nsim) - 1, function(run) {
    z <- drawn$value[, run * length(sites) + sites, drop = FALSE]
    data.frame(time = time, to_user_units(z, object$scaling, data), check.names = FALSE)
  })
  structure(records, names = paste0("sim_", seq_len(nsim)), seed = drawn$seed)
}

# An `xreg` without times may have just the rows to be simulated.
simulation_inputs <- function(fit, xreg, steps, extra, call = rlang::caller_env()) {
  data <- fit$data
  if (NROW(xreg) == steps && steps < length(data$time)) {
    rows <- seq_len(steps)
    data[c("time", "rows")] <- list(data$time[rows], rows)
    data$values <- data$values[rows, , drop = FALSE]
  }
  conform_inputs(fit, data, xreg, extra, call)[seq_len(steps), , drop = FALSE]
}

# The `value` of `code`, and the `seed` that reproduces it.
with_seed <- function(seed, code) {
  if (is.null(globalenv()$.Random.seed)) stats::runif(1)
  state <- globalenv()$.Random.seed
  if (is.null(seed)) {
    return(list(value = code, seed = state))
  }
  on.exit(rlang::env_poke(globalenv(), ".Random.seed", state))
  set.seed(seed)
  list(value = code, seed = structure(seed, kind = as.list(RNGkind())))
}
