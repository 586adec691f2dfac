# Lag kernels against their Gaussians.

plot_kernels <- function(fit, zones) {
  links <- listed_links(fit)
  if (!is.null(zones)) links <- links[links$from %in% zones | links$to %in% zones, ]
  total <- nrow(links)
  if (is.null(zones)) links <- links[rank(-abs(links$weight), ties.method = "first") <= 12, ]
  base <- ggplot2::ggplot() + theme_msgm()
  if (!total) {
    return(base + ggplot2::labs(title = "Lag kernels", subtitle = "There is no link to show"))
  }
  unit <- lag_unit(fit$data, links$mu)
  kernels <- link_kernels(fit, links)
  curves <- gaussian_curves(links, kernels)
  kernels$lag <- kernels$lag * unit$size
  curves$lag <- curves$lag * unit$size
  mapping <- ggplot2::aes(.data$lag, .data$weight)
  base +
    ggplot2::geom_col(mapping, kernels, width = 0.8 * unit$size, fill = plot_colours[["light"]]) +
    ggplot2::geom_line(mapping, curves, colour = plot_colours[["ink"]]) +
    titled_panels(
      pair_titles(id_text(fit$labels)[links$from], id_text(fit$labels)[links$to]), scales = "free_y"
    ) +
    ggplot2::scale_x_continuous(breaks = function(limits) pretty(limits, 3)) +
    ggplot2::scale_y_continuous(n.breaks = 4) +
    ggplot2::expand_limits(x = 0) +
    ggplot2::theme(strip.text = ggplot2::element_text(size = ggplot2::rel(0.7))) +
    ggplot2::labs(
      title = "Lag kernels", subtitle = "Bars: fitted. Line: the link's Gaussian shape.",
      x = paste0("Lag (", unit$name, ")"), y = "Weight, between signals of unit variance",
      caption = choose_note(nrow(links), total, "links, the strongest")
    )
}

pair_titles <- function(from, to) {
  paste0(from, if (max(nchar(c(from, to), "width")) > 7) "\nto " else " to ", to)
}

# A row for each term, with its link's row as `panel`.
link_kernels <- function(fit, links) {
  terms <- as.data.frame(link_terms(fit))
  terms$panel <- match(paste(terms$from, terms$to), paste(links$from, links$to))
  terms[!is.na(terms$panel), ]
}

# Each Gaussian at the height that fits its kernel by least squares.
gaussian_curves <- function(links, kernels) {
  curves <- lapply(split(kernels, kernels$panel), function(kernel) {
    link <- links[kernel$panel[1], ]
    shape <- function(lag) exp(-((lag - link$mu) / link$width)^2 / 2)
    height <- sum(kernel$weight * shape(kernel$lag)) / sum(shape(kernel$lag)^2)
    lag <- seq(min(kernel$lag), max(kernel$lag), length.out = 101)
    data.frame(panel = kernel$panel[1], lag, weight = height * shape(lag))
  })
  do.call(rbind, curves)
}
