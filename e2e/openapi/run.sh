#!/bin/sh
# Holds a running fauxlet to its own OpenAPI description. Arguments go to `schemathesis run`.
#
# FAUXLET is the binary to test, and SCHEMATHESIS the tester, which `make openapi` installs.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
fauxlet=${FAUXLET:-$here/../../target/debug/fauxlet}
schemathesis=${SCHEMATHESIS:-$here/../../target/python/bin/schemathesis}

work=$(mktemp -d /tmp/fx.XXXXXX)
"$fauxlet" up --nodes 3 --gpus 2 --dra-gpus 2 --dir "$work/d" --listen 127.0.0.1:0 >"$work/log" 2>&1 &
pid=$!
trap 'kill $pid 2>/dev/null && wait $pid; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

alive() {
    if ! kill -0 $pid 2>/dev/null || grep -q panicked "$work/log"; then
        cat "$work/log" >&2
        exit 1
    fi
}
until grep -q 'ready on Kubernetes' "$work/log"; do
    alive
    sleep 1
done

# The tester leaves its caches in the current folder.
cd "$work"
status=0
PYTHONDONTWRITEBYTECODE=1 SCHEMATHESIS_HOOKS=$here/hooks.py \
    "$schemathesis" --config-file "$here/schemathesis.toml" run "$(cat d/url)/openapi.json" "$@" || status=$?
alive
exit $status
