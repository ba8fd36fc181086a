#!/bin/bash
# Usage: action.sh key|build|test. The steps of action.yml, whose inputs come in INPUT_* variables.
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
home=$RUNNER_TEMP/fauxlet

case $1 in
  key)
    # An action's files come without their history, so the cache's key is a hash of them.
    cd "$source"
    hash=$(find Cargo.* src proto plugins formats history model dashboard -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | git hash-object --stdin)
    echo "hash=$hash" >>"$GITHUB_OUTPUT"
    ;;
  build)
    rust=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' "$source/Cargo.toml")
    rustup toolchain install "$rust" --profile minimal --no-self-update
    cargo "+$rust" install --locked --path "$source" --root "$home" --target-dir "$RUNNER_TEMP/fauxlet-build"
    ;;
  test)
    echo "$home/bin" >>"$GITHUB_PATH"
    args=(test)
    [ -z "$INPUT_EXPLORE" ] || args=(explore "--for=$INPUT_EXPLORE")
    [ -z "$INPUT_JOBS" ] || args+=("--jobs=$INPUT_JOBS")
    [ -z "$INPUT_KUBERNETES" ] || args+=("--kubernetes=$INPUT_KUBERNETES")
    [ -z "$INPUT_KUBECONFIG" ] || args+=("--kubeconfig=$INPUT_KUBECONFIG")
    [ -z "$INPUT_JUNIT" ] || args+=("--junit=$INPUT_JUNIT")
    args+=(--)
    while read -r path; do
      [ -z "$path" ] || args+=("$path")
    done <<<"$INPUT_PATHS"
    FAUXLET_CACHE=$home/cache exec "$home/bin/fauxlet" "${args[@]}"
    ;;
  *) echo "usage: action.sh key|build|test" >&2 && exit 2 ;;
esac
