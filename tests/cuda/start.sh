#!/usr/bin/env bash
# Which back end a program gets for NVIDIA's GPUs, and what is loaded as it starts.
# usage: start.sh FAKE_DRIVER CUDA_START PRETEND_OPENCL KILN++
set -euo pipefail
driver=$1 program=$2 opencl=$3 compiler=$4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset KILN_DEVICE
export OCL_ICD_VENDORS=$opencl PRETEND_DRIVER=580 PRETEND_CAPABILITY=9

run() { KILN_CACHE_DIR=$work/cache LD_PRELOAD=$driver timeout 60 "$@"; }
build() { printf '#include <sycl/sycl.hpp>\n%s\n' "$1" | "$compiler" -x c++ - "${@:2}"; }

build 'sycl::queue made_while_loading;' -shared -fPIC -o queue.so
run "$program" library ./queue.so
run "$program" first
run "$program" again
run "$program" full
run "$program" peers

count='int main() {
  for (auto gpu : sycl::device::get_devices(sycl::info::device_type::gpu))
    std::cout << gpu.get_backend() << " "; }'
build "$count" -o plain
[[ $(run ./plain) == *cuda*cuda* && $(run ./plain) != *opencl* ]]
[[ $(run env FAKE_CUDA_VERSION=11040 ./plain) == "opencl " ]]
build "#include <sycl/backend/opencl.hpp>
auto native(sycl::device gpu) { return sycl::get_native<sycl::backend::opencl>(gpu); }
$count" -o with_opencl
[[ $(run ./with_opencl) == "opencl " && $(run env KILN_DEVICE=nvidia ./with_opencl) == "opencl " ]]
[[ $(run env KILN_DEVICE=cuda ./with_opencl) == *cuda*cuda* ]]
