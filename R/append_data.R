#' Add later rows to a fit
#'
#' For forecasts that are run every day. The parameters stay as they are, and forecasts afterwards
#' equal those from the whole record given as `newdata`. The time that this and
#' [predict()][predict.msgm()] take does not grow with the record.
#'
#' Times that are skipped become gaps. A row that is not after the fit's last time, or not on its
#' grid, is an error. So if the fit averages to a `step`, add each step's rows together.
#' [update()][update.msgm()] fits the longer record again.
#'
#' @param fit A fit made by [msgm()].
#' @param newdata One or more later rows for the same sites, in any form that [msgm_data()] takes.
#'   Sites that it lacks count as gaps.
#' @param xreg A table of the fit's inputs at the new times, or `NULL` if it has none.
#' @return The fit with its longer record.
#' @examples
#' fit <- msgm(aquifer$series[1:1400, ], aquifer$sites)
#' fit <- append_data(fit, aquifer$series[1401, ])
#' head(predict(fit, h = 2))
#' @export
append_data <- function(fit, newdata, xreg = NULL) {
  fit <- check_fit(fit, whole = FALSE)
  rlang::check_required(newdata)
  call <- rlang::current_env()
  if (is.null(newdata)) abort_argument(newdata, "later rows", "newdata", call)
  recent <- recent_fit(fit, 2)
  new <- conform_data(newdata, recent$data)
  skipped <- blaming("newdata", skipped_steps(new, recent$data, record_length(fit)), call)
  check_memory(32 * (skipped + length(new$time)) * length(new$sites), "The new rows")
  if (new$step$scale == "row") new$time <- future_times(recent$data, length(new$time))
  piece <- piece_of(new)
  if (skipped > 0) {
    gap <- list(
      values = matrix(NA_real_, skipped, length(new$sites)),
      time = future_times(recent$data, skipped)
    )
    piece <- join_pieces(list(gap, piece))
  }
  piece$inputs <- appended_inputs(recent, replace(new, names(piece), piece), xreg, call)
  # Short pieces are joined, so that neither their number nor their size makes a row dearer.
  last <- length(fit$appended)
  if (last > 0 && length(fit$appended[[last]]$time) < 256) {
    fit$appended[[last]] <- join_pieces(list(fit$appended[[last]], piece))
  } else {
    fit$appended[[last + 1]] <- piece
  }
  fit
}

skipped_steps <- function(new, data, rows) {
  if (data$step$scale == "row" && !is_dated(new$time) && new$step$scale == "row") {
    return(0)
  }
  if (new$step$scale == "row" || is_dated(new$time) != is_dated(data$time)) {
    refuse("It must have times of the same kind as the fit's.")
  }
  last <- data$time[length(data$time)]
  steps <- steps_after(last, new$time[1], data$step)
  problem <- if (is.na(steps)) {
    "Its times must lie on the fit's grid, which has a step of {step_label(data)}."
  } else if (steps < 1) {
    "Its times must all be later than the fit's. To change earlier rows, fit again."
  } else if (steps > max(rows, 1e4)) {
    "It must not skip more times than the whole record has."
  }
  if (!is.null(problem)) {
    refuse(
      problem,
      x = "It starts at {first_times(new$time[1])}, and the fit ends at {first_times(last)}."
    )
  }
  steps - 1
}

appended_inputs <- function(fit, new, xreg, call) {
  if (is.null(fit$inputs)) {
    return(conform_forcing(fit, new, xreg, 0, call))
  }
  names_only <- replace(
    fit$inputs, c("time", "values"), list(fit$data$time[0], fit$inputs$values[0, , drop = FALSE])
  )
  table <- input_table(xreg, new, known = names_only, call = call)
  check_inputs_cover(table, new, NULL, call)
  table$values
}
