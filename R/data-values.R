# From a record's columns to one checked matrix of doubles.

max_values <- 1e9

conventional_codes <- c(
  -99, -99.9, -99.99, -7777, -8888, -32768, 65535, -2147483648,
  outer(c(-1, 1), c(10^(3:9) - 1, 999.9, 999.99, 9999.9, 9999.99, 32767, 2147483647)),
  outer(c(-1, 1), c(1e20, 1e30, 1e34, 1e35, 1e36, 9.96921e36, 1e38, 3.4e38, 3.4028235e38))
)

check_size <- function(n_times, n_sites) {
  if (as.double(n_times) * n_sites > max_values) {
    refuse(
      "The grid of times by sites may hold a billion values.",
      x = "{id_text(n_times)} times by {id_text(n_sites)} site{?s} would take
           {round(8e-9 * n_times * n_sites)} GB.",
      i = "Use fewer sites, or a longer {.arg step} in {.fn msgm_data}."
    )
  }
}

record_values <- function(record, grid, na) {
  n_times <- length(grid$time)
  check_size(n_times, record$n_sites)
  record$columns <- numeric_columns(record, na)
  codes <- if (is.numeric(na)) as.double(na) else text_numbers(as.character(na))
  codes <- codes[!is.na(codes)]
  check_extremes(record, codes, detect = !isFALSE(na))
  shape <- list(dim = c(n_times, record$n_sites), dimnames = list(NULL, record_sites(record)))
  is_ready <- is.null(record$site_index) && is.double(record$columns) && !length(codes) &&
    is_every_row(grid$rows, n_times)
  if (!is_ready) check_memory(8 * prod(shape$dim), "A matrix of the records", call = NULL)
  values <- if (!is.null(record$site_index)) {
    cells <- grid$rows + n_times * (record$site_index - 1L)
    cpp_gather_columns(record$columns, cells, n_times * record$n_sites, codes)
  } else if (is_ready) {
    record$columns
  } else {
    cpp_gather_columns(record$columns, grid$rows, n_times, codes)
  }
  if (!identical(attributes(values), shape)) attributes(values) <- shape
  values
}

numeric_columns <- function(record, na) {
  columns <- record$columns
  if (is.matrix(columns)) {
    if (is.numeric(columns) && !inherits(columns, "integer64")) {
      return(columns)
    }
    columns <- lapply(seq_len(ncol(columns)), function(j) columns[, j])
  }
  plain <- vapply(columns, is.numeric, TRUE) & !vapply(columns, is.object, TRUE)
  for (j in which(!plain | lengths(columns) != record$n_rows)) {
    site_of <- function(row) record_sites(record)[record$site_index[row] %||% j]
    columns[[j]] <- as_numbers(columns[[j]], na, site_of, record$n_rows)
  }
  columns
}

trim_text <- function(text) trimws(text, whitespace = "[\\h\\v]")

text_numbers <- function(text) {
  text[!validEnc(text)] <- NA
  numbers <- suppressWarnings(as.double(text))
  odd <- which(is.na(numbers) & !is.na(text))
  replace(numbers, odd, suppressWarnings(as.double(chartr("\u2212", "-", trim_text(text[odd])))))
}

as_numbers <- function(column, na, site_of, n_rows) {
  is_text <- is.character(column) || is.factor(column)
  if (length(column) != n_rows || !(is_text || is.numeric(column) || is.logical(column))) {
    refuse(
      "Each site must have one column of numbers.",
      x = "{.val {site_of(1)}} is {.obj_type_friendly {column}}."
    )
  }
  if (!is_text) {
    return(as.double(column))
  }
  text <- as.character(column)
  numbers <- text_numbers(text)
  unread <- which(is.na(numbers) & !is.na(text))
  valid <- unread[validEnc(text[unread])]
  text[valid] <- trim_text(text[valid])
  bad <- unread[is.na(numbers[unread]) & !text[unread] %in% c("", "NA", "NaN", "nan", na)]
  if (length(bad)) refuse_text(text, bad[site_of(bad) == site_of(bad[1])], site_of(bad[1]))
  numbers
}

refuse_text <- function(text, rows, site) {
  found <- unique(text[rows])
  refuse(
    "Values must be numbers.",
    x = "{.val {site}} has {first_few(found, 3)} in {which_rows(rows)}.",
    i = if (grepl("^[-+]?[0-9.]+,[0-9.,]+$", found[1], useBytes = TRUE)) {
      "Read decimal commas with {.code dec = \",\"}, and remove thousands separators."
    } else if (!any(grepl("[0-9]", text, useBytes = TRUE))) {
      "Drop this column, or for a long table name {.arg site} and {.arg value} in {.fn msgm_data}."
    } else {
      "Correct it, or declare text that means \"missing\" with {.arg na} in {.fn msgm_data}."
    }
  )
}

without_codes <- function(numbers, codes) {
  as.vector(cpp_gather_columns(list(numbers), seq_along(numbers), length(numbers), codes))
}

# Only sites whose least or greatest value is infinite or a code need a closer look.
check_extremes <- function(record, codes, detect) {
  if (!is.null(record$site_index)) {
    site <- structure(record$site_index, levels = record$sites, class = "factor")
    rows <- split(seq_len(record$n_rows), site)
    record$columns <- lapply(rows, function(i) record$columns[[1]][i])
  }
  ranges <- cpp_column_ranges(record$columns)
  suspect <- !is.na(ranges) & is.na(without_codes(ranges, c(-Inf, Inf, codes, conventional_codes)))
  for (j in which(colSums(suspect) > 0)) {
    numbers <- without_codes(record_column(record, j), codes)
    bad <- which(is.infinite(numbers))
    if (!length(bad) && detect) bad <- find_sentinels(numbers)
    if (length(bad)) {
      where <- if (is.null(record$site_index)) bad else rows[[j]][bad]
      refuse_extreme(numbers[bad], where, record_sites(record)[j])
    }
  }
}

refuse_extreme <- function(found, rows, site) {
  found <- signif(unique(found), 10)
  refuse(
    if (is.finite(found[1])) "Missing-value codes must be declared." else "Values must be finite.",
    x = "{.val {site}} has {first_few(found)} in {which_rows(rows)}.",
    i = "To treat them as missing, pass {.code na = {deparse1(found)}} to {.fn msgm_data}.",
    i = if (is.finite(found[1])) "If they are real, pass {.code na = FALSE}."
  )
}

# The positions of conventional codes that lie far outside the other values.
find_sentinels <- function(numbers) {
  others <- without_codes(numbers, conventional_codes)
  coded <- which(is.na(others) & !is.na(numbers))
  others <- others[!is.na(others)]
  found <- unique(numbers[coded])
  far <- vapply(found, function(code) is_far(code, sum(numbers[coded] == code), others), TRUE)
  coded[numbers[coded] %in% found[far]]
}

# Floods make long upper tails, so one high value must be much further out than a low one. A
# negative code under a record that is never negative need only be clear of its lower tail.
is_far <- function(code, count, others) {
  if (!length(others)) {
    return(code <= -9999 || code >= 1e20)
  }
  low <- min(others)
  high <- max(others)
  reach <- if (code > high && count == 1) 5 * (high - low) else high - low
  if (code < 0 && low >= 0 && length(others) >= 20) {
    reach <- min(reach, 2 * (stats::quantile(others, 0.05, names = FALSE) - low))
  }
  max(low - code, code - high) > max(reach, abs(code) / 2)
}
