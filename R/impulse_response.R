#' The response to a pulse
#'
#' What the fitted model does, from rest and without noise, after a pulse that lasts one step.
#'
#' A pulse in a zone or a shared driver is one standard deviation of its signal. A pulse at a site
#' or in an input is one of its own units. Sites do not feed zones in the model, so a pulse at a
#' site spreads along the local links only. An input acts on the sites, by the responses of
#' [input_graph()], and leaves the zones' signals at 0. With a `transform`, responses are those to a
#' small pulse at each site's usual level.
#'
#' @inheritParams latent_states
#' @param from One string or number: the label of a zone, or the name of a driver (`"driver1"`),
#'   site or input.
#' @param h A whole number: the last step after the pulse.
#' @param kind A string, `"zone"`, `"site"` or `"input"`, for a name that several of them share, or
#'   `NULL`. With one zone a site, a site's name means its zone unless `kind = "site"`.
#' @return A list of two matrices with a row for each of the steps 0 to `h`. `zones` has a column
#'   for each zone, in standard deviations of its signal. `sites` has one for each site, in the
#'   data's units.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' response <- impulse_response(fit, from = 1, h = 60)
#' matplot(0:60, response$zones, type = "l", xlab = "steps", ylab = "response")
#' @export
impulse_response <- function(fit, from, h = 50, kind = NULL) {
  fit <- check_fit(fit)
  rlang::check_required(from)
  h <- check_count(h, min = 0)
  nodes <- list(zone = node_names(fit), site = fit$data$sites, input = colnames(fit$inputs$values))
  check_memory(40 * (h + 1) * sum(lengths(nodes)), "The responses", "Lower `h`.")
  pulse <- find_pulse(from, kind, nodes, fit$zoning == "site")
  input <- which(pulse$input == 1)
  response <- driven_response(fit, input, h, pulse$zone, pulse$site)
  if (length(input) && !is.null(fit$responses)) response$sites[] <- input_pulses(fit, input, h)
  response$sites[1, pulse$site == 1] <- 1
  dimnames(response$zones) <- list(0:h, nodes$zone[seq_len(fit$k)])
  rownames(response$sites) <- 0:h
  response
}

# Of the zones and sites, through the model. Only in formats 1 and 2 does an `input` drive it.
driven_response <- function(fit, input, h, zones = numeric(fit$k + fit$drivers),
                            sites = numeric(length(fit$data$sites))) {
  inputs <- matrix(0, h + 1, length(input_names(fit)))
  if (is.null(fit$responses)) inputs[1, input] <- 1 / fit$inputs$scale[input]
  scaling <- fit$scaling
  sites <- (sites / level_slopes(scaling, fit$data))[scaling$columns] / scaling$scale
  response <- cpp_respond(fit$model, inputs, zones, sites)
  list(
    zones = response$zones[, seq_len(fit$k), drop = FALSE],
    sites = to_user_changes(response$sites, scaling, fit$data)
  )
}

# Step x site. It is NA where the input can't be told from others.
input_pulses <- function(fit, input, h) {
  links <- fit$input_links$site[fit$input_links$site$input == input, ]
  values <- fill_inputs(fit$inputs$values, fit$inputs)
  pulses <- matrix(0, h + 1, length(fit$data$sites))
  for (site in links$site) {
    pulses[, site] <- c(pair_response(fit, site, input, values)$pulse, numeric(h))[seq_len(h + 1)]
  }
  pulses[, links$site[links$aliased > 0]] <- NA
  pulses
}

# For each kind of node, a vector that is 1 at the pulse and 0 elsewhere.
find_pulse <- function(from, kind, nodes, zones_are_sites, call = rlang::caller_env()) {
  if (!is.atomic(from) || length(from) != 1 || is.na(from)) {
    abort_argument(from, "one zone, site or input", "from", call)
  }
  kinds <- names(nodes)
  if (!is.null(kind)) kinds <- rlang::arg_match(kind, kinds, error_call = call)
  from <- id_text(from)
  pulse <- lapply(nodes, function(names) as.double(names == from))
  found <- Filter(function(kind) any(pulse[[kind]] == 1), kinds)
  if (zones_are_sites && "zone" %in% found) found <- setdiff(found, "site")
  if (!length(found)) {
    offered <- vapply(Filter(length, nodes[kinds]), first_few, "")
    cli::cli_abort(c(
      "{.arg from} must name a {paste(kinds, collapse = ' or ')} of the fit, not {.val {from}}.",
      i = if (length(offered)) "It has {paste0(names(offered), 's ', offered, collapse = '; ')}."
    ), call = call)
  }
  if (length(found) > 1) {
    cli::cli_abort(c(
      "{.arg from} must name one thing, and {.val {from}} is of the kinds {.val {found}}.",
      i = "Choose one with {.arg kind}."
    ), call = call)
  }
  Map(`*`, pulse, names(pulse) == found)
}
