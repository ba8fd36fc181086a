//! Fleets in the background, found by name, on a machine like a Mac.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use anyhow::ensure;
use fauxlet_e2e::{
    Fauxlet, Objects, Output, Signal, command, eventually, repository_file, short_temp_dir,
};
use nix::sys::signal::kill;
use nix::unistd::Pid;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};

/// A user with a `TMPDIR` and a list of fleets of their own, who leaves no fleet running.
struct User(TempDir);

impl User {
    fn new() -> Self {
        let user = Self(short_temp_dir());
        fs::create_dir(user.0.path().join("tmp")).unwrap();
        user
    }

    fn command(&self, line: &str) -> std::process::Command {
        let mut command = command(&Vec::from_iter(line.split(' ')));
        command
            .current_dir(self.0.path())
            .env("XDG_STATE_HOME", self.0.path());
        command.env("TMPDIR", self.0.path().join("tmp"));
        command
    }

    async fn types(&self, line: &str) -> Output {
        Output::of(self.command(line)).await
    }

    async fn list(&self) -> Vec<Value> {
        let listed: Value = self.types("list -o json").await.success().parse().unwrap();
        listed["items"].as_array().unwrap().clone()
    }

    async fn kills(&self, name: &str) {
        let fleet = async || {
            self.list()
                .await
                .into_iter()
                .find(|it| it["name"] == name)
                .unwrap()
        };
        kill(
            Pid::from_raw(fleet().await["pid"].as_i64().unwrap() as i32),
            Signal::SIGKILL,
        )
        .unwrap();
        eventually("the fleet to be dead", || async {
            ensure!(fleet().await["state"] == "dead");
            Ok(())
        })
        .await;
    }

    async fn has_left_nothing(&self) {
        assert_eq!(self.list().await, [] as [Value; 0]);
        for folder in ["tmp", "fauxlet"] {
            let left = fs::read_dir(self.0.path().join(folder)).unwrap().next();
            assert!(left.is_none(), "{left:?}");
        }
        // What a fleet starts inherits its environment.
        let mark = format!("XDG_STATE_HOME={}", self.0.path().display());
        eventually("its processes to end", || async {
            for process in fs::read_dir("/proc")?.flatten() {
                let environment = fs::read(process.path().join("environ")).unwrap_or_default();
                ensure!(
                    !String::from_utf8_lossy(&environment).contains(&mark),
                    "{process:?}"
                );
            }
            Ok(())
        })
        .await;
    }
}

impl Drop for User {
    fn drop(&mut self) {
        let _ = self.command("down --all").output();
    }
}

#[tokio::test]
async fn two_fleets_are_found_by_name_and_leave_nothing_though_one_is_killed() {
    let user = User::new();
    let starts = [
        "up --detach --name a --nodes 1",
        "up --detach --name b --nodes 2",
    ];
    for start in futures::future::join_all(starts.map(|it| user.types(it))).await {
        start.success();
    }
    let twin = user.types(starts[0]).await;
    assert!(
        twin.code == Some(3) && twin.stderr.contains("fauxlet down --name a"),
        "{twin:?}"
    );
    assert_eq!(
        user.types("up --detach --name c -f absent.yaml").await.code,
        Some(2)
    );
    let listed = user.list().await;
    let states = Vec::from_iter(listed.iter().map(|it| json!([it["name"], it["state"]])));
    assert_eq!(json!(states), json!([["a", "running"], ["b", "running"]]));

    user.types("fault reboot --name b node-1 --for 100ms --wait")
        .await
        .success();
    assert!(
        user.types("faults --name b")
            .await
            .success()
            .contains("reboot")
    );
    assert!(
        !user
            .types("faults --name a")
            .await
            .success()
            .contains("reboot")
    );
    let dir = listed[1]["dir"].as_str().unwrap();
    for line in [
        "kubectl --name b get nodes -o name",
        &format!("kubectl get nodes -o name --dir {dir}"),
        &format!("--dir {dir} nodes -o name"),
    ] {
        assert_eq!(
            user.types(line).await.success(),
            "node/node-0\nnode/node-1\n",
            "{line}"
        );
    }
    let kubeconfig = user.types("kubeconfig --name b").await.success();
    assert_eq!(
        kubeconfig.trim(),
        fs::read_to_string(Path::new(dir).join("kubeconfig"))
            .unwrap()
            .trim()
    );
    assert_eq!(user.types("nodes --name c").await.code, Some(3));

    user.kills("a").await;
    for name in ["a", "b"] {
        user.types(&format!("down --name {name}")).await.success();
    }
    user.has_left_nothing().await;
}

#[tokio::test]
async fn down_removes_the_nodes_of_a_killed_run() {
    let plane = Fauxlet::up("{name: plane, pools: [{name: unused, count: 0}]}").await;
    let (user, objects) = (User::new(), Objects::new(plane.client()));
    let run = format!(
        "run --detach --name joined --nodes 2 --kubeconfig {} --kubelet-api 127.0.0.1:0 --kubelet-api-advertise host.docker.internal:4711",
        plane.kubeconfig().display()
    );
    user.types(&run).await.success();
    let status = &objects.get("node", "node-1").await["status"];
    assert_eq!(status["addresses"][0]["address"], "host.docker.internal");
    assert_eq!(status["daemonEndpoints"]["kubeletEndpoint"]["Port"], 4711);
    user.kills("joined").await;
    user.types("down --name joined").await.success();
    assert!(objects.list("node").await.is_empty());
    user.has_left_nothing().await;
}

#[tokio::test]
async fn the_demo_passes_in_a_long_folder_with_no_file_events() {
    let home = short_temp_dir();
    let long = home
        .path()
        .join("x".repeat(89 - home.path().as_os_str().len()));
    fs::create_dir(&long).unwrap();
    let mut test = command(&["test", "-o", "json"]);
    test.arg(repository_file("scenarios/demo.yaml"));
    test.env("TMPDIR", &long).env("FAUXLET_FILE_EVENTS", "off");
    let results: Value = Output::of(test).await.success().parse().unwrap();
    assert_eq!(results["cases"][0]["verdict"], "passed", "{results}");
    assert!(fs::read_dir(&long).unwrap().next().is_none());
}

#[tokio::test]
async fn nodes_selects_formats_and_watches() {
    let fleet = Fauxlet::up("pools: [{name: a, labels: {tier: gold}}, {name: b}]").await;
    assert_eq!(
        fleet
            .cli(&["nodes", "-l", "tier!=gold", "-o", "name"])
            .await
            .success(),
        "node/b-0\n"
    );
    assert!(
        fleet
            .cli(&["nodes", "a-0", "-o", "yaml"])
            .await
            .success()
            .contains("\nname: a-0\n")
    );
    assert_eq!(fleet.cli(&["nodes", "-l", "a b"]).await.code, Some(2));
    let mut watch = tokio::process::Command::from(fleet.command(&[
        "nodes",
        "-w",
        "-l",
        "tier=gold",
        "-o",
        "wide",
    ]));
    let mut watch = watch
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(watch.stdout.take().unwrap()).lines();
    for start in ["NAME", "a-0"] {
        assert!(lines.next_line().await.unwrap().unwrap().starts_with(start));
    }
    fleet
        .inject(json!({"kind": "kubelet-stop", "percent": 100}))
        .await;
    while let Some(line) = lines.next_line().await.unwrap() {
        assert!(line.starts_with("a-0"), "{line}");
        if line.contains("kubelet-stopped") {
            return;
        }
    }
    panic!("the watch has ended");
}

#[tokio::test]
async fn validate_takes_files_a_folder_and_standard_input() {
    let user = User::new();
    let path = |name: &str| user.0.path().join("tmp").join(name);
    for (name, text) in [
        ("bad.yaml", "pools: [{nmae: a}]"),
        ("good.yaml", "pools: [{name: a}]"),
        ("pod.yaml", "kind: Pod"),
    ] {
        fs::write(path(name), text).unwrap();
    }
    for line in ["validate tmp", "validate tmp/bad.yaml tmp/good.yaml"] {
        let output = user.types(line).await;
        assert_eq!(
            (output.code, &*output.stdout),
            (Some(2), "tmp/good.yaml: valid\n")
        );
        assert!(output.stderr.contains("tmp/bad.yaml:1"), "{output:?}");
    }
    let mut piped = user.command("validate -");
    piped.stdin(fs::File::open(path("good.yaml")).unwrap());
    let fleet: Value = Output::of(piped).await.success().parse().unwrap();
    assert_eq!(fleet["pools"][0]["name"], "a");
}
