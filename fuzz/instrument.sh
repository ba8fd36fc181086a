#!/bin/sh
# Stands in for rustc, and adds libFuzzer's coverage to the fuzz targets and their parsers. It needs no nightly compiler.
# The coverage pass keeps ThinLTO from inlining across codegen units, so there is only one.
set -eu

case "${CARGO_CRATE_NAME:-}" in fauxlet_fuzz | fauxlet_formats | fauxlet_history | fauxlet_model | fauxlet_shell | brush_parser)
  exec "$@" -Copt-level=1 -Ccodegen-units=1 -Cdebug-assertions -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=4 -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-sanitizer-coverage-trace-compares
  ;;
esac
exec "$@"
