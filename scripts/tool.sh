#!/bin/sh
# Runs helm, actionlint or kind. One that is not on the PATH is installed into fauxlet's cache: from
# conda-forge if that has it and a client for it is there, else from source with Go.
set -eu

name=${1:?usage: tool.sh helm|actionlint|kind [ARG...]}
if command -v "$name" >/dev/null; then
  exec "$@"
fi
shift

case $name in
  helm) version=4.2.0 package=kubernetes-helm module=helm.sh/helm/v4/cmd/helm ;;
  actionlint) version=1.7.12 package=actionlint module=github.com/rhysd/actionlint/cmd/actionlint ;;
  kind) version=0.32.0 package='' module=sigs.k8s.io/kind ;;
  *) echo "tool.sh does not know $name" >&2 && exit 2 ;;
esac
home=${FAUXLET_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/fauxlet}/$name-$version

# The program appears by one rename, so an interrupted or concurrent install does no harm.
install_tool() (
  echo "Installing $name $version (once only)" >&2
  mkdir -p "$home"
  work=$(mktemp -d "$home/staging.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  trap 'exit 130' INT TERM
  if [ -n "$package" ] && client=$(command -v micromamba || command -v mamba || command -v conda); then
    "$client" create --yes --quiet --no-deps --override-channels --channel conda-forge \
      --prefix "$work/env" "$package=$version" >&2
  else
    GOBIN=$(cd "$work" && pwd)/env/bin "$(dirname "$0")/with-go.sh" go install "$module@v$version" >&2
  fi
  mv "$work/env/bin/$name" "$home/"
)

if [ ! -x "$home/$name" ]; then
  install_tool
fi
exec "$home/$name" "$@"
