#' A fit in brief
#'
#' `print()` gives the sizes. `summary()` adds what was chosen and why, the zones, the links with
#' their travel times, the inputs, suspect sensors, and what the fit absorbed so that it would not
#' pass for a link.
#'
#' @param object A fit made by [msgm()].
#' @param x A fit, or its summary.
#' @param n A whole number, or `Inf`: the most rows to print of each table. The strongest links are
#'   the ones shown.
#' @param ... Must be empty for `summary()`. `print()` ignores it.
#' @return `print()` returns `x` invisibly. `summary()` returns a list of class `summary.msgm`:
#'
#' | Element | Meaning |
#' |---|---|
#' | `data` | `sites`, `steps`, `span`, `step`, the `missing` share, and the sites `left_out` |
#' | `plan` | Each `choice` of size or mode: its `value`, whether `given`, and the `reason` |
#' | `sizes` | The same for `k`, `p` and `q` alone, as whole numbers |
#' | `zones` | Each zone's `sites`, mean `loading`, `driver_share` and `outlier_share` |
#' | `unzoned` | The modelled sites without a zone |
#' | `links` | [global_graph()] |
#' | `inputs`, `site_inputs` | [input_graph()] by zone and by site, if there are inputs |
#' | `local_links`, `drivers` | The numbers of local links and of shared drivers |
#' | `cycles` | Each `cycle` removed, with its mean `share` of a site's variance |
#' | `drift` | The weight of the newest value in the mean set aside as slow drift; 0 for none |
#' | `shared`, `twins` | The number of leads that forcing could explain; alike zones |
#' | `faults` | [sensor_faults()], for 3 or more sites and 50 or more times |
#' | `spikes` | The `time`, `site` and `value` of each reading that was not believed |
#' | `shut_ins` | The times at which every site reads 0, which the search for links skips |
#' | `damping` | The least factor that stability put on `global` and `local` weights |
#' | `fdr`, `converged`, `iterations` | The false discovery rate asked for, and how the loop ended |
#'
#' `driver_share` is the part of a zone's innovation variance that shared drivers supply, and
#' `outlier_share` the part that was cut from extreme steps in the search for links. Drivers that
#' supply under 1% in every zone are not printed. Slow drift, such as a trend or a random walk, is
#' an exponentially weighted mean of the past. It is set aside only in the search for links.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' fit
#' summary(fit)
#' summary(fit)$zones
#' @export
summary.msgm <- function(object, ...) {
  rlang::check_dots_empty()
  fit <- check_fit(object)
  structure(list(
    data = data_summary(fit), plan = fit$plan, sizes = size_summary(fit),
    zones = zone_summary(fit),
    unzoned = fit$data$sites[sort(fit$scaling$columns[is.na(fit$zone)])],
    links = global_graph(fit), inputs = if (!is.null(fit$inputs)) input_graph(fit),
    site_inputs = if (!is.null(fit$inputs)) input_graph(fit, by = "site"),
    local_links = nrow(local_graph(fit)), drivers = fit$drivers, cycles = cycle_shares(fit),
    drift = fit$drift, fdr = fit$settings$fdr, converged = fit$converged,
    iterations = nrow(fit$trace), shared = sum(fit$links$verdict == "shared"),
    twins = twin_pairs(fit), shut_ins = fit$shut_ins, spikes = fit$spikes, damping = fit$damping,
    estimator = fit$control$estimator,
    zoning = fit$zoning, network = network_kind(fit$settings$network),
    unit = lag_unit(fit$data, listed_links(fit)$travel_time),
    faults = if (length(fit$zone) >= 3 && length(fit$data$time) >= 50) sensor_faults(fit),
    input_names = input_names(fit)
  ), class = "summary.msgm")
}

data_summary <- function(fit) {
  data <- fit$data
  load_methods(data$time)
  list(
    sites = length(data$sites), steps = length(data$time),
    span = data$time[c(1, length(data$time))], step = step_label(data),
    missing = mean(is.na(data$values)), left_out = data$sites[-fit$scaling$columns]
  )
}

size_summary <- function(fit) {
  sizes <- fit$plan[1:3, ]
  data.frame(
    size = sizes$choice, value = as.integer(sizes$value), given = sizes$given, reason = sizes$reason
  )
}

zone_summary <- function(fit) {
  data.frame(
    zone = fit$labels, sites = tabulate(fit$zone, fit$k),
    loading = as.vector(tapply(zones(fit)$loading, factor(site_zones(fit), seq_len(fit$k)), mean)),
    driver_share = fit$driver_share, outlier_share = fit$outlier_share
  )
}

# Amplitudes are in units of what the cycles leave, which has variance 1.
cycle_shares <- function(fit) {
  scaling <- fit$scaling
  variance <- rowsum(scaling$amplitudes^2 / 2, rep(scaling$waves$cycle, 2), reorder = FALSE)
  share <- colMeans(t(variance) / (1 + colSums(variance)))
  data.frame(
    cycle = c(rownames(variance), sprintf("%.4g-step", fit$periods$period)),
    share = c(unname(share), fit$periods$share)
  )
}
