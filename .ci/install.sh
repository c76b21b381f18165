#!/usr/bin/env bash
# What a user does with a release: installs it from git and from its packages, and builds the README's program.
# The arguments go to `cargo install`; with `--debug` it takes a third of the time. It installs the last commit.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR="$scratch/target" CARGO_PROFILE_DEV_DEBUG=false
unset PLANWRIGHT_STORE PLANWRIGHT_TEMPORAL

starts_afresh() {
  (cd "$(mktemp -d -p "$scratch")" && "$1/bin/planwright" init && "$1/bin/planwright" run case.yaml)
}

block_of_readme() {
  sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/d;p}" "$root/README.md"
}

cd "$scratch"
cargo install --locked --git "file://$root" --root from-git planwright "$@"
starts_afresh "$scratch/from-git"

# The packages name each other as they would on crates.io.
cargo package --manifest-path "$root/Cargo.toml" --workspace --locked --no-verify --allow-dirty
mkdir packages
patches=()
for package in target/package/planwright*.crate; do
  tar -xzf "$package" -C packages
  folder=$(basename "$package" .crate)
  [[ $folder == planwright-[0-9]* ]] || patches+=(--config "patch.crates-io.${folder%-*}.path='$scratch/packages/$folder'")
done
cargo install --path packages/planwright-[0-9]* --root from-packages "${patches[@]}" "$@"
starts_afresh "$scratch/from-packages"

ln -s "$root" planwright
cargo new --quiet --vcs none program
sed -i '/^\[dependencies\]/d' program/Cargo.toml
block_of_readme toml >>program/Cargo.toml
block_of_readme rust >program/src/main.rs
cd program
test "$(wc -l <src/main.rs)" -le 25
cargo fmt --check
cargo run
if cargo tree --prefix none | grep -E '^(rusqlite|axum|rmcp|reqwest) '; then
  echo "the README's program depends on what it did not ask for" >&2
  exit 1
fi
