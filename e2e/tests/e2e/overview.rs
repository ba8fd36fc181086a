//! `/v1/overview` and its stream of changes.

use fauxlet_e2e::{Fauxlet, Objects, PATIENCE, pod};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout_at};

/// Keeps a copy of the overview by applying its patches.
pub struct Follower {
    lines: Lines<BufReader<TcpStream>>,
    copy: Value,
    deadline: Instant,
}

impl Follower {
    pub async fn of(fauxlet: &Fauxlet, token: Option<&str>) -> Self {
        let token = token.map(|token| format!("authorization: Bearer {token}\r\n"));
        // An answer to HTTP/1.0 has no chunks.
        let request = format!(
            "GET /v1/overview?follow HTTP/1.0\r\nhost: localhost\r\n{}\r\n",
            token.unwrap_or_default()
        );
        let mut stream = TcpStream::connect(fauxlet.address()).await.unwrap();
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut lines = BufReader::new(stream).lines();
        while !lines.next_line().await.unwrap().unwrap().is_empty() {}
        let mut follower = Self {
            lines,
            copy: Value::Null,
            deadline: Instant::now() + PATIENCE,
        };
        follower.next().await;
        follower
    }

    async fn next(&mut self) -> Value {
        let line = timeout_at(self.deadline, self.lines.next_line()).await;
        let line = line.unwrap_or_else(|_| panic!("the overview stays at {}", self.copy));
        let line = line.unwrap().expect("the stream goes on");
        let patch = serde_json::from_str(&line).unwrap();
        apply(&mut self.copy, &patch);
        patch
    }

    /// Reads on until the copy passes a test, and returns the patches that this took.
    pub async fn until(&mut self, test: impl Fn(&Value) -> bool) -> Vec<Value> {
        let mut patches = Vec::new();
        while !test(&self.copy) {
            patches.push(self.next().await);
        }
        patches
    }
}

fn apply(target: &mut Value, patch: &Value) {
    let Some(patch) = patch.as_object() else {
        return *target = patch.clone();
    };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, value) in patch {
        match value {
            Value::Null => drop(target.as_object_mut().unwrap().remove(key)),
            _ => apply(&mut target[key], value),
        }
    }
}

#[tokio::test]
async fn a_follower_of_the_overview_gets_only_what_changes() {
    let up = Fauxlet::up("pools: [{name: a, count: 3, devicePlugins: [{count: 4}]}]").await;
    let mut follower = Follower::of(&up, None).await;
    while follower.next().await != json!({}) {}

    let container = json!({"resources": {"limits": {"nvidia.com/gpu": 2}}});
    let train = json!({"spec": {"nodeName": "a-1"}, "container": container});
    Objects::new(up.client()).apply(pod("train", train)).await;
    let fault = json!({"kind": "device-unhealthy", "nodes": ["a-2"], "devices": [0]});
    up.inject(fault).await;
    let patches = follower.until(|all| {
        all["nodes"]["a-1"]["deviceUse"]
            == json!({"total": 4, "used": 2, "unhealthy": 0, "free": 2})
            && all["nodes"]["a-2"]["deviceUse"]["unhealthy"] == 1
            && all["faults"]["1"]["state"] == "active"
    });
    let sent = json!(patches.await).to_string();
    for unchanged in ["labels", "bootId", "power", "transport"] {
        assert!(!sent.contains(unchanged), "{unchanged} is in {sent}");
    }

    up.cli(&["scale", "a", "2"]).await.success();
    follower.until(|all| all["nodes"]["a-2"].is_null()).await;
    loop {
        let mut whole = Value::Null;
        apply(&mut whole, &up.get("/v1/overview").await.expect(200));
        if follower.copy == whole {
            break;
        }
        follower.next().await;
    }
}
