# Step responses and contributions.

plot_responses <- function(fit, zones, call = rlang::caller_env()) {
  check_responses(fit, call)
  links <- input_links(fit, "site")
  links <- links[!is.na(links$gain) & (is.null(zones) | site_zones(fit)[links$site] %in% zones), ]
  total <- nrow(links)
  base <- ggplot2::ggplot() + theme_msgm()
  if (!total) {
    return(base + ggplot2::labs(title = "Step responses", subtitle = "No input moves a site"))
  }
  # Each input's strongest site first, so that every input shows.
  place <- stats::ave(-links$share, links$input, FUN = function(x) rank(x, ties.method = "first"))
  links <- links[sort(utils::head(order(place, -links$share), 12)), ]
  unit <- lag_unit(fit$data, links$t90)
  values <- fill_inputs(fit$inputs$values, fit$inputs)
  curves <- do.call(rbind, lapply(seq_len(nrow(links)), function(panel) {
    pair <- pair_response(fit, links$site[panel], links$input[panel], values)
    step <- cumsum(pair$pulse)
    longest <- max(5, 1.2 * max(which(abs(step / links$gain[panel] - 1) > 0.02), 0))
    lag <- unique(round(seq(0, longest, length.out = 150)))
    at <- pmin(lag + 1, length(step))
    data.frame(
      panel, lag = lag * unit$size, step = step[at], margin = stats::qnorm(0.975) * pair$step_se[at]
    )
  }))
  band <- ggplot2::aes(
    .data$lag, ymin = .data$step - .data$margin, ymax = .data$step + .data$margin
  )
  base +
    ggplot2::geom_hline(yintercept = 0, colour = plot_colours[["muted"]], linewidth = 0.3) +
    ggplot2::geom_ribbon(band, curves, fill = plot_colours[["light"]], alpha = 0.4) +
    ggplot2::geom_line(
      ggplot2::aes(.data$lag, .data$step), curves, colour = plot_colours[["main"]]
    ) +
    titled_panels(
      pair_titles(input_names(fit)[links$input], fit$data$sites[links$site]), scales = "free"
    ) +
    ggplot2::scale_x_continuous(breaks = function(limits) pretty(limits, 3)) +
    ggplot2::labs(
      title = "Step responses",
      subtitle = "After an input rises by one unit and stays there. Bands are 95% intervals.",
      x = paste0("Lag (", unit$name, ")"), y = "Change, in the site's units",
      caption = choose_note(nrow(links), total, "responses, the strongest")
    )
}

#' @rdname input_contributions
#' @param x,object The result of `input_contributions()`.
#' @param sites A vector of sites to draw, or `NULL` for up to six.
#' @param ... Passed from `plot()` to `autoplot()`, where it must be empty.
#' @export
plot.msgm_contributions <- function(x, ...) draw(x, ...)

#' @rdname input_contributions
#' @export
autoplot.msgm_contributions <- function(object, sites = NULL, ...) {
  rlang::check_dots_empty()
  all_sites <- unique(object$site)
  if (!length(all_sites)) cli::cli_abort("There is nothing to draw, as no input moves a site.")
  sites <- panel_sites(sites, all_sites, all_sites)
  parts <- as.data.frame(object)[object$site %in% sites, ]
  parts$time <- plot_times(parts$time)
  parts$site <- factor(parts$site, sites)
  parts$input <- in_order(parts$input)
  ggplot2::ggplot(parts, ggplot2::aes(.data$time, .data$contribution, colour = .data$input)) +
    ggplot2::geom_line(linewidth = 0.35) +
    ggplot2::scale_colour_manual(NULL, values = group_colours(nlevels(parts$input))) +
    ggplot2::guides(
      colour = ggplot2::guide_legend(ncol = 3, override.aes = list(linewidth = 1.5))
    ) +
    site_panels(length(sites), parts$time) +
    ggplot2::labs(
      title = "Contributions of the inputs", subtitle = "Against each input at its mean",
      y = "Contribution, in the site's units",
      caption = shown_note(length(sites), length(all_sites), "sites")
    )
}

# The inputs that have positions, as triangles with a dashed line to each site that they move most.
input_layers <- function(fit, points, sites) {
  if (is.null(points)) {
    return(NULL)
  }
  links <- input_links(fit, "site")
  links <- links[which(links$share >= 0.05), ]
  lines <- join_points(
    rbind(points[c("x", "y")], sites[c("x", "y")]), links$input, nrow(points) + links$site
  )
  colour <- plot_colours[["accent"]]
  list(
    line_layer(
      lines, colour = colour, linetype = "22", linewidth = 0.2 + 0.6 * links$share, alpha = 0.6
    ),
    ggplot2::geom_point(
      ggplot2::aes(.data$x, .data$y), points, shape = 25, size = 2.6, fill = colour,
      colour = "white"
    )
  )
}

input_points <- function(fit) {
  coords <- fit$inputs$coords
  if (!is.null(coords) && !is.null(fit$data$coords)) {
    both <- list(
      sites = c(input_names(fit), fit$data$sites), coords = rbind(coords, fit$data$coords),
      lonlat = fit$data$lonlat
    )
    site_points(both)[seq_len(nrow(coords)), ]
  }
}
