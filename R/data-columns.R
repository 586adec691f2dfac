# What each column of a table holds.

# "dec_lat_va" for "Dec.Lat.Va" or "decLatVa". Such plain names are called `words`.
plain_names <- function(names) {
  odd <- grep("[^a-z0-9]", names, perl = TRUE, useBytes = TRUE)
  if (!length(odd)) return(names)
  words <- gsub("[^A-Za-z0-9]+|(?<=[a-z])(?=[A-Z])", "_", names[odd], perl = TRUE, useBytes = TRUE)
  replace(names, odd, gsub("^_|_$", "", tolower(words), perl = TRUE))
}

is_named <- function(words, pattern) {
  if (length(words)) grepl(paste0("^(", pattern, ")$"), words, perl = TRUE) else logical()
}

squeezed <- function(words) gsub("_", "", words, fixed = TRUE)

word_list <- function(...) unlist(strsplit(c(...), "\\s+"))

site_words <- word_list("site station stn sensor well gauge gage location id name variable")
id_words <- word_list("id no nr num number code name")
site_endings <- c("", id_words, paste0("s", id_words))
site_names <- outer(c(site_words, paste0("x", site_words)), site_endings, paste0)
flag_words <- word_list("flag flags qa qc qual quality qualifier qualifiers cens censored status cd
                         remark remarks comment comments note notes valid")

# A column is of the first kind that lists its name, or its last word after "_", if it holds text or
# numbers that pass the test.
new_kind <- function(test, ...) list(test = test, words = word_list(...))
among <- function(allowed) function(x) all(x %in% allowed)
is_whole <- function(x) all(x == round(x))
is_packed_clock <- function(x) all(x >= 0 & x <= 240000) && all(x %% 100 < 60)
named_kinds <- list(
  date = new_kind(function(x) is_packed(x), "date datum _date _datum yyyymm yyyymmdd yyyyddd"),
  year = new_kind(among(c(0:99, 1000:2300)), "year yr yy yyyy jahr jaar annee anne ano ao"),
  month = new_kind(among(1:12), "month mo mon mm monat maand mois mes"),
  day = new_kind(among(1:31), "day dd dy dag tag jour dia"),
  doy = new_kind(among(1:366), "day doy jday yday dayofyear julian julianday"),
  hour = new_kind(among(0:48 / 2), "hh hr stunde uur heure hora"),
  hour = new_kind(is_packed_clock, "time hour hhmm hhmmss"),
  minute = new_kind(among(0:59), "minute min mn mi mm"),
  second = new_kind(among(0:59), "second sec ss"),
  calendar = new_kind(among(0:2300), "wateryear wy week weekday wday quarter season"),
  zone = new_kind(is.numeric, "tz _tz tzcd timezone utcoffset gmtoffset"),
  unit = new_kind(is.null, "unit units unitname unitsname unitofmeasure unitsofmeasure uom"),
  counter = new_kind(is_whole, "row fid objectid", outer(
    c("rec", "record"), c("", "no", "nr", "num", "nbr", "number"), paste0
  )),
  flag = new_kind(among(c(-9:9, 99)), flag_words, paste0("_", flag_words)),
  id = new_kind(is_whole, site_names, paste0("_", id_words), "param parameter analyte cell pixel")
)
kind_words <- lapply(named_kinds, `[[`, "words")
kind_index <- stats::setNames(rep(seq_along(kind_words), lengths(kind_words)), unlist(kind_words))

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

# Which of the `tried` columns pass the `test`.
passing <- function(columns, tried, test) {
  if (any(tried)) replace(tried, tried, vapply(columns[tried], test, NA)) else tried
}

are_plain_numbers <- function(columns) {
  unname(vapply(columns, is.numeric, NA) & !vapply(columns, is.object, NA))
}

# One of the `named_kinds`, or else what the column `held`.
column_kinds <- function(columns, words, held) {
  kinds <- held
  whole <- last <- squeezed(words)
  parted <- which(whole != words)
  if (length(parted)) last[parted] <- sub(".*_", "_", sub("time_?zone.*", "_tz", words[parted]))
  listed <- kind_index[names(kind_index) %in% c(whole, last[parted])]
  for (j in which(whole %in% names(listed) | last %in% names(listed))) {
    for (i in rev(listed[names(listed) %in% c(whole[j], last[j])])) {
      kind <- names(named_kinds)[i]
      suits <- switch(held[j],
        text = kind != "date", date = kind == "id", empty = kind == "flag",
        number = named_kinds[[i]]$test(as_numbers(some_values(columns[[j]])))
      )
      if (isTRUE(suits)) kinds[j] <- kind
    }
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
  if (isTRUE(mean(is_stamp(some_values(column, 5, 50))) >= 0.5)) return("date")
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
  rank <- (match(squeezed(words), site_names) - 1) %% length(site_words)
  if (sum(!is.na(rank)) < 2) which(!is.na(rank)) else order(rank, na.last = NA)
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
