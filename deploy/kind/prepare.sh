#!/bin/sh
# Prepares a kind cluster for fake nodes. Its arguments, such as --context kind-kind, go to kubectl.
set -eu
here=$(dirname "$0")

kubectl "$@" apply --filename "$here/flow-schema.yaml"

# A cluster may have been made without either.
for daemon in kindnet kube-proxy; do
  found=$(kubectl "$@" --namespace kube-system get daemonset "$daemon" --ignore-not-found --output name)
  [ -z "$found" ] ||
    kubectl "$@" --namespace kube-system patch "$found" --patch-file "$here/$daemon.patch.yaml"
done
