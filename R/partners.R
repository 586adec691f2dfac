# The sites that predict each site, for sensor_faults() and rank_sites(). Sites are in the model's
# order.

# Standardised `values`, with the `centre` and `scale` that they had. Calendar cycles stay in, as
# the other sites share them.
plain_scaling <- function(values, fit) {
  columns <- fit$scaling$columns
  sites <- cpp_summarise_sites(values, fit$control$threads)
  scale <- sites$scale[columns]
  scaling <- list(
    columns = columns, centre = sites$centre[columns], scale = replace(scale, scale == 0, 1),
    amplitudes = matrix(0, 0, length(columns))
  )
  c(scaling, list(z = cpp_standardise(values, scaling, values[, 0], fit$control$threads)))
}

# Matrices with a row for each site: its partners' `sites`, best first; the `lags` by which each
# leads it; and their `correlations` then. They are its nearest sites, those most like it, and its
# links.
find_partners <- function(fit, z, each = 8) {
  positions <- site_positions(fit$data)[fit$scaling$columns, , drop = FALSE]
  alike <- nearest_sites(start_zones(z, min(fit$k, 16), fit$control$threads)$embedding, each)
  linked <- linked_sites(fit)
  sites <- cbind(linked$sites, alike, if (!is.null(positions)) nearest_sites(positions, each))
  sites[duplicated(c(row(sites) + as.double(nrow(sites)) * sites))] <- NA
  known <- !is.na(sites)
  pairs <- cpp_pair_delays(
    utils::tail(z, 5000, keepnums = FALSE), ifelse(known, sites, row(sites)), fit$control$threads
  )
  lags <- -pairs$lag
  timed <- which(!is.na(linked$lags))
  lags[timed] <- linked$lags[timed]
  correlations <- replace(pairs$correlation, !known, NA)
  best <- order(row(sites), !seq_along(sites) %in% timed, -correlations)
  by_merit <- function(x) matrix(x[best], nrow(sites), byrow = TRUE)
  list(
    sites = by_merit(sites), lags = by_merit(as.integer(round(lags))),
    correlations = by_merit(correlations)
  )
}

# Where each zone is one site: up to four of those that feed it or that it feeds.
linked_sites <- function(fit, most = 4) {
  sites <- matrix(NA_integer_, length(fit$zone), most)
  lags <- sites + 0
  links <- listed_links(fit)
  if (fit$zoning == "site" && nrow(links)) {
    own <- match(c(links$to, links$from), fit$zone)
    place <- stats::ave(own, own, FUN = seq_along)
    cells <- cbind(own, place)[place <= most, , drop = FALSE]
    sites[cells] <- match(c(links$from, links$to), fit$zone)[place <= most]
    lags[cells] <- c(links$travel_time, -links$travel_time)[place <= most]
  }
  list(sites = sites, lags = lags)
}

check_several_sites <- function(fit, least, call = rlang::caller_env()) {
  sites <- length(fit$scaling$columns)
  if (sites < least) {
    cli::cli_abort(
      "The fit must have at least {least} usable sites to compare, not {sites}.", call = call
    )
  }
  fit
}
