# Positions and site names from each kind of table.

# The `places` in any table of sites, and its other columns as `labels`.
site_table <- function(coords) {
  if (isS4(coords) && inherits(coords, "Spatial")) {
    labels <- if (endsWith(class(coords), "DataFrame")) coords@data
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
    places <- geometry_places(coords[[attr(coords, "sf_column")]])
    return(list(places = places, labels = c(columns, rows)))
  }
  axes <- find_axes(names(columns)) %||% unnamed_axes(columns)
  list(places = column_places(columns, axes), labels = c(columns[-axes$columns], rows))
}

# Row names that merely count rows are not site names.
row_labels <- function(names) {
  counting <- identical(names, as.character(seq_along(names))) ||
    identical(names, as.character(seq_along(names) - 1))
  if (length(names) && !counting) list(`row names` = names)
}

is_distinct_text <- function(x) (is.character(x) || is.factor(x)) && !anyDuplicated(x)

# The column that matches most sites, or failing that the one that looks like names, or NULL.
find_ids <- function(labels, sites, named) {
  labels <- Filter(function(x) is.atomic(x) & is.null(dim(x)), labels)
  likely <- union(site_id_columns(names(labels)), which(vapply(labels, is_distinct_text, TRUE)))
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

# Text that is not a number becomes NA, which matters only for a site that is used.
column_places <- function(columns, axes) {
  if (is.null(axes)) {
    return(NULL)
  }
  xy <- lapply(columns[axes$columns], function(x) {
    if (is.numeric(x)) as.double(x) else text_numbers(as.character(x))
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
