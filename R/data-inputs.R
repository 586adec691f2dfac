# Known inputs on the grid of `data` and `extra` steps beyond it. `known` holds the `time` and
# `values` of earlier inputs, for the rows that `xreg` lacks.
input_matrix <- function(xreg, data, names = NULL, extra = 0, known = NULL,
                         call = rlang::caller_env()) {
  names <- names %||% colnames(known$values)
  if (is.null(xreg) && is.null(names)) {
    return(NULL)
  }
  blaming("xreg", call = call, {
    given <- if (!is.null(xreg)) given_inputs(xreg, data, names, extra, !is.null(known))
    names <- names %||% colnames(given$values)
    inputs <- matrix(NA_real_, length(data$time) + extra, length(names))
    colnames(inputs) <- names
    for (source in list(known_inputs(known, data, names), given)) {
      inside <- which(source$rows >= 1 & source$rows <= nrow(inputs))
      if (length(inside)) {
        values <- source$values[inside, , drop = FALSE]
        gaps <- is.na(values)
        values[gaps] <- inputs[source$rows[inside], , drop = FALSE][gaps]
        inputs[source$rows[inside], ] <- values
      }
    }
    check_inputs_complete(inputs, data, extra)
    inputs
  })
}

given_inputs <- function(xreg, data, names, extra, has_past) {
  if (is.logical(xreg)) storage.mode(xreg) <- "double"
  timeless_ts <- stats::is.ts(xreg) && is_dated(data$time)
  if (timeless_ts) xreg <- matrix(xreg, NROW(xreg), dimnames = list(NULL, colnames(xreg)))
  new <- arrange_like(xreg, data, list(step = data$settings$step, rows_are_steps = TRUE))
  default_names <- paste0("input", seq_along(names %||% new$sites))
  if (!new$settings$named) new <- rename_sites(new, paste0("input", seq_along(new$sites)))
  names <- names %||% new$sites
  values <- select_series(new, names, !identical(names, default_names), "input")
  by_row <- new$step$scale == "row" || data$step$scale == "row" && is_dated(new$time)
  rows <- if (by_row) {
    input_rows(nrow(values), data, extra, has_past)
  } else {
    steps_after(data$time[1], new$time, data$step) + 1
  }
  list(values = values, rows = rows)
}

# The grid rows meant by `n` rows without times.
input_rows <- function(n, data, extra, has_past) {
  n_times <- length(data$time)
  future <- n_times + seq_len(extra)
  own <- if (anyDuplicated(data$rows)) seq_len(n_times) else data$rows
  choices <- list(
    if (has_past) future, c(own, future), own, seq_len(n_times + extra), seq_len(n_times), future
  )
  Find(function(rows) length(rows) == n, choices) %||% refuse(
    "Without times to match, it must have {n_times} row{?s}, one for each time of the data.",
    x = "It has {n}.",
    i = if (extra > 0) "For the forecast it needs {extra} more, which may also be given alone."
  )
}

# Without times, earlier inputs can only belong to a record of their own length.
known_inputs <- function(known, data, names) {
  comparable <- !is.null(known) && is_dated(known$time) == is_dated(data$time) &&
    (data$step$scale != "row" || length(known$time) == length(data$time))
  if (comparable) {
    list(
      values = known$values[, match(names, colnames(known$values) %||% names), drop = FALSE],
      rows = steps_after(data$time[1], known$time, data$step) + 1
    )
  }
}

check_inputs_complete <- function(inputs, data, extra) {
  n_times <- length(data$time)
  lacking <- which(rowSums(is.na(inputs)) > 0)
  past <- lacking[lacking <= n_times]
  past <- past[rowSums(!is.na(data$values[past, , drop = FALSE])) > 0]
  rows <- c(past, lacking[lacking > n_times])
  if (!length(rows)) {
    return(invisible())
  }
  refuse_input_gaps(
    colnames(inputs)[colSums(is.na(inputs[rows, , drop = FALSE])) > 0],
    data$time[past], future_times(data, max(extra, 1))[rows[rows > n_times] - n_times]
  )
}

refuse_input_gaps <- function(names, past, future) {
  refuse(
    "Inputs must be known at every time, and there are gaps in {first_few(names)}.",
    x = if (length(future)) "Missing future times: {first_times(future, 10)}.",
    x = if (length(past)) "Missing times of the data: {first_times(past, 10)}.",
    i = "Give {.arg xreg} a value for each of these times."
  )
}
