use super::{assert_refused, fleet};
use crate::{Dump, Problems};

fn dump(text: &str) -> Result<Dump, Problems> {
    let mut dump = Dump::default();
    dump.read(Ok(text.as_bytes()))?;
    Ok(dump)
}

#[test]
fn a_node_and_its_slices_become_a_pool() {
    let wanted = r#"pools:
- name: node
  capacity: {cpu: 48, memory: 64Gi, pods: 234, hugepages-2Mi: 1Gi, example.com/gone: 0}
  reserved: {cpu: 190m, memory: 2Gi}
  labels: {node-role.kubernetes.io/worker: "", nvidia.com/gpu.count: 4}
  taints: [{key: nvidia.com/gpu, value: true, effect: NoSchedule}]
  nodeInfo: {architecture: arm64, containerRuntimeVersion: "containerd://2.1.4", kernelVersion: 6.12.40, osImage: Amazon Linux 2023}
  kubelet: {version: 1.34.1}
  devicePlugins: [{resource: nvidia.com/gpu, count: 4}]
  draDrivers:
  - devices:
    - {name: gpu-0, attributes: {uuid: a, bus: 0, serial: "8", driver: {version: 1.2.3}}, capacity: {memory: 80Gi}}
    - {name: gpu-1, attributes: {uuid: b, bus: 1, serial: "8", driver: {version: 1.2.3}}, capacity: {memory: 80Gi}}"#;
    let mut imported = dump(include_str!("real_node.yaml"))
        .unwrap()
        .pool_of(None)
        .unwrap();
    imported.pool.name = "node".into();
    assert_eq!(imported.pool, fleet(wanted).unwrap().pools[0]);
    let notes = String::from_iter(imported.notes);
    for part in [
        "taint node.kubernetes.io/unschedulable",
        "Took nvidia.com/gpu",
        "attribute links",
    ] {
        assert!(notes.contains(part), "{notes}");
    }
}

#[test]
fn one_node_must_be_chosen() {
    let node = |name| format!("{{metadata: {{name: {name}}}, status: {{capacity: {{cpu: 1}}}}}}");
    let two = dump(&format!(
        "{{kind: NodeList, items: [{}, {}]}}",
        node("left"),
        node("right")
    ));
    let two = two.unwrap();
    let refusal = |dump: &Dump, name| dump.pool_of(name).err().unwrap();
    assert!(two.pool_of(Some("right")).is_ok());
    assert!(refusal(&two, None).contains("--node left"));
    assert!(refusal(&two, Some("rihgt")).contains("did you mean right?"));
    assert!(refusal(&dump("kind: Pod").unwrap(), None).contains("no Node"));
    assert_refused(
        dump("{kind: Node, metadata: {name: a}}").map(drop),
        "no status.capacity",
    );
}

#[test]
fn like_nodes_share_a_pool() {
    let node = |name, kind, zone, memory| {
        let labels = format!("{{node.kubernetes.io/instance-type: {kind}, zone: {zone}}}");
        format!(
            "- {{metadata: {{name: {name}, labels: {labels}}}, status: {{capacity: {{memory: {memory}Ki}}}}}}\n"
        )
    };
    let nodes = [
        ("n-10", "P5", "a", 9_000_000),
        ("n-9", "P5", "b", 9_000_016),
        ("n-8", "P5", "a", 9_000_000),
        ("n-11", "P5", "a", 5_000_000),
        ("x", "t3", "a", 9_000_000),
    ];
    let list =
        String::from_iter(nodes.map(|(name, kind, zone, memory)| node(name, kind, zone, memory)));
    let pools = dump(&format!("kind: NodeList\nitems:\n{list}"))
        .unwrap()
        .pools()
        .unwrap();
    let shown = pools.iter().map(|it| {
        format!(
            "{} {} {}",
            it.pool.name,
            it.pool.count,
            it.pool.labels["zone"].concat()
        )
    });
    assert_eq!(Vec::from_iter(shown), ["p5 3 ab", "p5-v2 1 a", "t3 1 a"]);
}

#[test]
fn aliases_cannot_multiply_a_long_list() {
    let big = format!("- &a {{kind: Pod, x: [{}]}}\n", "1,".repeat(50_000));
    assert_refused(
        dump(&format!("items:\n{big}{}", "- *a\n".repeat(100))).map(drop),
        "with its aliases expanded",
    );
}
