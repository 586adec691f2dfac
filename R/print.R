# A fit and its summary as text.

#' @rdname summary.msgm
#' @export
print.msgm <- function(x, ...) {
  x <- check_fit(x)
  writeLines(c(
    paste0(
      "<msgm> ", counted(length(x$data$sites), "site"), ", ",
      counted(length(x$data$time), "time"), ", every ", step_label(x$data)
    ),
    paste0(
      counted(x$k, "zone"), ", ", counted(nrow(global_graph(x)), "global link"), " (p = ", x$p,
      "), ", counted(nrow(local_graph(x)), "local link"), " (q = ", x$q, ")",
      if (drivers_matter(x$driver_share)) paste0(", ", counted(x$drivers, "shared driver")),
      if (!is.null(x$inputs)) paste0(", ", counted(ncol(x$inputs$values), "input"))
    ),
    if (!x$converged) convergence_line(FALSE, nrow(x$trace))
  ))
  invisible(x)
}

#' @rdname summary.msgm
#' @export
print.summary.msgm <- function(x, n = 15, ...) {
  if (!identical(n, Inf)) check_count(n)
  writeLines(c(
    "Multi-scale graphical model", "", data_lines(x$data), plan_lines(x$plan),
    zone_lines(x, n), "", link_lines(x, n), input_lines(x, n), "", absorbed_lines(x),
    fault_lines(x$faults),
    field("Fit", c(convergence_line(x$converged, x$iterations), damping_lines(x$damping)))
  ))
  invisible(x)
}

counted <- function(n, noun) {
  paste0(format(n, big.mark = ",", decimal.mark = "."), " ", noun, if (n != 1) "s")
}

percent <- function(share) paste0(short_number(100 * share), "%")

# Each of `texts` as a wrapped paragraph, with the name in the margin of the first.
field <- function(name, texts) {
  lines <- strwrap(texts, max(30, getOption("width") - 10))
  paste0(format(c(name, character(length(lines) - 1)), width = 10), lines)
}

data_lines <- function(data) {
  load_methods(data$span)
  field("Data", c(
    paste0(
      counted(data$sites, "site"), ", ", counted(data$steps, "time"), ", every ", data$step, ", ",
      if (data$missing > 0) paste(percent(data$missing), "missing") else "no gaps"
    ),
    paste(trimws(format(data$span)), collapse = " to "),
    if (length(data$left_out)) {
      paste("Left out, being constant or almost empty:", first_few(data$left_out))
    }
  ))
}

plan_lines <- function(plan) {
  meaning <- c(k = " (zones)", p = " (longest global lag)", q = " (longest local lag)")[plan$choice]
  field("Plan", paste0(
    plan$choice, " = ", plan$value, ifelse(is.na(meaning), "", meaning), ", ",
    ifelse(plan$given, "given", "chosen"),
    ifelse(is.na(plan$reason), ".", paste0(": ", plan$reason))
  ))
}

zone_lines <- function(x, n) {
  sizes <- paste0(x$zones$zone, " (", x$zones$sites, ")")
  field("Zones", c(
    if (x$zoning == "site") {
      "One for each site"
    } else {
      paste("With their numbers of sites:", join_few(utils::head(sizes, n), length(sizes)))
    },
    if (length(x$unzoned)) paste("No zone:", first_few(x$unzoned)),
    if (length(x$twins)) paste("Can't be told apart:", first_few(x$twins, quote = FALSE)),
    if (x$local_links > 0) paste(counted(x$local_links, "local link"), "between sites")
  ))
}

link_lines <- function(x, n) {
  links <- x$links
  heading <- field("Links", paste0(
    if (nrow(links)) nrow(links) else "None", " between zones",
    switch(x$network,
      tree = ", as a forest",
      given = ", as given"
    ),
    if (x$estimator == "paper") " (selected by the penalty)",
    if (x$estimator != "paper") paste0(" (false discovery rate ", percent(x$fdr), ")")
  ))
  unsupported <- sprintf("%s -> %s", id_text(links$from), id_text(links$to))[!links$supported]
  shown <- links[rank(-abs(links$weight), ties.method = "first") <= n, ]
  c(
    heading,
    table_lines(c(
      list(from = shown$from, to = shown$to, weight = sprintf("%.2f", shown$weight)),
      time_cells("travel", shown[c("travel_time", "travel_lower", "travel_upper")], x$unit),
      list(`p-value` = p_value_text(shown$p_value), ` ` = unresolved_marks(shown))
    )),
    if (nrow(shown) < nrow(links)) field("", more_rows(nrow(links) - n, "global_graph()")),
    mark_note(links, "*", "Under one step, which the sampling cannot resolve"),
    mark_note(links, "?", "Not shown to be transport by itself, so of unknown travel time"),
    if (length(unsupported)) {
      field("", paste("The record does not support:", first_few(unsupported, n, quote = FALSE)))
    },
    if (x$shared > 0) {
      field("", paste0(
        "Shared forcing, such as rain, could explain ", counted(x$shared, "further lead"),
        if (is.null(x$inputs)) {
          ". Known inputs as xreg, or faster sampling, may settle them."
        } else {
          "."
        }
      ))
    }
  )
}

# Why each link is not resolved.
unresolved_marks <- function(links) {
  ifelse(links$resolved, "", ifelse(is.finite(links$travel_upper), "*", "?"))
}

mark_note <- function(links, mark, meaning) {
  marked <- sum(unresolved_marks(links) == mark)
  if (marked > 0) field("", paste0(mark, " ", meaning, ": ", counted(marked, "link"), "."))
}

input_lines <- function(x, n) {
  if (is.null(x$inputs)) {
    return(NULL)
  }
  links <- x$site_inputs
  shown <- links[rank(-links$share, ties.method = "first") <= n, ]
  alike <- unique(links$input[links$status == "collinear"])
  idle <- setdiff(x$input_names, links$input)
  c(
    "",
    field("Inputs", paste0(
      counted(length(x$input_names), "input"), ", with ", counted(nrow(links), "link"), " to sites"
    )),
    table_lines(c(
      list(input = shown$input, site = shown$site, gain = sprintf("%.3g", shown$gain)),
      time_cells("delay", shown[c("delay", "delay_lower", "delay_upper")], x$unit),
      list(`p-value` = p_value_text(shown$p_value))
    )),
    if (nrow(shown) < nrow(links)) {
      field("", more_rows(nrow(links) - n, "input_graph(by = \"site\")"))
    },
    if (length(alike)) field("", paste("Can't be told apart:", first_few(alike))),
    if (length(idle)) field("", paste("No effect found:", first_few(idle)))
  )
}

more_rows <- function(n, source) paste0("... and ", n, " weaker: see ", source, ".")

p_value_text <- function(p) replace(sprintf("%.2g", p), which(p < 1e-16), "<1e-16")

# `times` holds estimates, lower and upper limits, in steps.
time_cells <- function(name, times, unit) {
  decimals <- max(0, 1 - floor(log10(unit$size)))
  text <- lapply(times, function(steps) sprintf("%.*f", decimals, steps * unit$size))
  stats::setNames(
    list(text[[1]], sprintf("%s to %s", text[[2]], text[[3]])),
    c(paste0(name, " (", unit$name, ")"), "95% interval")
  )
}

table_lines <- function(columns) {
  if (!length(columns[[1]])) {
    return(NULL)
  }
  cells <- Map(function(name, column) {
    format(c(name, as.character(column)), justify = "right")
  }, names(columns), columns)
  trimws(paste0("  ", do.call(paste, c(unname(cells), sep = "  "))), "right")
}

drivers_matter <- function(shares) any(shares >= 0.01)

absorbed_lines <- function(x) {
  extreme <- mean(x$zones$outlier_share)
  absorbed <- c(
    sprintf("A %s cycle: %s of a site's variance", x$cycles$cycle, percent(x$cycles$share)),
    if (drivers_matter(x$zones$driver_share)) {
      paste0(
        counted(x$drivers, "shared driver"), ": ", percent(mean(x$zones$driver_share)),
        " of a zone's innovations, and at most ", percent(max(x$zones$driver_share))
      )
    },
    if (x$drift > 0) {
      paste(
        "Any slow drift, in the search for links: a moving mean over about",
        short_number(x$unit$size / x$drift), x$unit$name
      )
    },
    if (NROW(x$spikes)) {
      paste(counted(nrow(x$spikes), "spike"), "at", first_few(unique(x$spikes$site)))
    },
    if (x$shut_ins > 0) paste(counted(x$shut_ins, "time"), "at which every site reads 0"),
    if (extreme > 0) paste("Down-weighted extremes:", percent(extreme), "of a zone's innovations")
  )
  field("Absorbed", if (length(absorbed)) absorbed else "No cycle, shared driver, drift or extreme")
}

fault_lines <- function(faults) {
  suspects <- unique(sprintf("%s (%s)", encodeString(faults$site, quote = "\""), faults$kind))
  if (length(suspects)) {
    field("Suspects", paste0(first_few(suspects, quote = FALSE), ": see sensor_faults()."))
  }
}

damping_lines <- function(damping) {
  shrunk <- which(damping < 1)
  sprintf(
    "Some %s weights were shrunk for stability, by up to %s at lag 1", names(shrunk),
    percent(1 - damping[shrunk])
  )
}

convergence_line <- function(converged, iterations, hint = !converged) {
  paste0(
    if (converged) "Converged in " else "Not converged after ", counted(iterations, "iteration"),
    if (hint) ": raise max_iterations in msgm_control()"
  )
}
