# Tables as people save them, drawn at random. Each comes with the `values` that it holds.

one_of <- function(...) sample(list(...), 1)[[1]]

# The columns that give the `times`, in one of the forms that suit their step.
exported_times <- function(times, by) {
  text <- function(form) withr::with_locale(c(LC_TIME = "C"), format(times, form))
  number <- function(form) as.double(text(form))
  named <- function(x) setNames(list(x), one_of("date", "Date", "Datum", "time", "when"))
  parts <- lapply(c("%Y", "%m", "%d", "%H"), number)
  names(parts) <- one_of(
    c("Year", "Month", "Day", "Hour"), c("YR", "MO", "DY", "HR"), c("Y", "M", "D", "HH")
  )
  switch(by,
    month = one_of(
      named(text("%Y-%m")), named(text("%b %Y")), named(number("%Y%m")), parts[1:2],
      list(time = round(number("%Y") + (number("%m") - 1) / 12, 3))
    ),
    day = one_of(
      named(as.Date(times)), named(text("%d.%m.%Y")), named(text("%m/%d/%y")), parts[1:3],
      named(text("%a, %d %b %Y")), named(number("%Y%m%d")), c(parts[1], list(doy = number("%j"))),
      list(Date = as.double(as.Date(times)) + 25569)
    ),
    hour = one_of(
      named(times), named(text("%Y-%m-%dT%H:%M:%SZ")), named(text("%m/%d/%Y %I:%M %p")), parts,
      named(number("%Y%m%d%H%M")), list(Date = text("%F"), Time = text("1899-12-31 %H:%M:%S")),
      list(Date = text("%d/%m/%Y"), Time = text("%H:%M"))
    )
  )
}

# Shuffles the rows, or reverses them, and passes the table through a file.
as_saved <- function(table) {
  rows <- seq_len(nrow(table))
  table <- table[one_of(rows, rows, rev(rows), sample(rows)), ]
  if (runif(1) < 0.3) return(table)
  path <- withr::local_tempfile()
  numbered <- runif(1) < 0.3
  utils::write.csv(table, path, row.names = numbered, na = one_of("", "NA"))
  if (runif(1) < 0.2) writeLines(paste0(readLines(path), ","), path)
  utils::read.csv(path, colClasses = one_of(NA, NA, "character"), stringsAsFactors = runif(1) < 0.2)
}

random_export <- function() {
  by <- one_of("month", "day", "hour")
  start <- ISOdate(sample(1995:2020, 1), sample(12, 1), if (by == "month") 1 else 20, 0)
  times <- seq(start, by = by, length.out = sample(40:90, 1))
  n <- length(times)
  sites <- one_of(c("weir", "mill", "ford"), c(260, 1641500, 7, 391), paste0("P", 1:6))
  values <- matrix(round(rnorm(n * length(sites), 50, 9), one_of(0, 2)), n)
  values[sample(length(values), 4)] <- NA
  time <- list2DF(exported_times(times, by))
  if (runif(1) < 0.5) {
    counter <- one_of(NULL, list(RECORD = 1:n), list(Scan = 100 + 1:n))
    table <- c(counter, time, asplit(`colnames<-`(values, sites), 2) |> lapply(as.vector))
  } else {
    table <- c(lapply(time, rep, length(sites)), setNames(
      list(rep(sites, each = n), c(values)),
      c(one_of("site", "Station", "site_no", "STN", "Pegel"), one_of("value", "level", "Q"))
    ))[sample(ncol(time) + 2)]
  }
  extra <- one_of(NULL, list(qc_flag = c("A", "P")), list(Remarks = c("", "ice", "")))
  table <- c(table, lapply(extra, rep_len, length(table[[1]])))
  list(table = as_saved(list2DF(table)), values = `colnames<-`(values, sites))
}

# The values of `data`, in the order and under the names of the export's sites.
exported_values <- function(data, export) {
  sites <- colnames(export$values)
  order <- order(match(sub("^X(?=\\d)", "", data$sites, perl = TRUE), sites))
  `dimnames<-`(data$values[, order, drop = FALSE], list(NULL, sites[seq_along(order)]))
}
