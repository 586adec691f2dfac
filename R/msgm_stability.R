#' How often the zones and links recur
#'
#' Fits the model once as [msgm()] does, and then many times from random starts (Appendix F) or on
#' resampled blocks of the record, with that first fit's `k`, `p` and `q`. Each refit's zones are
#' matched to the first fit's by the assignment that shares the most sites.
#'
#' @details
#' A random start begins K-means from uniformly random centroids, in place of well spread
#' sites. A resample cuts the record into `blocks` and keeps a random `share` of them. It draws
#' without replacement, as a repeated block would count twice as evidence and add false links. The
#' blocks keep their dates, so calendar cycles stay right, and no lag reaches across a dropped one.
#'
#' @inheritSection cv_msgm Cores and clusters
#' @inheritParams msgm
#' @param ... Further arguments of [msgm()], by name. The methods take none.
#' @param shown A whole number up to 10: how many refits to draw.
#' @param method A string: `"starts"` or `"blocks"`. Given `zones` leave only `"blocks"`.
#' @param times A whole number of refits, from 2 to 10,000.
#' @param blocks,share For `"blocks"`: a whole number of blocks, and the share of them to keep,
#'   between 0 and 1.
#' @param x,object A result of `msgm_stability()`.
#' @return A list of class `msgm_stability`, in the first fit's zone labels:
#' * `fit`: the first fit.
#' * `rand`: the mean adjusted Rand index over all pairs of refits. 1 is full agreement on the
#'   zones, and 0 is chance. Sites without a zone count as one more zone.
#' * `zones`: a data frame with each `zone`, its number of `sites`, its mean `jaccard` overlap with
#'   its match, and the `share` of refits where that is at least 0.75.
#' * `links`: a data frame with each link of any fit: `from`, `to`, the `share` of refits that have
#'   it, `in_fit` for those of the first fit, and the mean `travel_time` and its `travel_sd`.
#' * `sites`: a data frame with each `site`, its `zone`, and the `share` of refits that agree.
#' * `runs`: for each refit, the sites' zone numbers at the `start` and the end (`zone`), and its
#'   `links`.
#'
#' `plot()` draws the starts beside the results of the refits that agree least with the first fit,
#' and returns the ggplot invisibly. `autoplot()` only returns it.
#' @examples
#' stability <- msgm_stability(aquifer$series, aquifer$sites, times = 3)
#' stability
#' plot(stability)
#' @export
msgm_stability <- function(y, coords = NULL, ..., method = c("starts", "blocks"), times = 20,
                           blocks = 20, share = 0.75, control = msgm_control()) {
  call <- rlang::current_env()
  allowed <- setdiff(names(formals(msgm)), c("y", "coords", "control"))
  arguments <- passed_arguments(list(...), allowed)
  method <- rlang::arg_match(method)
  times <- check_count(times, min = 2, max = 10000)
  blocks <- check_count(blocks, min = 2)
  share <- check_number(share, 0, 1, open = TRUE)
  if (method == "starts" && !is.null(arguments$zones)) {
    cli::cli_abort(c(
      "Random starts need the fit to find the zones, but {.arg zones} gives them.",
      i = "Use {.code method = \"blocks\"}."
    ))
  }
  fit <- msgm(msgm_data(y, coords), ..., control = control)
  fit$call <- match.call()[c(TRUE, names(match.call())[-1] %in% names(formals(msgm)))]
  fit$call[[1]] <- quote(msgm)
  shared <- list(
    data = fit$data, xreg = wishes_of(fit$settings, arguments$xreg), random = method == "starts",
    settings = replace(fit$settings, c("k", "p", "q"), fit[c("k", "p", "q")]),
    control = replace(control, "progress", FALSE), call = quote(msgm_stability())
  )
  dropped <- vector("list", times)
  if (method == "blocks") dropped <- drop_blocks(fit, times, blocks, share, call)
  runs <- run_tasks(dropped, refit_zones, shared, "Refits", control$progress)
  modelled <- lapply(runs, function(run) match(run$columns, fit$scaling$columns))
  report_lost_sites(model_sites(fit), modelled, "resamples")
  warn_unconverged(vapply(runs, `[[`, NA, "converged"))
  new_stability(fit, runs, method)
}

# For each resample, the first and last row of each block that it lacks.
drop_blocks <- function(fit, times, blocks, share, call) {
  rows <- observed_span(fit$data)
  reach <- model_reach(fit$model)
  most <- length(rows) %/% (reach + 1)
  if (blocks > most) {
    cli::cli_abort(c(
      "{.arg blocks} must be at most {most}, so that a block outlasts the lags, not {blocks}.",
      i = "The fit's lags reach back {reach} steps."
    ), call = call)
  }
  limits <- lapply(cut_blocks(rows, blocks), range)
  kept <- min(max(round(share * blocks), 1), blocks - 1)
  replicate(times, limits[sample.int(blocks, blocks - kept)], simplify = FALSE)
}

refit_zones <- function(dropped, shared) {
  held_out <- as.integer(unlist(lapply(dropped, function(limits) limits[1]:limits[2])))
  record <- partial_record(shared, held_out)
  settings <- shared$settings
  k <- if (is.null(settings$zones)) min(settings$k, ncol(record$z))
  zoning <- choose_zoning(record, k, settings$zones, shared$control, shared$random, shared$call)
  fit <- fit_record(record, zoning, settings, shared$control, call = shared$call)
  start <- zoning$initial %||% fit$zone
  c(fit_structure(fit), list(
    start = start[model_positions(fit)],
    columns = fit$scaling$columns, converged = fit$converged
  ))
}

# Each site's zone number, and the links between those numbers.
fit_structure <- function(fit) {
  links <- zone_links(fit)[c("from", "to", "weight", "travel_time", "resolved")]
  list(zone = site_zones(fit), links = links)
}
