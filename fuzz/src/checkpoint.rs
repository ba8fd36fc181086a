//! Starts a kubelet on checkpoints of any content.

use fauxlet_formats::Checkpoint;
use fauxlet_model::sim::bench::{Bench, asking};
use serde_json::json;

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
    let mut bench = Bench::new();
    bench
        .server
        .edit_pod("p", bench.now, &asking("a.com/b", "1"));
    bench
        .model
        .disk()
        .set(Checkpoint::Devices, Some(devices.into()));
    bench.model.disk().set(Checkpoint::Dra, Some(claims.into()));
    bench.resume([]);
    // Enough for the kubelet to admit its pod and reach its first deadlines.
    bench.wait(60.0);
}
