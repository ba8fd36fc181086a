#!/bin/sh
# Runs a command with Go on its PATH. If the machine has none, Go is installed into fauxlet's cache:
# from conda-forge if a client for it is there, else from the official archive.
# GO_DOWNLOADS names a mirror of the official downloads.
set -eu

minor=1.26
release=$minor.3
home=${FAUXLET_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/fauxlet}/go-$minor

fail() {
  echo "cannot install Go: $1. Install Go $minor or later, and try again." >&2
  exit 1
}

fetch() {
  if command -v curl >/dev/null; then
    curl --fail --location --progress-bar --output "$2" "$1"
  else
    wget --output-document "$2" "$1"
  fi || fail "curl or wget could not fetch $1"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

from_conda() {
  client=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  echo "Installing Go $minor from conda-forge (once only)" >&2
  "$client" create --yes --quiet --no-deps --override-channels --channel conda-forge \
    --prefix "$work/env" "go=$minor" >&2 && mv "$work/env/go" "$work/go"
}

from_archive() {
  [ "${FAUXLET_DOWNLOADS:-}" != off ] || fail "FAUXLET_DOWNLOADS is off"
  case $(uname -m) in
    x86_64) arch=amd64 ;;
    aarch64 | arm64) arch=arm64 ;;
    *) fail "no archive is known for $(uname -m)" ;;
  esac
  url=${GO_DOWNLOADS:-https://dl.google.com/go}/go$release.$(uname -s | tr '[:upper:]' '[:lower:]')-$arch.tar.gz
  echo "Downloading Go $release (once only)" >&2
  fetch "$url.sha256" "$work/published"
  fetch "$url" "$work/go.tar.gz"
  [ "$(sha256 <"$work/go.tar.gz")" = "$(cut -d ' ' -f 1 "$work/published")" ] ||
    fail "$url does not have its published SHA-256"
  tar -xzf "$work/go.tar.gz" -C "$work"
}

# Go appears by one rename, so an interrupted or concurrent install does no harm.
install_go() (
  mkdir -p "$home"
  work=$(mktemp -d "$home/staging.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  trap 'exit 130' INT TERM
  from_conda || from_archive
  mv "$work/go" "$home/" || [ -x "$home/go/bin/go" ]
)

if ! command -v go >/dev/null; then
  [ -x "$home/go/bin/go" ] || install_go
  PATH=$(cd "$home/go/bin" && pwd):$PATH
  # conda-forge's Go would look for conda-forge's C compiler.
  export PATH CGO_ENABLED=0
fi
exec "$@"
