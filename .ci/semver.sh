#!/usr/bin/env bash
# Holds the libraries' public API to that of the commit in `.ci/baseline`, whatever their version numbers say.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

baseline=$(cat .ci/baseline)
libraries=(engine-api common-spi planning runtime adapters server temporal)
target=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}/semver")

if ! git cat-file -e "$baseline^{commit}" 2>/dev/null; then
  echo "NOT CHECKED: this copy's history lacks $baseline; fetch all of it to check the API" >&2
  exit
fi
if git diff --quiet "$baseline" -- Cargo.toml "${libraries[@]/%//src}" "${libraries[@]/%//Cargo.toml}"; then
  echo "no library has changed since the baseline"
  exit
fi
PATH="$PATH:$target/bin"
command -v cargo-semver-checks >/dev/null || cargo install --locked --debug --root "$target" cargo-semver-checks@0.51.0

# One build describes all the libraries, where the tool's own would be one for each.
describe() {
  local these=(--manifest-path "$1/Cargo.toml" --target-dir "$target" --locked "${libraries[@]/#/--package=planwright-}")
  # Cargo goes by the times of files, and would take the one tree's libraries for the other's.
  cargo clean --quiet "${these[@]}"
  RUSTC_BOOTSTRAP=1 RUSTDOCFLAGS='-Zunstable-options --output-format=json --document-private-items --document-hidden-items' \
    cargo doc --no-deps --all-features "${these[@]}"
  rm -rf "${target:?}/$2"
  mv "$target/doc" "$target/$2"
}

rm -rf "$target/sources"
mkdir -p "$target/sources"
git archive "$baseline" | tar -xm -C "$target/sources"
describe "$target/sources" before
describe . after
for library in "${libraries[@]}"; do
  json="planwright_${library//-/_}.json"
  cargo semver-checks --release-type minor --baseline-rustdoc "$target/before/$json" --current-rustdoc "$target/after/$json"
done
