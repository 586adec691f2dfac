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

cross_validate <- function(...) cv_msgm(series, sites, fit$k, fit$p, fit$q, ...)
jobs <- list(
  "10 folds" = function() cross_validate(refit = FALSE),
  "20 random starts" = function() msgm_stability(series, sites)
)

seconds <- function(job, clock = "elapsed") {
  set.seed(1)
  sum(system.time(job())[clock])
}
processor <- function(job) seconds(job, c("user.self", "sys.self"))
warm_up <- function() cv_msgm(series[1:200, 1:3], k = 1, p = 1, q = 1)

invisible(warm_up())
one_candidate <- list(
  "forecast errors" = function() cross_validate(refit = FALSE, reconstruction = FALSE),
  "and reconstruction errors" = function() cross_validate(refit = FALSE),
  "and the winner's refit" = cross_validate
)
ten_fits <- function() for (i in 1:10) msgm(series, sites, fit$k, fit$p, fit$q)
rounds <- replicate(5, vapply(c(ten_fits, one_candidate), processor, 0))
medians <- apply(rounds, 1, median)
single <- medians[1] / 10
one_candidate <- medians[-1]
in_sequence <- vapply(jobs, seconds, 0)
future::plan(future::multisession, workers = workers)
invisible(warm_up())
in_parallel <- vapply(jobs, seconds, 0)
future::plan(future::sequential)

writeLines(c(
  "| 10 folds of one candidate | CPU seconds | Single fits |", "|---|--:|--:|",
  sprintf("| %s | %.2f | %.1f |", names(one_candidate), one_candidate, one_candidate / single), "",
  sprintf("| Job | In sequence (s) | %d workers (s) | Efficiency |", workers), "|---|--:|--:|--:|",
  sprintf(
    "| %s | %.1f | %.1f | %.0f%% |", names(jobs), in_sequence, in_parallel,
    100 * in_sequence / (workers * in_parallel)
  )
))
