#!/usr/bin/env bash
# Runs a command on one device, or reports it skipped if an optional device is absent.
# usage: on-device.sh KILN DEVICE required|optional COMMAND...
kiln=$1 need=$3
export KILN_DEVICE=$2
shift 3
if [[ $need == optional ]] && ! "$kiln" devices >/dev/null 2>&1; then
  echo "skipped: no $KILN_DEVICE device"
  exit 77
fi
exec "$@"
