# The parts of a map. Each takes a data frame with `x` and `y`, and for lines `xend` and `yend`.

# A row for each site, with longitudes made continuous across the date line.
site_points <- function(data) {
  xy <- plot_coords(data)
  data.frame(site = data$sites, x = unname(xy[, 1]), y = unname(xy[, 2]))
}

# How much longer a unit of y is drawn than a unit of x.
map_aspect <- function(points, lonlat) {
  if (lonlat) 1 / max(cospi(mean(range(points$y)) / 180), 0.1) else 1
}

# The length of the map's longer side, in units of x.
map_extent <- function(points, aspect) {
  extent <- max(diff(range(points$x)), aspect * diff(range(points$y)))
  if (extent > 0) extent else 1
}

# Sites along one line still get a panel with some breadth. There is room below for the scale bar.
map_limits <- function(points, lonlat) {
  aspect <- map_aspect(points, lonlat)
  extent <- map_extent(points, aspect)
  limits <- function(values, unit) {
    mean(range(values)) + c(-1, 1) * (max(diff(range(values)), 0.3 * unit) / 2 + 0.05 * unit)
  }
  list(
    x = limits(points$x, extent),
    y = limits(points$y, extent / aspect) - c(0.04 * extent / aspect, 0)
  )
}

# Axes, aspect, scale bar and theme, for the map of `data`.
map_frame <- function(points, data, axes = !is.null(data$coords)) {
  lonlat <- data$lonlat
  limits <- map_limits(points, lonlat)
  title <- function(axis) if (axes && !lonlat) paste0(axis, " (", map_unit(data), ")")
  labels <- function(negative, positive) {
    if (!lonlat) id_text else function(degrees) degree_labels(degrees, negative, positive)
  }
  breaks <- if (axes) if (lonlat) degree_breaks else ggplot2::waiver()
  list(
    if (axes) scale_bar(points, data),
    ggplot2::coord_fixed(
      map_aspect(points, lonlat), limits$x, limits$y, expand = FALSE, clip = "off"
    ),
    ggplot2::scale_x_continuous(title("x"), breaks, labels = labels("W", "E")),
    ggplot2::scale_y_continuous(title("y"), breaks, labels = labels("S", "N")),
    ggplot2::guides(x = ggplot2::guide_axis(check.overlap = TRUE)),
    theme_msgm()
  )
}

degree_breaks <- function(limits) {
  span <- diff(limits)
  step <- if (span > 200) 60 else 30
  if (span > 90) step * seq(ceiling(limits[1] / step), limits[2] / step) else pretty(limits, 4)
}

degree_labels <- function(degrees, negative, positive) {
  degrees <- round((degrees + 180) %% 360 - 180, 9)
  side <- ifelse(degrees %% 180 == 0, "", ifelse(degrees < 0, negative, positive))
  paste0(id_text(abs(degrees)), "\u00b0", side)
}

# The cell sizes in x and y if the points fill a good part of a regular grid, or NULL.
grid_cell <- function(points) {
  steps <- lapply(points[c("x", "y")], function(values) diff(sort(unique(signif(values, 7)))))
  if (nrow(points) < 100 || min(lengths(steps)) < 3) {
    return(NULL)
  }
  cell <- vapply(steps, stats::median, 0)
  cells <- Map(`/`, steps, cell)
  regular <- all(abs(unlist(cells) - pmax(round(unlist(cells)), 1)) < 0.05)
  if (regular && nrow(points) > 0.2 * prod(vapply(cells, sum, 0) + 1)) cell
}

# Sites coloured by their `fill` column: cells on a grid, and dots otherwise.
site_layer <- function(points, cell = grid_cell(points), shrink = 1) {
  mapping <- ggplot2::aes(.data$x, .data$y, fill = .data$fill)
  if (!is.null(cell)) {
    return(ggplot2::geom_tile(mapping, points, width = cell[[1]], height = cell[[2]]))
  }
  size <- shrink * site_size(nrow(points))
  ggplot2::geom_point(mapping, points, shape = 21, colour = "white", stroke = 0.2, size = size)
}

site_size <- function(sites) min(3.2, max(0.8, 15 / sites^(1 / 3)))

# Lines between the rows `from` and `to` of `points`.
join_points <- function(points, from, to) {
  data.frame(x = points$x[from], y = points$y[from], xend = points$x[to], yend = points$y[to])
}

# `mapping` adds aesthetics, and `...` fixes them. `head` is in millimetres, and 0 for plain lines.
line_layer <- function(lines, mapping = NULL, ..., head = 0) {
  ends <- ggplot2::aes(.data$x, .data$y, xend = .data$xend, yend = .data$yend)
  ends[names(mapping)] <- mapping
  arrow <- if (head > 0) ggplot2::arrow(22, ggplot2::unit(head, "mm"), type = "closed")
  ggplot2::geom_segment(ends, lines, ..., arrow = arrow, linejoin = "mitre")
}

label_layer <- function(labels, ..., padding = 0.12) {
  ggplot2::geom_label(
    ggplot2::aes(.data$x, .data$y, label = .data$label), labels, ...,
    label.padding = ggplot2::unit(padding, "lines")
  )
}
