//! The static CPU policy on two NUMA nodes, which no recording can show.

use fauxlet_formats::{CpuManagerPolicy, DevicePlugin, Plugin, Quantity, TopologyPolicy};
use serde_json::json;

use crate::sim::bench::{Bench, pod_with};
use crate::sim::plugins::GPU;
use crate::{ListedDevice, PluginEvent};

/// CPUs 0 to 3 and 4 to 7, of which 0 is reserved. Its one GPU is on the second NUMA node.
fn machine(policy: TopologyPolicy) -> Bench {
    let mut bench = Bench::of(|pool| {
        pool.capacity.insert("cpu".into(), Quantity::from_units(8));
        pool.reserved.insert("cpu".into(), "500m".parse().unwrap());
        pool.device_plugins.push(Plugin::built_in(DevicePlugin {
            numa_nodes: 2,
            ..DevicePlugin::default()
        }));
        (
            pool.kubelet.cpu_manager_policy,
            pool.kubelet.topology_policy,
        ) = (CpuManagerPolicy::Static, policy);
    });
    let gpu = ListedDevice {
        id: "a".into(),
        healthy: true,
        numa_nodes: vec![1],
    };
    bench.plug([PluginEvent::Devices {
        resource: GPU.into(),
        devices: vec![gpu],
    }]);
    bench
}

/// The CPUs of a pod, or the reason why it was rejected.
fn admit(bench: &mut Bench, name: &str, cpus: u32, gpus: u32) -> Result<Vec<i64>, String> {
    let amounts = json!({"cpu": cpus.to_string(), "memory": "1Gi", GPU: gpus.to_string()});
    bench.apply(
        name,
        pod_with(json!({"resources": {"requests": amounts, "limits": amounts}})),
    );
    bench
        .status(name)
        .reason
        .map_or(Ok(cpus_of(bench, name)), Err)
}

fn cpus_of(bench: &Bench, name: &str) -> Vec<i64> {
    let own = bench
        .model
        .pod_resources(true)
        .into_iter()
        .filter(|it| it.name == name);
    own.flat_map(|it| it.containers[0].cpu_ids.clone())
        .collect()
}

#[test]
fn cpus_follow_the_gpu_and_outlast_a_resume() {
    let mut bench = machine(TopologyPolicy::SingleNumaNode);
    assert_eq!(admit(&mut bench, "a", 2, 1), Ok(vec![4, 5]));
    assert_eq!(
        admit(&mut bench, "b", 4, 0),
        Err("TopologyAffinityError".into())
    );
    assert_eq!(admit(&mut bench, "c", 2, 0), Ok(vec![1, 2]));
    assert_eq!(admit(&mut bench, "d", 2, 0), Ok(vec![6, 7]));
    bench.delete("c", 0);
    bench.resume([]);
    assert_eq!(cpus_of(&bench, "d"), [6, 7]);
}

#[test]
fn without_a_policy_whole_numa_nodes_go_first() {
    let mut bench = machine(TopologyPolicy::None);
    assert_eq!(admit(&mut bench, "a", 5, 0), Ok(vec![1, 4, 5, 6, 7]));
}
