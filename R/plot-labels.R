# Where a map's labels go. Positions are complex numbers, in units of the map's longer side, and the
# sizes are for a map about 14 cm across.

# `places` has a row for each label, with its candidates from the best on. Each takes the first that
# covers no `obstacles`, which are points, and no earlier label. If there is none, a label that is
# `needed` takes the one that covers least, and any other is NA.
place_labels <- function(text, places, obstacles, needed) {
  half <- label_halves(text)
  at <- rep(NA_complex_, length(text))
  for (i in seq_along(text)) {
    covered <- function(points, margins) {
      apart <- outer(places[i, ], points, "-")
      reach <- rep(half[i] + margins, each = ncol(places))
      rowSums(abs(Re(apart)) < Re(reach) & abs(Im(apart)) < Im(reach), na.rm = TRUE)
    }
    near <- obstacles[Mod(obstacles - places[i, 1]) < 0.3]
    crowding <- covered(near, rep(0, length(near))) + 100 * covered(at, half)
    if (needed[i] || any(crowding == 0)) at[i] <- places[i, which.min(crowding)]
  }
  at
}

label_halves <- function(text) 0.0062 * nchar(text, "width") + 0.005 + 0.014i

# Candidates that clear each `anchor` by `gap`, in these `directions`: a row for each.
beside <- function(anchor, text, directions, gap) {
  half <- label_halves(text)
  clear <- abs(Re(directions)) * Re(half) + abs(Im(directions)) * Im(half)
  anchor + directions * (clear + gap)
}

around <- function(anchor, text, gap) {
  directions <- outer(0 * anchor, 1i^c(1, 3, 0, 2, 0.5, 1.5, 2.5, 3.5), "+")
  beside(anchor, text, directions, gap)
}

# On either side of each arrow, at three points along it.
alongside <- function(start, end, text) {
  sides <- outer(exp(1i * Arg(end - start)), rep(c(-1i, 1i), 3))
  beside(start + outer(end - start, rep(c(0.5, 0.3, 0.7), each = 2)), text, sides, 0.003)
}

# Points along lines, closer together than a label is high.
points_along <- function(start, end) {
  steps <- ceiling(Mod(end - start) / 0.006) + 1
  rep(start, steps + 1) + rep((end - start) / steps, steps + 1) * (sequence(steps + 1) - 1)
}

# A bar of a round length at the foot of the map, in km for degrees.
scale_bar <- function(points, data) {
  aspect <- map_aspect(points, data$lonlat)
  extent <- map_extent(points, aspect)
  per_x <- if (data$lonlat) pi / 180 * earth_radius_km / aspect else 1
  size <- extent * per_x / 4
  size <- 10^floor(log10(size)) * max(c(1, 2, 5)[c(1, 2, 5) <= size / 10^floor(log10(size))])
  unit <- map_unit(data)
  label <- if (unit == "m" && size >= 1000) {
    paste(id_text(size / 1000), "km")
  } else {
    paste(id_text(size), unit)
  }
  limits <- map_limits(points, data$lonlat)
  x <- limits$x[1] + 0.02 * extent + c(0, size / per_x)
  y <- limits$y[1] + 0.018 * extent / aspect
  list(
    ggplot2::annotate(
      "segment", x = x[1], xend = x[2], y = y, yend = y, linewidth = 1,
      colour = plot_colours[["ink"]]
    ),
    ggplot2::annotate("text", x = x[2] + 0.01 * extent, y = y, label = label, hjust = 0, size = 2.7)
  )
}

map_unit <- function(data) {
  if (data$lonlat) {
    return("km")
  }
  name <- if (!is.null(data$crs) && rlang::is_installed("sf")) sf::st_crs(data$crs)$units
  if (rlang::is_string(name)) name else "map units"
}
