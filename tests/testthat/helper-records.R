# Three gauges over `n` days, with values that identify their cell.
gauge_table <- function(n = 30, time = format(as.Date("2024-01-01") + seq_len(n) - 1)) {
  n <- length(time)
  data.frame(time = time, a = 100.5 + sin(1:n), b = 200.5 + cos(1:n), c = 300.5 + sqrt(1:n))
}

gauge_sites <- function() data.frame(site = c("a", "b", "c"), x = c(0, 10, 20), y = c(5, 6, 7))

gauge_values <- function(table = gauge_table()) {
  matrix(unlist(table[-1]), nrow(table), dimnames = list(NULL, names(table)[-1]))
}

as_long_table <- function(table) {
  data.frame(
    time = table$time, site = rep(names(table)[-1], each = nrow(table)),
    value = unlist(table[-1], use.names = FALSE)
  )
}

# Matches the fault under a message's first line, wherever its lines were wrapped.
expect_refusal <- function(object, pattern) {
  error <- testthat::expect_error(object, "Can't use")
  testthat::expect_match(gsub("\\s+", " ", conditionMessage(error$parent)), pattern)
}

quietly <- function(...) suppressMessages(msgm_data(...))

refusal_text <- function(object) conditionMessage(testthat::expect_error(object, "Can't use"))

# Runs the call that the refusal of `y` prints, as a user who copies it would.
follow_hint <- function(y, ..., hint = 1) {
  text <- refusal_text(quietly(y, ...))
  calls <- regmatches(text, gregexpr("msgm_data\\([^)`][^`\n]*(?=`)", text, perl = TRUE))[[1]]
  suppressMessages(eval(str2lang(calls[hint]), list(y = y)))
}

# The gauges as a long table, with `names` for its time, site and value.
named_long <- function(names, ids = c("a", "b", "c")) {
  long <- as_long_table(gauge_table())
  long$site <- rep(ids, each = 30)
  setNames(long, names)
}

expect_gauges <- function(data) testthat::expect_equal(unname(data$values), unname(gauge_values()))

input_values <- function(xreg, data, extra = 0, known = NULL) {
  table <- input_table(xreg, data, extra, known)
  if (!is.null(known)) check_inputs_cover(table, data, known, NULL)
  table$values
}
