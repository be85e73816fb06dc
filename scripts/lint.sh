#!/usr/bin/env bash
# Runs clang-format, clang-tidy and shellcheck with warnings as errors.
# usage: lint.sh BUILD_DIR [FILES]; with no files, on every tracked file.
set -euo pipefail
build=$1
shift
cd "$(dirname "$0")/.."

files=("$@")
[[ ${#files[@]} -gt 0 ]] || mapfile -t files < <(git ls-files)
matching() { printf '%s\n' "${files[@]}" | { grep -E "$1" || true; }; }

matching '\.(cpp|hpp|cu|cuh)$' | xargs -r clang-format --dry-run --Werror
matching '(\.sh|^dev|^\.ci/run)$' | xargs -r shellcheck
matching '\.cpp$' | xargs -r -n 1 -P "${KILN_JOBS:-$(nproc)}" \
  clang-tidy -p "$build" --quiet --load "$build/lib/libkiln-tidy.so"
