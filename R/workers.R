# Folds, starts and resamples, on the workers of the user's `future` plan.

# Returns `run(task, shared)` for each task. A worker gets all its tasks at once, with one copy of
# `shared`. Each task has its own random stream, so results do not depend on the plan.
run_tasks <- function(tasks, run, shared, label, progress) {
  rlang::local_options(future.globals.maxSize = getOption("future.globals.maxSize", Inf))
  done <- progressr::with_progress(
    future.apply::future_lapply(
      tasks, run_task, run, shared, progressr::progressor(length(tasks), message = label),
      getOption("msgm.memory_limit"),
      future.seed = TRUE, future.scheduling = 1, future.globals = FALSE, future.packages = "msgm"
    ),
    handlers = progressr::handlers(default = progressr::handler_txtprogressbar),
    enable = progress && getOption("progressr.enable", interactive()), delay_stdout = FALSE
  )
  for (note in unique(unlist(lapply(done, `[[`, "notes")))) rlang::inform(note)
  lapply(done, `[[`, "value")
}

# Holds messages back, so that one that every task gives is shown once.
run_task <- function(task, run, shared, tick, memory_limit) {
  rlang::local_options(msgm.memory_limit = memory_limit)
  notes <- character()
  value <- withCallingHandlers(run(task, shared), rlang_message = function(note) {
    notes <<- c(notes, conditionMessage(note))
    invokeRestart("muffleMessage")
  })
  # The task's copies of the record are cheap to free now, and dear once they have aged.
  gc(full = FALSE)
  tick()
  list(value = value, notes = notes)
}

# The record without the rows `held_out`. report_lost_sites() names the sites that this loses.
partial_record <- function(shared, held_out) {
  suppressMessages(
    prepare_record(shared$data, shared$xreg, shared$control, held_out, shared$call),
    classes = "msgm_unusable_sites"
  )
}

# `columns` has, for each fold or resample, the columns of the data that it modelled.
report_lost_sites <- function(sites, columns, noun) {
  times <- length(columns) - tabulate(unlist(columns), length(sites))
  lost <- which(times > 0)
  if (length(lost)) {
    cli::cli_inform(
      "Constant or almost empty in some of the {length(columns)} {noun}, and left out of those:
       {with_counts(sites[lost], times[lost])}.",
      class = "msgm_unusable_sites"
    )
  }
}

with_counts <- function(names, counts) {
  first_few(paste0(encodeString(names, quote = "\""), " (", counts, ")"), 20, quote = FALSE)
}

# The rows of each of `blocks` contiguous blocks.
cut_blocks <- function(rows, blocks) {
  unname(split(rows, as.integer(ceiling(as.double(blocks) * seq_along(rows) / length(rows)))))
}

# The grid's rows from the first value to the last.
observed_span <- function(data) {
  rows <- seq_along(data$time)
  seen <- setdiff(rows, rows_where_all(data$values, rows, seq_along(data$sites), is.na))
  if (length(seen)) seq(min(seen), max(seen)) else integer()
}

# The arguments of msgm() that a caller took through its dots.
passed_arguments <- function(dots, allowed, call = rlang::caller_env()) {
  unknown <- setdiff(rlang::names2(dots), allowed)
  if (length(unknown) || anyDuplicated(names(dots))) {
    cli::cli_abort(c(
      "{.arg ...} must hold arguments of {.fn msgm}, each named once: {.or {.arg {allowed}}}.",
      x = "It has {first_few(rlang::names2(dots))}."
    ), call = call)
  }
  if (!is.null(dots$network)) {
    dots$network <- check_network(dots$network, call)
  }
  dots
}
