# Starts beside results, as in the supplement's Figure 1.

#' @rdname msgm_stability
#' @export
plot.msgm_stability <- function(x, shown = 3, ...) {
  draw(x, shown, ...)
}

#' @rdname msgm_stability
#' @export
autoplot.msgm_stability <- function(object, shown = 3, ...) {
  rlang::check_dots_empty()
  shown <- check_count(shown, max = 10)
  fit <- object$fit
  layout <- map_layout(fit)
  aspect <- map_aspect(layout$sites, fit$data$lonlat)
  panels <- lapply(least_alike(object, shown), refit_panels, object, layout$sites, aspect)
  part <- function(name) do.call(rbind, lapply(panels, `[[`, name))
  cell <- grid_cell(layout$sites)
  ggplot2::ggplot() +
    site_layer(part("sites"), cell) +
    line_layer(part("arrows"), colour = plot_colours[["ink"]], linewidth = 0.35, head = 1.5) +
    (if (fit$k <= 30) label_layer(part("labels"), size = 2.2, colour = plot_colours[["ink"]])) +
    zone_fill_scale(group_colours(fit$k), pale = !is.null(cell)) +
    ggplot2::facet_grid(refit ~ stage) +
    map_frame(layout$sites, fit$data, axes = FALSE) +
    ggplot2::theme(panel.border = ggplot2::element_rect(fill = NA, colour = "grey85")) +
    ggplot2::labs(
      title = paste("Zones and links from", length(object$runs), refit_noun(object)),
      subtitle = sprintf("Mean adjusted Rand index %.3f", object$rand),
      caption = shown_note(length(panels), length(object$runs), "refits, the least typical first")
    )
}

# The refits whose zones, and then whose links, differ most from the first fit's.
least_alike <- function(stability, shown) {
  first <- fit_structure(stability$fit)
  agreement <- vapply(stability$runs, function(run) {
    shared <- nrow(merge(run$links[c("from", "to")], first$links))
    c(adjusted_rand(run$zone, first$zone), 2 * shared - nrow(run$links))
  }, double(2))
  worst <- utils::head(order(agreement[1, ], agreement[2, ]), shown)
  Map(list, number = worst, name = in_order(paste("Refit", worst)))
}

refit_panels <- function(refit, stability, points, aspect) {
  run <- stability$runs[[refit$number]]
  fit <- stability$fit
  stages <- in_order(c("Start", "Result"))
  placed <- function(table, stage) {
    cbind(table, refit = rep(refit$name, nrow(table)), stage = rep(stages[stage], nrow(table)))
  }
  coloured <- function(zone) data.frame(points[c("x", "y")], fill = factor(zone, seq_len(fit$k)))
  middle <- function(axis) c(tapply(points[[axis]], coloured(run$zone)$fill, mean))
  centres <- data.frame(x = middle("x"), y = middle("y"), label = as.character(fit$labels))
  list(
    sites = rbind(placed(coloured(run$start), 1), placed(coloured(run$zone), 2)),
    arrows = placed(zone_arrows(fit, centres, aspect, map_extent(points, aspect), run$links), 2),
    labels = placed(centres[!is.na(centres$x), ], 2)
  )
}
