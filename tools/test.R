# Installs msgm and runs its tests, or those whose file names match a pattern. From the top folder:
#   Rscript tools/test.R [pattern]
source("tools/install.R")
install_test_dependencies()
install_msgm()

pattern <- commandArgs(trailingOnly = TRUE)
Sys.setenv(NOT_CRAN = "true")
tests <- testthat::test_dir(
  "tests/testthat",
  filter = if (length(pattern) > 0) paste(pattern, collapse = "|"),
  reporter = "summary", package = "msgm", load_package = "installed", stop_on_failure = FALSE
)

with_result <- function(classes) {
  vapply(tests, function(test) any(vapply(test$results, inherits, TRUE, classes)), TRUE)
}
failed <- with_result(c("expectation_failure", "expectation_error"))
skipped <- with_result("expectation_skip") & !failed
passed <- !failed & !skipped
cat(sprintf("%d passed, %d failed, %d skipped\n", sum(passed), sum(failed), sum(skipped)))
quit(status = as.integer(any(failed)))
