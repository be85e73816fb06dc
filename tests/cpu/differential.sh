#!/usr/bin/env bash
# Checks that generated kernels give the same results vectorised, scalar and on other devices.
# usage: differential.sh PROGRAM FIRST_SEED COUNT [DEVICE...]
set -euo pipefail
program=$1 first=$2 count=$3
shift 3
results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT
export KILN_CACHE_MAX_MB=0 POCL_CACHE_DIR=$results/pocl-cache

# run NAME VARIABLE=VALUE...
run() {
  local name=$1
  shift
  if ! env "$@" "$program" "$first" "$count" >"$results/$name"; then
    echo "the $name run ended at seed $(tail -n 1 "$results/$name")"
    exit 1
  fi
}

run vector KILN_DEVICE=host
run scalar KILN_DEVICE=host KILN_VECTORIZE=0
[[ $(wc -l <"$results/vector") -eq $count ]]
diff "$results/scalar" "$results/vector"
for device in "$@"; do
  run "$device" KILN_DEVICE="$device"
  diff <(grep portable "$results/$device") <(grep portable "$results/vector")
done
echo "$count kernels from seed $first agree: vector scalar $*"
