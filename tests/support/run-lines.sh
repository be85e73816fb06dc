#!/usr/bin/env bash
# Runs the "RUN:" lines of a test file, as LLVM's lit does: %s is the file, %S its folder and %t a
# scratch folder; a line that ends in a backslash goes on in the next; `not` inverts a status.
# usage: run-lines.sh FILE [FOLDER-FOR-PATH]...
set -euo pipefail
file=$1
shift
for folder in "$@"; do
  PATH=$folder:$PATH
done
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

not() { if "$@"; then return 1; fi; }

count=0
# shellcheck disable=SC2162 # Without -r, read joins the lines that end in a backslash.
while read command; do
  command=${command//%s/$file}
  command=${command//%S/$(dirname "$file")}
  command=${command//%t/$scratch}
  echo "+ $command"
  eval "$command" </dev/null
  count=$((count + 1))
done < <(sed -n 's/^\(;\|\/\/\) RUN: *//p' "$file")
[[ $count -gt 0 ]]
