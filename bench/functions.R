# The time of every exported function and main method, at three sizes, with and without gaps.
#   Rscript bench/functions.R [pattern] [--quick]
# A pattern keeps only the fits and the calls that match it.
source("bench/common.R")
library(msgm)
options(msgm.memory_limit = 8e9)

time_limit <- if (quick) 3 else 8
sizes <- data.frame(sites = c(30, 275, 2750), steps = c(500, 4000, 4000), zones = c(3, 12, 12))
if (quick) sizes <- sizes[1:2, ]

# In order. A call that assigns keeps its value for later ones, which are skipped if it fails.
calls <- expression(
  msgm_control(),
  msgm_data(series, coords),
  fit <- msgm(series, coords),
  msgm(series, coords, k = k, p = 30, q = 2),
  msgm(series, coords, k = k, network = "tree"),
  forced <- msgm(series, coords, k = k, xreg = inputs),
  update(fit, fdr = 0.01),
  print(fit), print(summary(fit)), coef(fit), zones(fit),
  global_graph(fit), local_graph(fit), input_graph(forced), flow_field(fit),
  input_contributions(forced), mask_data(series, outage),
  times <- travel_times(fit), travel_times(fit, by = season), flow_field(fit, by = season),
  faults <- sensor_faults(fit), impute_sites(fit, places, se = TRUE), rank_sites(fit),
  rank_sites(fit, places),
  test <- backtest(fit), append_data(fit, later),
  latent_states(fit), fitted(fit), fitted(fit, h = 10), residuals(fit),
  forecast <- predict(fit, h = 10),
  impute_gaps(fit),
  filled <- impute_gaps(fit, se = TRUE),
  logLik(fit), nobs(fit), simulate(fit), impulse_response(fit, 1), as_varma(fit), reconstruct(fit),
  tidy(fit), glance(fit), augment(fit), igraph::as.igraph(fit), sf::st_as_sf(fit),
  autoplot(fit), plot(fit), plot(fit, "kernels"), plot(fit, "signals"), plot(fit, "loadings"),
  plot(fit, "flow"), plot(fit, "residuals"), plot(fit, "convergence"), plot(forecast), plot(filled),
  plot(forced, "responses"), plot(times), plot(faults), plot(test),
  baseline <- fit_var(series, p = 3),
  predict(baseline, h = 10), reconstruct(baseline),
  folds <- cv_msgm(series, coords, k = k, p = 30, q = 2, refit = FALSE),
  plot(folds),
  starts <- msgm_stability(series, coords, k = k, p = 30, q = 2, times = 5),
  plot(starts),
  simulate_transport(steps = nrow(series), wells = nrow(coords), basins = k),
  simulate_wells(nrow(series)), simulate_waterflood(nrow(series)), simulate_river(nrow(series)),
  green_function(1, seq(0, 3, length.out = nrow(series)), 20)
)

exports <- all.names(calls)
pattern <- setdiff(commandArgs(trailingOnly = TRUE), "--quick")
if (length(pattern)) {
  calls <- calls[grepl(paste0("^f[a-z]* <- msgm|", pattern), as.character(calls))]
}

assigned <- function(call) if (identical(call[[1]], quote(`<-`))) as.character(call[[2]])

# A fork can be stopped wherever it is, and shares the data without a copy.
time_in_fork <- function(call, inputs, limit) {
  job <- parallel::mcparallel(silent = TRUE, mc.set.seed = FALSE, {
    grDevices::pdf(NULL)
    timing <- tryCatch(
      time_call(function() suppressMessages(eval(call, inputs)), patience = 0.1),
      error = function(error) list(problem = one_line(error))
    )
    if (is.null(assigned(call))) timing$value <- NULL
    timing
  })
  answer <- parallel::mccollect(job, wait = FALSE, timeout = limit)
  if (!is.null(answer)) {
    return(if (is.null(answer[[1]])) list(problem = "The process died.") else answer[[1]])
  }
  tools::pskill(job$pid, tools::SIGKILL)
  suppressWarnings(parallel::mccollect(job))
  list(over = limit)
}

# The results of `calls` on one record. Those marked `hopeless` are not tried.
time_record <- function(size, gaps, hopeless) {
  network <- plain_network(size$sites, size$steps, size$zones, gaps)
  inputs <- list2env(list(
    series = network$series, coords = network$coords, k = size$zones,
    inputs = data.frame(network$series["time"], rain = rexp(size$steps), pump = rnorm(size$steps)),
    season = rep(c("wet", "dry"), each = 125, length.out = size$steps),
    places = network$coords[1:10, c("x", "y")] + 1,
    outage = data.frame(site = NA, start = network$series$time[10], end = network$series$time[20]),
    later = transform(network$series[size$steps, ], time = time + 1)
  ))
  made <- unlist(lapply(calls, assigned))
  Map(function(call, hopeless) {
    name <- assigned(call)
    absent <- setdiff(intersect(all.vars(call), made), c(name, ls(inputs)))
    if (hopeless || length(absent)) {
      return(list(skipped = TRUE))
    }
    # Most calls need `fit`, so it is worth a longer wait.
    result <- time_in_fork(call, inputs, time_limit * if (identical(name, "fit")) 5 else 1)
    if (!is.null(result$value)) inputs[[name]] <- result$value
    result[names(result) != "value"]
  }, calls, hopeless)
}

cell <- function(result) {
  switch(names(result)[1],
    cpu = figure(1000 * result$cpu), over = sprintf("over %d s", result$over),
    problem = "error", skipped = "skipped"
  )
}

report_functions <- function() {
  # Forks inherit what is loaded here, so no call pays for loading a package.
  lapply(c("igraph", "sf", "future", "clue"), requireNamespace, quietly = TRUE)
  results <- list()
  for (gaps in c("none", "scattered")) {
    hopeless <- logical(length(calls))
    for (size in split(sizes, seq_len(nrow(sizes)))) {
      name <- paste0(size$sites, " x ", size$steps, if (gaps != "none") ", gaps")
      results[[name]] <- time_record(size, gaps, hopeless)
      hopeless <- hopeless | !is.na(field(results[[name]], "over"))
    }
  }
  labels <- sprintf("`%s`", vapply(calls, deparse1, ""))
  print_heading("Every function")
  print_table(cbind(data.frame(call = labels), lapply(results, vapply, cell, "")), paste(
    "CPU milliseconds, by sites x steps. With gaps, 10% of the values are missing at random. A",
    "call is skipped if it ran over its limit on a smaller record, or needs the result of one that",
    "failed. Plots include drawing."
  ))
  errors <- stats::na.omit(data.frame(
    record = rep(names(results), each = length(calls)), call = labels,
    error = field(unlist(results, recursive = FALSE), "problem")
  ))
  if (nrow(errors)) print_table(errors, "Errors, and refusals at a memory limit of 8 GB.")
  untimed <- setdiff(getNamespaceExports("msgm"), exports)
  if (length(untimed)) stop("Add these exports to `calls`: ", toString(untimed), call. = FALSE)
}

if (sys.nframe() == 0) report_functions()
