#!/bin/sh
# usage: work.sh NAME
# A worker that keeps its own record of what it did, and stays at work for as long as the file NAME.gate exists.
set -eu

echo "$PLANWRIGHT_IDEMPOTENCY_KEY" >>"$1.keys"
echo "$1" >>started
while [ -e "$1.gate" ]; do sleep 0.02; done
echo "$1" >>finished
echo "$1 done"
