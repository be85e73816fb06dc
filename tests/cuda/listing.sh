#!/usr/bin/env bash
# Which values of KILN_DEVICE list CUDA's GPUs, and why a driver is refused.
# usage: listing.sh FAKE_DRIVER KILN
set -euo pipefail
driver=$1 kiln=$2

devices() { env -u KILN_DEVICE LD_PRELOAD="$driver" "$@" "$kiln" devices 2>&1 || true; }

[[ $(devices KILN_DEVICE=cuda) == *"Pretend GPU 0 (default)"*"Pretend GPU 1"* ]]
[[ $(devices) == *"Pretend GPU 0 (default)"*"Pretend GPU 1"* ]]
[[ $(devices KILN_DEVICE=nvidia) == "$(devices KILN_DEVICE=cuda)" ]]
[[ $(devices KILN_DEVICE=opencl:pocl) == "$(devices KILN_DEVICE=pocl)" ]]
[[ $(devices KILN_DEVICE=cuda FAKE_CUDA_VERSION=11040) == *"it is of CUDA 11.4, and Kiln needs 11.8"* ]]
