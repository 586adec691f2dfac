# The layout of a fit, and the way from earlier layouts to it. A fit is plain R data.
#
# data, inputs, scaling   the checked record, and how it was standardised
# span, appended          the first and last time that was fitted, and later rows; see R/pieces.R
# responses, input_links  what the inputs do; see R/responses.R and R/input-links.R
# settings, control, call what was asked for
# plan, k, p, q, drivers  what was chosen; see R/plan.R
# zone, labels, zoning    each modelled site's main zone, the zones' names, and where they came from
# routes                  the delays that vary with the level; see R/routes.R
# links                   a row for each candidate between zones
# model                   what forecasts; see R/model.R
# twin, spikes, shut_ins, periods, damping, drift, driver_share, outlier_share, trace,
# converged               for the summary
# zonal                   only from format 1: the first stage's model, whose kernels its links have

current_format <- 3L

# Returns the fit in the current format, and if `whole` with its record in one piece.
check_fit <- function(fit, whole = TRUE, arg = rlang::caller_arg(fit), call = rlang::caller_env()) {
  if (!inherits(fit, "msgm") || !is.list(fit) || !is_one_number(fit$format)) {
    abort_argument(fit, "a fit made by msgm()", arg, call)
  }
  if (!fit$format %in% seq_len(current_format)) {
    cli::cli_abort(c(
      "{.arg {arg}} has format {fit$format}, and this msgm reads up to {current_format}.",
      i = if (fit$format > 1) "A newer version made it: update msgm." else "Fit the model again."
    ), call = call)
  }
  if (fit$format == 1) fit <- from_format_1(fit)
  if (fit$format == 2) fit <- from_format_2(fit)
  invisible(if (whole) recent_fit(fit) else fit)
}

from_format_1 <- function(fit) {
  reasons <- paste0(c("k", "p", "q"), "_reason")
  fit$plan <- size_plan(fit, vapply(reasons, function(name) fit[[name]] %||% NA_character_, ""))
  fit$control$estimator <- "tested"
  fit$links$shown <- is.finite(fit$links$travel_se)
  fit$links$supported <- fit$links$shown & fit$links$verdict == "kept"
  fit$periods <- data.frame(period = double(), share = double())
  fit$links$evidence <- -log(fit$links$p_value)
  terms <- Map(c, link_terms(fit), shifted_forcing(fit))
  fit$links$weight <- link_weights(fit$links, terms)
  fit$twin <- rep(NA_integer_, fit$k)
  fit$shut_ins <- 0L
  fit$damping <- c(global = NA, local = NA)
  fit$format <- 2L
  fit[reasons] <- NULL
  fit
}

# The links of formats 1 and 2 number the inputs after the zones and drivers.
shifted_forcing <- function(fit) {
  terms <- (fit$zonal %||% fit$model)$forcing
  replace(terms, "from", list(terms$from + fit$k + fit$drivers))
}

# Its inputs drive the zones, and go on doing so. Their gains and delays are read from the model's
# response to a pulse, and have no standard errors.
from_format_2 <- function(fit) {
  fit$span <- time_span(fit$data)
  fit$format <- 3L
  if (is.null(fit$inputs)) {
    return(fit)
  }
  fit$inputs[c("lead", "persistence")] <- list(
    0, unname(apply(fit$inputs$values, 2, cpp_persistence))
  )
  class(fit$inputs) <- "msgm_inputs"
  sites <- do.call(rbind, lapply(seq_along(input_names(fit)), function(input) {
    pulses <- driven_response(fit, input, min(length(fit$data$time), 5000))$sites
    do.call(rbind, lapply(which(colSums(pulses != 0) > 0), function(site) {
      numbers <- pulse_numbers(list(pulse = unname(pulses[, site]), step_se = NA, delay_se = NA))
      c(input = input, site = site, numbers, share = NA, p_value = NA, aliased = 0)
    }))
  }))
  sites <- as.data.frame(rbind(t(input_link_columns)[0, ], sites), row.names = FALSE)
  pooled <- pool_input_links(fit, sites, fit$scaling$scale[model_positions(fit)])
  links <- fit$links[fit$links$from > fit$k & fit$links$verdict == "kept", ]
  input <- links$from - fit$k - fit$drivers
  zones <- pooled[match(paste(input, links$to), paste(pooled$input, pooled$zone)), ]
  kept <- c(
    list(input = input, zone = links$to, aliased = 0 * input),
    links[c("weight", "share", "p_value")]
  )
  fit$input_links <- list(site = sites, zone = replace(zones, names(kept), kept))
  fit$links <- fit$links[fit$links$from <= fit$k, ]
  fit
}
