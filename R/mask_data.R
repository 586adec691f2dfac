#' Leave out values that should not count
#'
#' Turns spells of a record into gaps: a shut-in, a pumping test, or a fault that [sensor_faults()]
#' found. The fit then ignores them, and [impute_gaps()] estimates what the site would have read.
#'
#' @inheritParams msgm
#' @param mask A data frame with a row for each spell: `site`, which is `NA` for all sites, and its
#'   first and last time, `start` and `end`. Or a logical matrix with a row for each of the data's
#'   rows and a named column for each site to mask, which is `TRUE` where a value is left out.
#' @return An [msgm_data()] object.
#' @examples
#' test <- data.frame(
#'   site = aquifer$sites$site[1], start = aquifer$series$time[100], end = aquifer$series$time[130]
#' )
#' mask_data(aquifer$series, test, aquifer$sites)
#' @export
mask_data <- function(y, mask, coords = NULL) {
  data <- msgm_data(y, coords)
  call <- rlang::current_env()
  cells <- blaming("mask", call = call, if (is.matrix(mask) && is.logical(mask)) {
    marked_cells(mask, data)
  } else if (is.data.frame(mask) && all(c("site", "start", "end") %in% names(mask))) {
    spell_cells(mask, data)
  } else {
    abort_argument(mask, "a data frame of site, start and end, or a logical matrix", "mask", call)
  })
  data$values[cells] <- NA
  limits <- data$limits
  if (!is.null(limits)) {
    data$limits <- limits[!((limits$column - 1) * length(data$time) + limits$row) %in% cells, ]
  }
  data
}

mask_columns <- function(names, data) {
  columns <- match_sites(unique(names), data$sites)[match(names, unique(names))]
  unknown <- unique(names[is.na(columns) & !is.na(names)])
  if (length(unknown)) refuse("It must name sites of the data, and not {first_few(unknown)}.")
  columns
}

marked_cells <- function(mask, data) {
  if (nrow(mask) != length(data$rows) || is.null(colnames(mask))) {
    refuse("It must have named columns, and the data's {length(data$rows)} row{?s}.")
  }
  at <- which(mask, arr.ind = TRUE)
  (mask_columns(colnames(mask), data)[at[, 2]] - 1) * length(data$time) + data$rows[at[, 1]]
}

spell_cells <- function(spells, data) {
  columns <- mask_columns(replace(id_text(spells$site), is.na(spells$site), NA), data)
  same_kind <- function(time) identical(oldClass(time), oldClass(data$time)) && !is.character(time)
  if (nrow(spells) && !(same_kind(spells$start) && same_kind(spells$end))) {
    refuse("Its {.field start} and {.field end} must be of class {.cls {class(data$time)[1]}}.")
  }
  wrong <- which(!(spells$start <= spells$end) %in% TRUE)
  if (length(wrong)) refuse("A spell must start before it ends, unlike {which_rows(wrong)}.")
  unlist(lapply(seq_len(nrow(spells)), function(i) {
    rows <- which(data$time >= spells$start[i] & data$time <= spells$end[i])
    sites <- if (is.na(columns[i])) seq_along(data$sites) else columns[i]
    c(outer(rows, (sites - 1) * length(data$time), "+"))
  }))
}
