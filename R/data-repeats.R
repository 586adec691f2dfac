# Rows that share a time or a step, and the columns that tell them apart.

# A number for each pair of a site and one of `rows`.
cell_keys <- function(record, rows) {
  if (is.null(record$site_index)) rows else rows + max(rows, na.rm = TRUE) * (record$site_index - 1)
}

check_repeats <- function(record, stamps, averaged) {
  key <- if (!averaged || length(record$others$columns)) cell_keys(record, stamps$index)
  if (is_rising(key) || !vctrs::vec_duplicate_any(key[!is.na(key)])) return(invisible())
  rows <- which(key == key[anyDuplicated(key, NA)])
  site <- record$sites[record$site_index[rows[1]]]
  fault <- paste0(
    "Each time must appear once, but ", first_times(stamps$time[stamps$index[rows[1]]]),
    " is repeated", if (length(site)) paste(" for site", first_few(site)), " in ", which_rows(rows)
  )
  check_one_series(record$others, key, record$others$kinds != "spare", fault)
  refuse_if(
    !averaged, "{fault}.",
    i = if (inherits(stamps$time, "POSIXct")) "If the clocks went back, add the UTC offsets.",
    i = if (!length(site)) "Rows of different sites need a column that names the site.",
    fix = list(`If they are readings of one series` = list(step = own_step(record, stamps)))
  )
}

# Series read at different hours share no time, but may share a step. In a table that is not in
# order of time, numbers that come in long runs could name them.
check_averaged <- function(record, rows) {
  others <- record$others
  is_wide <- is.null(record$site_index)
  in_runs <- function(x) is.numeric(x) && isTRUE(mean(diff(as.double(x)) != 0) < 0.2)
  numbers <- others$kinds == "number" & (is_wide && is.unsorted(rows, na.rm = TRUE))
  tried <- others$kinds %in% c("id", if (is_wide) "text") |
    passing(others$columns, numbers, in_runs)
  check_one_series(others, cell_keys(record, rows), tried, "A step must hold one series")
}

# Stops if one of the `tried` columns of the `table` labels the rows that share a `key`.
check_one_series <- function(table, key, tried, fault) {
  labels <- if (any(tried)) telling_columns(table$columns[tried], table$kinds[tried], key)
  if (!length(labels)) return(invisible())
  at <- match(labels, names(table$columns))
  kind <- table$kinds[at[1]]
  time <- c(if (kind != "date") table$taken$time, labels[table$kinds[at] %in% time_parts])
  site <- list(site = c(table$taken$site, labels), value = table$taken$value)
  rest <- without_columns(table, at)
  values <- if (is.null(site$value)) rest$columns[variable_columns(rest$columns, rest$kinds)]
  refuse(
    "{fault}.", x = "{.val {labels}} differ{?s/} between such rows, so they are not averaged.",
    i = if (kind == "calendar") "Join the columns of the time into dates." else
      "Keep the rows of one kind, or drop the column if it does not matter.",
    fix = if (kind %in% time_parts) {
      list(`If it is part of the time` = list(time = time))
    } else if (kind != "calendar" && length(values)) {
      value_fixes(values, table$columns[at], list(site = site$site))
    } else if (kind != "calendar") {
      list(`To keep the series apart` = site)
    }
  )
}

# The fewest labels that tell the rows of a key apart. Numbers are labels, not readings, if they
# differ within most keys and take hardly more values than one key has rows.
telling_columns <- function(columns, kinds, key) {
  rows <- which(key %in% spread_out(unique(key[duplicated(key, NA)]), 2000))
  first <- rows[match(key[rows], key[rows])]
  split_keys <- function(x) if (is.atomic(x)) unique(first[which(x[rows] != x[first])])
  differs <- lapply(columns, split_keys)
  distinct <- vapply(columns, function(x) length(unique(x[rows])), 0)
  is_code <- lengths(differs) >= 0.75 * length(unique(unlist(differs))) & length(rows) >= 6 &
    distinct <= min(3 * max(0, tabulate(first)), length(rows) / 2)
  labels <- which(lengths(differs) > 0 & (kinds != "number" | is_code))
  labels <- Filter(function(j) kinds[j] == "date" || anyDuplicated(columns[[j]]), labels)
  groups <- function(chosen) max(group_rows(c(list(first), lapply(columns[chosen], `[`, rows))))
  needed <- labels[order(kinds[labels] == "id", !kinds[labels] %in% c("number", "flag"), -labels)]
  for (j in needed) if (groups(setdiff(needed, j)) == groups(needed)) needed <- setdiff(needed, j)
  names(columns)[sort(needed)]
}
