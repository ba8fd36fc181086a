#!/bin/sh
# Usage: dist.sh FAUXLET FOLDER. Packs a binary for this machine, with its manual, into an archive in FOLDER.
set -eu

fauxlet=${1:?usage: dist.sh FAUXLET FOLDER}
out=${2:?usage: dist.sh FAUXLET FOLDER}
root=$(dirname "$0")/..
version=$("$fauxlet" --version)
name=fauxlet-${version#fauxlet }-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/$name/completions" "$out"
cp "$fauxlet" "$work/$name/fauxlet"
for part in LICENSE README.md CHANGELOG.md CONTRIBUTING.md deploy docs scenarios schemas; do
  cp -R "$root/$part" "$work/$name/"
done
"$fauxlet" completions bash >"$work/$name/completions/fauxlet.bash"
"$fauxlet" completions zsh >"$work/$name/completions/_fauxlet"
"$fauxlet" completions fish >"$work/$name/completions/fauxlet.fish"
chmod -R u=rwX,go=rX "$work/$name"

# Without this, macOS's tar adds a file for each one's extended attributes.
COPYFILE_DISABLE=1 tar -czf "$out/$name.tar.gz" -C "$work" "$name"
cd "$out"
if command -v sha256sum >/dev/null; then
  sha256sum "$name.tar.gz"
else
  shasum -a 256 "$name.tar.gz"
fi >"$name.tar.gz.sha256"
echo "$out/$name.tar.gz"
