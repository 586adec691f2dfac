# The tables of a fit's links from inputs: `site` and `zone`, with inputs, sites and zones by
# number.

tabulate_input_links <- function(fit, record) {
  effects <- part_effects(record$forcing, fit$inputs)
  spreads <- record$spreads
  sites <- lapply(seq_along(fit$responses), function(site) {
    response <- fit$responses[[site]]
    aliases <- record$aliases[[site]]
    inputs <- sort(unique(
      c(response$input[response$gain != 0], response$soil["evaporation"], unlist(aliases))
    ))
    rows <- vapply(inputs, function(input) {
      own <- response$input == input
      share <- stats::var(rowSums(effects[[site]][, which(own), drop = FALSE])) / spreads[site]^2
      numbers <- pulse_numbers(pair_response(fit, site, input, record$forcing$values))
      numbers <- c(numbers, share = min(share, 1), p_value = response$p_value[own][1])
      # Through a soil store, evaporation has no contribution or test of its own.
      if (input %in% response$soil["evaporation"]) numbers[c("share", "p_value")] <- NA
      aliased <- input %in% unlist(aliases)
      c(input = input, site = site, if (aliased) numbers * NA else numbers, aliased = aliased)
    }, input_link_columns)
    t(rows)
  })
  sites <- as.data.frame(
    do.call(rbind, c(list(t(input_link_columns)[0, ]), sites)), row.names = FALSE
  )
  # A record can't show the end of a response that takes half its length.
  unfinished <- which(sites$t90 > length(fit$data$time) / 2)
  sites[unfinished, c("gain_se", "delay_se")] <- Inf
  list(site = sites, zone = pool_input_links(fit, sites, spreads))
}

input_link_columns <- c(
  input = 0, site = 0, gain = 0, gain_se = 0, delay = 0, delay_se = 0, t50 = 0, t90 = 0, share = 0,
  p_value = 0, aliased = 0
)

# The `pulse` at each lag for one unit of `input`, in the site's units, and its standard errors.
pair_response <- function(fit, site, input, values = fill_inputs(fit$inputs$values, fit$inputs)) {
  pair <- cpp_pair_response(fit$responses[[site]], values, input)
  slope <- level_slopes(fit$scaling, fit$data)[site]
  replace(pair, c("pulse", "step_se"), list(slope * pair$pulse, slope * pair$step_se))
}

pulse_numbers <- function(pair) {
  gain <- sum(pair$pulse)
  reached <- function(share) which(cumsum(pair$pulse) / gain >= share)[1] - 1
  c(
    gain = gain, gain_se = utils::tail(pair$step_se, 1),
    delay = sum(pair$pulse * (seq_along(pair$pulse) - 1)) / gain, delay_se = pair$delay_se,
    t50 = reached(0.5), t90 = reached(0.9)
  )
}

# A zone's response is the mean of its sites'. Their errors are taken to move together.
pool_input_links <- function(fit, links, spreads) {
  links$zone <- site_zones(fit)[links$site]
  links <- links[!is.na(links$zone), ]
  pair <- (links$input - 1) * fit$k + links$zone
  pooled <- links[!duplicated(pair), c("input", "zone")]
  sizes <- tabulate(fit$zone, fit$k)[pooled$zone]
  mean_of <- function(x) c(rowsum(x, pair, reorder = FALSE)) / sizes
  pooled$weight <- mean_of(links$gain / spreads[links$site]) * fit$inputs$scale[pooled$input]
  pooled$gain <- mean_of(links$gain)
  pooled$gain_se <- mean_of(links$gain_se)
  pooled$delay <- mean_of(links$gain * links$delay) / pooled$gain
  pooled$delay_se <- mean_of(abs(links$gain) * links$delay_se) / abs(pooled$gain)
  pooled$share <- mean_of(links$share)
  pooled$p_value <- pmin(sizes * vapply(split(links$p_value, match(pair, unique(pair))), min, 0), 1)
  pooled$aliased <- mean_of(links$aliased)
  pooled
}

report_aliases <- function(aliases, names) {
  sets <- unique(unlist(aliases, recursive = FALSE))
  if (length(sets)) {
    cli::cli_inform(c(
      "Some inputs can't be told apart, and get no separate gains: {first_sets(sets, names)}.",
      i = "Forecasts hold while they keep moving together. Give their sum as one input instead."
    ), class = "msgm_aliased_inputs")
  }
}

first_sets <- function(sets, names) {
  joined <- function(set) paste(encodeString(names[set], quote = "\""), collapse = " and ")
  first_few(vapply(sets, joined, ""), quote = FALSE)
}

# A table of the fit with its intervals at `level`. A response that may sum to 0 has no delay.
input_links <- function(fit, by, level = 0.95) {
  links <- fit$input_links[[by]] %||% empty_input_links(fit)[[by]]
  reach <- stats::qnorm((1 + level) / 2)
  links$gain_lower <- links$gain - reach * links$gain_se
  links$gain_upper <- links$gain + reach * links$gain_se
  unclear <- which(
    is.finite(links$gain_se) & links$gain_lower * links$gain_upper <= 0 | links$delay < 0
  )
  links[unclear, intersect(c("delay", "t50", "t90"), names(links))] <- NA
  factor <- exp(reach * links$delay_se / (links$delay + 0.5))
  links$delay_lower <- pmax((links$delay + 0.5) / factor - 0.5, 0)
  links$delay_upper <- (links$delay + 0.5) * factor - 0.5
  links[order(links$input, -links$share), ]
}

empty_input_links <- function(fit) {
  none <- as.data.frame(t(input_link_columns))[0, ]
  list(site = none, zone = pool_input_links(fit, none, double()))
}

input_names <- function(fit) as.character(colnames(fit$inputs$values))
