# The layout of a fit, and the way from earlier layouts to it. A fit is plain R data.
#
# data, inputs, scaling   the checked record, and how it was standardised
# settings, control, call what was asked for
# plan, k, p, q, drivers  what was chosen; see R/plan.R
# zone, labels, zoning    each modelled site's main zone, the zones' names, and where they came from
# links                   a row for each candidate between nodes: zones, then drivers, then inputs
# model                   what forecasts; see R/model.R
# twin, shut_ins, periods, damping, drift, driver_share, outlier_share, trace, converged
#                         for the summary
# zonal                   only from format 1: the first stage's model, whose kernels its links have

current_format <- 2L

# Returns the fit in the current format.
check_fit <- function(fit, arg = rlang::caller_arg(fit), call = rlang::caller_env()) {
  if (!inherits(fit, "msgm") || !is.list(fit) || !is_one_number(fit$format)) {
    abort_argument(fit, "a fit made by msgm()", arg, call)
  }
  if (!fit$format %in% seq_len(current_format)) {
    cli::cli_abort(c(
      "{.arg {arg}} has format {fit$format}, and this msgm reads up to {current_format}.",
      i = if (fit$format > 1) "A newer version made it: update msgm." else "Fit the model again."
    ), call = call)
  }
  invisible(if (fit$format == 1) from_format_1(fit) else fit)
}

from_format_1 <- function(fit) {
  reasons <- paste0(c("k", "p", "q"), "_reason")
  fit$plan <- size_plan(fit, vapply(reasons, function(name) fit[[name]] %||% NA_character_, ""))
  fit$control$estimator <- "tested"
  fit$links$shown <- is.finite(fit$links$travel_se)
  fit$links$supported <- fit$links$shown & fit$links$verdict == "kept"
  fit$periods <- data.frame(period = double(), share = double())
  fit$links$evidence <- -log(fit$links$p_value)
  fit$links$weight <- link_weights(fit$links, fit)
  fit$twin <- rep(NA_integer_, fit$k)
  fit$shut_ins <- 0L
  fit$damping <- c(global = NA, local = NA)
  fit$format <- current_format
  fit[reasons] <- NULL
  fit
}
