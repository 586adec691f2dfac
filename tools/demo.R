# Installs msgm, fits the bundled example and draws its map. From the top folder:
#   Rscript tools/demo.R
source("tools/install.R")
install_msgm()

library(msgm)
set.seed(1)
fit <- msgm(aquifer$series, aquifer$sites)
print(summary(fit))

map <- "aquifer-map.png"
ggplot2::ggsave(map, plot(fit), width = 8, height = 5.5, dpi = 150, bg = "white")
cat("\nThe map is in ", normalizePath(map), "\n", sep = "")
