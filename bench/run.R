# Runs the named benchmarks, or all, each in its own process with one BLAS thread. It first installs
# the checkout if msgm is absent, and the peers that are missing. Tables go to standard output.
#   Rscript bench/run.R [names] [--quick] [--data=FOLDER]
# paper-claim and workers read the aquifers in FOLDER, and are skipped without it.
source("tools/install.R")
source("bench/common.R")

peers <- list(networks = "glmnet", peers = c("Matrix", "glmnet", "KFAS", "dfms", "BigVAR"))
known <- setdiff(sub("[.]R$", "", list.files("bench", "[.]R$")), c("common", "run"))
given <- commandArgs(trailingOnly = TRUE)
is_folder <- startsWith(given, "--data=")
folder <- sub("^--data=", "", given[is_folder])[1]
wanted <- setdiff(given[!is_folder], "--quick")
if (!all(wanted %in% known)) {
  stop(
    "Unknown: ", toString(setdiff(wanted, known)), ". Give any of ", toString(known),
    ", --quick for reduced settings and --data=FOLDER for the aquifers.",
    call. = FALSE
  )
}
if (length(wanted) == 0) wanted <- known

data_arguments <- list(
  "paper-claim" = c(folder, if (quick) "2"),
  workers = file.path(folder, if (quick) "aquifer-small" else "aquifer-large")
)
skipped <- if (is.na(folder)) intersect(wanted, names(data_arguments))
if (length(skipped) > 0) message("Skipping ", toString(skipped), ": give --data=FOLDER.")
wanted <- setdiff(wanted, skipped)

if (!nzchar(system.file(package = "msgm"))) install_msgm()
needed <- unique(unlist(peers[wanted]))
install_missing(stats::setNames(rep("0.0", length(needed)), needed), optional = TRUE)

status <- vapply(wanted, function(name) {
  arguments <- if (name %in% names(data_arguments)) data_arguments[[name]] else if (quick) "--quick"
  system2(rscript, shQuote(c(sprintf("bench/%s.R", name), arguments)), env = one_blas_thread)
}, 0)
if (any(status != 0)) stop("Failed: ", toString(wanted[status != 0]), ".", call. = FALSE)
