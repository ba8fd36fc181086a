//! The commands: their refusals, their exit codes and what they print.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use fauxlet_e2e::{Fauxlet, Objects, Output, command, pod, short_temp_dir};
use serde_json::{Value, json};
use tokio::net::TcpSocket;

const GPUS: &str = "pools: [{name: gpu, count: 2, devicePlugins: [{count: 2}]}]";

/// Text that would act on a terminal or a page, and how it must be shown.
pub const MARKUP: &str = "<img src=x>'\x1b[2J\u{9b}\u{202e}";
pub const MARKUP_SHOWN: &str = r"<img src=x>'\u001b[2J\u009b\u202e";

async fn fauxlet(args: &[&str]) -> Output {
    Output::of(command(args)).await
}

/// Checks the exit code, and that standard error has each of the texts.
#[track_caller]
pub fn assert_fails(output: &Output, code: i32, texts: &[&str]) {
    assert_eq!(output.code, Some(code), "{output:#?}");
    for text in texts {
        assert!(
            output.stderr.contains(text),
            "{text:?} is not in {output:#?}"
        );
    }
}

/// An address that refuses connections for as long as the socket is held.
fn closed_port() -> (TcpSocket, String) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    (socket, address)
}

#[tokio::test]
async fn a_bad_file_gets_every_error_before_anything_starts() {
    let home = short_temp_dir();
    let (file, dir) = (home.path().join("fleet.yaml"), home.path().join("d"));
    fs::write(
        &file,
        "pools:\n- name: a\n  cuont: 3\n- name: \"B\\e[2J\"\n",
    )
    .unwrap();
    let (file, dir_text) = (file.to_str().unwrap(), dir.to_str().unwrap());
    let start = |verb| {
        vec![
            verb,
            "-f",
            file,
            "--dir",
            dir_text,
            "--listen",
            "127.0.0.1:0",
        ]
    };
    for args in [vec!["validate", file], start("up"), start("run")] {
        let output = fauxlet(&args).await;
        assert_fails(
            &output,
            2,
            &[
                "fleet.yaml:3:3: pools[0].cuont",
                "did you mean count?",
                "fleet.yaml:4:9",
            ],
        );
        assert!(!output.stderr.contains('\x1b') && !dir.exists());
    }
}

#[tokio::test]
async fn validate_fills_in_the_defaults() {
    let home = short_temp_dir();
    let file = home.path().join("fleet.yaml");
    fs::write(&file, GPUS).unwrap();
    let printed = fauxlet(&["validate", file.to_str().unwrap()])
        .await
        .success();
    let fleet: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(
        fleet["pools"][0]["devicePlugins"][0]["resource"],
        "nvidia.com/gpu"
    );

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command(&["validate", file.to_str().unwrap()])
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!(
        (output.status.code(), &output.stderr[..]),
        (Some(0), &b""[..]),
        "a closed pipe is no error"
    );
}

#[tokio::test]
async fn bad_arguments_give_exit_code_2() {
    let (_held, server) = closed_port();
    let cases: [(&[&str], &str); 10] = [
        (
            &["nodes", "-o", "<b>\x1b[2J\u{9b}"],
            r"'<b>\u001b[2J\u009b'",
        ),
        (&["up", "-f", "/nonexistent.yaml"], "/nonexistent.yaml"),
        (
            &["up", "-f", "a.yaml", "--nodes", "3"],
            "cannot be used with",
        ),
        (&["up", "--name", "Not_A_Name"], "not a valid name"),
        (&["up", "--listen", "10280"], "HOST:PORT"),
        (&["up", "--listen", "0.0.0.0:0"], "needs a token"),
        (
            &["up", "--listen", "127.0.0.1:0", "--kubernetes", "1.12"],
            "1.18",
        ),
        (&["fault", "rebot", "a-0", "--server", &server], "reboot"),
        (
            &["fault", "reboot", "a-0", "--for", "30", "--server", &server],
            "for: \"30\" has no unit",
        ),
        (
            &["fault", "reboot", "--server", &server],
            "no nodes are chosen",
        ),
    ];
    for (args, text) in cases {
        assert_fails(&fauxlet(args).await, 2, &[text]);
    }
}

#[tokio::test]
async fn a_failed_environment_gives_exit_code_3_and_advice() {
    let home = short_temp_dir();
    let empty = home.path().to_str().unwrap();
    let output = fauxlet(&["up", "--listen", "127.0.0.1:0", "--bin-dir", empty]).await;
    assert_fails(&output, 3, &["etcd", "--bin-dir"]);
    assert_fails(
        &fauxlet(&["nodes", "--dir", empty]).await,
        3,
        &["no fleet is running in"],
    );

    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().to_string();
    assert_fails(
        &fauxlet(&["up", "--listen", &taken]).await,
        3,
        &[&taken, "--listen"],
    );

    let (_held, closed) = closed_port();
    assert_fails(
        &fauxlet(&["nodes", "--server", &closed]).await,
        3,
        &["no fleet answers", "fauxlet up"],
    );
    let kubeconfig = home.path().join("kubeconfig");
    let contents = json!({
        "current-context": "a",
        "contexts": [{"name": "a", "context": {"cluster": "a"}}],
        "clusters": [{"name": "a", "cluster": {"server": format!("http://{closed}")}}],
    });
    fs::write(&kubeconfig, contents.to_string()).unwrap();
    let output = fauxlet(&[
        "run",
        "--listen",
        "127.0.0.1:0",
        "--kubeconfig",
        kubeconfig.to_str().unwrap(),
    ])
    .await;
    assert_fails(&output, 3, &["cannot reach the API server", &closed]);
}

#[tokio::test]
async fn client_commands_work() {
    let up = Fauxlet::up(GPUS).await;
    client_commands_look_at_the_fleet(&up).await;
    client_commands_change_the_fleet(&up).await;
    names_labels_and_plugin_errors_are_shown_as_text(&up).await;
    the_lines_to_try_work_as_printed(&up).await;
    terminal_escapes_in_a_fault_are_shown_as_text(&up).await;
}

async fn client_commands_look_at_the_fleet(up: &Fauxlet) {
    let list = up.cli(&["nodes"]).await.success();
    let rows: Vec<Vec<_>> = list
        .lines()
        .map(|line| line.split_whitespace().take(3).collect())
        .collect();
    assert_eq!(
        rows,
        [
            ["NAME", "POOL", "STATE"],
            ["gpu-0", "gpu", "ready"],
            ["gpu-1", "gpu", "ready"]
        ]
    );
    let detail = up.cli(&["nodes", "gpu-1"]).await.success();
    assert!(
        detail.contains("nvidia.com/gpu") && detail.contains("ListAndWatch"),
        "{detail}"
    );
    assert_fails(
        &up.cli(&["nodes", "gpu0"]).await,
        2,
        &["did you mean gpu-0?"],
    );

    let dir = up.dir().to_str().unwrap();
    let json = fauxlet(&["nodes", "--dir", dir, "-o", "json"])
        .await
        .success();
    assert_eq!(
        serde_json::from_str::<Value>(&json).unwrap()["items"][1]["name"],
        "gpu-1"
    );

    let names = "node/gpu-0\nnode/gpu-1\n";
    assert_eq!(
        up.cli(&["kubectl", "get", "nodes", "-o", "name"])
            .await
            .success(),
        names
    );
    assert_eq!(
        fauxlet(&["kubectl", "--dir", dir, "-o", "name", "get", "nodes"])
            .await
            .success(),
        names
    );
    assert_fails(
        &up.cli(&["kubectl", "get", "pod", "absent"]).await,
        1,
        &["NotFound"],
    );
}

async fn client_commands_change_the_fleet(up: &Fauxlet) {
    let mut follower = up.command(&["journal", "-f", "-o", "json", "--fault", "1"]);
    let mut follower = follower.stdout(Stdio::piped()).spawn().unwrap();

    let rebooted = up
        .cli(&["fault", "reboot", "gpu-0", "--wait"])
        .await
        .success();
    assert_eq!(rebooted, "fault 1: reboot of gpu-0: recovered\n");
    let followed = BufReader::new(follower.stdout.take().unwrap())
        .lines()
        .take(4);
    let kind = |line: std::io::Result<String>| {
        serde_json::from_str::<Value>(&line.unwrap()).unwrap()["kind"].clone()
    };
    let kinds: Vec<_> = followed.map(kind).collect();
    assert_eq!(
        kinds,
        [
            "fault-added",
            "fault-active",
            "fault-ended",
            "fault-recovered"
        ]
    );
    follower.kill().unwrap();
    follower.wait().unwrap();

    let off = up
        .cli(&["fault", "power-off", "--pool", "gpu", "--wait"])
        .await
        .success();
    assert_eq!(off, "fault 2: power-off of gpu-0, gpu-1: active\n");
    let late = up
        .cli(&[
            "fault",
            "partition",
            "gpu-0",
            "--after",
            "1h",
            "--wait",
            "--timeout",
            "1ms",
        ])
        .await;
    assert_fails(&late, 3, &["fault 3 is still pending on gpu-0"]);
    assert_fails(
        &up.cli(&["heal", "2", "99"]).await,
        2,
        &["there is no fault 99"],
    );
    assert!(
        up.cli(&["faults"])
            .await
            .success()
            .contains("power-off   active")
    );
    assert_eq!(
        up.cli(&["heal", "--wait"])
            .await
            .success()
            .matches("recovered")
            .count(),
        2
    );
    assert!(
        up.cli(&["journal", "--node", "gpu-1"])
            .await
            .success()
            .contains("fault 2 (power-off) is over on gpu-1")
    );

    assert_fails(
        &up.cli(&["scale", "gpus", "3"]).await,
        2,
        &["did you mean gpu?"],
    );
    assert_eq!(
        up.cli(&["scale", "gpu", "3", "--wait"]).await.success(),
        "pool gpu: from 2 to 3 nodes\n"
    );
    assert_eq!(up.get("/v1/nodes/gpu-2").await.json["settled"], true);
}

async fn the_lines_to_try_work_as_printed(up: &Fauxlet) {
    let welcome = up.log();
    assert!(welcome.contains("2 nodes are ready"), "{welcome}");
    let address = format!("The dashboard and the API are at {} ", up.url());
    assert!(welcome.contains(&address), "{welcome}");
    let (_, lines) = welcome.split_once("Try, in another terminal:\n").unwrap();
    let (lines, _) = lines.split_once("\n\n").unwrap();
    assert!(lines.starts_with(&format!("  export FAUXLET_SERVER={}\n", up.url())));
    let mut shell = Command::new("sh");
    shell.args(["-ec", lines]).env_remove("FAUXLET_TOKEN");
    let printed = Output::of(shell).await.success();
    assert!(printed.ends_with("recovered\n"), "{printed}");
    let rollout = ["kubectl", "rollout", "status", "deployment/web"];
    up.cli(&rollout).await.success();
    let deployment = up.cli(&["kubectl", "describe", "deployment/web"]).await;
    assert!(deployment.success().contains("nvidia.com/gpu"));
}

async fn terminal_escapes_in_a_fault_are_shown_as_text(up: &Fauxlet) {
    let message = "\x1b[2J\u{9b}31m\u{202e}";
    let fault = json!({"kind": "sandbox-error", "pool": "gpu", "message": message});
    let id = up.inject(fault).await.to_string();
    for args in [&["faults", &id][..], &["faults", &id, "-o", "json"]] {
        let printed = up.cli(args).await.success();
        assert!(printed.contains(r"\u001b[2J\u009b31m\u202e"), "{printed:?}");
    }
}

async fn names_labels_and_plugin_errors_are_shown_as_text(up: &Fauxlet) {
    let fault =
        json!({"kind": "plugin-error", "pool": "gpu", "rpc": "Allocate", "message": MARKUP});
    let id = up.inject(fault).await;
    up.fault_reaches(id, "active").await;
    let container = json!({"resources": {"limits": {"nvidia.com/gpu": 1}}});
    let refused = json!({"spec": {"nodeName": "gpu-2"}, "container": container});
    let objects = Objects::new(up.client());
    objects.apply(pod("refused", refused)).await;
    objects.phase("refused", "Failed").await;
    up.heal(id).await;
    up.fault_reaches(id, "recovered").await;
    for args in [
        &["journal", "--node", "gpu-2"][..],
        &["nodes", "gpu-2", "-o", "json"],
        &["nodes", MARKUP],
        &["scale", MARKUP, "1"],
        &["fault", "reboot", "--selector", "zone=<img>\x1b[2J"],
    ] {
        let Output { stdout, stderr, .. } = up.cli(args).await;
        let printed = stdout + &stderr;
        assert!(printed.contains("<img"), "{args:?}: {printed:?}");
        let acts = printed.contains(['\x1b', '\u{9b}', '\u{202e}']);
        assert!(!acts, "{args:?}: {printed:?}");
    }
    let journal = up.cli(&["journal"]).await.success();
    assert!(journal.contains(MARKUP_SHOWN), "{journal}");
}
