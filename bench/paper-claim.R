# The paper's claim: the multi-scale model matches or beats a VAR with far fewer parameters.
# Prints the cross-validated errors and parameter counts on the three aquifers as a markdown table.
#
#   Rscript bench/paper-claim.R DATA_FOLDER [FOLDS]
#
# Each aquifer is a folder with series.csv.gz and sites.csv. msgm() runs at its defaults, and each
# VAR is shown at the order that forecasts best.

library(msgm)

arguments <- commandArgs(trailingOnly = TRUE)
if (!length(arguments)) stop("Usage: Rscript bench/paper-claim.R DATA_FOLDER [FOLDS]")
folds <- if (length(arguments) > 1) as.integer(arguments[2]) else 10

compare <- function(aquifer) {
  read <- function(file) read.csv(file.path(arguments[1], aquifer, file))
  set.seed(1)
  cv <- cv_msgm(
    read("series.csv.gz"), read("sites.csv"),
    var_p = c(1, 3, 30), folds = folds, refit = FALSE
  )
  ranked <- summary(cv)
  best <- ranked[match(c("msgm", "sparse VAR", "VAR"), ranked$model), ]
  with_se <- function(value, se) sprintf("%.4f (%.4f)", value, se)
  paste(
    "|", aquifer, "|", best$candidate, "|", with_se(best$forecast_error, best$forecast_se), "|",
    with_se(best$excess, best$excess_se), "|", sprintf("%.2f", best$reconstruction_error), "|",
    formatC(round(best$parameters), format = "d", big.mark = ","), "|"
  )
}

rows <- unlist(lapply(c("aquifer-small", "aquifer-large", "aquifer-field"), compare))
writeLines(c(
  "| Record | Model | Forecast error | Excess over the best | Reconstruction error | Parameters |",
  "|---|---|--:|--:|--:|--:|", rows, "",
  paste(folds, "folds, one step ahead, in standard deviations. Standard errors are in brackets.")
))
