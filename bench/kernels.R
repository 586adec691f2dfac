# The rate of the two hot kernels on each vector path, against a loop that never leaves registers.
#   Rscript bench/kernels.R [--quick]
source("bench/common.R")

gigaflops <- function(operations, run) operations / time_call(run, if (quick) 0.2 else 1)$cpu / 1e9

# Each is a product of rows x inner by inner x columns. The shapes are those of a usual fit.
products <- data.frame(
  kernel = rep(c("cross", "product"), each = 3),
  shape = c(
    "sites by sites", "sites by zones", "zone lags by zones",
    "sites from sites", "zones from sites", "zones from zone lags"
  ),
  rows = c(275L, 275L, 360L, 4000L, 4000L, 4000L),
  inner = c(4000L, 4000L, 4000L, 275L, 275L, 360L),
  columns = c(275L, 12L, 12L, 275L, 12L, 12L)
)

product_rate <- function(product, kernels) {
  left <- matrix(rnorm(product$rows * product$inner), product$rows)
  right <- matrix(rnorm(product$inner * product$columns), product$inner)
  if (product$kernel == "cross") left <- t(left)
  kernel <- kernels[[product$kernel]]
  gigaflops(2 * length(left) * product$columns, function() kernel(left, right))
}

product_rates <- function(kernels) {
  vapply(split(products, seq_len(nrow(products))), product_rate, 0, kernels)
}

report_kernels <- function() {
  Rcpp::sourceCpp("bench/peak.cpp")
  paths <- msgm:::cpp_kernel_paths()
  peak <- vapply(paths, function(path) gigaflops(peak_loop(path), function() peak_loop(path)), 0)
  rates <- lapply(stats::setNames(nm = paths), function(path) {
    msgm:::cpp_select_kernels(path)
    product_rates(list(cross = msgm:::cpp_cross, product = msgm:::cpp_product))
  })
  options(matprod = "blas")
  rates[["R's BLAS"]] <- product_rates(list(cross = crossprod, product = `%*%`))
  with_share <- function(rate) sprintf("%s (%.0f%%)", figure(rate), 100 * rate / max(peak))
  print_heading("Vector kernels")
  print_table(
    data.frame(path = paths, "GFlop/s" = with_share(peak), check.names = FALSE),
    "Multiply-adds on registers alone, at each path's width. The highest is the core's peak rate."
  )
  print_table(
    cbind(products, lapply(rates, with_share)),
    "GFlop/s and share of the core's peak rate, for a whole call from R with its result allocated."
  )
}

if (sys.nframe() == 0) report_kernels()
