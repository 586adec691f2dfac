# From a prepared record and its zones to the fit object. R/format.R lists its fields.

# A `trial` is good only for forecasts: see Options in src/core/fit/plan.h.
fit_record <- function(record, zoning, settings, control, call = rlang::caller_env(),
                       trial = FALSE) {
  lengths <- record$segments[, 2] - record$segments[, 1] + 1
  usable <- sum(lengths[lengths > (settings$q %||% 1)])
  check_length(usable, settings, "time steps with data", call)
  check_modes(zoning, settings, control, call)
  positions <- site_positions(record$data)[record$scaling$columns, , drop = FALSE]
  record$positions <- positions %||% matrix(0, ncol(record$z), 0)
  network <- network_kind(settings$network)
  known <- if (network == "given") network_ends(settings$network, zoning, record, call)
  options <- c(control, as.list(settings$lambda), settings[c("p", "q", "fdr")], list(
    k = zoning$k, labels = zoning$zone, fixed_zones = zoning$kind != "found",
    candidates = local_candidates(positions, zoning, control), trial = trial,
    paper = control$estimator == "paper", forest = network == "tree", known_links = known,
    within_step = network == "tree" || network == "given" && is_acyclic(known)
  ))
  reserve <- function(bytes) {
    check_memory(bytes, "The fit", "Fewer zones or lags need less.", call)
  }
  # R does not know what the core is about to allocate, and would keep its own garbage.
  if (length(record$z) > 2e7) gc()
  tick <- progress_ticker(control$progress)
  new_fit(cpp_fit(record, options, tick, reserve), record, zoning, settings, control, trial)
}

check_modes <- function(zoning, settings, control, call) {
  if (zoning$k > most_zones) {
    cli::cli_abort(c(
      "A fit can have at most {most_zones} zones, not {zoning$k}.",
      i = "Leave {.arg zones} as NULL, or group the sites into fewer zones."
    ), call = call)
  }
  paper <- control$estimator == "paper"
  if (paper && network_kind(settings$network) != "any") {
    cli::cli_abort(
      "{.arg network} must be {.val any} for the paper's estimator, whose penalty selects links.",
      call = call
    )
  }
  least_squares <- is_least_squares(settings, control)
  most <- if (least_squares) 0 else zoning$k - 1
  if (isTRUE(control$drivers > most)) {
    cli::cli_abort(c(
      "{.arg drivers} must be at most {most}, not {control$drivers}.",
      i = if (least_squares) "Least squares has no drivers.",
      i = if (!least_squares) "They must be fewer than the fit's {zoning$k} zone{?s}."
    ), call = call)
  }
}

is_least_squares <- function(settings, control) {
  control$estimator == "paper" || "lambda0" %in% names(settings$lambda)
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

new_fit <- function(core, record, zoning, settings, control, trial) {
  zone <- if (control$estimator == "paper") main_zones(core$model$loadings, zoning) else zoning$zone
  rank <- zoning$rank %||% order(order(-tabulate(zone, zoning$k), match(seq_len(zoning$k), zone)))
  model <- renumber_model(core$model, rank)
  if (!is.null(record$left)) model <- quieten_model(model, record$left, control$threads)
  iteration <- seq_along(core$objective)
  fit <- structure(list(
    format = current_format, data = record$data, span = time_span(record$data),
    scaling = record$scaling,
    inputs = record$inputs, responses = record$responses, spikes = record$spikes,
    settings = settings, control = control, k = zoning$k, p = core$plan$p, q = core$plan$q,
    drivers = ncol(model$loadings) - zoning$k, zoning = zoning$kind,
    zone = rank[zone], labels = zoning$labels %||% seq_len(zoning$k), model = model,
    twin = rank[core$twin][order(rank)], shut_ins = record$shut_ins, periods = record$periods,
    drift = core$plan$drift,
    damping = c(global = core$damping[1], local = core$damping[2]),
    driver_share = driver_shares(model, zoning$k), outlier_share = core$outlier_share[order(rank)],
    trace = data.frame(
      iteration,
      stage = ifelse(iteration > core$first_stage, "joint", "zones"),
      objective = core$objective
    ),
    converged = core$converged
  ), class = "msgm")
  if (trial) return(fit)
  fit$links <- link_table(core$links, rank, fit)
  if (!is.null(fit$inputs)) fit$input_links <- tabulate_input_links(fit, record)
  fit$plan <- plan_table(fit, zoning$reason, core$plan, whole = !is.null(record$left))
  fit
}

time_span <- function(data) as.double(data$time[c(1, length(data$time))])

# Of each zone's same-time innovation variance.
driver_shares <- function(model, k) {
  terms <- subset_terms(model$global, model$global$from > k & model$global$to <= k)
  shared <- group_sums(terms$weight^2, terms$to, k)
  shared / (shared + diag(model$zone_noise)[seq_len(k)])
}

link_table <- function(links, rank, fit) {
  links <- as.data.frame(lapply(links, function(column) replace(column, is.nan(column), NA)))
  links$from <- renumber(links$from, rank)
  links$to <- renumber(links$to, rank)
  links$verdict <- c("insignificant", "indirect", "shared", "kept")[links$verdict]
  links$shown <- links$shown == 1 & links$verdict == "kept"
  links$supported <- links$supported == 1 & links$verdict == "kept"
  links$weight <- link_weights(links, link_terms(fit))
  # A forest or a given network may hold links that carry nothing, or that show no transport.
  within_step <- links$supported & links$travel_time < 1
  measured <- !is.na(links$travel_time) & links$weight != 0
  timed <- (measured & (links$shown | within_step)) %in% TRUE
  links[!timed, c("travel_time", "delay", "spread")] <- NA
  links$travel_se[links$verdict == "kept" & !timed] <- Inf
  links <- links[order(links$from, links$to), ]
  rownames(links) <- NULL
  links
}

link_weights <- function(links, terms) {
  kernels <- sum_kernels(terms)
  pair <- function(table) table$from * (max(terms$to, links$to, 0) + 1) + table$to
  weight <- kernels$weight[match(pair(links), pair(kernels))]
  replace(weight, is.na(weight) | abs(weight) < 1e-9, 0)
}
