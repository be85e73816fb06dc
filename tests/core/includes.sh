#!/usr/bin/env bash
# Checks the two ways round the layers' include roots: a path that climbs out of a layer, and a
# driver's header, which is in the toolchain's own folder.
# usage: includes.sh SOURCE_DIR
set -euo pipefail
cd "$1"

refuse() {
  local status=0
  grep -rnE "$@" || status=$?
  [[ $status -eq 1 ]]
}

refuse '#include "[^"]*\.\./' runtime src
refuse '#include <(CL/cl|oneapi/tbb)' runtime src --exclude-dir=backends
