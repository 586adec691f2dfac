#' Which sensors are redundant, and where a new one would add most
#'
#' A sensor adds what the other sites can't tell of it. Nothing is fitted again.
#'
#' For a sensor, that is what is left by its regression on its nearest and most similar sites,
#' before, at and after the same time. For a candidate place it is the error of [impute_sites()]
#' there. Each is ranked alone: two twins are both redundant, but only one of them can go.
#'
#' @inheritParams sensor_faults
#' @param candidates `NULL` to rank the fit's sensors, or places as [impute_sites()] takes them.
#' @return A data frame with a row for each sensor or place, the one that adds most first: `site`;
#'   `rank`; `error`, the root mean square error without it, in the data's units; and `unique`, the
#'   share of its variance that this is. Sensors are ranked by `unique`, and also have `lasting`,
#'   the share that is unique and outlasts a step. It is near 0 where a sensor adds only its own
#'   noise. Places are ranked by `error`.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' tail(rank_sites(fit))
#' rank_sites(fit, candidates = aquifer$sites[1:3, c("x", "y")] + 40)
#' @export
rank_sites <- function(fit, candidates = NULL) {
  fit <- check_several_sites(check_fit(fit), 2)
  table <- if (is.null(candidates)) {
    check_memory(8 * 6 * length(fit$data$values), "The ranking")
    plain <- plain_scaling(believe(fit$data$values, NULL, fit$scaling$readings)$values, fit)
    left <- pmin(
      pmax(cpp_unexplained(plain$z, find_partners(fit, plain$z), fit$control$threads), 0), 1
    )
    data.frame(
      site = model_sites(fit), error = sqrt(left[, 1]) * plain$scale, unique = left[, 1],
      lasting = replace(left[, 2], is.nan(left[, 2]), NA)
    )
  } else {
    kriged <- krige_places(fit, candidates, "candidates")
    variance <- kriged$errors^2
    data.frame(
      site = kriged$names, error = kriged$errors,
      unique = variance / (variance + apply(kriged$values, 2, stats::var))
    )
  }
  table <- table[order(-table[[if (is.null(candidates)) "unique" else "error"]]), ]
  data.frame(table[1], rank = seq_len(nrow(table)), table[-1], row.names = NULL)
}
