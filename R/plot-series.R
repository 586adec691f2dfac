#' Plot forecasts and filled gaps
#'
#' A forecast is drawn with its intervals after the recent record. Filled values are drawn among the
#' observations, with 95% Gaussian bands if they have standard errors. Each site has its own panel
#' and scale. `plot()` draws, and `autoplot()` returns the plot to be changed first.
#'
#' @param x,object A result of [predict.msgm()] or of [impute_gaps()].
#' @param sites A vector of site names, or `NULL` for up to six, spread evenly through the sites, or
#'   through those with gaps.
#' @param rows A vector of row numbers, or `NULL` for up to 400 steps that hold the most gaps among
#'   observations.
#' @param unit A string for the vertical axis: what the values are, and their unit.
#' @param ... For `plot()`, the arguments of `autoplot()`. Otherwise it must be empty.
#' @return A ggplot, which `plot()` returns invisibly.
#' @examples
#' series <- aquifer$series
#' series[101:130, 2:3] <- NA
#' fit <- msgm(series, aquifer$sites)
#' plot(predict(fit, h = 20), unit = "Concentration")
#' plot(impute_gaps(fit, se = TRUE), rows = 50:180)
#' @export
plot.msgm_forecast <- function(x, ...) draw(x, ...)

#' @rdname plot.msgm_forecast
#' @export
plot.msgm_filled <- plot.msgm_forecast

#' @rdname plot.msgm_forecast
#' @export
autoplot.msgm_forecast <- function(object, sites = NULL, unit = "Value, in the data's units", ...) {
  rlang::check_dots_empty()
  lacking <- setdiff(c("time", "site", "estimate", "lower", "upper"), names(object))
  if (length(lacking) || !nrow(object)) {
    cli::cli_abort(c(
      "The forecast must have a row, and the columns that {.fn predict} gave it.",
      x = if (length(lacking)) "It lacks {first_few(lacking)}."
    ))
  }
  all_sites <- unique(object$site)
  sites <- panel_sites(sites, all_sites, unique(object$site[!is.na(object$estimate)]))
  ahead <- as.data.frame(object)[object$site %in% sites, ]
  history <- attr(object, "history")
  seen <- if (!is.null(history)) long_values(history$values, history$time, sites)
  estimates <- data.frame(
    time = plot_times(ahead$time), site = factor(ahead$site, sites), value = ahead$estimate,
    lower = ahead$lower, upper = ahead$upper
  )
  series_plot(seen, estimates, "Forecast", unit) + ggplot2::labs(
    title = cli::pluralize("Forecasts for {length(unique(ahead$time))} step{?s}"),
    subtitle = band_note(estimates, attr(object, "level")),
    caption = shown_note(length(sites), length(all_sites), "sites")
  )
}

#' @rdname plot.msgm_forecast
#' @export
autoplot.msgm_filled <- function(object, sites = NULL, rows = NULL,
                                 unit = "Value, in the data's units", ...) {
  rlang::check_dots_empty()
  filled <- attr(object, "filled")
  time <- attr(object, "time")
  sites <- panel_sites(sites, colnames(object), colnames(object)[colSums(filled) > 0])
  rows <- panel_rows(rows, filled[, sites, drop = FALSE], time)
  long <- function(values) long_values(values[rows, sites, drop = FALSE], time[rows], sites)
  seen <- estimates <- long(object)
  gaps <- long(filled)$value
  se <- if (is.null(attr(object, "se"))) NA else long(attr(object, "se"))$value
  seen$value[gaps] <- NA
  # Estimates are drawn from the observation before a gap to the one after it.
  beside <- function(gap) gap | c(gap[-1], FALSE) | c(FALSE, gap[-length(gap)])
  estimates$value[!stats::ave(gaps, estimates$site, FUN = beside)] <- NA
  floors <- rep_len(attr(object, "floor") %||%
    -Inf, ncol(object))[match(estimates$site, colnames(object))]
  estimates$lower <- pmax(estimates$value - stats::qnorm(0.975) * se, floors)
  estimates$upper <- estimates$value + stats::qnorm(0.975) * se
  notes <- c(
    shown_note(length(sites), ncol(object), "sites"), shown_note(length(rows), nrow(object), "rows")
  )
  series_plot(seen, estimates, "Filled", unit) + ggplot2::labs(
    title = cli::pluralize("{sum(filled)} filled value{?s}"), subtitle = band_note(estimates, 0.95),
    caption = if (length(notes)) paste(notes, collapse = " ")
  )
}

panel_sites <- function(sites, all_sites, preferred, call = rlang::caller_env()) {
  if (is.null(sites)) {
    if (!length(preferred)) preferred <- all_sites
    return(spread_out(preferred, 6))
  }
  if (!is.atomic(sites) || !length(sites)) abort_argument(sites, "site names", "sites", call)
  position <- match_sites(sites, all_sites)
  if (anyNA(position)) {
    cli::cli_abort(c(
      "{.arg sites} must be among {first_few(all_sites)}.",
      x = "Not {first_few(sites[is.na(position)])}."
    ), call = call)
  }
  all_sites[unique(position)]
}

# In order of time. The default is the stretch in which the most sites have both gaps and values.
panel_rows <- function(rows, filled, time, width = 400, call = rlang::caller_env()) {
  by_time <- order(as.double(time))
  if (!is.null(rows)) {
    if (!is.numeric(rows) || !length(rows) || !all(rows %in% by_time)) {
      abort_argument(rows, paste("row numbers from 1 to", length(time)), "rows", call)
    }
    return(intersect(by_time, rows))
  }
  if (length(time) <= width) {
    return(by_time)
  }
  before <- apply(rbind(0, filled[by_time, , drop = FALSE]), 2, cumsum)
  gaps <- diff(before, lag = width)
  merit <- rowSums(sqrt(pmin(gaps, (width - gaps) / 2)))
  best <- runs_of(merit == max(merit))
  first <- round(mean(best[match(which.max(merit), best[, "first"]), ]))
  by_time[first + seq_len(width) - 1]
}

long_values <- function(values, time, sites) {
  data.frame(
    time = rep(plot_times(time), length(sites)), site = in_order(rep(sites, each = length(time))),
    value = c(values[, match(sites, colnames(values))])
  )
}

band_note <- function(estimates, level) {
  drawn <- !all(is.na(estimates$lower))
  if (drawn && !is.null(level)) paste0("Bands are ", 100 * level, "% intervals")
}

# Both tables have `time`, `site` and `value`, and `estimates` has `lower` and `upper`.
series_plot <- function(seen, estimates, label, unit, call = rlang::caller_env()) {
  if (!rlang::is_string(unit)) abort_argument(unit, "one string", "unit", call)
  colours <- stats::setNames(plot_colours[c("ink", "accent")], c("Observed", label))
  ggplot2::ggplot(mapping = ggplot2::aes(.data$time)) +
    band_layers(estimates[c("time", "site", "lower", "upper")], colours[[2]]) +
    line_layers(seen, "Observed", 0.3) +
    line_layers(estimates, label, 0.5) +
    ggplot2::scale_colour_manual(NULL, values = colours, limits = names(colours)) +
    site_panels(nlevels(estimates$site), estimates$time) +
    ggplot2::labs(y = unit)
}

# A panel for each of so many sites, over `time`.
site_panels <- function(sites, time) {
  list(
    ggplot2::facet_wrap(
      ggplot2::vars(.data$site), ncol = ceiling(sqrt(sites / 3)), scales = "free_y"
    ),
    ggplot2::labs(x = if (is.numeric(time)) "Time"),
    ggplot2::guides(x = ggplot2::guide_axis(check.overlap = TRUE)),
    theme_msgm(),
    ggplot2::theme(
      panel.spacing.x = ggplot2::unit(1.5, "lines"), plot.margin = ggplot2::margin(6, 20, 6, 6)
    )
  )
}

# The `present` rows, split into `joined` ones, numbered by unbroken `run`, and `lone` ones.
split_runs <- function(table, present) {
  table$run <- cumsum(!present | !duplicated(table$site))
  table <- table[present, ]
  joined <- table$run %in% table$run[duplicated(table$run)]
  list(joined = table[joined, ], lone = table[!joined, ])
}

band_layers <- function(bands, colour) {
  runs <- split_runs(bands, !is.na(bands$lower))
  limits <- ggplot2::aes(ymin = .data$lower, ymax = .data$upper, group = .data$run)
  list(
    ggplot2::geom_ribbon(limits, runs$joined, fill = colour, alpha = 0.22),
    ggplot2::geom_linerange(limits, runs$lone, colour = colour, alpha = 0.4, linewidth = 1)
  )
}

line_layers <- function(table, label, width) {
  if (is.null(table)) {
    return(NULL)
  }
  table$kind <- label
  runs <- split_runs(table, !is.na(table$value))
  mapping <- ggplot2::aes(y = .data$value, group = .data$run, colour = .data$kind)
  list(
    ggplot2::geom_line(mapping, runs$joined, linewidth = width),
    ggplot2::geom_point(mapping, runs$lone, size = 2 * width, show.legend = FALSE)
  )
}
