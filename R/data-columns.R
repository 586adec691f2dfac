# What each column of a table holds.

# "dec_lat_va" for "Dec.Lat.Va" or "decLatVa".
plain_names <- function(names) {
  odd <- grep("[^a-z0-9]", names, perl = TRUE, useBytes = TRUE)
  words <- gsub("[^A-Za-z0-9]+|(?<=[a-z])(?=[A-Z])", "_", names[odd], perl = TRUE, useBytes = TRUE)
  replace(names, odd, gsub("^_|_$", "", tolower(words), perl = TRUE))
}

is_named <- function(words, pattern) {
  if (length(words)) grepl(paste0("^(", pattern, ")$"), words, perl = TRUE) else logical()
}

site_words <- c(
  "site", "station", "stn", "sensor", "well", "gauge", "gage", "location", "id", "name", "variable"
)
id_words <- "id|no|nr|num|number|code|name"

# A column is of the first kind that suits its name, if it holds text or numbers that pass the test.
among <- function(allowed) function(x) all(x %in% allowed)
is_whole <- function(x) all(x == round(x))
named_kinds <- list(
  date = list("(.*_)?dat(e|um)|yyyy_?(mm|ddd).*", function(x) is_packed(x)),
  year = list("year|yr|yy|yyyy|jahr|jaar|ann_?e?e|a[n_]o", among(c(0:99, 1000:2300))),
  month = list("month|mon?|mm|monat|maand|mois|mes", among(1:12)),
  day = list("day|d[dy]|[dt]ag|jour|dia", among(1:31)),
  doy = list("day|doy|[jy]_?day|day_?of_?year|julian(_?day)?", among(1:366)),
  hour = list("h[hr]|stunde|uur|heure|hora", among(0:48 / 2)),
  hour = list("time|hour|hh_?mm(ss)?", function(x) all(x >= 0 & x <= 240000) && all(x %% 100 < 60)),
  minute = list("minute|mi?n|m[im]", among(0:59)), second = list("second|sec|ss", among(0:59)),
  calendar = list("water_?year|wy|week(_?day)?|wday|quarter|season", among(0:2300)),
  zone = list("tz(_cd)?|.*time_?zone(_?code)?|(utc|gmt)_?offset", is.numeric),
  unit = list("units?(_name|_of_measure)?|uom", is.null),
  counter = list("rec(ord)?(_?(n[or]|num|nbr|number))?|row|(f|object_?)id", is_whole),
  flag = list(
    "(.*_)?(flags?|q[ac]|qual(ity|ifiers?)?|cens(ored)?|status|cd|remarks?|comments?|notes?|valid)",
    among(c(-9:9, 99))
  ),
  id = list(sprintf(
    "(x_)?(%1$s)(s?_?(%2$s))?|.+_(%2$s)|param(eter)?|analyte",
    paste(site_words, collapse = "|"), id_words
  ), is_whole)
)

# Besides those: "date", "hour", "number", "text" or "empty", by what the column holds.
column_kinds <- function(columns) {
  words <- plain_names(names(columns))
  kinds <- held <- vapply(columns, content_kind, "", USE.NAMES = FALSE)
  known <- grep("[a-z]$", words, perl = TRUE)
  known <- known[is_named(words[known], paste(lapply(named_kinds, `[[`, 1), collapse = "|"))]
  for (i in rev(seq_along(named_kinds))) {
    for (j in known[is_named(words[known], named_kinds[[i]][[1]])]) {
      kind <- names(named_kinds)[i]
      suits <- switch(held[j],
        text = kind != "date", date = kind == "id", empty = kind == "flag",
        number = named_kinds[[i]][[2]](as_numbers(some_values(columns[[j]])))
      )
      if (isTRUE(suits)) kinds[j] <- kind
    }
  }
  # Without a year, short names such as MO or mm could be those of sites or inputs.
  doubtful <- nchar(words) <= 3 & kinds %in% c("month", "day", "minute", "second", "calendar") &
    !words %in% c("day", if ("hour" %in% kinds) c("min", "sec"))
  ifelse(doubtful & !"year" %in% kinds, held, kinds)
}

# Up to 100 of the distinct values, without gaps. The whole column is searched only if it is sparse.
some_values <- function(column, rows = 5000) {
  if (!is_text(column) && !is.numeric(column) && !is.logical(column)) return(NA)
  values <- spread_out(unique(spread_out(column, rows)), 100)
  if (is_text(values)) values <- trim_text(as.character(values))
  values <- values[!if (is_text(values)) means_missing(values) else is.na(values)]
  if (length(values) || rows >= length(column)) values else some_values(column, Inf)
}

content_kind <- function(column) {
  if (is.numeric(column) && !is.object(column)) {
    packed <- isTRUE(column[length(column) %/% 2 + 1] > 1700) && holds_packed_dates(column)
    if (packed) "date" else "number"
  } else if (is_text(column)) {
    text_kind(some_values(column))
  } else {
    class_kind(column)
  }
}

class_kind <- function(x) {
  if (is_time_of_day(x)) return("hour")
  if (is_dated(x) || is_in_years(x)) "date" else if (all(is.na(x))) "empty" else "number"
}

# A spreadsheet's times of day are read as times on 31 December 1899.
is_time_of_day <- function(x) {
  if (inherits(x, "POSIXct")) x <- .difftime(abs(as.double(x) + 2209075200), "secs")
  inherits(x, "difftime") && !any(as.double(x, units = "secs") > 86400, na.rm = TRUE)
}

# Readings could pass for the shorter forms, but would not run in order over a year.
holds_packed_dates <- function(numbers) {
  x <- unique(numbers[seq_len(min(length(numbers), 3000))])
  x <- x[!is.na(x)]
  in_order <- length(x) > 12 && (is_rising(x) || is_rising(-x))
  (in_order || length(x) >= 3 && x[1] > 1e7) && is_packed(x)
}

text_kind <- function(text) {
  if (!length(text)) return("empty")
  if (mean(is_stamp(text)) >= 0.5 || holds_packed_dates(text_numbers(text))) return("date")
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
site_id_columns <- function(names) {
  near <- grep(paste(site_words, collapse = "|"), names, ignore.case = TRUE, perl = TRUE)
  affixes <- paste0("^x_|(?<=.)s?_?(", id_words, ")$")
  rank <- match(gsub(affixes, "", plain_names(names[near]), perl = TRUE), site_words)
  near[order(rank, na.last = NA)]
}

# Numbers under a name such as "well" or "id" may be readings or row numbers.
find_site_column <- function(columns, settings, time = NULL) {
  if (!is.null(settings$site)) return(column_position(names(columns), settings$site, "site"))
  has_value <- !is.null(settings$value) || "value" %in% tolower(names(columns))
  Find(function(j) {
    ids <- columns[[j]]
    if (!is.numeric(ids)) return(!is.logical(ids))
    is_code <- has_value || is_whole(some_values(ids))
    if (!is_code || !plain_names(names(columns)[j]) %in% site_words[-(1:3)]) return(is_code)
    times <- if (is.null(time)) 1 else max(group_rows(time))
    (has_value | !is.null(time) & times < length(ids)) & (times == 1 | anyDuplicated(ids) > 0)
  }, site_id_columns(names(columns)))
}

# The names of the columns, those with the most distinct values first.
by_variety <- function(columns) names(columns)[order(-lengths(lapply(columns, some_values)))]

find_value_column <- function(columns, value, kinds = column_kinds(columns)) {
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
