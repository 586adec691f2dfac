#' Which zone feeds which
#'
#' The links between zones, with their travel times.
#'
#' A forest (`network = "tree"`) or a given network may hold a link that does not show transport by
#' itself. Its `travel_time` is `NA`, with an interval from 0 to `Inf`, and it is not `resolved`.
#'
#' @param fit A fit made by [msgm()].
#' @param dropped `TRUE` to list every ordered pair, and not only the links.
#' @return A data frame with a row for each link. Lags and times are in sampling steps.
#'
#' | Column | Meaning |
#' |---|---|
#' | `from`, `to` | The upstream zone and the receiving zone |
#' | `weight` | The sum of the lag kernel in [coef()][coef.msgm()] |
#' | `travel_time` | The mean lag of the receiving zone's sites behind the sender, by this link |
#' | `travel_lower`, `travel_upper` | Its 95% interval |
#' | `resolved` | `TRUE` if transport is shown, and its time is measured and at least one step |
#' | `spread` | The standard deviation of the delay, before the receiver's own memory |
#' | `peclet` | `2 * mean^2 / variance` of that delay: convection against diffusion |
#' | `mu`, `gamma` | The centre and inverse variance of the link's Gaussian |
#' | `p_value` | For no link given the others, allowing for the search over shapes |
#' | `evidence` | Ranks the pairs as direct links: `-log(p_value)`, or in a river the log odds |
#' | `supported` | `FALSE` if the link is not significant, or the record shows it the other way |
#' | `duration` | The travel time as a `difftime`, if the data has dates |
#' | `distance`, `speed` | Between zone centroids, in map units (km for degrees), and that a step |
#' | `status` | With `dropped`: `"kept"`, `"insignificant"`, `"indirect"` or `"shared"` |
#'
#' An `"indirect"` lead comes by way of other links. A `"shared"` one is significant, but forcing
#' such as rain, which each site answers at its own speed, could explain it. Neither ranks above a
#' link.
#'
#' The link's Gaussian is the shape that the search found, and towards which the kernel is shrunk.
#' The paper's estimator has no `p_value` or `evidence`.
#' @seealso [input_graph()] for the known inputs, and [travel_times()] for times that vary.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' global_graph(fit)
#' @export
global_graph <- function(fit, dropped = FALSE) {
  fit <- check_fit(fit)
  links <- listed_links(fit, check_flag(dropped))
  graph <- data.frame(
    from = fit$labels[links$from], to = fit$labels[links$to],
    links[c("weight", "travel_time", "travel_lower", "travel_upper")],
    resolved = links$shown & is.finite(links$travel_upper) & links$travel_time >= 1,
    spread = links$spread,
    peclet = 2 * (links$delay / links$spread)^2, mu = links$mu, gamma = 1 / links$width^2,
    p_value = links$p_value, evidence = links$evidence, supported = links$supported
  )
  graph$duration <- step_duration(fit$data, graph$travel_time)
  centres <- zone_centres(fit)
  if (!is.null(centres)) {
    graph$distance <- site_distance(
      centres[links$from, , drop = FALSE], centres[links$to, , drop = FALSE], fit$data$lonlat
    )
    graph$speed <- graph$distance / replace(graph$travel_time, graph$travel_time == 0, NA)
  }
  if (dropped) graph$status <- links$verdict
  graph
}

# The global graph with zones by number.
zone_links <- function(fit) {
  links <- global_graph(fit)
  links[c("from", "to")] <- lapply(links[c("from", "to")], match, fit$labels)
  links
}

# The terms whose kernels the links have.
link_terms <- function(fit) (fit$zonal %||% fit$model)$global

listed_links <- function(fit, dropped = FALSE, level = 0.95) {
  links <- fit$links[dropped | fit$links$verdict == "kept", ]
  rownames(links) <- NULL
  margin <- stats::qnorm((1 + level) / 2) * links$travel_se
  links$travel_lower <- pmax(links$travel_time - margin, 0)
  links$travel_upper <- links$travel_time + margin
  links[margin %in% Inf, c("travel_lower", "travel_upper")] <- list(0, Inf)
  links
}

#' Links between sites
#'
#' @param fit A fit made by [msgm()].
#' @return A data frame with a row for each link between different sites: `from`, `to`; `weight`,
#'   the sum of its lag kernel between standardised sites; and `lag`, its mean lag in sampling
#'   steps. These links serve prediction and are not tested one by one.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' head(local_graph(fit))
#' @export
local_graph <- function(fit) {
  fit <- check_fit(fit)
  terms <- fit$model$local
  links <- sum_kernels(subset_terms(terms, terms$from != terms$to))
  columns <- fit$scaling$columns
  links <- links[order(columns[links$from], columns[links$to]), ]
  links[c("from", "to")] <- lapply(links[c("from", "to")], function(site) model_sites(fit)[site])
  rownames(links) <- NULL
  links
}
