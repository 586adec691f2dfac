# What a site's readings are like: how far they range and jump, whether 0 bounds them, and the
# transform that evens out their spread.
#
# `readings` has a value or a column for each of the data's sites: `habits`, as cpp_habits() gives
# them or NULL; `bounded`; `knee`, the small value that keeps the `transform` smooth at 0; and
# `below`, the share of its limit that a non-detect is taken to be. Only bounded sites are
# transformed.

# Each has `to`, its `slope`, and the `mean` and `sd` in the data's units of a Gaussian `x`.
transforms <- list(
  none = list(
    to = function(y, knee) y, slope = function(y, knee) 1 + 0 * y,
    mean = function(x, variance, knee) x, sd = function(x, variance, knee) sqrt(variance)
  ),
  sqrt = list(
    to = function(y, knee) sign(y + knee) * sqrt(abs(y + knee)),
    slope = function(y, knee) 0.5 / sqrt(abs(y + knee)),
    mean = function(x, variance, knee) x * abs(x) + variance - knee,
    sd = function(x, variance, knee) sqrt(variance * (4 * x^2 + 2 * variance))
  ),
  log = list(
    to = function(y, knee) asinh(y / knee),
    slope = function(y, knee) 1 / (knee * sqrt(1 + (y / knee)^2)),
    mean = function(x, variance, knee) knee * sinh(x) * exp(variance / 2),
    sd = function(x, variance, knee) {
      knee * sqrt(expm1(variance) * (exp(variance) * cosh(2 * x) + 1) / 2)
    }
  )
)

check_transform <- function(transform, call = rlang::caller_env()) {
  if (!is.null(transform)) rlang::arg_match(transform, names(transforms), error_call = call)
}

fit_readings <- function(values, data, transform, control, call) {
  habits <- cpp_habits(values, control$threads)
  # The habits leave out the first and last readings, and spikes.
  positive <- habits[1, ] >= 0 & habits[2, ] > 0
  # Five doublings without one value below 0 are not chance. Sites that measure alike share that.
  bounded <- positive & (habits[4, ] >= 5 | isTRUE(stats::median(habits[4, positive]) >= 5))
  bounded[data$limits$column] <- positive[data$limits$column]
  if (!is.null(transform) && transform != "none") {
    negative <- data$sites[habits[1, ] < 0 & is.finite(habits[1, ])]
    if (length(negative)) {
      cli::cli_abort(c(
        "{.code transform = \"{transform}\"} needs values that are not below 0.",
        x = "Some are, at {first_few(negative)}."
      ), call = call)
    }
    bounded <- positive
  }
  rows <- spread_out(seq_len(nrow(values)), 1000)
  knees <- function(sites) {
    vapply(sites, function(site) knee_of(values[rows, site], habits[2, site]), 0)
  }
  if (is.null(transform)) {
    sites <- spread_out(which(bounded)[order(habits[4, bounded])], 30)
    transform <- choose_transform(
      pmin(values[rows, sites, drop = FALSE], rep(habits[2, sites], each = length(rows))),
      knees(sites)
    )
  }
  knee <- rep(NA_real_, ncol(values))
  if (transform != "none") knee[bounded] <- knees(which(bounded))
  list(
    habits = if (control$spikes) habits[1:3, , drop = FALSE], bounded = bounded,
    transform = transform,
    knee = knee, below = rep(0.5, ncol(values))
  )
}

knee_of <- function(values, high) {
  positive <- values[which(values > 0)]
  0.1 * if (length(positive)) stats::median(positive) else high
}

# Box and Cox's likelihood. Each step away from no transform must earn 0.1 for each value: a mild
# skew forecasts better left alone.
choose_transform <- function(values, knees) {
  knees <- rep(knees, each = nrow(values))
  gains <- vapply(transforms, function(transform) {
    x <- transform$to(values, knees)
    variances <- colMeans((x - rep(colMeans(x, na.rm = TRUE), each = nrow(x)))^2, na.rm = TRUE)
    likelihood <- colMeans(log(transform$slope(values, knees)), na.rm = TRUE) - log(variances) / 2
    replace(likelihood, !is.finite(likelihood), NA)
  }, numeric(ncol(values)))
  gains <- matrix(gains, ncol = 3)
  typical <- apply(gains - gains[, 1], 2, stats::median, na.rm = TRUE)
  names(transforms)[which.max(c(0, typical[2] - 0.1, typical[3] - 0.2))]
}

is_transformed <- function(readings) !is.null(readings) && readings$transform != "none"

# One `part` of the transform, on matrices with a column for each of the data's sites.
apply_transform <- function(readings, part, ...) {
  result <- transforms$none[[part]](...)
  if (is_transformed(readings)) {
    sites <- which(!is.na(readings$knee))
    own <- lapply(list(...), function(x) if (is.matrix(x)) x[, sites, drop = FALSE] else x)
    knee <- rep(readings$knee[sites], each = nrow(result))
    result[, sites] <- do.call(transforms[[readings$transform]][[part]], c(own, list(knee)))
  }
  result
}

# The data's units for one unit of the transformed scale, at each site's usual level.
level_slopes <- function(scaling, data) {
  if (!is_transformed(scaling$readings)) {
    return(rep(1, length(data$sites)))
  }
  usual <- apply_transform(scaling$readings, "mean", t(scaling$constants), 0)
  1 / c(apply_transform(scaling$readings, "slope", usual))
}

# The `values` that the model reads, and the `spikes` among them as rows and columns. A spike
# counts as the reading before it, and a non-detect as a share of its limit.
believe <- function(values, limits, readings) {
  if (is.null(readings)) {
    return(list(values = values))
  }
  spikes <- if (!is.null(readings$habits)) cpp_spikes(values, readings$habits)
  if (NROW(spikes)) values[spikes[, 1:2, drop = FALSE]] <- spikes[, 3]
  if (NROW(limits)) {
    guess <- pmin(limits$limit * readings$below[limits$column], limits$limit)
    values[cbind(limits$row, limits$column)] <- limits$value %||% guess
  }
  list(values = values, spikes = spikes)
}

spike_table <- function(spikes, data) {
  cells <- (spikes %||% matrix(0, 0, 3))[, 1:2, drop = FALSE]
  data.frame(
    time = data$time[cells[, 1]], site = data$sites[cells[, 2]], value = data$values[cells]
  )
}

report_spikes <- function(spikes, hint) {
  if (NROW(spikes)) {
    cli::cli_inform(c(
      "Took {nrow(spikes)} spike{?s} as the reading before: {first_spikes(spikes)}.",
      i = hint
    ), class = "msgm_spikes")
  }
}

first_spikes <- function(spikes) {
  text <- paste(encodeString(spikes$site, quote = "\""), "at", trimws(format(spikes$time)))
  first_few(text, 3, quote = FALSE)
}

# For each site, the first row that shows 0 not to bound it: 0 if it never did, Inf if it still
# does.
first_unbounded <- function(values, readings) {
  if (!any(readings$bounded)) {
    return(NULL)
  }
  first <- double(ncol(values))
  for (site in which(readings$bounded)) first[site] <- min(which(values[, site] < 0), Inf)
  first
}
