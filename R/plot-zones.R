# The zones' signals and loadings.

plot_signals <- function(fit, zones) {
  shown <- zones %||% c(seq_len(min(fit$k, 8)), fit$k + seq_len(min(fit$drivers, 3)))
  states <- latent_states(fit, drivers = TRUE)[order(fit$data$rows), shown, drop = FALSE]
  time <- plot_times(fit$data$time)[sort(fit$data$rows)]
  lines <- do.call(rbind, lapply(seq_along(shown), function(panel) {
    rows <- envelope_rows(states[, panel])
    data.frame(panel, time = time[rows], signal = unname(states[rows, panel]))
  }))
  titles <- c(zone_titles(fit), sprintf("Driver %d", seq_len(fit$drivers)))
  ggplot2::ggplot(lines, ggplot2::aes(.data$time, .data$signal)) +
    ggplot2::geom_line(colour = plot_colours[["main"]], linewidth = 0.25) +
    titled_panels(titles[shown], ncol = 1, scales = "free_y", strip.position = "right") +
    ggplot2::scale_y_continuous(breaks = signal_breaks) +
    theme_msgm() +
    ggplot2::theme(strip.text.y = ggplot2::element_text(angle = 0)) +
    ggplot2::labs(
      title = "Zone signals", x = "Time", y = "Signal (standard deviations)",
      caption = if (is.null(zones)) choose_note(sum(shown <= fit$k), fit$k, "zones")
    )
}

# Two breaks are all that a flat panel has room for.
signal_breaks <- function(limits) c(0, signif(0.7 * limits[which.max(abs(limits))], 1))

# The rows of the lowest and highest value in each of `bins` stretches: a line through them looks
# like the whole series.
envelope_rows <- function(values, bins = 2000) {
  bin <- ceiling(seq_along(values) / length(values) * bins)
  rows <- order(bin, values)
  sort(rows[!duplicated(bin) | !duplicated(bin, fromLast = TRUE)])
}

plot_loadings <- function(fit, zones) {
  mapped <- !is.null(fit$data$coords) && fit$zoning != "site"
  shown <- zones %||% seq_len(if (mapped) min(fit$k, 12) else fit$k)
  drawing <- if (mapped) loading_maps(fit, shown) else loading_dots(fit, shown)
  drawing + ggplot2::labs(
    title = "Loadings", subtitle = "Each standardised site's weight on a zone's signal",
    caption = if (is.null(zones)) choose_note(length(shown), fit$k, "zones")
  )
}

# A row for each loading that is not 0: the user's `site` number, and its place in `shown`.
loading_cells <- function(fit, shown) {
  loadings <- fit$model$loadings[, shown, drop = FALSE]
  cells <- which(loadings != 0, arr.ind = TRUE)
  data.frame(site = fit$scaling$columns[cells[, 1]], panel = cells[, 2], loading = loadings[cells])
}

loading_maps <- function(fit, shown) {
  points <- site_points(fit$data)
  cell <- grid_cell(points)
  cells <- loading_cells(fit, shown)
  loaded <- data.frame(points[cells$site, ], panel = cells$panel, fill = cells$loading)
  shrink <- length(shown)^-0.25
  ggplot2::ggplot() +
    site_layer(cbind(points, fill = NA_real_), cell, shrink) +
    site_layer(loaded, cell, shrink * site_size(nrow(points)) / site_size(nrow(loaded))) +
    titled_panels(zone_titles(fit)[shown], ncol = map_columns(points, fit$data$lonlat, shown)) +
    ggplot2::scale_fill_viridis_c("Loading", direction = -1, na.value = "grey88", n.breaks = 4) +
    map_frame(points, fit$data, axes = FALSE) +
    ggplot2::theme(panel.border = ggplot2::element_rect(colour = "grey85", fill = NA))
}

# As many columns of maps as fill a page a little wider than high.
map_columns <- function(points, lonlat, panels) {
  shape <- map_aspect(points, lonlat) * diff(range(points$y)) / diff(range(points$x))
  max(1, round(sqrt(1.6 * length(panels) * min(max(shape, 0.25, na.rm = TRUE), 4))))
}

loading_dots <- function(fit, shown) {
  cells <- loading_cells(fit, shown)
  main <- shown[cells$panel] == site_zones(fit)[cells$site]
  cells$role <- factor(main %in% TRUE, c(TRUE, FALSE), c("Main zone", "Further zone"))
  titles <- zone_titles(fit)[shown]
  columns <- ceiling(length(shown) / 30)
  cells$column <- ceiling(cells$panel / ceiling(length(shown) / columns))
  cells$zone <- factor(titles[cells$panel], rev(titles))
  ggplot2::ggplot(cells, ggplot2::aes(.data$loading, .data$zone)) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$role, shape = .data$role), size = 2) +
    ggplot2::facet_wrap(ggplot2::vars(.data$column), nrow = 1, scales = "free_y") +
    ggplot2::scale_colour_manual(NULL, values = unname(plot_colours[c("main", "accent")])) +
    ggplot2::scale_shape_manual(NULL, values = c(16, 4)) +
    ggplot2::scale_x_continuous(breaks = function(limits) pretty(limits, 6 / columns)) +
    ggplot2::expand_limits(x = 0) +
    theme_msgm() +
    ggplot2::theme(
      strip.text = ggplot2::element_blank(), legend.position = if (all(main)) "none" else "bottom",
      axis.text.y = ggplot2::element_text(size = ggplot2::rel(if (columns > 1) 0.75 else 1))
    ) +
    ggplot2::labs(x = "Loading, with a point for each site", y = NULL)
}
