#' Simulate records from a fit
#'
#' Draws records with Gaussian noise at the fitted record's times, with its levels and calendar
#' cycles. Each starts in the model's stationary distribution, whatever the data were, and has no
#' gaps. The noise is Gaussian on the scale of the fit's `transform`, and a site that is bounded by
#' 0 is cut off there.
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
  object <- check_model(object)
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
  record <- simulation_record(object, xreg, steps, extra)
  drawn <- with_seed(
    seed, cpp_simulate(object$model, record$x[seq_len(steps), , drop = FALSE], nsim)
  )
  sites <- seq_along(object$scaling$columns)
  records <- lapply(seq_len(nsim) - 1, function(run) {
    z <- drawn$value[, run * length(sites) + sites, drop = FALSE]
    data.frame(time = time, to_user_units(z, object$scaling, record), check.names = FALSE)
  })
  structure(records, names = paste0("sim_", seq_len(nsim)), seed = drawn$seed)
}

# An `xreg` without times may have just the rows to be simulated.
simulation_record <- function(fit, xreg, steps, extra, call = rlang::caller_env()) {
  short <- NROW(xreg) == steps && steps < length(fit$data$time)
  if (short) fit$data <- data_rows(fit$data, seq_len(steps))
  conform_record(fit, NULL, xreg, extra, call = call)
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
