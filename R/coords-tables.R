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

is_distinct_text <- function(x) is_text(x) && !anyDuplicated(x)

# The column that matches most sites, or failing that the one that looks like names, or NULL.
find_ids <- function(labels, sites, named) {
  labels <- Filter(function(x) is.atomic(x) & is.null(dim(x)), labels)
  likely <- union(site_id_columns(names(labels)), which(vapply(labels, is_distinct_text, TRUE)))
  best <- list(ids = if (length(likely)) labels[[likely[1]]], matched = 0)
  for (j in if (named) union(likely, which(!is_reader_name(names(labels))))) {
    matched <- sum(!is.na(match_sites(sites, labels[[j]])))
    if (matched == length(sites)) return(labels[[j]])
    if (j %in% likely && matched > best$matched) best <- list(ids = labels[[j]], matched = matched)
  }
  best$ids
}

axis_words <- c(
  "lon|long|lng|[a-z]*longitude?|l(ae|a|_)nge", "lat|[a-z]*latitude?|breite",
  "(coords?|utm|point|pos|proj)_?x|x_?(coord[a-z]*|utm|pos)|easting|utm_?e(ast)?|(rechts|ost)wert",
  "(coords?|utm|point|pos|proj)_?y|y_?(coord[a-z]*|utm|pos)|northing|utm_?n(orth)?|(hoch|nord)wert"
)
axis_names <- sprintf(
  "(%s)(_(dd|deg|degrees?|e|n|k?m|wgs84|utm))*",
  c(axis_words[1:2], "x|east|easting|coords_x1", "y|north|northing|coords_x2")
)

# The positions of the two coordinate `columns` and whether they are `lonlat`, or NULL. A whole name
# outranks a word within one. Degrees west or south, or with their minutes apart, are not read.
find_axes <- function(names) {
  words <- plain_names(names)
  if (!any(grepl("y|lat|breite|nor|hoch|utm|x2", words, perl = TRUE))) return(NULL)
  parted <- if (any(is_named(words, "l[a-z]+_min.*"))) "|deg|min|max|sec"
  words[is_named(words, paste0("l[a-z]+_(w|s|west|south", parted, ")"))] <- ""
  as_whole <- 4 - is_reader_name(names)
  as_part <- 1 + grepl("dec|dd|tud|geo", words, perl = TRUE)
  ranks <- Map(function(whole, part) {
    pmax(as_whole * is_named(words, whole), as_part * is_named(words, part))
  }, axis_names, sprintf("(.*_)?(%s)([_0-9].*)?", axis_words), USE.NAMES = FALSE)
  best <- vapply(ranks, max, 0)
  axes <- if (min(best[1:2]) >= min(best[3:4], 3)) 1:2 else 3:4
  columns <- vapply(ranks[axes], which.max, 0L)
  if (all(best[axes] > 0)) list(columns = columns, lonlat = axes[1] == 1, plain = best[axes] > 2)
}

unnamed_axes <- function(columns) {
  numeric <- setdiff(which(vapply(columns, is.numeric, TRUE)), site_id_columns(names(columns)))
  refuse_if(
    length(numeric) != 2 || !all(is_named(names(columns)[numeric], "|(V|X|Var|\\.+)\\d+")),
    "It must have columns {.field x} and {.field y}, or {.field lon} and {.field lat}.",
    x = if (any(nzchar(names(columns)))) "Its columns are {first_few(names(columns))}.",
    i = "Rename them: {.field x} and {.field lon} grow eastward, the others northward."
  )
  list(columns = numeric, lonlat = FALSE, plain = TRUE)
}

# Text that is not a number becomes NA, which matters only for a site that is used.
column_places <- function(columns, axes) {
  if (is.null(axes)) return(NULL)
  xy <- columns[axes$columns]
  if (!all(axes$plain)) {
    cli::cli_inform("Took {.val {names(xy)}} for {if (axes$lonlat) 'lon and lat' else 'x and y'}.")
  }
  list(xy = cbind(as_numbers(xy[[1]]), as_numbers(xy[[2]])), lonlat = axes$lonlat)
}

# Whether sf keeps the latitude or the northing of this CRS first.
is_north_first <- function(crs) sf::st_axis_order() && !is.na(crs) && isTRUE(crs$yx)

# Lines and polygons are placed at their centroids.
geometry_places <- function(geometry) {
  rlang::check_installed("sf")
  if (!inherits(geometry, "sfc_POINT")) geometry <- sf::st_centroid(geometry)
  crs <- sf::st_crs(geometry)
  axes <- if (is_north_first(crs)) 2:1 else 1:2
  crs_places(sf::st_coordinates(geometry)[, axes, drop = FALSE], crs)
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
