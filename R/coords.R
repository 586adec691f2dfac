# Places are a list of `xy` (a two-column matrix), `lonlat`, `crs`, and any UTM `zone` of each.

locate_sites <- function(data, coords) {
  table <- site_table(coords)
  places <- table$places
  parts <- match_sites(data$settings$site, names(table$labels))
  if (length(parts) > 1 && !anyNA(parts)) table$labels$site <- joined_names(table$labels[parts])
  ids <- find_ids(table$labels, data$sites, data$settings$named)
  position <- match_sites(data$sites, ids)
  if (is.null(ids) || !data$settings$named && anyNA(position)) {
    return(locate_by_position(data, places, ids))
  }
  unused <- if (anyNA(position)) ids[!seq_along(ids) %in% position & !is_blank(ids)]
  refuse_if(
    anyNA(position), "Every site must have a row.",
    x = "There is none for {first_few(data$sites[is.na(position)])}.",
    i = if (length(unused)) "It has rows for {first_few(id_text(unused))}."
  )
  data <- rename_sites(data, original_names(data$sites, ids[position]))
  set_places(data, place_per_site(places, match(ids, ids[position]), data$sites))
}

# Sites without names take the `ids`, if there are any.
locate_by_position <- function(data, places, ids) {
  refuse_if(
    nrow(places$xy) != length(data$sites),
    "Without site names to match, it must have a row for each site.",
    x = "It has {nrow(places$xy)} row{?s} for {length(data$sites)} site{?s}.",
    i = if (nrow(places$xy) == length(data$time)) "With sites in rows, use {.fn t} first."
  )
  if (!is.null(ids)) {
    check_site_names(id_text(ids))
    data <- rename_sites(data, id_text(ids))
    data$settings$named <- TRUE
  }
  set_places(data, places)
}

set_places <- function(data, places) {
  xy <- places$xy
  unknown <- !is.finite(xy[, 1] + xy[, 2]) | xy[, 1] == xy[, 2] & xy[, 1] %in% (1 - 10^(3:9))
  refuse_if(
    any(unknown), "Every site must have two finite coordinates.",
    x = "They are missing, or are not plain numbers, for {first_few(data$sites[unknown])}."
  )
  outside <- places$lonlat & (abs(xy[, 2]) > 90 | xy[, 1] < -180 | xy[, 1] > 360)
  refuse_if(
    any(outside), "Longitudes must be from -180 to 360, and latitudes from -90 to 90.",
    x = "They are not for {first_few(data$sites[outside])}.",
    i = "Check that they are not swapped. Name projected coordinates {.field x} and {.field y}."
  )
  zones <- unique(places$zone[!is_blank(places$zone)])
  # The bands of latitude on one side of the equator share a grid. N and S may name the sides.
  refuse_if(
    length(unique(chartr("C-LQ-X", "MMMMMMMMMMPPPPPPPP", zones))) > 1,
    "The sites must be in one UTM zone, not {first_few(zones)}.",
    i = "Give {.field lon} and {.field lat} instead, or drop the column if it holds other zones."
  )
  dimnames(xy) <- list(data$sites, if (places$lonlat) c("lon", "lat") else c("x", "y"))
  data[c("coords", "lonlat", "crs")] <- list(xy, places$lonlat, places$crs)
  data
}

place_per_site <- function(places, index, sites) {
  if (is.null(index)) return(places)
  rows <- one_row_each(list(places$xy[, 1], places$xy[, 2]), index, sites, "position")
  replace(places, c("xy", "zone"), list(places$xy[rows, , drop = FALSE], places$zone[rows]))
}

# A complete row of `columns` for each site, given each row's site; a site's rows must agree.
one_row_each <- function(columns, index, sites, what) {
  for (x in columns) index[if (is_text(x)) each_once(x, is_blank) else is.na(x)] <- NA
  first <- match(seq_along(sites), index)
  if (length(index) == length(sites) && !anyNA(first)) return(first)
  varied <- unique(unlist(lapply(columns, function(x) index[which(x != x[first][index])])))
  refuse_if(
    length(varied), "Each site must have one {what}.",
    x = "There are several for {first_few(sites[varied])}."
  )
  first
}
