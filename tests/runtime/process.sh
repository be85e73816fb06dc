#!/usr/bin/env bash
# Checks how a process ends on one device, and that a warm launch allocates nothing.
# usage: process.sh RUNTIME_PROCESS
set -euo pipefail
program=$1

expect() {
  local output
  output=$("$program" "$1")
  [[ $output == "$2" ]] || { echo "$1 printed '$output', not '$2'"; exit 1; }
}

expect statics 42
expect pending 42
KILN_CACHE_MAX_MB=0 expect compiling 42
expect held 42
# A driver's own allocations would be counted too.
[[ $KILN_DEVICE != host ]] || expect allocations 0

ulimit -c 0
if output=$("$program" unhandled 2>&1) || [[ $output != *"no handler: 42"* ]]; then
  echo "an error without a handler gave: $output"
  exit 1
fi
