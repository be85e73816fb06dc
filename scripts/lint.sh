#!/usr/bin/env bash
# Runs clang-format, shellcheck, ruff, mypy and clang-tidy with warnings as errors.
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
matching '\.pyi?$' | xargs -r "$build/extras/bin/ruff" format --no-cache --quiet --diff
matching '\.pyi?$' | xargs -r "$build/extras/bin/ruff" check --no-cache --quiet
matching '\.pyi?$' | sed '/^tests\//d' | xargs -r "$build/extras/bin/mypy" --cache-dir "$build/mypy"
matching '\.cpp$' | xargs -r -n 1 -P "${KILN_JOBS:-$(nproc)}" \
  clang-tidy -p "$build" --quiet --load "$build/lib/libkiln-tidy.so"
