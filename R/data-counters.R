# The columns that count rows, times or stations, and so are not sites.

# Which of the `chosen` columns are among the first or the last few, where such columns stand.
at_ends <- function(chosen) chosen & (cumsum(chosen) <= 6 | rev(cumsum(rev(chosen))) <= 3)

# Which of the `tried` columns pass the `test`.
passing <- function(columns, tried, test, ...) {
  if (any(tried)) replace(tried, tried, vapply(columns[tried], test, NA, ...)) else tried
}

is_monotone <- function(x) length(x) >= 10 && (is_rising(x) || is_rising(-x))

# The numbers in the first `n` of the `rows` of a column, however it stores them, without gaps.
first_numbers <- function(column, n, rows = seq_along(column)) {
  numbers <- if (is.numeric(column) || is_text(column)) column[rows[seq_len(min(n, length(rows)))]]
  numbers <- as_numbers(numbers)
  numbers[is.finite(numbers)]
}

# Distinct whole numbers that span at most `reach` times as many.
is_row_counter <- function(column, reach = 2) {
  x <- first_numbers(column, Inf)
  length(x) > 0 && is_whole(x) && diff(range(x)) < reach * length(x) && !anyDuplicated(x)
}

# The positions of unnamed columns that hold saved row numbers, or follow a last separator.
left_by_reader <- function(columns, held) {
  names <- names(columns)
  at <- which(at_ends(held == "number") | held == "empty")
  unnamed <- is_reader_name(names[at]) | names[at] == paste0("V", at) & held[at] == "empty" &
    names[2] != "V2"
  Filter(function(j) {
    held[j] == "empty" || is_row_counter(columns[[j]], if (j == 1) Inf else 2)
  }, at[unnamed %in% TRUE & length(names) > 1])
}

# The record of a wide table without the columns that count, in the order of the `stamps`. They are
# named as counts or times and never turn, or they tick without a gap before more sites.
without_counters <- function(record, stamps) {
  rows <- if (is_rising(stamps$index)) stamps$index else order(stamps$index, na.last = NA)
  counts <- passing(record$columns, at_ends(!logical(record$n_sites)), is_clockwork, rows)
  counts <- counts & !all(counts)
  is_timed <- !is.null(record$others$time)
  if (!is_timed) check_untimed(record, counts & rev(cumsum(rev(!counts))) > 0)
  counts <- passing(record$columns, counts, function(x) !any(is_blank(x[rows]) & is_timed))
  units <- "time(stamp)?|date|year|epoch|unix|elapsed|decimal|julian|serial|seconds|hours|days"
  timing <- is_timed & grepl(sprintf("(^|_)(%s)(_|$)", units), record$words, perl = TRUE)
  spare <- counts & cumsum(!counts) == 0 & mean(counts) < 0.5 |
    counts & record$words %in% c("id", "idx", "index", "n", "no", "nr", "obs") |
    passing(record$columns, timing, function(x) is_monotone(first_numbers(x, Inf, rows)))
  odd <- record$sites[counts & !spare]
  if (length(odd)) cli::cli_inform("Kept {first_few(odd)} among the sites, though counting evenly.")
  if (all(spare) || !any(spare)) return(record)
  cli::cli_inform("Left out {first_few(record$sites[spare])}, counting rows or times.")
  fields <- c("columns", "sites", "units", "plain")
  replace(record, c(fields, "n_sites"), c(lapply(record[fields], `[`, !spare), sum(!spare)))
}

# Whole numbers that move as no sensor does: in equal runs of new values, or as a clock. The table
# may run backwards.
is_clockwork <- function(column, rows = seq_along(column)) {
  if (length(rows) < 20 || !is_whole(first_numbers(column, 20, rows))) return(FALSE)
  runs <- rle(first_numbers(column, 1e5, rows))
  if (length(runs$values) < 2) return(FALSE)
  if (mean(diff(runs$values) < 0) > 0.5) runs <- lapply(runs, rev)
  sizes <- runs$lengths
  all(length(sizes) > 2, sizes == sizes[1], sizes >= 10, !anyDuplicated(runs$values)) ||
    ticks(runs$values, sizes[-c(1, length(sizes))])
}

# Whether the `values` rise by one step or go back to their least, and last equally long.
ticks <- function(values, sizes) {
  moves <- diff(values)
  step <- stats::median(moves)
  back <- values[-1] == min(values)
  enough <- length(sizes) >= 10 || length(sizes) > 1 && min(sizes) >= 7
  enough && all(
    step > 0, mean(back) < 0.4, mean(moves == step | back) > 0.9,
    mean(abs(sizes / stats::median(sizes) - 1) < 0.11) > 0.9
  )
}

# Without times the rows are the steps, unless columns count in some other way. Text could be a time
# that was not read, and is refused as such.
check_untimed <- function(record, counts) {
  table <- record$others
  counts <- passing(record$columns, counts, function(x) any(abs(diff(first_numbers(x, Inf))) != 1))
  is_part <- table$kinds %in% time_parts
  counting <- table$columns[is_part | names(table$columns) %in% record$sites[counts]]
  names <- names(sort(-lengths(lapply(counting, some_values))))
  is_long <- length(names) == 2 && !is_years(counting[[1]])
  refuse_if(
    any(counts) && !"text" %in% table$kinds,
    "{.val {names(counting)}} {?counts/count} as times or station numbers do, not as readings.",
    i = "Drop {cli::qty(names)}{?it/them} if each row is a step.",
    fix = list(
      `If it is a long table` = if (is_long) list(time = names[1], site = names[2]),
      `To take the time from there` = if (!is_long) list(time = names(counting))
    )
  )
}
