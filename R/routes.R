# What is on its way down a river, for forecasts. A fit's `routes` has a list for each link between
# sites whose delay varies with the level: `from` and `to`, as columns of the data; the `marks` of
# the sender's level; and the `logs`, `width`, `memory` and `gain` of its reach.

fit_routes <- function(fit) {
  links <- listed_links(fit)
  links <- links[which(links$travel_time >= 1), ]
  if (fit$zoning != "site" || !is.null(fit$inputs) || !fit$control$fallback || !nrow(links)) {
    return(NULL)
  }
  levels <- zone_levels(fit)
  design <- level_design(0.5)
  columns <- fit$scaling$columns[match(seq_len(fit$k), fit$zone)]
  routes <- Map(function(reach, from, to) {
    if (isTRUE(reach_times(reach, levels[, from], design)[, "p_value"] < 0.05)) {
      c(
        list(from = columns[from], to = columns[to], marks = level_marks(levels[, from])),
        reach[c("logs", "width", "memory", "gain")]
      )
    }
  }, fit_reaches(fit, links, levels, design), links$from, links$to)
  Filter(length, routes)
}

# A function of the step, for the origins from `first` to `last`: the change in each site's level
# that its routes will bring. It is empty without routes.
routed_shifts <- function(fit, record, levels, first, last) {
  if (!length(fit$routes)) {
    return(function(step) matrix(0, 0, 0))
  }
  scaling <- fit$scaling
  values <- from_levels(levels, scaling, record, seq_len(nrow(levels)))
  slopes <- apply_transform(scaling$readings, "slope", values[pmax(first:last, 1), , drop = FALSE])
  routes <- lapply(fit$routes, function(route) {
    sender <- values[, route$from]
    c(route, list(sender = sender - route$marks[3], design = level_terms(sender, route$marks)))
  })
  function(step) {
    shifts <- matrix(0, last - first + 1, ncol(levels))
    for (route in routes) {
      site <- match(route$to, scaling$columns)
      changes <- cpp_routed_changes(route, first, last, step)
      shifts[, site] <- shifts[, site] + changes * slopes[, route$to] / scaling$scale[site]
    }
    shifts
  }
}
