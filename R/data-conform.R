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
    return(rearrange_like(y, data, settings$step))
  }
  settings$named <- NULL
  offered <- c(names(y), colnames(y), names(dim(y)))
  is_absent <- function(name) !is.null(name) && !isS4(y) && is.na(match_sites(name, offered))
  absent <- Filter(function(arg) is_absent(settings[[arg]]), c("time", "site", "value"))
  settings[absent] <- list(NULL)
  arrange_records(y, settings, own_places = FALSE, like = if (data$step$scale != "row") data)
}

rearrange_like <- function(arranged, data, step) {
  alike <- identical(arranged$step, data$step) &&
    identical(attributes(arranged$time), attributes(data$time))
  if (alike || arranged$step$scale == "row") {
    return(arranged)
  }
  present <- unique(arranged$rows)
  settings <- list(time = arranged$time[present], step = step, na = FALSE)
  like <- if (data$step$scale != "row") data
  new <- arrange_records(arranged$values[present, , drop = FALSE], settings, FALSE, like)
  new$rows <- new$rows[match(arranged$rows, present)]
  new$settings$named <- arranged$settings$named
  new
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
