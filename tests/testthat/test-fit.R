spectral_radius <- function(terms, size) {
  lags <- max(terms$lag)
  now <- solve(diag(size) - lag_matrix(terms, 0, size))
  top <- now %*% do.call(cbind, lapply(seq_len(lags), lag_matrix, terms = terms, to = size))
  max(Mod(eigen(rbind(top, diag(1, size * (lags - 1), size * lags)), only.values = TRUE)$values))
}

test_that("known zones, links and parameters are recovered over several seeds", {
  for (seed in 1:4) {
    set.seed(seed)
    truth <- draw_network(chain, rows = 4000)
    fit <- msgm(truth$y, k = 4, p = 20, q = 1, fdr = 0.01)
    found <- zones(fit)$zone[!duplicated(truth$zone)]
    expect_equal(zones(fit)$zone, found[truth$zone])
    links <- global_graph(fit)
    links <- links[order(match(links$from, found)), ]
    expect_equal(match(c(links$from, links$to), found), c(chain$from, chain$to))
    # The receiving zone's own lag of 0.5 holds the signal for one more step.
    expect_lt(max(abs(links$travel_time - (chain$lag + 1))), 0.8)
    expect_lt(max(abs(links$mu - chain$lag)), 1)

    sizes <- apply(truth$x, 2, sd)
    expect_equal(links$weight, 0.4 * sizes[1:2] / sizes[2:3], tolerance = 0.2)
    parts <- coef(fit)
    expect_lt(max(abs(diag(parts$A[, , "1"]) - 0.5)), 0.08)
    expect_lt(max(abs(parts$B$weight[parts$B$from == parts$B$to] - 0.3)), 0.08)
    loading <- unname(zones(fit)$loading * parts$scale)
    expect_equal(loading, truth$loading * sizes[truth$zone], tolerance = 0.05)
    expect_equal(unname(parts$site_variance * parts$scale^2), rep(0.25, 24), tolerance = 0.06)
    expect_gt(min(diag(cor(latent_states(fit)[, found], truth$x))), 0.96)
    expect_true(fit$converged)
  }
})

test_that("a true local link is found, and few others", {
  set.seed(5)
  truth <- draw_network(rows = 3000)
  truth$y[-1, "s02"] <- truth$y[-1, "s02"] + 0.2 * truth$y[-3000, "s01"]
  links <- local_graph(fit_network(truth, q = 1))
  expect_equal(unlist(links[which.max(links$weight), 1:2]), c(from = "s01", to = "s02"))
  expect_lt(nrow(links), 5)
})

test_that("a zone's long memory is not taken for links between its sites", {
  set.seed(6)
  signals <- replicate(2, stats::filter(rnorm(4000), c(0.3, 0.6), "recursive"))
  y <- signals[, rep(1:2, 8)] + rnorm(4000 * 16, sd = 1.5)
  expect_lt(nrow(local_graph(msgm(y, q = 2))), 5)
})

test_that("the objective never rises, in least squares and in the likelihood", {
  lambdas <- list(c(lambda0 = 0.3), c(lambda0 = 2, lambda1 = 20, lambda2 = 1, lambda3 = 5), NULL)
  control <- msgm_control(tolerance = 1e-9, max_iterations = 15)
  for (seed in 1:6) {
    set.seed(seed)
    truth <- draw_network(chain, rows = 500, mixing = 0.2)
    lambda <- lambdas[[seed %% 3 + 1]]
    fit <- suppressWarnings(msgm(truth$y, k = 4, p = 15, q = 2, lambda = lambda, control = control))
    objective <- fit$trace$objective
    expect_gt(length(objective), 3)
    expect_lte(max(diff(objective)), 1e-4 * abs(objective[1]))
    expect_identical(all(fit$model$site_noise == 1), !is.null(lambda))
  }
})

test_that("Theorem 3: for disjoint zones a diagonal local graph gives the same x-step", {
  set.seed(6)
  zone <- c(1, 1, 1, 2, 2)
  full <- random_model(sites = 5, zones = 2, q = 2)
  full$loadings <- full$loadings * outer(zone, 1:2, "==")
  full$local <- subset_terms(full$local, zone[full$local$from] == zone[full$local$to])
  share <- rowSums(full$loadings) / full$site_noise
  diagonal <- full
  diagonal$local <- list(from = rep(1:5, 2), to = rep(1:5, 2), lag = rep(1:2, each = 5))
  diagonal$local$weight <- c(sapply(1:2, function(lag) {
    share %*% lag_matrix(full$local, lag, 5) / share
  }))
  y <- random_values(60, 5)
  signals <- function(model) cpp_smooth(model, y, matrix(0, 60, 0), FALSE, 1L)$zones
  expect_true(any(full$local$from != full$local$to))
  expect_close(signals(diagonal), signals(full))
})

test_that("kernel sums keep their bounds, and loadings their ball", {
  set.seed(7)
  truth <- draw_network(chain)
  for (bounds in list(c(0, 1), c(-0.05, 0.2))) {
    fit <- fit_network(truth, control = msgm_control(bounds = bounds))
    parts <- coef(fit)
    sums <- rowSums(parts$A, dims = 2)
    expect_true(all(sums >= bounds[1] - 1e-8 & sums <= bounds[2] + 1e-8))
    expect_lte(max(global_graph(fit)$weight), bounds[2] + 1e-8)
    expect_lte(max(rowSums(parts$Z^2)), 1 + 1e-9)
  }
  expect_equal(max(sums), 0.2, tolerance = 1e-6)
})

test_that("a border site loads on both zones, and a noise site on none", {
  set.seed(8)
  truth <- draw_network(zones = 3)
  border <- truth$y[, 1] + 0.7 * truth$y[, 7] + rnorm(1500, sd = 0.5)
  y <- cbind(truth$y, border, noise = rnorm(1500))
  fit <- msgm(y, k = 3)
  memberships <- rowSums(coef(fit)$Z != 0)
  expect_equal(memberships[c("s03", "border", "noise")], c(s03 = 1, border = 2, noise = 0))
  expect_equal(zones(fit)$zone[19:20], c(1, NA))
})

test_that("a fit of growing series is stable", {
  set.seed(9)
  explosive <- list(
    draw_network(chain, rows = 400, own = 1.01), draw_network(rows = 400, local = 1.01)
  )
  for (network in explosive) {
    model <- msgm(network$y, k = 4, p = 8)$model
    expect_lt(spectral_radius(model$local, 24), 1)
    expect_lt(spectral_radius(model$global, ncol(model$loadings)), 1)
  }
})

test_that("a fit says when it has not converged", {
  set.seed(10)
  control <- msgm_control(tolerance = 0, max_iterations = 4)
  expect_warning(fit <- fit_network(draw_network(chain), control = control), "not converged")
  expect_false(fit$converged)
  expect_equal(link_names(global_graph(fit)), link_names(chain))
})

test_that("gaps, outages and separate campaigns leave the links in place", {
  set.seed(11)
  truth <- draw_network(chain, rows = 3000)
  truth$y[runif(length(truth$y)) < 0.15] <- NA
  truth$y[1:700, truth$zone == 2] <- NA
  truth$y[1500:1700, ] <- NA
  truth$y[-seq(1, 3000, 7), 1] <- NA
  fit <- fit_network(truth)
  expect_equal(link_names(global_graph(fit)), link_names(chain))
  expect_lt(max(abs(global_graph(fit)$travel_time - (chain$lag + 1))), 1)
  parts <- coef(fit)
  expect_equal(median(parts$site_variance * parts$scale^2), 0.25, tolerance = 0.15)
})

test_that("the default longest lag covers a slow link", {
  set.seed(12)
  late <- c(numeric(70), rnorm(3000))
  truth <- draw_network(zones = 2, rows = 3000, forcing = cbind(late[-(1:70)], 0.5 * late[1:3000]))
  fit <- fit_network(truth)
  expect_gt(fit$p, 70)
  expect_equal(global_graph(fit)$mu, 70, tolerance = 0.01)
})

test_that("a seed reproduces a fit at any number of threads, and a later fork works", {
  fit_with <- function(threads) {
    set.seed(13)
    series <- aquifer$series
    series[-1][matrix(runif(nrow(series) * (ncol(series) - 1)) < 0.02, nrow(series))] <- NA
    fit <- msgm(series, aquifer$sites, control = msgm_control(threads = threads))
    fit[c("model", "links", "trace")]
  }
  one <- fit_with(1)
  expect_identical(fit_with(2), one)
  skip_on_os("windows")
  forked <- parallel::mcparallel(fit_with(2))
  expect_identical(parallel::mccollect(forked, wait = FALSE, timeout = 120)[[1]], one)
})

test_that("an interrupt stops a threaded fit", {
  skip_on_os("windows")
  skip_if_not_installed("callr")
  session <- callr::r_bg(function() {
    control <- msgm::msgm_control(tolerance = 0, max_iterations = 1e6, threads = 2)
    y <- matrix(rnorm(4e5), ncol = 200)
    tryCatch({
      cat("fitting\n")
      repeat suppressWarnings(msgm::msgm(y, k = 40, p = 20, control = control))
    }, interrupt = function(condition) "interrupted")
  })
  withr::defer(session$kill())
  while (session$is_alive() && !length(session$read_output_lines())) session$poll_io(1000)
  Sys.sleep(0.5)
  session$interrupt()
  session$wait(60000)
  expect_identical(session$get_result(), "interrupted")
})

test_that("zones split far too finely still forecast as well as the right ones", {
  error <- function(k) {
    set.seed(14)
    fit <- msgm(aquifer$series[1:1200, ], aquifer$sites, k = k)
    errors <- residuals(fit, newdata = aquifer$series)[-(1:1200), ]
    sqrt(mean((t(errors) / coef(fit)$scale)^2))
  }
  expect_lt(max(error(12), error(25)) / error(5), 1.05)
})
