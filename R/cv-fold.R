# One fold of a cross-validation: every candidate, fitted without a block and scored on it.

# Leaves the relative error right to a few thousandths.
fold_tolerance <- 0.1

score_fold <- function(block, shared) {
  record <- partial_record(shared, block)
  is_rival <- vapply(shared$settings, function(settings) settings$model != "msgm", NA)
  plain <- if (any(is_rival)) partial_record(replace(shared, "xreg", NULL), block)
  # The block as a record of its own, and the sites' sizes in the other rows.
  held <- list(
    data = data_rows(shared$data, block), columns = record$scaling$columns,
    sizes = record$magnitudes[, 2]
  )
  scores <- vector("list", length(shared$settings))
  last <- NULL
  for (i in seq_along(scores)) {
    settings <- shared$settings[[i]]
    if (is_rival[i]) {
      fit <- fit_rival(plain, settings, shared)
    } else {
      last <- fit_candidate(record, settings, last, shared)
      fit <- last$fit
    }
    scores[[i]] <- score_candidate(fit, held, block, shared$h, shared$reconstruction)
  }
  list(columns = held$columns, scores = tabulate_fold(scores, held, shared$h))
}

# `last` is NULL, or what this returned for the previous candidate.
fit_candidate <- function(record, settings, last, shared) {
  if (is.null(settings$zones) && isTRUE(settings$k <= length(shared$data$sites))) {
    settings$k <- min(settings$k, ncol(record$z))
  }
  before <- last$fit$settings
  same_zones <- !is.null(last) && identical(before$k, settings$k)
  zoning <- if (same_zones) {
    last$zoning
  } else {
    choose_zoning(record, settings$k, settings$zones, shared$control, call = shared$call)
  }
  # Forecast errors settle long before the objective does: under the likelihood, in one iteration.
  control <- shared$control
  enough <- if (is_least_squares(settings, control)) Inf else ceiling(1e-3 / control$tolerance)
  control$max_iterations <- min(control$max_iterations, enough)
  control$tolerance <- 10 * control$tolerance
  fit <- fit_record(record, zoning, settings, control, shared$call, trial = TRUE)
  fit$converged <- fit$converged || control$max_iterations == enough
  list(zoning = zoning, fit = fit)
}

# NULL for a VAR that is too large.
fit_rival <- function(record, settings, shared) {
  skip <- function(why) {
    function(refusal) {
      cli::cli_inform("Skipped the {settings$model} with p = {settings$p}: it needs more {why}.")
      NULL
    }
  }
  tryCatch(
    fit_var_record(record, settings$p, settings$lambda, shared$control, shared$call),
    msgm_too_short = skip("time steps"), msgm_memory = skip("memory")
  )
}

# `squares` has the sum of squared forecast errors in each of the block's rows.
score_candidate <- function(fit, held, block, h, reconstruction) {
  if (is.null(fit)) {
    return(list(squares = NA, reach = 0, sizes = data.frame(
      k = NA, p = NA, q = NA, parameters = NA, converged = NA, reconstruction_error = NA
    )))
  }
  fit$data <- held$data
  if (!is.null(fit$inputs)) {
    fit$inputs[c("time", "lead")] <- list(held$data$time, fit$inputs$lead + block[1] - 1)
  }
  record <- conform_record(fit)
  forecasts <- rolling_forecasts(fit, record, h)
  rebuilt <- if (reconstruction) {
    cpp_reconstruct(fit$model, record$z, record$x, fold_tolerance, 2000L)
  }
  relative <- if (isTRUE(rebuilt$converged)) relative_error(record$z, rebuilt$sites) else NA
  errors <- t((held$data$values - forecasts)[, held$columns, drop = FALSE]) / held$sizes
  finite <- all(is.finite(colSums(forecasts)[held$columns]))
  squares <- if (finite) colSums(errors^2, na.rm = TRUE) else NA
  list(squares = squares, reach = model_reach(fit$model), sizes = data.frame(
    k = fit[["k"]] %||% NA, p = fit[["p"]], q = fit[["q"]] %||% NA,
    parameters = count_weights(fit$model), converged = fit$converged %||% TRUE,
    reconstruction_error = relative
  ))
}

tabulate_fold <- function(scores, held, h) {
  table <- do.call(rbind, lapply(scores, `[[`, "sizes"))
  rows <- length(held$data$time)
  warm_up <- min(max(vapply(scores, `[[`, 0, "reach")), rows %/% 2)
  scored <- seq(warm_up + h, rows)
  table$cells <- sum(!is.na(held$data$values[scored, held$columns]))
  squares <- vapply(scores, function(score) sum(score$squares[scored]), 0)
  table$forecast_error <- sqrt(squares / table$cells)
  cbind(candidate = seq_along(scores), table)
}
