# What a forecast that is run every day costs on a short and on a long record, and a backtest.
#   Rscript bench/daily.R [--quick]
source("bench/common.R")
library(msgm)

milliseconds <- function(run) 1000 * time_call(run)$cpu

time_day <- function(rows) {
  series <- plain_network(30, 4000, 3)$series[rep_len(1:4000, rows + 1), ]
  series$time <- as.POSIXct("1980-01-01", "UTC") + 3600 * seq_len(rows + 1)
  # The same model at each length.
  fit <- append_data(msgm(series[1:3000, ]), series[3001:rows, ])
  today <- series[rows + 1, ]
  longer <- append_data(fit, today)
  c(
    append = milliseconds(function() append_data(fit, today)),
    predict = milliseconds(function() predict(longer))
  )
}

time_backtest <- function(h, fit, series) {
  whole <- milliseconds(function() backtest(fit, series, h))
  each <- vapply(seq_len(h), function(i) milliseconds(function() fitted(fit, series, i)), 0)
  whole / c(each[h], sum(each))
}

rows <- c(4000, if (quick) 40000 else 400000)
days <- vapply(rows, time_day, c(0, 0))
print_heading("One more row")
print_table(
  data.frame(
    rows = figure(rows), "append_data()" = figure(days[1, ]), "predict()" = figure(days[2, ]),
    check.names = FALSE
  ),
  "CPU milliseconds, for 30 sites."
)

network <- plain_network(275, 4000, 12)
early <- msgm(network$series[1:3200, ], network$coords)
ratios <- vapply(c(1, 10), time_backtest, c(0, 0), early, network$series)
print_heading("Backtests")
print_table(
  data.frame(
    h = c(1, 10), "over fitted() at h" = figure(ratios[1, ]),
    "over fitted() at each step up to h" = figure(ratios[2, ]), check.names = FALSE
  ),
  "275 sites by 4,000 steps, of which 800 are new to the fit. A backtest has all steps up to h."
)
