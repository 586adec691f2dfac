# Further records, matched to the data of a fit.

conform_data <- function(newdata, data, call = rlang::caller_env()) {
  if (is.null(newdata)) {
    return(data)
  }
  blaming("newdata", call = call, {
    new <- arrange_like(newdata, data, data$settings)
    new$values <- select_series(new, data$sites, data$settings$named, "site")
    kept <- c("sites", "coords", "lonlat", "crs", "settings")
    new[kept] <- data[kept]
    new
  })
}

# Passes `y` through the gate with the step of `data`, and those `settings` that can apply to it.
arrange_like <- function(y, data, settings) {
  if (inherits(y, "msgm_data")) {
    alike <- identical(y$step, data$step) && identical(attributes(y$time), attributes(data$time))
    if (alike || y$step$scale == "row") {
      return(y)
    }
    named <- y$settings$named
    rows <- y$rows
    y <- arrange_like(y$values[unique(rows), , drop = FALSE], data, list(
      time = y$time[unique(rows)], step = settings$step, na = FALSE
    ))
    y$rows <- y$rows[match(rows, unique(rows))]
    y$settings$named <- named
    return(y)
  }
  settings$named <- NULL
  offered <- c(names(y), colnames(y), if (inherits(y, "stars")) names(dim(y)))
  for (arg in if (!isS4(y)) c("time", "site", "value")) {
    if (rlang::is_string(settings[[arg]]) && is.na(match_sites(settings[[arg]], offered))) {
      settings[arg] <- list(NULL)
    }
  }
  arrange_records(y, settings, own_places = FALSE, like = if (data$step$scale != "row") data)
}

# The values of `new` as the columns `wanted`, NA where it lacks one.
select_series <- function(new, wanted, wanted_named, noun) {
  position <- if (new$settings$named) match_sites(wanted, new$sites) else NA
  if (all(is.na(position))) {
    if (new$settings$named && wanted_named) {
      refuse(
        "It must have at least one {noun} of the fit: {first_few(wanted)}.",
        x = "It has {first_few(new$sites)}."
      )
    }
    if (length(new$sites) != length(wanted)) {
      refuse(
        "Without names to match, it must have a column for each {noun} of the fit.",
        x = "It has {length(new$sites)} for {length(wanted)}."
      )
    }
    position <- seq_along(wanted)
  }
  extra <- new$sites[!seq_along(new$sites) %in% position]
  if (length(extra)) {
    cli::cli_inform("Ignored {noun}{cli::qty(extra)}{?s} that the fit lacks: {first_few(extra)}.")
  }
  if (!identical(position, seq_along(new$sites))) new$values <- new$values[, position, drop = FALSE]
  rename_sites(replace(new, "sites", list(new$sites[position])), wanted)$values
}
