# Numbers that stand for missing values.

conventional_codes <- c(
  -99, -99.9, -99.99, -200, -777, -888, -32768, 65535, -2147483648,
  outer(c(-1, 1), c(6999, 7777, 7999, 8888)),
  outer(c(-1, 1), c(10^(3:9) - 1, 999.9, 999.99, 9999.9, 9999.99, 32767, 2147483647)),
  outer(c(-1, 1), c(1e20, 1e30, 1e34, 1e35, 1e36, 9.96921e36, 1e38, 3.4e38, 3.4028235e38))
)

without_codes <- function(numbers, codes) {
  as.vector(cpp_gather_columns(list(numbers), seq_along(numbers), length(numbers), codes))
}

# Only sites whose least or greatest value is infinite, a code or isolated need a closer look.
check_extremes <- function(record, codes, na) {
  ends <- cpp_site_extremes(record$columns, record$site_index %||% integer(), record$n_sites, codes)
  large <- which(abs(ends) >= min(abs(conventional_codes)))
  listed <- large[is.na(without_codes(ends[large], c(-Inf, Inf, conventional_codes)))]
  sites <- which(ends[3, ] == 1 | seq_len(ncol(ends)) %in% col(ends)[listed])
  if (!length(sites)) return(invisible())
  faults <- Filter(nrow, Map(function(j, row) {
    value <- without_codes(record_column(record, j)[row], codes)
    bad <- value %in% c(-Inf, Inf, if (!isFALSE(na)) find_sentinels(value[is.finite(value)]))
    list2DF(list(site = rep(j, sum(bad)), row = row[bad], value = signif(value[bad], 10)))
  }, sites, site_rows(record, sites)))
  found <- unique(unlist(lapply(faults, `[[`, "value")))
  finite <- all(is.finite(found))
  refuse_if(
    length(found),
    if (finite) "Missing-value codes must be declared." else "Values must be finite.",
    x = "{.val {record_sites(record)[faults[[1]]$site[1]]}} has
         {first_few(unique(faults[[1]]$value))} in {which_rows(faults[[1]]$row)}.",
    fix = list(
      `To treat them as missing` = list(na = c(if (!is.logical(na)) na, found)),
      `If they are real` = if (finite && is.null(na)) list(na = FALSE)
    )
  )
}

# The conventional codes that lie far outside the other values, and the few repeated values that lie
# a thousand spreads from them, or thirty below a record that is never negative. Zero is a reading,
# as when a well is shut in, and so are many values together, as after a change of datum.
find_sentinels <- function(numbers) {
  distinct <- sort(unique(numbers))
  listed <- distinct[is.na(without_codes(distinct, conventional_codes))]
  others <- numbers[!numbers %in% listed]
  spreads <- (distinct - stats::median(distinct)) / (stats::mad(distinct) + 1e-300)
  has_negatives <- any(distinct < 0 & spreads > -30)
  far <- abs(spreads) > ifelse(distinct < 0 & !has_negatives, 30, 1000)
  repeated <- intersect(distinct[far & distinct != 0], numbers[duplicated(numbers)])
  rest <- setdiff(distinct, repeated)
  # Lone spikes hide no code, but a tail of floods does.
  reach <- 2 * diff(range(if (sum(far) - length(repeated) > 3) rest else distinct[!far]))
  c(
    Filter(function(code) is_far(code, sum(numbers == code), others), listed),
    if (length(repeated) <= 6) Filter(function(value) min(abs(rest - value)) > reach, repeated)
  )
}

# Floods make long upper tails, so one high value must be much further out than a low one. A
# negative code under a record that is never negative need only be clear of its lower tail.
is_far <- function(code, count, others) {
  if (!length(others)) return(code <= -9999 || code >= 1e20)
  low <- min(others)
  high <- max(others)
  reach <- if (code > high && count == 1) 5 * (high - low) else high - low
  if (code < 0 && low >= 0 && length(others) >= 20) {
    reach <- min(reach, 2 * (stats::quantile(others, 0.05, names = FALSE) - low))
  }
  max(low - code, code - high) > max(reach, abs(code) / 2)
}
