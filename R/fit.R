# From a prepared record and its starting zones to the fit object, format 1.
#
# `model` forecasts. `zonal` is the first stage, with each site on its own lags, from which `links`
# come. `links` has a row for each candidate between nodes: zones, then drivers, then inputs.
# `zone` is each modelled site's main zone, and `labels` names the zones.

# `start` is an earlier fit of the same record and zoning to continue from.
fit_record <- function(record, zoning, settings, control, start = NULL,
                       call = rlang::caller_env()) {
  lengths <- record$segments[, 2] - record$segments[, 1] + 1
  usable <- sum(lengths[lengths > (settings$q %||% 1)])
  check_length(usable, settings, "time steps with data", call)
  check_fit_size(record$z, zoning$k, settings, copies = 0, call = call)
  positions <- site_positions(record$data)[record$scaling$columns, , drop = FALSE]
  centres <- if (!is.null(positions)) t(zone_means(t(positions), zoning$zone, zoning$k))
  if (zoning$kind == "site") control$mask <- "none"
  neighbours <- local_candidates(
    positions %||% zoning$embedding, zoning$zone, control, !is.null(positions)
  )
  forest <- if (settings$network == "tree") find_forest(record, zoning, centres, settings, control)
  core_settings <- c(control, as.list(settings$lambda), list(
    k = zoning$k, p = settings$p %||% forest$p, q = settings$q, fdr = settings$fdr,
    fixed_zones = zoning$kind != "found", prior = distance_prior(centres), forest = forest$to
  ))
  earlier <- if (is.null(start)) list() else renumber_model(start$zonal, order(start$rank))
  # R does not know what the core is about to allocate, and would keep its own garbage.
  if (length(record$z) > 2e7) gc()
  tick <- progress_ticker(control$progress)
  core <- cpp_fit(
    record$z, record$x, record$segments, zoning$zone, neighbours, core_settings, earlier, tick
  )
  core$reach <- forest$reach %||% core$reach
  new_fit(core, record, zoning, settings, control)
}

# For each zone, the zone it drains into or NA; and a longest lag that covers their delays.
find_forest <- function(record, zoning, centres, settings, control) {
  signals <- zone_means(record$z, zoning$zone, zoning$k)
  forest <- drainage_forest(signals, centres, settings$p, control$threads)
  reach <- max(forest$lag, 0)
  list(
    to = forest$to[match(seq_len(zoning$k), forest$from)], reach = reach,
    p = max(min(ceiling(1.5 * reach) + 4, nrow(signals) %/% 6), 1)
  )
}

lag_reasons <- function(core, settings) {
  list(
    p_reason = if (is.null(settings$p)) {
      if (core$reach > 0) {
        sprintf("It covers the clearest delays between zones, the longest at lag %d.", core$reach)
      } else {
        "No longer delay stands out, so it is the least of 40, steps / 25 and 1000 / k."
      }
    },
    q_reason = if (is.null(settings$q)) {
      "Further lags that the record affords add little by Akaike's criterion."
    }
  )
}

progress_ticker <- function(shown, frame = rlang::caller_env()) {
  if (!shown) {
    return(function() NULL)
  }
  bar <- cli::cli_progress_bar(
    format = "{cli::pb_spin} Fitting: iteration {cli::pb_current} | {cli::pb_elapsed}",
    .envir = frame
  )
  function() cli::cli_progress_update(id = bar, .envir = frame)
}

new_fit <- function(core, record, zoning, settings, control) {
  zone <- main_zones(core$zonal$loadings, zoning)
  rank <- zoning$rank %||% order(order(-tabulate(zone, zoning$k)))
  structure(c(lag_reasons(core, settings), list(
    format = 1L, data = record$data, scaling = record$scaling, inputs = record$inputs,
    settings = settings, control = control,
    k = zoning$k, p = core$p, q = core$model$local_lags,
    drivers = ncol(core$model$loadings) - zoning$k,
    zoning = zoning$kind, k_reason = zoning$reason,
    zone = rank[zone], labels = zoning$labels %||% seq_len(zoning$k), rank = rank,
    model = renumber_model(core$model, rank), zonal = renumber_model(core$zonal, rank),
    links = link_table(core, rank, settings$fdr), lambda2 = core$lambda2, drift = core$drift,
    driver_share = core$driver_share[order(rank)], outlier_share = core$outlier_share[order(rank)],
    trace = data.frame(
      iteration = seq_along(core$trace$objective),
      stage = ifelse(core$trace$joint == 1, "joint", "zones"),
      weights = as.integer(core$trace$weights), objective = core$trace$objective
    ),
    converged = core$converged
  )), class = "msgm")
}

link_table <- function(core, rank, fdr) {
  links <- core$tests
  row <- match(paste(links$from, links$to), paste(core$links$from, core$links$to))
  fitted <- core$links[c("lambda1", "travel_time", "travel_se", "delay", "spread")]
  links <- as.data.frame(c(links, subset_terms(fitted, row)))
  links$travel_se <- links$travel_se * sqrt(links$inflation)
  # A forest may hold a link that is not significant by itself; nothing then bounds its delay.
  links$travel_se[links$p_value > fdr & !is.na(links$travel_se)] <- Inf
  links$verdict <- c("insignificant", "indirect", "kept")[links$verdict]
  links[c("from", "to")] <- lapply(links[c("from", "to")], renumber, rank)
  links <- links[order(links$from, links$to), names(links) != "inflation"]
  rownames(links) <- NULL
  links
}
