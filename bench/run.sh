#!/usr/bin/env bash
# Runs the benchmarks beside their peers and prints Markdown tables. ./dev bench calls this.
set -euo pipefail

bench=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=${bench%/*}
build=${KILN_BUILD_DIR:-$root/build}
bin=$build/bench/bin
all_suites=(cpu pocl specialisation codelets memory latency scaling diagnostics gpu gpu-opencl gpu-codelets)

usage() {
  cat >&2 <<'USAGE'
usage: ./dev bench [--rounds N] [--build-only | --run-only] [SUITE...] [KERNEL...]

  cpu             kernels and launches on the host device, beside DPC++
  pocl            triad and launches on PoCL, beside plain OpenCL
  specialisation  specialised values and linked functions on the host device, beside DPC++
  codelets        new text to a result on the host device, beside DPC++'s kernel_compiler
  memory          the process's memory over 2,000 codelets
  scaling         the cost of each command, buffer and allocation among ten times as many
  diagnostics     what bounds checks and call stacks cost to build, on PoCL and NVIDIA
  latency         compile times, host code and process times, beside DPC++
  gpu             kernels, specialisation and launches on an NVIDIA GPU, beside CUDA and CUB
  gpu-opencl      triad and launches on an NVIDIA GPU, beside plain OpenCL
  gpu-codelets    new text to PTX and to a result, beside NVRTC

With no suite, all run. Kernels, such as nbody or launch_waited, limit the cpu and gpu suites.
--run-only needs no compiler: only bench/ and the build folder's bin/, lib/ and bench/bin/.
KILN_DPCPP names a DPC++ environment (else one is installed), KILN_NVCC an nvcc, and
KILN_CUDA_ARCH the GPU that it builds for (sm_90).
USAGE
  exit 2
}

suites=() kernels=() build_only=false run_only=false round_count='' status=0
while [[ $# -gt 0 ]]; do
  case $1 in
    --build-only) build_only=true ;;
    --run-only) run_only=true ;;
    --rounds)
      [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || usage
      round_count=$2
      shift
      ;;
    -*) usage ;;
    *) if [[ " ${all_suites[*]} " == *" $1 "* ]]; then suites+=("$1"); else kernels+=("$1"); fi ;;
  esac
  shift
done
if [[ ${#suites[@]} -eq 0 ]]; then
  if [[ ${#kernels[@]} -eq 0 ]]; then suites=("${all_suites[@]}"); else suites=(cpu gpu); fi
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$bin"

# shellcheck source=bench/scripts/build.sh
source "$bench/scripts/build.sh"
# shellcheck source=bench/scripts/measure.sh
source "$bench/scripts/measure.sh"
# shellcheck source=bench/scripts/suites.sh
source "$bench/scripts/suites.sh"

for suite in "${suites[@]}"; do
  results=$build/bench/$suite.tsv
  cache=$build/bench/cache
  : >"$results"
  "suite_${suite//-/_}"
done
exit $status
