# Records from stars and spacetime objects.

stars_record <- function(y, settings) {
  rlang::check_installed("stars")
  if (inherits(y, "stars_proxy")) refuse("Read its values first, with {.fn stars::st_as_stars}.")
  variables <- stats::setNames(lapply(seq_along(y), function(i) y[[i]]), names(y))
  cube <- variables[[find_value_column(variables, settings$value)]]
  if (!is.numeric(cube)) refuse("The cube must hold numbers, not {.obj_type_friendly {cube}}.")
  sizes <- dim(y)
  along <- cube_time_dimension(y, settings$time)
  time <- if (is.null(settings$time) || rlang::is_string(settings$time)) {
    stars::st_get_dimension_values(y, along, center = FALSE)
  } else {
    settings$time
  }
  sites <- cube_sites(y, setdiff(names(sizes), along))
  first <- match(along, names(sizes))
  values <- aperm(unclass(cube), c(first, seq_along(sizes)[-first]))
  attributes(values) <- list(dim = c(sizes[[first]], prod(sizes[-first])))
  if (sites$is_raster) {
    kept <- !is.na(cpp_column_ranges(values)[1, ])
    if (!all(kept)) {
      cli::cli_inform("Left out {sum(!kept)} masked cell{?s}, which never {?has/have} a value.")
      values <- values[, kept, drop = FALSE]
      sites$names <- sites$names[kept]
      sites$places$xy <- sites$places$xy[kept, , drop = FALSE]
    }
  }
  new_record(values, sites$names, time, places = sites$places)
}

cube_time_dimension <- function(y, time) {
  dimensions <- stars::st_dimensions(y)
  names <- names(dimensions)
  if (rlang::is_string(time)) {
    return(names[column_position(dimensions, time, "time")])
  }
  dated <- vapply(dimensions, function(d) isTRUE(d$refsys[1] %in% c("Date", "POSIXct")), TRUE)
  found <- c(names[dated], names[tolower(names) %in% c("time", "t", "date")])
  if (!length(found)) {
    refuse(
      "The {.arg time} argument of {.fn msgm_data} must name the cube's time dimension.",
      i = "The dimensions are {first_few(names)}."
    )
  }
  found[1]
}

# The `names` and `places` of the cells in the order of the dimensions other than time.
cube_sites <- function(y, dimensions) {
  raster <- intersect(attr(stars::st_dimensions(y), "raster")$dimensions, dimensions)
  spread <- dimensions[dim(y)[dimensions] > 1]
  if (length(raster) == 2 && all(spread %in% raster)) {
    first <- lapply(names(dim(y)), function(name) if (name %in% raster) rlang::missing_arg() else 1)
    layer <- rlang::inject(y[1, !!!first])
    places <- crs_places(as.matrix(sf::st_coordinates(layer)[raster]), sf::st_crs(y))
    if (is.null(places$crs)) places$lonlat <- isTRUE(find_axes(raster)$lonlat)
    return(list(names = place_names(places$xy), places = places, is_raster = TRUE))
  }
  if (length(spread) > 1 || !length(dimensions)) {
    refuse(
      "Besides time, the cube must have two raster dimensions or one of sites.",
      x = if (length(spread)) "It has {first_few(spread)}.",
      i = "Take one slice of any other dimension."
    )
  }
  labels <- stars::st_get_dimension_values(y, c(spread, dimensions)[1])
  if (inherits(labels, "sfc")) {
    list(names = names(labels), places = geometry_places(labels), is_raster = FALSE)
  } else {
    list(names = id_text(labels), is_raster = FALSE)
  }
}

spacetime_record <- function(y, settings) {
  rlang::check_installed("spacetime")
  if (!inherits(y, c("STFDF", "STSDF", "STIDF"))) {
    refuse("It must be an {.cls STFDF}, {.cls STSDF} or {.cls STIDF}, not {.cls {class(y)}}.")
  }
  time <- zoo::index(y@time)
  table <- site_table(y@sp)
  if (inherits(y, "STIDF")) {
    columns <- c(as.list(y@data), table$labels[names(table$labels) != "row names"])
    site <- find_site_column(columns, settings)
    ids <- if (is.null(site)) place_names(table$places$xy) else columns[[site]]
    sites <- index_sites(ids, timeless = FALSE)
    columns[site] <- NULL
    values <- columns[find_value_column(columns, settings$value)]
    return(new_record(values, sites$names, time, sites$index, place_per_site(table$places, sites)))
  }
  values <- y@data[[find_value_column(as.list(y@data), settings$value)]]
  ids <- if (is.null(settings$site)) {
    find_ids(table$labels, NULL, FALSE)
  } else {
    table$labels[[column_position(table$labels, settings$site, "site")]]
  }
  if (inherits(y, "STSDF")) {
    cells <- matrix(NA_real_, length(time), nrow(table$places$xy))
    cells[y@index[, 2:1, drop = FALSE]] <- as.vector(values)
  } else {
    cells <- matrix(values, length(time), byrow = TRUE)
  }
  new_record(cells, if (!is.null(ids)) id_text(ids), time, places = table$places)
}
