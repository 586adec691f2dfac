#' Each site's zone
#'
#' @param fit A fit made by [msgm()].
#' @return A data frame with a row for each site, in the data's order: `site`; `zone`, its main one,
#'   or `NA` for none; and `loading`, the standardised site's weight on that zone's signal. Zones
#'   that the fit found are numbered by falling size. A site on a border may also load on other
#'   zones: see `Z` in [coef()][coef.msgm()].
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' head(zones(fit))
#' @export
zones <- function(fit) {
  check_fit(fit, whole = FALSE)
  zone <- site_zones(fit)
  data.frame(
    site = fit$data$sites, zone = fit$labels[zone],
    loading = ifelse(is.na(zone), 0, fit$model$loadings[cbind(model_positions(fit), zone)])
  )
}

check_located <- function(fit, call = rlang::caller_env()) {
  if (is.null(fit$data$coords)) {
    cli::cli_abort(c(
      "The fit must have the sites' coordinates.",
      i = "Give {.arg coords} to {.fn msgm}."
    ), call = call)
  }
  invisible(fit)
}

# A row of coordinates for each zone, or NULL.
zone_centres <- function(fit) {
  data <- fit$data
  if (!is.null(data$coords)) {
    centroids(data$coords[fit$scaling$columns, , drop = FALSE], fit$zone, data$lonlat)
  }
}

# The names of the latent nodes: zones, then drivers.
node_names <- function(fit) {
  make.unique(c(as.character(fit$labels), sprintf("driver%d", seq_len(fit$drivers))))
}

model_sites <- function(fit) fit$data$sites[fit$scaling$columns]

# For each of the user's sites: its place in the model, and its zone's number. NA for none.
model_positions <- function(fit) match(seq_along(fit$data$sites), fit$scaling$columns)

site_zones <- function(fit) fit$zone[model_positions(fit)]
