//! The socket through which the API server reaches into the cluster. Nothing routes a node's
//! address, so whoever plays the nodes has to be on the way.

use std::path::Path;
use std::{fs, io};

use serde_json::json;
use tokio::net::UnixListener;

/// No longer than the name of etcd's socket, beside which it lies.
pub const SOCKET: &str = "egress";
pub const CONFIG: &str = "egress.json";

/// Replaces the socket of an earlier start.
pub fn listen(socket: &Path) -> io::Result<UnixListener> {
    match fs::remove_file(socket) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => UnixListener::bind(socket),
    }
}

pub fn config(socket: &Path) -> String {
    let connection = json!({
        "proxyProtocol": "HTTPConnect",
        "transport": {"uds": {"udsName": socket.to_string_lossy()}},
    });
    let config = json!({
        "apiVersion": "apiserver.k8s.io/v1beta1",
        "kind": "EgressSelectorConfiguration",
        "egressSelections": [{"name": "cluster", "connection": connection}],
    });
    config.to_string()
}
