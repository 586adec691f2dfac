# The traces that a file's reader leaves in a table.

# A list of the columns, without geometry.
table_columns <- function(table) {
  columns <- unclass(table)
  attributes(columns) <- list(names = paste0(names(table) %||% character(length(table))))
  if (inherits(table, "sf")) columns[[attr(table, "sf_column")]] <- NULL
  classed <- vapply(columns, is.object, NA)
  columns[classed] <- lapply(columns[classed], plain_column)
  if (length(columns)) check_reading(columns, text_row_names(table))
  columns
}

check_reading <- function(columns, row_names) {
  check_encoding(names(columns))
  lone <- if (length(columns) == 1) c(row_names[1], as.character(utils::head(columns[[1]], 1)))
  refuse_if(
    any(grepl("[;\t|,]", lone, useBytes = TRUE)), "It has one column, from text such as
                                                   {.val {lone[1]}}.",
    i = "Read the file with its separator, as in {.code sep = \";\"} or {.fn read.csv2}, and skip
         any lines above the header."
  )
  refuse_if(
    is_stamp(sub("^X", "", names(columns)[1])) && content_kind(columns[[1]]) == "date",
    "Its first column is named {.val {names(columns)[1]}}, so the file seems to have no header.",
    i = "Read it with {.code header = FALSE}, and name the columns."
  )
  text <- columns[vapply(columns, is.character, NA)]
  top <- unlist(lapply(utils::head(text, 5), utils::head, 10), use.names = FALSE)
  is_header <- function(names) any(is_time_name(names)) || !is.null(find_axes(names))
  refuse_if(
    sum(is_reader_name(setdiff(names(text), names(columns)[1]))) >= length(columns) / 2 ||
      length(text) == length(columns) && !is_header(names(text)) && is_header(top),
    "Its columns start with text, so the header seems to be on a later line.",
    i = "Read the file without the lines above the header, as in {.code skip = 1}."
  )
}

# The rows at the top that hold text, but neither a number nor a time.
unit_rows <- function(columns) {
  if (!any(vapply(columns, is_text, NA))) return(NULL)
  rows <- NULL
  for (row in seq_len(min(4, NROW(columns[[1]]) - 1))) {
    cells <- row_text(columns, row)
    if (any(grepl("^\\W*[0-9.,]*\\d(e[-+]?\\d+)?\\W*$", cells) | is_stamp(cells))) break
    if (!all(means_missing(cells))) rows <- c(rows, row)
  }
  rows
}

row_text <- function(columns, row) {
  trim_text(vapply(columns, function(x) as.character(x[row])[1], "", USE.NAMES = FALSE))
}

text_row_names <- function(table) {
  names <- .row_names_info(table, 0L)
  if (is.character(names)) names
}

# The names that readers give to a column without a header, or with "#" for one.
is_reader_name <- function(names) {
  is.na(names) | is_named(names, "|#|X|X\\.\\d*|\\.\\.\\.\\d+|Unnamed[.: ]+\\d+")
}

is_row_counter <- function(column) {
  is.numeric(column) && !is.object(column) && isTRUE(is_whole(column)) && !anyDuplicated(column)
}

counts_up <- function(x) {
  is.numeric(x) && !is.object(x) && isTRUE(abs(x[20] - as.double(x[1])) == 19) &&
    isTRUE(mean(abs(diff(as.double(x))) == 1) > 0.9)
}
