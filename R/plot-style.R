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
  "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#332288", "#DDCC77"
)

# Colours repeat past eight groups, so a plot with more must label them directly.
group_colours <- function(n) rep_len(group_palette, n)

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

# One sampling step as a `size` in a unit with a plural `name`: 15 "minutes".
lag_unit <- function(data) {
  label <- step_label(data)
  list(size = as.double(sub(" .*", "", label)), name = sub("^\\S+ (.*?)s?$", "\\1s", label))
}

# Two significant digits, or every digit of the whole part, without exponents.
short_number <- function(x) trimws(formatC(x, digits = 2, format = "fg"))

# Times that ggplot2 can put on an axis.
plot_times <- function(time) if (inherits(time, c("Date", "POSIXct"))) time else as.double(time)

# The caption for a plot that leaves some panels or labels out, or NULL.
shown_note <- function(shown, total, what) {
  if (shown < total) paste0("Showing ", shown, " of ", total, " ", what, ".")
}
