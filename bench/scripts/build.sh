# Finds the peers and builds the contestants. Sourced by run.sh.
# shellcheck shell=bash disable=SC2034,SC2154

data_home=${XDG_DATA_HOME:-${HOME:-/tmp}/.local/share}/kiln
dpcpp=${KILN_DPCPP:-$data_home/dpcpp-$(cksum <"$bench/dpcpp.yml" | cut -d' ' -f1)}
nvcc=${KILN_NVCC:-$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)}
harness=("$build/bench/libbench_harness.a" "$build/examples/custom_force/libcustom_force_host.a")
kernel_headers=("$bench"/kernels/*.hpp "$bench/harness/device.hpp"
  "$root/examples/custom_force/particles/pair_loop.hpp")

# is_stale OUTPUT INPUT...
is_stale() {
  local output=$1 input
  shift
  for input; do
    [[ $input -nt $output ]] && return 0
  done
  return 1
}

build_targets() {
  $run_only || ninja -C "$build" -j "${KILN_JOBS:-$(nproc)}" "$@" >&2
}

# Installs DPC++ unless KILN_DPCPP names an installation. Fails if there is none to be had.
find_dpcpp() {
  if [[ -z ${KILN_DPCPP:-} && ! -e $dpcpp/.complete ]] && ! $run_only; then
    "$root/scripts/create-environment.sh" "$bench/dpcpp.yml" "$dpcpp" >&2 || true
  fi
  [[ -x $dpcpp/bin/icpx ]] || skip "DPC++ is not in $dpcpp"
}

# Precise, because Kiln follows Clang's default, and DPC++'s default is fast maths.
dpcpp_compile() {
  "$dpcpp/bin/icpx" -fsycl -fp-model=precise -O2 -std=c++20 --gcc-toolchain="$dpcpp" \
    --sysroot="$dpcpp/x86_64-conda-linux-gnu/sysroot" -target x86_64-conda-linux-gnu \
    -isystem "$dpcpp/include" -L"$dpcpp/lib" -Wl,-rpath,"$dpcpp/lib" \
    -Wno-unused-command-line-argument "$@"
}

# build_with_dpcpp NAME SOURCE [LIBRARY...]
build_with_dpcpp() {
  local program=$bin/$1 source=$2
  shift 2
  if ! $run_only; then
    if is_stale "$program.o" "$source" "${source%/*}"/*.hpp "${kernel_headers[@]}"; then
      echo "building $program" >&2
      dpcpp_compile -I"$root/examples" -c "$source" -o "$program.o" || return
    fi
    if is_stale "$program" "$program.o" "$@"; then
      dpcpp_compile "$program.o" "$@" -o "$program" || return
    fi
  fi
  [[ -x $program ]]
}

# build_with_nvcc NAME SOURCE [LINK_ARGUMENT...]; the toolchain links, as it built the harness.
build_with_nvcc() {
  local program=$bin/$1 source=$2 cuda
  shift 2
  if ! $run_only && [[ -x $nvcc ]]; then
    cuda=$(dirname "$(dirname "$(realpath "$nvcc")")")
    if is_stale "$program.o" "$source" "${source%/*}"/*.hpp "${kernel_headers[@]}"; then
      echo "building $program" >&2
      "$nvcc" -O3 -std=c++20 -arch="${KILN_CUDA_ARCH:-sm_90}" --expt-relaxed-constexpr \
        -I"$root/examples" -c "$source" -o "$program.o" || return
    fi
    if is_stale "$program" "$program.o" "$@"; then
      clang++ -fuse-ld=lld "$program.o" "$@" -L"$cuda/lib64" -Wl,-rpath,"$cuda/lib64" \
        -Wl,--allow-shlib-undefined -static-libstdc++ -lcudart_static -ldl -lrt -pthread \
        -o "$program" || return
    fi
  fi
  [[ -x $program ]] || skip "there is no nvcc; KILN_NVCC names one"
}
