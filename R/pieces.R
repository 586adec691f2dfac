# A record in pieces. append_data() leaves a fit's own record alone and lists its later rows in
# `appended`. A piece holds `values`, `time`, `rows` and `limits` as in the data, and any `inputs`.

piece_of <- function(data, rows = NULL) {
  piece <- list(
    values = data$values, time = data$time, rows = data$rows, limits = data$limits,
    inputs = data$inputs
  )
  if (is.null(rows)) {
    return(piece)
  }
  load_methods(data$time)
  limits <- piece$limits
  if (!is.null(limits)) limits$row <- match(limits$row, rows)
  list(
    values = piece$values[rows, , drop = FALSE], time = piece$time[rows], rows = seq_along(rows),
    limits = limits[!is.na(limits$row), ], inputs = piece$inputs[rows, , drop = FALSE]
  )
}

# The data in consecutive `rows`.
data_rows <- function(data, rows) with_piece(data, piece_of(data, rows))

with_piece <- function(data, piece) {
  for (name in c("values", "time", "rows", "limits")) data[[name]] <- piece[[name]]
  data
}

join_pieces <- function(pieces) {
  each <- function(name) lapply(pieces, `[[`, name)
  before <- cumsum(c(0L, lengths(each("time"))))[seq_along(pieces)]
  limits <- Map(
    function(limits, shift) if (!is.null(limits)) replace(limits, "row", list(limits$row + shift)),
    each("limits"), before
  )
  load_methods(pieces[[1]]$time)
  list(
    values = do.call(rbind, each("values")), time = do.call(c, each("time")),
    rows = unlist(Map(`+`, each("rows"), before)), limits = do.call(rbind, limits),
    inputs = do.call(rbind, each("inputs"))
  )
}

record_length <- function(fit) {
  length(fit$data$time) + sum(vapply(fit$appended, function(piece) nrow(piece$values), 0L))
}

# The fit with its record in one piece, and only the last `rows` of that. The inputs keep `reach`
# rows more.
recent_fit <- function(fit, rows = Inf, reach = 0) {
  total <- record_length(fit)
  if (is.null(fit$appended) && rows >= total) {
    return(fit)
  }
  record <- last_rows(c(list(piece_of(fit$data)), fit$appended), rows)
  if (!is.null(fit$inputs)) {
    tables <- c(list(fit$inputs$values), lapply(fit$appended, `[[`, "inputs"))
    wanted <- last_counts(vapply(tables, nrow, 0L), if (rows < total) rows + reach else Inf)
    values <- do.call(
      rbind, Map(utils::tail, tables[wanted > 0], wanted[wanted > 0], keepnums = FALSE)
    )
    fit$inputs[c("time", "values", "lead")] <- list(
      record$time, values, nrow(values) - length(record$time)
    )
  }
  fit$data <- with_piece(fit$data, record)
  fit$appended <- NULL
  fit
}

last_rows <- function(pieces, rows) {
  sizes <- vapply(pieces, function(piece) nrow(piece$values), 0L)
  wanted <- last_counts(sizes, rows)
  join_pieces(lapply(which(wanted > 0), function(i) {
    piece <- replace(pieces[[i]], "inputs", NULL)
    piece_of(piece, if (wanted[i] < sizes[i]) sizes[i] - wanted[i] + seq_len(wanted[i]))
  }))
}

# How many of the last `rows` lie in each of pieces of these `sizes`.
last_counts <- function(sizes, rows) pmin(sizes, pmax(rows - (sum(sizes) - cumsum(sizes)), 0))
