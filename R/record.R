# The record as the core takes it: standardised, and cut into segments.

# `wishes` has the `xreg`, `xreg_links`, `fdr` and `transform` of msgm(), or is NULL for a VAR,
# which takes the values as they are. `held_out` rows count as absent: nothing is computed from
# them, and no lag of the model reaches across them.
#
# `z` is what the model is trained on. `moving` is what zones and links are sought in. Transport is
# linear in the data's units, so it is without a chosen transform. It is also without shut-ins, and
# the cycles that no calendar names. Those have no phase in another record, so `z` keeps them.
prepare_record <- function(data, wishes, control, held_out = integer(),
                           call = rlang::caller_env()) {
  values <- data$values
  if (length(held_out)) values[held_out, ] <- NA
  forced <- !is.null(wishes$xreg)
  # Gains are plainest in the data's units, and the paper has no transform.
  transform <- wishes$transform %||% if (forced || control$estimator == "paper") "none"
  readings <- if (!is.null(wishes)) fit_readings(values, data, transform, control, call)
  believed <- believe(values, data$limits[!data$limits$row %in% held_out, ], readings)
  values <- believed$values
  scaling <- fit_scaling(values, data, control, call)
  z <- standardise(scaling, data, values, control$threads)
  idle <- shut_in_rows(values, kept_rows(z, held_out), scaling$columns)
  record <- list(
    data = data, scaling = scaling, z = z, moving = z, shut_ins = length(idle),
    segments = if (scaling$complete) cbind(1L, nrow(z)) else find_segments(z, held_out),
    magnitudes = cbind(scaling$centre, scaling$scale), spikes = spike_table(believed$spikes, data)
  )
  if (is_transformed(readings)) {
    record <- with_values(record, apply_transform(readings, "to", values), control)
  }
  record$scaling$readings <- readings
  if (forced) record <- without_effects(record, values, idle, wishes, control, call)
  without_stillness(record, idle, control)
}

with_values <- function(record, values, control) {
  record$scaling <- refit_scaling(record$scaling, values, record$data, control)
  record$z <- standardise(record$scaling, record$data, values, control$threads)
  record
}

# The network is fitted to what the inputs leave. If that is only sensor noise, it is fitted to the
# whole record instead, and `left` has what its noise is then scaled to.
without_effects <- function(record, values, idle, wishes, control, call) {
  whole <- record$scaling
  x <- apply_transform(whole$readings, "to", values)
  record$spreads <- cpp_summarise_sites(x, control$threads)$scale
  flowing <- x
  flowing[idle, ] <- NA
  record <- add_responses(record, flowing, wishes, control, call)
  left <- x - input_effects(record$forcing, record$inputs)
  rest <- with_values(record, left, control)
  fed <- control$conserve | fed_by_inputs(record$responses, record$inputs, whole$constants)
  rest$scaling$readings$bounded <- whole$readings$bounded | fed &
    colSums(values < 0, na.rm = TRUE) == 0
  same_size <- with_scale(rest$scaling, whole$scale)
  z <- standardise(same_size, record$data, left, control$threads)
  if (!inputs_explain_all(z)) {
    return(replace(rest, "moving", list(rest$z)))
  }
  replace(record, c("scaling", "left"), list(same_size, z))
}

without_stillness <- function(record, idle, control) {
  moving <- record$moving
  if (length(idle)) moving[idle, ] <- NA
  found <- list(z = moving, period = double(), share = double())
  if (control$cycles) found <- cpp_without_cycles(moving, control$threads)
  record$moving <- found$z
  record$periods <- as.data.frame(found[-1])
  calendar <- record$scaling$waves$frequency * calendar_clock(record$data)$step_days
  record$cycles <- c(1 / found$period, calendar)
  record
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

# `newdata` and its inputs, with `extra` future rows of them, in the scale of a fit. The caller
# will hold so many `copies` of the record at once.
conform_record <- function(fit, newdata = NULL, xreg = NULL, extra = 0, copies = 1,
                           call = rlang::caller_env()) {
  data <- conform_data(newdata, fit$data, call)
  check_memory(8 * copies * length(data$values), "The result and its working copies", call = call)
  forcing <- conform_forcing(fit, data, xreg, extra, call)
  readings <- fit$scaling$readings
  believed <- believe(data$values, data$limits, readings)
  record <- list(
    data = data, forcing = forcing, effects = input_effects(forcing, fit$inputs),
    x = zone_drive(forcing, fit$inputs, length(data$time) + extra), spikes = believed$spikes,
    unbounded = first_unbounded(believed$values, readings)
  )
  record$z <- to_model_units(believed$values, fit$scaling, record, fit$control$threads)
  record
}
