# Any kind of table as plain columns, and the traces that a file's reader leaves in them.

# A list of the `columns`, which of them are `plain` numbers, their names as `words`, any
# `row_names` that are text, and the `places` of any geometry.
as_table <- function(x) {
  if (inherits(x, "sfc")) return(list(row_names = names(x), places = geometry_places(x)))
  if (isS4(x) && inherits(x, "Spatial")) {
    columns <- if (endsWith(class(x), "DataFrame")) as.list(x@data)
    return(list(columns = columns, row_names = row.names(x), places = sp_places(x)))
  }
  row_names <- if (is.matrix(x)) rownames(x) else .row_names_info(x, 0L)
  table <- list(row_names = if (is.character(row_names)) row_names)
  columns <- unclass(if (is.matrix(x)) as.data.frame(unclass(x)) else x)
  attributes(columns) <- list(names = names(columns) %||% character(length(columns)))
  if (inherits(x, "sf")) {
    table$places <- geometry_places(x[[attr(x, "sf_column")]])
    columns[[attr(x, "sf_column")]] <- NULL
  }
  plain <- are_plain_numbers(columns)
  columns[!plain] <- lapply(columns[!plain], plain_column)
  check_encoding(names(columns))
  table <- c(table, list(columns = columns, plain = plain, words = plain_names(names(columns))))
  if (length(columns) && is.null(table$places)) check_reading(table)
  table
}

check_reading <- function(table) {
  columns <- table$columns
  first <- names(columns)[1]
  lone <- if (length(columns) == 1) c(table$row_names[1], id_text(columns[[1]][1]))
  refuse_if(
    length(lone) && any(grepl("[;\t|,]", lone, useBytes = TRUE)),
    "It has one column, from text such as {.val {lone[1]}}.",
    i = "Read the file with its separator, as in {.code sep = \";\"} or {.fn read.csv2}, and skip
         any lines above the header."
  )
  refuse_if(
    is_named(first, ".*\\d.*") && is_stamp(sub("^X", "", first)) &&
      content_kind(columns[[1]]) == "date",
    "Its first column is named {.val {first}}, so the file seems to have no header.",
    i = "Read it with {.code header = FALSE}, and name the columns."
  )
  text <- Filter(is.character, columns[!table$plain])
  top <- function() unlist(lapply(utils::head(text, 5), utils::head, 10), use.names = FALSE)
  is_header <- function(names) any(is_time_name(plain_names(names)), length(find_axes(names)) > 0)
  refuse_if(
    sum(is_reader_name(names(text)[names(text) != first])) >= length(columns) / 2 ||
      length(text) == length(columns) && !is_header(names(text)) && is_header(top()),
    "Its columns start with text, so the header seems to be on a later line.",
    i = "Read the file without the lines above the header, as in {.code skip = 1}."
  )
}

# The cells of the rows at the top that hold text, but neither a number nor a time, become gaps.
without_unit_rows <- function(table) {
  header <- NULL
  for (row in seq_len(min(4, NROW(table$columns[[1]]) - 1))) {
    cells <- trim_text(unname(vapply(table$columns, function(x) as.character(x[row])[1], "")))
    if (any(grepl("^\\W*[0-9.,]*\\d(e[-+]?\\d+)?\\W*$", cells) | is_stamp(cells))) break
    if (all(means_missing(cells))) next
    if (is.null(header)) table$units <- cells
    header <- c(header, row)
  }
  if (is.null(header)) return(table)
  cli::cli_inform("The text in {which_rows(header)} looks like units, and is not taken as data.")
  replace(table, "columns", list(lapply(table$columns, replace, header, NA)))
}

# The names that readers give to a column without a header, or with "#" for one.
is_reader_name <- function(names) {
  is.na(names) | is_named(names, "|#|X|X\\.\\d*|\\.\\.\\.\\d+|Unnamed[.: ]+\\d+")
}

# The positions of unnamed columns that hold saved row numbers, or follow a last separator.
left_by_reader <- function(table) {
  names <- names(table$columns)
  empty <- which(table$kinds == "empty")
  unnamed <- is_reader_name(names[empty]) | names[empty] == paste0("V", empty) & names[2] != "V2"
  numbered <- length(names) > 1 && is_reader_name(names[1]) && is_row_counter(table$columns[[1]])
  c(if (numbered) 1, empty[unnamed %in% TRUE])
}

is_row_counter <- function(column) {
  is.numeric(column) && !is.object(column) && isTRUE(is_whole(column)) && !anyDuplicated(column)
}
