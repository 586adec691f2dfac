# The candidates of a cross-validation: a row each, with NA for what is automatic or has no meaning.

most_candidates <- 10000

candidate_grid <- function(sizes, lambda, var_p, var_lambda, call) {
  weights <- as.list(lambda)
  if (!rlang::is_dictionaryish(weights) || !all(names(weights) %in% paste0("lambda", 0:3))) {
    abort_argument(lambda, "a list named from lambda0 to lambda3", "lambda", call)
  }
  axes <- c(sizes, weights, list(var_p = var_p, var_lambda = var_lambda))
  axes <- Map(grid_axis, axes, names(axes), list(call))
  own <- !startsWith(names(axes), "var_")
  candidates <- prod(lengths(axes[own])) + prod(lengths(axes[!own])) * !is.null(var_p)
  if (candidates > most_candidates) {
    cli::cli_abort(
      "There must be at most {id_text(most_candidates)} candidates, not {id_text(candidates)}.",
      call = call
    )
  }
  # Neighbouring rows share k and q, so that each can start from the last.
  fastest_first <- c(rev(names(weights)), "p", "q", "k")
  grid <- data.frame(model = "msgm", expand.grid(axes[fastest_first])[names(axes)[own]])
  if (is.null(var_p)) {
    return(grid)
  }
  rivals <- expand.grid(p = axes$var_p, var_lambda = axes$var_lambda)
  rivals$model <- ifelse(rivals$var_lambda %in% 0, "VAR", "sparse VAR")
  grid$var_lambda <- NA_real_
  rivals[setdiff(names(grid), names(rivals))] <- NA_real_
  rbind(grid, rivals)
}

grid_axis <- function(values, arg, call) {
  if (!is.null(values) && (!length(values) || !is.numeric(values) && !all(is.na(values)))) {
    abort_argument(values, "numbers to try, with NA for the automatic one", arg, call)
  }
  unique(as.double(values %||% NA))
}

candidate_settings <- function(grid, arguments, call) {
  arguments$xreg <- NULL
  lapply(seq_len(nrow(grid)), function(i) {
    row <- as.list(grid[i, ])
    if (row$model != "msgm") {
      if (!is.na(row$var_lambda)) check_number(row$var_lambda, 0, arg = "var_lambda", call = call)
      p <- check_count(row$p, max = 1000, arg = "var_p", call = call)
      return(list(model = row$model, p = p, lambda = row$var_lambda))
    }
    row <- row[!is.na(row)]
    sizes <- row[names(row) %in% c("k", "p", "q")]
    weights <- list(lambda = row[startsWith(names(row), "lambda")], call = call)
    c(do.call(fit_settings, c(sizes, weights, arguments)), model = "msgm")
  })
}
