# False discoveries, power and interval coverage on simulated networks, beside two peer methods.
#   Rscript bench/networks.R [first seed] [--quick]
# For one network, source this file and call score_network(draw_network(7, tails = "normal")).
source("bench/common.R")

# Each method returns `zone`, a label for each site, and `links` between those labels.
find_by_msgm <- function(network, ...) {
  fit <- suppressMessages(msgm::msgm(network$series, network$coords, ...))
  list(zone = msgm::zones(fit)$zone, links = msgm::global_graph(fit))
}

# The peers take no gaps, so they get linear interpolation.
interpolated <- function(network) {
  vapply(network$series[-1], function(y) {
    approx(seq_along(y), y, seq_along(y), rule = 2)$y
  }, numeric(nrow(network$series)))
}

# The cross-products of a centred VAR, as R'R = X'X and R'`response` = X'Y. Lag 1 comes first, so
# the leading rows serve every shorter VAR.
reduce_var <- function(signals, lags) {
  now <- seq_len(ncol(signals))
  gram <- crossprod(scale(embed(signals, lags + 1)))
  root <- chol(gram[-now, -now])
  list(
    root = root, response = backsolve(root, gram[-now, now], transpose = TRUE),
    squares = diag(gram)[now], rows = nrow(signals) - lags, sender = rep(now, lags)
  )
}

# The generator's longest lag, or as many as leave two rows for each coefficient.
peer_lags <- function(signals) min(longest_lag, nrow(signals) %/% (2 * ncol(signals) + 1))

# F tests of all a sender's lags, given every other zone's, with Benjamini-Hochberg at 0.05.
find_by_granger <- function(network) {
  means <- t(rowsum(t(interpolated(network)), network$zone) / tabulate(network$zone))
  lags <- peer_lags(means)
  var <- reduce_var(means, lags)
  weights <- backsolve(var$root, var$response)
  inverse <- chol2inv(var$root)
  freedom <- var$rows - nrow(weights) - 1
  noise <- (var$squares - colSums(var$response^2)) / freedom
  tests <- do.call(rbind, lapply(seq_len(ncol(means)), function(from) {
    own <- var$sender == from
    ratio <- colSums(weights[own, ] * solve(inverse[own, own], weights[own, ])) / lags / noise
    p <- pf(ratio, lags, freedom, lower.tail = FALSE)
    data.frame(from, to = seq_along(p), p)[-from, ]
  }))
  list(zone = network$zone, links = tests[p.adjust(tests$p, "BH") <= 0.05, ])
}

# The true number of components, and each equation's penalty by BIC.
find_by_varimax <- function(network) {
  values <- scale(interpolated(network))
  k <- network$settings$zones
  axes <- eigen(crossprod(values), symmetric = TRUE)
  loadings <- unclass(varimax(axes$vectors[, 1:k] %*% diag(sqrt(axes$values[1:k])))$loadings)
  scores <- values %*% loadings %*% solve(crossprod(loadings))
  var <- reduce_var(scores, peer_lags(scores))
  links <- do.call(rbind, lapply(seq_len(k), function(to) {
    response <- var$response[, to]
    path <- glmnet::glmnet(var$root, response,
      intercept = FALSE, standardize = FALSE, nlambda = 30, lambda.min.ratio = 0.005, dfmax = 60,
      pmax = length(response)
    )
    squares <- var$squares[to] - sum(response^2) * path$dev.ratio
    best <- which.min(var$rows * log(squares) + log(var$rows) * path$df)
    from <- setdiff(var$sender[path$beta[, best] != 0], to)
    data.frame(from, to = rep(to, length(from)))
  }))
  list(zone = max.col(abs(loadings), "first"), links = links)
}

methods <- list(
  "msgm()" = find_by_msgm, "Granger, true zones" = find_by_granger,
  "varimax and lasso" = find_by_varimax
)

# The found links, each with its `truth`: the true travel time, or NA for a false link. A found zone
# stands for the true zone of most of its sites, and a link found twice is false the second time.
judge_links <- function(found, network) {
  counts <- table(found$zone, network$zone)
  true_zone <- function(label) max.col(counts, "first")[match(label, rownames(counts))]
  links <- found$links
  links[c("from", "to")] <- lapply(links[c("from", "to")], true_zone)
  row <- match(paste(links$from, links$to), paste(network$links$from, network$links$to))
  links$truth <- network$links$travel_time[replace(row, duplicated(row), NA)]
  links
}

# One row of counts. A method that stops with an error has found nothing.
score_network <- function(network, method = find_by_msgm, ...) {
  force(network)
  set.seed(network$settings$seed)
  nothing <- list(zone = network$zone * 0, links = network$links[0, ], failed = TRUE)
  seconds <- system.time(gcFirst = FALSE, {
    found <- tryCatch(method(network, ...), error = function(error) {
      message("Seed ", network$settings$seed, ": ", conditionMessage(error))
      nothing
    })
  })[["user.self"]]
  links <- judge_links(found, network)
  real <- links[!is.na(links$truth), ]
  timed <- function(value) if (is.null(real$travel_lower)) NA else value
  data.frame(
    utils::modifyList(network$settings, list(sites = length(network$zone))),
    zones_found = nlevels(factor(found$zone)), links = nrow(network$links), true = nrow(real),
    false = nrow(links) - nrow(real),
    covered = timed(sum(real$travel_lower <= real$truth & real$truth <= real$travel_upper)),
    error = timed(median(real$travel_time - real$truth)),
    width = timed(median(real$travel_upper - real$travel_lower)),
    failed = isTRUE(found$failed), seconds
  )
}

score_seeds <- function(seeds, chosen = methods) {
  do.call(rbind, lapply(seeds, function(seed) {
    rows <- lapply(chosen, score_network, network = draw_network(seed))
    data.frame(method = names(chosen), do.call(rbind, rows))
  }))
}

# The false discovery rate is the mean over networks of the false share, which is 0 without finds.
rates <- function(scores) {
  share <- scores$false / pmax(scores$true + scores$false, 1)
  fixed <- function(x) if (is.na(x)) NA else sprintf("%.3f", x)
  data.frame(
    networks = nrow(scores), FDR = fixed(mean(share)),
    s.e. = fixed(sd(share) / sqrt(nrow(scores))),
    power = fixed(sum(scores$true) / sum(scores$links)),
    coverage = fixed(sum(scores$covered, na.rm = TRUE) / sum(scores$true[!is.na(scores$covered)])),
    "right zone count" = fixed(mean(scores$zones_found == scores$zones)),
    failed = sum(scores$failed), check.names = FALSE
  )
}

rates_by <- function(scores, column) {
  groups <- split(scores, scores[[column]])
  cbind(stats::setNames(data.frame(names(groups)), column), do.call(rbind, lapply(groups, rates)))
}

print_by_kind <- function(scores, column) {
  each <- lapply(split(scores, scores$method), rates_by, column)
  peers <- lapply(each[-1], function(rows) sub(" / NA", "", paste(rows$FDR, "/", rows$power)))
  print_table(
    cbind(each[[1]][c(column, "networks", "FDR", "power", "coverage", "right zone count")], peers),
    paste0("By ", column, ": msgm(), then each peer's FDR / power.")
  )
}

report_networks <- function(scores) {
  scores$method <- factor(scores$method, names(methods))
  print_heading(sprintf("Simulated networks, seeds %d to %d", min(scores$seed), max(scores$seed)))
  print_table(rates_by(scores, "method"), paste(
    "FDR is the mean share of false links in a network's reported graph. Power is the share of all",
    "true links found, and coverage the share of those whose 95% interval holds the true travel",
    "time. msgm() has its default settings. Both peers know the number of zones and the longest",
    "lag. The lasso has no error control: a link is any weight that BIC keeps."
  ))
  own <- scores[scores$method == "msgm()", ]
  rate <- rates(own)$FDR
  cat(sprintf(
    "\nAt fdr = 0.05 the measured rate is %s, which %s the target of at most 0.08.\n",
    rate, if (as.double(rate) <= 0.08) "meets" else "misses"
  ))
  for (column in c("forcing", "tails", "graph", "kernel", "gaps", "structure")) {
    print_by_kind(scores, column)
  }
  shown <- c(names(network_settings(1)), "zones_found", "links", "true", "false")
  print_table(utils::head(own[order(-own$false), shown], 10), "The most false links from msgm().")
}

if (sys.nframe() == 0) {
  first <- as.integer(c(setdiff(commandArgs(trailingOnly = TRUE), "--quick"), 1)[1])
  report_networks(score_seeds(seq(first, length.out = if (quick) 36 else 216)))
}
