#!/bin/sh
# An operator that keeps the ConfigMap `leader` pointing at one of the pods db-0 and db-1 that is Ready.
# Its planted bug: once it has found neither Ready, it never looks again.

is_ready() {
  [ "$(kubectl get pod "$1" -o 'jsonpath={.status.conditions[?(@.type=="Ready")].status}')" = True ]
}

lead() {
  echo "<b>the leader is $1</b></script>"
  kubectl patch configmap leader -p "{\"data\": {\"pod\": \"$1\"}}" --field-manager failover >/dev/null
}

leader=db-0 standby=db-1
lead "$leader"
while sleep 0.2; do
  if [ "$leader" != none ] && ! is_ready "$leader"; then
    old=$leader
    if is_ready "$standby"; then leader=$standby; else leader=none; fi
    standby=$old
    lead "$leader"
  fi
done
