# Saves small fits by the installed msgm, with what it says of them, for test-format.R. Run it once
# for each released format, with that release installed. From the top folder:
#   Rscript tools/save-format.R
library(msgm)
source("tests/testthat/helper-format.R")
set.seed(1)

wells <- aquifer$series[1:400, 1:25]
wells[-1] <- round(wells[-1], 3)
wells[101:120, 2] <- NA
rises <- matrix(stats::filter(rexp(1200)^2, 0.7, "recursive"), 400)
for (gauge in 2:3) rises[-(1:5), gauge] <- rises[-(1:5), gauge] + rises[1:395, gauge - 1]
rises[200:210, 2] <- NA
colnames(rises) <- c("upper", "middle", "lower")
fits <- list(
  zones = msgm(wells, aquifer$sites, q = 2, xreg = aquifer$inputs[1:400, 1:2]),
  river = msgm(round(rises, 3), zones = "site", network = "tree"),
  var = fit_var(round(rises, 3), p = 2)
)
saved <- lapply(fits, function(fit) list(fit = fit, results = results_of(fit)))
saveRDS(saved, sprintf("tests/testthat/fixtures/format-%d.rds", fits$zones$format), compress = "xz")
