# Installs msgm and what it needs. Run it with Rscript, or source it for its functions.
# It uses base R alone, and loads no package that it might have to update.

# Suggested packages that need system libraries or take long to build. Tests skip without them.
heavy_packages <- c("igraph", "knitr", "rmarkdown", "sf", "spacetime", "stars", "terra", "units")
required_fields <- c("Depends", "Imports", "LinkingTo")

# The least version of each package that these fields of DESCRIPTION name.
dependencies <- function(fields) {
  listed <- read.dcf("DESCRIPTION", fields)
  entries <- gsub("[[:space:]]", "", unlist(strsplit(listed[!is.na(listed)], ",")))
  versions <- ifelse(grepl(">=", entries), gsub(".*>=|[)]", "", entries), "0.0")
  names(versions) <- sub("[(].*", "", entries)
  versions[!names(versions) %in% c("R", "")]
}

missing_packages <- function(versions) {
  is_present <- function(package, version) {
    nzchar(system.file(package = package)) && utils::packageVersion(package) >= version
  }
  unique(names(versions)[!as.logical(Map(is_present, names(versions), versions))])
}

# The first library if it is writable, and otherwise the user's own, which R finds from then on.
writable_library <- function() {
  if (file.access(.libPaths()[1], 2) != 0) {
    personal <- path.expand(strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1])
    dir.create(personal, recursive = TRUE, showWarnings = FALSE)
    if (file.access(personal, 2) != 0) {
      stop("No library is writable. Set R_LIBS_USER to a folder of yours.", call. = FALSE)
    }
    .libPaths(c(personal, .libPaths()))
  }
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  .libPaths()[1]
}

build_jobs <- function() {
  getOption("Ncpus", min(4, max(1, parallel::detectCores(), na.rm = TRUE)))
}

install_missing <- function(versions, optional = FALSE) {
  lib <- writable_library()
  wanted <- missing_packages(versions)
  if (length(wanted) == 0) {
    return(invisible())
  }
  if (length(getOption("repos")) == 0 || "@CRAN@" %in% getOption("repos")) {
    utils::chooseCRANmirror(ind = 1)
  }
  utils::install.packages(wanted, lib = lib, Ncpus = build_jobs())
  failed <- missing_packages(versions)
  if (length(failed) > 0) {
    problem <- paste0("Could not install ", toString(failed), ".")
    if (!optional) stop(problem, " The output above says why.", call. = FALSE)
    message(problem, " Tests that need them will be skipped.")
  }
}

install_test_dependencies <- function() {
  suggested <- dependencies("Suggests")
  is_needed <- names(suggested) %in% c("testthat", "withr")
  install_missing(c(dependencies(required_fields), suggested[is_needed]))
  install_missing(suggested[!is_needed & !names(suggested) %in% heavy_packages], optional = TRUE)
}

install_msgm <- function() {
  install_missing(dependencies(required_fields))
  if (!nzchar(Sys.getenv("MAKEFLAGS"))) Sys.setenv(MAKEFLAGS = paste0("-j", build_jobs()))
  message("Installing msgm into ", writable_library(), ". The first build takes a few minutes.")
  log <- tempfile(fileext = ".log")
  arguments <- c("CMD", "INSTALL", shQuote(paste0("--library=", writable_library())), ".")
  if (system2(file.path(R.home("bin"), "R"), arguments, stdout = log, stderr = log) != 0) {
    writeLines(readLines(log), stderr())
    stop("Could not install msgm. The output above says why.", call. = FALSE)
  }
}

if (sys.nframe() == 0) install_msgm()
