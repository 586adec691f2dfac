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
    "(%s)_?(%s)?|.+_(%s)|param(eter)?|analyte", paste(site_words, collapse = "|"), id_words, id_words
  ), is_whole)
)

# Besides those: "date", "hour", "number", "text" or "empty", by what the column holds.
column_kinds <- function(columns) {
  words <- plain_names(names(columns))
  kinds <- held <- vapply(columns, content_kind, "", USE.NAMES = FALSE)
  known <- which(is_named(words, paste(lapply(named_kinds, `[[`, 1), collapse = "|")))
  for (i in rev(seq_along(named_kinds))) {
    for (j in known[is_named(words[known], named_kinds[[i]][[1]])]) {
      suits <- held[j] == "text" || names(named_kinds)[i] == "id" && held[j] == "date" ||
        held[j] == "number" && isTRUE(named_kinds[[i]][[2]](as_numbers(some_values(columns[[j]]))))
      if (suits) kinds[j] <- names(named_kinds)[i]
    }
  }
  # Short names such as MO or mm could be those of sites or inputs.
  doubtful <- nchar(words) <= 3 & kinds %in% c("month", "day", "minute", "second", "calendar")
  if (any(kinds %in% c("year", "hour"))) kinds else ifelse(doubtful & words != "day", held, kinds)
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
    large <- column[length(column) %/% 2 + 1] > 17e4
    return(if (isTRUE(large) && is_packed(column, least = 3)) "date" else "number")
  }
  if (is_text(column)) return(text_kind(some_values(column)))
  is_clock <- inherits(column, "hms") ||
    inherits(column, "POSIXct") && all(abs(as.double(column) + 2209075200) <= 86400, na.rm = TRUE)
  if (is_clock) return("hour")
  if (is_dated(column) || is_in_years(column)) return("date")
  if (all(is.na(column))) "empty" else "number"
}

text_kind <- function(text) {
  if (!length(text)) return("empty")
  if (mean(is_stamp(text)) >= 0.5 || is_packed(text_numbers(text), least = 3)) return("date")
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
  stems <- sub(paste0("(?<=.)_?(", id_words, ")$"), "", plain_names(names[near]), perl = TRUE)
  near[order(match(stems, site_words), na.last = NA)]
}

# Numbers under a name such as "well" or "id" may be readings or row numbers.
find_site_column <- function(columns, settings, time = NULL) {
  if (!is.null(settings$site)) return(column_position(names(columns), settings$site, "site"))
  has_value <- !is.null(settings$value) || "value" %in% tolower(names(columns))
  Find(function(j) {
    if (!is.numeric(columns[[j]]) || !plain_names(names(columns)[j]) %in% site_words[-(1:3)]) {
      return(!is.logical(columns[[j]]))
    }
    times <- if (is.null(time)) 1 else max(group_rows(time))
    (has_value || !is.null(time) && times < length(columns[[j]]) && is_whole(columns[[j]])) &&
      (times == 1 || anyDuplicated(columns[[j]]))
  }, site_id_columns(names(columns)))
}

find_value_column <- function(columns, value, kinds = column_kinds(columns)) {
  if (!is.null(value)) return(column_position(names(columns), value, "value"))
  found <- which(plain_names(names(columns)) == "value")
  if (!length(found)) found <- which(kinds == "number" | length(columns) == 1)
  choices <- names(columns)[if (length(found)) found else TRUE]
  refuse_if(
    length(found) != 1, "The {.arg value} argument must say which variable to use.",
    i = if (length(columns)) "The choices are {first_few(choices)}.",
    fix = if (length(found)) list(`For the first` = list(value = choices[1]))
  )
  found
}
