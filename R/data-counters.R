# The columns of a wide table that count its rows or repeat its time, and so are not sites.

# The table's kinds, with "spare" for those. They stand at either end of a table. An input may be a
# trend, a status or a season.
wide_kinds <- function(table, are_inputs) {
  columns <- table$columns
  number <- table$kinds %in% c("number", "id")
  at_end <- cumsum(number) <= 6 | rev(cumsum(rev(number))) <= 3
  counts <- passing(columns, number & at_end & !are_inputs, is_clockwork) |
    passing(columns, number & !are_inputs & is_named(table$words, "[yj]|.*(year|yr).*"), is_years)
  counts <- counts & sum(counts) < sum(number)
  leading <- counts & cumsum(number & !counts) == 0
  if (is.null(table$time) && any(leading)) check_untimed(table, leading)
  timed <- number & !is.null(table$time)
  units <- "time(stamp)?|date|year|epoch|unix|elapsed|decimal|julian|serial|seconds|hours|days"
  timing <- grepl(sprintf("(^|_)(%s)(_|$)", units), table$words, perl = TRUE)
  spare <- leading & sum(counts) < sum(number) / 2 |
    passing(columns, timed & table$words %in% c("id", "n", "no", "nr", "index"), is_row_counter) |
    passing(columns, timed & timing, function(x) is.numeric(x) && is_rising(x))
  odd <- names(columns)[counts & !spare]
  if (length(odd)) cli::cli_inform("Took {first_few(odd)} for a site, though it counts evenly.")
  switches <- passing(columns, are_inputs & table$kinds %in% c("flag", "calendar"), Negate(is_text))
  replace(replace(table$kinds, spare, "spare"), switches, "number")
}

is_years <- function(column) all(column %in% 1850:2100)

# Whole numbers that move as no sensor does: in equal runs of new values, or as a clock. The table
# may run backwards.
is_clockwork <- function(column) {
  if (!is.numeric(column) || !isTRUE(is_whole(column[1:20]))) return(FALSE)
  runs <- rle(as.double(utils::head(column, 1e5)))
  if (length(runs$values) < 2 || !all(is.finite(runs$values))) return(FALSE)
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

# Without times the rows are the steps, unless the first columns count in some other way.
check_untimed <- function(table, leading) {
  counting <- table$columns[leading | table$kinds %in% time_parts]
  names <- by_variety(counting)
  is_long <- length(names) == 2 && !all(counting[[1]] %in% 1700:2300)
  refuse_if(
    any(abs(diff(as.double(table$columns[leading][[1]]))) != 1, na.rm = TRUE),
    "{.val {names(counting)}} {?counts/count} as times or station numbers do, not as readings.",
    i = "Drop {cli::qty(names)}{?it/them} if each row is a step.",
    fix = list(
      `If it is a long table` = if (is_long) list(time = names[1], site = names[2]),
      `To take the time from there` = if (!is_long) list(time = names(counting))
    )
  )
}
