#!/usr/bin/env bash
# Checks custom_force against every row of expected.tsv, to 1e-8 relative.
# usage: nist.sh CUSTOM_FORCE DATA_FOLDER
set -euo pipefail
program=$1 data=$2
if [[ ! -r $data/expected.tsv ]]; then
  echo "skipped: there is no $data/expected.tsv; set KILN_NIST_DATA"
  exit 77
fi

# compare ENERGY FX FY FZ RMS_FORCE, with the JSON on stdin.
compare() {
  sed 's/.*"energy"://; s/"forces"://; s/[][,}]/ /g' | awk -v expected="$*" '{
    for (i = 2; i <= NF; ++i) squares += $i * $i
    $5 = sprintf("%.17g", sqrt(squares / ((NF - 1) / 3)))
    for (i = split(expected, wanted, " "); i > 0; --i) {
      if (($i / wanted[i] - 1) ^ 2 < 1e-16) ++matches
      else print "got " $i ", expected " wanted[i]
    }
  } END { exit matches != 5 }'
}

rows=0
while IFS=$'\t' read -r file kind formula parameters cutoff energy fx fy fz rms; do
  arguments=("$data/$file" "--$kind" "$formula" --json)
  [[ $cutoff == - ]] || arguments+=(--cutoff "$cutoff")
  for parameter in $parameters; do
    arguments+=(--param "$parameter")
  done
  echo "${arguments[*]}"
  "$program" "${arguments[@]}" | compare "$energy" "$fx" "$fy" "$fz" "$rms"
  rows=$((rows + 1))
done < <(tail -n +2 "$data/expected.tsv")
[[ $rows -gt 0 ]]
