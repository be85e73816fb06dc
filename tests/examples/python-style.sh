#!/usr/bin/env bash
# Runs ruff and mypy on the Python example and its test, from the repository's root.
# usage: python-style.sh TOOLS_FOLDER CACHE_FOLDER
set -euo pipefail
tools=$1 cache=$2
cd "$(dirname "$0")/../.."
files=(examples/python/*.py tests/examples/*.py)
"$tools/ruff" format --no-cache --diff "${files[@]}"
"$tools/ruff" check --no-cache "${files[@]}"
"$tools/mypy" --cache-dir "$cache" "${files[@]}"
