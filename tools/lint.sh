#!/usr/bin/env bash
# Runs lintr, clang-format and clang-tidy on the given files, or on all but the generated ones.
# lintr reads the installed msgm, so install it first. Headers are tidied through their includers.
#   tools/lint.sh [file...]
set -euo pipefail

files=()
for file in "$@"; do files+=("$(realpath -e "$file")"); done
cd "$(dirname "$0")/.."
if [ $# -eq 0 ]; then
  mapfile -t files < <(find . \( -name .git -o -name doc -o -name '*.Rcheck' \) -prune -o -print)
fi

r_files=() cpp_files=() sources=()
for file in "${files[@]}"; do
  [ -f "$file" ] || continue
  case $file in
    *RcppExports.*) ;;
    *.R | *.Rmd) r_files+=("$file") ;;
    *.h) cpp_files+=("$file") ;;
    *.cpp) cpp_files+=("$file") sources+=("$file") ;;
  esac
done

tidy() {
  local includes flags=(-std=c++17 -Isrc -DNDEBUG -DEIGEN_DONT_PARALLELIZE)
  flags+=(-Wall -Wextra -Wpedantic -fno-caret-diagnostics)
  mapfile -t includes < <(Rscript -e 'writeLines(R.home("include"))' \
    -e 'for (p in c("Rcpp", "RcppEigen")) writeLines(system.file("include", package = p))')
  for include in "${includes[@]}"; do flags+=(-isystem "$include"); done
  printf '%s\0' "$@" | xargs -0 -P 2 -I {} clang-tidy --quiet {} -- "${flags[@]}"
}

failed=()
if [ ${#r_files[@]} -gt 0 ]; then
  Rscript tools/lint.R "${r_files[@]}" || failed+=(lintr)
fi
if [ ${#cpp_files[@]} -gt 0 ]; then
  clang-format --dry-run --Werror "${cpp_files[@]}" || failed+=(clang-format)
fi
if [ ${#sources[@]} -gt 0 ]; then
  tidy "${sources[@]}" || failed+=(clang-tidy)
fi

if [ ${#failed[@]} -gt 0 ]; then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
echo "No lints in ${#r_files[@]} R and ${#cpp_files[@]} C++ files."
