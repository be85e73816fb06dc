# The suites. Each builds its contestants, runs them in turn and prints its tables. Sourced by run.sh.
# shellcheck shell=bash disable=SC2034,SC2154

tunable=(convolution nonbonded nearest_centre)

rounds() { seq "${round_count:-$1}"; }

suite_cpu() {
  local has_peer=false
  build_targets bench_kiln bench_peak
  find_dpcpp && build_with_dpcpp bench_dpcpp "$bench/kernels/sycl.cpp" "${harness[@]}" && has_peer=true
  $build_only && return
  for _ in $(rounds 3); do
    record peak "$bin/bench_peak"
    record kiln with_kiln host "$bin/bench_kiln" "${kernels[@]}"
    $has_peer && record dpcpp with_dpcpp "$bin/bench_dpcpp" "${kernels[@]}"
  done
  table "Kernels" speed kiln:plain=Kiln dpcpp:plain=DPC++ . ^launch
  table "Launches" cost kiln:plain=Kiln dpcpp:plain=DPC++ ^launch
}

# compare_with_opencl DEVICE
compare_with_opencl() {
  local names=(triad launch_waited launch_streamed)
  build_targets bench_kiln bench_opencl
  ! $build_only && has_device "$1" || return 0
  for _ in $(rounds 3); do
    record kiln with_kiln "$1" "$bin/bench_kiln" "${names[@]}"
    record opencl with_opencl "$1" "$bin/bench_opencl" "${names[@]}"
  done
  table "Triad beside plain OpenCL" speed kiln:plain=Kiln opencl:plain=OpenCL ^triad
  table "Launches beside plain OpenCL" cost kiln:plain=Kiln opencl:plain=OpenCL ^launch
}

suite_pocl() { compare_with_opencl pocl; }

suite_gpu_opencl() { compare_with_opencl nvidia; }

# specialisation_tables PEER: needs the contestants kiln and unadapted.
specialisation_tables() {
  local names
  names=$(IFS='|' && echo "^(${tunable[*]})$")
  table "No specialisation" speed "unadapted:plain=KILN_ADAPT off" "$1" "$names"
  table "Automatic specialisation" speed kiln:plain=Automatic "$1" "$names"
  table "Explicit specialisation" speed kiln:explicit=Explicit "$1" "$names"
  table "A linked function beside the same code inline" speed kiln:linked=Linked kiln:plain=Inline
}

suite_specialisation() {
  local has_peer=false
  build_targets bench_kiln_extended
  find_dpcpp && build_with_dpcpp bench_dpcpp "$bench/kernels/sycl.cpp" "${harness[@]}" && has_peer=true
  $build_only && return
  for _ in $(rounds 3); do
    record kiln with_kiln host "$bin/bench_kiln_extended" "${tunable[@]}" pair_forces
    KILN_ADAPT=0 record unadapted with_kiln host "$bin/bench_kiln" "${tunable[@]}"
    $has_peer && record dpcpp with_dpcpp "$bin/bench_dpcpp" "${tunable[@]}"
  done
  specialisation_tables dpcpp:plain=DPC++
  table "A typed formula beside one written by hand" speed kiln:formula=Codelet kiln:plain=Inline
}

suite_gpu() {
  local has_peer=false
  build_targets bench_kiln_extended
  build_with_nvcc bench_cuda "$bench/kernels/cuda.cu" "${harness[@]}" && has_peer=true
  ! $build_only && has_device nvidia || return 0
  for _ in $(rounds 2); do
    record kiln with_kiln nvidia "$bin/bench_kiln_extended" "${kernels[@]}"
    $has_peer && record cuda "$bin/bench_cuda" "${kernels[@]}"
  done
  if [[ ${#kernels[@]} -eq 0 ]]; then
    KILN_ADAPT=0 record unadapted with_kiln nvidia "$bin/bench_kiln_extended" "${tunable[@]}"
  fi
  table "Kernels" speed kiln:plain=Kiln cuda:plain=CUDA . ^launch
  table "sycl::reduction beside CUB" speed kiln:plain=Kiln cuda:cub=CUB ^dot
  table "A typed formula beside one written by hand" speed kiln:formula=Codelet cuda:plain=CUDA
  table "Launches" cost kiln:plain=Kiln cuda:plain=CUDA ^launch
  specialisation_tables cuda:plain=CUDA
}

suite_codelets() {
  local has_peer=false
  build_targets bench_new_text
  find_dpcpp && build_with_dpcpp bench_new_text_dpcpp "$bench/latency/new_text.cpp" && has_peer=true
  $build_only && return
  for _ in $(rounds 2); do
    empty_cache
    record kiln with_kiln host "$bin/bench_new_text"
    record again with_kiln host "$bin/bench_new_text"
    # DPC++'s run-time compiler looks for the C++ library where its driver would.
    $has_peer && PATH=$dpcpp/bin:$PATH record dpcpp with_dpcpp "$bin/bench_new_text_dpcpp"
  done
  table "New text to a result on the CPU" speed kiln:plain=Kiln dpcpp:plain=DPC++ result
  table "Text that an earlier run compiled" cost again:plain=Seen kiln:plain=New result
}

suite_gpu_codelets() {
  local has_peer=false
  build_targets bench_new_text
  build_with_nvcc bench_nvrtc "$bench/latency/nvrtc.cu" -lnvrtc && has_peer=true
  ! $build_only && has_device nvidia || return 0
  for _ in $(rounds 2); do
    empty_cache
    record kiln with_kiln nvidia "$bin/bench_new_text"
    $has_peer && CUDA_CACHE_DISABLE=1 record nvrtc "$bin/bench_nvrtc"
  done
  table "New text to PTX and to a result on the GPU" cost kiln:plain=Kiln nvrtc:plain=NVRTC
}

suite_memory() {
  build_targets bench_codelet_memory
  $build_only && return
  empty_cache
  printf '### Codelets that are used and dropped\n\n'
  with_kiln host "$bin/bench_codelet_memory" || status=1
  echo
}

suite_scaling() {
  build_targets bench_scaling
  $build_only && return
  with_kiln host "$bin/bench_scaling" 1 >/dev/null # Fills the cache, so that neither side loads LLVM.
  for _ in $(rounds 5); do
    record few with_kiln host "$bin/bench_scaling" 1000
    record many with_kiln host "$bin/bench_scaling" 10000
  done
  table "Ten times the work" cost "many:plain=Among 10,000" "few:plain=Among 1,000"
}

# failure_sites DEVICE [-g]: the program's times, and the size of each binary from Kiln's log.
failure_sites() {
  KILN_LOG=jit with_kiln "$1" "$bin/bench_failure_sites" "${@:2}" 2>"$scratch/log" || return
  grep -o '[0-9]* bytes of code' "$scratch/log" |
    awk '{ print (NR % 2 ? "copy" : "gather") "_binary\tplain\t" $1 "\t0\tsize" }'
}

suite_diagnostics() {
  local device
  build_targets bench_failure_sites
  $build_only && return
  for device in pocl nvidia; do
    has_device $device || continue
    for _ in $(rounds 2); do
      record "unchecked_$device" failure_sites $device
      KILN_CHECK=bounds record "checked_$device" failure_sites $device
      KILN_CHECK=bounds record "stacks_$device" failure_sites $device -g
    done
    table "Call stacks on $device" cost "stacks_$device:plain=With stacks" "checked_$device:plain=Without"
    table "Bounds checks on $device" cost "stacks_$device:plain=Checks and stacks" \
      "unchecked_$device:plain=No checks" _build
  done
}

kiln_compile() { with_kiln host "$build/bin/kiln++" -O2 -std=c++20 "$@"; }

# compile_kernels CONTESTANT COUNT [ROW]
compile_kernels() {
  record "$1" time_as "${3:-_compile_$2}" "$1_compile" -DKERNELS="$2" \
    "$bench/latency/many_kernels.cpp" -o "$scratch/$1-$2"
}

text_bytes() { llvm-size -A "$1" | awk '$1 == ".text" { print $2 }'; }

# print_compile_costs CONTESTANT FURTHER_KERNELS
print_compile_costs() {
  awk -v count="$2" -v one="$(best "$1" _compile_1)" -v many="$(best "$1" "_compile_$(($2 + 1))")" \
    -v bytes=$(($(text_bytes "$scratch/$1-$(($2 + 1))") - $(text_bytes "$scratch/$1-1"))) 'BEGIN {
      print "compile_and_link_one_kernel\tplain\t" one
      print "compile_each_further_kernel\tplain\t" (many - one) / count
      print "host_code_for_each_further_kernel\tplain\t" bytes / count "\t0\tsize" }'
}

# print_further_kernel CONTESTANT FURTHER_KERNELS: by whole processes, since DPC++ builds all of a
# file's kernels at the first launch.
print_further_kernel() {
  awk -v count="$2" -v one="$(best "$1" process_with_empty_cache)" -v many="$(best "$1" _process_many)" \
    'BEGIN { print "each_further_kernel_with_empty_cache\tplain\t" (many - one) / count }'
}

suite_latency() {
  local further=100 contestants=(kiln) contestant with
  ! $build_only && ! $run_only || return 0
  find_dpcpp && contestants+=(dpcpp)
  for _ in $(rounds 2); do
    for contestant in "${contestants[@]}"; do
      empty_cache
      compile_kernels "$contestant" 1 first_compile_and_link
      compile_kernels "$contestant" 1
      KILN_CACHE_MAX_MB=0 compile_kernels "$contestant" 1 compile_and_link_with_no_cache
      compile_kernels "$contestant" $((further + 1))
    done
  done
  compile_kernels kiln 11
  compile_kernels kiln 1001
  for contestant in "${contestants[@]}"; do
    record "$contestant" print_compile_costs "$contestant" $further
  done
  for _ in $(rounds 5); do
    for contestant in "${contestants[@]}"; do
      with=(with_dpcpp)
      [[ $contestant == kiln ]] && with=(with_kiln host)
      empty_cache
      record "$contestant" time_as process_with_empty_cache "${with[@]}" "$scratch/$contestant-1"
      record "$contestant" time_as process_with_warm_cache "${with[@]}" "$scratch/$contestant-1"
      empty_cache
      record "$contestant" time_as _process_many "${with[@]}" "$scratch/$contestant-$((further + 1))" \
        $((further + 1))
    done
    for contestant in 11 1001; do
      empty_cache
      record "among$contestant" with_kiln host "$scratch/kiln-$contestant" 11
    done
  done
  for contestant in "${contestants[@]}"; do
    record "$contestant" print_further_kernel "$contestant" $further
  done
  table "Compiling and starting" cost kiln:plain=Kiln dpcpp:plain=DPC++ . ^_
  table "A kernel's first launch, by the size of its file" cost "among1001:plain=1,001 kernels" \
    "among11:plain=11 kernels"
}
