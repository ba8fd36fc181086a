//! What the driver needs from the API server.

use serde_json::Value;
use tokio::sync::watch;

/// The annotation in which a ResourceSlice carries a digest of all that was published with it, so
/// that nobody has to keep slices whole to know that they are current.
pub const DIGEST_ANNOTATION: &str = "fauxlet.dev/digest";

/// Why a request failed, in words. The driver retries, or passes them to the kubelet.
pub type ApiError = Box<dyn std::error::Error + Send + Sync>;

/// One driver's way to the API server, on one node. Objects are JSON.
///
/// Implement it with [`async_trait`](super::async_trait). Every request must end in time, and its
/// future may be dropped.
#[tonic::async_trait]
pub trait Api: Send + Sync + 'static {
    /// Follows the Node and its slices. The view is `None` until both have been listed, and while
    /// the Node does not exist. It may lag behind the driver's own writes.
    fn view(&self) -> watch::Receiver<Option<View>>;

    /// Reads a ResourceClaim. Only `metadata.uid` and `status.allocation.devices.results` are used.
    async fn claim(&self, namespace: &str, name: &str) -> Result<Value, ApiError>;

    /// Creates or updates a ResourceSlice, as a forced server-side apply does.
    async fn write_slice(&self, name: &str, slice: String) -> Result<(), ApiError>;

    /// Deletes a ResourceSlice. One that is already gone is no error.
    async fn delete_slice(&self, name: &str) -> Result<(), ApiError>;

    /// Creates a DeviceClass unless it exists. Every node's driver asks once when it starts.
    async fn ensure_class(&self, name: &str, class: String) -> Result<(), ApiError>;
}

/// What the API server holds for one driver on one node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    /// The UID of the Node, which owns the slices.
    pub node_uid: String,
    /// The ResourceSlices with this `spec.nodeName` and `spec.driver`, in any order.
    pub slices: Vec<Slice>,
}

/// As much of a ResourceSlice as the driver needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    /// `metadata.name`.
    pub name: String,
    /// `spec.pool.generation`.
    pub generation: i64,
    /// The value of [`DIGEST_ANNOTATION`], or empty.
    pub digest: String,
}
