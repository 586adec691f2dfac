# The folds' scores pooled into one table, and its print, summary and plot.

new_cv <- function(grid, scores, h, call) {
  folds <- cbind(fold = rep(seq_along(scores), each = nrow(grid)), do.call(rbind, scores))
  used <- folds[folds$cells > 0, ]
  if (nrow(used) < 2 * nrow(grid)) {
    cli::cli_abort("{.arg y} must have values to score in at least 2 folds.", call = call)
  }
  by_fold <- function(column) matrix(used[[column]], ncol = nrow(grid), byrow = TRUE)
  weights <- proportions(by_fold("cells")[, 1])
  forecast <- pool_errors(by_fold("forecast_error"), weights)
  rebuilt <- pool_errors(by_fold("reconstruction_error"), weights)
  parameters <- colMeans(by_fold("parameters"))
  chosen <- order(forecast$error, parameters)[1]
  results <- data.frame(
    grid,
    forecast_error = forecast$error, forecast_se = fold_se(forecast$influence),
    excess_se = fold_se(forecast$influence - forecast$influence[, chosen]),
    reconstruction_error = rebuilt$error, reconstruction_se = fold_se(rebuilt$influence),
    parameters = parameters
  )
  warn_unconverged(folds$converged)
  structure(
    list(results = results, chosen = chosen, best = NULL, folds = folds, h = h),
    class = "msgm_cv"
  )
}

# The root of each column's weighted mean square, and by how much each fold moves it.
pool_errors <- function(errors, weights) {
  error <- sqrt(colSums(weights * errors^2))
  pooled <- rep(error, each = nrow(errors))
  list(error = error, influence = weights * (errors^2 - pooled^2) / pmax(2 * pooled, 1e-300))
}

fold_se <- function(influence) sqrt(colSums(influence^2) * nrow(influence) / (nrow(influence) - 1))

warn_unconverged <- function(converged) {
  if (!all(converged, na.rm = TRUE)) {
    cli::cli_warn(c(
      "{sum(!converged, na.rm = TRUE)} of {length(converged)} fits did not converge.",
      i = "Raise {.arg max_iterations} in {.fn msgm_control}."
    ), class = "msgm_not_converged")
  }
}

# Such as "msgm: k 4, p 20", from the settings that are not automatic.
candidate_labels <- function(results) {
  columns <- grep("^[kpq]$|lambda", names(results))
  vapply(seq_len(nrow(results)), function(i) {
    values <- unlist(results[i, columns, drop = FALSE])
    values <- values[!is.na(values) & !(names(values) == "var_lambda" & values == 0)]
    settings <- toString(paste(sub("var_", "", names(values)), id_text(values)))
    paste0(results$model[i], if (length(values)) ": ", settings)
  }, "")
}

#' Show a cross-validation
#'
#' `summary()` ranks all the candidates, and `print()` shows the first ten. `plot()` draws their
#' errors, with a standard error each way, beside their numbers of parameters.
#'
#' @param x,object A result of [cv_msgm()].
#' @param ... Must be empty.
#' @return `summary()` returns the `results`, best first, as a data frame of class
#'   `summary.msgm_cv`, with a `candidate` label and the `excess` of forecast error over the
#'   winner's. `plot()` draws a ggplot and returns it invisibly, and `autoplot()` only returns it.
#' @examples
#' cv <- cv_msgm(aquifer$series, aquifer$sites, k = c(2, 4), p = 20, q = 1, folds = 3)
#' summary(cv)
#' @export
summary.msgm_cv <- function(object, ...) {
  rlang::check_dots_empty()
  results <- object$results
  results$candidate <- candidate_labels(results)
  results$excess <- results$forecast_error - results$forecast_error[object$chosen]
  ranked <- results[order(results$forecast_error, results$parameters), ]
  structure(ranked, class = c("summary.msgm_cv", "data.frame"))
}

#' @export
`[.summary.msgm_cv` <- function(x, ...) as.data.frame(x)[...]

#' @export
print.summary.msgm_cv <- function(x, ...) {
  shown <- function(value, layout, ...) ifelse(is.na(value), "-", sprintf(layout, value, ...))
  columns <- list(
    forecast = shown(x$forecast_error, "%.4f (%.4f)", x$forecast_se),
    excess = shown(x$excess, "%.4f (%.4f)", x$excess_se),
    reconstruction = shown(x$reconstruction_error, "%.3f (%.3f)", x$reconstruction_se),
    parameters = shown(x$parameters, "%.0f")
  )
  columns <- lapply(Map(c, names(columns), columns), format, justify = "right")
  writeLines(paste(do.call(paste, columns), "", c("candidate", x$candidate)))
  writeLines("Forecast errors are in standard deviations. Standard errors are in brackets.")
  invisible(x)
}

#' @rdname summary.msgm_cv
#' @export
print.msgm_cv <- function(x, ...) {
  ranked <- summary(x)
  writeLines(c(
    cli::pluralize(
      "<msgm_cv> {nrow(ranked)} candidate{?s} in {max(x$folds$fold)} folds, {x$h} step{?s} ahead"
    ),
    paste("Best:", ranked$candidate[1])
  ))
  print.summary.msgm_cv(utils::head(ranked, 10))
  if (nrow(ranked) > 10) writeLines("summary() lists the rest.")
  invisible(x)
}

#' @rdname summary.msgm_cv
#' @export
plot.msgm_cv <- function(x, ...) draw(x, ...)

#' @rdname summary.msgm_cv
#' @export
autoplot.msgm_cv <- function(object, ...) {
  ranked <- summary(object, ...)
  shown <- utils::head(ranked[!is.na(ranked$forecast_error), ], 30)
  panels <- c("Forecast error (sd)", "Relative reconstruction error", "Parameters (log10)")
  points <- data.frame(
    candidate = factor(shown$candidate, rev(unique(shown$candidate))),
    model = factor(shown$model, c("msgm", "sparse VAR", "VAR")),
    panel = in_order(rep(panels, each = nrow(shown))),
    value = c(shown$forecast_error, shown$reconstruction_error, log10(pmax(shown$parameters, 1))),
    se = c(shown$forecast_se, shown$reconstruction_se, 0 * shown$parameters)
  )
  points <- points[!is.na(points$value), ]
  ggplot2::ggplot(points, ggplot2::aes(.data$value, .data$candidate, colour = .data$model)) +
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$value), points[1, ],
      colour = plot_colours[["muted"]], linetype = "dashed", linewidth = 0.3
    ) +
    ggplot2::geom_pointrange(
      ggplot2::aes(xmin = .data$value - .data$se, xmax = .data$value + .data$se),
      size = 0.3
    ) +
    ggplot2::facet_wrap("panel", scales = "free_x", labeller = ggplot2::label_wrap_gen(16)) +
    ggplot2::scale_x_continuous(n.breaks = 4) +
    ggplot2::scale_colour_manual(values = group_colours(3), drop = FALSE, guide = "none") +
    ggplot2::labs(
      title = paste0("Cross-validation in ", max(object$folds$fold), " blocks"), x = NULL, y = NULL,
      subtitle = cli::pluralize(
        "Best forecasts {object$h} step{?s} ahead first; bars reach one standard error"
      ),
      caption = shown_note(nrow(shown), nrow(ranked), "candidates")
    ) +
    theme_msgm() +
    ggplot2::theme(
      panel.spacing.x = ggplot2::unit(1.5, "lines"), plot.margin = ggplot2::margin(6, 14, 6, 6)
    )
}
