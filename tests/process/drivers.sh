#!/usr/bin/env bash
# Checks which drivers a program finds and loads, and that a broken one harms no other.
# usage: drivers.sh RUNTIME_PROCESS PRETEND_NVIDIA KILN
set -euo pipefail
program=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
unset KILN_DEVICE OCL_ICD_VENDORS OCL_ICD_FILENAMES

expect() {
  local output
  # It reports an exception with status 1. Anything else is a crash.
  output=$("$program" "$1") || [[ $? -eq 1 ]]
  # shellcheck disable=SC2053  # The second argument is a pattern.
  [[ $output == $2 ]] || { echo "$1 printed '$output', not '$2'"; exit 1; }
}

"$program" list_heavy_libraries >/dev/null
expect list_heavy_libraries ''
KILN_DEVICE=host expect list_devices '\[Kiln host\]'
KILN_DEVICE=0 expect list_devices '\[Kiln host\]'
KILN_DEVICE=abacus expect list_devices 'no device matches KILN_DEVICE=abacus*0: *'

OCL_ICD_VENDORS=$folder expect list_devices '\[Kiln host\]'
echo "$folder/missing.so" >"$folder/missing.icd"
echo libm.so.6 >"$folder/other.icd"
: >"$folder/empty.icd"
OCL_ICD_VENDORS=$folder expect list_devices '\[Kiln host\]'
OCL_ICD_VENDORS=$folder KILN_DEVICE=1 expect list_devices '*missing.so*not an installable OpenCL driver'
OCL_ICD_FILENAMES=libm.so.6 expect list_devices "$("$program" list_devices | sed 's/[][]/\\&/g')"

# With PoCL installed, a second one is left out before it is loaded.
if [[ $("$program" list_devices) == *Portable* ]]; then
  cp "$2" "$folder/libpocl.so.1"
  OCL_ICD_FILENAMES=libpocl.so.2:$folder/libpocl.so.1 KILN_DEVICE=99 \
    expect list_devices '*Portable*libpocl.so.1: another copy of PoCL is loaded*'
fi

export OCL_ICD_VENDORS=$2 CUDA_VISIBLE_DEVICES=
PRETEND_DRIVER=520.61.05 PRETEND_CAPABILITY=5 expect name_the_default_device 'NVIDIA CUDA'
PRETEND_NO_DOUBLES=1 PRETEND_DRIVER=580 PRETEND_CAPABILITY=9 expect name_the_default_device 'Kiln host'
for too_old in '515.105.01 9 has driver 515.105.01, and Kiln needs 520' \
  '580.65.06 3 has compute capability 3.0, and Kiln needs 5.0'; do
  read -r PRETEND_DRIVER PRETEND_CAPABILITY cause <<<"$too_old"
  export PRETEND_DRIVER PRETEND_CAPABILITY
  expect name_the_default_device 'Kiln host'
  report=$("$3" doctor)
  [[ $report == *"is left out: Pretend GPU $cause"* ]] || { echo "kiln doctor: $report"; exit 1; }
done
