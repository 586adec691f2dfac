# The time of a fit with known inputs, against the wells, the inputs and the kernels' length.
#   Rscript bench/inputs.R [--quick]
source("bench/common.R")
library(msgm)

# Each well follows two of the inputs through two reservoirs, with this mean `delay` together.
draw_wells <- function(wells = 14, inputs = 10, delay = 30, steps = if (quick) 2000 else 9000) {
  set.seed(1)
  rates <- matrix(rexp(steps * inputs) * rbinom(steps * inputs, 1, 0.3), steps)
  heads <- replicate(wells, {
    stays <- 1 / (1 + 2 / (delay * runif(1, 0.5, 1.5)))
    inflow <- (rates[, sample(inputs, 2)] - 0.3) %*% c(1, -1)
    c(scale(persist(persist(inflow, stays), stays))) + persist(rnorm(steps, sd = 0.1), 0.95)
  })
  list(heads = heads, rates = rates)
}

usual <- plain_network(275, 4000, 12)
unit <- time_call(function() msgm(usual$series, usual$coords))$cpu
cases <- list(
  "14 wells, 10 inputs, a delay of 30" = list(), "140 wells" = list(wells = 140),
  "100 inputs" = list(inputs = 100), "1,000 inputs" = list(inputs = 1000),
  "A delay of 300" = list(delay = 300)
)
timings <- lapply(cases, function(case) {
  wells <- do.call(draw_wells, case)
  time_call(function() msgm(wells$heads, xreg = wells$rates))
})
seconds <- field(timings, "cpu")
links <- vapply(
  timings,
  function(timing) nrow(input_graph(timing$value, by = "site")) / length(timing$value$data$sites), 0
)

print_heading("Fits with inputs")
print_table(
  data.frame(
    record = names(cases), "over the first" = figure(seconds / seconds[1]),
    "usual fits" = figure(seconds / unit),
    "links a well" = figure(links), check.names = FALSE
  ),
  "CPU time. A usual fit is one of 275 sites by 4,000 steps. Each well has two true links."
)
