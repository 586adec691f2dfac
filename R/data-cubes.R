# Records from stars and spacetime objects.

stars_record <- function(y, settings) {
  refuse_if(inherits(y, "stars_proxy"), "Read its values first, with {.fn stars::st_as_stars}.")
  variables <- stats::setNames(lapply(seq_along(y), function(i) y[[i]]), names(y))
  cube <- variables[[find_value_column(variables, settings$value)]]
  refuse_if(!is.numeric(cube), "The cube must hold numbers, not {.obj_type_friendly {cube}}.")
  along <- cube_time_dimension(y, settings$time)
  time <- if (!rlang::is_string(settings$time)) settings$time
  sites <- cube_sites(y, setdiff(names(dim(y)), along))
  values <- aperm(unclass(cube), match(union(c(along, sites$raster), names(dim(y))), names(dim(y))))
  attributes(values) <- list(dim = c(dim(y)[[along]], length(values) / dim(y)[[along]]))
  masked <- if (!is.null(sites$raster)) {
    is.na(cpp_site_extremes(values, integer(), ncol(values), double())[1, ])
  }
  if (any(masked)) {
    cli::cli_inform("Left out {sum(masked)} masked cell{?s}, which never {?has/have} a value.")
    values <- values[, !masked, drop = FALSE]
    sites$names <- sites$names[!masked]
    sites$places$xy <- sites$places$xy[!masked, , drop = FALSE]
  }
  time <- time %||% stars::st_get_dimension_values(y, along, center = FALSE)
  new_record(values, sites$names, time, places = sites$places, units = unit_of(cube))
}

cube_time_dimension <- function(y, time) {
  dimensions <- stars::st_dimensions(y)
  names <- names(dimensions)
  if (rlang::is_string(time)) return(names[column_position(names, time, "time")])
  dated <- vapply(dimensions, function(d) isTRUE(d$refsys[1] %in% c("Date", "POSIXct")), TRUE)
  found <- c(names[dated], names[tolower(names) %in% c("time", "t", "date")])
  refuse_if(
    !length(found), "The {.arg time} argument must name the cube's time dimension.",
    i = "The dimensions are {first_few(names)}."
  )
  found[1]
}

# The `names` and `places` of the cells, and the `raster` dimensions along which they run.
cube_sites <- function(y, dimensions) {
  raster <- intersect(attr(stars::st_dimensions(y), "raster")$dimensions, dimensions)
  spread <- dimensions[dim(y)[dimensions] > 1]
  if (length(raster) == 2 && all(spread %in% raster)) {
    axes <- find_axes(raster)
    xy <- cell_centres(y, raster)[, axes$columns %||% 1:2, drop = FALSE]
    places <- crs_places(xy, sf::st_crs(y))
    if (is.null(places$crs)) places$lonlat <- isTRUE(axes$lonlat)
    return(list(names = place_names(xy), places = places, raster = raster))
  }
  refuse_if(
    length(spread) > 1 || !length(dimensions),
    "Besides time, the cube must have two raster dimensions or one of sites.",
    x = if (length(spread)) "It has {first_few(spread)}.", i = "Take one slice of any other."
  )
  labels <- stars::st_get_dimension_values(y, c(spread, dimensions)[1])
  if (!inherits(labels, "sfc")) return(list(names = id_text(labels)))
  list(names = names(labels), places = geometry_places(labels))
}

# With x running fastest. For a cropped rotated grid, st_coordinates() would ignore the crop.
cell_centres <- function(y, raster) {
  axes <- unclass(stars::st_dimensions(y))[raster]
  grid <- attr(stars::st_dimensions(y), "raster")
  if (grid$curvilinear) return(cbind(as.double(axes[[1]]$values), as.double(axes[[2]]$values)))
  if (all(grid$affine == 0)) {
    centres <- lapply(raster, stars::st_get_dimension_values, .x = y, center = TRUE)
    return(as.matrix(expand.grid(lapply(centres, as.double))))
  }
  cells <- as.matrix(expand.grid(lapply(axes, function(axis) axis$from:axis$to - 0.5)))
  turn <- matrix(c(axes[[1]]$delta, grid$affine, axes[[2]]$delta), 2)
  sweep(cells %*% turn, 2, c(axes[[1]]$offset, axes[[2]]$offset), "+")
}

spacetime_record <- function(y, settings) {
  rlang::check_installed("spacetime")
  refuse_if(
    !inherits(y, c("STFDF", "STSDF", "STIDF")),
    "It must be an {.cls STFDF}, {.cls STSDF} or {.cls STIDF}, not {.cls {class(y)}}."
  )
  time <- settings$time <- zoo::index(y@time)
  table <- site_table(y@sp)
  if (inherits(y, "STIDF")) {
    long <- as_table(list2DF(c(y@data, as_table(y@sp)$columns)))
    return(table_record(NULL, settings, replace(long, "places", table["places"])))
  }
  values <- y@data[[find_value_column(as.list(y@data), settings$value)]]
  site <- table$labels[column_position(names(table$labels), settings$site, "site")]
  ids <- if (length(site)) joined_names(site) else find_ids(table$labels, NULL, FALSE)
  cells <- matrix(NA_real_, nrow(table$places$xy), length(time))
  cells[if (inherits(y, "STSDF")) y@index else TRUE] <- as.vector(values)
  sites <- if (!is.null(ids)) id_text(ids)
  new_record(t(cells), sites, time, places = table$places, units = unit_of(values))
}
