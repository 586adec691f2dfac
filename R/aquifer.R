#' Tracer records from a simulated aquifer
#'
#' Daily concentrations at 60 wells over 1,500 days. Five basins are joined by five channels that
#' run through clay, and each basin receives tracer at a random rate. Four wells are in the clay and
#' record only noise.
#'
#' @format A list of data frames. The first three are what a field study would have:
#' * `series`: the date, `time`, and a column per well, in arbitrary units.
#' * `sites`: each well's name, `site`, and its position `x`, `y` in metres.
#' * `inputs`: the date, `time`, and the mass released in each basin that day.
#'
#' The other two are the truth. A fit numbers its zones by size, so its numbers may differ.
#' * `zones`: each `site` and its `zone`, which is `NA` in the clay.
#' * `links`: a row per channel, with `from`, `to`, `travel_time` and `spread` in days, and `gain`,
#'   as defined in [simulate_transport()].
#' @source Made by [simulate_transport()] with its default settings, and rounded. The seed was
#'   chosen to give clear links.
#' @name aquifer
#' @docType data
#' @usage aquifer
#' @keywords datasets
#' @examples
#' aquifer$links
#' plot(y ~ x, aquifer$sites, col = addNA(aquifer$zones$zone), pch = 19, asp = 1)
NULL
