# One fold of a cross-validation: every candidate, fitted without a block and scored on it.

# Leaves the relative error right to a few thousandths.
fold_tolerance <- 1e-2

score_fold <- function(block, shared) {
  record <- partial_record(shared, block)
  held <- held_out_block(record, block)
  scores <- vector("list", length(shared$settings))
  last <- NULL
  for (i in seq_along(scores)) {
    settings <- shared$settings[[i]]
    if (settings$model == "msgm") {
      last <- fit_candidate(record, settings, last, shared)
      fit <- last$fit
    } else {
      fit <- fit_rival(record, settings, shared)
    }
    scores[[i]] <- score_candidate(fit, held, shared$h, shared$reconstruction)
  }
  list(columns = record$scaling$columns, scores = tabulate_fold(scores, held, shared$h))
}

# The block in the scale of the other rows.
held_out_block <- function(record, block) {
  scaling <- record$scaling
  waves <- wave_basis(scaling$waves$frequency, record$data)[block, , drop = FALSE]
  inputs <- record$inputs
  list(
    z = cpp_standardise(record$data$values[block, , drop = FALSE], scaling, waves, 1L),
    x = standardise_inputs(inputs$values[block, , drop = FALSE], inputs, length(block)),
    centre = scaling$centre
  )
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
  # Forecast errors settle long before the likelihood does.
  control <- shared$control
  control$tolerance <- 10 * control$tolerance
  fit <- fit_record(record, zoning, settings, control, shared$call)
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

# `squares` has the sum of squared forecast errors in each of the block's rows from the hth.
score_candidate <- function(fit, held, h, reconstruction) {
  if (is.null(fit)) {
    return(list(squares = NA, reach = 0, sizes = data.frame(
      k = NA, p = NA, q = NA, parameters = NA, converged = NA, reconstruction_error = NA
    )))
  }
  rows <- nrow(held$z)
  z <- held$z
  # A plain VAR has its own level.
  shift <- (held$centre - fit$scaling$centre) / fit$scaling$scale
  if (any(shift != 0)) z <- z + rep(shift, each = rows)
  forecasts <- cpp_forecast(fit$model, z, held$x, 0L, rows - h, h, h, FALSE, fit$control$threads)
  rebuilt <- if (reconstruction) cpp_reconstruct(fit$model, z, held$x, fold_tolerance, 2000L)
  relative <- if (isTRUE(rebuilt$converged)) relative_error(held$z, z - rebuilt$sites) else NA
  errors <- (if (h > 1) z[h:rows, , drop = FALSE] else z) - c(forecasts$means)
  squares <- if (all(is.finite(forecasts$means))) rowSums(errors^2, na.rm = TRUE) else NA
  list(squares = squares, reach = model_reach(fit$model), sizes = data.frame(
    k = fit[["k"]] %||% NA, p = fit[["p"]], q = fit[["q"]] %||% NA,
    parameters = count_weights(fit$model), converged = fit$converged %||% TRUE,
    reconstruction_error = relative
  ))
}

tabulate_fold <- function(scores, held, h) {
  table <- do.call(rbind, lapply(scores, `[[`, "sizes"))
  rows <- nrow(held$z)
  warm_up <- min(max(vapply(scores, `[[`, 0, "reach")), rows %/% 2)
  scored <- seq(warm_up + h, rows)
  table$cells <- sum(!is.na(held$z[scored, ]))
  squares <- vapply(scores, function(score) sum(score$squares[scored - h + 1]), 0)
  table$forecast_error <- sqrt(squares / table$cells)
  cbind(candidate = seq_along(scores), table)
}
