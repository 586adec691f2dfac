# Runs the named benchmarks, or all, each in its own process with one BLAS thread. It first installs
# the checkout if msgm is absent, and the peers that are missing. Tables go to standard output.
#   Rscript bench/run.R [names] [--quick]
source("tools/install.R")
source("bench/common.R")

peers <- list(networks = "glmnet", peers = c("Matrix", "glmnet", "KFAS", "dfms", "BigVAR"))
known <- setdiff(sub("[.]R$", "", list.files("bench", "[.]R$")), c("common", "run"))
wanted <- setdiff(commandArgs(trailingOnly = TRUE), "--quick")
if (!all(wanted %in% known)) {
  stop(
    "Unknown: ", toString(setdiff(wanted, known)), ". Give any of ", toString(known),
    ", and --quick for reduced settings.",
    call. = FALSE
  )
}
if (length(wanted) == 0) wanted <- known

if (!nzchar(system.file(package = "msgm"))) install_msgm()
needed <- unique(unlist(peers[wanted]))
install_missing(stats::setNames(rep("0.0", length(needed)), needed), optional = TRUE)

status <- vapply(wanted, function(name) {
  system2(rscript, c(sprintf("bench/%s.R", name), if (quick) "--quick"), env = one_blas_thread)
}, 0)
if (any(status != 0)) stop("Failed: ", toString(wanted[status != 0]), ".", call. = FALSE)
