# Places are a list of `xy` (a two-column matrix), `lonlat` and `crs`.

locate_sites <- function(data, coords) {
  table <- site_table(coords)
  places <- table$places
  ids <- find_ids(table$labels, data$sites, data$settings$named)
  position <- match_sites(data$sites, ids)
  if (is.null(ids) || !data$settings$named && anyNA(position)) {
    return(locate_by_position(data, places, ids))
  }
  if (anyNA(position)) {
    unused <- ids[!seq_along(ids) %in% position & !is_blank(ids)]
    refuse(
      "Every site must have a row.",
      x = "There is none for {first_few(data$sites[is.na(position)])}.",
      i = if (length(unused)) "It has rows for {first_few(id_text(unused))}."
    )
  }
  data <- rename_sites(data, original_names(data$sites, ids[position]))
  places$xy <- one_place_each(places$xy, match(ids, ids[position]), data$sites)
  set_places(data, places)
}

# Sites without names take the `ids`, if there are any.
locate_by_position <- function(data, places, ids) {
  if (nrow(places$xy) != length(data$sites)) {
    refuse(
      "Without site names to match, it must have a row for each site.",
      x = "It has {nrow(places$xy)} row{?s} for {length(data$sites)} site{?s}.",
      i = if (nrow(places$xy) == length(data$time)) "With sites in rows, use {.fn t} first."
    )
  }
  if (!is.null(ids)) {
    check_site_names(id_text(ids))
    data <- rename_sites(data, id_text(ids))
    data$settings$named <- TRUE
  }
  set_places(data, places)
}

set_places <- function(data, places) {
  xy <- places$xy
  unknown <- !is.finite(xy[, 1]) | !is.finite(xy[, 2])
  if (any(unknown)) {
    refuse(
      "Every site must have two finite coordinates.",
      x = "They are missing, or are not plain numbers, for {first_few(data$sites[unknown])}."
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
    refuse(
      "Each site must have one position.",
      x = "There are several for {first_few(sites[moved])}."
    )
  }
  first
}
