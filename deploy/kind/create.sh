#!/bin/sh
# Creates the kind cluster NAME unless it exists.
set -eu
name=${1:?usage: create.sh NAME}
here=$(dirname "$0")

clusters=$(kind get clusters)
echo "$clusters" | grep -qxF "$name" ||
  kind create cluster --name "$name" --config "$here/../kind.yaml" --wait 5m
