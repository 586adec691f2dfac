# Numbers that stand for dates.

# Numbers such as 202401, 2024.01, 2024031 or 202401311830, as text.
packed_text <- function(x) sprintf(if (is_whole(stats::na.omit(x))) "%.0f" else "%.2f", x)

is_packed <- function(numbers) {
  x <- unique(stats::na.omit(spread_out(numbers, 100)))
  pattern <- "(?x) (1[7-9]|2[0-2])\\d\\d([0-2]\\d\\d|3[0-6]\\d|\\.?(0[1-9]|1[0-2])
    |(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])(([01]\\d|2[0-4])([0-5]\\d){0,2})?)"
  length(x) > 0 && all(x > 1700 & x < 1e14) && all(abs(x - round(x, 2)) < 1e-6) &&
    mean(is_named(packed_text(x), pattern)) > 0.9
}

# Readings could pass for the shorter forms, but would not run in order, nor skip to another year.
holds_packed_dates <- function(numbers) {
  x <- unique(first_numbers(numbers, 3000))
  (length(x) > 12 || isTRUE(x[1] > 1e7)) && is_packed(x) &&
    (x[1] > 1e7 || is_monotone(x) || substr(min(x), 1, 4) != substr(max(x), 1, 4))
}

# The column is `named` as dates are, or not. Spreadsheets count days from 1900, and before 1970
# their numbers could as well be R's own.
read_numeric_times <- function(time, named) {
  if (is_packed(time)) return(packed_text(time))
  some <- stats::na.omit(spread_out(time, 97))
  year_last <- "([0-3]?\\d)([0-3]\\d)((19|20)\\d\\d)"
  if (named && all(is_named(id_text(some), year_last))) {
    return(sub(year_last, "\\1-\\2-\\3", id_text(time)))
  }
  if (!all(length(some) > 0, some > 18263, some < 54789)) return(time)
  if (named && min(some) > 25569) {
    cli::cli_inform("Took numbers such as {some[1]} for a spreadsheet's dates.")
    seconds <- round((time - 25569) * 86400)
    return(if (is_whole(stats::na.omit(time))) .Date(seconds / 86400) else .POSIXct(seconds, "UTC"))
  }
  cli::cli_inform("Times such as {some[1]} are taken as plain numbers. If they are a spreadsheet's
                   dates, add them to {.code as.Date(\"1899-12-30\")}.")
  time
}
