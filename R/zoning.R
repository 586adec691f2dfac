# The zones of a fit: found, given by the user, or one for each site.
#
# A zoning holds `zone`, for each of the model's sites a number or NA; `labels`, the zones' names
# for the user, or NULL while they are to be numbered by size; and how it came about.

choose_zoning <- function(record, k, zones, control, random = FALSE, call = rlang::caller_env()) {
  if (!is.null(zones)) {
    return(given_zoning(record, k, zones, control$threads, call))
  }
  usable <- length(record$scaling$columns)
  if (!is.null(k) && k > usable) {
    cli::cli_abort(
      "{.arg k} must be at most {usable}, the number of usable sites, not {k}.",
      call = call
    )
  }
  embeds <- is.null(record$data$coords)
  c(start_zones(record$moving, k, control$threads, random, record$segments, embeds), kind = "found")
}

given_zoning <- function(record, k, zones, threads, call) {
  columns <- record$scaling$columns
  by_site <- identical(zones, "site")
  given <- if (by_site) record$data$sites else match_zones(zones, record$data$sites, call)
  labels <- if (by_site) given[sort(columns)] else sort(unique(given[columns]), method = "radix")
  if (!length(labels) || !is.null(k) && k != length(labels)) {
    cli::cli_abort(c(
      "{.arg zones} must give at least one zone, and as many as {.arg k} if that is set.",
      x = "It gives {length(labels)} among the usable sites."
    ), call = call)
  }
  # The model's order of sites also orders its zones, so that names do not affect the fit.
  zone <- match(given[columns], labels)
  order <- unique(zone[!is.na(zone)])
  needs_embedding <- !by_site && is.null(record$data$coords)
  list(
    zone = match(zone, order), k = length(labels), labels = labels, rank = order,
    kind = if (by_site) "site" else "given",
    embedding = if (needs_embedding) {
      zones <- min(length(labels), most_zones)
      start_zones(record$moving, zones, threads, segments = record$segments)$embedding
    }
  )
}

zone_vector <- function(zones) {
  is_table <- is.data.frame(zones) && all(c("site", "zone") %in% names(zones))
  if (is_table) stats::setNames(zones$zone, id_text(zones$site)) else zones
}

match_zones <- function(zones, sites, call) {
  zones <- zone_vector(zones)
  if (!is.atomic(zones) || is.null(names(zones)) && length(zones) != length(sites)) {
    required <- paste0(
      "\"site\", a table of site and zone, a vector named by site, or one of length ", length(sites)
    )
    abort_argument(zones, required, "zones", call)
  }
  if (is.null(names(zones))) {
    return(zones)
  }
  position <- match_sites(sites, names(zones))
  repeated <- unique(names(zones)[duplicated(names(zones))])
  if (anyNA(position) || length(repeated)) {
    cli::cli_abort(c(
      "{.arg zones} must name every site once.",
      x = if (anyNA(position)) "It lacks {first_few(sites[is.na(position)])}.",
      x = if (length(repeated)) "It repeats {first_few(repeated)}.",
      i = "Give NA for a site without a zone."
    ), call = call)
  }
  unname(zones[position])
}

# Each site's main zone in the paper's fit: its largest loading's, unless that empties a zone.
main_zones <- function(loadings, zoning) {
  if (zoning$kind != "found") {
    return(zoning$zone)
  }
  size <- abs(loadings[, seq_len(zoning$k), drop = FALSE])
  zone <- replace(max.col(size, ties.method = "first"), rowSums(size) == 0, NA)
  if (all(tabulate(zone, zoning$k) > 0)) zone else zoning$zone
}
