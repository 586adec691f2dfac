#' The parameters of a fit
#'
#' The coefficients of the model that forecasts, whose equations are in [msgm()]. They apply to
#' standardised sites, after any transform and without calendar cycles or the inputs' contributions.
#'
#' @param object A fit made by [msgm()].
#' @param ... Must be empty.
#' @return A list, with the user's names and in the user's order. A site left out of the model has
#'   loadings of 0 and a variance of `NA`.
#'
#' | Element | Meaning |
#' |---|---|
#' | `A` | The kernels between zones: an array `to` x `from` x `lag` |
#' | `B` | The local terms, own lags included: a data frame of `from`, `to`, `lag` and `weight` |
#' | `Z` | The loadings: a matrix of sites x zones |
#' | `site_variance` | The variance of each site's own noise |
#' | `zone_variance` | The variance of each zone's noise |
#' | `zone_covariance` | The covariance of the noise of zones and shared drivers |
#' | `centre`, `scale` | What was subtracted from each site, and what it was then divided by |
#' | `drivers` | With shared drivers: their kernels into the zones and themselves, shaped like `A` |
#' | `responses` | With `xreg`: the `gain`, `mean`, `shape` and `dead` time of each gamma kernel |
#' | `soils` | With recharge: each store's `rain`, `evaporation`, `capacity` and `demand` |
#' | `knee` | With a transform: `sqrt(y + knee)` or `asinh(y / knee)`; `NA` if a site has none |
#' | `same_time` | If any: `from`, `to` and `weight` of one site's noise on another's in one step |
#'
#' The lags of `A` run from 1 to `p`, or from 0 if there is transport within one step. Index them by
#' name, as in `A[, , "1"]`. A fit that version 0.1.0 made with `xreg` has `G`, the inputs' kernels
#' into the zones, in place of `responses`.
#' @examples
#' parameters <- coef(msgm(aquifer$series, aquifer$sites))
#' round(rowSums(parameters$A, dims = 2), 2)
#' head(parameters$B)
#' @export
coef.msgm <- function(object, ...) {
  rlang::check_dots_empty()
  fit <- check_fit(object)
  model <- fit$model
  readings <- fit$scaling$readings
  nodes <- node_names(fit)
  zones <- seq_len(fit$k)
  by_site <- function(values) stats::setNames(values[model_positions(fit)], fit$data$sites)
  loadings <- t(to_user_sites(t(model$loadings[, zones, drop = FALSE]), fit$scaling, fit$data))
  dimnames(loadings) <- list(site = fit$data$sites, zone = nodes[zones])
  same_time <- site_terms(fit, model$same_time)[c("from", "to", "weight")]
  Filter(Negate(is.null), list(
    A = zone_kernels(fit), B = site_terms(fit, model$local), Z = loadings,
    site_variance = by_site(model$site_noise),
    zone_variance = stats::setNames(diag(model$zone_noise), nodes)[zones],
    zone_covariance = array(model$zone_noise, dim(model$zone_noise), list(nodes, nodes)),
    centre = by_site(fit$scaling$centre), scale = by_site(fit$scaling$scale),
    drivers = if (fit$drivers > 0) driver_kernels(fit),
    G = if (!is.null(fit$inputs) && is.null(fit$responses)) input_kernels(fit),
    responses = response_table(fit), soils = soil_table(fit),
    knee = if (is_transformed(readings)) stats::setNames(readings$knee, fit$data$sites),
    same_time = if (nrow(same_time)) same_time
  ))
}

zone_kernels <- function(fit) {
  terms <- fit$model$global
  terms <- subset_terms(terms, terms$from <= fit$k & terms$weight != 0)
  zones <- as.character(fit$labels)
  lag_array(terms, zones, zones, seq(min(1, terms$lag), max(fit$p, terms$lag)))
}

driver_kernels <- function(fit) {
  terms <- fit$model$global
  terms <- subset_terms(terms, terms$from > fit$k)
  terms$from <- terms$from - fit$k
  nodes <- node_names(fit)
  lag_array(terms, nodes, nodes[-seq_len(fit$k)], seq(0, max(0, terms$lag)))
}

input_kernels <- function(fit) {
  terms <- fit$model$forcing
  lags <- seq(0, max(fit$p, terms$lag))
  lag_array(terms, as.character(fit$labels), input_names(fit), lags)
}

response_table <- function(fit) {
  column <- function(name) as.double(unlist(lapply(fit$responses, `[[`, name)))
  if (!is.null(fit$responses)) {
    data.frame(
      input = input_names(fit)[column("input")],
      site = rep(fit$data$sites, lengths(lapply(fit$responses, `[[`, "input"))),
      gain = column("gain"), mean = column("mean"), shape = column("shape"),
      dead = column("dead")
    )
  }
}

soil_table <- function(fit) {
  soils <- lapply(fit$responses, `[[`, "soil")
  if (any(lengths(soils) > 0)) {
    table <- as.data.frame(do.call(rbind, soils))
    data.frame(
      site = fit$data$sites[lengths(soils) > 0], rain = input_names(fit)[table$rain],
      evaporation = input_names(fit)[table$evaporation], table[c("capacity", "demand")]
    )
  }
}

site_terms <- function(fit, terms) {
  terms <- subset_terms(terms, terms$weight != 0)
  columns <- fit$scaling$columns
  terms <- subset_terms(terms, order(columns[terms$from], columns[terms$to], terms$lag))
  sites <- model_sites(fit)
  data.frame(
    from = sites[terms$from], to = sites[terms$to], lag = as.integer(terms$lag),
    weight = terms$weight
  )
}
