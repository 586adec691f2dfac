# What each column of a table holds, by its name and by its cells.

# "dec_lat_va" for "Dec.Lat.Va" or "decLatVa". Such plain names are called `words`.
plain_names <- function(names) {
  odd <- grep("[^a-z0-9]", names, perl = TRUE, useBytes = TRUE)
  words <- gsub("[^A-Za-z0-9]+|(?<=[a-z])(?=[A-Z])", "_", names[odd], perl = TRUE, useBytes = TRUE)
  replace(names, odd, gsub("^_|_$", "", tolower(words), perl = TRUE))
}

is_named <- function(words, pattern) grepl(paste0("^(", pattern, ")$"), words, perl = TRUE)
squeezed <- function(words) gsub("_", "", words, fixed = TRUE)
word_list <- function(...) unlist(strsplit(c(...), "\\s+"))
is_whole <- function(x) all(x == round(x))

site_words <- word_list("site station stn sensor well gauge gage location id name variable")
id_words <- word_list("id no nr num number code name identifier")
site_names <- outer(c(site_words, "xstn"), c("", id_words, paste0("s", id_words)), paste0)
flag_words <- word_list("flag flags qa qc qual quality qualifier qualifiers cens censored status cd
                         remark remarks comment comments note notes valid")

# A column is of the first kind that lists its name, or its last word after "_", if it holds text or
# numbers that pass the test.
new_kind <- function(test, ...) list(test = test, words = word_list(...))
among <- function(allowed) function(x) all(x %in% allowed)
is_packed_clock <- function(x) all(x >= 0 & x <= 240000) && all(x %% 100 < 60)
is_years <- among(1850:2100)
named_kinds <- list(
  date = new_kind(function(x) is_packed(x), "date datum _date _datum period yyyymm yyyyddd"),
  year = new_kind(among(c(0:99, 1000:2300)), "year yr yy yyyy jahr jaar annee anne ano ao"),
  year = new_kind(is_years, "y j"),
  month = new_kind(among(1:12), "month m mo mon mm monat maand mois mes"),
  day = new_kind(among(1:31), "day d dd dy dag tag jour dia"),
  doy = new_kind(among(1:366), "day doy jday yday dayofyear julian julianday"),
  hour = new_kind(among(0:48 / 2), "hh hr stunde uur heure hora"),
  hour = new_kind(is_packed_clock, "time hour hhmm hhmmss"),
  minute = new_kind(among(0:59), "minute min mn mi mm"),
  second = new_kind(among(0:59), "second sec ss"),
  calendar = new_kind(among(0:2300), "_year _yr wateryear wy week weekday wday quarter season"),
  zone = new_kind(is.numeric, "tz _tz tzcd timezone _timezone utcoffset gmtoffset"),
  unit = new_kind(is.null, "unit units unitname unitsname unitofmeasure unitsofmeasure uom"),
  spare = new_kind(is_whole, "row fid objectid rec record recno recnbr recordno recordnumber"),
  flag = new_kind(among(c(-9:9, 99)), flag_words, paste0("_", flag_words)),
  id = new_kind(is_whole, site_names, paste0("_", id_words), "param parameter analyte cell pixel")
)
kind_words <- unlist(lapply(named_kinds, `[[`, "words"), use.names = FALSE)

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
  kinds <- column_kinds(table$columns, table$words, held)
  replace(table, "kinds", list(replace(kinds, left_by_reader(table$columns, held), "spare")))
}

# One of the `named_kinds`, or else what the column `held`. Without a year, short names such as MO
# or mm could be those of sites or inputs.
column_kinds <- function(columns, words, held) {
  whole <- squeezed(words)
  last <- sub(".*_", "_", sub("time_?zone.*", "_tz", words, perl = TRUE), perl = TRUE)
  kinds <- held
  for (j in which(whole %in% kind_words | last %in% kind_words)) {
    listing <- Filter(function(kind) any(c(whole[j], last[j]) %in% kind$words), named_kinds)
    suits <- switch(held[j],
      text = names(listing) != "date" & nchar(words[j]) > 1,
      date = names(listing) == "id", empty = names(listing) == "flag",
      number = vapply(listing, function(kind) kind$test(as_numbers(some_values(columns[[j]]))), NA)
    )
    kinds[j] <- c(names(listing)[suits %in% TRUE], held[j])[1]
  }
  doubtful <- kinds %in% c("month", "day", "minute", "second", "calendar") & !"year" %in% kinds &
    nchar(words) < 4 & !words %in% c("day", if ("hour" %in% kinds) c("min", "sec"))
  replace(kinds, doubtful, held[doubtful])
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

# A spreadsheet's times of day fall on the last day of 1899.
is_time_of_day <- function(x) {
  seconds <- if (inherits(x, "POSIXct")) abs(as.double(spread_out(x, 99)) + 2209075200)
  if (inherits(x, "difftime")) seconds <- as.double(x, units = "secs")
  length(seconds) && !any(seconds > 86400, na.rm = TRUE)
}

text_kind <- function(column) {
  some <- some_values(column, 5, 50)
  if (isTRUE(mean(is_stamp(some) & !startsWith(some, "1899-12-31")) >= 0.5)) return("date")
  text <- some_values(column)
  if (!length(text)) return("empty")
  if (holds_packed_dates(text_numbers(text))) return("date")
  if (mean(grepl("^(\\d\\d?:\\d\\d|1899-12-31)", text)) >= 0.5) return("hour")
  if (any(looks_numeric(text)) || mean(grepl("^\\W*\\d", text)) >= 0.5) "number" else "text"
}
