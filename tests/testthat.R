library(testthat)
library(msgm)

test_check("msgm")
