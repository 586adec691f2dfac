# How well cross-validation and refits use local worker processes, and what a fold costs.
# Efficiency is the time in sequence over the workers times their time. Start-up is not counted.
#
#   OPENBLAS_NUM_THREADS=1 Rscript bench/workers.R RECORD_FOLDER [WORKERS]
#
# The folder holds series.csv.gz and sites.csv.

library(msgm)

arguments <- commandArgs(trailingOnly = TRUE)
if (!length(arguments)) stop("Usage: Rscript bench/workers.R RECORD_FOLDER [WORKERS]")
workers <- if (length(arguments) > 1) as.integer(arguments[2]) else 2L
series <- read.csv(file.path(arguments[1], "series.csv.gz"))
sites <- read.csv(file.path(arguments[1], "sites.csv"))
fit <- msgm(series, sites)

cross_validate <- function(k = fit$k, ...) cv_msgm(series, sites, k, fit$p, fit$q, ...)
jobs <- list(
  "10 folds, 3 candidates" = function() cross_validate(fit$k + 0:2, refit = FALSE),
  "40 random starts" = function() msgm_stability(series, sites, times = 40)
)

# The least of a few runs, so that the first can load the package on each worker.
seconds <- function(job, runs = 2) {
  min(replicate(runs, {
    set.seed(1)
    system.time(job())[["elapsed"]]
  }))
}

single <- seconds(function() msgm(series, sites, fit$k, fit$p, fit$q), 5)
one_candidate <- c(
  "in full" = seconds(cross_validate),
  "without the final refit" = seconds(function() cross_validate(refit = FALSE)),
  "forecast error only" = seconds(function() cross_validate(refit = FALSE, reconstruction = FALSE))
)
in_sequence <- vapply(jobs, seconds, 0)
future::plan(future::multisession, workers = workers)
in_parallel <- vapply(jobs, seconds, 0)
future::plan(future::sequential)

writeLines(c(
  "| 10 folds of one candidate | Seconds | Single fits |", "|---|--:|--:|",
  sprintf("| %s | %.2f | %.1f |", names(one_candidate), one_candidate, one_candidate / single), "",
  sprintf("| Job | In sequence (s) | %d workers (s) | Efficiency |", workers), "|---|--:|--:|--:|",
  sprintf(
    "| %s | %.1f | %.1f | %.0f%% |", names(jobs), in_sequence, in_parallel,
    100 * in_sequence / (workers * in_parallel)
  )
))
