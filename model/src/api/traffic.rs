//! What passes between one kubelet and the API server.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::{Node, Object, ObjectRef, Player, Pod, Text, Time, Uid};

/// Something that a kubelet asks of the API server. Bodies are JSON.
#[derive(Clone, Debug)]
pub enum Request {
    /// Answered by [`Update::NodeAnswered`], as are the next two. One of the three is open at a time.
    CreateNode(String),
    GetNode,
    /// A strategic merge patch of `nodes/status`.
    PatchNode(String),
    /// Renews the node's Lease from now on, for as long as the Node of this UID exists. Not answered.
    KeepLease {
        node_uid: Uid,
        interval: Duration,
        /// For an adopted Node, whose Lease says who plays it: the fleet's name, and this fauxlet.
        adopter: Option<(String, Arc<Player>)>,
    },
    /// Creates the CSINode, replacing one that an earlier Node owns. Tried until it is done; not answered.
    EnsureCsiNode {
        node_uid: Uid,
    },
    /// A strategic merge patch of `pods/status`. It replaces an unsent one of the same pod, which
    /// then gets no answer, and waits for one that is in flight.
    PatchPod {
        pod: PodRef,
        serial: u64,
        patch: Draft,
    },
    /// Not answered.
    CreateMirror {
        namespace: Text,
        body: String,
    },
    /// A strategic merge patch of a PersistentVolumeClaim's status. Not answered.
    PatchClaim {
        namespace: Text,
        name: String,
        body: String,
    },
    /// A delete with no grace period and the UID as its precondition.
    DeletePod(PodRef),
    /// Deletes the node's ResourceSlices, of one driver or of all.
    DeleteSlices {
        driver: Option<String>,
    },
    Read {
        id: u64,
        object: ObjectRef,
    },
    /// Not answered.
    Event(Event),
}

/// A body that is written out only when it is sent, since thousands may wait for their turn.
#[derive(Clone)]
pub struct Draft(Arc<dyn Fn() -> String + Send + Sync>);

impl Draft {
    pub fn new(write: impl Fn() -> String + Send + Sync + 'static) -> Self {
        Self(Arc::new(write))
    }

    pub fn write(&self) -> String {
        self.0()
    }
}

impl fmt::Debug for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.write())
    }
}

/// Something that a kubelet learns from the API server.
#[derive(Clone, Debug)]
pub enum Update {
    /// Everything there is. It comes first, and again when a partition heals.
    Synced {
        node: Option<Arc<Node>>,
        pods: Vec<Arc<Pod>>,
    },
    /// The Node changed, or is gone.
    Node(Option<Arc<Node>>),
    /// Pods that are bound to the node changed, or are gone.
    Pods {
        changed: Vec<Arc<Pod>>,
        gone: Vec<Uid>,
    },
    NodeAnswered(Result<Arc<Node>, ApiError>),
    /// Another fauxlet has adopted the Node, and its Lease is no longer renewed.
    LeaseTaken,
    PodPatched {
        uid: Uid,
        serial: u64,
        result: Result<Arc<Pod>, ApiError>,
    },
    PodDeleted {
        uid: Uid,
        result: Result<(), ApiError>,
    },
    SlicesDeleted {
        driver: Option<String>,
        result: Result<(), ApiError>,
    },
    Read {
        id: u64,
        result: Result<Arc<Object>, ApiError>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PodRef {
    pub namespace: Text,
    pub name: Text,
    pub uid: Uid,
}

impl From<&Pod> for PodRef {
    fn from(pod: &Pod) -> Self {
        Self {
            namespace: pod.metadata.namespace.clone(),
            name: pod.metadata.name.clone(),
            uid: pod.metadata.uid.clone(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Event {
    /// Unset for an event about the node.
    pub pod: Option<PodRef>,
    /// What an event about the node gives as its UID, if it also gives an `apiVersion`.
    pub node_uid: Option<Uid>,
    /// The container, as `spec.containers{NAME}`.
    pub field_path: Option<String>,
    pub warning: bool,
    pub reason: String,
    pub message: String,
    pub time: Time,
}

/// Why a request failed. The kubelet decides whether to ask again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ApiError {
    /// The HTTP status, or unset if the server was not reached or gave no answer in time.
    pub code: Option<u16>,
    /// The server's own message, if there is one.
    pub message: String,
}

impl ApiError {
    pub fn is_not_found(&self) -> bool {
        self.code == Some(404)
    }

    /// Whether nothing can be made in the namespace, since it is being deleted.
    pub fn is_of_ending_namespace(&self) -> bool {
        self.code == Some(403) && self.message.contains("because it is being terminated")
    }

    /// Whether a patch has met a later object of the same name, as a StatefulSet's pods are.
    pub fn is_of_namesake(&self) -> bool {
        self.code == Some(422) && self.message.contains("metadata.uid: Invalid value")
    }

    /// Also true of an object that already exists.
    pub fn is_conflict(&self) -> bool {
        self.code == Some(409)
    }
}
