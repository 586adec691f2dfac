#' Plots of a fit
#'
#' `plot()` draws a plot. `autoplot()` returns it undrawn, to change or to save with
#' [ggplot2::ggsave()].
#'
#' @param x,object A fit made by [msgm()].
#' @param type A string. `"map"` has sites coloured by zone, their strongest local links, and
#'   arrows between zone centroids labelled with travel times.
#' @param ... Must be empty.
#' @return A ggplot object, invisibly from `plot()`.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' plot(fit)
#' @export
plot.msgm <- function(x, type = "map", ...) {
  rlang::check_dots_empty()
  drawing <- autoplot(x, type)
  print(drawing)
  invisible(drawing)
}

#' @rdname plot.msgm
#' @export
autoplot.msgm <- function(object, type = "map", ...) {
  rlang::check_dots_empty()
  check_fit(object)
  rlang::arg_match0(type, "map")
  plot_map(object)
}
