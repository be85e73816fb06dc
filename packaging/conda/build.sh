#!/usr/bin/env bash
# Builds the conda package, installs it into a fresh environment and runs custom_force there.
# usage: build.sh [OUTPUT_FOLDER]; the folder becomes a channel, by default build-conda/.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=${here%/*/*}
tools=${XDG_DATA_HOME:-${HOME:-/tmp}/.local/share}/kiln/packaging-$(cksum <"$here/environment.yml" | cut -d' ' -f1)
output=${1:-$root/build-conda}

mkdir -p "$output"
"$root/scripts/create-environment.sh" "$here/environment.yml" "$tools"
PATH=$tools/bin:$PATH exec rattler-build build --recipe "$here/recipe.yaml" --channel conda-forge \
  --output-dir "$output"
