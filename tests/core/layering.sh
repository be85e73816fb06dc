#!/usr/bin/env bash
# Checks that a layer's include folders reach one header and not another.
# usage: layering.sh ALLOWED FORBIDDEN COMPILER FOLDER...
set -euo pipefail
allowed=$1 forbidden=$2 compiler=$3
IFS=';'
read -ra folders <<<"${*:4}"
unset IFS

preprocess() {
  "$compiler" -std=c++20 -E -x c++ - -o /dev/null "${folders[@]/#/-I}" <<<"#include \"$1\"" 2>&1
}

preprocess "$allowed"
if output=$(preprocess "$forbidden") || [[ $output != *"'$forbidden' file not found"* ]]; then
  echo "including $forbidden gave: $output"
  exit 1
fi
