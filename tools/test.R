# Installs msgm and runs its tests, or those whose file names match a pattern. From the top folder:
#   Rscript tools/test.R [pattern]
source("tools/install.R")
install_test_dependencies()
install_msgm()

pattern <- commandArgs(trailingOnly = TRUE)
Sys.setenv(NOT_CRAN = "true")
tests <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(pattern) > 0) paste(pattern, collapse = "|"),
  reporter = "summary", package = "msgm", load_package = "installed", stop_on_failure = FALSE
))

failed <- tests$failed > 0 | tests$error
skipped <- tests$skipped & !failed
passed <- !failed & !skipped
cat(sprintf("%d passed, %d failed, %d skipped\n", sum(passed), sum(failed), sum(skipped)))
quit(status = as.integer(any(failed)))
