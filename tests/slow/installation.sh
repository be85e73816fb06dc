#!/usr/bin/env bash
# Installs the committed sources as a new user would, deletes them, and runs the main example.
# usage: installation.sh conda|clone
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git clone --quiet "file://$root" clone
cp -r clone/examples/custom_force clone/tests/package/project .

if [[ $1 == conda ]]; then
  clone/packaging/conda/build.sh "$work/channel"
  manager=$(command -v micromamba || command -v mamba || command -v conda)
  "$manager" create --yes --quiet --prefix "$work/kiln" --override-channels \
    --channel "file://$work/channel" --channel conda-forge kiln
else
  env -u KILN_BUILD_DIR clone/dev install "$work/kiln"
fi
rm -rf clone channel

cmake=$(command -v cmake) ninja=$(command -v ninja)
as_user() { env -i HOME="$work" PATH="$work/kiln/bin:/usr/bin:/bin" "$@"; }
as_user kiln doctor
as_user kiln++ -std=c++20 -O1 custom_force/*.cpp custom_force/*/*.cpp -o force
as_user ./force
as_user "$cmake" -S project -B build -G Ninja -DCMAKE_MAKE_PROGRAM="$ninja" \
  -DCMAKE_CXX_COMPILER=kiln++ -DCMAKE_PREFIX_PATH="$work/kiln"
as_user "$cmake" --build build
[[ $(as_user build/squares) == '1 4 9 16' ]]
