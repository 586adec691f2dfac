# Further records, matched to the data of a fit.

conform_data <- function(newdata, data, call = rlang::caller_env()) {
  if (is.null(newdata)) return(data)
  blaming("newdata", call = call, given = usable_settings(newdata, data$settings), {
    has_hours <- isTRUE(step_days(data$step) < 1)
    new <- arrange_like(newdata, data, c(data$settings, has_hours = has_hours))
    new <- in_units(select_sites(new, data$sites, data$settings$named, "site"), data$units)
    kept <- c("coords", "lonlat", "crs", "settings")
    replace(new, kept, data[kept])
  })
}

usable_settings <- function(y, settings) {
  offered <- c(names(y), colnames(y), names(dim(y)))
  is_absent <- function(arg) !isS4(y) && anyNA(match_sites(settings[[arg]], offered))
  settings$named <- NULL
  replace(settings, Filter(is_absent, c("time", "site", "value")), list(NULL))
}

# Passes `y` through the gate with the step of `data`, and those `settings` that can apply to it.
arrange_like <- function(y, data, settings) {
  like <- if (data$step$scale != "row") data
  if (!inherits(y, "msgm_data")) {
    return(arrange_records(y, usable_settings(y, settings), own_places = FALSE, like))
  }
  alike <- identical(y$step, data$step) && identical(attributes(y$time), attributes(data$time))
  if (alike || y$step$scale == "row") return(y)
  present <- unique(y$rows)
  columns <- lapply(seq_along(y$sites), function(j) y$values[present, j])
  record <- new_record(columns, y$sites, y$time[present], units = y$units, limits = y$limits)
  if (!is.null(y$limits)) record$limits$row <- match(y$limits$row, present)
  settings <- list(step = settings$step, na = FALSE, sum = c(settings$sum, y$settings$sum))
  new <- arrange_records(y, settings, own_places = FALSE, like, record)
  new$rows <- new$rows[match(y$rows, present)]
  new$settings$named <- y$settings$named
  new
}

# `new` with the columns `wanted`, NA where it lacks one.
select_sites <- function(new, wanted, wanted_named, noun) {
  position <- if (new$settings$named) match_sites(wanted, new$sites) else NA
  if (all(is.na(position))) {
    refuse_if(
      new$settings$named && wanted_named,
      "It must have at least one {noun} of the fit: {first_few(wanted)}.",
      x = "It has {first_few(new$sites)}."
    )
    refuse_if(
      length(new$sites) != length(wanted),
      "Without names to match, it must have a column for each {noun} of the fit.",
      x = "It has {length(new$sites)} for {length(wanted)}."
    )
    position <- seq_along(wanted)
  }
  extra <- new$sites[!seq_along(new$sites) %in% position]
  if (length(extra)) {
    cli::cli_inform("Ignored {noun}{cli::qty(extra)}{?s} that the fit lacks: {first_few(extra)}.")
  }
  if (!identical(position, seq_along(new$sites))) new$values <- new$values[, position, drop = FALSE]
  new$limits <- new_limits(new$limits$row, match(new$limits$column, position), new$limits$limit)
  new$units <- new$units[position]
  rename_sites(replace(new, "sites", list(new$sites[position])), wanted)
}

# Converts each site of `data` whose unit is known and is not the one in `units`.
in_units <- function(data, units) {
  for (j in which(data$units != units)) {
    rlang::check_installed("units", "to convert new data to the units of the fit.")
    convert <- function(x) {
      x <- units::set_units(x, data$units[j], mode = "standard")
      as.double(units::set_units(x, units[j], mode = "standard"))
    }
    data$values[, j] <- tryCatch(convert(data$values[, j]), error = function(error) {
      refuse("{.val {data$sites[j]}} must be in {.val {units[j]}}, not {.val {data$units[j]}}.")
    })
    own <- which(data$limits$column == j)
    if (length(own)) data$limits$limit[own] <- convert(data$limits$limit[own])
  }
  data$units <- units
  data
}
