# Three zones of four sites. The first feeds the second four steps later.
three_zones <- function(rows = 600) {
  x <- matrix(rnorm(rows * 3), rows)
  x[-(1:4), 2] <- x[-(1:4), 2] + 0.9 * x[seq_len(rows - 4), 1]
  y <- stats::filter(x[, rep(1:3, each = 4)] + 0.4 * rnorm(rows * 12), 0.4, "recursive")
  matrix(y, rows, dimnames = list(NULL, letters[1:12]))
}
