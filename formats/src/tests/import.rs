use super::{assert_refused, fleet};
use crate::{Dump, Problems, Tree};

fn dump(text: &str) -> Result<Dump, Problems> {
    let mut dump = Dump::default();
    for document in Tree::parse_all(text.as_bytes())? {
        dump.add(&document)?;
    }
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
  draDrivers: [{count: 2, attributes: {serial: "8", driver: {version: 1.2.3}}, capacity: {memory: 80Gi}}]"#;
    let imported = dump(include_str!("real_node.yaml"))
        .unwrap()
        .pool_of(None)
        .unwrap();
    assert_eq!(imported.pool, fleet(wanted).unwrap().pools[0]);
    let notes = imported.notes.join("\n");
    for part in [
        "taint node.kubernetes.io/unschedulable",
        "Took nvidia.com/gpu",
        "alike: bus, links.",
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
