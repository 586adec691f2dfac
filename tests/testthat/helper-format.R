# What a saved fit must still say in every later version.
results_of <- function(fit) {
  future <- if (!is.null(fit$inputs)) matrix(1, 3, ncol(fit$inputs$values))
  rows <- c(1:10, 101:110, 201:210)
  filled <- impute_gaps(fit, se = TRUE)
  ahead <- if (is.null(future)) predict(fit, h = 3) else predict(fit, h = 3, xreg = future)
  shared <- list(
    ahead = ahead[c("estimate", "lower", "upper", "se")], fitted = fitted(fit, h = 2)[rows, ],
    filled = filled[rows, ], se = attr(filled, "se")[rows, ], coef = coef(fit)
  )
  if (inherits(fit, "msgm_var")) {
    return(shared)
  }
  c(shared, list(
    zones = zones(fit), links = global_graph(fit), dropped = global_graph(fit, dropped = TRUE),
    inputs = input_graph(fit), local = local_graph(fit), glance = glance(fit),
    signals = latent_states(fit)[rows, ], sizes = summary(fit)$sizes
  ))
}
