# Runs contestants, collects their rows and prints tables. Sourced by run.sh.
# shellcheck shell=bash disable=SC2034,SC2154

# Says what is left out and why, and fails.
skip() {
  printf 'Skipped: %s.\n\n' "$1"
  return 1
}

# record CONTESTANT COMMAND...: keeps the rows that the command prints.
record() {
  local contestant=$1
  shift
  if ! "$@" | sed "s/^/$contestant\t/" >>"$results"; then
    printf '**%s failed or got a wrong result.**\n\n' "$contestant"
    status=1
  fi
}

# time_as NAME COMMAND...: prints the command's wall time as a row.
time_as() {
  local name=$1 start=${EPOCHREALTIME//[!0-9]/}
  shift
  "$@" >&2 || return
  printf '%s\tplain\t%se-6\n' "$name" $((${EPOCHREALTIME//[!0-9]/} - start))
}

# best CONTESTANT NAME: the lowest value recorded so far.
best() {
  awk -F'\t' -v contestant="$1" -v name="$2" \
    '$1 == contestant && $2 == name && (!seen++ || $4 + 0 < low) { low = $4 + 0 } END { print low }' \
    "$results"
}

# table TITLE speed|cost OURS THEIRS [ONLY [EXCEPT]]; table.awk explains the arguments.
table() {
  awk -f "$bench/scripts/table.awk" -v title="$1" -v ratio="$2" -v ours="$3" -v theirs="$4" \
    -v only="${5:-.}" -v except="${6:-^$}" "$results"
}

# The contestants keep their caches in $cache, never in the user's.
with_kiln() {
  local device=$1
  shift
  KILN_DEVICE=$device KILN_CACHE_DIR=$cache/kiln POCL_CACHE_DIR=$cache/pocl \
    CUDA_CACHE_PATH=$cache/cuda "$@"
}

# DPC++ rounds large ranges up by default, which makes it several times slower on the 2D kernels.
with_dpcpp() {
  SYCL_DISABLE_PARALLEL_FOR_RANGE_ROUNDING=1 \
    OCL_ICD_VENDORS=$dpcpp/etc/OpenCL/vendors ONEAPI_DEVICE_SELECTOR=opencl:cpu \
    SYCL_CACHE_PERSISTENT=1 SYCL_CACHE_DIR=$cache/dpcpp "$@"
}

# with_opencl pocl|nvidia COMMAND...: shows the ICD loader that one driver.
with_opencl() {
  local driver=libnvidia-opencl.so.1
  [[ $1 == pocl ]] && driver=${KILN_TOOLCHAIN:-}/etc/OpenCL/vendors/pocl.icd
  shift
  OCL_ICD_VENDORS=$driver OCL_ICD_FILENAMES=$driver POCL_CACHE_DIR=$cache/pocl "$@"
}

has_device() {
  KILN_DEVICE=$1 "$build/bin/kiln" devices >/dev/null 2>&1 || skip "there is no $1 device"
}

empty_cache() {
  rm -rf "$scratch/cache"
  mkdir -m 700 "$scratch/cache"
  cache=$scratch/cache
}
