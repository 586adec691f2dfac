#!/usr/bin/env bash
# Builds the C++ core and its tests with CMake, under the sanitizers, and runs them. It needs CMake,
# Eigen and doctest, and no R.
#   tools/test-core.sh [doctest options]
set -euo pipefail
cd "$(dirname "$0")/.."

build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
cmake -S tests/cpp -B "$build" --log-level=WARNING
cmake --build "$build" --parallel 2 > /dev/null
"$build/core_tests" "$@"
