#!/bin/bash
# The first process of a machine, run in the machine's folder with the kubelet's command line as
# its arguments. It boots, then starts and stops the kubelet as told on standard input, and answers
# each time with a line. When input ends so does this process, and with it the kernel kills every
# other in the namespace at once and drops their mounts: a power cut.
set -euo pipefail

stand_in() {
  echo "$2" >"/run/$(basename "$1")"
  mount --bind "/run/$(basename "$1")" "$1"
}

mount --make-rshared /
mount -t tmpfs run /run
mount -t tmpfs lib /var/lib
mkdir /var/lib/kubelet /var/lib/containerd /var/lib/cni
mount --bind disk/kubelet /var/lib/kubelet
mount --bind disk/containerd /var/lib/containerd
mount --bind disk/cni /var/lib/cni
mount --bind disk/log /var/log

mount --bind hardware/meminfo /proc/meminfo
mount --bind hardware/numa /sys/devices/system/node
mount --bind hardware/hugepages /sys/kernel/mm/hugepages
stand_in /proc/sys/kernel/random/boot_id "$(cat /proc/sys/kernel/random/uuid)"

# A kubelet would otherwise set these for the whole host.
stand_in /proc/sys/vm/overcommit_memory 1
stand_in /proc/sys/vm/panic_on_oom 0
stand_in /proc/sys/kernel/panic 10
stand_in /proc/sys/kernel/panic_on_oops 1
if [ -d /proc/sys/kernel/keys ]; then
  stand_in /proc/sys/kernel/keys/root_maxkeys 1000000
  stand_in /proc/sys/kernel/keys/root_maxbytes 25000000
fi

containerd --config containerd.toml </dev/null &>>containerd.log &
until [ -S /run/containerd/containerd.sock ]; do
  kill -0 $!
  sleep 0.05
done
ctr --namespace k8s.io images pull --plain-http "$IMAGE" </dev/null &>>containerd.log

while read -r order; do
  case $order in
    start)
      "$@" </dev/null &>kubelet.log &
      kubelet=$!
      ;;
    stop)
      kill -KILL "$kubelet"
      wait "$kubelet" || true
      ;;
  esac
  echo "$order"
done
