# The `network` argument: "any", "tree", or the links that the user knows.

check_network <- function(network, call = rlang::caller_env()) {
  if (is.character(network) && !is.matrix(network)) {
    return(rlang::arg_match0(network, c("any", "tree"), "network", call))
  }
  if (!is.data.frame(network) || !all(c("from", "to") %in% names(network))) {
    required <- "\"any\", \"tree\", or a data frame with columns from and to"
    abort_argument(network, required, "network", call)
  }
  refuse_rows <- function(wrong, problem) {
    if (any(wrong)) {
      cli::cli_abort(c(
        "Each row of {.arg network} must link two different zones.",
        x = "{problem}: {cli::qty(sum(wrong))}row{?s} {first_few(which(wrong), quote = FALSE)}."
      ), call = call)
    }
  }
  refuse_rows(is.na(network$from) | is.na(network$to), "A name is missing")
  links <- data.frame(from = id_text(network$from), to = id_text(network$to))
  refuse_rows(links$from == links$to, "A zone is linked to itself")
  unique(links)
}

network_kind <- function(network) if (is.character(network)) network else "given"

# A matrix of the given links' ends, as the zoning numbers them. A site that the fit leaves out has
# been named, and takes its links with it.
network_ends <- function(network, zoning, record, call) {
  labels <- id_text(zoning$labels %||% seq_len(zoning$k))
  known <- if (zoning$kind == "site") record$data$sites else labels
  names <- c(network$from, network$to)
  position <- match_sites(names, known)
  if (anyNA(position)) {
    cli::cli_abort(c(
      "{.arg network} must name the fit's zones, which are {first_few(known)}.",
      x = "It has {first_few(unique(names[is.na(position)]))}.",
      i = if (zoning$kind != "site") "For links between sites, use {.code zones = \"site\"}."
    ), call = call)
  }
  number <- match(match(known[position], labels), zoning$rank %||% seq_len(zoning$k))
  ends <- matrix(number, ncol = 2)
  ends <- unique(ends[stats::complete.cases(ends) & ends[, 1] != ends[, 2], , drop = FALSE])
  ends[order(ends[, 1], ends[, 2]), , drop = FALSE]
}

# Transport within one step must have an order.
is_acyclic <- function(ends) {
  while (any(first <- !ends[, 1] %in% ends[, 2])) ends <- ends[!first, , drop = FALSE]
  nrow(ends) == 0
}
