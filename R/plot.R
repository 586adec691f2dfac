#' Plots of a fit
#'
#' `plot()` draws a plot. `autoplot()` returns it undrawn, to change or to save with
#' [ggplot2::ggsave()].
#'
#' | `type` | Shows |
#' |---|---|
#' | `"map"` | Sites coloured by zone, local links, and global links with their travel times |
#' | `"kernels"` | Each link's lag kernel against the Gaussian of its `mu` and `gamma` |
#' | `"responses"` | The sites' responses to a step in each input, with bands |
#' | `"signals"` | The smoothed signals of the zones and the shared drivers |
#' | `"loadings"` | How strongly each site follows each zone's signal |
#' | `"flow"` | The arrows of [flow_field()] |
#' | `"residuals"` | The autocorrelation, tails and size of the one-step forecast errors |
#' | `"convergence"` | The objective at each iteration |
#'
#' Without coordinates the map is a diagram that puts linked zones near each other. Sites on a
#' regular grid are drawn as cells. Of the local links, the map has each scattered site's strongest
#' incoming one if its weight is at least 0.1.
#'
#' @param x,object A fit made by [msgm()].
#' @param type A string from the table.
#' @param zones A vector of zones, as [zones()] names them, to which `"kernels"`, `"responses"`,
#'   `"signals"` or `"loadings"` is limited. `NULL` shows as many as stay readable, and the caption
#'   says how many.
#' @param ... Must be empty.
#' @return A ggplot object, invisibly from `plot()`.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' plot(fit)
#' plot(fit, "kernels")
#' autoplot(fit, "signals", zones = 1:2) + ggplot2::labs(title = "The two largest basins")
#' @export
plot.msgm <- function(x, type = "map", zones = NULL, ...) {
  rlang::check_dots_empty()
  draw(x, type, zones)
}

#' @rdname plot.msgm
#' @export
autoplot.msgm <- function(object, type = "map", zones = NULL, ...) {
  rlang::check_dots_empty()
  object <- check_fit(object)
  by_zone <- list(
    kernels = plot_kernels, signals = plot_signals, loadings = plot_loadings,
    responses = plot_responses
  )
  whole <- list(
    map = plot_map, flow = plot_flow, residuals = plot_residuals, convergence = plot_convergence
  )
  rlang::arg_match0(type, c(names(whole), names(by_zone)))
  if (type %in% names(by_zone)) {
    zones <- zone_numbers(object, zones)
    return(by_zone[[type]](object, zones))
  }
  if (!is.null(zones)) {
    cli::cli_abort("{.arg zones} applies to {.val {names(by_zone)}}, not to {.val {type}}.")
  }
  whole[[type]](object)
}

zone_numbers <- function(fit, zones, call = rlang::caller_env()) {
  if (is.null(zones)) {
    return(NULL)
  }
  if (!is.atomic(zones) || !length(zones)) abort_argument(zones, "zones or NULL", "zones", call)
  numbers <- match(id_text(zones), id_text(fit$labels))
  if (anyNA(numbers)) {
    cli::cli_abort(c(
      "{.arg zones} must be among the fit's zones: {first_few(fit$labels)}.",
      x = "It has {first_few(zones[is.na(numbers)])}."
    ), call = call)
  }
  unique(numbers)
}

# Names for panels. A bare number would not say what it is.
zone_titles <- function(fit) {
  if (is.numeric(fit$labels)) paste("Zone", id_text(fit$labels)) else as.character(fit$labels)
}

# Panels by the number in the column `panel`, so that equal titles stay apart.
titled_panels <- function(titles, ...) {
  labeller <- ggplot2::as_labeller(function(panel) titles[as.integer(panel)])
  ggplot2::facet_wrap(ggplot2::vars(.data$panel), labeller = labeller, ...)
}

choose_note <- function(shown, total, what) {
  if (shown < total) paste(shown_note(shown, total, what), "Choose others with `zones`.")
}
