# Positions and site names from each kind of table.

# The `places` in any table of sites, and its other columns as `labels`.
site_table <- function(coords) {
  refuse_if(
    !inherits(coords, c("data.frame", "matrix", "sfc", "Spatial")),
    "It must be a table, matrix or {.cls sf} object, not {.obj_type_friendly {coords}}."
  )
  table <- as_table(coords)
  columns <- table$columns
  axes <- if (is.null(table$places)) find_axes(names(columns), table$words) %||% unnamed_axes(table)
  labels <- c(columns[!seq_along(columns) %in% axes$columns], row_labels(table$row_names))
  list(places = table$places %||% column_places(columns, axes), labels = labels)
}

# Row names that merely count rows are not site names.
row_labels <- function(names) {
  counting <- function(first) identical(names, as.character(first + seq_along(names) - 1L))
  if (length(names) && !counting(1L) && !counting(0L)) list(`row names` = names)
}

# The column that matches most sites, or failing that the one that looks like names, or NULL.
find_ids <- function(labels, sites, named) {
  labels <- Filter(function(x) is.atomic(x) & is.null(dim(x)), labels)
  ids <- site_id_columns(plain_names(names(labels)))
  rows <- function(j) if (named) match_sites(sites, labels[[j]]) else NA
  matches_all <- function(j) !anyNA(rows(j))
  best <- Find(matches_all, ids) %||% Filter(matches_all, which(!is_reader_name(names(labels))))
  refuse_if(
    length(best) > 1 && length(unique(lapply(best, rows))) > 1,
    "One column must name the sites, but {first_few(names(labels)[best])} each could.",
    i = "Rename the right one to {.field site}."
  )
  likely <- union(ids, which(vapply(labels, function(x) is_text(x) && !anyDuplicated(x), NA)))
  if (!length(best)) best <- likely[which.max(vapply(likely, function(j) sum(!is.na(rows(j))), 0))]
  if (length(best)) labels[[best[1]]]
}

axis_words <- c(
  "lon|long|lng|[a-z]*longitude?|l(ae|a|_)nge", "lat|[a-z]*latitude?|breite",
  "(coords?|utm|point|pos|proj)_?x|x_?(coord[a-z]*|utm|pos)|easting|utm_?e(ast)?|(rechts|ost)wert",
  "(coords?|utm|point|pos|proj)_?y|y_?(coord[a-z]*|utm|pos)|northing|utm_?n(orth)?|(hoch|nord)wert"
)
# In pairs, best first: whole names for degrees and for the plane, then words within a name.
axis_patterns <- c(
  sprintf(
    "(%s)(_(dd|deg|degrees?|e|n|k?m|wgs84|utm))*",
    c(axis_words[1:2], "x|east|easting|coords_x1", "y|north|northing|coords_x2")
  ),
  sprintf("(.*_)?(%s)([_0-9].*)?", axis_words)
)

# The positions of the two coordinate `columns` and whether they are `lonlat`, or NULL. Degrees west
# or south, or with their minutes apart, are not read.
find_axes <- function(names, words = plain_names(names)) {
  if (!any(grepl("y|lat|breite|nor|hoch|utm|x2", words, perl = TRUE))) return(NULL)
  parted <- if (any(is_named(words, "l[a-z]+_min.*"))) "|deg|min|max|sec"
  open <- which(!is_named(words, paste0("l[a-z]+_(w|s|west|south", parted, ")")))
  find <- function(pattern) {
    found <- open[is_named(words[open], pattern)]
    if (length(found) < 2) return(found)
    found[which.min(2 * is_reader_name(names[found]) - grepl("dec|dd|tud|geo", words[found]))]
  }
  for (i in c(1, 3, 5, 7)) {
    north <- find(axis_patterns[i + 1])
    columns <- if (length(north)) c(find(axis_patterns[i]), north)
    if (length(columns) < 2) next
    degrees <- all(is_named(words[columns], "[xy]_(wgs84|dd|deg.*)"))
    return(list(columns = columns, lonlat = i %% 4 == 1 | degrees, guessed = i > 4 | degrees))
  }
}

unnamed_axes <- function(table) {
  names <- names(table$columns)
  numeric <- setdiff(which(vapply(table$columns, is.numeric, NA)), site_id_columns(table$words))
  refuse_if(
    length(numeric) != 2 || !all(is_named(names[numeric], "|(V|X|Var|\\.+)\\d+")),
    "It must have columns {.field x} and {.field y}, or {.field lon} and {.field lat}.",
    x = "Its columns are {first_few(names)}.",
    i = "Rename them: {.field x} and {.field lon} grow eastward, the others northward."
  )
  list(columns = numeric, lonlat = FALSE, guessed = FALSE)
}

# Text that is not a number becomes NA, which matters only for a site that is used.
column_places <- function(columns, axes) {
  if (is.null(axes)) return(NULL)
  xy <- columns[axes$columns]
  if (axes$guessed) {
    cli::cli_inform("Took {.val {names(xy)}} for {if (axes$lonlat) 'lon and lat' else 'x and y'}.")
  }
  zone <- if (!axes$lonlat) utm_zones(columns, names(xy)[1])
  list(xy = cbind(as_numbers(xy[[1]]), as_numbers(xy[[2]])), lonlat = axes$lonlat, zone = zone)
}

# A plain "zone" may be the user's own, unless it stands beside an easting and starts above 3.
utm_zones <- function(columns, east) {
  is_utm <- function(x) all(is_named(some_values(x), "([4-9]|[1-6]\\d) ?[C-X]?"))
  plain <- is_named(names(columns), "(?i)zone") & is_named(east, "(?i).*(east|utm).*")
  columns[is_named(names(columns), "(?i)(utm|mga).?zone") | passing(columns, plain, is_utm)][1][[1]]
}

# Whether sf keeps the latitude or the northing of this CRS first.
is_north_first <- function(crs) sf::st_axis_order() && !is.na(crs) && isTRUE(crs$yx)

# Lines and polygons are placed at their centroids.
geometry_places <- function(geometry) {
  load_methods(geometry)
  if (!inherits(geometry, "sfc_POINT")) geometry <- sf::st_centroid(geometry)
  crs <- sf::st_crs(geometry)
  axes <- if (is_north_first(crs)) 2:1 else 1:2
  crs_places(sf::st_coordinates(geometry)[, axes, drop = FALSE], crs)
}

crs_places <- function(xy, crs) {
  list(xy = xy, lonlat = isTRUE(sf::st_is_longlat(crs)), crs = if (!is.na(crs)) crs$wkt)
}

sp_table <- function(object) {
  rlang::check_installed("sp")
  crs <- comment(object@proj4string) %||% object@proj4string@projargs
  xy <- sp::coordinates(object)[, 1:2, drop = FALSE]
  list(
    columns = if (endsWith(class(object), "DataFrame")) as.list(object@data),
    row_names = row.names(object),
    places = list(xy = xy, lonlat = isFALSE(sp::is.projected(object)), crs = if (!is.na(crs)) crs)
  )
}

# Names for sites that have only a position.
place_names <- function(xy) {
  paste(id_text(signif(xy[, 1], 10)), id_text(signif(xy[, 2], 10)), sep = "_")
}
