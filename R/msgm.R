#' Fit a multi-scale graphical model
#'
#' Finds which sites form zones, which zone feeds which and how long transport takes. The same fit
#' forecasts and fills gaps.
#'
#' @details
#' Each site is transformed if it is skewed, and loses its response to any known inputs, its mean
#' and its calendar cycles. What is left, at unit variance, follows
#'
#' ```
#' x[t] = sum_p A[p] x[t-p] + u[t]              zones: convection, long lags
#' y[t] = sum_q B[q] y[t-q] + Z x[t] + v[t]     sites: diffusion, short lags
#' ```
#'
#' for sites `y` and zone signals `x`. A shared driver is a zone without sites.
#' The fit plans its sizes, finds the zones, tests the links and measures their travel times, and
#' then trains the model that forecasts by penalised EM.
#' `vignette("method", package = "msgm")` has the details and the assumptions.
#'
#' A site that is constant or has under 3 values is named in a message and left without a zone. A
#' spike is named too, and counts as the reading before it. A non-detect, such as `"<0.01"`, is
#' fitted as a value below that limit. The fit draws no random numbers. It is plain R data, so
#' [saveRDS()] keeps it.
#'
#' @param y The records: a data frame or matrix with a column for each site, or anything else that
#'   [msgm_data()] takes.
#' @param coords A data frame with `site` and either `x`, `y` or `lon`, `lat`, anything else that
#'   [msgm_data()] takes, or `NULL`.
#' @param k,p,q Whole numbers: the number of zones (at most 500), the longest global lag (at most
#'   1000) and the longest local lag (at most 100), in sampling steps. `NULL` chooses from the data.
#' @param zones Known zones: a data frame with `site` and `zone`, as [zones()] returns, or a vector
#'   named by site, with `NA` for none; or `"site"` for one zone a site. A vector without names
#'   follows the sites of `y`, not the rows of `coords`. `NULL` finds the zones.
#' @param xreg Known inputs over time, such as injection rates or rain: a table like `y`, or `NULL`.
#'   Its gaps are filled, and rows before those of `y` are used. [msgm_data()] can give it positions
#'   for the map, or sum it to a coarser step. See [input_graph()].
#' @param network A string or a data frame. `"any"` searches all pairs of zones. `"tree"` makes
#'   every zone drain into at most one other, without cycles, as rivers do. A data frame of `from`
#'   and `to` gives the links that you know, between zones or, with `zones = "site"`, between sites.
#'   Just those are fitted, and [global_graph()] says which of them the record supports. A tree, and
#'   given links without a cycle, allow transport within one step.
#' @param fdr A number between 0 and 1: the expected share of false links among those reported. In a
#'   tree or a given network it is that among the `supported` links.
#' @param lambda A named numeric vector with any of the objective's weights in place of the
#'   automatic ones: `lambda1` on the shape of global kernels, `lambda2` on local links and
#'   `lambda3` on loadings. `lambda0`, the weight of the zones' squares against the sites', fixes
#'   the variances and trains by the paper's least squares, without drivers.
#' @param control A list made by [msgm_control()].
#' @param xreg_links A data frame with a row for each `input` and `site` that it may act on, and
#'   optionally the `sign` of its gain: 1, -1 or `NA`. `NULL` selects among all pairs at `fdr`.
#' @param transform A string, `"none"`, `"sqrt"` or `"log"`, or `NULL` to choose by the skew of the
#'   sites that are bounded by 0; with `xreg` that is `"none"`. Zeros are allowed. Results come back
#'   in the data's units, and zones, links and travel times are found without it.
#' @return A list of class `msgm`. Read it with [zones()], [global_graph()], [local_graph()],
#'   [latent_states()], [coef()][coef.msgm()] and [summary()][summary.msgm()]. Its `converged` is a
#'   flag, and its `trace` has the objective at each iteration.
#' @references Janoos, F., Denli, H. and Subrahmanya, N. (2014). Multi-scale graphical models for
#'   spatio-temporal processes. *Advances in Neural Information Processing Systems* 27.
#' @examples
#' fit <- msgm(aquifer$series, aquifer$sites)
#' summary(fit)
#' @export
msgm <- function(y, coords = NULL, k = NULL, p = NULL, q = NULL, zones = NULL, xreg = NULL,
                 network = c("any", "tree"), fdr = 0.05, lambda = NULL, control = msgm_control(),
                 xreg_links = NULL, transform = NULL) {
  call <- rlang::current_env()
  settings <- fit_settings(
    k, p, q, zones, check_network(network), fdr, lambda, xreg_links, transform
  )
  if (is.null(xreg) && !is.null(xreg_links)) cli::cli_abort("{.arg xreg_links} needs {.arg xreg}.")
  control <- check_control(control)
  data <- msgm_data(y, coords)
  check_length(length(data$time), settings)
  check_memory(8 * length(data$values) * (1 + 2 * anyNA(data$values)), "The fit")
  fit_data <- function(data) {
    record <- prepare_record(data, wishes_of(settings, xreg), control, call = call)
    report_aliases(record$aliases, colnames(record$inputs$values))
    zoning <- choose_zoning(record, settings$k, zones, control, call = call)
    fit_record(record, zoning, settings, control, call)
  }
  fit <- fit_data(data)
  if (NROW(data$limits)) fit <- refit_nondetects(fit, fit_data)
  fit$routes <- fit_routes(fit)
  report_spikes(fit$spikes, "If they are real, use {.code msgm_control(spikes = FALSE)}.")
  fit$call <- match.call()
  report_twins(fit)
  if (!fit$converged) {
    cli::cli_warn(c(
      "The fit has not converged in {control$max_iterations} iterations.",
      i = "Raise {.arg max_iterations} in {.fn msgm_control}."
    ), class = "msgm_not_converged")
  }
  fit
}

fit_settings <- function(k = NULL, p = NULL, q = NULL, zones = NULL, network = "any", fdr = 0.05,
                         lambda = NULL, xreg_links = NULL, transform = NULL,
                         call = rlang::caller_env()) {
  list(
    k = check_count(k, max = most_zones, null = TRUE, call = call),
    p = check_count(p, max = 1000, null = TRUE, call = call),
    q = check_count(q, min = 0, max = 100, null = TRUE, call = call),
    # A copy, as data.table changes its columns in place.
    zones = rlang::duplicate(zones), network = rlang::duplicate(network),
    fdr = check_number(fdr, 0, 1, open = TRUE, call = call),
    lambda = check_lambda(lambda, call), xreg_links = check_xreg_links(xreg_links, call),
    transform = check_transform(transform, call)
  )
}

# What prepare_record() needs.
wishes_of <- function(settings, xreg) {
  list(
    xreg = xreg, xreg_links = settings$xreg_links, fdr = settings$fdr,
    transform = settings$transform
  )
}

check_lambda <- function(lambda, call) {
  lambda <- unlist(lambda)
  known <- paste0("lambda", 0:3)
  valid <- is.numeric(lambda) && rlang::is_dictionaryish(lambda) && all(names(lambda) %in% known) &&
    all(is.finite(lambda) & (lambda > 0 | lambda == 0 & names(lambda) != "lambda0"))
  if (!is.null(lambda) && !valid) {
    cli::cli_abort(c(
      "{.arg lambda} must be finite numbers named from {.val {known}}.",
      i = "{.val lambda0} must be above 0 and the rest at least 0, as in {.code c(lambda0 = 0.3)}."
    ), call = call)
  }
  lambda
}

check_length <- function(rows, settings, what = "time steps", call = rlang::caller_env()) {
  lags <- c(p = settings$p %||% 1L, q = settings$q %||% 1L)
  needed <- 2 * sum(lags) + 6
  if (rows < needed) {
    cli::cli_abort(c(
      "{.arg y} must have at least {needed} {what} for p = {lags[['p']]} and q = {lags[['q']]}.",
      x = "It has {rows}."
    ), call = call)
  }
}

most_zones <- 500

twin_pairs <- function(fit) {
  second <- which(!is.na(fit$twin))
  names <- encodeString(id_text(fit$labels), quote = "\"")
  sprintf("%s and %s", names[fit$twin[second]], names[second])
}

report_twins <- function(fit) {
  if (any(!is.na(fit$twin))) {
    cli::cli_inform(c(
      "These zones can't be told apart: {first_few(twin_pairs(fit), quote = FALSE)}.",
      i = "The links from each pair are given to its first."
    ), class = "msgm_twins")
  }
}
