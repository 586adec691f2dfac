# What each column of a table holds.

# "dec_lat_va" for "Dec.Lat.Va" or "decLatVa". Such plain names are called `words`.
plain_names <- function(names) {
  odd <- grep("[^a-z0-9]", names, perl = TRUE, useBytes = TRUE)
  words <- gsub("[^A-Za-z0-9]+|(?<=[a-z])(?=[A-Z])", "_", names[odd], perl = TRUE, useBytes = TRUE)
  replace(names, odd, gsub("^_|_$", "", tolower(words), perl = TRUE))
}

is_named <- function(words, pattern) grepl(paste0("^(?:", pattern, ")$"), words, perl = TRUE)

site_words <- c(
  "site", "station", "stn", "sensor", "well", "gauge", "gage", "location", "id", "name", "variable"
)
id_words <- "(id|no|nr|num|number|code|name)"
site_pattern <- sprintf("(?:x_?)?(%s)(s?_?%s)?", paste(site_words, collapse = "|"), id_words)

# A column is of the first kind that matches its name, if it holds text, or numbers within that
# kind's limit. Only hours and zones may have fractions.
kind_patterns <- c(
  year = "year|yr|yy|yyyy|jahr|jaar|ann_?ee?|an?_?o", month = "month|mon?|mm|monat|maand|mois|mes",
  day = "day|dd|dy|dag|tag|jour|dia", doy = "[jy]?_?day|doy|day_?of_?year|julian(_?day)?",
  hour = "time|hour|hr|hh(mm(ss)?)?|stunde|uur|heure|hora", minute = "minute|min?|mn|mm",
  second = "second|sec|ss", calendar = "water_?year|wy|week(_?day)?|wday|quarter|season",
  zone = "(.*_)?(tz|time_?zone.*)|tz_?cd|(utc|gmt)_?offset",
  unit = "units?_?(name|of_?measure)?|uom",
  counter = "row|fid|object_?id|rec(ord)?_?(no|nr|num|nbr|number)?",
  flag = "(.*_)?(flags?|q[ac]|qual(ity|ifiers?)?|cens(ored)?|status|cd|valid)",
  flag = "(.*_)?(remark|comment|note)s?",
  id = paste0(site_pattern, "|.*_", id_words, "|param(eter)?|analyte|cell|pixel")
)
kind_limits <- c(
  year = 2300, month = 12, day = 31, doy = 366, hour = 240000, minute = 59, second = 59,
  calendar = 2300, zone = 1400, unit = 0, counter = Inf, flag = 99, id = Inf
)
date_name <- "(.*_)?dat(e|um)|yyyy(mm|mmdd|ddd)"

is_whole <- function(x) all(x == round(x))

# Adds the `kinds` of the columns and their `units`. A column's first number shows that most need no
# closer look.
describe_columns <- function(table) {
  odd <- !table$plain
  first <- replace(rep(NA, length(odd)), !odd, vapply(table$columns[!odd], `[`, 0, 1))
  table$units <- replace(rep(NA, length(odd)), odd, vapply(table$columns[odd], unit_of, ""))
  may_have_units <- all(is.na(first)) && any(vapply(table$columns[odd], is_text, NA))
  if (may_have_units) table <- without_unit_rows(table)
  odd <- is.na(first) | first > 1700
  held <- replace(rep("number", length(odd)), odd, vapply(table$columns[odd], content_kind, ""))
  table$kinds <- column_kinds(table$columns, table$words, held)
  table$kinds[left_by_reader(table)] <- "spare"
  table
}

# Whole numbers that move as no sensor does: as years, in equal runs of new values, or at even
# intervals by one step or back to their least.
is_clockwork <- function(column) {
  x <- if (is.numeric(column) && length(column) >= 20 && isTRUE(is_whole(column[1:20]))) column
  runs <- rle(as.double(utils::head(x, 1e5)))
  moves <- diff(runs$values)
  if (!length(moves) || anyNA(moves)) return(FALSE)
  if (all(runs$values %in% 1850:2100 & c(1, moves) == 1)) return(TRUE)
  sizes <- runs$lengths
  if (all(sizes == sizes[1] & sizes >= 10) && !anyDuplicated(runs$values)) return(length(sizes) > 2)
  sizes <- sizes[-c(1, length(sizes))]
  back <- runs$values[-1] == min(runs$values)
  step <- stats::median(moves)
  (length(sizes) >= 10 || length(sizes) > 1 && min(sizes) >= 7) && step > 0 && mean(back) < 0.4 &&
    mean(moves == step | back) > 0.9 && mean(abs(sizes / stats::median(sizes) - 1) < 0.11) > 0.9
}

# Which of the `tried` columns pass the `test`.
passing <- function(columns, tried, test) {
  if (any(tried)) replace(tried, tried, vapply(columns[tried], test, NA)) else tried
}

are_plain_numbers <- function(columns) {
  unname(vapply(columns, is.numeric, NA) & !vapply(columns, is.object, NA))
}

# The kind that each column's name gives, or else what it `held`.
column_kinds <- function(columns, words, held) {
  kinds <- held
  for (j in which(is_named(words, paste(c(date_name, kind_patterns), collapse = "|")))) {
    x <- if (held[j] == "number") abs(as_numbers(some_values(columns[[j]]))) else 0
    named <- names(which(vapply(kind_patterns, is_named, NA, words = words[j])))
    suits <- max(0, x) <= kind_limits[named] & (is_whole(x) | named %in% c("hour", "zone")) &
      switch(held[j], date = named == "id", empty = named == "flag", hour = FALSE, TRUE)
    kinds[j] <- c(named[which(suits)], held[j])[1]
    if (is_named(words[j], date_name) && is_packed(x)) kinds[j] <- "date"
  }
  # Without a year, short names such as MO or mm could be those of sites or inputs.
  doubtful <- which(kinds %in% c("month", "day", "minute", "second", "calendar"))
  sure <- nchar(words[doubtful]) > 3 | "year" %in% kinds |
    words[doubtful] %in% c("day", if ("hour" %in% kinds) c("min", "sec"))
  replace(kinds, doubtful[!sure], held[doubtful[!sure]])
}

# Up to `n` of the distinct values, without gaps. The whole column is searched only if it is sparse.
some_values <- function(column, n = 100, rows = n^2 / 2) {
  if (!is_text(column) && !is.numeric(column) && !is.logical(column)) return(NA)
  values <- spread_out(unique(spread_out(column, rows)), n)
  if (is_text(values)) values <- trim_text(as.character(values))
  values <- values[!if (is_text(values)) means_missing(values) else is.na(values)]
  if (length(values) || rows >= length(column)) values else some_values(column, n, Inf)
}

# "date", "hour", "number", "text" or "empty".
content_kind <- function(x) {
  if (is_text(x)) return(text_kind(x))
  if (is.numeric(x) && !is.object(x)) return(if (holds_packed_dates(x)) "date" else "number")
  if (is_time_of_day(x)) return("hour")
  if (is_dated(x) || is_in_years(x)) "date" else if (all(is.na(x))) "empty" else "number"
}

# A spreadsheet's times of day are read as times on 31 December 1899.
is_time_of_day <- function(x) {
  if (inherits(x, "POSIXct")) x <- .difftime(abs(as.double(spread_out(x, 99)) + 2209075200), "secs")
  inherits(x, "difftime") && !any(as.double(x, units = "secs") > 86400, na.rm = TRUE)
}

# Readings could pass for the shorter forms, but would not run in order over a year.
holds_packed_dates <- function(numbers) {
  x <- unique(numbers[seq_len(min(length(numbers), 3000))])
  x <- x[!is.na(x)]
  in_order <- length(x) > 12 && (is_rising(x) || is_rising(-x))
  (in_order || length(x) >= 3 && x[1] > 1e7) && is_packed(x)
}

text_kind <- function(column) {
  if (isTRUE(mean(is_stamp(some_values(column, 10))) >= 0.5)) return("date")
  text <- some_values(column)
  if (!length(text)) return("empty")
  if (holds_packed_dates(text_numbers(text))) return("date")
  if (mean(grepl("^\\d\\d?:\\d\\d", text)) >= 0.5) return("hour")
  numbers <- any(grepl("^\\W*[0-9.,]*\\d\\W*$", text)) || mean(grepl("^\\W*\\d", text)) >= 0.5
  if (numbers) "number" else "text"
}

column_position <- function(names, wanted, arg) {
  position <- match_sites(wanted, names)
  refuse_if(
    anyNA(position), "{.arg {arg}} must name a column, and there is no
                      {first_few(wanted[is.na(position)])}.",
    i = "The columns are {first_few(names)}."
  )
  position
}

# Positions of the columns whose names say that they identify sites, likeliest first.
site_id_columns <- function(words) {
  found <- which(is_named(words, site_pattern))
  found[order(match(sub(site_pattern, "\\1", words[found], perl = TRUE), site_words))]
}

# Numbers under a name such as "well" or "id" may be readings or row numbers.
find_site_column <- function(table, site, has_value) {
  if (!is.null(site)) return(column_position(names(table$columns), site, "site"))
  Find(function(j) {
    ids <- table$columns[[j]]
    if (!is.numeric(ids)) return(!is.logical(ids) || table$words[j] == "site")
    is_code <- has_value || table$kinds[j] == "id"
    if (!is_code || !table$words[j] %in% site_words[-(1:3)]) return(is_code)
    times <- if (is.null(table$time)) 1 else max(group_rows(table$time))
    (has_value | !is.null(table$time) & times < length(ids)) & (times == 1 | anyDuplicated(ids) > 0)
  }, site_id_columns(table$words))
}

# The names of the columns, those with the most distinct values first.
by_variety <- function(columns) names(columns)[order(-lengths(lapply(columns, some_values)))]

find_value_column <- function(columns, value, kinds = vapply(columns, content_kind, "")) {
  if (!is.null(value)) return(column_position(names(columns), value, "value"))
  found <- which(plain_names(names(columns)) == "value")
  if (!length(found)) found <- which(kinds == "number" | length(columns) == 1)
  choices <- if (length(found) > 1) utils::head(by_variety(columns[found]), 3)
  refuse_if(
    length(found) != 1, "The {.arg value} argument must say which variable to use.",
    i = "The choices are {first_few(names(columns)[if (length(found)) found else TRUE])}.",
    fix = stats::setNames(lapply(choices, function(x) list(value = x)), sprintf("For %s", choices))
  )
  found
}
