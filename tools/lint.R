# Runs lintr on the given files, for tools/lint.sh. It resolves names as the tests do: against the
# installed msgm, testthat and the test helpers.
library(testthat)
helpers <- new.env(parent = asNamespace("msgm"))
invisible(source_test_helpers("tests/testthat", env = helpers))
attach(helpers, warn.conflicts = FALSE)

lints <- unlist(lapply(commandArgs(trailingOnly = TRUE), lintr::lint), recursive = FALSE)
for (lint in lints) print(lint)
quit(status = as.integer(length(lints) > 0))
