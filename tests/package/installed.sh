#!/usr/bin/env bash
# Installs Kiln, moves the installation, and builds a user's project against it.
# usage: installed.sh CMAKE BUILD_DIR OTHER_COMPILER
set -euo pipefail
cmake=$1 build=$2 other_compiler=$3
project=$(cd "$(dirname "$0")" && pwd)/project
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

step() { echo "--- $1"; }
runs_right() { [[ $(env -i KILN_DEVICE=host KILN_CACHE_DIR="$work/cache" "$1") == '1 4 9 16' ]]; }

"$cmake" --install "$build" --prefix "$work/first" >/dev/null
prefix="$work/moved kiln"
mv first "$prefix"
configure=("$cmake" -S "$project" -DCMAKE_PREFIX_PATH="$prefix")
command -v ninja >/dev/null && configure+=(-G Ninja)

step "a CMake project with a kernel and a codelet builds and runs"
"${configure[@]}" -B right -DCMAKE_CXX_COMPILER="$prefix/bin/kiln++" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
"$cmake" --build right
runs_right right/squares

step "the prelude that it was installed with has served, so the cache has none"
[[ $(du -sm cache | cut -f1) -le 2 ]]

step "tools that read compile_commands.json find the headers"
if command -v clang-check >/dev/null; then
  clang-check -p right "$project/squares.cpp"
fi
grep -qF "$prefix/include" right/compile_commands.json

step "the wrong compiler is named, and so is the right one"
if "${configure[@]}" -B wrong -DCMAKE_CXX_COMPILER="$other_compiler" >wrong.log 2>&1; then
  exit 1
fi
grep -F -- "-DCMAKE_CXX_COMPILER=$prefix/bin/kiln++" wrong.log

step "a codelet compiles after a header has changed under the precompiled prelude"
"$prefix/bin/kiln" prelude
echo '// An upgrade.' >>"$prefix/include/sycl/numeric/math.hpp"
echo 'float f(float x) { return sycl::mad(x, x, x); }' >late.cpp
KILN_CACHE_DIR=$work/cache "$prefix/bin/kiln" emit-codelet -g late.cpp -o late.kcl
[[ -s late.kcl ]]

if command -v pkg-config >/dev/null; then
  step "pkg-config names kiln++, and another compiler links its object"
  mv "$prefix" plain
  export PKG_CONFIG_PATH=$work/plain/lib/pkgconfig
  read -ra libraries < <(pkg-config --libs kiln)
  "$(pkg-config --variable=cxx kiln)" -c "$project/squares.cpp" -o squares.o
  "$other_compiler" squares.o "${libraries[@]}" -o squares
  runs_right ./squares
fi
