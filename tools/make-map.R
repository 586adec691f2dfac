# Redraws the README's map with the installed msgm. From the top folder:
#   Rscript tools/make-map.R
library(msgm)
set.seed(1)
map <- autoplot(msgm(aquifer$series, aquifer$sites))
ggplot2::ggsave("man/figures/map.png", map, width = 6, height = 4, dpi = 100, bg = "white")
