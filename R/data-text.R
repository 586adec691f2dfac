# Numbers, gaps and non-detects in cells of text.

is_text <- function(x) is.character(x) || is.factor(x)

is_blank <- function(x) {
  if (is_text(x)) is.na(x) | !grepl("\\S", x, perl = TRUE, useBytes = TRUE) else is.na(x)
}

means_missing <- function(text) grepl("^(?i)(|NAN?)$", text, perl = TRUE) | is.na(text)

is_plain_number <- function(text) {
  grepl("^\\s*[-+]?\\d*\\.?\\d+(e[-+]?\\d+)?\\s*$", text, perl = TRUE, useBytes = TRUE)
}

# Also with commas, or with a sign such as "<".
looks_numeric <- function(text) is_named(text, "\\W*[0-9.,]*\\d(e[-+]?\\d+)?\\W*")

trim_text <- function(text) {
  invalid <- !validEnc(text)
  if (any(invalid)) text[invalid] <- iconv(text[invalid], "UTF-8", "UTF-8", sub = "byte")
  gsub("^[\\h\\v]+|[\\h\\v]+$", "", text, perl = TRUE)
}

# `as.double()` would read hexadecimal codes too.
text_numbers <- function(text) {
  text[!validEnc(text) | grepl("0[xX]", text, perl = TRUE, useBytes = TRUE)] <- NA
  numbers <- suppressWarnings(as.double(text))
  odd <- which(is.na(numbers) & !is.na(text))
  if (!length(odd)) return(numbers)
  replace(numbers, odd, suppressWarnings(as.double(gsub("\u2212", "-", trim_text(text[odd])))))
}

as_numbers <- function(x) if (is_text(x)) text_numbers(as.character(x)) else as.double(x)

is_mostly_numbers <- function(text) isTRUE(mean(is_plain_number(some_values(text, 10))) > 0.5)

# The record with columns of numbers, and its non-detects as `limits`.
read_numbers <- function(record, settings) {
  if (is.matrix(record$columns)) {
    if (is.numeric(record$columns)) return(record)
    record$columns <- lapply(seq_len(record$n_sites), record_column, record = record)
  }
  columns <- record$columns
  odd <- which(!(record$plain %||% are_plain_numbers(columns)) | lengths(columns) != record$n_rows)
  if (!length(odd)) return(record)
  names <- names(columns) %||% record_sites(record)
  for (j in odd) check_column(columns[[j]], names[j], record, isTRUE(settings$rows_are_steps))
  record$columns[odd] <- lapply(columns[odd], as_numbers)
  rows <- lapply(odd, function(j) which(is.na(record$columns[[j]]) & !is.na(columns[[j]])))
  text <- trim_text(as.character(unlist(Map(function(x, i) id_text(x[i]), columns[odd], rows))))
  cells <- data.frame(row = unlist(rows, use.names = FALSE), text)
  cells$column <- record$site_index[cells$row] %||% rep(unname(odd), lengths(rows))
  cells <- cells[!means_missing(text) & !text %in% settings$na, ]
  limit <- text_numbers(sub("^(<=?|\u2264)", "", cells$text))
  if (!all(is.finite(limit))) refuse_text(cells[!is.finite(limit), ], record, settings$na)
  record$limits <- new_limits(cells$row, cells$column, limit)
  record
}

# Only an input may be on or off.
check_column <- function(column, name, record, is_input) {
  is_plain <- is_text(column) || is.numeric(column) || is.logical(column)
  refuse_if(
    length(column) != record$n_rows || !is_plain, "Each site must have one column of numbers.",
    x = "{.val {name}} is {.obj_type_friendly {column}}."
  )
  refuse_if(
    is.logical(column) && !is_input && !all(is.na(column)),
    "Values must be numbers, but {.val {name}} is logical: TRUE or FALSE.",
    i = "A reader does that to a column that starts empty: read it with a larger {.arg guess_max}.",
    i = "If they stand for 1 and 0, convert them with {.fn as.numeric}."
  )
}

refuse_text <- function(cells, record, na) {
  found <- unique(cells$text)
  cells <- cells[cells$column == cells$column[1], ]
  commas <- grep("\\d,\\d", found, value = TRUE)
  thousands <- length(commas) && all(is_named(commas, "\\W*[1-9]\\d{0,2}(,\\d{3})+(\\.\\d+)?"))
  censored <- any(is_named(tolower(found), "[<>].*|n\\.?d\\.?|b[dq]l|b?lo[dq]|t|trace"))
  numeric <- grepl("(*UCP)^\\W*\\d|\\d\\.\\d", found, perl = TRUE)
  is_words <- !censored && length(found) <= 10 && !any(numeric)
  refuse(
    "Values must be numbers.",
    x = "{.val {record_sites(record)[cells$column[1]]}} has {first_few(unique(cells$text), 3)} in
         {which_rows(cells$row)}.",
    i = if (thousands) {
      "The commas look like thousands separators."
    } else if (length(commas)) {
      "Remove any points or spaces between thousands, and read the file with {.code dec = \",\"}."
    } else if (censored) {
      "Write a value below a limit as {.val <0.01}, and any other as a number."
    } else {
      "Correct it, drop the column, or name the column in {.arg time} or {.arg site}."
    },
    fix = list(
      `If they are` = if (thousands) {
        list(y = quote(rapply(y, function(x) gsub(",", "", x), "character", how = "replace")))
      },
      `If the text means "missing"` = if (is_words) list(na = c(if (!is.logical(na)) na, found))
    )
  )
}
