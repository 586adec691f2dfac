# Very wide and very long records: time, peak memory, two threads, and refusal under a memory cap.
#   Rscript bench/scale.R [--quick]
source("bench/common.R")

save_record <- function(path, sites, steps, zones) {
  saveRDS(plain_network(sites, steps, zones), path, compress = FALSE)
  list()
}

fit_saved <- function(path, k, threads) {
  network <- readRDS(path)
  control <- msgm::msgm_control(threads = threads)
  address_space <- process_mb("VmSize")
  set.seed(1)
  timing <- time_call(function() {
    msgm::msgm(network$series, network$coords, k = k, control = control)
  }, patience = 0)
  fit <- timing$value
  list(
    seconds = timing$elapsed, address_space = address_space, links = msgm::global_graph(fit),
    zones = msgm::zones(fit)
  )
}

# A refusal is the package's own error, not a failed allocation.
request_saved <- function(path, k) {
  network <- readRDS(path)
  loadNamespace("msgm")
  timing <- time_call(function() {
    tryCatch(msgm::msgm(network$series, network$coords, k = k), error = identity)
  }, patience = 0)
  outcome <- timing$value
  list(
    seconds = timing$elapsed, refused = inherits(outcome, "msgm_memory"),
    problem = if (inherits(outcome, "error")) one_line(outcome) else "It fitted."
  )
}

measure_record <- function(sites, steps, zones, k = NULL) {
  path <- tempfile()
  on.exit(unlink(path))
  run <- function(job, ...) in_fresh_process("bench/scale.R", job, path, ...)
  run("save_record", sites, steps, zones)
  data <- 8 * sites * steps / 1e6
  one <- run("fit_saved", k, threads = 1)
  cap <- one$address_space + data / 2
  list(
    record = sprintf("%s x %s, %d zones", figure(sites), figure(steps), zones), data = data,
    one = one, two = run("fit_saved", k, threads = 2), cap = c(cap, NA)[1],
    capped = if (length(cap)) run("request_saved", k, cap = cap)
  )
}

report_scale <- function(results) {
  part <- function(run, name) field(lapply(results, `[[`, run), name)
  table <- function(...) data.frame(record = field(results, "record"), ..., check.names = FALSE)
  limit <- 4 * field(results, "data") + 300
  speed_up <- part("one", "seconds") / part("two", "seconds")
  same <- vapply(results, function(x) {
    !is.null(x$one$links) && identical(x$one[c("links", "zones")], x$two[c("links", "zones")])
  }, NA)
  print_heading("Scale")
  print_table(table(
    "data MB" = field(results, "data"), seconds = part("one", "seconds"),
    "peak MB" = part("one", "peak"), "limit MB" = limit,
    target = verdict(part("one", "peak") <= limit & is.na(part("one", "problem"))),
    note = part("one", "problem")
  ), paste(
    "One thread and default settings, with k given for the wide record. The peak is that of a new",
    "process that reads the table and fits it. The limit is 4 times the data plus 300 MB."
  ))
  print_table(table(
    seconds = part("two", "seconds"), "speed-up" = speed_up, target = verdict(speed_up >= 1.6),
    "peak MB" = part("two", "peak"), "identical zones and links" = same,
    note = part("two", "problem")
  ), "Two threads, in elapsed time. The target is 1.6 times, and needs two idle cores.")
  print_table(table(
    "cap MB" = field(results, "cap"), seconds = part("capped", "seconds"),
    refused = part("capped", "refused") %in% TRUE, message = part("capped", "problem")
  ), "Under `ulimit -v`, with room for R, the table and half as much again.")
}

if (sys.nframe() == 0) {
  report_scale(list(
    measure_record(if (quick) 4000 else 20000, if (quick) 1000 else 2000, zones = 50, k = 50),
    measure_record(100, if (quick) 5e4 else 1e6, zones = 10)
  ))
}
