#!/usr/bin/env bash
# Creates a conda-forge environment with whichever package manager is on PATH.
# usage: create-environment.sh FILE.yml PREFIX
set -euo pipefail
file=$1 prefix=$2

manager=$(command -v micromamba || command -v mamba || command -v conda || true)
if [[ -z $manager ]]; then
  echo "kiln: the toolchain needs micromamba, mamba or conda on PATH; install one, for example with 'brew install micromamba' or Miniforge's installer" >&2
  exit 1
fi

mkdir -p "$(dirname "$prefix")"
exec 9>"$prefix.lock"
flock 9
[[ -e $prefix/.complete ]] && exit 0

mapfile -t packages < <(sed -n '/^dependencies:/,$s/^ *- *//p' "$file")
# An interrupted creation leaves conda-meta behind. Any other folder is not ours to delete.
[[ -d $prefix/conda-meta ]] && rm -rf "$prefix"
echo "kiln: creating $prefix"
"$manager" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
  "${packages[@]}"
"$(dirname "$0")/keep-notices.sh" "$prefix"
touch "$prefix/.complete"
