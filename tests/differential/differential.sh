#!/usr/bin/env bash
# Checks that kernels give on each device what plain Clang's code gives, and that every variant of a
# kernel gives the same bits.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

usage() {
  cat >&2 <<'USAGE'
usage: differential.sh [OPTIONS] FIRST_SEED COUNT    generated kernels
       differential.sh [OPTIONS] FILE.kernel...      stored ones
  -d DEVICES  values of KILN_DEVICE, separated by commas (its own value, or host)
  -j JOBS     batches that run at once (1)
  -t THREADS  runs one batch on the devices at a time, and on so many threads: for a GPU
  -b SIZE     kernels in a batch (50)
  -v N        compare all variants in one batch of every N, and elsewhere only the first launch (1)
  -k FOLDER   receives the kernels that fail (failed-kernels)
  -p FOLDER   holds the programs differential-*; without it, the kiln++ on PATH builds them
  -c CLANG    compiles the reference (the clang++ that kiln++ runs)
USAGE
  exit 2
}

devices=${KILN_DEVICE:-host} jobs=1 batch_size=50 every=1 keep=failed-kernels programs='' clang=''
while getopts d:j:t:b:v:k:p:c: option; do
  case $option in
    d) devices=$OPTARG ;;
    j) jobs=$OPTARG ;;
    t) export KILN_TEST_THREADS=$OPTARG ;;
    b) batch_size=$OPTARG ;;
    v) every=$OPTARG ;;
    k) keep=$OPTARG ;;
    p) programs=$OPTARG ;;
    c) clang=$OPTARG ;;
    *) usage ;;
  esac
done
shift $((OPTIND - 1))
IFS=, read -ra devices <<<"$devices"
[[ $# -gt 0 && ${#devices[@]} -gt 0 ]] || usage

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
[[ -n $clang ]] || clang=$(kiln++ -print-prog-name=clang++)
ulimit -c 0

build_programs() {
  local name flags=(-std=c++20 -O1) builds=()
  for name in kernel_file generate reference; do
    "$clang" "${flags[@]}" -c "$here/$name.cpp" -o "$scratch/$name.o" &
    builds+=($!)
  done
  kiln++ "${flags[@]}" -c "$here/device.cpp" -o "$scratch/device.o"
  wait "${builds[@]}"
  for name in device generate reference; do
    kiln++ "$scratch"/{"$name",kernel_file}.o -pthread -rdynamic -ldl -Wl,--no-as-needed -lm \
      -o "$programs/differential-$name"
  done
}

# compile_reference LIBRARY FILE...
compile_reference() {
  local library=$1 index=0 file
  shift
  {
    echo '#include <kiln/abi/intrinsics.hpp>'
    for file; do
      printf 'namespace k%d {\n#include "%s"\n}\n' $((++index)) "$(realpath "$file")"
    done
    echo "void* kernels[] = {$(seq -f '(void*)k%g::generated,' $#)};"
  } | "$clang" -std=c++20 -O0 -w -fPIC -shared -nostdlib -I "$here/../../include" -x c++ - -o "$library"
}

# run_on DEVICE LABEL VARIANTS FILE...: prints "FILE LABEL/VARIANT PORTABLE-HASH OWN-HASH".
run_on() {
  local device=$1 label=$2
  shift 2
  KILN_DEVICE=$device ${KILN_TEST_THREADS:+flock "$scratch"} timeout $((120 + 10 * $#)) \
    "$programs/differential-device" "$@" | sed "s| | $label/|"
}

# results DEVICE ALL_VARIANTS FILE...: the reference's lines, and then the device's.
results() {
  local device=$1 all_variants=$2
  shift 2
  "$programs/differential-reference" "$work/reference.so" "${sub_group_size[$device]}" "$@" || return
  if ((!all_variants)); then
    run_on "$device" adapted first "$@"
    return
  fi
  KILN_ADAPT=0 run_on "$device" general first "$@" || return
  run_on "$device" adapted first,tuned,specialized "$@" || return
  [[ $device != host ]] || KILN_VECTORIZE=0 run_on "$device" scalar first "$@"
}

# judge DEVICE ALL_VARIANTS FILE...: prints "agrees FILE" or "fails FILE ..." for each, from its results.
judge() {
  local device=$1 wanted=$(($2 ? 4 : 1)) file variant portable own
  [[ $device != host ]] || wanted=$((wanted + $2))
  shift 2
  local -A reference=() general=() count=() faults=()
  while read -r file variant portable own; do
    if [[ $variant == reference ]]; then
      reference[$file]=$portable
      continue
    fi
    count[$file]=$((${count[$file]:-0} + 1))
    : "${general[$file]:=$own}"
    if [[ $portable != "${reference[$file]:-}" ]]; then
      faults[$file]+=" $variant differs from Clang;"
    elif [[ $own != "${general[$file]}" && $variant != scalar/* ]]; then
      faults[$file]+=" $variant differs from the general variant;"
    fi
  done
  for file; do
    [[ ${count[$file]:-0} -eq $wanted ]] || faults[$file]+=" it gave ${count[$file]:-0} of $wanted results;"
    if [[ -n ${faults[$file]:-} ]]; then
      mkdir -p "$keep"
      [[ $file -ef $keep/${file##*/} ]] || cp "$file" "$keep"
      echo "fails $keep/${file##*/} on $device:${faults[$file]%;}" | tee -a "$scratch/failures" >&2
    else
      echo "agrees $file"
    fi
  done
}

# check ALL_VARIANTS DEVICE FILE...: after a crash, each half is checked alone.
check() {
  local all_variants=$1 device=$2 status=0
  shift 2
  results "$device" "$all_variants" "$@" >"$work/results" || status=$?
  if ((status == 0)); then
    judge "$device" "$all_variants" "$@" <"$work/results"
  elif (($# == 1)); then
    judge "$device" "$all_variants" "$1" </dev/null
  else
    echo "a batch of $# ended with status $status on $device" | tee -a "$scratch/failures" >&2
    compile_reference "$work/reference.so" "${@:1:$# / 2}"
    check "$all_variants" "$device" "${@:1:$# / 2}"
    compile_reference "$work/reference.so" "${@:$# / 2 + 1}"
    check "$all_variants" "$device" "${@:$# / 2 + 1}"
    compile_reference "$work/reference.so" "$@"
  fi
}

# check_batch NUMBER FILE...
check_batch() {
  local work=$scratch/batch$1 all_variants=$(($1 % every == 0)) device
  shift
  mkdir "$work"
  export POCL_CACHE_DIR=$work/pocl
  compile_reference "$work/reference.so" "$@"
  for device in "${devices[@]}"; do
    check "$all_variants" "$device" "$@" >>"$scratch/agreed"
  done
  rm -rf "$work"
}

if [[ -z $programs ]]; then
  programs=$scratch
  build_programs
fi
if [[ $1 == *.kernel ]]; then
  files=("$@")
else
  [[ $# -eq 2 && $2 -gt 0 ]] || usage
  "$programs/differential-generate" "$scratch" "$1" "$2"
  mapfile -t files < <(seq -f "$scratch/%.0f.kernel" "$1" $(($1 + $2 - 1)))
fi

export KILN_CACHE_MAX_MB=0 POCL_CACHE_DIR=$scratch/pocl
unset KILN_ADAPT KILN_VECTORIZE
declare -A sub_group_size
for device in "${devices[@]}"; do
  sub_group_size[$device]=$(KILN_DEVICE=$device "$programs/differential-device")
done

touch "$scratch/agreed"
for ((batch = 0; batch * batch_size < ${#files[@]}; ++batch)); do
  ((batch < jobs)) || wait -n || true
  check_batch "$batch" "${files[@]:batch * batch_size:batch_size}" &
done
wait

agreed=$(wc -l <"$scratch/agreed")
wanted=$((${#files[@]} * ${#devices[@]}))
echo "$agreed of $wanted agree: ${#files[@]} kernels on ${devices[*]}"
[[ $agreed -eq $wanted && ! -e $scratch/failures ]]
