//! What is valid, and cannot be what its author meant.

use std::path::Path;

use serde_json::json;

use super::{assert_refused, fleet, rows};
use crate::{Fleet, Tree};

const SLIPS: &str = r#"
    pools: [{name: a, capacity: {memory: 16}}] => 1:38: pools[0].capacity.memory: with no unit, this is 16 bytes; write 16Gi or 16Mi
    pools: [{name: a, capacity: {memory: "524288"}}] => 524288 bytes
    pools: [{name: a, capacity: {ephemeral-storage: 100}}] => 100 bytes
    pools: [{name: a, capacity: {hugepages-2Mi: 512}}] => 512 bytes
    pools: [{name: a, capacity: {cpu: 64Gi}}] => cpu is counted in cores
    pools: [{name: a, reserved: {memory: 1.5}}] => 1.5 bytes
    pools: [{name: a, draDrivers: [{capacity: {memory: 80}}]}] => 80 bytes
    behaviors: [{usage: {memory: 200}}] => 200 bytes
    behaviors: [{match: {labels: " "}}] => would match every pod
    pools: [{name: a, kubelet: {featureGates: {SidecarContainer: true}}}] => did you mean SidecarContainers?
    pools: [{name: a, kubelet: {featureGates: {InPlaceResize: true}}}] => did you mean InPlacePodVerticalScaling?
    controlPlane: {featureGates: {DraExtendedResource: true}} => did you mean DRAExtendedResource?
    pools: [{name: a, nodeInfo: {architecture: x86_64}}] => write amd64
    pools: [{name: a, nodeInfo: {architecture: AArch64}}] => write arm64
    pools: [{name: a, nodeInfo: {architecture: adm64}}] => write amd64
    pools: [{name: a, nodeInfo: {operatingSystem: Linux}}] => write linux
    pools: [{name: a, nodeInfo: {operatingSystem: ubuntu}}] => write linux
    {kind: Cluster, apiVersion: kind.x-k8s.io/v1alpha4, name: a} => 1:8: kind: this is a "Cluster", and no fleet file
    controlPlane: {apiServer: {args: [--feature-gates=A=true,B=true]}} => args[0]: YAML ends this argument at the comma; put quotes around all of it, as "--feature-gates=A=true,B=true"
    controlPlane: {apiServer: {args: [--v=2, --feature-gates=A=true, B=true]}} => args[1]: YAML ends
    controlPlane: {controllerManager: {args: [--controllers=*,-ttl,-job]}} => args[0]: YAML ends
    pools: [{name: a, devicePlugins: [{command: [p, --ids=0,1]}]}] => command[1]: YAML ends
    pools: [{name: a, draDrivers: [{command: [p, --ids, a,b]}]}] => command[2]: YAML ends"#;

#[test]
fn a_slip_is_named() {
    for (text, wanted) in rows(SLIPS) {
        assert_refused(fleet(text), wanted);
    }
    let manifest = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {}}";
    assert_refused(fleet(manifest), "no fleet file");
}

#[test]
fn a_fleet_that_a_folder_has_stored_with_a_slip_still_starts() {
    for (text, _) in rows(SLIPS) {
        let stored = Tree::parse(text.as_bytes())
            .unwrap()
            .decode(|field| field.json());
        let read = Tree::from(&stored.unwrap()).decode(|it| Fleet::decode(it, Path::new("/")));
        assert_eq!(read.and_then(|fleet| fleet.check()), Ok(()), "{text}");
    }
}

#[test]
fn what_only_looks_like_a_slip_is_taken() {
    let texts = r#"
        pools: [{name: a, capacity: {memory: 17179869184, hugepages-1Gi: 0, cpu: 1k, a.com/b: 16}}]
        pools: [{name: a, capacity: {memory: 16Ki}, reserved: {memory: 16e0}}]
        behaviors: [{usage: {ephemeral-storage: 4096}, match: {labels: {}}}]
        pools: [{name: a, kubelet: {featureGates: {KubeletPodResources: true, NodeSwap: true, OfNextYear: true}}}]
        pools: [{name: a, nodeInfo: {architecture: ppc64, operatingSystem: freebsd}}, {name: b, nodeInfo: {architecture: wasm32-wasi}}]
        {apiVersion: v1, kind: Config, pools: []}
        {kind: Fleet, name: empty}
        controlPlane: {scheduler: {args: ["--feature-gates=A=true,B=true",--a=b,-v=4,--v,4]}}
        controlPlane: {scheduler: {binary: s, args: [--a=b, serve]}}
        pools: [{name: a, devicePlugins: [{command: [p,--a=b,serve]}, {command: [p, --a=b, serve, --n,1]}]}]"#;
    for text in texts.trim().lines() {
        assert_eq!(fleet(text.trim()).err(), None, "{text}");
    }
}

#[test]
fn taints_and_versions_are_taken_as_kubectl_has_them() {
    let read = fleet("pools: [{name: a, taints: [a.com/b=c:NoSchedule, 'd:NoExecute']}]").unwrap();
    let wanted = json!([
        {"key": "a.com/b", "value": "c", "effect": "NoSchedule"},
        {"key": "d", "value": "", "effect": "NoExecute"},
    ]);
    assert_eq!(json!(read.pools[0].taints), wanted);
    for version in ["v1.32.1-eks-5d632ec", "1.32.1-gke.1200000", "v1.32.1+k3s1"] {
        let read = fleet(format!("controlPlane: {{kubernetes: {version}}}")).unwrap();
        assert_eq!(json!(read.control_plane.kubernetes), "1.32.1");
    }
}

#[test]
fn a_near_miss_gets_a_hint() {
    let table = r#"
        taints: [a=b] => taints[0]: "a=b" has no effect; write it as key=value:NoSchedule
        taints: ["a=b:noSchedule"] => case matters: write NoSchedule
        taints: ["a b:NoSchedule"] => not a valid key
        taints: ["a=b=c:NoSchedule"] => not a valid label value
        kubelet: {version: 1.30.1-1.32.0} => not a Kubernetes version
        timing: {boot: 20s-40s} => write it with two dots, as 20s..40s
        timing: {boot: 1m to 2m} => as 1m..2m
        timing: {boot: 5-10s} => as 20s..40s
        timing: {boot: -5s} => is negative
        annotations: {path: .status.containerStatuses[0].ready} => put quotes around text that has brackets
        annotations: {path: .items[*].name, b: c} => put quotes around text that has brackets
        annotations: {path: .conditions[?(@.type=="Ready")].status} => put quotes around text that has brackets
        images: [.a[0], b] => put quotes around text that has brackets
        annotations: {path: ".a[0]" b} => check the indentation"#;
    for (fields, wanted) in rows(table) {
        assert_refused(fleet(format!("pools: [{{name: a, {fields}}}]")), wanted);
    }
}
