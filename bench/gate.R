# Times msgm_data() on large tables of each layout.
#   Rscript bench/gate.R [--quick]
source("bench/common.R")
library(msgm)

cells <- if (quick) 1e6 else 1e7

wide_table <- function(sites, time = .POSIXct(1.6e9 + 60 * seq_len(cells / sites), "UTC")) {
  data.frame(time, matrix(round(rnorm(cells, 10), 2), ncol = sites, dimnames = list(
    NULL, paste0("s", seq_len(sites))
  )))
}

long_table <- function(wide) {
  data.frame(
    time = rep(wide$time, ncol(wide) - 1), site = rep(names(wide)[-1], each = nrow(wide)),
    value = unlist(wide[-1], use.names = FALSE)
  )
}

as_text <- function(table) transform(table, time = format(time, "%Y-%m-%dT%H:%M:%S"))

# Each gives the arguments of msgm_data().
cases <- alist(
  "Matrix, 1,000 sites" = list(as.matrix(wide_table(1000)[-1])),
  "Wide, 10 sites" = list(wide_table(10)),
  "Wide, 10 sites, text times" = list(as_text(wide_table(10))),
  "Wide, 10 sites, hourly means" = list(wide_table(10), step = "hour"),
  "Wide, 10,000 sites" = list(wide_table(1e4)),
  "Long, 100 sites" = list(long_table(wide_table(100))),
  "Long, shuffled" = list(long_table(wide_table(100))[sample(cells), ]),
  "Long, text times" = list(long_table(as_text(wide_table(100)))),
  "Long, hourly means" = list(long_table(wide_table(100)), step = "hour"),
  "The aquifer example" = list(aquifer$series, aquifer$sites),
  "1,000 rows of it, text dates" = list(
    transform(aquifer$series[1:1000, ], time = format(as.Date("2020-01-01") + 1:1000))
  )
)

set.seed(1)
seconds <- vapply(cases, function(case) {
  arguments <- eval(case)
  gc()
  time_call(function() do.call(msgm_data, arguments), patience = 0.7)$cpu
}, 0)
print_heading("The data gate")
print_table(
  data.frame(Table = names(cases), `CPU s` = seconds, check.names = FALSE),
  paste("msgm_data() on", figure(cells), "values, but for the last two.")
)
