#!/usr/bin/env bash
# How the fixtures beside it were made, by the release that first wrote format 1. Never run it again: copy it for the next.
# It needs `planwright`, `sqlite3` and `pg_dump`, under `cargo xtask services`.
set -uo pipefail
cd "$(dirname "$0")" || exit

start() {
  planwright run case.yaml --quiet --id "$1" --input "{\"pause\": \"$2\"}"
}

# Starts a case, and returns once its step of that name is running.
hang() {
  HANG=600 planwright run case.yaml --quiet --id "$1" --input "{\"pause\": \"$2\"}" &
  until planwright log "$1" 2>/dev/null | grep -q "step $2 started"; do sleep 0.1; done
}

fill() {
  export PLANWRIGHT_STORE=$1
  start completed nothing
  for pause in approval signal timer task; do start "$pause" "$pause"; done
  start cancelled approval
  planwright cancel cancelled --quiet
  for pause in read write; do
    hang "mid-$pause" "$pause"
    kill -KILL $!
  done
  hang unread-letter read
  kill -STOP $!
  planwright cancel unread-letter
  kill -KILL $!
  wait
}

fill "$TEST_POSTGRES/postgres"
pg_dump --schema planwright --no-owner --inserts "$TEST_POSTGRES/postgres" | grep -Ev '^(--|$|[\])' >postgres.sql
fill store.db
planwright export mid-write --out mid-write.jsonl
planwright plan case.yaml --out plans.json
sqlite3 store.db 'PRAGMA wal_checkpoint(TRUNCATE)'
rm -rf store.db-*
