#' Find faulty sensors
#'
#' Judges each site by what the other sites predict for it, and lists the spells in which it is far
#' from that. Its own readings are no part of the prediction, so a stuck or shifted sensor can't
#' vouch for itself.
#'
#' A spell is a suspect, not a verdict: a real local event, such as a fire beside one monitor or a
#' storm over one catchment, looks the same. A fault that lasts the whole record becomes part of the
#' prediction and is not found, unless it makes the site look `"misplaced"`. A site that the others
#' can't predict shows only gross faults.
#'
#' | `kind` | `size` |
#' |---|---|
#' | `"stuck"` | The value that it repeats |
#' | `"offset"` | How far it reads above the expected values |
#' | `"drift"` | The same at the spell's end, having grown steadily |
#' | `"gain"` | How many times too large its changes are |
#' | `"clock"` | The steps by which it is late |
#' | `"noise"` | The root mean square error, which none of these explains |
#' | `"spike"` | How far one reading is above its expected value |
#' | `"misplaced"` | The distance to the sites that it follows, unlike those around it |
#'
#' @param fit A fit made by [msgm()], with at least 3 sites.
#' @param newdata Records of the same sites, in any form that [msgm_data()] takes, or `NULL` for the
#'   fitted ones. Most of each site's rows must be sound, so give the earlier ones too.
#' @return A data frame of class `msgm_faults`, with a row for each spell, the clearest first:
#'   `site`; its first and last time, `start` and `end`; `kind` and `size`, in the data's units; and
#'   `evidence`, a log likelihood ratio, which is `NA` for the last two kinds. [mask_data()] takes
#'   it as a mask, and `plot()` draws up to 12 spells beside their expected values.
#' @examples
#' series <- aquifer$series
#' series$w10[601:800] <- series$w10[601:800] + 0.4
#' faults <- sensor_faults(msgm(series, aquifer$sites))
#' faults
#' plot(faults)
#' sound <- msgm(mask_data(series, faults), aquifer$sites)
#' @export
sensor_faults <- function(fit, newdata = NULL) {
  fit <- check_several_sites(check_fit(fit), 3)
  data <- conform_data(newdata, fit$data)
  if (length(data$time) < 50) {
    cli::cli_abort(
      "The record must have at least 50 time steps to judge a sensor by, not {length(data$time)}."
    )
  }
  check_memory(8 * 10 * length(data$values), "The search for faults")
  readings <- fit$scaling$readings
  believed <- believe(data$values, NULL, readings)
  plain <- plain_scaling(apply_transform(readings, "to", believed$values), fit)
  zeros <- apply_transform(readings, "to", matrix(0, 1, length(data$sites)))
  partners <- find_partners(fit, plain$z)
  found <- cpp_find_faults(
    plain$z, c(cpp_standardise(zeros, plain, zeros[, 0, drop = FALSE], 1L)), partners,
    fit$control$threads
  )
  expected <- from_levels(
    found$expected, c(plain, list(readings = readings, constants = fit$scaling$constants)),
    list(data = data), NULL
  )
  joined <- join_spells(as.data.frame(found[c("site", "first", "last", "evidence")]), plain$z)
  spells <- lapply(joined, function(parts) {
    site <- plain$columns[parts$site[1]]
    spell <- name_fault(believed$values[, site], expected[, site], min(parts$first):max(parts$last))
    data.frame(site, spell, evidence = sum(parts$evidence))
  })
  spikes <- spike_spells(believed$spikes, data$values, expected)
  new_faults(
    do.call(rbind, c(spells, list(spikes, misplaced_spells(fit, partners, data)))), data, expected
  )
}

# Groups the spells of a site that lie closer together than the shorter is long, unless one is
# stuck.
join_spells <- function(spells, z) {
  spells <- spells[order(spells$site, spells$first), ]
  stuck <- z[cbind(spells$first, spells$site)] == z[cbind(spells$last, spells$site)]
  size <- spells$last - spells$first
  later <- seq_len(nrow(spells))[-1]
  goes_on <- diff(spells$site) == 0 & !stuck[later] & !stuck[later - 1] &
    spells$first[later] - spells$last[later - 1] < pmin(size[later], size[later - 1])
  unname(split(spells, cumsum(!c(FALSE, goes_on %in% TRUE))[seq_len(nrow(spells))]))
}

# The simplest kind of fault that explains the spell's `rows`, and its size.
name_fault <- function(values, expected, rows) {
  rows <- rows[!is.na(values[rows])]
  y <- values[rows]
  error <- y - expected[rows]
  spell <- function(kind, size, first = rows[1]) {
    list(first = first, last = max(rows), kind = kind, size = unname(size))
  }
  if (all(y == y[1])) {
    return(spell("stuck", y[1]))
  }
  ramp <- stats::lm.fit(cbind(1, rows - max(rows)), error)
  scaled <- stats::lm.fit(cbind(1, expected[rows]), y)
  shifts <- setdiff(-60:60, 0)
  shifted <- vapply(
    shifts, function(late) sum((y - expected[pmin(pmax(rows - late, 1), length(expected))])^2), 0
  )
  # Each must clearly beat the simpler ones.
  squares <- c(
    noise = 0.6 * sum(error^2), offset = sum((error - mean(error))^2), clock = 1.1 * min(shifted),
    drift = 1.3 * sum(ramp$residuals^2), gain = 1.3 * sum(scaled$residuals^2)
  )
  # A drift began before it could be seen.
  began <- max(rows) - min(ramp$coefficients[1] / ramp$coefficients[2], 2 * diff(range(rows)))
  switch(names(which.min(squares)),
    noise = spell("noise", sqrt(mean(error^2))),
    offset = spell("offset", mean(error)),
    clock = spell("clock", shifts[which.min(shifted)]),
    drift = spell("drift", ramp$coefficients[1], max(min(round(began), rows[1]), 1)),
    gain = spell("gain", scaled$coefficients[2])
  )
}

no_evidence <- function(site, first, last, kind, size) {
  same <- function(x) rep(x, length.out = length(site))
  data.frame(
    site, first = same(first), last = same(last), kind = same(kind), size, evidence = same(NA_real_)
  )
}

spike_spells <- function(spikes, values, expected) {
  cells <- (spikes %||% matrix(0, 0, 3))[, 1:2, drop = FALSE]
  no_evidence(cells[, 2], cells[, 1], cells[, 1], "spike", values[cells] - expected[cells])
}

# A site whose three best partners are all far away, and are far better than its nearest.
misplaced_spells <- function(fit, partners, data) {
  columns <- fit$scaling$columns
  if (is.null(data$coords) || length(columns) < 20 || fit$zoning == "site") {
    return(NULL)
  }
  coords <- data$coords[columns, ]
  sites <- partners$sites
  distance <- matrix(site_distance(coords[row(sites), ], coords[sites, ], data$lonlat), nrow(sites))
  reach <- apply(distance, 1, function(x) sort(x)[8])
  near <- apply(replace(partners$correlations, distance > reach, NA), 1, max, na.rm = TRUE)
  third <- partners$correlations[, 3]
  wrong <- which(
    rowSums(distance[, 1:3] > 1.5 * reach) == 3 & third > 0.3 &
      (1 - near > 2 * (1 - third) | near < 0.6 * third)
  )
  no_evidence(columns[wrong], 1, length(data$time), "misplaced", distance[wrong, 1])
}

new_faults <- function(spells, data, expected) {
  spells <- spells[order(-spells$evidence), ]
  sites <- unique(spells$site)
  load_methods(data$time)
  structure(
    data.frame(
      site = data$sites[spells$site], start = data$time[spells$first], end = data$time[spells$last],
      spells[c("kind", "size", "evidence")], row.names = NULL
    ),
    class = c("msgm_faults", "data.frame"),
    series = list(
      time = data$time, observed = data$values[, sites, drop = FALSE],
      expected = expected[, sites, drop = FALSE]
    )
  )
}

#' @rdname sensor_faults
#' @param x,object The result of `sensor_faults()`, or some of its rows.
#' @param ... Must be empty.
#' @export
plot.msgm_faults <- function(x, ...) draw(x, ...)

#' @rdname sensor_faults
#' @export
autoplot.msgm_faults <- function(object, ...) {
  rlang::check_dots_empty()
  series <- attr(object, "series")
  if (is.null(series)) {
    cli::cli_abort("The faults must have all the columns that {.fn sensor_faults} gave them.")
  }
  base <- ggplot2::ggplot() + theme_msgm()
  if (!nrow(object)) {
    return(base + ggplot2::labs(title = "Suspect spells", subtitle = "None was found"))
  }
  spells <- utils::head(as.data.frame(object), 12)
  spells$panel <- seq_len(nrow(spells))
  lines <- do.call(rbind, lapply(spells$panel, function(panel) {
    ends <- match(as.double(c(spells$start[panel], spells$end[panel])), as.double(series$time))
    margin <- max(diff(ends) %/% 2, 20)
    rows <- max(ends[1] - margin, 1):min(ends[2] + margin, length(series$time))
    site <- match(spells$site[panel], colnames(series$observed))
    data.frame(
      panel, time = plot_times(series$time)[c(rows, rows)],
      kind = rep(c("Expected", "Observed"), each = length(rows)),
      value = c(series$expected[rows, site], series$observed[rows, site])
    )
  }))
  spells[c("start", "end")] <- lapply(spells[c("start", "end")], plot_times)
  shade <- ggplot2::aes(xmin = .data$start, xmax = .data$end, ymin = -Inf, ymax = Inf)
  base +
    ggplot2::geom_rect(shade, spells, fill = "grey92") +
    ggplot2::geom_line(
      ggplot2::aes(.data$time, .data$value, colour = .data$kind), lines, linewidth = 0.3,
      na.rm = TRUE
    ) +
    ggplot2::scale_colour_manual(
      NULL, values = c(Expected = plot_colours[["light"]], Observed = plot_colours[["ink"]])
    ) +
    titled_panels(
      paste0(spells$site, ": ", spells$kind), scales = "free",
      ncol = min(3, ceiling(nrow(spells) / 3))
    ) +
    ggplot2::guides(x = ggplot2::guide_axis(check.overlap = TRUE)) +
    ggplot2::labs(
      title = "Suspect spells", subtitle = "Shaded, with what the other sites predict", x = NULL,
      y = "Value, in the data's units",
      caption = shown_note(nrow(spells), nrow(object), "spells, the clearest")
    )
}
