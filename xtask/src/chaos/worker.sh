#!/bin/sh
# Usage: worker.sh STEP REFUSALS
#
# Its line `finish` is the deed itself. One short append is atomic, so a kill leaves the deed either done or not.
set -eu
step=$1 refusals=$2

note() {
  echo "$1 $step $2" >>ledger
}

note start "$PLANWRIGHT_IDEMPOTENCY_KEY"
if [ "$(grep -c "^refuse $step " ledger)" -lt "$refusals" ]; then
  note refuse -
  exit 75
fi

# The pauses give a kill room to land on either side of the deed.
sleep 0.02
note finish "receipt-$$"
sleep 0.01
echo "receipt-$$"
