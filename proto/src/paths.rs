//! Where things are, relative to a kubelet root.

/// The kubelet root of a real node.
pub const DEFAULT_ROOT: &str = "/var/lib/kubelet";
/// The folder of the device plugins' sockets.
pub const DEVICE_PLUGINS: &str = "device-plugins";
/// Where device plugins register.
pub const KUBELET_SOCKET: &str = "device-plugins/kubelet.sock";
/// The folder that the plugin watcher watches.
pub const PLUGINS_REGISTRY: &str = "plugins_registry";
/// Holds a folder for each DRA or CSI driver.
pub const PLUGINS: &str = "plugins";
/// The folder of [`POD_RESOURCES_SOCKET`].
pub const POD_RESOURCES: &str = "pod-resources";
/// Where the pod-resources API is served.
pub const POD_RESOURCES_SOCKET: &str = "pod-resources/kubelet.sock";
/// The CDI specs of a fauxlet node. A real node keeps them in [`DEFAULT_CDI`].
pub const CDI: &str = "cdi";
/// Where a real node's container runtime looks for generated CDI specs.
pub const DEFAULT_CDI: &str = "/var/run/cdi";
