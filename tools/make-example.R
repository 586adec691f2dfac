# Rewrites data/aquifer.rda with the installed msgm. From the top folder:
#   Rscript tools/make-example.R

# This seed gives a fork and a confluence, and links that plain regressions can detect.
set.seed(22)
records <- msgm::simulate_transport("basins", steps = 1500, wells = 60, basins = 5)

as_logged <- function(table) {
  data.frame(time = as.Date("2020-01-01") + table$time - 1, signif(table[-1], 4))
}
aquifer <- list(
  series = as_logged(records$series),
  sites = records$sites,
  inputs = as_logged(records$inputs),
  zones = records$zones[c("site", "zone")],
  links = cbind(records$links[c("from", "to")], round(records$links[-(1:2)], 2))
)
save(aquifer, file = "data/aquifer.rda", compress = "xz")
