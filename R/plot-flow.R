# The flow field as a map of arrows.

plot_flow <- function(fit) {
  flow <- flow_field(fit)
  points <- site_points(fit$data)
  aspect <- map_aspect(points, fit$data$lonlat)
  extent <- map_extent(points, aspect)
  unit <- lag_unit(fit$data)
  speed_unit <- paste(map_unit(fit$data), "per", sub("s$", "", unit$name))
  moving <- which(flow$speed > 0)
  shown <- moving[spaced_out(points[moving, ], aspect, extent)]
  arrows <- flow_arrows(points[shown, ], flow[shown, ], aspect, extent)
  arrows$speed <- flow$speed[shown] / unit$size
  ggplot2::ggplot() +
    site_layer(cbind(points, fill = "site"), shrink = 0.6) +
    line_layer(arrows, ggplot2::aes(colour = .data$speed), linewidth = 0.45, head = 1.3) +
    ggplot2::scale_fill_manual(values = c(site = "grey88"), guide = "none") +
    ggplot2::scale_colour_viridis_c(
      paste0("Speed (", speed_unit, ")"),
      end = 0.8, direction = -1, n.breaks = 4, option = "plasma"
    ) +
    map_frame(points, fit$data) +
    ggplot2::labs(
      title = "Apparent flow", subtitle = drift_note(flow, unit, speed_unit, fit$data$lonlat),
      caption = shown_note(length(shown), length(moving), "arrows")
    )
}

# All of up to 400 points, or else the one nearest the middle of each cell of a coarse grid.
spaced_out <- function(points, aspect, extent) {
  if (nrow(points) <= 400) {
    return(seq_len(nrow(points)))
  }
  at <- complex(real = points$x, imaginary = aspect * points$y) / extent * 32
  central <- order(Mod(at - round(at)))
  sort(central[!duplicated(round(at)[central] + 0)])
}

# Arrows are centred on their sites. Their length grows with the root of the speed, so that slow
# ones keep a direction and fast ones do not cover their neighbours.
flow_arrows <- function(points, flow, aspect, extent) {
  longest <- extent * min(0.09, max(0.03, 0.7 / sqrt(nrow(points))))
  size <- sqrt(pmin(flow$speed / stats::quantile(flow$speed, 0.95, names = FALSE), 1))
  half <- longest / 2 * size / flow$speed
  data.frame(
    x = points$x - half * flow$vx, y = points$y - half * flow$vy / aspect,
    xend = points$x + half * flow$vx, yend = points$y + half * flow$vy / aspect
  )
}

drift_note <- function(flow, unit, speed_unit, lonlat) {
  drift <- mean(complex(real = flow$vx, imaginary = flow$vy), na.rm = TRUE) / unit$size
  if (!isTRUE(Mod(drift) > 0)) {
    return("The links show no transport")
  }
  heading <- if (lonlat) {
    c("east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east")
  } else {
    c("+x", "+x and +y", "+y", "-x and +y", "-x", "-x and -y", "-y", "+x and -y")
  }
  paste(
    "Mean drift:", short_number(Mod(drift)), speed_unit, "towards",
    paste0(if (lonlat) "the ", heading[round(Arg(drift) / pi * 4) %% 8 + 1])
  )
}
