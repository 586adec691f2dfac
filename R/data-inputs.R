# Known inputs on the grid of a record.
#
# A table of inputs holds the record's `time`; `values`, with NA in gaps, whose first `lead` rows
# come before that time; and any `units`, `coords` and `sum`, which names those that a coarser step
# sums. A fit's also holds each input's `centre`, `scale` and `persistence`.

# The inputs from at most `reach` steps before `data` to `extra` steps beyond it. The table `known`
# supplies what `xreg` lacks.
input_table <- function(xreg, data, extra = 0, known = NULL, reach = 0,
                        call = rlang::caller_env()) {
  if (inherits(xreg, "msgm_inputs")) {
    return(input_table(NULL, data, extra, xreg, reach, call))
  }
  blaming("xreg", call = call, {
    given <- if (!is.null(xreg)) given_inputs(xreg, data, extra, known)
    names <- colnames(known$values) %||% colnames(given$values)
    sources <- list(known_inputs(known, data), given)
    earliest <- min(1, sources[[1]]$rows, given$rows, na.rm = TRUE)
    lead <- min(1 - earliest, reach)
    values <- matrix(
      NA_real_, lead + length(data$time) + extra, length(names), dimnames = list(NULL, names)
    )
    for (source in sources) {
      inside <- which(source$rows > -lead & source$rows <= nrow(values) - lead)
      rows <- lead + source$rows[inside]
      if (!length(rows)) next
      new <- source$values[inside, , drop = FALSE]
      if (anyNA(new)) new[is.na(new)] <- values[rows, , drop = FALSE][is.na(new)]
      values[rows, ] <- new
    }
    described <- (known %||% given)[c("sum", "units", "coords")]
    table <- c(list(time = data$time, values = values, lead = lead), Filter(length, described))
    structure(table, class = "msgm_inputs")
  })
}

given_inputs <- function(xreg, data, extra, known) {
  if (is.logical(xreg)) storage.mode(xreg) <- "double"
  timeless_ts <- stats::is.ts(xreg) && is_dated(data$time)
  if (timeless_ts) xreg <- matrix(xreg, NROW(xreg), dimnames = list(NULL, colnames(xreg)))
  arranged <- if (inherits(xreg, "msgm_data")) xreg
  summed <- known$sum %||% arranged$settings$sum
  new <- arrange_like(
    xreg, data, list(step = data$settings$step, rows_are_steps = TRUE, sum = summed)
  )
  default_names <- paste0("input", seq_along(colnames(known$values) %||% new$sites))
  if (!new$settings$named) new <- rename_sites(new, paste0("input", seq_along(new$sites)))
  names <- colnames(known$values) %||% new$sites
  new <- select_sites(new, names, !identical(names, default_names), "input")
  values <- (if (is.null(known)) new else in_units(new, known$units))$values
  by_row <- new$step$scale == "row" || data$step$scale == "row" && is_dated(new$time)
  rows <- if (by_row) {
    input_rows(nrow(values), data, extra, !is.null(known))
  } else {
    steps_after(data$time[1], new$time, data$step) + 1
  }
  same_map <- !is.null(data$coords) && identical(
    arranged[c("lonlat", "crs")], data[c("lonlat", "crs")]
  )
  list(
    values = values, rows = rows, sum = summed, units = new$units,
    coords = if (same_map) arranged$coords
  )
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
known_inputs <- function(known, data) {
  comparable <- !is.null(known) && is_dated(known$time) == is_dated(data$time) &&
    (data$step$scale != "row" || length(known$time) == length(data$time))
  if (comparable) {
    first <- steps_after(data$time[1], known$time[1], data$step)
    list(values = known$values, rows = first - known$lead + seq_len(nrow(known$values)))
  }
}

# A fit's inputs may have gaps, but must not stop before the data or the forecast does. Rows up to
# the fit's own last one were reported then.
check_inputs_cover <- function(table, data, known, call) {
  n_times <- length(data$time)
  lacking <- is.na(table$values[seq_len(nrow(table$values)) > table$lead, , drop = FALSE])
  reported <- max(0, known_inputs(known, data)$rows, na.rm = TRUE)
  lacking[seq_len(nrow(lacking)) <= reported, ] <- FALSE
  if (!any(lacking)) {
    return(invisible())
  }
  ahead <- seq_len(nrow(lacking)) > n_times
  unknown <- any(ahead) & colSums(!lacking[ahead, , drop = FALSE]) == 0
  rows <- which(seq_along(ahead) > max(0, which(rowSums(!lacking) > 0)) | ahead & any(unknown))
  past <- rows[!ahead[rows]]
  past <- past[rowSums(!is.na(data$values[past, , drop = FALSE])) > 0]
  future <- rows[ahead[rows]] - n_times
  if (length(past) || length(future)) {
    blaming("xreg", call = call, refuse(
      "Each input must be given up to the last time, unlike
       {first_few(names(which(colSums(lacking[rows, , drop = FALSE]) > 0)))}.",
      x = if (length(future)) {
        "Missing future times: {first_times(future_times(data, sum(ahead))[future], 10)}."
      },
      x = if (length(past)) "Missing times of the data: {first_times(data$time[past], 10)}.",
      i = "Give {.arg xreg} a value for each of these times."
    ))
  }
  report_input_gaps(colSums(lacking))
}

report_input_gaps <- function(gaps) {
  if (any(gaps > 0)) {
    cli::cli_inform(c(
      "Filled gaps in the inputs: {with_counts(names(gaps)[gaps > 0], gaps[gaps > 0])}.",
      i = "A gap follows the values at its ends, and in a long one the input is at its mean."
    ), class = "msgm_input_gaps")
  }
}

# The values of a table without gaps. `inputs` are the fit's.
fill_inputs <- function(values, inputs) {
  for (j in if (anyNA(values)) which(colSums(is.na(values)) > 0)) {
    gaps <- is.na(values[, j])
    values[gaps, j] <- inputs$centre[j] + cpp_bridge(
      values[, j] - inputs$centre[j], inputs$persistence[j]
    )[gaps]
  }
  values
}
