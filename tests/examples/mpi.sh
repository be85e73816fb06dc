#!/usr/bin/env bash
# Checks that four ranks give one process's result, and that only one of them compiles.
# usage: mpi.sh MPIRUN CUSTOM_FORCE_MPI CUSTOM_FORCE
set -euo pipefail
mpirun=$1 parallel=$2 serial=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export KILN_CACHE_DIR=$work/cache

# Shared memory only, and no rank is pinned to one core.
four_ranks() {
  "$mpirun" --allow-run-as-root --oversubscribe --bind-to none --host localhost:4 \
    --mca pml ob1 --mca btl self,sm -n 4 "$parallel" "$@"
}

awk 'BEGIN { print "9 10 11\n203"; for (i = 1; i <= 203; ++i) print i, i * 0.37, i * 1.13, i * 2.71 }' >particles
job=(particles --pair 'a*exp(-r)' --param a=2 --cutoff 3 --json)
four_ranks "${job[@]}" >four.json 2>four.log || { cat four.log && exit 1; }
cat four.log
grep -q '1 of 4 ranks compiled' four.log
"$serial" "${job[@]}" | cmp - four.json

echo "an error stops every rank and is printed once"
if four_ranks particles --pair k --cutoff 3 2>error.log; then
  exit 1
fi
[[ $(grep -c "unknown parameter 'k'" error.log) -eq 1 ]]
