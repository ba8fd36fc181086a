//! The kubelet's gRPC APIs for devices.
