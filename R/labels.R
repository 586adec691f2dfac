# A label for each time, such as its season.

# `by` as a factor on the grid of `data`. Each label must have so many `least` rows with values.
check_labels <- function(by, data, least, call = rlang::caller_env()) {
  rows <- length(data$time)
  if (!is.atomic(by) || !length(by) %in% c(rows, length(data$rows))) {
    abort_argument(
      by, paste("a label for each of the", length(data$rows), "rows of the data"), "by", call
    )
  }
  labels <- droplevels(as.factor(by))
  if (length(by) == length(data$rows)) labels <- labels[match(seq_len(rows), data$rows)]
  if (!nlevels(labels) %in% 2:24) {
    cli::cli_abort(c(
      "{.arg by} must have from 2 to 24 different labels, not {nlevels(labels)}.",
      i = if (is.numeric(by) && nlevels(labels) > 24) "Group numbers with {.fn cut}."
    ), call = call)
  }
  counts <- table(labels[rowSums(!is.na(data$values)) > 0])
  if (any(counts < least)) {
    cli::cli_abort(c(
      "Each label of {.arg by} must have at least {least} rows with values.",
      x = "Too few: {with_counts(names(counts)[counts < least], counts[counts < least])}.",
      i = "Join it to another, or make it NA."
    ), call = call)
  }
  labels
}
