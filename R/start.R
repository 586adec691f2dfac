#' The zones that a fit starts from
#'
#' @param z A double matrix with a standardised column for each site and `NA` for gaps.
#' @param k The number of zones, a whole number from 1 to `ncol(z)`, or `NULL` to choose it.
#' @param threads A whole number. The result does not depend on it.
#' @param random `TRUE` to begin K-means from uniformly random centroids (Appendix F).
#' @param segments An integer matrix of the first and last row of each stretch that has data.
#' @param embeds `FALSE` to leave the `embedding` empty.
#' @return A list: `zone`, a number or `NA` for a site that is only noise; `initial`, the same
#'   before the K-means labels are refined; `k`; `reason`, a sentence on how `k` was chosen, or
#'   `NULL`; and `embedding`, a row for each site, near those it correlates with most.
#' @noRd
start_zones <- function(z, k = NULL, threads = 1L, random = FALSE, segments = cbind(1L, nrow(z)),
                        embeds = TRUE) {
  stopifnot(nrow(z) >= 1, ncol(z) >= 1, is.null(k) || (k >= 1 && k <= ncol(z)))
  seed <- if (random) sample.int(.Machine$integer.max, 1L) else 1L
  found <- cpp_start_zones(z, segments, k %||% 0L, random, embeds, seed, threads)
  list(
    zone = found$zone, initial = found$initial, k = found$k, reason = zone_count_reason(found),
    embedding = found$embedding
  )
}

zone_count_reason <- function(found) {
  no_gap <- "The sites form no distinct groups, so k is"
  switch(found$rule,
    given = NULL,
    unrelated = "No two sites correlate beyond chance, so there is one zone.",
    gap = if (found$k == 1) {
      "The correlated sites all follow one signal, so there is one zone."
    } else {
      paste(
        sprintf("The sites form %d distinct groups, whose signals correlate at", found$k),
        sprintf("%.2f or more within and %.2f or less between.", found$within, found$between)
      )
    },
    level = paste(no_gap, "the fewest zones within which signals correlate at 0.75 or more."),
    limit = paste(no_gap, "the least of sqrt(sites / 2), steps / 20 and 64.")
  )
}
