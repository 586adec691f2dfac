# The bundled aquifer, with its sites in reverse order and a constant one among them. Fitted once.
shown_series <- function() {
  series <- msgm::aquifer$series[c(1, 61:2)]
  series$w30 <- 1
  series
}

shown_fit <- local({
  fit <- NULL
  function() {
    if (is.null(fit)) {
      fit <<- withr::with_seed(1, suppressMessages(
        msgm(shown_series(), msgm::aquifer$sites, p = 30, control = msgm_control(drivers = 1))
      ))
    }
    fit
  }
})

# Gauges along a river, every 15 minutes, each `delays` steps below the one before.
river_records <- function(delays = c(4, 6), steps = 1500, seed = 1) {
  withr::local_seed(seed)
  flow <- matrix(stats::rnorm(steps * (length(delays) + 1)), steps)
  for (gauge in seq_along(delays)) {
    upstream <- c(numeric(delays[gauge]), flow[, gauge])[seq_len(steps)]
    flow[, gauge + 1] <- 0.8 * upstream + 0.6 * flow[, gauge + 1]
  }
  colnames(flow) <- c("weir {x}", "a^2 + b", "mouth", "sea")[seq_len(ncol(flow))]
  time <- as.POSIXct("2024-01-01", "UTC") + 900 * seq_len(steps)
  data.frame(time, flow, check.names = FALSE)
}

river_fit <- function(coords = NULL, records = river_records()) {
  msgm(records, coords, p = 10, zones = "site", network = "tree")
}

# What a plot draws with one kind of geom, all its layers together.
drawn <- function(plot, geom, columns) {
  layers <- which(vapply(plot$layers, function(layer) inherits(layer$geom, geom), NA))
  parts <- Filter(nrow, ggplot2::ggplot_build(plot)$data[layers])
  do.call(rbind, lapply(parts, `[`, columns))
}

expect_renders <- function(plot) {
  withr::local_pdf(NULL)
  testthat::expect_silent(print(plot))
}
