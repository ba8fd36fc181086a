//! Files, flags and requests as people really save and type them.

use std::fs;
use std::path::Path;

use fauxlet_e2e::{Fauxlet, Output, command, send, short_temp_dir};
use http::{Request, header};
use serde_json::Value;

use crate::cli::assert_fails;

const FLEET: &str = "\
pools:
- name: gpu
  count: 2
  capacity: {memory: 16Gi}
  annotations: {note: café}
  kubelet: {version: \"1.30\"}
  timing: {boot: 10ms}
  devicePlugins: [{count: 2}]
";

const STEPS: &str = r#"steps:
- apply: le pod é.yaml
- wait: {get: pod/web, path: .status.phase, equals: Running, within: 3m}
- wait: {get: pod/web, path: .metadata.annotations.note, equals: café}
- wait: {get: nodes, path: .status.nodeInfo.kubeletVersion, matches: ^v1\.30\., count: 2}
- run: |
    note=$(kubectl get node gpu-0 -o jsonpath={.metadata.annotations.note})
    test "$note" = café
"#;

const POD: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: web, annotations: {note: café}}
spec: {containers: [{name: main, image: web}]}
";

fn scenario() -> String {
    let fleet = FLEET.trim_end().replace('\n', "\n  ");
    format!("name: saved\nfleet:\n  {fleet}\n{STEPS}")
}

/// What `>` writes in Windows PowerShell.
fn powershell(text: &str) -> Vec<u8> {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn ways_to_save(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let json: Value = serde_saphyr::from_str(text).unwrap();
    let changed = |from: &str, to: &str| text.replacen(from, to, 1);
    let texts = [
        ("a byte-order mark", format!("\u{feff}{text}")),
        ("CRLF", text.replace('\n', "\r\n")),
        ("a leading ---", format!("---\n{text}")),
        ("a trailing ---", format!("{text}---\n")),
        (
            "comments",
            format!("# é\n{}# end", changed("count: 2\n", "count: 2 # two\n")),
        ),
        (
            "anchors",
            changed("count: 2\n", "count: &two 2\n").replace("{count: 2}", "{count: *two}"),
        ),
        ("JSON", format!("{json:#}")),
        ("JSON with tabs", format!("{json:#}").replace("  ", "\t")),
        ("a quoted number", changed("count: 2\n", "count: \"2\"\n")),
        ("a bare version", changed("\"1.30\"", "1.30")),
    ];
    let texts = texts.map(|(way, text)| (way, text.into_bytes()));
    texts
        .into_iter()
        .chain([("UTF-16", powershell(text))])
        .collect()
}

async fn validate(folder: &Path, bytes: impl AsRef<[u8]>) -> Output {
    let file = folder.join("mon fichier é.yaml");
    fs::write(&file, bytes).unwrap();
    Output::of(command(&["validate", file.to_str().unwrap()])).await
}

#[tokio::test]
async fn every_way_to_save_a_file_reads_the_same() {
    let home = short_temp_dir();
    fs::write(home.path().join("le pod é.yaml"), POD).unwrap();
    for text in [FLEET.to_owned(), scenario()] {
        let clean = validate(home.path(), &text).await.success();
        assert!(clean.contains("\"1.30\"") && clean.contains("café"));
        for (way, bytes) in ways_to_save(&text) {
            assert_ne!(bytes, text.as_bytes(), "{way}");
            assert_eq!(validate(home.path(), bytes).await.success(), clean, "{way}");
        }
    }
}

#[tokio::test]
async fn every_slip_gets_its_place_its_cause_and_a_fix() {
    let home = short_temp_dir();
    fs::write(home.path().join("le pod é.yaml"), POD).unwrap();
    let slips = [
        ("  timing", "\ttiming", "replace the tab"),
        (
            "timing",
            "Timing",
            "unknown field; case matters: write timing",
        ),
        ("16Gi", "16GB", "is not a quantity; write 16Gi"),
        ("10ms", "10", "has no unit; write 10s"),
        (
            "annotations: {note: café}",
            "count: 3",
            "keep one of the two",
        ),
        ("\"1.30\"", "1.3", "if you mean 1.30"),
    ];
    for text in [FLEET.to_owned(), scenario()] {
        for (right, wrong, advice) in slips {
            let line = 1 + text.lines().position(|line| line.contains(right)).unwrap();
            let output = validate(home.path(), text.replacen(right, wrong, 1)).await;
            assert_fails(
                &output,
                2,
                &[&format!("mon fichier é.yaml:{line}:"), advice],
            );
        }
    }
}

#[tokio::test]
async fn a_slip_in_a_flag_is_named() {
    let slips: [(&[&str], &str); 5] = [
        (
            &["test", "a.yaml", "--kubernetes", "1.3"],
            "if you mean 1.30",
        ),
        (&["test", "a.yaml", "--Junit", "b.xml"], "--junit"),
        (
            &["test", "a.yaml", "--seed", "1", "--seed", "2"],
            "multiple times",
        ),
        (&["pool", "--count", "1,000"], "'1,000' for '--count <N>'"),
        (&["pool", "--name", "GPU"], "lower-case"),
    ];
    for (args, text) in slips {
        assert_fails(&Output::of(command(args)).await, 2, &[text]);
    }
}

#[tokio::test]
async fn files_and_requests_from_powershell_work() {
    let home = short_temp_dir();
    let folder = home.path().join("mes tests é");
    fs::create_dir(&folder).unwrap();
    let save = |name: &str, text: &str| {
        fs::write(folder.join(name), powershell(text)).unwrap();
        folder.join(name).to_str().unwrap().to_owned()
    };
    let token = save("token", "sesame\n");
    let up = Fauxlet::with(FLEET).args(&["--token-file", &token]);
    let up = up.env("FAUXLET_TOKEN", "sesame").start().await;

    save("le pod é.yaml", POD);
    save(
        "scénario.yaml",
        &scenario().replace("kubectl", up.dir().join("kubectl").to_str().unwrap()),
    );
    let mut test = command(&["test", "--kubeconfig"]);
    test.arg(up.kubeconfig()).arg(&folder);
    assert!(
        Output::of(test)
            .await
            .success()
            .contains("1 passed, 0 failed, 0 skipped")
    );

    let post = async |body: Vec<u8>| {
        let request = Request::post("/v1/faults")
            .header(header::AUTHORIZATION, "Bearer sesame")
            .header(header::CONTENT_TYPE, "application/json; charset=utf-8");
        send(up.address(), request.body(body).unwrap())
            .await
            .unwrap()
    };
    let fault = "{\n\t\"kind\": \"sandbox-error\",\n\t\"pool\": \"gpu\", \"for\": \"1s\", \"message\": \"café\"\n}\n";
    for body in [
        fault.into(),
        format!("\u{feff}{fault}").into(),
        powershell(fault),
    ] {
        let reply = post(body).await;
        assert!(
            reply.status == 201 && reply.text.contains("\"café\""),
            "{reply:?}"
        );
    }
    for (right, wrong, advice) in [
        ("\"for\"", "\"For\"", "case matters: write for"),
        ("\"1s\"", "1", "write 1s for seconds"),
        (
            "\"for\": \"1s\"",
            "\"pool\": \"gpu\"",
            "keep one of the two",
        ),
        ("\"for\": \"1s\"", "\"count\": \"1\"", "remove its quotes"),
        ("\"café\"", "1.30", "put it in quotes"),
        ("\n}", ",\n}", "trailing comma at line 4"),
    ] {
        let reply = post(fault.replace(right, wrong).into()).await;
        assert!(
            reply.status == 400 && reply.text.contains(advice),
            "{reply:?}"
        );
    }
}
