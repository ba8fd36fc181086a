//! `kubectl logs`, and the commands that are refused.

use std::process::Stdio;

use fauxlet_e2e::{Fauxlet, Objects, PATIENCE};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use super::{assert_refused, kubectl, pod_on};

const FLEET: &str = "
pools:
- name: gpu
  count: 2
  devicePlugins: [{resource: nvidia.com/gpu, count: 1, startsFirst: true}]
";

/// A `kubectl logs -f` that is running.
struct Follower {
    lines: Lines<BufReader<ChildStdout>>,
    _process: Child,
}

impl Follower {
    fn of(fauxlet: &Fauxlet, pod: &str) -> Self {
        let mut command = Command::from(fauxlet.command(&["kubectl", "logs", "-f", pod]));
        let command = command.stdout(Stdio::piped()).kill_on_drop(true);
        let mut process = command.spawn().unwrap();
        Self {
            lines: BufReader::new(process.stdout.take().unwrap()).lines(),
            _process: process,
        }
    }

    async fn next(&mut self) -> Option<String> {
        let line = tokio::time::timeout(PATIENCE, self.lines.next_line()).await;
        line.expect("a line or the end").unwrap()
    }
}

#[tokio::test]
async fn kubectl_shows_what_a_container_got_and_did() {
    let fauxlet = Fauxlet::up(FLEET).await;
    let objects = Objects::new(fauxlet.client());
    tokio::join!(
        a_gpu_shows_before_and_after_a_reboot(&fauxlet, &objects),
        followers_get_each_line_until_the_end(&fauxlet, &objects),
    );
}

async fn a_gpu_shows_before_and_after_a_reboot(fauxlet: &Fauxlet, objects: &Objects) {
    let container = json!({
        "command": ["sh", "-c", "echo training on $NVIDIA_VISIBLE_DEVICES; sleep infinity"],
        "resources": {"limits": {"nvidia.com/gpu": 1}},
    });
    objects
        .apply(pod_on("gpu-0", "train", "{}", container))
        .await;
    objects.phase("train", "Running").await;
    let report = fauxlet.get("/v1/nodes/gpu-0").await.expect(200);
    let gpu = report["devices"][0]["id"].as_str().unwrap();
    let log = |restarts: u32| {
        format!(
            "[fauxlet] started on gpu-0, restart count {restarts}\n\
             [fauxlet] device {gpu} of nvidia.com/gpu\n\
             [fauxlet] env NVIDIA_VISIBLE_DEVICES={gpu}\n\
             training on {gpu}\n"
        )
    };
    assert_eq!(kubectl(fauxlet, "logs train").await.success(), log(0));
    let previous = kubectl(fauxlet, "logs train --previous").await;
    assert_refused(previous, "previous terminated container");
    for (args, verb) in [
        ("exec train -- ls", "exec"),
        ("attach train", "attach"),
        ("port-forward train :80", "port-forward"),
    ] {
        let why = format!("{verb} does not work on a fauxlet node");
        assert_refused(kubectl(fauxlet, args).await, &why);
    }

    let reboot = json!({"kind": "reboot", "nodes": ["gpu-0"], "for": "1h"});
    let reboot = fauxlet.inject(reboot).await;
    fauxlet.fault_reaches(reboot, "active").await;
    assert_refused(kubectl(fauxlet, "logs train").await, "gpu-0 is off");
    fauxlet.heal(reboot).await;
    objects
        .until("pod", "train", |pod| {
            pod["status"]["containerStatuses"][0]["restartCount"] == 1
        })
        .await;
    assert_eq!(kubectl(fauxlet, "logs train").await.success(), log(1));
    assert_eq!(
        kubectl(fauxlet, "logs train --previous").await.success(),
        log(0) + "[fauxlet] exited with code 255 (Unknown)\n"
    );

    let last = kubectl(fauxlet, "logs train --tail 1 --timestamps").await;
    let last = last.success();
    let (time, line) = last.split_once(' ').unwrap();
    assert_eq!(line, format!("training on {gpu}\n"));
    let pod = objects.get("pod", "train").await;
    let started = &pod["status"]["containerStatuses"][0]["state"]["running"]["startedAt"];
    let (second, fraction) = time.split_once('.').unwrap();
    assert_eq!(
        (json!(format!("{second}Z")), fraction.len()),
        (started.clone(), 10)
    );
    let cut = kubectl(fauxlet, "logs train --limit-bytes 4").await;
    assert_eq!(cut.success(), "[fau");
    let none = kubectl(fauxlet, "logs train --since-time 2200-01-01T00:00:00Z").await;
    assert_eq!(none.success(), "");
}

async fn followers_get_each_line_until_the_end(fauxlet: &Fauxlet, objects: &Objects) {
    let script = "sleep 3; echo later; sleep 3600; echo never";
    let container = json!({"command": ["sh", "-c", script]});
    let pod = pod_on("gpu-1", "talk", "{stopExitCode: 143}", container);
    objects.apply(pod).await;
    objects.phase("talk", "Running").await;
    let follow = async || {
        let mut follower = Follower::of(fauxlet, "talk");
        assert!(follower.next().await.unwrap().contains("started on gpu-1"));
        assert_eq!(follower.next().await.unwrap(), "later");
        follower
    };

    let mut follower = follow().await;
    let partition = json!({"kind": "partition", "nodes": ["gpu-1"]});
    let partition = fauxlet.inject(partition).await;
    assert_eq!(follower.next().await, None);
    assert_refused(kubectl(fauxlet, "logs talk").await, "gpu-1 is cut off");
    fauxlet.heal(partition).await;
    fauxlet.fault_reaches(partition, "recovered").await;

    let mut follower = follow().await;
    objects.delete("pod", "talk").await;
    let exit = "[fauxlet] exited with code 143 (Error)";
    assert_eq!(follower.next().await.unwrap(), exit);
    assert_eq!(follower.next().await, None);
}
