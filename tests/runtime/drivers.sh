#!/usr/bin/env bash
# Checks which drivers a program finds and loads, and that a broken one harms no other.
# usage: drivers.sh RUNTIME_PROCESS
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

"$program" libraries >/dev/null
expect libraries ''
KILN_DEVICE=host expect devices '\[Kiln host\]'
KILN_DEVICE=0 expect devices '\[Kiln host\]'
KILN_DEVICE=abacus expect devices 'no device matches KILN_DEVICE=abacus*0: *'

OCL_ICD_VENDORS=$folder expect devices '\[Kiln host\]'
echo "$folder/missing.so" >"$folder/missing.icd"
echo libm.so.6 >"$folder/other.icd"
: >"$folder/empty.icd"
OCL_ICD_VENDORS=$folder expect devices '\[Kiln host\]'
OCL_ICD_VENDORS=$folder KILN_DEVICE=1 expect devices '*missing.so*not an installable OpenCL driver'
OCL_ICD_FILENAMES=libm.so.6 expect devices "$("$program" devices | sed 's/[][]/\\&/g')"
