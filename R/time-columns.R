# Where a table keeps its times.

time_parts <- c("date", "year", "month", "day", "doy", "hour", "minute", "second")
time_words <- outer(word_list("time date datetime timestamp epoch unixtime"), c("", "s"), paste0)

# Whether `time` gives the names of columns, not the times themselves.
names_columns <- function(time, y) {
  is.character(time) && (length(time) == 1 || any(colnames(y) %in% utils::head(time, 8)))
}

# Some names always mean time. Others could be a site's, unless the column is the first or counts.
is_time_name <- function(words) squeezed(words) %in% time_words

is_step_name <- function(names) {
  pattern <- "(time(stamp)?|date)[^a-z].*|(time_?)?step|index|year|month|week|day|hour"
  names %in% "t" | is_named(plain_names(names), pattern)
}

row_name_times <- function(names) if (any(is_stamp(as.character(utils::head(names, 100))))) names

# Moves the columns of the time, named by their parts, from the table's `columns` to its `time`.
take_times <- function(table, settings, named) {
  columns <- table$columns
  if (!is.null(settings$time) && !named) {
    table$time <- list(date = plain_column(settings$time))
    return(without_columns(table, which(vapply(columns, identical, NA, table$time$date))))
  }
  kinds <- replace(table$kinds, match_sites(c(settings$site, settings$value), names(columns)), "id")
  used <- if (named) given_parts(columns, kinds, settings$time) else
    guess_parts(table, kinds, isTRUE(settings$has_hours))
  table$taken <- list(time = names(columns)[used])
  if (!length(used)) return(c(table, list(time = row_name_times(table$row_names))))
  used <- c(used, zone = if ("zone" %in% kinds) match("zone", kinds))
  without_columns(c(table, list(time = stats::setNames(columns[used], names(used)))), used)
}

# Columns whose names do not say which part they hold are taken in the order given.
given_parts <- function(columns, kinds, time) {
  used <- column_position(names(columns), time, "time")
  if (length(used) == 1) return(c(date = used))
  kinds <- kinds[used]
  usual <- if ("date" %in% kinds || kinds[2] == "hour") time_parts[-(2:5)] else time_parts[-c(1, 5)]
  parts <- ifelse(kinds %in% c(time_parts, "calendar"), kinds, usual[seq_along(used)])
  refuse_if(
    anyDuplicated(parts) || !all(parts %in% time_parts) ||
      !any(parts == "date", "year" %in% parts & parts %in% c("month", "day", "doy")),
    "{.arg time} must name a date, a year and a month, or a year and a day, and any time of day.",
    i = "Join {.val {time}} into dates first, for example with {.fn as.Date}."
  )
  stats::setNames(used, parts)
}

# Of several dates, the best has a name for times, then a class for them.
guess_parts <- function(table, kinds, has_hours) {
  columns <- table$columns
  named <- is_time_name(table$words)
  classed <- passing(columns, kinds == "date", function(x) is.object(x) && !is.factor(x))
  rank <- (kinds == "date") * (1 + named * (4 + (table$words != "date"))) +
    2 * (classed | named & kinds == "number")
  at <- stats::setNames(match(time_parts, kinds), time_parts)
  sets <- list(c("year", "month", "day"), c("year", "doy"), c("year", "day"), c("year", "month"))
  date <- if (any(rank > 0)) c(date = unname(which.max(rank)))
  date <- date %||% Find(Negate(anyNA), lapply(sets, function(set) at[set]))
  if (is.null(date)) {
    stepped <- is_step_name(names(columns))
    later <- stepped & seq_along(kinds) > 1
    stepped <- stepped & !later | kinds %in% c("year", "hour") & nchar(table$words) > 1 |
      passing(columns, later, function(x) is_clockwork(sort(first_numbers(x, Inf))))
    return(c(date = utils::head(c(which(named), which(stepped)), 1)))
  }
  clock <- at[c("hour", "minute", "second")]
  # A number beside dates that are all distinct need not be a time of day, unless the fit has hours.
  is_timed <- !is.na(clock[1]) && names(date)[length(date)] != "month" &&
    (has_hours | named[clock[1]] & !is.numeric(columns[[clock[1]]]) ||
       anyDuplicated(group_rows(columns[date])))
  c(date, if (is_timed) clock[cumsum(is.na(clock)) == 0])
}
