#' Find which zone drains into which
#'
#' The method is described in `src/core/links/drainage.h`.
#'
#' @param signals A double matrix with a row for each step, a column for each zone and `NA` in gaps.
#' @param positions A double matrix of Euclidean coordinates with a row for each zone, or `NULL`.
#' @param max_lag An integer, the longest delay searched in steps, or `NULL` to choose it.
#' @param threads An integer, the number of threads.
#' @return A data frame of integers with a row for each link: the columns `from` (upstream) and `to`
#'   of `signals`, and the `lag` of their peak correlation. No zone is in `from` twice, and there is
#'   no cycle.
#' @noRd
drainage_forest <- function(signals, positions = NULL, max_lag = NULL, threads = 1L) {
  if (is.null(positions)) positions <- matrix(0, ncol(signals), 0)
  if (is.null(max_lag)) max_lag <- NA_integer_
  stopifnot(nrow(positions) == ncol(signals), is.finite(positions), is.na(max_lag) || max_lag >= 0)
  as.data.frame(cpp_drainage_forest(signals, positions, max_lag, threads))
}
