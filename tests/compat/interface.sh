#!/usr/bin/env bash
# Compares the exported symbols, or the layouts, with those of the release in FOLDER.
# usage: interface.sh symbols FOLDER NM LIBRARY
#        interface.sh layouts FOLDER PROGRAM
set -euo pipefail
case $1 in
  symbols)
    # The first version holds just what the release exported. cmake/exports.map lists the rest.
    "$3" -Dj --defined-only "$4" | sed -n '/^KILN_/d; s/@@KILN_1$//p' | LC_ALL=C sort -u |
      diff -U0 "$2/symbols.txt" -
    ;;
  layouts) "$3" | diff -U0 "$2/layouts.txt" - ;;
  *) exit 2 ;;
esac
