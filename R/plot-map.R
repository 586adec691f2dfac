# The map: sites by zone, local links, and global links with their travel times.

plot_map <- function(fit) {
  layout <- map_layout(fit)
  sites <- layout$sites
  inputs <- input_points(fit)
  everything <- rbind(sites[c("x", "y")], inputs[c("x", "y")])
  aspect <- map_aspect(everything, fit$data$lonlat)
  extent <- map_extent(everything, aspect)
  by_site <- fit$zoning == "site"
  groups <- if (by_site) basins(fit) else seq_len(fit$k)
  sites$fill <- factor(groups[sites$zone], seq_len(max(groups, 1, na.rm = TRUE)))
  colours <- group_colours(nlevels(sites$fill))
  cell <- grid_cell(sites)
  local <- strongest_local_links(fit, sites, if (is.null(cell)) 600 else 0)
  arrows <- zone_arrows(fit, layout$zones, aspect, extent)
  labels <- map_labels(fit, layout, inputs, arrows, aspect, extent)
  ggplot2::ggplot() +
    line_layer(local, colour = "grey72", linewidth = 0.25) +
    input_layers(fit, inputs, sites) +
    site_layer(sites, cell, shrink = if (by_site && fit$k > 35) 0.7 else 1) +
    (if (!is.null(cell)) line_layer(zone_borders(sites, cell), colour = "white", linewidth = 0.4)) +
    arrow_layers(arrows) +
    map_label_layers(labels, colours) +
    zone_fill_scale(colours, pale = !is.null(cell)) +
    map_frame(everything, fit$data) +
    ggplot2::labs(
      title = paste(
        counted(fit$k, if (by_site) "site" else "zone"), "and", counted(nrow(arrows), "link")
      ),
      subtitle = if (nrow(arrows)) "Arrows point downstream, with their travel times",
      caption = map_caption(fit, sites, local, arrows, labels)
    )
}

# For each zone, the number of the linked set that it is in, largest first. NA if it has no link.
basins <- function(fit) {
  links <- zone_links(fit)
  basin <- seq_len(fit$k)
  for (i in seq_len(nrow(links))) basin[basin == basin[links$from[i]]] <- basin[links$to[i]]
  sizes <- tabulate(basin, fit$k)
  if (nrow(links)) match(basin, utils::head(order(-sizes), sum(sizes > 1))) else rep(1L, fit$k)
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
  brief <- ifelse(unresolved_marks(links) == "?", "?", paste0("<", duration_text(1, fit$data)))
  data.frame(
    x = Re(start), y = Im(start) / aspect, xend = Re(end), yend = Im(end) / aspect,
    resolved = links$resolved,
    label = ifelse(links$resolved, duration_text(links$travel_time, fit$data), brief)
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

# Zones' names, then travel times, then the names of inputs and of sites if they are few. Each has
# its `kind`, and a zone's has its `number`. Those that find no place clear of the arrows are left
# out.
map_labels <- function(fit, layout, inputs, arrows, aspect, extent) {
  at <- function(x, y) (x + 1i * aspect * y) / extent
  start <- at(arrows$x, arrows$y)
  end <- at(arrows$xend, arrows$yend)
  timed <- which(Mod(end - start) > 0.02 & (arrows$resolved | nrow(arrows) <= 25))
  zones <- if (fit$zoning != "site" && fit$k > 1) id_text(fit$labels) else character()
  centres <- at(layout$zones$x, layout$zones$y)[seq_along(zones)]
  few <- nrow(layout$sites) <= if (fit$zoning == "site") 35 else 20
  named <- rbind(
    inputs[seq_len(NROW(inputs) * (NROW(inputs) <= 35)), ],
    layout$sites[seq_len(nrow(layout$sites) * few), c("site", "x", "y")]
  )
  points <- at(named$x, named$y)
  places <- rbind(
    cbind(centres, around(centres, zones, 0.012))[, 1:8, drop = FALSE],
    alongside(start[timed], end[timed], arrows$label[timed])[, c(1:6, 1:2), drop = FALSE],
    around(points, named$site, 0.013)
  )
  labels <- data.frame(
    label = c(zones, arrows$label[timed], named$site),
    kind = rep(c("zone", "time", "site"), c(length(zones), length(timed), nrow(named)))
  )
  labels$number <- seq_len(nrow(labels))
  dots <- if (few || fit$zoning == "site") at(layout$sites$x, layout$sites$y)
  obstacles <- c(points_along(start, end), outer(c(dots, points), 0.007 * 1i^(0:3), "+"))
  placed <- place_labels(
    labels$label, places, obstacles,
    needed = labels$kind == "zone" | labels$kind == "site" & nrow(named) <= 20
  )
  cbind(labels, x = Re(placed) * extent, y = Im(placed) * extent / aspect)[!is.na(placed), ]
}

map_label_layers <- function(labels, colours) {
  mapping <- ggplot2::aes(.data$x, .data$y, label = .data$label)
  zones <- labels[labels$kind == "zone", ]
  times <- labels[labels$kind == "time", ]
  fills <- colours[zones$number]
  ink <- c("black", "white")[1 + (colSums(grDevices::col2rgb(fills) * c(0.3, 0.59, 0.11)) < 130)]
  list(
    ggplot2::geom_text(mapping, labels[labels$kind == "site", ], size = 2.5, colour = "grey35"),
    # A box without a border, in a way that ggplot2 3 and 4 both take.
    label_layer(times, size = 2.5, colour = "white", padding = 0.06),
    ggplot2::geom_text(mapping, times, size = 2.5, colour = plot_colours[["ink"]]),
    label_layer(zones, size = 3.2, fontface = "bold", colour = ink, fill = fills, padding = 0.2)
  )
}

zone_fill_scale <- function(colours, pale) {
  ggplot2::scale_fill_manual(
    values = ggplot2::alpha(colours, if (pale) 0.6 else 1),
    limits = as.character(seq_along(colours)), na.value = "grey75", guide = "none"
  )
}

map_caption <- function(fit, sites, local, arrows, labels) {
  unknown <- arrows$label[!arrows$resolved] == "?"
  doubts <- c(
    if (!all(unknown)) "take under one step", if (any(unknown)) "have no known travel time"
  )
  notes <- c(
    if (is.null(fit$data$coords)) "Without coordinates, positions only follow the links.",
    if (nrow(local)) "Thin lines: the strongest local links.",
    if (fit$zoning == "site" && nlevels(sites$fill) > 1) "Each basin has its colour.",
    if (anyNA(sites$fill)) {
      paste0("Grey sites have no ", if (fit$zoning == "site") "link." else "zone.")
    },
    if (!is.null(fit$inputs$coords)) {
      "Triangles are inputs, with dashes to the sites that they move."
    },
    if (length(doubts)) paste0("Grey arrows ", paste(doubts, collapse = " or "), "."),
    if (sum(labels$kind == "time") < sum(arrows$resolved)) "Travel times are shown where they fit."
  )
  if (length(notes)) paste(strwrap(paste(notes, collapse = " "), 65), collapse = "\n")
}
