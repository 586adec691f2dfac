# The record as the core takes it: standardised, and cut into segments.

# `moving` is what zones and links are sought in: `z` without shut-ins, and without the cycles that
# no calendar names. Those have no phase in another record, so the model that forecasts keeps them.
# `held_out` rows count as absent: nothing is computed from them, and no lag reaches across them.
prepare_record <- function(data, xreg, control, held_out = integer(), call = rlang::caller_env()) {
  values <- data$values
  if (length(held_out)) values[held_out, ] <- NA
  scaling <- fit_scaling(values, data, control, call)
  z <- standardise(scaling, data, values, control$threads)
  segments <- if (scaling$complete) cbind(1L, nrow(z)) else find_segments(z, held_out)
  inputs <- fit_inputs(input_matrix(xreg, data, call = call), data, held_out, call)
  x <- standardise_inputs(inputs$values, inputs, nrow(z))
  x[held_out, ] <- 0
  idle <- shut_in_rows(values, kept_rows(z, held_out), scaling$columns)
  moving <- z
  if (length(idle)) moving[idle, ] <- NA
  found <- list(z = moving, period = double(), share = double())
  if (control$cycles) found <- cpp_without_cycles(moving, control$threads)
  list(
    data = data, scaling = scaling, inputs = inputs, z = z, x = x, segments = segments,
    moving = found$z, shut_ins = length(idle), periods = as.data.frame(found[-1]),
    cycles = c(1 / found$period, scaling$waves$frequency * calendar_clock(data)$step_days)
  )
}

kept_rows <- function(z, held_out) {
  if (length(held_out)) seq_len(nrow(z))[-held_out] else seq_len(nrow(z))
}

# Those of `rows` in which every one of the `columns` passes `test`. Few outlast the first column.
rows_where_all <- function(values, rows, columns, test) {
  for (column in columns) {
    rows <- rows[test(values[rows, column])]
    if (!length(rows)) break
  }
  rows
}

# The rows in which several sites are read, and all of them read 0.
shut_in_rows <- function(values, rows, columns) {
  rows <- rows_where_all(values, rows, columns, function(value) is.na(value) | value == 0)
  rows[rowSums(!is.na(values[rows, columns, drop = FALSE])) > 1]
}

# A long stretch without any value ends a segment; a short one is a gap like any other.
find_segments <- function(z, held_out, long = 30) {
  empty <- logical(nrow(z))
  empty[c(held_out, rows_where_all(z, kept_rows(z, held_out), seq_len(ncol(z)), is.na))] <- TRUE
  runs <- runs_of(empty)
  size <- runs[, "last"] - runs[, "first"] + 1
  at_edge <- runs[, "first"] == 1 | runs[, "last"] == nrow(z)
  cut <- rep(empty[runs[, "first"]] & (size >= long | at_edge), size)
  cut[held_out] <- TRUE
  runs <- runs_of(cut)
  runs[!cut[runs[, "first"]], , drop = FALSE]
}

fit_inputs <- function(values, data, held_out, call) {
  if (is.null(values)) {
    return(NULL)
  }
  seen <- values
  seen[held_out, ] <- NA
  summary <- cpp_summarise_sites(seen, 1L)
  constant <- colnames(values)[summary$scale == 0]
  if (length(constant)) {
    cli::cli_inform("Constant inputs can have no effect: {first_few(constant)}.")
  }
  scale <- replace(summary$scale, summary$scale == 0, 1)
  list(time = data$time, values = values, centre = summary$centre, scale = scale)
}

standardise_inputs <- function(values, inputs, rows) {
  if (is.null(inputs)) {
    return(matrix(0, rows, 0))
  }
  x <- t((t(values) - inputs$centre) / inputs$scale)
  replace(x, is.na(x), 0)
}

# `newdata` and its inputs, with `extra` future rows of them, in the scale of a fit. The caller
# will hold so many `copies` of the record at once.
conform_record <- function(fit, newdata = NULL, xreg = NULL, extra = 0, copies = 1,
                           call = rlang::caller_env()) {
  data <- conform_data(newdata, fit$data, call)
  check_memory(8 * copies * length(data$values), "The result and its working copies", call = call)
  x <- conform_inputs(fit, data, xreg, extra, call)
  list(data = data, z = standardise(fit$scaling, data, threads = fit$control$threads), x = x)
}

conform_inputs <- function(fit, data, xreg, extra, call = rlang::caller_env()) {
  if (is.null(fit$inputs) && !is.null(xreg)) {
    cli::cli_abort("{.arg xreg} must be NULL, as the fit has no inputs.", call = call)
  }
  values <- input_matrix(xreg, data, extra = extra, known = fit$inputs, call = call)
  standardise_inputs(values, fit$inputs, length(data$time) + extra)
}
