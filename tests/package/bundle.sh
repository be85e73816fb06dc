#!/usr/bin/env bash
# Bundles a program with a library of its own, and runs copies of the bundle elsewhere.
# usage: bundle.sh BUILD_DIR TOOLCHAIN
set -euo pipefail
build=$1 toolchain=$2
project=$(cd "$(dirname "$0")" && pwd)/project
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
cd "$work"
PATH=$build/bin:$PATH

step() { echo "--- $1"; }
# Runs with an empty cache, checks the result and prints the log.
run() {
  rm -rf cache
  [[ $(env -i KILN_DEVICE=host KILN_LOG=jit KILN_CACHE_DIR="$work/cache" "$@" 2>log) == '1 4 9 16' ]]
  cat log
}
refuses() { ! kiln bundle "${@:2}" 2>message && grep -F -- "$1" message; }

mkdir own
echo 'int own() { return 1; }' | kiln++ -x c++ -shared -fPIC - -o own/libown.so
kiln++ "$project/squares.cpp" -Lown -Wl,--no-as-needed,-rpath,"$work/own" -lown -o squares

step "bad input is refused by name"
refuses "there is no file" absent --output none
refuses "not a dynamically linked program" "$project/squares.cpp" --output none
refuses "is not an empty folder" squares --output own
[[ ! -e none && -e own/libown.so ]]

step "a bundle that compiles text has its notices, and at most 200 MB"
KILN_DEVICE=host kiln bundle squares --output made --warm 2>message
grep -F "libown.so, and no licence notice" message
[[ -s made/share/doc/kiln/notices/xxhash/LICENSE && $(du -sb made | cut -f1) -le 200000000 ]]
grep -q "LESSER GENERAL" made/share/doc/kiln/notices/glibc-headers/COPYING.LIB
rm -r own

step "a read-only copy takes everything from the cache that came with it"
moved="$work/moved bundle"
cp -r made "$moved" && rm -r made && chmod -R a-w "$moved"
run "$moved/bin/squares" >/dev/null
[[ $(grep -c 'disk' log) -eq 2 && -z $(ls cache 2>/dev/null) ]]

step "without that it compiles, with its own prelude, libraries and headers alone"
chmod -R u+w "$moved/share" && rm -r "$moved/share/kiln/cache"
run LD_DEBUG=files LD_DEBUG_OUTPUT="$work/loaded" "$moved/bin/squares"
[[ $(du -sm cache | cut -f1) -le 2 ]]
grep -q "calling init: $moved/.*libclang" loaded.*
if grep -aF -e "$toolchain" -e "$build" -e /usr/include loaded.* cache/* "$moved"/lib/kiln/*.pch >/dev/null; then
  exit 1
fi

step "it translates SPIR-V for an installed driver"
if [[ -e $toolchain/etc/OpenCL/vendors/pocl.icd ]]; then
  run KILN_DEVICE=pocl POCL_CACHE_DIR="$work/pocl" OCL_ICD_VENDORS="$toolchain/etc/OpenCL/vendors" \
    "$moved/bin/squares"
fi

step "one of only libraries works in a process that has another libstdc++"
kiln++ -shared -fPIC "$project/squares.cpp" -o libsquares.so
kiln bundle libsquares.so --output module
"$toolchain/bin/clang" -x c - -ldl -o loader <<'C'
#include <dlfcn.h>
#include <string.h>
int main(int count, char** words) {
  dlopen(words[1], RTLD_NOW | (strcmp(words[2], "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL));
  return ((int (*)(void))dlsym(dlopen(words[3], RTLD_NOW), "main"))();
}
C
for other in "$toolchain/lib/libstdc++.so.6" /usr/lib/x86_64-linux-gnu/libstdc++.so.6; do
  for scope in local global; do
    run ./loader "$other" "$scope" "$work/module/lib/libsquares.so" >/dev/null
  done
done

step "one without text says so when it is given some"
kiln++ "$project/squares.cpp" -o squares
kiln bundle squares --output lean --no-text --no-libdevice
[[ ! -e lean/include && ! -e lean/lib/libclang-kiln.so && ! -e lean/nvvm ]]
KILN_DEVICE=host lean/bin/squares 2>message || true
grep -F -- "--no-text" message
