# Whether the model describes the record, and whether its loop settled.

plot_residuals <- function(fit) {
  errors <- scaled_errors(fit)
  unit <- lag_unit(fit$data)
  size <- sqrt(colMeans(errors^2, na.rm = TRUE))
  errors <- errors / rep(size, each = nrow(errors))
  panels <- list(
    error_correlations(errors, fit$p, unit$size), error_quantiles(errors), error_history(errors),
    error_sizes(size)
  )
  lines <- do.call(rbind, Map(function(part, panel) {
    cbind(panel, part[c("x", "y", "expected")])
  }, panels, seq_along(panels)))
  ggplot2::ggplot(lines, ggplot2::aes(.data$x)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper), cbind(panel = 1L, panels[[1]]),
      fill = plot_colours[["main"]], alpha = 0.2, na.rm = TRUE
    ) +
    ggplot2::geom_line(ggplot2::aes(y = .data$expected), linetype = "dashed", colour = "grey35") +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$y),
      colour = plot_colours[["main"]], size = 0.9, na.rm = TRUE
    ) +
    titled_panels(residual_titles(unit), scales = "free") +
    theme_msgm() +
    ggplot2::labs(
      title = "One-step forecast errors", x = NULL, y = NULL,
      subtitle = "Dashed: Gaussian white noise, and in the last panel a forecast by the mean",
      caption = shown_note(ncol(errors), length(fit$scaling$columns), "sites, evenly chosen")
    )
}

residual_titles <- function(unit) {
  c(
    paste0("Autocorrelation by lag (", unit$name, ")\nMedian and middle 80% of sites"),
    "Quantiles against the normal's\nStandard deviations",
    "Size along the record (% elapsed)\nRelative to the whole record",
    "Size by site (percentile)\nRelative to the site's standard deviation"
  )
}

# The errors of at most `most` sites in the model's scale, without the rows that lack a past.
scaled_errors <- function(fit, most = 300) {
  scaling <- fit$scaling
  chosen <- spread_out(seq_along(scaling$columns), most)
  errors <- fit$data$values - rolling_forecasts(fit, conform_record(fit, copies = 6), 1L)
  errors <- errors[-seq_len(max(1, fit$q)), scaling$columns[chosen], drop = FALSE]
  sizes <- scaling$scale * level_slopes(scaling, fit$data)[scaling$columns]
  unname(errors) / rep(sizes[chosen], each = nrow(errors))
}

error_correlations <- function(errors, longest, step) {
  lags <- min(max(longest, 10), 100, nrow(errors) - 1)
  correlations <- apply(errors, 2, function(series) {
    stats::acf(series, lags, plot = FALSE, na.action = stats::na.pass)$acf[-1]
  })
  spread <- apply(correlations, 1, stats::quantile, c(0.1, 0.5, 0.9), na.rm = TRUE)
  data.frame(
    x = step * seq_len(lags), y = spread[2, ], lower = spread[1, ], upper = spread[3, ],
    expected = 0
  )
}

error_quantiles <- function(errors) {
  reach <- min(4, stats::qnorm(1 - 0.5 / sum(!is.na(errors))))
  normal <- seq(-reach, reach, length.out = 61)
  found <- stats::quantile(errors, stats::pnorm(normal), na.rm = TRUE, names = FALSE)
  data.frame(x = normal, y = found, expected = normal)
}

error_history <- function(errors, bins = 100) {
  bin <- ceiling(seq_len(nrow(errors)) / nrow(errors) * bins)
  totals <- rowsum(cbind(rowSums(errors^2, na.rm = TRUE), rowSums(!is.na(errors))), bin)
  data.frame(x = 100 * unique(bin) / bins, y = sqrt(totals[, 1] / totals[, 2]), expected = 1)
}

# The points without a `y` carry the reference line across the panel.
error_sizes <- function(size) {
  size <- sort(size)
  percentile <- 100 * (seq_along(size) - 0.5) / length(size)
  data.frame(x = c(0, percentile, 100), y = c(NA, size, NA), expected = 1)
}

plot_convergence <- function(fit) {
  trace <- fit$trace
  stages <- c(zones = "Zones and global links", joint = "With links between sites")
  stages <- stages[names(stages) %in% trace$stage]
  trace$stage <- factor(trace$stage, names(stages), stages)
  joined <- trace[trace$stage %in% trace$stage[duplicated(trace$stage)], ]
  least_squares <- is_least_squares(fit$settings, fit$control)
  ggplot2::ggplot(trace, ggplot2::aes(.data$iteration, .data$objective, colour = .data$stage)) +
    ggplot2::geom_path(data = joined, show.legend = FALSE) +
    ggplot2::geom_point(ggplot2::aes(shape = .data$stage)) +
    ggplot2::scale_colour_manual(
      NULL,
      values = unname(plot_colours[c("main", "accent")]), limits = unname(stages)
    ) +
    ggplot2::scale_shape_discrete(NULL, limits = unname(stages)) +
    ggplot2::scale_x_continuous(breaks = function(limits) unique(round(pretty(limits)))) +
    theme_msgm() +
    ggplot2::labs(
      title = convergence_line(fit$converged, nrow(trace), hint = FALSE), x = "Iteration",
      y = if (least_squares) "Penalised sum of squares" else "Penalised -2 log likelihood"
    )
}
