#!/usr/bin/env bash
# Checks a page of the manual. Each `cpp` or `python` block is saved under the file name in its
# first line.
# Each `console` block's "$ " lines are run, and must print the block's other lines.
# usage: samples.sh PAGE.md PATH
set -euo pipefail
page=$1
export PATH=$2:$PATH KILN_DEVICE=host
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

awk '
  /^```/ { kind = substr($0, 4); file = ""; next }
  kind == "cpp" || kind == "python" { if (file == "") file = $2; print > file }
  kind == "console" && /^\$ / { print substr($0, 3) > "commands"; next }
  kind == "console" { print > "expected" }
' "$page"

shopt -s nullglob
for source in *.cpp *.py; do
  grep -qF "$source" commands || { echo "no command uses $source"; exit 1; }
done
# A sample may show an error, but a crash after the right output must not pass.
bash -c 'trap "((\$? < 126)) || echo crashed" ERR; . ./commands' >actual 2>&1 || true
diff -u expected actual
