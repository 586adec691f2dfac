# Guards for arguments. Each names the caller's argument and returns the value.

check_count <- function(x, min = 1, max = Inf, null = FALSE,
                        arg = rlang::caller_arg(x), call = rlang::caller_env()) {
  if (null && is.null(x)) {
    return(invisible(NULL))
  }
  if (!is_one_number(x) || any(x != round(x), x < min, x > max, abs(x) > .Machine$integer.max)) {
    required <- paste0("one whole number", describe_bounds(min, max), if (null) ", or NULL")
    abort_argument(x, required, arg, call)
  }
  invisible(as.integer(x))
}

# `open` excludes the bounds: one flag for both, or one for each.
check_number <- function(x, min = -Inf, max = Inf, open = FALSE,
                         arg = rlang::caller_arg(x), call = rlang::caller_env()) {
  if (!is_one_number(x) || x < min || x > max || any(open & x == c(min, max))) {
    abort_argument(x, paste0("one finite number", describe_bounds(min, max, open)), arg, call)
  }
  invisible(as.double(x))
}

check_flag <- function(x, arg = rlang::caller_arg(x), call = rlang::caller_env()) {
  if (!rlang::is_bool(x)) abort_argument(x, "TRUE or FALSE", arg, call)
  invisible(x)
}

is_one_number <- function(x) is.numeric(x) && length(x) == 1 && is.finite(x)

describe_bounds <- function(min, max, open = FALSE) {
  sides <- ifelse(rep_len(open, 2), c("above", "below"), c("at least", "at most"))
  words <- paste(sides, id_text(c(min, max)))[is.finite(c(min, max))]
  if (length(words)) paste0(" that is ", paste(words, collapse = " and ")) else ""
}

abort_argument <- function(x, required, arg, call) {
  given <- if (is.atomic(x) && length(x) == 1) "{.val {x}}" else "{.obj_type_friendly {x}}"
  cli::cli_abort(paste0("{.arg {arg}} must be {required}, not ", given, "."), call = call)
}

# Stops on a fault in the data. The enclosing `blaming()` adds which argument held it. Each element
# of `fix` is NULL, or arguments of msgm_data() that mend the fault, named by when they apply.
refuse <- function(..., fix = NULL, .envir = parent.frame()) {
  cli::cli_abort(c(...), class = "msgm_refusal", fix = fix, call = NULL, .envir = .envir)
}

refuse_if <- function(fault, ..., .envir = parent.frame()) if (fault) refuse(..., .envir = .envir)

# `given` holds the arguments of msgm_data() that are in force, which a suggested call keeps.
blaming <- function(arg, expr, call = NULL, given = list()) {
  withCallingHandlers(expr, msgm_refusal = function(refusal) {
    for (case in names(Filter(length, refusal$fix))) {
      hint <- paste0(case, ": `", mended_call(refusal$fix[[case]], arg, given), "`")
      refusal$body <- c(refusal$body, i = hint)
    }
    cli::cli_abort("Can't use {.arg {arg}}.", parent = refusal, call = call)
  })
}

# The call as text. cli prints no-break spaces as spaces, and does not wrap at them.
mended_call <- function(change, arg, given) {
  given[names(change)] <- change
  data <- do.call(substitute, list(given$y %||% quote(y), list(y = as.name(arg))))
  given <- Filter(length, given[intersect(names(formals(msgm_data))[-1], names(given))])
  gsub(" ", "\u00a0", deparse1(rlang::call2("msgm_data", data, !!!given), collapse = ""))
}

# The first few of `x` as one string, for a message.
first_few <- function(x, n = 6, quote = is.character(x)) {
  shown <- x[seq_len(min(n, length(x)))]
  join_few(if (quote) encodeString(shown, quote = "\"") else id_text(shown), length(x))
}

first_times <- function(time, n = 3) join_few(trimws(format(utils::head(time, n))), length(time))

join_few <- function(shown, total) {
  paste0(toString(shown), if (total > length(shown)) paste(" and", total - length(shown), "more"))
}

# "row 3" or "rows 3, 8".
which_rows <- function(rows) paste(if (length(rows) == 1) "row" else "rows", first_few(rows))
