//! A folder's history: what a kill leaves of it, and the commands that read it.

use std::io::Read;
use std::path::Path;

use anyhow::ensure;
use fauxlet_e2e::{Fauxlet, Objects, Output, Signal, command, eventually, pod};
use fauxlet_history::Record;
use serde_json::{Value, json};

/// All its lines so far, read as anybody's zstd would.
pub fn text_of(dir: &Path) -> String {
    let mut files = Vec::from_iter(
        std::fs::read_dir(dir.join("history"))
            .unwrap()
            .map(|it| it.unwrap().path()),
    );
    files.sort();
    let mut bytes = Vec::new();
    for file in files {
        // One that is being written has no end.
        let _ = zstd::Decoder::new(std::fs::File::open(file).unwrap())
            .unwrap()
            .read_to_end(&mut bytes);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[tokio::test]
async fn a_history_outlives_a_kill_and_goes_on_after_it() {
    let mut up =
        Fauxlet::up("pools: [{name: gpu, devicePlugins: [{count: 2}], kubelet: {timeScale: 10}}]")
            .await;
    let (objects, dir) = (
        Objects::new(up.client()),
        up.dir().to_str().unwrap().to_owned(),
    );
    let run = async |args: &[&str]| Output::of(command(args)).await;
    objects
        .apply(pod(
            "train",
            json!({"container": {"resources": {"limits": {"nvidia.com/gpu": 2}}}}),
        ))
        .await;
    let has = async |text: &str| {
        eventually(text, async || {
            ensure!(text_of(Path::new(&dir)).contains(text));
            Ok(())
        })
        .await
    };
    has("container-started").await;
    up.inject(json!({"kind": "container-exit", "nodes": ["gpu-0"], "exitCode": 7}))
        .await;
    has(r#""restartCount":1"#).await;
    has(r#""state":"recovered""#).await;
    has(r#""rpc":"Allocate","plugin":"nvidia.com/gpu","about":[""#).await;
    assert!(
        run(&["check", &dir])
            .await
            .success()
            .contains("0 findings by 38 invariants")
    );
    let live = run(&["faults", "--dir", &dir, "-o", "json"])
        .await
        .success();
    up.stop(Signal::SIGKILL).await;

    let journal = run(&["journal", "--dir", &dir, "--node", "gpu-0"])
        .await
        .success();
    assert!(
        journal.contains("default/train: main, with exit code 7")
            && journal.contains("with nvidia.com/gpu/"),
        "{journal}"
    );
    assert!(!journal.contains("fleet-ready"), "{journal}");
    let saved = run(&["faults", "--dir", &dir, "-o", "json"])
        .await
        .success();
    let [live, saved] =
        [live, saved].map(|it| serde_json::from_str::<Value>(&it).unwrap()["items"][0].take());
    for field in ["id", "request", "state", "progress"] {
        assert_eq!(live[field], saved[field]);
    }

    up.restart(Signal::SIGKILL).await;
    let objects = Objects::new(up.client());
    up.inject(json!({"kind": "power-off", "nodes": ["gpu-0"]}))
        .await;
    has("with exit code 255").await;
    let patch = r#"{"status": {"containerStatuses": [{"name": "main", "restartCount": 0}]}}"#;
    up.cli(&[
        "kubectl",
        "patch",
        "pod",
        "train",
        "--subresource=status",
        "--type=merge",
        "-p",
        patch,
    ])
    .await
    .success();
    assert_eq!(
        objects.get("pod", "train").await["status"]["containerStatuses"][0]["restartCount"],
        0
    );
    has("kubectl-patch").await;
    up.stop(Signal::SIGTERM).await;
    let checked = run(&["check", &dir, "-o", "json"]).await;
    let finding = &serde_json::from_str::<Value>(&checked.stdout).unwrap()["findings"][0];
    assert_eq!(checked.code, Some(1));
    assert_eq!(
        [&finding["rule"], &finding["lastWriter"]],
        ["statuses-only-advance", "kubectl-patch"]
    );
    let figures = format!("{dir}/figures.json");
    run(&["report", &dir, "-o", &figures]).await.success();
    let figures: Value = serde_json::from_slice(&std::fs::read(figures).unwrap()).unwrap();
    let (run, levels) = (&figures["runs"][0], &figures["runs"][0]["figures"]["last"]);
    assert_eq!(
        (
            run["faults"].as_array().unwrap().len(),
            &levels["allocatedGpus"]
        ),
        (2, &json!(2))
    );
}

/// The sample is what a case kept. A pod with two GPUs restarted, its node lost power, and kubectl
/// set its restart count back. It must stay readable.
#[tokio::test]
async fn a_history_of_format_1_is_read_whole() {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/folders/history-1");
    let text = zstd::decode_all(&include_bytes!("../folders/history-1/000001.jsonl.zst")[..]);
    // A field that has been renamed would read as its default, with no error.
    for line in String::from_utf8(text.unwrap()).unwrap().lines().skip(1) {
        let record: Record = serde_json::from_str(line).unwrap();
        assert_eq!(json!(record), line.parse::<Value>().unwrap());
    }

    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.json");
    let args = ["report", sample, "-o", report.to_str().unwrap()];
    Output::of(command(&args)).await.success();
    let report: Value = serde_json::from_slice(&std::fs::read(report).unwrap()).unwrap();
    for (path, want) in [
        ("damage", json!([])),
        ("notJudged", json!([])),
        ("verdict/outcome", json!("failed")),
        ("findings/0/rule", json!("statuses-only-advance")),
        ("findings/0/lastWriter", json!("kubectl-patch")),
        ("findings/0/faults/1/kind", json!("power-off")),
        ("figures/peak/allocatedGpus", json!(2)),
    ] {
        assert_eq!(report.pointer(&format!("/runs/0/{path}")), Some(&want));
    }
}
