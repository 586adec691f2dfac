#' @keywords internal
#' @useDynLib msgm, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom rlang %||% .data
"_PACKAGE"
