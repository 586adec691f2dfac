#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' A fit as tidy tables
#'
#' The tables of a fit under the column names that broom uses, so that they combine with those of
#' other models.
#'
#' @param x A fit made by [msgm()].
#' @param type A string: the `"links"` between zones, the links from `"inputs"`, the `"local"` links
#'   between sites, or each site's place in the `"zones"`.
#' @param conf.int `TRUE` for intervals, which `"links"` and `"inputs"` have.
#' @param conf.level A number between 0 and 1: their coverage.
#' @inheritParams fitted.msgm
#' @param data The same as `newdata`, under the name that broom gives it.
#' @param exponentiate `FALSE`, as no estimate is a logarithm.
#' @param ... Arguments that table makers pass to every tidier are ignored: `conf.int`,
#'   `conf.level`, `effects`, `quick`, `se_fit` and `type.predict`. Any other is an error.
#' @return A data frame.
#'
#' * `tidy()` has a row for each link or site. For `"links"` and `"inputs"` the `estimate` is the
#'   travel time in steps, with its `std.error`, `conf.low` and `conf.high`; `p.value` is for the
#'   absence of the link, and `weight` is its kernel's sum. For `"local"` the `estimate` is the
#'   weight, and for `"zones"` the loading.
#' * `glance()` has one row: `sites`, `steps`, `k`, `p`, `q`, `drivers`, `links`, `local_links`,
#'   `logLik`, `df`, `AIC`, `BIC`, `nobs`, `iterations` and `converged`.
#' * `augment()` has a row for each site and time: `time`, `site`, `zone`, the observed `value`, the
#'   forecast `.fitted` from `h` steps before, and `.resid`.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' tidy(fit)
#' glance(fit)
#' head(augment(fit))
#' @export
tidy.msgm <- function(x, type = c("links", "inputs", "local", "zones"),
                      conf.int = TRUE, conf.level = 0.95, # nolint: object_name_linter.
                      exponentiate = FALSE, ...) {
  check_tidier_dots(...)
  if (!isFALSE(exponentiate)) {
    abort_argument(exponentiate, "FALSE", "exponentiate", rlang::current_env())
  }
  x <- check_fit(x)
  type <- rlang::arg_match(type)
  check_flag(conf.int)
  check_number(conf.level, 0, 1, open = TRUE)
  table <- switch(type,
    local = stats::setNames(local_graph(x), c("from", "to", "estimate", "lag")),
    zones = stats::setNames(zones(x), c("site", "zone", "estimate")),
    tidy_links(x, type == "inputs", conf.level)
  )
  table[conf.int | !startsWith(names(table), "conf.")]
}

check_tidier_dots <- function(..., call = rlang::caller_env()) {
  usual <- c("conf.int", "conf.level", "effects", "quick", "se_fit", "type.predict")
  unknown <- setdiff(rlang::names2(list(...)), usual)
  if (length(unknown)) cli::cli_abort("Unknown argument{?s} {.val {unknown}}.", call = call)
}

tidy_links <- function(fit, inputs, level) {
  links <- if (inputs) input_links(fit, "zone", level) else listed_links(fit, level = level)
  from <- if (inputs) input_names(fit)[links$input] else fit$labels[links$from]
  to <- fit$labels[if (inputs) links$zone else links$to]
  times <- if (inputs) {
    c("delay", "delay_se", "delay_lower", "delay_upper")
  } else {
    c("travel_time", "travel_se", "travel_lower", "travel_upper")
  }
  data.frame(
    term = sprintf("%s -> %s", id_text(from), id_text(to)), from, to,
    stats::setNames(links[times], c("estimate", "std.error", "conf.low", "conf.high")),
    p.value = links$p_value, weight = links$weight, row.names = NULL
  )
}

#' @rdname tidy.msgm
#' @export
glance.msgm <- function(x, ...) {
  check_tidier_dots(...)
  x <- check_fit(x)
  likelihood <- stats::logLik(x)
  data.frame(
    sites = length(x$data$sites), steps = length(x$data$time), k = x$k, p = x$p, q = x$q,
    drivers = x$drivers, links = nrow(global_graph(x)), local_links = nrow(local_graph(x)),
    logLik = as.double(likelihood), df = attr(likelihood, "df"), AIC = stats::AIC(likelihood),
    BIC = stats::BIC(likelihood), nobs = stats::nobs(x), iterations = nrow(x$trace),
    converged = x$converged
  )
}

#' @rdname tidy.msgm
#' @export
augment.msgm <- function(x, newdata = NULL, h = 1, xreg = NULL, data = NULL, ...) {
  check_tidier_dots(...)
  x <- check_fit(x)
  record <- conform_record(x, newdata %||% data, xreg, copies = 12)
  data <- record$data
  load_methods(data$time)
  value <- as.vector(data$values[data$rows, ])
  forecast <- as.vector(rolling_forecasts(x, record, check_count(h))[data$rows, ])
  site <- rep(seq_along(data$sites), each = length(data$rows))
  data.frame(
    time = data$time[rep(data$rows, length(data$sites))], site = data$sites[site],
    zone = x$labels[site_zones(x)[site]], value, .fitted = forecast, .resid = value - forecast
  )
}
