#!/usr/bin/env bash
# Packs the build's Python package, with a bundle of Kiln inside it, into BUILD/wheel/.
# usage: build.sh BUILD TOOLS_PREFIX VERSION
set -euo pipefail
build=$1 tools=$2 version=$3
root=$(cd "$(dirname "$0")/../.." && pwd)
stage=$build/wheel/stage
info=$stage/kiln-$version.dist-info
rm -rf "$build/wheel"
mkdir -p "$stage/kiln" "$info/licenses"

cp "$root"/python/kiln/{*.py,*.pyi,py.typed} "$stage/kiln"
"$build/bin/kiln" bundle "$build"/python/kiln/_core.*.so --output "$stage/kiln/_runtime"
cp "$root/LICENSE" "$info/licenses"
cp -r "$tools"/share/notices/nanobind-* "$stage/kiln/_runtime/share/doc/kiln/notices/nanobind"
# nanobind compiles in tsl::robin_map, whose notice opens each of its headers.
sed '/\*\//q' "$tools"/lib/python3.12/site-packages/nanobind/ext/robin_map/include/tsl/robin_map.h \
  >"$stage/kiln/_runtime/share/doc/kiln/notices/nanobind/robin_map"

cat >"$info/METADATA" <<METADATA
Metadata-Version: 2.4
Name: kiln
Version: $version
Summary: Runs C++ and CUDA kernels from text on the CPU and on GPUs
License-File: LICENSE
Requires-Python: >=3.11
Requires-Dist: numpy>=1.24
METADATA
cat >"$info/WHEEL" <<WHEEL
Wheel-Version: 1.0
Generator: kiln
Root-Is-Purelib: false
Tag: cp311-abi3-manylinux_2_28_x86_64
WHEEL
"$tools/bin/python" -m wheel pack "$stage" --dest-dir "$build/wheel"
rm -rf "$stage"
