# The map: sites by zone, local links, and global links with their travel times.

plot_map <- function(fit) {
  layout <- map_layout(fit)
  sites <- layout$sites
  aspect <- map_aspect(sites, fit$data$lonlat)
  extent <- map_extent(sites, aspect)
  sites$fill <- factor(sites$zone, seq_len(fit$k))
  by_site <- fit$zoning == "site"
  cell <- grid_cell(sites)
  local <- strongest_local_links(fit, sites, if (is.null(cell)) 600 else 0)
  arrows <- zone_arrows(fit, layout$zones, aspect, extent)
  labels <- map_labels(fit, layout$zones, arrows, aspect, extent)
  colours <- zone_colours(sites, fit$k, aspect)
  if (by_site) colours[] <- plot_colours[["light"]]
  ggplot2::ggplot() +
    line_layer(local, colour = "grey72", linewidth = 0.25) +
    site_layer(sites, cell, shrink = if (by_site && fit$k > 35) 0.7 else 1) +
    (if (!is.null(cell)) line_layer(zone_borders(sites, cell), colour = "white", linewidth = 0.4)) +
    arrow_layers(arrows) +
    label_layer(labels[!labels$zone, ], size = 2.7, colour = plot_colours[["ink"]]) +
    zone_label_layer(labels[labels$zone, ], colours[labels$number[labels$zone]], by_site) +
    zone_fill_scale(colours, pale = !is.null(cell)) +
    map_frame(sites, fit$data$lonlat, !is.null(fit$data$coords), margin = 0.05) +
    ggplot2::labs(
      title = cli::pluralize("{fit$k} zone{?s} and {nrow(arrows)} link{?s}"),
      subtitle = if (nrow(arrows)) {
        paste0("Arrows point downstream, with travel times in ", lag_unit(fit$data)$name)
      },
      caption = map_caption(fit, sites, local, arrows, labels)
    )
}

# Each site's strongest incoming link unless it is slight, and the `most` strongest of those.
strongest_local_links <- function(fit, sites, most) {
  links <- local_graph(fit)
  links <- links[abs(links$weight) >= 0.1, ]
  links <- links[order(-abs(links$weight)), ]
  links <- utils::head(links[!duplicated(links$to), ], most)
  join_points(sites, match(links$from, sites$site), match(links$to, sites$site))
}

# The sides that cells of different zones share.
zone_borders <- function(sites, cell) {
  column <- round((sites$x - min(sites$x)) / cell[[1]])
  row <- round((sites$y - min(sites$y)) / cell[[2]])
  sides <- function(right, up) {
    beyond <- match(paste(column + right, row + up), paste(column, row))
    inner <- sites[which(sites$zone != sites$zone[beyond]), ]
    data.frame(
      x = inner$x + cell[[1]] / 2, y = inner$y + cell[[2]] / 2,
      xend = inner$x + cell[[1]] * (0.5 - up), yend = inner$y + cell[[2]] * (0.5 - right)
    )
  }
  rbind(sides(1, 0), sides(0, 1))
}

# Strongest first. Arrows stop short of the centroids, and opposite ones pass side by side.
zone_arrows <- function(fit, centres, aspect, extent, links = zone_links(fit)) {
  links <- links[order(-abs(links$weight)), ]
  at <- complex(real = centres$x, imaginary = aspect * centres$y)
  span <- at[links$to] - at[links$from]
  along <- complex(argument = Arg(span))
  gap <- along * pmin(extent * if (fit$zoning == "site") 0.01 else 0.022, Mod(span) / 4)
  two_way <- paste(links$from, links$to) %in% paste(links$to, links$from)
  aside <- -0.008i * extent * along * two_way
  start <- at[links$from] + gap + aside
  end <- at[links$to] - gap + aside
  middle <- start + (end - start) * ifelse(two_way, 0.65, 0.42)
  size <- lag_unit(fit$data)$size
  times <- short_number(links$travel_time * size)
  brief <- ifelse(unresolved_marks(links) == "?", "?", paste0("<", id_text(size)))
  data.frame(
    x = Re(start), y = Im(start) / aspect, xend = Re(end), yend = Im(end) / aspect,
    label_x = Re(middle), label_y = Im(middle) / aspect, length = Mod(end - start) / extent,
    resolved = links$resolved, label = replace(times, !links$resolved, brief[!links$resolved])
  )
}

arrow_layers <- function(arrows) {
  crowded <- nrow(arrows) > 25
  lapply(split(arrows, arrows$resolved), function(some) {
    line_layer(
      some,
      colour = if (some$resolved[1]) plot_colours[["ink"]] else "grey40",
      linewidth = if (crowded) 0.35 else 0.55, head = if (crowded) 1.5 else 2.4
    )
  })
}

# The names and travel times that fit. Names come first, unless they are those of many sites.
map_labels <- function(fit, centres, arrows, aspect, extent) {
  by_site <- fit$zoning == "site"
  names <- data.frame(centres, label = as.character(fit$labels), number = seq_len(fit$k))
  names$y <- names$y + by_site * 0.024 * extent / aspect
  crowded <- nrow(arrows) > 25
  arrows <- arrows[arrows$length > 0.035 & (arrows$resolved | !crowded), ]
  times <- data.frame(
    x = arrows$label_x, y = arrows$label_y, label = arrows$label, number = integer(nrow(arrows))
  )
  labels <- if (by_site && fit$k > 35) times else rbind(names, times)
  labels$zone <- labels$number > 0
  labels[uncrowded(labels, aspect, extent), ]
}

zone_label_layer <- function(labels, colours, by_site) {
  if (by_site) {
    mapping <- ggplot2::aes(.data$x, .data$y, label = .data$label)
    return(ggplot2::geom_text(mapping, labels, size = 2.7, colour = plot_colours[["main"]]))
  }
  dark <- colSums(grDevices::col2rgb(colours) * c(0.3, 0.59, 0.11)) < 130
  ink <- c("black", "white")[1 + dark]
  label_layer(labels, size = 3.2, fontface = "bold", colour = ink, fill = colours, padding = 0.2)
}

zone_fill_scale <- function(colours, pale) {
  ggplot2::scale_fill_manual(
    values = ggplot2::alpha(colours, if (pale) 0.6 else 1),
    limits = as.character(seq_along(colours)), na.value = "grey75", guide = "none"
  )
}

# Once the palette is used up, a zone takes the colour whose nearest use is farthest away.
zone_colours <- function(sites, zones, aspect) {
  at <- cbind(sites$x, aspect * sites$y)
  colours <- group_colours(zones)
  for (zone in seq_len(zones)[-seq_along(group_palette)]) {
    earlier <- which(sites$zone < zone)
    own <- at[which(sites$zone == zone), , drop = FALSE]
    distance <- RANN::nn2(own, at[earlier, ], k = 1)$nn.dists[, 1]
    colours[zone] <- names(which.max(tapply(distance, colours[sites$zone[earlier]], min)))
  }
  colours
}

map_caption <- function(fit, sites, local, arrows, labels) {
  unknown <- arrows$label[!arrows$resolved] == "?"
  doubts <- c(if (!all(unknown)) "take under one step", if (any(unknown)) "are not significant")
  notes <- c(
    if (is.null(fit$data$coords)) "Without coordinates, positions only follow the links.",
    if (nrow(local)) "Thin lines: the strongest local links.",
    if (anyNA(sites$zone)) "Grey sites have no zone.",
    if (length(doubts)) paste0("Grey arrows ", paste(doubts, collapse = " or "), "."),
    if (sum(!labels$zone) < sum(arrows$resolved)) "Travel times are shown where they fit."
  )
  if (length(notes)) paste(strwrap(paste(notes, collapse = " "), 90), collapse = "\n")
}
