#!/usr/bin/env bash
# Checks that the generated files are current, then builds the package and checks it as CRAN does,
# but for the checks that need the network or LaTeX. Any error, warning or note fails.
set -euo pipefail
cd "$(dirname "$0")/.."

source tools/scratch-copy.sh
cd "$scratch"

cp -R msgm generated
(cd generated && Rscript tools/generate.R)
if ! diff -ru msgm generated; then
  echo "Generated files are out of date: run Rscript tools/generate.R" >&2
  exit 1
fi

# The search for dependency cycles would fetch four repositories' indexes, so it gets an empty one.
mkdir -p repository/src/contrib
touch repository/src/contrib/PACKAGES
export R_PROFILE_USER="$scratch/Rprofile"
cat > "$R_PROFILE_USER" <<PROFILE
options(repos = sapply(c("CRAN", "BioCsoft", "BioCann", "BioCexp"), \(.) "file://$PWD/repository"))
PROFILE

export _R_CHECK_CRAN_INCOMING_=false _R_CHECK_CRAN_INCOMING_REMOTE_=false
export _R_CHECK_SYSTEM_CLOCK_=false
# R builds with debugging symbols, which are most of the library's size and would get a note.
export _R_SHLIB_STRIP_=true R_STRIP_SHARED_LIB="strip --strip-debug"
R CMD build msgm
R CMD check --as-cran --no-manual msgm_*.tar.gz
grep -qx 'Status: OK' msgm.Rcheck/00check.log
