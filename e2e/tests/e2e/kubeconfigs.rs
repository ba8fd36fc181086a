//! `fauxlet run` with credentials that change under it, and through a proxy.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::ensure;
use fauxlet_e2e::{Fauxlet, Objects, Output, Signal, command, eventually, kubeconfig_as};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};

const ADMINISTRATOR: &str = "
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: default-account}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: default, namespace: default}]
";

/// A proxy that takes every CONNECT to one server. Returns its URL and its count of tunnels.
async fn proxy_to(server: String) -> (String, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let tunnels = Arc::new(AtomicUsize::new(0));
    let count = tunnels.clone();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let (server, count) = (server.clone(), count.clone());
            tokio::spawn(async move {
                let (mut client, mut head) = (BufReader::new(client), String::new());
                while !head.ends_with("\r\n\r\n") && client.read_line(&mut head).await? > 0 {}
                count.fetch_add(1, Ordering::Relaxed);
                client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
                copy_bidirectional(&mut client, &mut TcpStream::connect(server).await?).await
            });
        }
    });
    (url, tunnels)
}

/// Puts a token where a `tokenFile` and a credential plugin find it.
fn hand_out(dir: &Path, token: &str) {
    let credential = json!({
        "apiVersion": "client.authentication.k8s.io/v1",
        "kind": "ExecCredential",
        "status": {"token": token, "expirationTimestamp": "2999-01-01T00:00:00Z"},
    });
    for (name, text) in [("token", token), ("credential", &*credential.to_string())] {
        fs::write(dir.join("draft"), text).unwrap();
        fs::rename(dir.join("draft"), dir.join(name)).unwrap();
    }
}

#[tokio::test]
async fn a_fleet_outlives_its_first_credentials() {
    let plane = Fauxlet::up("{name: plane, pools: [{name: unused, count: 0}]}").await;
    let objects = Objects::new(plane.client());
    objects.apply_yaml(ADMINISTRATOR).await;
    let dir = tempfile::tempdir().unwrap();
    let old = objects.log_in("default", "old").await;
    hand_out(dir.path(), &old);
    let write = |name: &str, config: serde_json::Value| {
        fs::write(dir.path().join(name), config.to_string()).unwrap();
        dir.path().join(name)
    };
    let config = |user| kubeconfig_as(&plane.kubeconfig(), user);
    let mut by_plugin = config(json!({"exec": {
        "apiVersion": "client.authentication.k8s.io/v1",
        "command": "cat",
        "args": [dir.path().join("credential")],
        "interactiveMode": "Never",
    }}));
    let cluster = &mut by_plugin["clusters"][0]["cluster"];
    let server = cluster["server"].as_str().unwrap().replace("https://", "");
    let (proxy, tunnels) = proxy_to(server).await;
    cluster["proxy-url"] = json!(proxy);
    let mut fleets = Vec::new();
    for (name, config) in [
        ("plugin", by_plugin),
        ("file", config(json!({"tokenFile": "token"}))),
    ] {
        let fleet = Fauxlet::with(&format!("{{name: {name}, pools: [{{name: {name}}}]}}"));
        // Only a stricter reader than kubectl minds this, or holds it against a `proxy-url`.
        let fleet = fleet
            .env("HTTPS_PROXY", "127.0.0.1:1")
            .env("NO_PROXY", ",127.0.0.1, a b,");
        let fleet = fleet.on(&write(name, config)).without_dir();
        fleets.push((name, fleet.start().await));
    }
    assert!(tunnels.load(Ordering::Relaxed) > 0);

    hand_out(dir.path(), &objects.log_in("default", "new").await);
    objects.delete("secret", "old").await;
    let revoked = write("revoked", config(json!({"token": old})));
    eventually("the old token to be refused", || async {
        let mut clean = command(&["clean", "--dry-run", "--kubeconfig"]);
        clean.arg(&revoked);
        let output = Output::of(clean).await;
        let refused = output
            .stderr
            .contains("refuses the kubeconfig's credentials");
        ensure!(refused && output.code == Some(3), "{output:?}");
        Ok(())
    })
    .await;
    for (name, fleet) in &fleets {
        fleet.cli(&["scale", name, "3", "--wait"]).await.success();
        assert_eq!(
            objects
                .select("node", &format!("fauxlet.dev/fleet={name}"))
                .await
                .len(),
            3
        );
        assert!(fleet.stop(Signal::SIGTERM).await.success());
    }
    assert!(objects.list("node").await.is_empty());
}
