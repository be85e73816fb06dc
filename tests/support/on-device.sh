#!/usr/bin/env bash
# Runs a command on one device, or reports it skipped if an optional device is absent.
# usage: on-device.sh KILN DEVICE required|optional COMMAND...
kiln=$1 need=$3
export KILN_DEVICE=$2
shift 3
if [[ $need == optional ]]; then
  answer=$("$kiln" devices 2>&1)
  status=$?
  if [[ $status -eq 1 && $answer == *"no device matches KILN_DEVICE=$KILN_DEVICE"* ]]; then
    echo "skipped: no $KILN_DEVICE device"
    exit 77
  elif [[ $status -ne 0 ]]; then
    echo "looking for the $KILN_DEVICE device ended with status $status: $answer"
    exit 1
  fi
fi
exec "$@"
