#' What each input does
#'
#' How far and how fast the sites respond to the known inputs in `xreg`, in the data's units. These
#' are the responses that [impulse_response()] and [predict()][predict.msgm()] use.
#'
#' A site responds to an input through one or two gamma kernels of any length, which cover all
#' paths between them. Without `xreg_links`, the pairs are selected at the fit's `fdr`. A zone's
#' response is the mean of its sites', so only `by = "site"` shows a site without a zone.
#'
#' Where a soil store turns rain and evaporation into recharge, or where `transform` was given, a
#' response depends on the state. The figures are then for a small change, on average over the
#' record or at the site's usual level. Such evaporation has no `share` or `p_value` of its own.
#'
#' Some figures the record can't support. Inputs that move together have `NA` for all of them. A
#' gain that may be 0 has no delay. A response that takes over half the record has infinite limits.
#'
#' @inheritParams global_graph
#' @param dropped `TRUE` to list every pair, and not only those with a response.
#' @param by A string: `"zone"` or `"site"`.
#' @return A data frame with a row for each input and what it moves, its strongest first. Lags are
#'   in sampling steps.
#'
#' | Column | Meaning |
#' |---|---|
#' | `input`, and `site` or `zone` | The pair |
#' | `gain` | The steady change for one more unit of the input at every step |
#' | `delay` | The mean lag of that response |
#' | `gain_lower`, `gain_upper`, `delay_lower`, `delay_upper` | Their 95% intervals |
#' | `t50`, `t90` | By site: the first lags at which half and 90% of the change have come |
#' | `weight` | By zone: the gain in standard deviations of the input and of the sites |
#' | `share` | The variance of the input's contribution over that of the site |
#' | `p_value` | For no response given the other inputs, allowing for the search over kernels |
#' | `duration` | The delay as a `difftime`, if the data has dates |
#' | `status` | `"kept"`, `"collinear"`, or with `dropped` also `"insignificant"` |
#' @seealso [input_contributions()]; `plot(fit, "responses")`; `vignette("inputs", package =
#'   "msgm")`.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites, xreg = aquifer$inputs)
#' input_graph(fit)
#' head(input_graph(fit, by = "site"))
#' @export
input_graph <- function(fit, dropped = FALSE, by = c("zone", "site")) {
  fit <- check_fit(fit)
  by <- rlang::arg_match(by)
  targets <- if (by == "site") fit$data$sites else fit$labels
  links <- input_links(fit, by)
  links$status <- c("kept", "collinear")[1 + (links$aliased > 0)]
  if (check_flag(dropped)) {
    links <- with_all_pairs(links, by, length(input_names(fit)), length(targets))
  }
  links$input <- input_names(fit)[links$input]
  links[[by]] <- targets[links[[by]]]
  links$duration <- step_duration(fit$data, links$delay)
  shown <- c(
    "input", by, "weight", "gain", "gain_lower", "gain_upper", "share", "delay", "delay_lower",
    "delay_upper", "t50", "t90", "p_value", "duration", "status"
  )
  `rownames<-`(links[intersect(shown, names(links))], NULL)
}

with_all_pairs <- function(links, by, inputs, targets) {
  absent <- setdiff(seq_len(inputs * targets), (links$input - 1) * targets + links[[by]]) - 1
  added <- links[rep(NA_integer_, length(absent)), ]
  added$input <- absent %/% targets + 1
  added[[by]] <- absent %% targets + 1
  added$status <- rep("insignificant", length(absent))
  added[intersect(c("weight", "gain", "share"), names(added))] <- list(numeric(length(absent)))
  links <- rbind(links, added)
  links[order(links$input), ]
}

#' What each input contributes over time
#'
#' The part of each site's record that is due to each input, against that input at its mean.
#'
#' Rain and evaporation that act through a soil store contribute together, as `"rain + evaporation"`
#' with their own names. `"(before the record)"` is what the inputs did before their first row.
#' Inputs that can't be told apart contribute together under the name of one of them.
#'
#' @inheritParams latent_states
#' @return A data frame of class `msgm_contributions`, with a row for each time, site and input that
#'   moves it: `time`, `site`, `input` and `contribution`, in the site's units. With a `transform`
#'   they are scaled as at the site's usual level.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites, xreg = aquifer$inputs)
#' parts <- input_contributions(fit)
#' head(parts)
#' plot(parts)
#' @export
input_contributions <- function(fit, newdata = NULL, xreg = NULL) {
  fit <- check_responses(fit)
  data <- conform_data(newdata, fit$data)
  columns <- sum(lengths(lapply(fit$responses, `[[`, "input"))) + length(data$sites)
  check_memory(56 * columns * length(data$time), "The contributions")
  effects <- part_effects(conform_forcing(fit, data, xreg, 0), fit$inputs)
  slopes <- level_slopes(fit$scaling, data)
  parts <- lapply(seq_along(effects), function(site) {
    sums <- t(rowsum(t(effects[[site]]), part_names(fit, site), reorder = FALSE))
    slopes[site] * sums[, colSums(sums != 0) > 0, drop = FALSE]
  })
  rows <- length(data$time)
  counts <- vapply(parts, ncol, 0L)
  load_methods(data$time)
  structure(
    data.frame(
      time = data$time[rep(seq_len(rows), sum(counts))], site = rep(data$sites, counts * rows),
      input = rep(as.character(unlist(lapply(parts, colnames))), each = rows),
      contribution = as.double(unlist(parts))
    ),
    class = c("msgm_contributions", "data.frame")
  )
}

part_names <- function(fit, site) {
  response <- fit$responses[[site]]
  names <- input_names(fit)
  pair <- response$soil[c("rain", "evaporation")]
  if (!is.null(pair)) names[pair[1]] <- paste(names[pair], collapse = " + ")
  c(names[response$input], "(before the record)")
}

check_responses <- function(fit, call = rlang::caller_env()) {
  fit <- check_fit(fit, call = call)
  if (is.null(fit$responses)) {
    cli::cli_abort(c(
      "The fit must have responses to inputs.",
      i = if (is.null(fit$inputs)) {
        "Give {.arg xreg} to {.fn msgm}."
      } else {
        "An earlier version made it: call {.fn update}."
      }
    ), call = call)
  }
  fit
}
