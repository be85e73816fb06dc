#!/usr/bin/env bash
# Installs the wheel into a new virtual environment, and runs the main job there with no toolchain.
# usage: wheel.sh BUILD PYTHON TOOLCHAIN
set -euo pipefail
build=$1 python=$2 toolchain=$3
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# NumPy is the interpreter's own, so that nothing is downloaded.
"$python" -m venv --system-site-packages environment
environment/bin/pip install --quiet --no-index "$build"/wheel/kiln-*.whl
cp "$root"/examples/python/*.py "$root/tests/examples/test_custom_force.py" .

hidden=("$toolchain" "$build" /usr/include)
# shellcheck disable=SC2016
unshare --map-root-user --mount bash -ec 'for folder; do mount -t tmpfs none "$folder"; done
  exec env -i HOME="$PWD" KILN_DEVICE=host environment/bin/python test_custom_force.py' - "${hidden[@]}"
