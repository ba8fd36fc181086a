//! The examples of the README and the manual, as they are printed there.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use fauxlet_e2e::{Fauxlet, Output, binary, command, repository_file, short_temp_dir};
use serde_json::Value;

/// The blocks of one language on a page.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(repository_file(page)).unwrap();
    let opening = format!("```{language}\n");
    let body = |rest: &str| rest.split("```").next().unwrap().to_owned();
    text.split(&opening).skip(1).map(body).collect()
}

fn pages() -> Vec<String> {
    let names = fs::read_dir(repository_file("docs")).unwrap();
    let names = names.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let mut pages: Vec<_> = names.filter(|name| name.ends_with(".md")).collect();
    pages.sort();
    pages.push("README.md".to_owned());
    pages
}

fn has_key(example: &str, key: &str) -> bool {
    example
        .lines()
        .any(|line| line.starts_with(&format!("{key}:")))
}

/// A shell that finds `fauxlet` on its `PATH`.
fn shell(script: &str) -> Command {
    let path = std::env::var_os("PATH").unwrap();
    let own = binary("fauxlet").parent().map(PathBuf::from);
    let path = std::env::join_paths(own.into_iter().chain(std::env::split_paths(&path)));
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).env("PATH", path.unwrap());
    shell
        .env("KUBECONFIG", "/dev/null")
        .env_remove("FAUXLET_TOKEN");
    shell
}

/// A scenario that applies `workload.yaml` finds it in the next block.
#[tokio::test]
async fn every_scenario_passes() {
    let mut count = 0;
    for page in pages() {
        let examples = blocks(&page, "yaml");
        for (index, example) in examples.iter().enumerate() {
            // `explore::` runs that one, with its operator.
            if !has_key(example, "steps")
                || !has_key(example, "fleet")
                || example.contains("operator")
            {
                continue;
            }
            let home = short_temp_dir();
            fs::write(home.path().join("example.yaml"), example).unwrap();
            if example.contains("workload.yaml") {
                fs::write(home.path().join("workload.yaml"), &examples[index + 1]).unwrap();
            }
            let mut test = command(&["test", "."]);
            test.current_dir(&home);
            let printed = Output::of(test).await.success();
            assert!(
                printed.contains("passed, 0 failed, 0 skipped"),
                "{page}: {printed}"
            );
            count += 1;
        }
    }
    assert!(count >= 3, "only {count} scenarios were found");
}

/// One that names a program of the reader's is only checked.
#[tokio::test]
async fn every_fleet_is_valid_and_starts() {
    let cluster = Fauxlet::up("pools: []").await;
    let home = short_temp_dir();
    let file = home.path().join("fleet.yaml");
    let mut started = 0;
    for example in pages().iter().flat_map(|page| blocks(page, "yaml")) {
        let keys = ["pools", "adopt", "behaviors", "controlPlane"];
        if !keys.iter().any(|key| has_key(&example, key)) {
            continue;
        }
        fs::write(&file, &example).unwrap();
        let validate = command(&["validate", file.to_str().unwrap()]);
        let fleet: Value = serde_json::from_str(&Output::of(validate).await.success()).unwrap();
        if has_key(&example, "pools") && !example.contains("command:") {
            let pools = fleet["pools"].as_array().unwrap().iter();
            let count: u64 = pools.map(|pool| pool["count"].as_u64().unwrap()).sum();
            let running = Fauxlet::run(&cluster.kubeconfig(), &example).await;
            let nodes = running.get("/v1/nodes").await.json;
            assert_eq!(
                nodes["items"].as_array().unwrap().len() as u64,
                count,
                "{example}"
            );
            started += 1;
        }
    }
    assert!(started >= 3, "only {started} fleets were started");
}

/// The guide's first block of commands starts the fleet, which the test does on a free port.
#[tokio::test]
async fn the_guide_to_faults_over_http_works() {
    let page = "docs/http-faults.md";
    let up = Fauxlet::up(&blocks(page, "yaml")[0]).await;
    let script = blocks(page, "sh")[1..].concat();
    let mut shell = shell(&script.replace("localhost:10280", up.address()));
    shell.env("FAUXLET_SERVER", up.url());
    let printed = Output::of(shell).await.success();
    for part in [
        "successfully rolled out",
        "\"recovered\"",
        "fault-recovered",
    ] {
        assert!(printed.contains(part), "{printed}");
    }
}

#[tokio::test]
async fn a_pool_from_a_node_gives_the_same_node() {
    let fleet = r#"pools:
- name: real
  capacity: {cpu: 48, memory: 196000000Ki, hugepages-2Mi: 1Gi}
  reserved: {cpu: 190m, memory: 3Gi}
  labels: {zone: "1.30", spot: "no", empty: ""}
  taints: [{key: gpu, effect: NoSchedule}]
  nodeInfo: {architecture: arm64, kernelVersion: "5.10", containerRuntimeVersion: "cri-o://1.33.0"}
  kubelet: {version: 1.33.2}
  devicePlugins: [{resource: amd.com/gpu, count: 4}]
  draDrivers: [{count: 130, attributes: {serial: "8", mig: true, driver: {version: 1.2.3}}, capacity: {memory: 80Gi}}]"#;
    let up = Fauxlet::up(fleet).await;
    let script = "fauxlet kubectl get nodes,resourceslices -o yaml | fauxlet pool --name real | fauxlet validate /dev/stdin";
    let mut shell = shell(script);
    shell.env("FAUXLET_SERVER", up.url());
    let copy: Value = serde_json::from_str(&Output::of(shell).await.success()).unwrap();
    assert_eq!(copy["pools"][0], up.get("/v1/pools/real").await.json);
}

#[tokio::test]
async fn bash_completes_a_kind_of_fault() {
    let script = r#"source <(fauxlet completions bash)
COMP_WORDS=(fauxlet fault reb) COMP_CWORD=2
_fauxlet fauxlet reb fault
echo "${COMPREPLY[@]}""#;
    let mut shell = shell(r#"bash -c "$SCRIPT""#);
    shell.env("SCRIPT", script);
    assert_eq!(Output::of(shell).await.success(), "reboot\n");
}
