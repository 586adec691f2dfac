# Time and peak memory beside other packages, each in its own process on one thread.
#   Rscript bench/peers.R [--quick]
source("bench/common.R")

# Smoothing --------------------------------------------------------------------------------------

# The fit's smoothing problem at its smallest: the zones' recursion, and the sites collapsed to one
# observation a zone, with `information` Z' R^-1 Z and `evidence` Z' R^-1 (y - B y) at each step.
smoothing_problem <- function(fit, series) {
  model <- coef(fit)
  y <- scale(as.matrix(series[-1]), model$centre, model$scale)
  rest <- y
  for (term in split(model$B, seq_len(nrow(model$B)))) {
    lagged <- c(numeric(term$lag), utils::head(y[, term$from], nrow(y) - term$lag))
    rest[, term$to] <- rest[, term$to] - term$weight * lagged
  }
  weighted <- model$Z / model$site_variance
  list(
    kernels = model$A, variance = model$zone_variance, information = crossprod(model$Z, weighted),
    evidence = rest %*% weighted
  )
}

# Each contestant takes the case, prepares its input and returns the call to time.
smooth_by_msgm <- function(case) function() msgm::latent_states(case$fit, newdata = case$series)

smooth_by_cholmod <- function(case, reorder) {
  problem <- case$problem
  steps <- nrow(problem$evidence)
  k <- ncol(problem$evidence)
  terms <- which(problem$kernels != 0, arr.ind = TRUE)
  start <- rep(k * (seq_len(steps) - 1), each = nrow(terms))
  from <- start + terms[, 2] - k * terms[, 3]
  recursion <- Matrix::sparseMatrix(
    (start + terms[, 1])[from > 0], from[from > 0],
    x = rep(problem$kernels[terms], steps)[from > 0], dims = rep(k * steps, 2)
  )
  innovations <- (Matrix::Diagonal(k * steps) - recursion) / rep(sqrt(problem$variance), steps)
  observed <- Matrix::kronecker(Matrix::Diagonal(steps), Matrix::drop0(problem$information))
  precision <- Matrix::forceSymmetric(Matrix::crossprod(innovations) + observed)
  function() {
    precision@factors <- list()
    factor <- Matrix::Cholesky(precision, perm = reorder, super = TRUE)
    matrix(as.vector(Matrix::solve(factor, c(t(problem$evidence)))), steps, byrow = TRUE)
  }
}

# Antithetic draws average to the smoothed mean exactly. That is KFAS's quickest route to it: KFS()
# also works out the state's covariances at every step, 4 GB an array at the full size.
smooth_by_kfas <- function(case) {
  problem <- case$problem
  k <- ncol(problem$evidence)
  size <- k * dim(problem$kernels)[3]
  root <- chol(problem$information)
  observed <- t(backsolve(root, t(problem$evidence), transpose = TRUE))
  SSMcustom <- KFAS::SSMcustom # nolint: object_name_linter.
  model <- KFAS::SSModel(observed ~ -1 + SSMcustom(
    Z = root %*% diag(1, k, size), T = rbind(matrix(problem$kernels, k), diag(1, size - k, size)),
    R = diag(1, size, k), Q = diag(problem$variance), P1 = diag(size), P1inf = diag(0, size)
  ), H = diag(k))
  function() {
    draws <- KFAS::simulateSSM(model, "signals", antithetics = TRUE)
    t(backsolve(root, t(rowMeans(draws, dims = 2))))
  }
}

# Fitting ----------------------------------------------------------------------------------------

lasso_penalty <- 0.02
standardised <- function(case) scale(as.matrix(case$series[-1]))

fit_by_msgm <- function(case, ...) function() msgm::msgm(case$series, case$coords, ...)

fit_by_var <- function(case, lambda = NULL) {
  function() msgm::fit_var(case$series, p = longest_lag, lambda = lambda)
}

fit_by_glmnet <- function(case) {
  now <- seq_along(case$zone)
  rows <- embed(standardised(case), 4)
  past <- rows[, -now]
  function() {
    for (i in now) glmnet::glmnet(past, rows[, i], lambda = lasso_penalty, standardize = FALSE)
  }
}

fit_by_dfms <- function(case) {
  values <- standardised(case)
  function() {
    suppressMessages(dfms::DFM(values, max(case$zone), p = 3, em.method = "DGR", min.iter = 1))
  }
}

fit_by_bigvar <- function(case) {
  values <- standardised(case)
  function() BigVAR::BigVAR.fit(values, 3, "Basic", lambda = lasso_penalty * nrow(values))
}

# The race ---------------------------------------------------------------------------------------

run_contestant <- function(path, package, contestant, settings) {
  if (!requireNamespace(package, quietly = TRUE)) {
    return(list(problem = paste("could not be installed on R", getRversion())))
  }
  set.seed(1)
  run <- do.call(contestant, c(list(readRDS(path)), settings))
  timing <- time_call(run)
  value <- timing$value
  list(
    cpu = timing$cpu, version = format(utils::packageVersion(package)),
    states = if (is.matrix(value)) value, lambda = if (inherits(value, "msgm_var")) value$lambda
  )
}

# The first result is the one that the others are compared with.
race_table <- function(results) {
  seconds <- field(results, "cpu")
  data.frame(
    method = names(results), version = field(results, "version"), "CPU s" = seconds,
    "times the first row" = seconds / seconds[1], "peak MB" = field(results, "peak"),
    note = field(results, "problem"), check.names = FALSE
  )
}

report_smoothing <- function(enter) {
  results <- list(
    "latent_states()" = enter("msgm", "smooth_by_msgm"),
    "CHOLMOD, band order" = enter("Matrix", "smooth_by_cholmod", reorder = FALSE),
    "CHOLMOD, fill-reducing order" = enter("Matrix", "smooth_by_cholmod", reorder = TRUE),
    "KFAS" = enter("KFAS", "smooth_by_kfas")
  )
  agreement <- vapply(results, function(result) {
    if (is.null(result$states)) NA else min(diag(cor(result$states, results[[1]]$states)))
  }, 0)
  print_table(cbind(race_table(results), agreement = round(agreement, 3)), paste(
    "Smoothing one fitted model at 30 lags. latent_states() starts from the user's table. The",
    "peers get the sites already collapsed to one series a zone, and CHOLMOD its assembled matrix,",
    "free of charge. All give means only. Agreement is the lowest correlation of a zone's signal",
    "with the first row's."
  ))
}

report_fitting <- function(enter, k) {
  results <- list(
    "msgm(), 30 lags, sizes given" = enter("msgm", "fit_by_msgm", k = k, p = longest_lag, q = 2),
    "msgm(), defaults" = enter("msgm", "fit_by_msgm"),
    "glmnet, 3 lags" = enter("glmnet", "fit_by_glmnet"),
    "dfms, 3 lags" = enter("dfms", "fit_by_dfms"),
    "BigVAR, 3 lags" = enter("BigVAR", "fit_by_bigvar"),
    "fit_var(), 30 lags, choosing its penalty" = enter("msgm", "fit_by_var")
  )
  chosen <- results[[length(results)]]$lambda
  results[["fit_var(), 30 lags, that penalty given"]] <- enter("msgm", "fit_by_var", chosen)
  print_table(race_table(results), paste(
    "Fitting. glmnet and BigVAR solve one lasso VAR at one given penalty, with no path and no",
    "cross-validation. dfms has the true number of factors and its EM for records without gaps,",
    "and may stop as soon as it converges."
  ))
}

report_peers <- function(sites, steps, k) {
  case <- plain_network(sites, steps, k)
  control <- msgm::msgm_control(drivers = 0, cycles = FALSE)
  case$fit <- msgm::msgm(case$series, case$coords, k, p = longest_lag, q = 2, control = control)
  case$problem <- smoothing_problem(case$fit, case$series)
  path <- tempfile()
  saveRDS(case, path, compress = FALSE)
  enter <- function(library, contestant, ...) {
    in_fresh_process("bench/peers.R", "run_contestant", path, library, contestant, list(...))
  }
  print_heading(sprintf("Peers on %d sites by %d steps with %d zones", sites, steps, k))
  cat("Peak memory is the whole process's, with R, the packages and the data.\n")
  report_smoothing(enter)
  report_fitting(enter, k)
}

if (sys.nframe() == 0) {
  if (quick) report_peers(60, 1000, 4) else report_peers(275, 4000, 12)
}
