#!/usr/bin/env bash
# Runs the scenarios of whole processes on one device.
# usage: process.sh RUNTIME_PROCESS LIBGOMP
set -euo pipefail
program=$1

# expect SCENARIO PATTERN [VARIABLE=VALUE]...
expect() {
  local output
  output=$(timeout 120 env "${@:3}" "$program" "$1") || { echo "$1 ended with $? after '$output'"; exit 1; }
  # shellcheck disable=SC2053  # The second argument is a pattern.
  [[ $output == $2 ]] || { echo "$1 printed '$output', not '$2'"; exit 1; }
}

expect leave_static_objects 42
expect leave_work_pending 42
expect leave_a_compilation_running 42 KILN_CACHE_MAX_MB=0
expect exit_with_a_host_accessor 42
expect compile_in_a_static_destructor 42 KILN_CACHE_MAX_MB=0
expect keep_signal_handlers 42 KILN_CACHE_MAX_MB=0
expect keep_signal_handlers 42
expect compile_in_a_static_destructor_after_loading_llvm '*loaded LLVM before*' KILN_CACHE_MAX_MB=0
expect print_while_rounding_upwards 0.1
expect fork_before_the_first_device 42
expect fork_with_commands_pending 'qebd once'

if [[ $KILN_DEVICE == host ]]; then
  # A driver's own allocations and mappings would be counted too.
  expect count_allocations 0
  expect unload_a_library 42

  expect fork_when_idle '42 and 21' KILN_CACHE_MAX_MB=0
  expect fork_while_a_kernel_waits_for_it q42
  expect fork_among_kernels 1111111111 KILN_CACHE_MAX_MB=0

  processors=$("$program" start_unpinned)
  expect start_on_a_pinned_thread "$processors"
  expect start_on_a_pinned_main_thread "$processors"
  # It pins the main thread before any other library has started.
  expect start_unpinned "$processors" "LD_PRELOAD=$2" OMP_PROC_BIND=true
  expect spread_a_launch_that_proves_long 42
  expect return_from_a_launch_that_proves_long 42
else
  [[ $KILN_DEVICE != pocl ]] || expect divide_by_zero_on_opencl 42
  expect fork_when_idle '* cannot be used after fork, * and 21'
fi

ulimit -c 0
if output=$("$program" fail_without_a_handler 2>&1) || [[ $output != *"no handler: 42"* ]]; then
  echo "an error without a handler gave: $output"
  exit 1
fi
