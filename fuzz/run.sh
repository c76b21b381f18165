#!/usr/bin/env bash
# Fuzzes one target, by default for ten minutes: `fuzz/run.sh template|reply|hddl [SECONDS]`. It needs cargo-fuzz.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
target=${1:?name a target: template, reply or hddl}

# The dependencies that are fuzzed must be those that are shipped.
cp ../Cargo.lock .
mkdir -p "corpus/$target"

# The code forbids `unsafe`, and without a sanitizer stable Rust will do.
exec cargo fuzz run --sanitizer none --codegen-units 16 "$target" "corpus/$target" "seeds/$target" -- \
  -dict="dictionaries/$target.dict" -max_total_time="${2:-600}" -max_len=4096 -timeout=60 -rss_limit_mb=1024 \
  -print_final_stats=1
