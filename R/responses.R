# The sites' responses to known inputs. src/core/responses/response.h has their equation.
#
# A fit's `responses` has a list for each of the data's sites. Its `input`, `mean`, `shape`, `dead`,
# `gain` and `p_value` have a value for each gamma kernel. `start`, `covariance`, `persistence` and
# any `soil` are as in the core.

fit_inputs <- function(xreg, data, call) {
  inputs <- input_table(xreg, data, reach = 2 * length(data$time), call = call)
  names <- colnames(inputs$values)
  check_memory(8 * 7 * length(inputs$values), "The fit", "Fewer inputs need less.", call)
  summary <- cpp_summarise_sites(inputs$values, 1L)
  gaps <- colSums(is.na(utils::tail(inputs$values, length(data$time), keepnums = FALSE)))
  unseen <- names[length(data$time) - gaps < 3]
  if (length(unseen)) {
    cli::cli_abort(c(
      "{.arg xreg} must have at least 3 values of each input at the times of {.arg y}.",
      x = "It has fewer of {first_few(unseen)}."
    ), call = call)
  }
  report_input_gaps(gaps)
  if (any(summary$scale == 0)) {
    cli::cli_inform("Constant inputs can have no effect: {first_few(names[summary$scale == 0])}.")
  }
  inputs[c("centre", "scale")] <- summary[c("centre", "scale")]
  inputs$persistence <- unname(apply(inputs$values, 2, cpp_persistence))
  inputs
}

check_xreg_links <- function(links, call = rlang::caller_env()) {
  if (is.null(links)) {
    return(NULL)
  }
  if (!is.data.frame(links) || !all(c("input", "site") %in% names(links))) {
    abort_argument(links, "a data frame with columns input and site", "xreg_links", call)
  }
  sign <- links[["sign"]] %||% rep(NA, nrow(links))
  wrong <- is.na(links$input) | is.na(links$site) | !sign %in% c(1, -1, NA)
  links <- data.frame(input = id_text(links$input), site = id_text(links$site))
  links$sign <- c(1, -1, 0)[match(sign, c(1, -1, NA))]
  wrong <- wrong | duplicated(links[1:2]) & !duplicated(links)
  if (any(wrong)) {
    cli::cli_abort(c(
      "Each row of {.arg xreg_links} must have an input, a site and one sign: 1, -1 or NA.",
      x = "Not {which_rows(which(wrong))}."
    ), call = call)
  }
  links$sign[links$sign == 0] <- NA
  unique(links)
}

# Input x site: the sign that a gain must have, 0 for either, and NA where the input may not act.
permitted_signs <- function(links, inputs, sites, conserve, call) {
  names <- colnames(inputs$values)
  signs <- matrix(if (is.null(links)) 0 else NA_real_, length(names), length(sites))
  positions <- function(given, known, noun) {
    position <- match_sites(unique(given), known)[match(given, unique(given))]
    if (anyNA(position)) {
      cli::cli_abort(c(
        "{.arg xreg_links} must name the fit's {noun}, which are {first_few(known)}.",
        x = "It has {first_few(unique(given[is.na(position)]))}."
      ), call = call)
    }
    position
  }
  if (NROW(links)) {
    cells <- cbind(positions(links$input, names, "inputs"), positions(links$site, sites, "sites"))
    signs[cells] <- replace(links$sign, is.na(links$sign), 0)
  }
  if (conserve && any(signs < 0, na.rm = TRUE)) {
    cli::cli_abort(
      "{.arg xreg_links} can't have a sign of -1 with {.code conserve = TRUE}.", call = call
    )
  }
  signs[inputs$scale == 0, ] <- NA
  if (conserve) 0 * signs + 1 else signs
}

# Adds the `inputs`, the `responses` of `values` to them, and the `input_links` between sites.
add_responses <- function(record, values, wishes, control, call) {
  data <- record$data
  inputs <- fit_inputs(wishes$xreg, data, call)
  filled <- fill_inputs(inputs$values, inputs)
  signs <- permitted_signs(wishes$xreg_links, inputs, data$sites, control$conserve, call)
  signs[, -record$scaling$columns] <- NA
  options <- c(control, selects = is.null(wishes$xreg_links), fdr = wishes$fdr)
  waves <- wave_basis(record$scaling$waves$frequency, data)
  record$responses <- cpp_fit_responses(values, waves, filled, inputs$centre, signs, options)
  inputs$origin <- list(time = data$time[1], lead = inputs$lead, values = data$values[1, ])
  record$inputs <- inputs
  record$aliases <- find_aliases(record$responses, filled, inputs, signs)
  record$forcing <- list(values = filled, lead = inputs$lead, responses = record$responses)
  record
}

# The inputs of a record as its effects need them: `values` without gaps, their `lead`, and the
# `responses`, which keep their start only if the inputs begin where the fit's did.
conform_forcing <- function(fit, data, xreg, extra, call = rlang::caller_env()) {
  inputs <- fit$inputs
  if (is.null(inputs)) {
    if (!is.null(xreg)) {
      cli::cli_abort("{.arg xreg} must be NULL, as the fit has no inputs.", call = call)
    }
    return(NULL)
  }
  table <- input_table(xreg, data, extra, inputs, response_reach(fit), call)
  check_inputs_cover(table, data, inputs, call)
  responses <- fit$responses
  if (!is.null(responses) && !starts_at_origin(table, data, inputs$origin)) {
    responses <- lapply(responses, replace, "start", list(double()))
  }
  list(values = fill_inputs(table$values, inputs), lead = table$lead, responses = responses)
}

# A record without times has only its first row to show that it is the fit's.
starts_at_origin <- function(table, data, origin) {
  is_dated(origin$time) == is_dated(data$time) &&
    isTRUE(steps_after(data$time[1], origin$time, data$step) == origin$lead - table$lead) &&
    (data$step$scale != "row" || table$lead > 0 || identical(data$values[1, ], origin$values))
}

response_reach <- function(fit) {
  max(0, vapply(fit$responses, cpp_response_reach, 0, fit$inputs$centre))
}

# What the inputs add to each of the data's sites, in every row after the lead; or NULL.
input_effects <- function(forcing, inputs) {
  if (!is.null(forcing$responses)) do.call(cbind, part_effects(forcing, inputs, apart = FALSE))
}

part_effects <- function(forcing, inputs, apart = TRUE) {
  cpp_effects(
    forcing$responses, forcing$values, inputs$centre, forcing$lead + 1L, nrow(forcing$values), apart
  )
}

# Only in fits of formats 1 and 2 do the inputs drive the zones.
zone_drive <- function(forcing, inputs, rows) {
  if (is.null(forcing) || !is.null(forcing$responses)) {
    return(matrix(0, rows, 0))
  }
  t((t(forcing$values) - inputs$centre) / inputs$scale)
}

# For each site, the sets of inputs that it may have and that can't be told apart: one that it does
# not use is, to within a thousandth of its variance, a sum of some that it does.
find_aliases <- function(responses, values, inputs, signs) {
  scaled <- t((t(values) - inputs$centre) / pmax(inputs$scale, 1e-300))
  used <- sort(unique(unlist(lapply(responses, `[[`, "input"))))
  products <- cpp_cross(scaled, scaled[, used, drop = FALSE])
  squares <- colSums(scaled^2)
  lapply(seq_along(responses), function(site) {
    own <- unique(responses[[site]]$input)
    others <- setdiff(which(!is.na(signs[, site])), own)
    if (!length(own) || !length(others)) {
      return(list())
    }
    shared <- t(products[others, match(own, used), drop = FALSE])
    slopes <- qr.coef(qr(products[own, match(own, used), drop = FALSE], tol = 1e-12), shared)
    aliased <- which(colSums(slopes * shared, na.rm = TRUE) > (1 - 1e-3) * squares[others])
    lapply(aliased, function(j) sort(c(others[j], own[which(slopes[, j]^2 > 1e-3)])))
  })
}

# Whether the inputs leave little but sensor noise at a quarter of the sites. Then the links can
# only be seen in what the inputs brought. `left` is what they leave, in each site's own scale.
inputs_explain_all <- function(left) {
  lasting <- colMeans(left[-1, , drop = FALSE] * left[-nrow(left), , drop = FALSE], na.rm = TRUE)
  isTRUE(stats::quantile(lasting, 0.25, na.rm = TRUE) < 0.05)
}

# A model trained on the whole record takes the inputs for noise. This scales the noise of its zones
# and that of its sites to the most likely ones for `z`, which is what the inputs leave.
quieten_model <- function(model, z, threads) {
  z <- utils::tail(z, 1000, keepnums = FALSE)
  cells <- max(sum(!is.na(z)), 1)
  scaled <- function(zones, sites) {
    replace(
      model, c("zone_noise", "site_noise"), list(zones * model$zone_noise, sites * model$site_noise)
    )
  }
  # The deviance is a determinant plus squares, which grow fourfold if the record is doubled.
  profile <- function(log_ratio) {
    deviance <- function(z) cpp_deviance(scaled(exp(log_ratio), 1), z, z[, 0], threads)[1]
    once <- deviance(z)
    squares <- max((deviance(2 * z) - once) / 3, 1e-8 * cells)
    structure(once - squares + cells * log(squares), size = squares / cells)
  }
  log_ratio <- stats::optimize(profile, c(-8, 0), tol = 0.5)$minimum
  size <- attr(profile(log_ratio), "size")
  scaled(size * exp(log_ratio), size)
}

# Whether inputs that are never below 0 supply a site's whole mean, as injectors do a producer's.
# It then falls to 0 without them, and no further.
fed_by_inputs <- function(responses, inputs, means) {
  rates <- apply(inputs$values, 2, min, na.rm = TRUE) >= 0
  supplied <- vapply(responses, function(response) {
    sum((response$gain * inputs$centre[response$input])[rates[response$input]])
  }, 0)
  (supplied > means / 2) %in% TRUE
}
