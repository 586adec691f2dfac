#' Compare models by block cross-validation
#'
#' Cuts the record into contiguous blocks, fits each candidate without one block at a time, and
#' scores it on that block (Appendix G). The candidates are every combination of `k`, `p`, `q` and
#' `lambda`, and any vector autoregressions asked for.
#'
#' @details
#' Nothing is computed from a held-out block: not the centring, the scaling, the calendar cycles,
#' the starting zones or any automatic size. No lag reaches across its edges, in the fit or in the
#' score.
#'
#' A fold's fit leaves out what forecast errors hardly depend on: the travel times, the last
#' iterations and, if there are no gaps, the noise that sites share. It stops at ten times the
#' `tolerance` of `control`, and under the likelihood after at most `0.001 / tolerance` iterations,
#' which by default is one.
#'
#' The forecast error is the root mean square of the `h`-step errors, each in its site's standard
#' deviation. All candidates are scored on the same cells: the block's observed values after the
#' longest lag of any candidate, or after half the block if that is sooner. The reconstruction error
#' is that of [reconstruct()]. It falls with `k` even on white noise, so only the forecast error
#' decides.
#'
#' A site that is constant or almost empty in one fold is named in a message and left out of that
#' fold. A VAR that is too large for the record or the memory is named too, and its errors are `NA`.
#'
#' @section Cores and clusters:
#' The work follows the current [future::plan()], and each worker receives the data once. After
#' [set.seed()], the results are the same under any plan. Progress is reported through the progressr
#' package.
#'
#' ```
#' future::plan(future::multisession, workers = 4)
#' ```
#'
#' On Slurm, with msgm installed on every node, submit `sbatch --ntasks=10 --wrap "Rscript cv.R"`
#' and start `cv.R` with the line below, which opens a worker for each task of the allocation. The
#' nodes must accept SSH from each other; otherwise use `future.batchtools::batchtools_slurm`.
#'
#' ```
#' future::plan(future::cluster, workers = parallelly::availableWorkers())
#' ```
#'
#' @inheritParams msgm
#' @param k,p,q Vectors of whole numbers to try, as in [msgm()]. `NA` or `NULL` chooses from each
#'   fold's own data.
#' @param ... Further arguments of [msgm()], the same for all candidates: `zones`, `xreg`,
#'   `xreg_links`, `network`, `fdr` and `transform`.
#' @param lambda A named list with a numeric vector to try for any of the weights in [msgm()], such
#'   as `list(lambda2 = c(1, 4, NA))`. `NA` is the automatic weight.
#' @param var_p,var_lambda Numeric vectors: the `p` and `lambda` of the [fit_var()] candidates. By
#'   default there are none, and each `var_p` adds a plain VAR (0) and a group-sparse one with the
#'   automatic weight (`NA`). They do not use `xreg`.
#' @param folds A whole number of blocks, from 2 to 1000.
#' @param h A whole number: how many steps ahead the forecasts are.
#' @param reconstruction `FALSE` to skip the reconstruction error, which is slow for a large VAR.
#' @param refit `FALSE` to skip fitting the winner to the whole record.
#' @return A list of class `msgm_cv`, with `print()`, `summary()` and `plot()` methods:
#' * `results`: a data frame with a row for each candidate. It has its `model` and settings, `NA`
#'   where automatic or without meaning; `forecast_error` and `reconstruction_error`; their
#'   standard errors over the folds, `forecast_se` and `reconstruction_se`; `excess_se`, that of the
#'   forecast error's difference from the winner's; and `parameters`, the mean number of non-zero
#'   lag weights and loadings.
#' * `chosen`: the row with the least forecast error.
#' * `best`: that candidate fitted to the whole record, by [msgm()] or [fit_var()].
#' * `folds`: a data frame with the sizes and errors of each candidate in each fold.
#' @examples
#' cv <- cv_msgm(aquifer$series, aquifer$sites, k = c(2, 4), p = 20, q = 1, var_p = 1, folds = 3)
#' cv
#' plot(cv)
#' @export
cv_msgm <- function(y, coords = NULL, k = NULL, p = NULL, q = NULL, ..., lambda = NULL,
                    var_p = NULL, var_lambda = c(0, NA), folds = 10, h = 1,
                    reconstruction = TRUE, refit = TRUE, control = msgm_control()) {
  call <- rlang::current_env()
  arguments <- passed_arguments(
    list(...), c("zones", "xreg", "network", "fdr", "xreg_links", "transform")
  )
  grid <- candidate_grid(list(k = k, p = p, q = q), lambda, var_p, var_lambda, call)
  settings <- candidate_settings(grid, arguments, call)
  folds <- check_count(folds, min = 2, max = 1000)
  h <- check_count(h)
  check_flag(reconstruction)
  check_flag(refit)
  control <- check_control(control)
  data <- msgm_data(y, coords)
  blocks <- fold_blocks(data, folds, h, grid, call)
  shared <- list(
    data = data, xreg = wishes_of(settings[[1]], arguments$xreg), settings = settings, h = h,
    reconstruction = reconstruction,
    control = replace(control, "progress", FALSE), call = quote(cv_msgm())
  )
  scored <- run_tasks(blocks, score_fold, shared, "Folds", control$progress)
  report_lost_sites(data$sites, lapply(scored, `[[`, "columns"), "folds")
  cv <- new_cv(grid, lapply(scored, `[[`, "scores"), h, call)
  if (refit) {
    cv$best <- refit_candidate(settings[[cv$chosen]], data, arguments$xreg, control)
    cv$best$call <- candidate_call(settings[[cv$chosen]], match.call())
  }
  cv
}

fold_blocks <- function(data, folds, h, grid, call) {
  rows <- observed_span(data)
  each <- 2 * max(grid$q, grid$p[grid$model != "msgm"], 1, na.rm = TRUE) + 2 * h
  if (length(rows) < folds * each) {
    cli::cli_abort(c(
      "{.arg y} must have at least {id_text(folds * each)} time steps for {folds} folds.",
      x = "It has {length(rows)}.", i = "Lower {.arg folds}, {.arg q}, {.arg var_p} or {.arg h}."
    ), call = call)
  }
  cut_blocks(rows, folds)
}

refit_candidate <- function(settings, data, xreg, control) {
  suppressMessages(classes = "msgm_unusable_sites", if (settings$model == "msgm") {
    msgm(
      data, NULL, settings$k, settings$p, settings$q, settings$zones, xreg, settings$network,
      settings$fdr, settings$lambda, control, settings$xreg_links, settings$transform
    )
  } else {
    fit_var(data, settings$p, if (!is.na(settings$lambda)) settings$lambda, control)
  })
}

# The call that fits one candidate to the user's own data, for update().
candidate_call <- function(settings, cv_call) {
  given <- as.list(cv_call)
  chosen <- settings[intersect(c("k", "p", "q", "lambda"), names(settings))]
  chosen <- Filter(function(value) length(value) && !anyNA(value), chosen)
  fitter <- if (settings$model == "msgm") "msgm" else "fit_var"
  kept <- setdiff(intersect(names(given), names(formals(fitter))), c("k", "p", "q", "lambda"))
  as.call(c(as.name(fitter), given[kept], chosen))
}
