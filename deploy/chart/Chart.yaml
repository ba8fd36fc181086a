apiVersion: v2
name: fauxlet
description: A fleet of emulated nodes, split over the replicas of a StatefulSet
version: 0.1.0
appVersion: 0.1.0
# A pod learns its shard from the label apps.kubernetes.io/pod-index, and FlowSchemas are v1.
kubeVersion: ">=1.29.0-0"
