# Places are a list of `xy` (a two-column matrix), `lonlat` and `crs`.

locate_sites <- function(data, coords) {
  table <- site_table(coords)
  places <- table$places
  ids <- find_ids(table$labels, data$sites, data$settings$named)
  if (is.null(ids) || !data$settings$named && anyNA(match_sites(data$sites, ids))) {
    if (nrow(places$xy) != length(data$sites)) {
      refuse(
        "Without site names to match, it must have a row for each site.",
        x = "It has {nrow(places$xy)} row{?s} for {length(data$sites)} site{?s}."
      )
    }
    if (!is.null(ids)) {
      check_site_names(id_text(ids))
      data <- rename_sites(data, id_text(ids))
      data$settings$named <- TRUE
    }
    return(set_places(data, places))
  }
  position <- match_sites(data$sites, ids)
  if (anyNA(position)) {
    refuse(
      "Every site must have a row.",
      x = "There is none for {first_few(data$sites[is.na(position)])}.",
      i = if (length(ids[-position[!is.na(position)]]) || all(is.na(position))) {
        "It has rows for {first_few(id_text(ids[!seq_along(ids) %in% position]))}."
      }
    )
  }
  data <- rename_sites(data, original_names(data$sites, ids[position]))
  places$xy <- one_place_each(places$xy, match(ids, ids[position]), data$sites)
  set_places(data, places)
}

set_places <- function(data, places) {
  xy <- places$xy
  unknown <- !is.finite(xy[, 1]) | !is.finite(xy[, 2])
  if (any(unknown)) {
    refuse(
      "Every site must have two finite coordinates.",
      x = "They are missing for {first_few(data$sites[unknown])}."
    )
  }
  outside <- places$lonlat & (abs(xy[, 2]) > 90 | xy[, 1] < -180 | xy[, 1] > 360)
  if (any(outside)) {
    refuse(
      "Longitudes must be from -180 to 360, and latitudes from -90 to 90.",
      x = "They are not for {first_few(data$sites[outside])}.",
      i = "Check that they are not swapped. Name projected coordinates {.field x} and {.field y}."
    )
  }
  dimnames(xy) <- list(data$sites, if (places$lonlat) c("lon", "lat") else c("x", "y"))
  data[c("coords", "lonlat", "crs")] <- list(xy, places$lonlat, places$crs)
  data
}

# A row of `xy` for each site, given each row's site; a site's rows must agree.
one_place_each <- function(xy, index, sites) {
  index[is.na(xy[, 1]) | is.na(xy[, 2])] <- NA
  first <- xy[match(seq_along(sites), index), , drop = FALSE]
  moved <- unique(index[which(xy[, 1] != first[index, 1] | xy[, 2] != first[index, 2])])
  if (length(moved)) {
    refuse("Each site must have one position.", x = "There are several for {first_few(sites[moved])}.")
  }
  first
}

# The `places` in any table of sites, and its other columns as `labels`.
site_table <- function(coords) {
  if (isS4(coords) && inherits(coords, "Spatial")) {
    labels <- if (inherits(coords, c("SpatialPointsDataFrame", "SpatialPolygonsDataFrame"))) coords@data
    return(list(places = sp_places(coords), labels = c(labels, row_labels(row.names(coords)))))
  }
  if (inherits(coords, "sfc")) {
    return(list(places = geometry_places(coords), labels = row_labels(names(coords))))
  }
  if (is.matrix(coords) && is.atomic(coords)) {
    columns <- lapply(seq_len(ncol(coords)), function(j) unname(coords[, j]))
    names(columns) <- colnames(coords) %||% character(ncol(coords))
    rows <- row_labels(rownames(coords))
  } else if (is.data.frame(coords)) {
    columns <- table_columns(coords)
    rows <- row_labels(text_row_names(coords))
  } else {
    refuse("It must be a table, matrix or {.cls sf} object, not {.obj_type_friendly {coords}}.")
  }
  if (inherits(coords, "sf")) {
    return(list(places = geometry_places(coords[[attr(coords, "sf_column")]]), labels = c(columns, rows)))
  }
  axes <- find_axes(names(columns)) %||% unnamed_axes(columns)
  labels <- c(columns[-axes$columns], rows)
  ids <- labels[site_id_columns(names(labels))]
  list(places = column_places(columns, axes, if (length(ids)) ids[[1]]), labels = labels)
}

# Row names that merely count rows are not site names.
row_labels <- function(names) {
  counting <- identical(names, as.character(seq_along(names))) ||
    identical(names, as.character(seq_along(names) - 1))
  if (length(names) && !counting) list(`row names` = names)
}

# The column that matches most sites, or failing that the one that looks like names, or NULL.
find_ids <- function(labels, sites, named) {
  labels <- Filter(function(x) is.atomic(x) && is.null(dim(x)), labels)
  by_name <- site_id_columns(names(labels))
  by_look <- which(vapply(labels, function(x) !is.numeric(x) && !is.logical(x) && !anyDuplicated(x), TRUE))
  likely <- union(by_name, by_look)
  best <- list(ids = if (length(likely)) labels[[likely[1]]], matched = 0)
  for (j in if (named) union(likely, which(!is_reader_name(names(labels))))) {
    matched <- sum(!is.na(match_sites(sites, labels[[j]])))
    if (matched == length(sites)) {
      return(labels[[j]])
    }
    if (j %in% likely && matched > best$matched) best <- list(ids = labels[[j]], matched = matched)
  }
  best$ids
}

# The positions of the two coordinate `columns` and whether they are `lonlat`, or NULL.
find_axes <- function(names) {
  unit <- "([^a-z]+(dd|deg|degrees?|e|n|m|km|wgs84|utm))?[^a-z0-9]*$"
  find <- function(word) {
    found <- grep(paste0("^[^a-z]*(", word, ")", unit), tolower(names), perl = TRUE)
    found[order(is_reader_name(names[found]))][1]
  }
  lonlat <- c(find("lon|long|lng|longitude"), find("lat|latitude"))
  planar <- c(find("x|east|easting|coords.x1"), find("y|north|northing|coords.x2"))
  if (!anyNA(lonlat)) {
    list(columns = lonlat, lonlat = TRUE)
  } else if (!anyNA(planar)) {
    list(columns = planar, lonlat = FALSE)
  }
}

unnamed_axes <- function(columns) {
  numeric <- setdiff(which(vapply(columns, is.numeric, TRUE)), site_id_columns(names(columns)))
  half_named <- grepl("^(x$|y$|lon|lat)", tolower(names(columns)[numeric]))
  if (length(numeric) != 2 || any(half_named)) {
    refuse(
      "It must have columns {.field x} and {.field y}, or {.field lon} and {.field lat}.",
      x = if (any(nzchar(names(columns)))) "Its columns are {first_few(names(columns))}."
    )
  }
  list(columns = numeric, lonlat = FALSE)
}

column_places <- function(columns, axes, ids = NULL) {
  if (is.null(axes)) {
    return(NULL)
  }
  xy <- lapply(axes$columns, function(j) {
    label <- function(rows) paste(c(names(columns)[j], id_text(ids[rows[1]])), collapse = " of ")
    as_numbers(columns[[j]], NULL, label, length(columns[[1]]))
  })
  list(xy = cbind(xy[[1]], xy[[2]]), lonlat = axes$lonlat)
}

# Lines and polygons are placed at their centroids.
geometry_places <- function(geometry) {
  rlang::check_installed("sf")
  if (!inherits(geometry, "sfc_POINT")) geometry <- sf::st_centroid(geometry)
  crs_places(sf::st_coordinates(geometry)[, 1:2, drop = FALSE], sf::st_crs(geometry))
}

crs_places <- function(xy, crs) {
  list(xy = xy, lonlat = isTRUE(sf::st_is_longlat(crs)), crs = if (!is.na(crs)) crs$wkt)
}

sp_places <- function(object) {
  rlang::check_installed("sp")
  crs <- comment(object@proj4string) %||% object@proj4string@projargs
  list(
    xy = sp::coordinates(object)[, 1:2, drop = FALSE],
    lonlat = isFALSE(sp::is.projected(object)), crs = if (!is.na(crs)) crs
  )
}

# Names for sites that have only a position.
place_names <- function(xy) {
  paste(id_text(signif(xy[, 1], 10)), id_text(signif(xy[, 2], 10)), sep = "_")
}
