#!/usr/bin/env bash
# Copies the licence notices of an environment's packages into it. They are only in the package
# manager's cache, which may be emptied.
# usage: keep-notices.sh PREFIX
set -euo pipefail
mkdir -p "$1/share/notices"
sed -n 's/^ *"extracted_package_dir": "\(.*\)",\?$/\1/p' "$1"/conda-meta/*.json | while read -r package; do
  if [[ -d $package/info/licenses ]]; then
    cp -rT "$package/info/licenses" "$1/share/notices/${package##*/}"
  fi
done
