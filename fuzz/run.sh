#!/bin/sh
# Usage: run.sh SECONDS [TARGET...]. Runs fuzz targets one after another; by default, all.
# The corpus and the log of each, and any input that fails, stay in target/fuzz/TARGET.
set -eu
cd "$(dirname "$0")/.."

seconds=${1:?usage: run.sh SECONDS [TARGET...]}
shift
[ $# -gt 0 ] || set -- fuzz/seeds/*

# A backtrace would push the panic's message out of the lines that are shown.
export RUST_BACKTRACE=0

for target in "$@"; do
  target=$(basename "$target")
  if [ ! -f "fuzz/seeds/$target" ]; then
    echo "there is no target $target; name one of the files in fuzz/seeds" >&2 && exit 2
  fi
  work=target/fuzz/$target
  mkdir -p "$work/corpus"
  cp "fuzz/seeds/$target" "$work/corpus/seed"
  if ! FUZZ_TARGET=$target target/debug/fauxlet-fuzz "$work/corpus" -max_total_time="$seconds" \
    -timeout=60 -rss_limit_mb=512 -artifact_prefix="$work/" 2>"$work/log"; then
    tail -n 30 "$work/log"
    exit 1
  fi
  echo "$target: $(tail -n 1 "$work/log")"
done
