#' Travel times that change with the flow or the season
#'
#' Measures each link's travel time against its sender's level, or for each of some labels, with
#' the graph held fixed. A flood wave is usually quicker than low flow.
#'
#' What leaves the sender is delayed by an amount that depends on the level, or the label, when it
#' leaves. Against the level, the log of that delay is a quadratic in the log of the level above a base that
#' the record's skew gives, so the units and the datum do not matter. All links into a zone are fitted together, on the whole
#' record. The receiver's own memory is part of the travel time, and is taken as constant.
#'
#' A link without a travel time in [global_graph()] has none here, unless following the level
#' brings out a clear delay that a constant one hid. Neither has a link whose sender and receiver share
#' too few rows.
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
  valid <- is.numeric(quantiles) && length(quantiles) && isTRUE(all(quantiles >= 0.01 & quantiles <= 0.99))
  if (!valid) abort_argument(quantiles, "numbers from 0.01 to 0.99", "quantiles", rlang::current_env())
  design <- if (identical(by, "level")) level_design(quantiles) else label_design(check_labels(by, fit$data, 50))
  links <- listed_links(fit)
  check_memory(8 * (4 * length(fit$data$values) + length(fit$data$time) * (nrow(links) + 20) * (length(design$constant) + 3)), "The travel times")
  levels <- zone_levels(fit)
  waves <- wave_basis(fit$scaling$waves$frequency, fit$data)
  reaches <- vector("list", nrow(links))
  starts <- lapply(seq_len(nrow(links)), function(link) first_reach(links[link, ], levels, design, fit$p))
  timed <- which(lengths(starts) > 0)
  for (own in split(timed, links$to[timed])) {
    reaches[own] <- cpp_varying_delays(levels[, links$to[own[1]]], waves, starts[own])
  }
  link <- rep(seq_len(nrow(links)), each = design$size)
  times <- Map(function(reach, from) reach_times(reach, levels[, from], design), reaches, links$from)
  times <- do.call(rbind, c(list(reach_times(NULL, NULL, design)[0, ]), times))
  table <- data.frame(
    from = fit$labels[links$from[link]], to = fit$labels[links$to[link]],
    design$describe(levels, links$from), times, row.names = NULL
  )
  table$varies <- table$p_value < 0.05
  table$duration <- step_duration(fit$data, table$travel_time)
  structure(table, class = c("msgm_travel_times", "data.frame"), unit = lag_unit(fit$data, table$travel_time))
}

# A design gives the `terms` of a sender's log delay in each row; the `points` at which that is
# reported, their number as `size`, and columns that `describe` them; the logs of a `constant` delay of
# e; `contrasts` that are 0 for any constant one; and whether it `seeks` its start.
level_design <- function(quantiles) {
  terms <- function(level, sender) {
    score <- level_scores(level, sender)
    cbind(1, score, (score^2 - 1) / 2)
  }
  list(
    terms = function(sender) terms(sender, sender), size = length(quantiles),
    points = function(sender) terms(stats::quantile(sender, quantiles, na.rm = TRUE), sender),
    constant = c(1, 0, 0), contrasts = diag(3)[-1, ], seeks = TRUE,
    describe = function(levels, senders) {
      at <- vapply(senders, function(zone) stats::quantile(levels[, zone], quantiles, na.rm = TRUE, names = FALSE), quantiles)
      list(quantile = rep(quantiles, length(senders)), level = c(at))
    }
  )
}

# Normal scores under the shifted lognormal that has the `sender`'s median and its 5% and 95% points.
level_scores <- function(level, sender) {
  at <- stats::quantile(sender, c(0.005, 0.05, 0.5, 0.95, 0.995), na.rm = TRUE, names = FALSE)
  spread <- pmax(diff(at[2:4]), 0.02 * (at[5] - at[1]), 1e-300)
  skew <- log(spread[2] / spread[1]) + 1e-6
  moved <- (pmin(pmax(level, at[1]), at[5]) - at[3]) / spread[2]
  score <- stats::qnorm(0.95) * log(pmax(1 + expm1(skew) * moved, 1e-10)) / skew
  replace(pmin(pmax(score, -3), 3), is.na(score), 0)
}

label_design <- function(labels) {
  names <- levels(labels)
  unit <- diag(length(names) + anyNA(labels))
  terms <- unit[as.integer(addNA(labels, ifany = TRUE)), ]
  points <- unit[seq_along(names), ]
  list(
    terms = function(sender) terms, size = length(names), points = function(sender) points, constant = diag(unit),
 contrasts = diff(points), seeks = FALSE,
    describe = function(levels, senders) list(label = factor(rep(names, length(senders)), names))
  )
}

# A column for each zone, in the data's units: its sites' mean, allowing for those that are missing.
zone_levels <- function(fit) {
  values <- believe(fit$data$values, fit$data$limits, fit$scaling$readings)$values
  summary <- cpp_summarise_sites(values, fit$control$threads)
  vapply(split(fit$scaling$columns, fit$zone), function(sites) {
    z <- (t(values[, sites, drop = FALSE]) - summary$centre[sites]) / summary$scale[sites]
    mean(summary$centre[sites]) + mean(summary$scale[sites]) * colMeans(z, na.rm = TRUE)
  }, numeric(nrow(values)))
}

# Where the fit of a link starts, or NULL. A delay that varies much can hide from the fit's own search,
# so one that is clear of lag 0 and far beyond chance takes the place of an unresolved time.
first_reach <- function(link, levels, design, longest) {
  sender <- levels[, link$from]
  reach <- list(
    sender = sender - mean(sender, na.rm = TRUE), design = design$terms(sender),
    logs = log(link$delay + 0.5) * design$constant, width = max(link$spread, 0.5),
    memory = max(link$travel_time - link$delay, 0)
  )
  resolved <- isTRUE(link$travel_time >= 1)
  if (design$seeks) {
    range <- if (resolved) pmax(round(c(0.7, 1.8) * link$delay), 1) else c(3, longest)
    curve <- cpp_seek_curve(levels[, link$to], sender, reach$design, range[1], range[2])
    if (curve[3] > 6) {
      reach[c("logs", "width")] <- list(c(log(curve[1] + 0.5), curve[2], 0), 0.5 + curve[1] / 10)
      if (!resolved) reach$memory <- 0
    }
  }
  if (!anyNA(reach$logs)) reach
}

# By the delta method. No real delay follows its curve to better than about a hundredth.
reach_times <- function(reach, sender, design) {
  if (!length(reach$covariance) || reach$gain < 3 * sqrt(reach$covariance[1, 1])) {
    unknown <- rep(NA_real_, design$size)
    return(cbind(travel_time = unknown, travel_lower = 0, travel_upper = Inf, p_value = NA))
  }
  points <- design$points(sender)
  logs <- 1 + seq_along(reach$logs)
  covariance <- reach$covariance
  diag(covariance)[logs] <- diag(covariance)[logs] + 0.01^2
  lag <- exp(c(points %*% reach$logs))
  time <- pmax(lag - 0.5 + reach$memory, 0)
  slopes <- cbind(0, lag * points, 0, 1)
  margin <- stats::qnorm(0.975) * sqrt(rowSums(slopes %*% covariance * slopes))
  differences <- design$contrasts %*% reach$logs
  statistic <- sum(differences * solve(design$contrasts %*% covariance[logs, logs] %*% t(design$contrasts), differences))
  cbind(
    travel_time = time, travel_lower = pmax(time - margin, 0), travel_upper = time + margin,
    p_value = stats::pchisq(statistic, length(differences), lower.tail = FALSE)
  )
}

#' @rdname travel_times
#' @param x,object The result of `travel_times()`. The plot shows up to 12 links, those that vary first.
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
    ggplot2::geom_pointrange(ggplot2::aes(ymin = .data$travel_lower, ymax = .data$travel_upper), size = 0.2) +
    ggplot2::scale_colour_manual(NULL, values = stats::setNames(plot_colours[c("main", "muted")], levels(times$verdict))) +
    titled_panels(pair_titles(id_text(first$from), id_text(first$to)), scales = "free") +
    ggplot2::expand_limits(y = 0) +
    ggplot2::guides(x = ggplot2::guide_axis(check.overlap = TRUE)) +
    theme_msgm() +
    ggplot2::labs(
      title = "Travel times", subtitle = "With 95% intervals", x = if (by_level) "The sender's level, in its units",
      y = paste0("Travel time (", unit$name, ")"), caption = shown_note(length(shown), length(unique(link)), "links")
    )
}
