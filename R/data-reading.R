# Any kind of table as plain columns, and the traces that a file's reader leaves in them.

# A list of the `columns`, which of them are `plain` numbers, their names as `words`, any
# `row_names` that are text, and the `places` of any geometry.
as_table <- function(x) {
  if (inherits(x, "sfc")) return(list(row_names = names(x), places = geometry_places(x)))
  if (isS4(x) && inherits(x, "Spatial")) return(sp_table(x))
  row_names <- if (is.matrix(x)) rownames(x) else .row_names_info(x, 0L)
  columns <- unclass(if (is.matrix(x)) as.data.frame(unclass(x)) else x)
  attributes(columns) <- list(names = check_encoding(names(columns)) %||% character(ncol(x)))
  places <- if (inherits(x, "sf")) geometry_places(columns[[attr(x, "sf_column")]])
  if (inherits(x, "sf")) columns[[attr(x, "sf_column")]] <- NULL
  plain <- are_plain_numbers(columns)
  columns[!plain] <- lapply(columns[!plain], plain_column)
  if (!is.character(row_names)) row_names <- NULL
  if (length(columns) && is.null(places)) check_reading(columns, columns[!plain], row_names)
  c(mget(c("columns", "plain", "row_names", "places")), list(words = plain_names(names(columns))))
}

are_plain_numbers <- function(x) unname(vapply(x, is.numeric, NA) & !vapply(x, is.object, NA))

check_reading <- function(columns, odd, row_names) {
  first <- names(columns)[1]
  lone <- if (length(columns) == 1) c(row_names[1], id_text(columns[[1]][1]))
  refuse_if(
    length(lone) && any(grepl("[;\t|,]", lone, useBytes = TRUE)),
    "It has one column, from text such as {.val {lone[1]}}.",
    i = "Read the file from its header, with its separator: {.code sep = \";\"} or {.fn read.csv2}."
  )
  refuse_if(
    is_named(first, ".*\\d.*") && is_stamp(sub("^X", "", first)) &&
      content_kind(columns[[1]]) == "date",
    "Its first column is named {.val {first}}. Read the file with {.code header = FALSE}."
  )
  text <- Filter(is.character, odd)
  is_header <- function(names) any(is_time_name(plain_names(names)), length(find_axes(names)) > 0)
  refuse_if(
    sum(is_reader_name(setdiff(names(text), first))) >= length(columns) / 2 ||
      length(text) == length(columns) && !is_header(names(text)) &&
        is_header(unlist(lapply(utils::head(text, 5), utils::head, 10), use.names = FALSE)),
    "Its columns start with text. Read the file from its header, as in {.code skip = 1}."
  )
}

# The rows at the top that hold text, but neither a number nor a time, give the units.
without_unit_rows <- function(table) {
  header <- NULL
  for (row in seq_len(min(4, NROW(table$columns[[1]]) - 1))) {
    cells <- trim_text(unname(vapply(table$columns, function(x) as.character(x[row])[1], "")))
    if (any(looks_numeric(cells) | is_stamp(cells))) break
    if (!all(means_missing(cells))) header <- c(header, row)
    if (identical(header, row)) table$units <- cells
  }
  if (is.null(header)) return(table)
  cli::cli_inform("The text in {which_rows(header)} looks like units, and is not taken as data.")
  replace(table, "columns", list(lapply(table$columns, replace, header, NA)))
}

# The names that readers give to a column without a header, or with "#" for one.
is_reader_name <- function(names) {
  is.na(names) | is_named(names, "|#|X|X\\.\\d*|\\.\\.\\.\\d+|Unnamed[.: ]+\\d+")
}
