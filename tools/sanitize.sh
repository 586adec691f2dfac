#!/usr/bin/env bash
# Runs the tests under AddressSanitizer and UBSan, with Eigen's and the standard library's
# assertions on. It builds a copy into a temporary library, and needs GCC on Linux.
#   tools/sanitize.sh [pattern]
set -euo pipefail
cd "$(dirname "$0")/.."

source tools/scratch-copy.sh
mkdir "$scratch/library"
cd "$scratch/msgm"

sanitizers="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
cat > "$scratch/Makevars" <<MAKEVARS
CXX17 = g++ $sanitizers
CXX17FLAGS = -O1 -g1 -fno-omit-frame-pointer -UNDEBUG -D_GLIBCXX_ASSERTIONS -Wno-ignored-attributes
MAKEVARS

export R_LIBS="$scratch/library${R_LIBS:+:$R_LIBS}"
Rscript -e 'source("tools/install.R"); install_test_dependencies()'
export R_MAKEVARS_USER="$scratch/Makevars"
MAKEFLAGS=${MAKEFLAGS:--j2} R CMD INSTALL --libs-only --no-test-load .

# R itself is not instrumented, so the runtime is preloaded, with libstdc++ to let it intercept
# exceptions. R keeps memory until it exits, which would count as leaks.
LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 Rscript tools/test.R "$@"
