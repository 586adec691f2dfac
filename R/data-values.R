# From a record's columns to one matrix of doubles, and the limits of its non-detects.

check_size <- function(n_times, n_sites) {
  refuse_if(
    as.double(n_times) * n_sites > 1e9, "The grid of times by sites may hold a billion values.",
    x = "{id_text(n_times)} times by {id_text(n_sites)} site{?s} would take
         {round(8e-9 * n_times * n_sites)} GB.",
    i = "Use fewer sites, or a longer {.arg step} in {.fn msgm_data}."
  )
}

record_values <- function(record, grid, settings) {
  check_size(length(grid$time), record$n_sites)
  record <- read_numbers(record, settings)
  codes <- stats::na.omit(if (is.logical(settings$na)) double() else as_numbers(settings$na))
  check_extremes(record, codes, settings$na)
  cells <- list(values = gather_values(record, grid, codes))
  if (!is.null(record$limits)) cells <- gather_limits(record, grid, codes, cells$values)
  summed <- if (!is.null(grid$widths)) setdiff(match_sites(settings$sum, record_sites(record)), NA)
  are_inputs <- isTRUE(settings$rows_are_steps)
  check_events(record, grid, if (are_inputs) seq_len(record$n_sites) else summed)
  for (j in summed) {
    counts <- full_counts(record, grid, j)
    cells$values[, j] <- cells$values[, j] * counts
    own <- which(cells$limits$column == j)
    if (length(own)) cells$limits$limit[own] <- (cells$limits$limit * counts[cells$limits$row])[own]
  }
  cells
}

gather_values <- function(record, grid, codes) {
  n_times <- length(grid$time)
  shape <- list(dim = c(n_times, record$n_sites), dimnames = list(NULL, record_sites(record)))
  values <- record$columns
  if (!is.double(values) || length(codes) || !is_every_row(grid$rows, n_times)) {
    check_memory(8 * prod(shape$dim), "A matrix of the records", call = NULL)
    n_cells <- if (is.null(record$site_index)) n_times else prod(shape$dim)
    values <- cpp_gather_columns(values, cell_keys(record, grid$rows), n_cells, codes)
  }
  if (!identical(attributes(values), shape)) attributes(values) <- shape
  values
}

# A data frame in the order of the cells, or NULL. A `column` of NA leaves its non-detect out.
new_limits <- function(row, column, limit) {
  kept <- if (length(row)) order(column, row, na.last = NA)
  if (length(kept)) list2DF(list(row = row[kept], column = column[kept], limit = limit[kept]))
}

# A cell with only non-detects is below their mean limit. Elsewhere they count as half their limit.
gather_limits <- function(record, grid, codes, values) {
  limits <- record$limits
  cell <- grid$rows[limits$row] + nrow(values) * (limits$column - 1L)
  alone <- is.na(values[cell])
  if (!all(alone)) {
    for (part in split(limits, if (is.null(record$site_index)) limits$column else 1)) {
      j <- min(part$column[1], length(record$columns))
      record$columns[[j]][part$row] <- pmin(part$limit / 2, part$limit)
    }
    values <- replace(gather_values(record, grid, codes), cell[alone], NA)
  }
  distinct <- unique(cell[alone])
  means <- cpp_gather_columns(list(limits$limit), match(cell, distinct), length(distinct), double())
  at <- arrayInd(distinct, dim(values))
  list(values = values, limits = new_limits(at[, 1], at[, 2], c(means)))
}

# The number of readings of site `j` that each interval has when none is missing.
full_counts <- function(record, grid, j) {
  rows <- c(site_rows(record, j)[[1]], record$limits$row[record$limits$column == j])
  spacing <- usual_spacing(own_positions(grid$stamps, rows)) %||%
    usual_spacing(own_positions(grid$stamps, TRUE)) %||% Inf
  counts <- pmax(grid$widths / spacing, 1)
  ifelse(abs(counts / round(counts) - 1) < 0.1, round(counts), counts)
}

# The mean of a table that lists only wet days would be far too high, and so would its filled gaps.
check_events <- function(record, grid, sites) {
  Map(function(j, rows) {
    x <- stats::na.omit(record_column(record, j)[rows])
    if (length(x) < 20 || min(x) <= 0 || min(x) > mean(x) / 4 && min(x) < max(x)) return(NULL)
    own <- own_positions(grid$stamps, if (is.null(record$site_index)) TRUE else rows)
    absent <- which(diff(own) > 1.5 * usual_spacing(own) %||% Inf)
    refuse_if(
      length(absent) >= max(10, length(own) / 10),
      "{.val {record_sites(record)[j]}} is never 0 and lacks many times, so it seems to list only
       events, such as wet days.",
      i = "Add rows for the absent times: 0 where nothing happened, and NA where it is not known."
    )
  }, sites, site_rows(record, sites))
}
