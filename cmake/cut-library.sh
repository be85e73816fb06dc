#!/usr/bin/env bash
# Links a shared library of only what its users need from the archives of LLVM or Clang.
# usage: cut-library.sh CXX NM OUTPUT WHOLE_LIBRARY USER... -- LINKER_ARGUMENT...
set -euo pipefail
cxx=$1 nm=$2 output=$3 whole=$4
shift 4
users=()
while [[ $1 != -- ]]; do
  users+=("$1")
  shift
done
shift

export LC_ALL=C
symbols() { "$nm" --dynamic --just-symbol-name "$@" | sed 's/@.*//' | sort -u; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# A user's own copy of an inline function's static variable must stay one with the library's.
comm -12 <(symbols "${users[@]}") <(symbols --defined-only "$whole") >"$work/needed"
sed 's/^/--undefined=/' "$work/needed" >"$work/roots"
# A version of its own keeps it apart from a driver's LLVM in the same process. Users that were
# linked to the whole library still check that its version is there.
{
  "$nm" --dynamic --defined-only --just-symbol-name "$whole" | sed -n 's/.*@@\(.*\)/\1 {};/p' | sort -u
  echo 'KILN_OWN { global:'
  sed 's/$/;/' "$work/needed"
  echo 'local: *; };'
} >"$work/exports"

mkdir -p "$(dirname "$output")"
"$cxx" -shared -fuse-ld=lld -s -o "$output" -Wl,-soname,"$(basename "$output")" -Wl,@"$work/roots" \
  -Wl,--version-script="$work/exports",--undefined-version,--gc-sections,-Bsymbolic-functions \
  -Wl,--no-undefined,--no-gnu-unique,-z,nodelete,--build-id "$@"
