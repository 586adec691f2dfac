# Where a table keeps its times.

# A list of `time`, unparsed or NULL, and the positions of the columns `used` for it.
find_times <- function(columns, time, row_names) {
  if (!is.null(time) && !rlang::is_string(time)) {
    return(list(time = time, used = unname(which(vapply(columns, identical, TRUE, time)))))
  }
  if (is.null(time)) {
    split <- split_times(columns)
    if (!is.null(split)) {
      return(split)
    }
  }
  used <- if (is.null(time)) guess_time_column(columns) else column_position(columns, time, "time")
  list(time = if (length(used)) columns[[used]] else row_name_times(row_names), used = used)
}

guess_time_column <- function(columns) {
  classed <- which(vapply(columns, is.object, TRUE, USE.NAMES = FALSE))
  dated <- Filter(function(j) {
    inherits(columns[[j]], c("Date", "POSIXt", "yearmon", "yearqtr"))
  }, classed)
  found <- c(dated, named_time_column(names(columns)))
  if (length(found)) {
    return(found[1])
  }
  stamped <- Position(starts_with_stamp, columns, nomatch = NULL)
  if (!is.null(stamped) || length(columns) < 2) {
    return(stamped)
  }
  first <- columns[[1]]
  if (is_reader_name(names(columns)[1]) && is_row_counter(first)) {
    return(1L)
  }
  if (counts_up(first)) {
    cli::cli_inform(c(
      "Column {.val {names(columns)[1]}} counts up by one, and is taken as a series.",
      i = "If it holds the times, name it in the {.arg time} argument of {.fn msgm_data}."
    ))
  }
  NULL
}

counts_up <- function(column) {
  is.numeric(column) && length(column) >= 20 && isTRUE(all(diff(as.double(column)) == 1))
}

# Some names mean time anywhere; others, which could be a site's or an input's, only in front.
named_time_column <- function(names) {
  anywhere <- "^\\W*(time|date|date.?time|time.?stamp)s?\\W*$"
  leading <- "(?i)^((time|date)[^a-z].*|(time.?)?step|index|year|month|week|day|hour|(?-i)t)$"
  found <- grep(anywhere, names, ignore.case = TRUE, perl = TRUE)
  if (length(found)) found[1] else which(grepl(leading, names[1], perl = TRUE))
}

starts_with_stamp <- function(column) {
  if (!is.character(column) && !is.factor(column)) {
    return(FALSE)
  }
  text <- as.character(utils::head(column, 100))
  any(grepl(stamp_pattern, text, perl = TRUE, useBytes = TRUE) & is.na(text_numbers(text)))
}

row_name_times <- function(names) {
  if (starts_with_stamp(names)) names
}

# Times spread over columns: a date and a time of day, or a year, a month and perhaps more.
split_times <- function(columns) {
  names <- tolower(names(columns))
  used <- match(c("date", "time"), names)
  if (!anyNA(used) && any(grepl("^\\s*\\d\\d?:\\d\\d", utils::head(columns[[used[2]]], 100)))) {
    return(join_times(columns, used, "%s %s"))
  }
  used <- match(c("year", "month", "day", "hour", "minute"), names)
  used <- used[cumsum(is.na(used)) == 0]
  if (length(used) >= 2 && !length(intersect(names, c("date", "time")))) {
    layouts <- c("%s-%s", "%s-%s-%s", "%s-%s-%s %s:00", "%s-%s-%s %s:%s")
    join_times(columns, used, layouts[length(used) - 1])
  }
}

join_times <- function(columns, used, layout) {
  parts <- unname(lapply(columns[used], as.character))
  time <- do.call(sprintf, c(layout, parts))
  list(time = replace(time, Reduce(`|`, lapply(parts, is_blank)), NA), used = used)
}
