test_that("Granger tests on the example's true zone means find its links and no others", {
  means <- sapply(1:5, function(zone) rowMeans(aquifer$series[-1][aquifer$zones$zone %in% zone]))
  lagged <- embed(means, 31)
  past <- lagged[, -(1:5)]
  residual_sum <- function(columns) colSums(qr.resid(qr(cbind(1, columns)), lagged[, 1:5])^2)
  full <- residual_sum(past)
  ratio <- t(sapply(1:5, function(from) residual_sum(past[, rep(1:5, 30) != from]) / full))
  freedom <- nrow(past) - ncol(past) - 1
  p_value <- pf((ratio - 1) * freedom / 30, 30, freedom, lower.tail = FALSE)

  linked <- diag(5) == 1
  linked[as.matrix(aquifer$links[c("from", "to")])] <- TRUE
  expect_identical(p_value < 0.001, linked)
})
