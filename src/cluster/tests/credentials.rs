//! Connecting, and staying logged in.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpSocket, TcpStream};

use super::api_server::credentials;
use super::server::Server;
use super::{until, write_kubeconfig};
use crate::cluster::{Cluster, Error};
use crate::control_plane::testing::TestPlane;

/// A user whose plugin gives this status, until it is called again with another.
fn plugin(dir: &TempDir, status: Value) -> Value {
    let (draft, path) = (dir.path().join("draft"), dir.path().join("credential"));
    fs::write(&draft, json!({"status": status}).to_string()).unwrap();
    fs::rename(draft, &path).unwrap();
    json!({"exec": {"command": "cat", "args": [path], "interactiveMode": "Never"}})
}

#[tokio::test]
async fn an_unreachable_cluster_is_named_with_what_to_do() {
    // Bound but not listening: the port is ours, and refuses.
    let (socket, dir) = (TcpSocket::new_v4().unwrap(), TempDir::new().unwrap());
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let server = format!("http://{}", socket.local_addr().unwrap());
    let path = write_kubeconfig(&dir, json!({"server": server}), json!({}));
    let error = Cluster::connect(Some(&path), None).await.err().unwrap();
    let text = error.to_string();
    assert!(
        text.starts_with(&format!("cannot reach the API server at {server}: ")),
        "{text}"
    );
    assert!(text.contains("--kubeconfig"));
}

#[tokio::test]
async fn a_refused_token_is_replaced_by_the_plugin() {
    let mut server = Server::start().await;
    let path = server.kubeconfig(plugin(&server.dir, json!({"token": "old"})));
    let cluster = Cluster::connect(Some(&path), None).await.unwrap();
    plugin(&server.dir, json!({"token": "new"}));
    let serve = async {
        loop {
            let request = server.expect("/nodes").await;
            match request.head.headers["authorization"].as_bytes() {
                b"Bearer new" => request.page(1, "", &[]),
                _ => request.refuse(401, "Unauthorized"),
            }
        }
    };
    tokio::select! {
        () = until("the new token", async || cluster.nodes_of("fleet").await.is_ok()) => {}
        () = serve => {}
    }
}

#[tokio::test]
async fn the_kubeconfig_s_proxy_is_used() {
    let server = Server::start().await;
    let proxy = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", proxy.local_addr().unwrap());
    let address = server.url.replace("http://", "");
    let (report, mut requests) = tokio::sync::mpsc::unbounded_channel();
    tokio::spawn(async move {
        while let Ok((client, _)) = proxy.accept().await {
            let (mut client, mut head) = (BufReader::new(client), String::new());
            while !head.ends_with("\r\n\r\n") && client.read_line(&mut head).await.unwrap() > 0 {}
            report.send(head).unwrap();
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
            let mut server = TcpStream::connect(&address).await.unwrap();
            tokio::spawn(
                async move { tokio::io::copy_bidirectional(&mut client, &mut server).await },
            );
        }
    });
    let cluster = json!({"server": server.url, "proxy-url": url});
    let path = write_kubeconfig(&server.dir, cluster, json!({}));
    Cluster::connect(Some(&path), None).await.unwrap();
    assert!(
        requests
            .try_recv()
            .unwrap()
            .starts_with("CONNECT 127.0.0.1:")
    );
}

#[tokio::test]
async fn a_plugin_s_certificate_is_renewed_when_it_expires() {
    let (plane, dir) = (TestPlane::api_only().await, TempDir::new().unwrap());
    let (cluster, admin) = credentials(&plane);
    let path = write_kubeconfig(&dir, cluster.clone(), json!({"token": "wrong"}));
    let refused = Cluster::connect(Some(&path), None).await;
    assert!(matches!(refused, Err(Error::Refused { .. })));

    let pem = |field| {
        let decoded = BASE64_STANDARD.decode(admin[field].as_str().unwrap());
        String::from_utf8(decoded.unwrap()).unwrap()
    };
    let certificate = json!({
        "clientCertificateData": pem("client-certificate-data"),
        "clientKeyData": pem("client-key-data"),
        "expirationTimestamp": Timestamp::now() + SignedDuration::from_secs(2),
    });
    let path = write_kubeconfig(&dir, cluster, plugin(&dir, certificate));
    let client = Cluster::connect(Some(&path), None).await.unwrap().client();
    client.list_api_groups().await.unwrap();
    // The certificate stays good, so the server refuses only a client that asked the plugin again.
    plugin(&dir, json!({"token": "wrong"}));
    let is_refused = |error| matches!(error, kube::Error::Api(status) if status.code == 401);
    until("a renewal", async || {
        client.list_api_groups().await.is_err_and(is_refused)
    })
    .await;
}
