#' A fit as an igraph network
#'
#' A method for `igraph::as.igraph()`.
#'
#' @param x A fit made by [msgm()].
#' @param type A string: the `"links"` between zones, or the `"local"` links between sites.
#' @param ... Must be empty.
#' @return A directed igraph graph with a vertex for every zone or site, linked or not. Edges carry
#'   the columns of [global_graph()] or [local_graph()], with their `weight` as `coefficient`, and
#'   `duration` as a number named for its unit, such as `duration_days`.
#'
#'   igraph takes an edge's `weight` for its length, so for `"links"` that is the travel time in
#'   steps. It must be positive: a link that is quicker or has no travel time gets 0.001. Local
#'   links have no `weight`, so each has length 1.
#'
#'   Zones carry their number of `sites`, and sites their `zone` and `loading`. With coordinates
#'   both carry `x` and `y`, by which igraph places them.
#' @examplesIf requireNamespace("igraph", quietly = TRUE)
#' network <- igraph::as.igraph(msgm(aquifer$series, aquifer$sites))
#' igraph::distances(network, mode = "out")
#' @exportS3Method igraph::as.igraph
as.igraph.msgm <- function(x, type = c("links", "local"), ...) { # nolint: object_name_linter.
  rlang::check_dots_empty()
  x <- check_fit(x)
  local <- rlang::arg_match(type) == "local"
  vertices <- if (local) zones(x) else zone_summary(x)
  if (!is.null(x$data$coords)) {
    vertices[c("x", "y")] <- map_layout(x)[[if (local) "sites" else "zones"]][c("x", "y")]
  }
  edges <- if (local) local_graph(x) else plain_links(x)
  names(edges)[names(edges) == "weight"] <- "coefficient"
  if (!local) edges$weight <- pmax(edges$travel_time, 0.001, na.rm = TRUE)
  igraph::graph_from_data_frame(edges, TRUE, vertices)
}

#' A fit as simple features, for GIS
#'
#' A method for `sf::st_as_sf()`. `sf::st_write()` saves the result as a GeoPackage or shapefile.
#'
#' | `type` | Geometry | Columns |
#' |---|---|---|
#' | `"zones"` | A point for each site | Those of [zones()] |
#' | `"centroids"` | A point for each zone | Those of the `zones` in [summary()][summary.msgm()] |
#' | `"links"` | A line from centroid to centroid | Those of [global_graph()] |
#' | `"local"` | A line from site to site | Those of [local_graph()] |
#' | `"flow"` | A point for each site | Those of [flow_field()] |
#'
#' GIS formats have no time spans, so `duration` becomes a number named for its unit, such as
#' `duration_days`.
#'
#' @param x A fit made by [msgm()] with coordinates.
#' @param type A string from the table.
#' @param ... Must be empty.
#' @return An `sf` data frame in the CRS of the fit's coordinates. Degrees without a CRS are taken
#'   as WGS 84. Longitudes run from -180 to 180, and a line across the date line is cut there.
#' @examplesIf requireNamespace("sf", quietly = TRUE)
#' fit <- msgm(aquifer$series, aquifer$sites)
#' sf::st_as_sf(fit, "links")[c("from", "to", "travel_time")]
#' @exportS3Method sf::st_as_sf
st_as_sf.msgm <- function(x, # nolint: object_name_linter.
                          type = c("zones", "centroids", "links", "local", "flow"), ...) {
  rlang::check_dots_empty()
  x <- check_located(check_fit(x))
  data <- x$data
  features <- switch(rlang::arg_match(type),
    zones = point_features(zones(x), data$coords, data),
    centroids = point_features(zone_summary(x), zone_centres(x), data),
    links = line_features(plain_links(x), x$labels, zone_centres(x), data),
    local = line_features(local_graph(x), data$sites, data$coords, data),
    flow = point_features(flow_field(x), data$coords, data)
  )
  if (!is_north_first(feature_crs(data))) {
    return(features)
  }
  swapped <- sf::st_geometry(features) * matrix(c(0, 1, 1, 0), 2)
  sf::st_set_geometry(features, sf::st_set_crs(swapped, feature_crs(data)))
}

plain_links <- function(fit) {
  links <- global_graph(fit)
  if (!is.null(links$duration)) {
    links[[paste0("duration_", units(links$duration))]] <- as.double(links$duration)
  }
  links[names(links) != "duration"]
}

feature_crs <- function(data) sf::st_crs(data$crs %||% if (data$lonlat) 4326 else NA)

feature_coords <- function(xy, data) {
  if (data$lonlat) xy[, 1] <- xy[, 1] - 360 * (xy[, 1] > 180)
  unname(xy)
}

point_features <- function(table, xy, data) {
  points <- sf::st_as_sf(data.frame(feature_coords(xy, data)), coords = 1:2)
  sf::st_sf(table, geometry = sf::st_geometry(points), crs = feature_crs(data))
}

# `xy` has a row for each of the `nodes` that `links` joins.
line_features <- function(links, nodes, xy, data) {
  xy <- feature_coords(xy, data)
  from <- match(links$from, nodes)
  to <- match(links$to, nodes)
  lines <- Map(function(from, to) sf::st_linestring(xy[c(from, to), ]), from, to)
  lines <- sf::st_sfc(lines, crs = feature_crs(data))
  if (data$lonlat && any(abs(xy[from, 1] - xy[to, 1]) > 180)) {
    lines <- sf::st_wrap_dateline(lines, c("WRAPDATELINE=YES", "DATELINEOFFSET=180"))
    lines <- sf::st_cast(lines, "MULTILINESTRING")
  }
  sf::st_sf(links, geometry = lines)
}
