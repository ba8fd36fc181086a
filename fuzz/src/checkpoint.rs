//! Starts a kubelet on checkpoints of any content.

use std::sync::Arc;

use fauxlet_formats::Checkpoint;
use fauxlet_model::api::{Request, Time, Update};
use fauxlet_model::sim::bench::config;
use fauxlet_model::{Config, Effect, Input, Model, Origin};
use serde_json::json;

/// Enough for the kubelet to register, admit its pod and reach its first deadlines.
const STEPS: usize = 8;

/// The input is the data of the device checkpoint, then a newline and that of the DRA checkpoint.
pub fn start_from(bytes: &[u8]) {
    run(bytes, bytes);
    // No fuzzer guesses a checksum.
    let text = String::from_utf8_lossy(bytes);
    let (devices, claims) = text.split_once('\n').unwrap_or((&text, ""));
    let sum = |data: &str| crc32fast::hash(data.as_bytes());
    let devices = format!(r#"{{"Data":{devices},"Checksum":{}}}"#, sum(devices));
    let claims = json!({"Data": claims, "Checksum": sum(claims)}).to_string();
    run(devices.as_bytes(), claims.as_bytes());
}

fn run(devices: &[u8], claims: &[u8]) {
    let mut model = Model::new(Config {
        origin: Origin::Resumed,
        ..config(|_| {})
    });
    model.disk().set(Checkpoint::Devices, Some(devices.into()));
    model.disk().set(Checkpoint::Dra, Some(claims.into()));
    let pod = r#"{"metadata": {"name": "p", "namespace": "default", "uid": "p"},
        "spec": {"containers": [{"name": "main", "image": "a", "resources": {"limits": {"a.com/b": "1"}}}]}}"#;
    let pods = vec![Arc::new(serde_json::from_str(pod).expect("a pod"))];
    let mut now = Time::default();
    model.handle(now, Input::StartKubelet);
    model.handle(now, Input::Api(Update::Synced { node: None, pods }));
    for _ in 0..STEPS {
        let created = model
            .take_effects()
            .into_iter()
            .find_map(|effect| match effect {
                Effect::Api(Request::CreateNode(body)) => {
                    Some(serde_json::from_str(&body).expect("a Node"))
                }
                _ => None,
            });
        match (created, model.deadline()) {
            (Some(node), _) => {
                model.handle(now, Input::Api(Update::NodeAnswered(Ok(Arc::new(node)))))
            }
            (None, Some(deadline)) => {
                now = now.max(deadline);
                model.handle(now, Input::Tick);
            }
            (None, None) => break,
        }
    }
}
