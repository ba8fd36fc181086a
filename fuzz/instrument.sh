#!/bin/sh
# Stands in for rustc, and adds libFuzzer's coverage to the fuzz targets alone. It needs no nightly compiler.
# The coverage pass keeps ThinLTO from inlining across codegen units, so there is only one.
set -eu

if [ "${CARGO_CRATE_NAME:-}" = fauxlet_fuzz ]; then
  exec "$@" -Copt-level=1 -Ccodegen-units=1 -Cdebug-assertions -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=4 -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-sanitizer-coverage-trace-compares
fi
exec "$@"
