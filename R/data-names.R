# Site names, and how to recognise them after a reader has altered them.

# Whole numbers in full: 100000, not 1e+05.
id_text <- function(ids) {
  if (!is.double(ids) || is.object(ids)) {
    return(as.character(ids))
  }
  whole <- which(ids == round(ids) & abs(ids) < 1e19)
  replace(as.character(ids), whole, sprintf("%.0f", ids[whole] + 0))
}

check_site_names <- function(sites) {
  nameless <- which(is_blank(sites))
  if (length(nameless)) {
    refuse("All sites must have names, or none.", x = "No name at position {first_few(nameless)}.")
  }
  if (anyDuplicated(sites)) {
    refuse(
      "Each site must have its own name.",
      x = "Repeated: {first_few(unique(sites[duplicated(sites)]))}."
    )
  }
}

# Positions of the columns whose names say that they identify sites, likeliest first.
site_id_columns <- function(names) {
  words <- c("site", "station", "sensor", "well", "gauge", "location", "id", "name", "variable")
  known <- paste0(rep(words, each = 5), c("", "id", "no", "code", "name"))
  near <- grep(paste(words, collapse = "|"), names, ignore.case = TRUE, perl = TRUE)
  rank <- match(gsub("[^a-z0-9]", "", tolower(names[near]), perl = TRUE), known)
  near[order(rank, na.last = NA)]
}

# What is left of a name after `make.names()`, or after being read as a number.
name_key <- function(names) {
  names[!validEnc(names)] <- NA
  key <- make.names(trim_text(names))
  numeric <- grepl("^X\\d+(\\.\\d+)?$", key, perl = TRUE)
  replace(key, numeric, sprintf("%.17g", as.double(substring(key[numeric], 2))))
}

# As `match()`, then by key among the names left over, where that leaves no doubt.
match_sites <- function(sites, ids) {
  sites <- id_text(sites)
  ids <- id_text(ids)
  position <- match(sites, ids)
  open <- which(is.na(position))
  if (length(open) && length(ids)) {
    free <- which(!ids %in% sites & !duplicated(ids) & !is.na(ids))
    wanted <- name_key(sites[open])
    offered <- name_key(ids[free])
    shared <- duplicated(wanted) & !duplicated(sites[open])
    doubtful <- c(wanted[shared], offered[duplicated(offered)])
    position[open] <- free[match(wanted, offered, incomparables = doubtful)]
  }
  position
}

# Of a column's name and its id in a table of sites, the spelling that a reader has not altered.
original_names <- function(sites, ids) {
  text <- trim_text(id_text(ids))
  altered <- which(sites != text)
  bare <- sub("^X(?=\\d)", "", trim_text(sites[altered]), perl = TRUE)
  lost_zeros <- !is.na(text_numbers(bare)) & nchar(bare) >= nchar(text[altered])
  unaltered <- bare == sites[altered] & make.names(bare) != bare & is.na(text_numbers(bare))
  restored <- replace(sites, altered, ifelse(lost_zeros | unaltered, bare, text[altered]))
  if (anyDuplicated(restored)) sites else restored
}
