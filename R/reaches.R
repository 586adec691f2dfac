# Links whose delay varies. See src/core/analysis/reach.h.

# For each of `links`, its fitted reach or NULL. `levels` is as from zone_levels().
fit_reaches <- function(fit, links, levels, design) {
  waves <- wave_basis(fit$scaling$waves$frequency, fit$data)
  reaches <- lapply(
    seq_len(nrow(links)), function(link) first_reach(links[link, ], levels, design, fit$p)
  )
  timed <- which(lengths(reaches) > 0)
  for (own in split(timed, links$to[timed])) {
    reaches[own] <- cpp_varying_delays(levels[, links$to[own[1]]], waves, reaches[own])
  }
  reaches
}

# A design gives the `terms` of a sender's log delay in each row; the `points` at which that is
# reported, their number as `size`, and columns that `describe` them; the logs of a `constant` delay
# of e; `contrasts` that are 0 for any constant one; and how to `seek` a start.
level_design <- function(quantiles) {
  list(
    terms = function(sender) level_terms(sender, level_marks(sender)), size = length(quantiles),
    points = function(sender) {
      level_terms(stats::quantile(sender, quantiles, na.rm = TRUE), level_marks(sender))
    },
    constant = c(1, 0, 0), contrasts = diag(3)[-1, ], seek = seek_by_level,
    describe = function(levels, senders) {
      at <- vapply(
        senders,
        function(zone) stats::quantile(levels[, zone], quantiles, na.rm = TRUE, names = FALSE),
        quantiles
      )
      list(quantile = rep(quantiles, length(senders)), level = c(at))
    }
  )
}

level_marks <- function(sender) {
  stats::quantile(sender, c(0.005, 0.05, 0.5, 0.95, 0.995), na.rm = TRUE, names = FALSE)
}

# A quadratic in normal scores, under the shifted lognormal that has the three middle marks `at`.
level_terms <- function(level, at) {
  spread <- pmax(diff(at[2:4]), 0.02 * (at[5] - at[1]), 1e-300)
  skew <- log(spread[2] / spread[1]) + 1e-6
  moved <- (pmin(pmax(level, at[1]), at[5]) - at[3]) / spread[2]
  score <- stats::qnorm(0.95) * log(pmax(1 + expm1(skew) * moved, 1e-10)) / skew
  score <- replace(pmin(pmax(score, -3), 3), is.na(score), 0)
  cbind(1, score, (score^2 - 1) / 2)
}

label_design <- function(labels) {
  names <- levels(labels)
  unit <- diag(length(names) + anyNA(labels))
  terms <- unit[as.integer(addNA(labels, ifany = TRUE)), ]
  points <- unit[seq_along(names), ]
  list(
    terms = function(sender) terms, size = length(names), points = function(sender) points,
    constant = diag(unit),
 contrasts = diff(points), seek = seek_by_label,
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

# Where the fit of a link starts, or NULL.
first_reach <- function(link, levels, design, longest) {
  sender <- levels[, link$from]
  reach <- list(
    sender = sender - mean(sender, na.rm = TRUE), design = design$terms(sender),
    logs = log(link$delay + 0.5) * design$constant, width = max(link$spread, 0.5),
    memory = max(link$travel_time - link$delay, 0)
  )
  reach <- design$seek(reach, levels[, link$to], link, longest)
  if (!anyNA(reach$logs)) reach
}

# The log of a curve's middle and its slope, or NULL unless it is far beyond chance.
clear_curve <- function(receiver, sender, design, range) {
  range <- pmax(round(range), 1)
  curve <- cpp_seek_curve(receiver, sender, design, range[1], range[2])
  if (curve[3] > 6) c(log(curve[1] + 0.5), curve[2])
}

# A delay that varies much can hide from the fit's own search. So a clear one takes the place of an
# unresolved time.
seek_by_level <- function(reach, receiver, link, longest) {
  resolved <- isTRUE(link$travel_time >= 1)
  curve <- clear_curve(
    receiver, reach$sender, reach$design, if (resolved) c(0.7, 1.8) * link$delay else c(3, longest)
  )
  if (is.null(curve)) {
    return(reach)
  }
  replace(
    reach, c("logs", "width", "memory"),
    list(c(curve, 0), 0.5 + exp(curve[1]) / 10, if (resolved) reach$memory else 0)
  )
}

seek_by_label <- function(reach, receiver, link, longest) {
  for (label in if (isTRUE(link$travel_time >= 1)) seq_along(reach$logs)) {
    own <- replace(reach$sender, reach$design[, label] == 0, NA)
    curve <- clear_curve(receiver, own, matrix(1, length(own)), c(0.4, 2.5) * link$delay)
    if (!is.null(curve)) reach$logs[label] <- curve[1]
  }
  replace(reach, "width", reach$width + link$delay / 10)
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
  statistic <- sum(
    differences * solve(
      design$contrasts %*% covariance[logs, logs] %*% t(design$contrasts), differences
    )
  )
  cbind(
    travel_time = time, travel_lower = pmax(time - margin, 0), travel_upper = time + margin,
    p_value = stats::pchisq(statistic, length(differences), lower.tail = FALSE)
  )
}
