#' Fit again with other settings or data
#'
#' A fit holds its data, coordinates, inputs and settings, so this also works on one that was saved
#' and opened in another R process.
#'
#' @inheritParams fitted.msgm
#' @param ... Named arguments of [msgm()] to change. `NULL` restores a default, as in `k = NULL` or
#'   `xreg = NULL`. A new `y` keeps the coordinates and inputs that the fit has for its sites and
#'   times, and `xreg` then need only hold the other times.
#' @param newdata Records of the same sites to fit instead, in any form that [fitted.msgm()] takes,
#'   or `NULL`.
#' @return A fit, as from [msgm()].
#' @examples
#' fit <- msgm(aquifer$series[1:500, ], aquifer$sites)
#' update(fit, newdata = aquifer$series, fdr = 0.01)
#' @importFrom stats update
#' @export
update.msgm <- function(object, ..., newdata = NULL) {
  object <- check_fit(object)
  changes <- check_changes(list(...))
  if (!is.null(newdata) && "y" %in% names(changes)) {
    cli::cli_abort("Only one of {.arg y} and {.arg newdata} can be given.")
  }
  arguments <- c(object$settings, list(control = object$control))
  if (!is.null(changes$zones)) arguments$k <- NULL
  if (!is.null(changes$k)) arguments$zones <- NULL
  arguments[names(changes)] <- changes
  data <- updated_data(object, changes, newdata)
  arguments[c("y", "coords", "xreg")] <- list(data, NULL, updated_inputs(object, changes, data))
  if (is.null(arguments$xreg)) arguments$xreg_links <- changes$xreg_links
  arguments <- Filter(Negate(is.null), arguments[intersect(names(formals(msgm)), names(arguments))])
  fit <- eval(rlang::call2("msgm", !!!sapply(names(arguments), as.name)), arguments)
  given <- as.list(match.call())[-1]
  names(given)[names(given) == "newdata"] <- "y"
  fit$call <- rlang::call_modify(object$call %||% quote(msgm()), !!!given[names(given) != "object"])
  fit
}

check_changes <- function(changes, call = rlang::caller_env()) {
  known <- names(formals(msgm))
  given <- rlang::names2(changes)
  wrong <- given[!given %in% known | duplicated(given)]
  if (length(wrong)) {
    cli::cli_abort(c(
      "Each change must be named once, by an argument of {.fn msgm}: {.arg {known}}.",
      x = if (all(nzchar(wrong))) "Not {first_few(wrong)}." else "One has no name."
    ), call = call)
  }
  changes
}

updated_data <- function(fit, changes, newdata, call = rlang::caller_env()) {
  old <- fit$data
  if (is.null(changes$y)) {
    data <- conform_data(newdata, old, call)
    if ("coords" %in% names(changes)) data[c("coords", "lonlat", "crs")] <- list(NULL, FALSE, NULL)
    return(msgm_data(data, changes$coords))
  }
  data <- msgm_data(changes$y, changes$coords)
  if ("coords" %in% names(changes) || !is.null(data$coords) || is.null(old$coords)) {
    return(data)
  }
  position <- match_sites(data$sites, old$sites)
  if (anyNA(position)) {
    cli::cli_abort(c(
      "{.arg coords} must be given, as {.arg y} has sites that the fit lacks.",
      x = "It has no coordinates for {first_few(data$sites[is.na(position)])}.",
      i = "{.code coords = NULL} fits without any."
    ), call = call)
  }
  set_places(data, c(list(xy = old$coords[position, , drop = FALSE]), old[c("lonlat", "crs")]))
}

# For the same data a new `xreg` replaces the inputs; for other times it adds to them.
updated_inputs <- function(fit, changes, data, call = rlang::caller_env()) {
  same_times <- identical(data$time, fit$data$time)
  if (is.null(fit$inputs) || "xreg" %in% names(changes) && (same_times || is.null(changes$xreg))) {
    return(changes$xreg)
  }
  inputs <- input_table(
    changes$xreg, data, known = fit$inputs, reach = 2 * length(data$time), call = call
  )
  check_inputs_cover(inputs, data, fit$inputs, call)
  inputs
}
