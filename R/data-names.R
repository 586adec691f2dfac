# Site names, and how to recognise them after a reader or a typist has altered them.

# Whole numbers in full: 100000, not 1e+05.
id_text <- function(ids) {
  if (is.object(ids)) return(as.character(plain_column(ids)))
  if (!is.double(ids)) return(as.character(ids))
  whole <- which(ids == round(ids) & abs(ids) < 1e19)
  replace(chartr(",", ".", as.character(ids)), whole, sprintf("%.0f", ids[whole] + 0))
}

check_encoding <- function(names) {
  refuse_if(
    length(names) && !all(utf8::utf8_valid(names), na.rm = TRUE),
    "Names must be valid text. Read the file with its encoding: {.code fileEncoding = \"latin1\"}."
  )
  names
}

# A name with plain spaces and one Unicode form; if `loose`, without its case or a last full stop.
spelling <- function(names, loose = TRUE) {
  odd <- grep("[^a-z0-9_]", names, perl = TRUE, useBytes = TRUE)
  if (!length(odd)) return(names)
  text <- replace(names[odd], !utf8::utf8_valid(names[odd]), NA)
  text <- utf8::utf8_normalize(text, map_case = loose, map_compat = TRUE, remove_ignorable = TRUE)
  spare <- paste0("^\\s+|\\s+$|\\s(?=\\s)", if (loose) "|\\.$")
  replace(names, odd, gsub(spare, "", text, perl = TRUE))
}

check_site_names <- function(sites) {
  blank <- which(is_blank(sites))
  refuse_if(length(blank), "All sites must have names, or none: see position {first_few(blank)}.")
  twice <- unique(sites[duplicated(sites)])
  refuse_if(length(twice), "Each site must have its own name. Repeated: {first_few(twice)}.")
  key <- spelling(as.character(sites))
  alike <- if (anyDuplicated(key, NA)) sites[key %in% key[duplicated(key, NA)]]
  if (length(alike)) cli::cli_inform("These look alike, but are kept apart: {first_few(alike)}.")
}

joined_names <- function(ids) {
  text <- lapply(unname(ids), function(x) check_encoding(id_text(x)))
  joined <- do.call(paste, c(lapply(text, trim_text), sep = "_"))
  replace(joined, Reduce(`|`, lapply(text, is_blank)), NA)
}

# Site names, in the order of a factor's levels or else of first appearance, and each row's site.
# Spellings that differ in case are one site unless they share a time. The commonest is its name.
index_sites <- function(ids, time) {
  refuse_if(!all(vapply(ids, is.atomic, NA)), "Site names must be a vector.")
  group <- group_rows(ids)
  distinct <- lapply(ids, `[`, row_of_each(group))
  text <- joined_names(distinct)
  key <- spelling(text, loose = FALSE)
  cells <- function(key) max(group_rows(c(time, list(match(key, key)[group]))))
  if (anyDuplicated(spelling(text)) && cells(spelling(text)) == cells(key)) key <- spelling(text)
  counts <- tabulate(group)
  usual <- order(-counts)
  name <- text[usual][match(key, key[usual])]
  other <- which(name != text)
  if (length(other)) {
    cli::cli_inform("Took {first_few(text[other])} as a spelling of {first_few(name[other])}.")
  }
  lone <- setdiff(name[counts == 1 & mean(counts) >= 10], c(name[duplicated(name)], NA))
  if (length(lone)) cli::cli_inform("Check the spelling of {first_few(lone)}, found in one row.")
  names <- setdiff(if (is.factor(ids[[1]])) name[order(distinct[[1]])] else name, NA)
  index <- match(name, names)[group]
  nameless <- if (anyNA(name)) which(is.na(index) & !is_blank(time[[1]]))
  refuse_if(length(nameless), "The site is missing in {which_rows(nameless)}.")
  list(names = names, index = index)
}

# What is left of a name after `make.names()`, or after being read as a number.
name_key <- function(names) {
  key <- sub("\\.+$", "", sub("^X", "x", make.names(spelling(names))))
  numeric <- grepl("^x\\d+(\\.\\d+)?$", key, perl = TRUE)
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
  if (identical(sites, ids)) return(sites)
  text <- trim_text(id_text(ids))
  altered <- which(sites != text)
  bare <- sub("^X(?=\\d)", "", trim_text(sites[altered]), perl = TRUE)
  lost_zeros <- !is.na(text_numbers(bare)) & nchar(bare) >= nchar(text[altered])
  unaltered <- bare == sites[altered] & make.names(bare) != bare & is.na(text_numbers(bare))
  restored <- replace(sites, altered, ifelse(lost_zeros | unaltered, bare, text[altered]))
  if (anyDuplicated(restored)) sites else restored
}
