#' Test forecasts on a record
#'
#' Forecasts steps 1 to `h` from each origin with the parameters fixed, as
#' [predict()][predict.msgm()] would have done at the time, and sets them beside what was observed.
#'
#' If the record goes on past the rows that the model was fitted on, the origins start at the last
#' of those, so that every forecast is out of sample. Otherwise all rows are origins. Give the
#' earlier rows too, or use [append_data()], as the first forecasts need a past.
#'
#' The intervals are the calibrated ones of [predict()][predict.msgm()], with two differences: a
#' site's latest gap widens them as if no other site had been read in it, and they leave out the
#' errors of the inputs' gains.
#'
#' @inheritParams latent_states
#' @inheritParams predict.msgm
#' @param fit A fit made by [msgm()] or [fit_var()].
#' @return `backtest()` gives a data frame of class `msgm_backtest`, with a row for each origin,
#'   site and step whose time is in the record: `origin`, the last time used; `time`; `site`; `h`;
#'   `estimate`, `lower` and `upper`; `observed`; and `persistence`, the site's last reading at the
#'   origin.
#'
#'   `summary()` gives a data frame with a row for each site and step: the number `n` of observed
#'   values; `rmse` and `rmse_persistence`; their `ratio`, below 1 where the fit wins; `coverage`;
#'   and `coverage_high`, from the origins at which the site was in its highest tenth.
#' @examples
#' fit <- msgm(aquifer$series[1:1200, ], aquifer$sites)
#' test <- backtest(fit, aquifer$series, h = 5, level = 0.9)
#' head(summary(test))
#' plot(test)
#' @export
backtest <- function(fit, newdata = NULL, h = 1, level = 0.95, xreg = NULL) {
  fit <- check_model(fit)
  h <- check_count(h)
  level <- check_number(level, 0, 1, open = TRUE)
  record <- conform_record(fit, newdata, xreg)
  time <- record$data$time
  first <- sum(as.double(time) <= fit$span[2])
  if (first %in% c(0, length(time))) first <- 1
  if (first + h > length(time)) {
    cli::cli_abort(
      "{.arg h} must be at most {length(time) - first}, the rows after the first origin."
    )
  }
  check_memory(
    150 * h * (length(time) - first) * length(record$data$sites), "The backtest", "Lower `h`."
  )
  last <- length(time) - 1
  rolled <- roll(fit, record, max(first - review_rows(fit, h, TRUE), 0), last, seq_len(h))
  gaps <- gap_lengths(record$z, first:last)
  variances <- gap_free_variances(fit, record, h + min(max(gaps), 200))
  limits <- calibrate(fit, record, rolled, variances, first, level)
  steps <- lapply(seq_len(h), function(step) {
    backtest_step(
      fit, record, rolled, limits, variances, gaps, first:(last + 1 - step), step, level
    )
  })
  new_backtest(steps, record$data, first, level)
}

# For `rows` of `values`, how many rows back each site's last reading is.
gap_lengths <- function(values, rows) {
  if (!anyNA(values)) {
    return(0)
  }
  read <- apply(row(values) * !is.na(values), 2, cummax)
  rows - read[rows, , drop = FALSE]
}

backtest_step <- function(fit, record, rolled, limits, variances, gaps, origins, step, level) {
  forecast <- lapply(
    rolled$forecasts[[step]], function(x) x[origins - rolled$first + 1, , drop = FALSE]
  )
  runs <- seq_along(origins)
  ahead <- if (is.matrix(gaps)) pmin(step + gaps[runs, ], nrow(variances)) else step
  offsets <- nrow(variances) * (seq_len(ncol(variances)) - 1L)
  se <- sqrt(variances)[c(ahead) + rep(offsets, each = length(runs))]
  limit <- function(side) {
    levels <- forecast$means + se * limit_at(limits, step, side, level)[runs, , drop = FALSE]
    from_levels(levels, fit$scaling, record, origins + step, origin = origins)
  }
  estimate <- forecast_means(forecast, variances[step, ], fit, record, origins + step, origins)
  list(
    estimate = estimate, lower = pmin.int(limit("lower"), estimate),
    upper = pmax.int(limit("upper"), estimate)
  )
}

new_backtest <- function(steps, data, first, level) {
  rows <- length(data$time)
  sites <- length(data$sites)
  counts <- rows - first + 1L - seq_along(steps)
  origin <- sequence(rep(counts, each = sites), first)
  h <- rep(seq_along(steps), counts * sites)
  site <- rep(rep(seq_len(sites), length(steps)), rep(counts, each = sites))
  cell <- (site - 1L) * rows + origin
  back <- gap_lengths(data$values, seq_len(rows))
  last <- if (is.matrix(back)) replace(cell - back[cell], back[cell] >= origin, NA) else cell
  column <- function(name) unlist(lapply(steps, `[[`, name), use.names = FALSE)
  load_methods(data$time)
  structure(
    list(
      origin = data$time[origin], time = data$time[origin + h], site = data$sites[site], h = h,
      estimate = column("estimate"), lower = column("lower"), upper = column("upper"),
      observed = data$values[cell + h], persistence = data$values[last]
    ),
    row.names = c(NA, -length(h)), class = c("msgm_backtest", "data.frame"), level = level
  )
}

#' @rdname backtest
#' @param object,x The result of `backtest()`.
#' @param ... Must be empty.
#' @export
summary.msgm_backtest <- function(object, ...) {
  rlang::check_dots_empty()
  sites <- unique(object$site)
  steps <- sort(unique(object$h))
  site <- match(object$site, sites)
  tops <- tapply(object$persistence, site, stats::quantile, 0.9, na.rm = TRUE, names = FALSE)
  group <- (site - 1) * length(steps) + match(object$h, steps)
  known <- !is.na(object$estimate + object$observed + object$persistence)
  covered <- object$observed >= object$lower & object$observed <= object$upper
  high <- object$persistence >= tops[site]
  terms <- cbind(
    1, (object$estimate - object$observed)^2, (object$persistence - object$observed)^2, covered,
    high, covered & high
  )
  terms[!known, ] <- 0
  sums <- unname(rowsum(terms, group))
  share <- function(part, whole) ifelse(sums[, whole] > 0, sums[, part] / sums[, whole], NA)
  group <- sort(unique(group)) - 1
  data.frame(
    site = sites[group %/% length(steps) + 1], h = steps[group %% length(steps) + 1],
    n = as.integer(sums[, 1]),
    rmse = sqrt(share(2, 1)), rmse_persistence = sqrt(share(3, 1)), ratio = sqrt(share(2, 3)),
    coverage = share(4, 1), coverage_high = share(6, 5)
  )
}

#' @rdname backtest
#' @export
plot.msgm_backtest <- function(x, ...) draw(x, ...)

#' @rdname backtest
#' @export
autoplot.msgm_backtest <- function(object, ...) {
  rlang::check_dots_empty()
  scores <- summary(object)
  titles <- c(
    "RMSE over that of persistence", "Share within the intervals", "The same, from high levels"
  )
  long <- data.frame(
    scores[c("site", "h")], panel = rep(1:3, each = nrow(scores)),
    value = unlist(scores[c("ratio", "coverage", "coverage_high")]), row.names = NULL
  )
  long <- long[!is.na(long$value), ]
  if (!nrow(long)) cli::cli_abort("There is nothing to draw, as no forecast has an observed value.")
  typical <- stats::aggregate(value ~ h + panel, long, stats::median)
  targets <- data.frame(panel = 1:3, value = c(1, rep(attr(object, "level") %||% NA, 2)))
  mapping <- ggplot2::aes(.data$h, .data$value)
  trace <- if (length(unique(long$h)) > 1) ggplot2::geom_line else ggplot2::geom_point
  ggplot2::ggplot(mapping = mapping) +
    trace(ggplot2::aes(group = .data$site), long, colour = plot_colours[["light"]], alpha = 0.35) +
    ggplot2::geom_hline(
      ggplot2::aes(yintercept = .data$value), targets,
      linetype = "22", na.rm = TRUE
    ) +
    trace(data = typical, colour = plot_colours[["main"]]) +
    ggplot2::geom_point(data = typical, colour = plot_colours[["main"]]) +
    titled_panels(titles, scales = "free_y") +
    ggplot2::scale_x_continuous(breaks = function(limits) unique(round(pretty(limits)))) +
    theme_msgm() +
    ggplot2::labs(
      title = "Backtest",
      subtitle = "Pale: each site. Dark: their median. Dashed: persistence, or the stated level.",
      x = "Steps ahead", y = NULL
    )
}
