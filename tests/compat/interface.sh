#!/usr/bin/env bash
# Compares the exported symbols, or the layouts, with those of the release in FOLDER.
# usage: interface.sh symbols FOLDER NM LIBRARY
#        interface.sh layouts FOLDER PROGRAM
set -euo pipefail
case $1 in
  symbols)
    exported=$("$3" -Dj --defined-only "$4" | sed 's/@.*//' | LC_ALL=C sort -u)
    missing=$(LC_ALL=C comm -23 "$2/symbols.txt" - <<<"$exported")
    if [[ -n $missing ]]; then
      printf 'The release exported these, and %s does not:\n%s\n' "$4" "$missing"
      exit 1
    fi
    ;;
  layouts) "$3" | diff -U0 "$2/layouts.txt" - ;;
  *) exit 2 ;;
esac
