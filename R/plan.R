# The fit's plan for the user: a row for each size and mode, with the reason for it.

plan_table <- function(fit, k_reason, core, whole) {
  paper <- fit$control$estimator == "paper"
  least_squares <- is_least_squares(fit$settings, fit$control)
  p_reason <- sprintf(
    "An eighth of the record, and at most %d. %s", core$longest,
    if (paper) "Every kernel has all these lags." else "It bounds the search, and no more."
  )
  drivers_reason <- if (least_squares) {
    "Least squares has none."
  } else if (core$observed) {
    "What observed zones share is their correlated noise."
  } else {
    "The factors of the zones' innovations that are beyond chance."
  }
  rbind(
    size_plan(fit, c(k_reason %||% NA, p_reason, "Further lags add little by Akaike's criterion.")),
    plan_row("drivers", fit$drivers, !is.null(fit$control$drivers), drivers_reason),
    plan_row(
      "signals", if (core$observed) "observed" else "hidden", FALSE,
      if (core$observed) "Each zone is one site." else "The sites show them through noise."
    ),
    plan_row(
      "objective",
      if (least_squares) paste("least squares at lambda0", id_text(core$lambda0)) else "likelihood",
      least_squares, "It estimates a variance for each site and zone."
    ),
    plan_row("links", if (paper) "by penalty" else "by tests", paper, "They state an error rate."),
    transform_plan(fit),
    if (!is.null(fit$inputs)) network_plan(whole)
  )
}

transform_plan <- function(fit) {
  readings <- fit$scaling$readings
  reason <- if (fit$control$estimator == "paper") {
    "The paper has none."
  } else if (!is.null(fit$inputs)) {
    "Gains are in the data's units."
  } else if (!any(readings$bounded)) {
    "No site is seen to be bounded by 0."
  } else {
    paste0("By the skew of the ", counted(sum(readings$bounded), "site"), " that 0 bounds.")
  }
  plan_row("transform", readings$transform, !is.null(fit$settings$transform), reason)
}

network_plan <- function(whole) {
  plan_row(
    "network", if (whole) "in the whole record" else "in what the inputs leave", FALSE,
    if (whole) {
      "The inputs leave little but sensor noise."
    } else {
      "Their lead is then not taken for a link."
    }
  )
}

plan_row <- function(choice, value, given, reason) {
  reason <- ifelse(given, NA_character_, reason)
  data.frame(choice, value = as.character(value), given, reason)
}

size_plan <- function(fit, reasons) {
  sizes <- c("k", "p", "q")
  given <- !vapply(sizes, function(size) is.null(fit$settings[[size]]), NA, USE.NAMES = FALSE)
  given[1] <- given[1] || fit$zoning != "found"
  plan_row(sizes, unlist(fit[sizes]), given, reasons)
}
