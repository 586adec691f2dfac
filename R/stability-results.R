# Refits matched to a first fit, and how often they agree with it.

new_stability <- function(fit, runs, method) {
  first <- fit_structure(fit)
  runs <- lapply(runs, match_run, first$zone, fit$k)
  found <- matrix(unlist(lapply(runs, `[[`, "zone")), ncol = length(runs))
  same <- replace(found, is.na(found), 0L) == replace(first$zone, is.na(first$zone), 0L)
  structure(list(
    fit = fit, method = method, rand = mean_rand(lapply(runs, `[[`, "zone")),
    zones = zone_recurrence(runs, first$zone, fit$labels),
    links = link_recurrence(runs, first$links, fit$labels),
    sites = data.frame(zones(fit)[c("site", "zone")], share = rowMeans(same)),
    runs = runs
  ), class = "msgm_stability")
}

# How many sites each zone of `a` shares with each zone of `b`.
zone_overlap <- function(a, b, k) matrix(tabulate(a + k * (b - 1L), k * k), k)

# For each zone of `zone`, its partner in `reference`.
match_labels <- function(zone, reference, k) {
  as.integer(clue::solve_LSAP(zone_overlap(zone, reference, k), maximum = TRUE))
}

match_run <- function(run, reference, k) {
  partner <- match_labels(run$zone, reference, k)
  run$links[c("from", "to")] <- lapply(run$links[c("from", "to")], function(zone) partner[zone])
  list(
    start = match_labels(run$start, reference, k)[run$start], zone = partner[run$zone],
    links = run$links
  )
}

adjusted_rand <- function(a, b) {
  pairs <- function(group) sum(choose(tabulate(match(group, group)), 2))
  both <- pairs(match(a, a) + as.double(length(a)) * match(b, b))
  chance <- pairs(a) * pairs(b) / max(choose(length(a), 2), 1)
  most <- (pairs(a) + pairs(b)) / 2
  if (most == chance) 1 else (both - chance) / (most - chance)
}

# Over all pairs, or among many refits those up to 50 apart.
mean_rand <- function(zonings) {
  mean(unlist(lapply(seq_len(min(length(zonings) - 1, 50)), function(apart) {
    Map(adjusted_rand, utils::head(zonings, -apart), utils::tail(zonings, -apart))
  })))
}

zone_recurrence <- function(runs, reference, labels) {
  k <- length(labels)
  size <- tabulate(reference, k)
  jaccard <- matrix(nrow = k, vapply(runs, function(run) {
    shared <- tabulate(reference[run$zone == reference], k)
    shared / (size + tabulate(run$zone, k) - shared)
  }, double(k)))
  data.frame(
    zone = labels, sites = size, jaccard = rowMeans(jaccard), share = rowMeans(jaccard >= 0.75)
  )
}

link_recurrence <- function(runs, reference, labels) {
  found <- do.call(rbind, lapply(runs, `[[`, "links"))
  key <- function(links) paste(links$from, links$to)
  links <- unique(rbind(reference, found)[c("from", "to")])
  times <- unname(split(found$travel_time, factor(key(found), key(links))))
  table <- data.frame(
    from = labels[links$from], to = labels[links$to], share = lengths(times) / length(runs),
    in_fit = key(links) %in% key(reference),
    travel_time = vapply(times, function(time) if (length(time)) mean(time) else NA_real_, 0),
    travel_sd = vapply(times, stats::sd, 0)
  )
  table <- table[order(-table$share, links$from, links$to), ]
  rownames(table) <- NULL
  table
}

refit_noun <- function(x) if (x$method == "starts") "random starts" else "resamples of blocks"

#' @rdname msgm_stability
#' @export
print.msgm_stability <- function(x, ...) {
  firm <- x$links$share >= 0.9
  unsure <- x$links[!firm & (x$links$share >= 0.1 | x$links$in_fit), ]
  weak <- x$zones[x$zones$share < 0.9, ]
  writeLines(c(
    paste("<msgm_stability>", length(x$runs), refit_noun(x)),
    sprintf("Mean adjusted Rand index: %.3f", x$rand),
    sprintf("Zones in at least 90%%:    %d of %d", x$fit$k - nrow(weak), x$fit$k),
    sprintf(
      "Links in at least 90%%:    %d of the fit's %d, and %d more",
      sum(firm & x$links$in_fit), sum(x$links$in_fit), sum(firm & !x$links$in_fit)
    )
  ))
  print_unsettled("Zones", weak)
  print_unsettled("Links", unsure)
  invisible(x)
}

print_unsettled <- function(what, table, most = 10) {
  if (nrow(table)) {
    writeLines(c("", paste(what, "that come and go:")))
    print(utils::head(table, most), digits = 2, row.names = FALSE)
    if (nrow(table) > most) writeLines(paste("and", nrow(table) - most, "more"))
  }
}
