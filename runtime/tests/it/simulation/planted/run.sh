#!/usr/bin/env bash
# Plants each bug of this folder in a copy of the sources, and fails unless the simulation catches it.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cd "$(git -C "$here" rev-parse --show-toplevel)"

# The copy has a target folder of its own, so that no other build can come to hold a planted bug.
copy=$PWD/target/planted
export CARGO_TARGET_DIR=$copy/target
mkdir -p "$copy"
find "$copy" -mindepth 1 -maxdepth 1 ! -name target -exec rm -rf {} +
git ls-files -z | tar --null --files-from - --create | tar --extract --directory "$copy"
cd "$copy"
# An earlier run has left its last bug built.
touch runtime/src/lib.rs

for bug in "$here"/*.patch; do
  patch --quiet --strip 1 --input "$bug"
  cargo test --quiet -p planwright-runtime --test it --no-run
  caught=$(cargo test --quiet -p planwright-runtime --test it simulation::every_seed 2>&1 | grep '^seed .* breaks') || true
  patch --quiet --strip 1 --input "$bug" --reverse
  if [[ -z $caught ]]; then
    echo "$(basename "$bug" .patch): NOT CAUGHT"
    exit 1
  fi
  echo "$(basename "$bug" .patch): caught by $(wc -l <<<"$caught") seeds; $(head -n 1 <<<"$caught")"
done
