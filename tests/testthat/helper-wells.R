# What an input adds through a gamma kernel of this mean lag, by direct convolution.
gamma_response <- function(input, mean, shape = 2) {
  kernel <- diff(pgamma(0:length(input), shape, shape / (mean + 0.5)))
  utils::head(stats::convolve(input, rev(kernel), type = "open"), length(input))
}

slow_noise <- function(rows, sd = 0.1, ar = 0.9) {
  c(stats::filter(rnorm(rows, sd = sd), ar, "recursive"))
}

# Daily heads without warm-up: all follow the rain, and `near` a pump too.
draw_wells <- function(rows = 3000, before = 3000) {
  total <- rows + before
  inputs <- data.frame(
    rain = rexp(total) * rbinom(total, 1, 0.3), pump = rep(runif(total), each = 60)[seq_len(total)],
    idle = rnorm(total)
  )
  truth <- data.frame(
    input = c("rain", "rain", "rain", "pump"), site = c("quick", "near", "slow", "near"),
    gain = c(2, 15, 60, -4), delay = c(0.6, 30, 400, 12)
  )
  heads <- sapply(unique(truth$site), function(site) {
    own <- truth[truth$site == site, ]
    parts <- mapply(
      function(input, gain, delay) gain * gamma_response(inputs[[input]], delay), own$input,
      own$gain, own$delay
    )
    100 + rowSums(parts) + slow_noise(total, 0.05)
  })
  timed <- function(values) {
    data.frame(
      time = as.Date("2001-01-01") + seq_len(rows), values[-seq_len(before), ], row.names = NULL
    )
  }
  list(heads = timed(heads), inputs = timed(inputs), truth = truth)
}

# Three producers that share all of two injectors, with a delay under one step.
draw_waterflood <- function(rows = 120, sd = 3) {
  rates <- cbind(
    I1 = rep(runif(rows, 100, 900), each = 3)[1:rows],
    I2 = rep(runif(rows, 100, 900), each = 4)[1:rows]
  )
  gains <- rbind(I1 = c(P1 = 0.7, P2 = 0.3, P3 = 0), I2 = c(0, 0.2, 0.8))
  flows <- apply(
    rates %*% gains, 2, function(flow) stats::filter(0.7 * flow, 0.3, "recursive", init = 2000)
  )
  list(
    flows = `colnames<-`(flows + rnorm(3 * rows, sd = sd), colnames(gains)), rates = rates,
    gains = gains
  )
}

# Skewed series above 0, whose logarithms are autoregressions of this standard deviation.
draw_lognormal <- function(rows = 2000, sites = 3, sd = 1, ar = 0.8) {
  sapply(seq_len(sites), function(site) 50 * exp(slow_noise(rows, sd * sqrt(1 - ar^2), ar)))
}
