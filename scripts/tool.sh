#!/bin/sh
# Runs helm, actionlint or cargo-nextest. One that is not on the PATH is installed into fauxlet's cache from conda-forge.
# Without a client for that, helm comes from its official archive, of which HELM_DOWNLOADS names a mirror,
# and cargo-nextest is built from crates.io.
set -eu

name=${1:?usage: tool.sh helm|actionlint|cargo-nextest [ARG...]}
if command -v "$name" >/dev/null; then
  exec "$@"
fi
shift

case $name in
  helm) version=4.2.0 package=kubernetes-helm ;;
  actionlint) version=1.7.12 package=actionlint ;;
  cargo-nextest) version=0.9.132 package=cargo-nextest ;;
  *) echo "tool.sh does not know $name" >&2 && exit 2 ;;
esac
home=${FAUXLET_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/fauxlet}/$name-$version

download_helm() {
  platform=linux-$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
  archive=helm-v$version-$platform.tar.gz
  for file in "$archive" "$archive.sha256sum"; do
    curl --fail --location --progress-bar --output "$work/$file" "${HELM_DOWNLOADS:-https://get.helm.sh}/$file"
  done
  (cd "$work" && sha256sum --check --quiet "$archive.sha256sum" >&2)
  mkdir -p "$work/env/bin"
  tar -xzf "$work/$archive" -C "$work/env/bin" --strip-components=1 "$platform/helm"
}

# The program appears by one rename, so an interrupted or concurrent install does no harm.
install_tool() (
  echo "Installing $name $version (once only)" >&2
  mkdir -p "$home"
  work=$(mktemp -d "$home/staging.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  trap 'exit 130' INT TERM
  if client=$(command -v micromamba || command -v mamba || command -v conda); then
    "$client" create --yes --quiet --no-deps --override-channels --channel conda-forge \
      --prefix "$work/env" "$package=$version" >&2
  elif [ "$name" = helm ]; then
    download_helm
  elif [ "$name" = cargo-nextest ]; then
    cargo install --locked --root "$work/env" "$name@$version" >&2
  else
    echo "put $name, or micromamba to install it with, on the PATH" >&2 && exit 1
  fi
  mv "$work/env/bin/$name" "$home/"
)

if [ ! -x "$home/$name" ]; then
  install_tool
fi
exec "$home/$name" "$@"
