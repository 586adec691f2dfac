# The look that all plots share. Colours are from Okabe and Ito's and Paul Tol's colour-blind safe
# sets.

#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot

# What every plot() method does.
draw <- function(x, ...) {
  drawing <- autoplot(x, ...)
  print(drawing)
  invisible(drawing)
}

plot_colours <- c(
  ink = "grey15", muted = "grey55", faint = "grey85", main = "#0072B2", light = "#56B4E9",
  accent = "#D55E00"
)

group_palette <- c(
  "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#332288", "#DDCC77", "#882255",
  "#99DD55", "#663300", "#AA88FF"
)

# All different. Past the palette, hues are a golden angle apart, at three lightnesses in turn.
group_colours <- function(n) {
  more <- seq_len(max(n - length(group_palette), 0))
  c(group_palette, grDevices::hcl(137.5 * more, 55, c(40, 80, 60)[more %% 3 + 1]))[seq_len(n)]
}

theme_msgm <- function() {
  ggplot2::theme_minimal(base_size = 11) + ggplot2::theme(
    panel.grid.minor = ggplot2::element_blank(),
    panel.grid.major = ggplot2::element_line(colour = "grey93", linewidth = 0.3),
    plot.background = ggplot2::element_rect(fill = "white", colour = NA),
    plot.title.position = "plot", plot.caption.position = "plot",
    plot.subtitle = ggplot2::element_text(colour = "grey35", size = ggplot2::rel(0.85)),
    plot.caption = ggplot2::element_text(colour = "grey35", hjust = 0),
    strip.text = ggplot2::element_text(hjust = 0),
    legend.position = "bottom"
  )
}

# A factor in order of first appearance, so that panels and legends keep the user's order.
in_order <- function(x) factor(x, unique(x))

# One sampling step as a `size` in a unit with a plural `name`: 15 "minutes". The unit suits lags of
# about so many `steps`, so for 100 of those it is 0.25 "hours".
lag_unit <- function(data, steps = 1) {
  label <- step_label(data)
  size <- as.double(chartr(getOption("OutDec"), ".", sub(" .*", "", label)))
  name <- sub("^\\S+ (.*?)s?$", "\\1s", label)
  seconds <- c(seconds = 1, minutes = 60, hours = 3600, days = 86400)
  if (!name %in% names(seconds)) {
    return(list(size = size, name = name))
  }
  typical <- stats::median(steps, na.rm = TRUE) * size * seconds[[name]]
  best <- max(match(name, names(seconds)), which(typical >= c(0, 2, 2, 3) * seconds))
  list(size = size * seconds[[name]] / seconds[[best]], name = names(seconds)[best])
}

# Each in its own unit: "45 min", "25 h".
duration_text <- function(steps, data) {
  vapply(steps, function(steps) {
    unit <- lag_unit(data, steps)
    short <- c(seconds = "s", minutes = "min", hours = "h", days = "d")[unit$name]
    number <- short_number(steps * unit$size)
    paste(
      number,
      if (!is.na(short)) short else if (number == "1") sub("s$", "", unit$name) else unit$name
    )
  }, "")
}

# Two significant digits, or every digit of the whole part, without exponents.
short_number <- function(x) trimws(formatC(x, digits = 2, format = "fg"))

# Times that ggplot2 can put on an axis.
plot_times <- function(time) if (inherits(time, c("Date", "POSIXct"))) time else as.double(time)

# The caption for a plot that leaves some panels or labels out, or NULL.
shown_note <- function(shown, total, what) {
  if (shown < total) paste0("Showing ", shown, " of ", total, " ", what, ".")
}
