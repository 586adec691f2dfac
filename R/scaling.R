# The mean model: each site's level, size and calendar cycles.
#
# A scaling holds `columns`, the data's columns that are modelled, in the model's order; their
# `centre` and `scale`; `waves`, a row for each harmonic kept; and `amplitudes`, in units of
# `scale`; `constants`, the mean of each of the data's sites; and any `readings` (R/readings.R).

calendar_cycles <- data.frame(
  cycle = c("yearly", "weekly", "daily"), days = c(365.2425, 7, 1), harmonics = c(3, 3, 4)
)

fit_scaling <- function(values, data, control, call = rlang::caller_env()) {
  sites <- cpp_summarise_sites(values, control$threads)
  usable <- sites$observed >= 3 & sites$scale > 0
  report_unusable(data$sites[!usable], all(!usable), call)
  # An order that the series themselves decide makes the fit independent of the user's.
  columns <- order(sites$key, data$sites, method = "radix")
  columns <- columns[usable[columns]]
  scaling <- list(
    columns = columns, centre = sites$centre[columns], scale = sites$scale[columns],
    waves = data.frame(cycle = character(), frequency = double()),
    amplitudes = matrix(0, 0, length(columns)),
    constants = ifelse(sites$observed > 0, sites$centre, NA),
    complete = all(sites$observed[columns] == nrow(values))
  )
  if (control$cycles) add_cycles(scaling, values, data, control$threads) else scaling
}

# The scaling of the same sites for other `values`, which may all but vanish.
refit_scaling <- function(scaling, values, data, control) {
  sites <- cpp_summarise_sites(values, control$threads)
  columns <- scaling$columns
  size <- sites$scale[columns]
  scaling[c("centre", "scale")] <- list(
    sites$centre[columns], ifelse(size > 0, size, scaling$scale)
  )
  scaling[c("waves", "amplitudes")] <- list(
    scaling$waves[0, ], scaling$amplitudes[0, , drop = FALSE]
  )
  scaling$constants <- ifelse(sites$observed > 0, sites$centre, NA)
  if (control$cycles) add_cycles(scaling, values, data, control$threads) else scaling
}

with_scale <- function(scaling, scale) {
  scaling$amplitudes <- sweep(scaling$amplitudes, 2, scaling$scale / scale, "*")
  replace(scaling, "scale", list(scale))
}

report_unusable <- function(sites, all, call) {
  if (all) {
    cli::cli_abort(c(
      "{.arg y} must have a site with at least 3 values that are not all the same.",
      x = "Constant or almost empty: {first_few(sites)}."
    ), call = call)
  }
  if (length(sites)) {
    cli::cli_inform(
      "Left without a zone, being constant or having under 3 values: {first_few(sites, 20)}.",
      class = "msgm_unusable_sites"
    )
  }
}

# The cosines of the `frequency`s, in cycles a day, then their sines.
wave_basis <- function(frequency, data, extra = 0) {
  if (!length(frequency)) {
    return(matrix(0, length(data$time) + extra, 0))
  }
  clock <- calendar_clock(data, extra)
  if (is.null(clock)) {
    cli::cli_abort(
      "{.arg newdata} must have time stamps, as the fit has calendar cycles.",
      call = NULL
    )
  }
  cpp_waves(frequency, clock$days)
}

add_cycles <- function(scaling, values, data, threads) {
  clock <- calendar_clock(data)
  if (is.null(clock)) {
    return(scaling)
  }
  found <- lapply(split(calendar_cycles, ~days), find_cycle, values, scaling, data, clock, threads)
  part <- function(name) do.call(rbind, unname(lapply(found, `[[`, name)))
  if (!NROW(part("waves"))) {
    return(scaling)
  }
  scaling$waves <- part("waves")
  scaling$amplitudes <- rbind(part("cosines"), part("sines"))
  if (max(colSums(scaling$amplitudes^2)) / 2 < 0.05) {
    return(scaling)
  }
  # What the cycles leave is brought back to unit variance.
  left <- cpp_summarise_sites(standardise(scaling, data, values, threads), threads)
  scaling$centre <- scaling$centre + scaling$scale * left$centre
  with_scale(scaling, scaling$scale * pmax(left$scale, 1e-6))
}

# A harmonic is kept if it repeats from cycle to cycle: an F test on the sites together, or at
# any one of them. Each site's amplitude is then shrunk by its own share of noise.
find_cycle <- function(cycle, values, scaling, data, clock, threads) {
  frequency <- seq_len(cycle$harmonics) / cycle$days
  frequency <- frequency[frequency * clock$step_days < 0.45]
  elapsed <- clock$days - clock$days[1]
  whole <- floor((max(elapsed) + 1.5 * clock$step_days) / cycle$days)
  if (!length(frequency) || whole < 2) {
    return(NULL)
  }
  batch <- floor((elapsed + clock$step_days / 2) / cycle$days / ceiling(whole / 30))
  batches <- runs_of(cummax(batch))[seq_len(max(2, whole %/% ceiling(whole / 30))), ]
  fitted <- cpp_fit_waves(values, scaling, wave_basis(frequency, data), batches, threads)
  harmonic <- rep(seq_along(frequency), 2)
  power <- rowsum(fitted$values^2, harmonic)
  noise <- rowsum(fitted$variances, harmonic)
  level <- stats::qf(1 - 0.01 / c(1, ncol(power)), 2, 2 * nrow(batches) - 2)
  kept <- which(rowSums(power) > level[1] * rowSums(noise) | rowSums(power > level[2] * noise) > 0)
  amplitudes <- fitted$values * pmax(1 - noise / (power + 1e-300), 0)[harmonic, , drop = FALSE]
  list(
    waves = data.frame(cycle = rep(cycle$cycle, length(kept)), frequency = frequency[kept]),
    cosines = amplitudes[kept, , drop = FALSE],
    sines = amplitudes[length(frequency) + kept, , drop = FALSE]
  )
}

# The first and last position of each run of equal values.
runs_of <- function(x) {
  last <- cumsum(rle(x)$lengths)
  cbind(first = c(1L, last[-length(last)] + 1L), last = last)
}
