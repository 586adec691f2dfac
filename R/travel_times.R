#' Travel times that change with the flow or the season
#'
#' Measures each link's travel time against its sender's level, or for each of some labels, with
#' the graph held fixed. A flood wave is usually quicker than low flow.
#'
#' What leaves the sender is delayed by an amount that depends on the level, or the label, when it
#' leaves. Against the level, the log of that delay is a quadratic in the log of the level above a
#' base that the record's skew gives, so the units and the datum do not matter. All links into a
#' zone are fitted together, on the whole record. The receiver's own memory is part of the travel
#' time, and is taken as constant.
#'
#' A link without a travel time in [global_graph()] has none here, unless following the level
#' brings out a clear delay that a constant one hid. Neither has a link whose sender and receiver
#' share too few rows.
#'
#' With `zones = "site"`, forecasts use the delays that vary with the level: see `fallback` in
#' [msgm_control()].
#'
#' @inheritParams global_graph
#' @param by `"level"`, or a vector with a label for each of the data's rows, such as its season. It
#'   may have 2 to 24 labels, each on at least 50 rows, and `NA` for rows of no interest.
#' @param quantiles Numbers from 0.01 to 0.99: the quantiles of each sender's level to report.
#' @return A data frame of class `msgm_travel_times`, with a row for each link and quantile or
#'   label: `from`, `to`; `quantile` and `level`, in the data's units and for a zone the mean of its
#'   sites, or else `label`; `travel_time` in sampling steps, with its 95% limits `travel_lower` and
#'   `travel_upper`; the link's `p_value` for a constant time, and `varies`, which is `TRUE` if that
#'   is under 0.05; and `duration` if the data has dates.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' times <- travel_times(fit)
#' head(times)
#' plot(times)
#' head(travel_times(fit, by = quarters(aquifer$series$time)))
#' @export
travel_times <- function(fit, by = "level", quantiles = c(0.1, 0.5, 0.9)) {
  fit <- check_fit(fit)
  valid <- is.numeric(quantiles) && length(quantiles) &&
    isTRUE(all(quantiles >= 0.01 & quantiles <= 0.99))
  if (!valid) {
    abort_argument(quantiles, "numbers from 0.01 to 0.99", "quantiles", rlang::current_env())
  }
  design <- if (identical(by, "level")) {
    level_design(quantiles)
  } else {
    label_design(check_labels(by, fit$data, 50))
  }
  links <- listed_links(fit)
  check_memory(
    8 * (4 * length(fit$data$values) + length(fit$data$time) * (nrow(links) + 20) *
      (length(design$constant) + 3)),
    "The travel times"
  )
  levels <- zone_levels(fit)
  reaches <- fit_reaches(fit, links, levels, design)
  link <- rep(seq_len(nrow(links)), each = design$size)
  times <- Map(
    function(reach, from) reach_times(reach, levels[, from], design), reaches, links$from
  )
  times <- do.call(rbind, c(list(reach_times(NULL, NULL, design)[0, ]), times))
  table <- data.frame(
    from = fit$labels[links$from[link]], to = fit$labels[links$to[link]],
    design$describe(levels, links$from), times, row.names = NULL
  )
  table$varies <- table$p_value < 0.05
  table$duration <- step_duration(fit$data, table$travel_time)
  structure(
    table, class = c("msgm_travel_times", "data.frame"),
    unit = lag_unit(fit$data, table$travel_time)
  )
}

#' @rdname travel_times
#' @param x,object The result of `travel_times()`. The plot shows up to 12 links, those that vary
#'   first.
#' @param ... Must be empty.
#' @export
plot.msgm_travel_times <- function(x, ...) draw(x, ...)

#' @rdname travel_times
#' @export
autoplot.msgm_travel_times <- function(object, ...) {
  rlang::check_dots_empty()
  times <- as.data.frame(object)[!is.na(object$travel_time), ]
  base <- ggplot2::ggplot() + theme_msgm()
  if (!nrow(times)) {
    return(base + ggplot2::labs(title = "Travel times", subtitle = "No link has a travel time"))
  }
  link <- paste(match(times$from, times$from), match(times$to, times$to))
  shown <- utils::head(unique(link[order(times$p_value)]), 12)
  times$panel <- match(link, shown)
  times <- times[!is.na(times$panel), ]
  first <- times[match(seq_along(shown), times$panel), ]
  unit <- attr(object, "unit") %||% list(size = 1, name = "steps")
  columns <- c("travel_time", "travel_lower", "travel_upper")
  times[columns] <- times[columns] * unit$size
  by_level <- "level" %in% names(times)
  times$x <- if (by_level) times$level else times$label
  times$verdict <- factor(times$varies, c(TRUE, FALSE), c("Varies", "May be constant"))
  mapping <- ggplot2::aes(.data$x, .data$travel_time, colour = .data$verdict, group = .data$panel)
  ggplot2::ggplot(times, mapping) +
    (if (by_level && anyDuplicated(times$panel)) ggplot2::geom_line()) +
    ggplot2::geom_pointrange(
      ggplot2::aes(ymin = .data$travel_lower, ymax = .data$travel_upper), size = 0.2
    ) +
    ggplot2::scale_colour_manual(
      NULL, values = stats::setNames(plot_colours[c("main", "muted")], levels(times$verdict))
    ) +
    titled_panels(pair_titles(id_text(first$from), id_text(first$to)), scales = "free") +
    ggplot2::expand_limits(y = 0) +
    ggplot2::guides(x = ggplot2::guide_axis(check.overlap = TRUE)) +
    theme_msgm() +
    ggplot2::labs(
      title = "Travel times", subtitle = "With 95% intervals",
      x = if (by_level) "The sender's level, in its units",
      y = paste0("Travel time (", unit$name, ")"),
      caption = shown_note(length(shown), length(unique(link)), "links")
    )
}
