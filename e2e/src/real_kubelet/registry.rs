//! An image registry on `localhost:5000`, which has busybox under every name but `absent`.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::programs;

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
const APPLETS: &str = "sh cat cut dd echo env false grep hostname httpd id ls rm sed seq sleep sort tail test \
                       timeout touch tr true wc";
/// The first process of a container gets no signal that it does not ask for.
const UNTIL_STOPPED: &str = "trap 'exit 0' TERM; while true; do sleep 1000 & wait; done";

struct Registry {
    layer: Bytes,
    by_digest: Mutex<HashMap<String, Bytes>>,
}

pub async fn start() -> Result<()> {
    let registry = Registry {
        layer: layer()?.into(),
        by_digest: Mutex::default(),
    };
    let routes = axum::Router::new()
        .route("/v2/{name}/{kind}/{reference}", axum::routing::get(serve))
        .with_state(Arc::new(registry));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:5000").await?;
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(())
}

async fn serve(
    State(registry): State<Arc<Registry>>,
    Path((name, kind, reference)): Path<(String, String, String)>,
) -> Response {
    let content = if reference.starts_with("sha256:") {
        registry.by_digest.lock().get(&reference).cloned()
    } else {
        (name != "absent").then(|| registry.manifest(&format!("{name}:{reference}")))
    };
    let Some(content) = content else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let media_type = if kind == "manifests" {
        MANIFEST
    } else {
        "application/octet-stream"
    };
    let headers = [
        ("content-type", media_type.to_owned()),
        ("docker-content-digest", digest(&content)),
    ];
    (headers, content).into_response()
}

impl Registry {
    /// Each name is an image of its own, or the runtime would report one by another's name.
    fn manifest(&self, name: &str) -> Bytes {
        let config = json!({
            "architecture": "amd64",
            "os": "linux",
            "rootfs": {"type": "layers", "diff_ids": [digest(&self.layer)]},
            "config": {"Env": ["PATH=/bin"], "Cmd": ["sh", "-c", UNTIL_STOPPED], "Labels": {"name": name}},
        });
        let manifest = json!({
            "schemaVersion": 2,
            "mediaType": MANIFEST,
            "config": self.store("application/vnd.oci.image.config.v1+json", config.to_string().into()),
            "layers": [self.store("application/vnd.oci.image.layer.v1.tar", self.layer.clone())],
        });
        let manifest = Bytes::from(manifest.to_string());
        self.store(MANIFEST, manifest.clone());
        manifest
    }

    /// Keeps content for later requests, and returns its descriptor.
    fn store(&self, media_type: &str, content: Bytes) -> Value {
        let digest = digest(&content);
        let descriptor = json!({"mediaType": media_type, "digest": digest, "size": content.len()});
        self.by_digest.lock().insert(digest, content);
        descriptor
    }
}

fn layer() -> Result<Vec<u8>> {
    let mut layer = tar::Builder::new(Vec::new());
    layer.append_path_with_name(programs::locate("busybox")?, "bin/busybox")?;
    for applet in APPLETS.split(' ') {
        let mut link = tar::Header::new_gnu();
        link.set_entry_type(tar::EntryType::Symlink);
        link.set_size(0);
        layer.append_link(&mut link, format!("bin/{applet}"), "busybox")?;
    }
    let mut tmp = tar::Header::new_gnu();
    tmp.set_entry_type(tar::EntryType::Directory);
    tmp.set_mode(0o1777);
    tmp.set_size(0);
    layer.append_data(&mut tmp, "tmp", std::io::empty())?;
    Ok(layer.into_inner()?)
}

fn digest(content: &[u8]) -> String {
    let sum = ring::digest::digest(&ring::digest::SHA256, content);
    let hex: String = sum
        .as_ref()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    format!("sha256:{hex}")
}
