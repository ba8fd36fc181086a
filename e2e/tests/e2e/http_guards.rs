//! Who may call the API, and its limits.

use std::os::unix::process::CommandExt;

use anyhow::ensure;
use fauxlet_e2e::{
    Fauxlet, Output, PATIENCE, Reply, command, eventually, json_request, send, short_temp_dir,
};
use http::Method;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::cli::assert_fails;

const ONE: &str = "pools: [{name: a}]";

/// Asks for a fault that never begins, with these headers over the usual ones.
async fn post_with(up: &Fauxlet, headers: &[(&'static str, &str)]) -> Reply {
    let fault = json!({"kind": "reboot", "pool": "a", "after": "1h"});
    let mut request = json_request(Method::POST, "/v1/faults", Some(&fault));
    for (name, value) in headers {
        request.headers_mut().insert(*name, value.parse().unwrap());
    }
    send(up.address(), request).await.unwrap()
}

/// Opens a connection and writes to it, whether or not that makes a whole request.
async fn begin(up: &Fauxlet, bytes: &str) -> TcpStream {
    let mut stream = TcpStream::connect(up.address()).await.unwrap();
    stream.write_all(bytes.as_bytes()).await.unwrap();
    stream
}

/// The status code of the answer, or nothing if the connection is closed without one.
async fn status(stream: &mut TcpStream) -> Option<u16> {
    let mut start = [0; 12];
    let read = tokio::time::timeout(PATIENCE, stream.read_exact(&mut start)).await;
    read.expect("an answer or the end of the connection").ok()?;
    String::from_utf8_lossy(&start[9..]).parse().ok()
}

fn post(last_header: &str, body: &str) -> String {
    format!(
        "POST /v1/faults HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n{last_header}\r\n\r\n{body}"
    )
}

async fn fault_count(up: &Fauxlet) -> usize {
    up.get("/v1/faults").await.json["items"]
        .as_array()
        .unwrap()
        .len()
}

async fn another_user_is_refused(up: &Fauxlet) {
    if !nix::unistd::geteuid().is_root() {
        return eprintln!("SKIPPED: a call as another user, which only root can make");
    }
    for (user, expected) in [(65534, "403"), (0, "200")] {
        let mut curl = std::process::Command::new("curl");
        curl.args(["-qso", "/dev/null", "--noproxy", "*", "-w", "%{http_code}"]);
        curl.arg(up.url() + "/v1/fleet").uid(user);
        assert_eq!(Output::of(curl).await.success(), expected);
    }
}

#[tokio::test]
async fn the_api_guards_itself_without_a_token() {
    let up = Fauxlet::up(ONE).await;
    a_page_on_another_origin_cannot_cause_a_fault(&up).await;
    another_user_is_refused(&up).await;
    a_request_past_a_limit_is_refused(&up).await;
    slow_clients_hold_up_nobody_and_are_dropped(&up).await;
    connections_and_followers_are_limited(&up).await;
}

async fn a_page_on_another_origin_cannot_cause_a_fault(up: &Fauxlet) {
    let cases: [(&[_], _, _); 6] = [
        (&[("origin", "https://page.example")], 403, "Origin"),
        (&[("origin", "http://127.0.0.1:1")], 403, "Origin"),
        (&[("origin", "null")], 403, "Origin"),
        (
            &[("host", "page.example"), ("origin", "http://page.example")],
            403,
            "Host",
        ),
        (
            &[("content-type", "text/plain; application/json")],
            415,
            "Content-Type",
        ),
        (
            &[("content-type", "application/x-www-form-urlencoded")],
            415,
            "Content-Type",
        ),
    ];
    for (headers, status, field) in cases {
        let reply = post_with(up, headers).await;
        assert!(!reply.headers.contains_key("access-control-allow-origin"));
        assert_eq!(reply.expect(status)["field"], field);
    }
    assert_eq!(fault_count(up).await, 0);
    post_with(
        up,
        &[
            ("origin", &up.url()),
            ("content-type", "application/json; charset=utf-8"),
        ],
    )
    .await
    .expect(201);
}

#[tokio::test]
async fn a_token_guards_all_but_the_probes() {
    let up = Fauxlet::with(ONE)
        .env("FAUXLET_TOKEN", "sesame")
        .start()
        .await;
    for headers in [
        &[][..],
        &[("authorization", "Bearer sesam")],
        &[("authorization", "Basic sesame")],
    ] {
        let reply = post_with(&up, headers).await;
        assert_eq!(reply.headers["www-authenticate"], "Bearer");
        reply.expect(401);
    }
    assert_eq!(fault_count(&up).await, 0);
    post_with(
        &up,
        &[
            ("authorization", "bearer sesame"),
            ("host", "fauxlet.example"),
        ],
    )
    .await
    .expect(201);
    for (path, status) in [
        ("/healthz", 200),
        ("/readyz", 200),
        ("/metrics", 401),
        ("/v1/nodes", 401),
    ] {
        let reply = send(up.address(), json_request(Method::GET, path, None)).await;
        assert_eq!(reply.unwrap().status, status, "{path}");
    }

    let home = short_temp_dir();
    let file = home.path().join("token");
    std::fs::write(&file, "sesame\n").unwrap();
    let args = [
        "nodes",
        "--server",
        up.address(),
        "--token-file",
        file.to_str().unwrap(),
    ];
    Output::of(command(&args)).await.success();
    assert_fails(
        &Output::of(command(&args[..3])).await,
        2,
        &["FAUXLET_TOKEN"],
    );
    assert!(!up.log().contains("sesame"));
}

async fn a_request_past_a_limit_is_refused(up: &Fauxlet) {
    let before = fault_count(up).await;
    let sized = |body: &str| post(&format!("content-length: {}", body.len()), body);
    let padded = |size| {
        let fault = r#"{"kind": "reboot", "pool": "a", "after": "1h"}"#;
        fault.to_owned() + &" ".repeat(size - fault.len())
    };
    let chunk = padded((1 << 20) + 1);
    let cases = [
        (sized(&padded(1 << 20)), 201),
        (post("content-length: 1048577", ""), 413),
        (
            post(
                "transfer-encoding: chunked",
                &format!("{:x}\r\n{chunk}\r\n0\r\n\r\n", chunk.len()),
            ),
            413,
        ),
        (sized(&"[".repeat(100_000)), 400),
        (sized("kind: reboot"), 400),
        (
            post(&format!("padding: {}", "a".repeat(128 << 10)), ""),
            431,
        ),
    ];
    for (request, expected) in cases {
        assert_eq!(status(&mut begin(up, &request).await).await, Some(expected));
    }
    let nested = (0..17).fold(json!(1), |inner, _| json!([inner]));
    assert!(
        up.post("/v1/faults", nested)
            .await
            .text
            .contains("nested more than 16 deep")
    );
    assert_eq!(fault_count(up).await, before + 1);
}

async fn slow_clients_hold_up_nobody_and_are_dropped(up: &Fauxlet) {
    let mut silent = begin(up, "").await;
    let mut half_a_head = begin(up, "GET /healthz HTTP/1.1\r\n").await;
    let mut half_a_body = begin(up, &post("content-length: 100", "{")).await;
    post_with(up, &[]).await.expect(201);
    assert_eq!(status(&mut silent).await, None);
    assert_eq!(status(&mut half_a_head).await, None);
    assert_eq!(status(&mut half_a_body).await, Some(408));
}

async fn connections_and_followers_are_limited(up: &Fauxlet) {
    let follow = "GET /v1/journal?follow HTTP/1.1\r\nhost: localhost\r\n\r\n";
    let mut held = Vec::new();
    for _ in 0..32 {
        let mut follower = begin(up, follow).await;
        assert_eq!(status(&mut follower).await, Some(200));
        held.push(follower);
    }
    assert_eq!(
        up.get("/v1/journal?follow").await.expect(429)["field"],
        "follow"
    );
    up.get("/v1/journal").await.expect(200);

    // Silent connections are dropped after a while, so each round adds to them.
    let refused = loop {
        assert!(held.len() < 500, "no connection is refused");
        for _ in 0..96 {
            held.push(begin(up, "").await);
        }
        let reply = up.get("/healthz").await;
        if reply.status != 200 {
            break reply;
        }
    };
    assert_eq!(refused.headers["retry-after"], "1");
    assert_eq!(
        refused.expect(429)["detail"],
        "the API already has 128 connections"
    );

    drop(held);
    eventually("room for a follower", || async {
        let status = status(&mut begin(up, follow).await).await;
        ensure!(status == Some(200), "{status:?}");
        Ok(())
    })
    .await;
}
