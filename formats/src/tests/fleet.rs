use std::fs;
use std::time::Duration;

use serde_json::{Value, json};

use super::{EVERY_FIELD, assert_refused, fleet, request, rows};
use crate::{Attribute, Fleet, PluginSource, Pool, Tree};

/// A fleet of one pool, which has a name and these `fields`.
fn with_pool(fields: &str) -> String {
    format!("pools: [{{name: a, {fields}}}]")
}

/// The paths of the scalars of `written` that `printed` lacks or has otherwise.
fn differences(written: &Value, printed: &Value, path: String) -> Vec<String> {
    match written {
        Value::Object(map) => map
            .iter()
            .flat_map(|(key, value)| differences(value, &printed[key], format!("{path}.{key}")))
            .collect(),
        Value::Array(list) => list
            .iter()
            .enumerate()
            .flat_map(|(at, value)| differences(value, &printed[at], path.clone()))
            .collect(),
        _ if written == printed => Vec::new(),
        _ => vec![format!("{path}={printed}")],
    }
}

#[test]
fn every_field_is_kept_and_reads_back() {
    let read = fleet(EVERY_FIELD).unwrap();
    let printed = serde_json::to_value(&read).unwrap();
    let written = Tree::parse(EVERY_FIELD.as_bytes())
        .unwrap()
        .decode(|field| field.json())
        .unwrap();
    let mut changed = differences(&written, &printed, String::new());
    changed.sort();
    let normalized = [
        r#".behaviors.match.labels.app=null"#,
        r#".behaviors.runFor="5m0s..10m0s""#,
        r#".controlPlane.scheduler.binary="/files/my-scheduler""#,
        r#".controlPlane.scheduler.config="/files/../scheduler.yaml""#,
        r#".pools.capacity.cpu="64""#,
        r#".pools.capacity.example.com/dongle="4""#,
        r#".pools.devicePlugins.command="/files/bin/plugin""#,
        r#".pools.kubelet.leaseInterval="1m0s""#,
        r#".pools.kubelet.shutdownGracePeriod="1m0s""#,
        r#".pools.kubelet.version="1.30""#,
        r#".pools.nodeInfo.kernelVersion="5.10""#,
        r#".pools.taints.value="1.30""#,
    ];
    assert_eq!(changed, normalized);
    assert_eq!(printed["behaviors"][0]["match"]["labels"], "app=train");
    assert_eq!(fleet(printed.to_string()), Ok(read));
}

#[test]
fn a_file_and_flags_have_the_same_defaults() {
    assert_eq!(fleet("{}"), Ok(Fleet::default()));
    assert_eq!(
        fleet("pools: [{name: n, count: null}]").unwrap().pools,
        [Pool::named("n")]
    );
    let text = "pools: [{name: node, count: 3, devicePlugins: [{count: 8}], draDrivers: [{count: 2, \
         attributes: {model: LATEST-GPU-MODEL, driverVersion: {version: 1.0.0}}, capacity: {memory: 80Gi}}]}]";
    assert_eq!(fleet(text), Ok(Fleet::from_counts(3, 8, 2)));
}

#[test]
fn attributes_get_their_types() {
    let text = with_pool(
        "draDrivers: [{attributes: {a: 8, b: '8', c: 1.30, d: 007, e: no, f: false, g: {int: '3'}}}]",
    );
    let read = fleet(text).unwrap();
    let attributes = &read.pools[0].dra_drivers[0].settings().unwrap().attributes;
    assert_eq!(
        json!(attributes),
        json!({"a": 8, "b": "8", "c": "1.30", "d": "007", "e": "no", "f": false, "g": 3})
    );
    assert_eq!(attributes["c"], Attribute::String("1.30".to_owned()));
}

#[test]
fn every_mistake_is_reported_at_once_in_order() {
    let text = "\
pools:
- Name: gpu
  count: -1
  capacity: {memory: 16GB, cpu: 1, cpu: 2}
  labels: {example.com/zone: [a, b c]}
- name: cpu
  timing: {boot: 30}
  taints: [{key: a b, effect: Noschedule}]
behaviours: []
";
    let wanted = r#"f.yaml:2:3: pools[0].Name: unknown field; case matters: write name
f.yaml:2:3: pools[0].name: is required
f.yaml:3:10: pools[0].count: expected a whole number from 0 to 100000, found "-1"
f.yaml:4:22: pools[0].capacity.memory: "16GB" is not a quantity; write 16Gi for powers of 1024, or 16G for powers of 1000
f.yaml:4:36: pools[0].capacity.cpu: this key is also on line 4; keep one of the two
f.yaml:5:34: pools[0].labels["example.com/zone"][1]: "b c" is not a valid label value; use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end
f.yaml:7:18: pools[1].timing.boot: "30" has no unit; write 30s for seconds
f.yaml:8:18: pools[1].taints[0].key: "a b" is not a valid key; use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end
f.yaml:8:31: pools[1].taints[0].effect: unknown value "Noschedule"; case matters: write NoSchedule
f.yaml:9:1: behaviours: unknown field; did you mean behaviors?"#;
    assert_eq!(
        fleet(text)
            .unwrap_err()
            .in_file("f.yaml".as_ref())
            .to_string(),
        wanted
    );
}

#[test]
fn a_bad_pool_is_refused() {
    let table = r#"
        count: 1.5 => count: expected a whole number
        count: 010 => leave out the leading zero
        count: 100001 => from 0 to 100000
        device_plugins: [] => did you mean devicePlugins?
        capacity: {Memory: 1Gi} => case matters: write memory
        capacity: {gpu: 8} => needs a domain
        capacity: {memory: 512m} => write 512Mi
        capacity: {cpu: -1} => is negative
        capacity: {pods: 1.5} => expected a whole number
        capacity: {a.com/b: 500m} => expected a whole number
        capacity: {hugepages-2MB: 1Gi} => write 2Mi
        reserved: {cpu: 33} => 33 is more than the capacity of 32
        reserved: {a.com/b: 1} => more than the capacity of 0
        capacity: {cpu: many}, reserved: {cpu: 40} => capacity.cpu: "many" is not a quantity
        labels: {a: []} => the list is empty
        labels: {a: } => labels.a: expected text, found no value
        labels: {a=b} => with a space after the colon
        labels: {A.com/b: c} => lower-case domain
        labels: {fauxlet.dev/fleet: b} => sets this label itself
        taints: [{key: a}] => taints[0].effect: is required
        taints: [{key: a, effect: NoExecute}, {key: a, value: b, effect: NoExecute}] => taints[1]: an earlier taint
        nodeInfo: {architecture: x86 64} => not a valid label value
        internalIP: 10.0.0.1 => expected true or false
        transport: tcp => use auto, unix or memory
        kubelet: {version: 2.0} => not a Kubernetes version
        kubelet: {quirks: {sidecar: true}} => unknown quirk; did you mean sidecars?
        kubelet: {featureGates: {"A,B": true}} => not a feature gate
        kubelet: {timeScale: 0} => a number from 0.001
        kubelet: {timeScale: NaN} => a number from 0.001
        kubelet: {leaseInterval: 0s} => a duration from 100ms to 1h0m0s
        kubelet: {maxContainerRestartPeriod: 6m} => a duration from 1s to 5m0s
        kubelet: {shutdownGracePeriodCriticalPods: 31s} => cannot be above 30s
        kubelet: {allowedUnsafeSysctls: ["a*b"]} => not a sysctl
        devicePlugins: {resource: a.com/b} => expected a list
        devicePlugins: [{resource: gpu}] => not an extended resource
        devicePlugins: [{resource: kubernetes.io/gpu}] => not an extended resource
        devicePlugins: [{count: 10001}] => from 0 to 10000
        devicePlugins: [{}, {resource: nvidia.com/gpu}] => devicePlugins[1].resource: an earlier plugin
        devicePlugins: [{}], capacity: {nvidia.com/gpu: 8} => in the pool's capacity too
        devicePlugins: [{command: [a], count: 1}] => count: is only for a built-in plugin
        devicePlugins: [{env: {A: b}}] => env: is only for a plugin that has a command
        devicePlugins: [{command: []}] => names no program
        devicePlugins: [{command: ./a --flag}] => expected a list
        devicePlugins: [{command: [~/a]}] => no shell expands ~
        devicePlugins: [{command: [a, "\0"]}] => NUL
        draDrivers: [{name: GPU.com}] => not a valid name
        draDrivers: [{}, {}] => an earlier driver
        draDrivers: [{attributes: {product-name: a}}] => not a valid name
        draDrivers: [{attributes: {a: {version: 1.02.3}}}] => not a semantic version
        draDrivers: [{attributes: {a: [b]}}] => expected text, a whole number"#;
    for (fields, wanted) in rows(table) {
        assert_refused(fleet(with_pool(fields)), wanted);
    }
}

#[test]
fn a_bad_fleet_is_refused() {
    let table = "
        name: My Fleet => name: \"My Fleet\" is not a valid name
        pools: [{name: a}, {name: a}] => pools[1].name: pools[0] is named \"a\" too
        pools: [{name: a, count: 60000}, {name: b, count: 60000}] => 120000 nodes in all
        pools: [{name: a, count: 1001, draDrivers: [{count: 10000}]}] => 10010000 devices in all
        pools: [{name: a, draDrivers: [{}]}, {name: b, draDrivers: [{extendedResource: a.com/b}]}] => they share a DeviceClass
        controlPlane: {kubernetes: 1.17} => 1.17 is too old
        pools: [{name: a, kubelet: {version: 1.3}}] => if you mean 1.30
        controlPlane: {apiserver: {}} => case matters: write apiServer
        controlPlane: {etcd: {config: a}} => only the scheduler";
    for (text, wanted) in rows(table) {
        assert_refused(fleet(text), wanted);
    }
    assert_refused(
        fleet(format!("pools: [{{name: {}}}]", "a".repeat(58))),
        "at most 57",
    );
    assert_refused(
        fleet(format!("pools: [{}]", "{},".repeat(1001))),
        "the limit is 1000",
    );
    let attributes: String = (0..31).map(|index| format!("a{index}: 1,")).collect();
    assert_refused(
        fleet(with_pool(&format!(
            "draDrivers: [{{attributes: {{{attributes}}}}}]"
        ))),
        "the limit is 30",
    );
}

#[test]
fn a_short_shutdown_leaves_ordinary_pods_most_of_its_time() {
    let pool = fleet(with_pool("kubelet: {shutdownGracePeriod: 6s}"))
        .unwrap()
        .pools
        .remove(0);
    assert_eq!(
        pool.kubelet.shutdown_grace_period_critical_pods,
        Duration::from_secs(2)
    );
}

#[test]
fn a_request_names_its_pool_and_no_command() {
    assert_eq!(request("a", b"{}"), Ok(Pool::named("a")));
    assert_eq!(
        request("a", br#"{"name":"a","count":3.0}"#).unwrap().count,
        3
    );
    assert_refused(request("a", b"{name: b}"), "name: differs from \"a\"");
    assert_refused(request("../a", b"{}"), "name: \"../a\" is not a valid name");
    for list in ["devicePlugins", "draDrivers"] {
        let body = format!("{list}: [{{<<: {{command: [a]}}}}]");
        assert_refused(
            request("a", body.as_bytes()),
            "[0].command: commands are never taken over HTTP",
        );
    }
}

#[test]
fn a_fleet_from_flags_is_held_to_the_same_limits() {
    assert_eq!(Fleet::from_counts(100_000, 8, 8).check(), Ok(()));
    assert_refused(
        Fleet::from_counts(1, 10_001, 0).check(),
        "pools[0].devicePlugins[0].count: expected",
    );
}

#[test]
fn programs_are_found_from_the_files_folder() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("mes données");
    let path = folder.join("fleet.yaml");
    assert_refused(Fleet::load(&path), "fleet.yaml: cannot read the file");
    fs::create_dir(&folder).unwrap();
    fs::write(
        &path,
        with_pool("devicePlugins: [{command: [./a]}, {command: [a]}, {command: ['{root}/a']}]"),
    )
    .unwrap();
    let plugins = Fleet::load(&path).unwrap().pools.remove(0).device_plugins;
    let programs = plugins
        .into_iter()
        .filter_map(|plugin| match plugin.source {
            PluginSource::Command(command) => command.command.into_iter().next(),
            PluginSource::BuiltIn(_) => None,
        });
    assert_eq!(
        programs.collect::<Vec<_>>(),
        [folder.join("a").to_str().unwrap(), "a", "{root}/a"]
    );
}

#[test]
fn a_request_must_give_each_value_its_json_type() {
    let cases = [
        (
            json!({"count": "5"}),
            Some("count: must be a JSON integer; remove its quotes"),
        ),
        (
            json!({"labels": {"a": [1]}}),
            Some("labels.a[0]: must be a JSON string; put it in quotes"),
        ),
        (
            json!({"count": null, "labels": {"a": "b"}, "capacity": {"cpu": 0.5}}),
            None,
        ),
        (
            json!({"draDrivers": [{"attributes": {"a": {"version": "1.2.3"}, "b": {"bool": true}}}]}),
            None,
        ),
        (
            json!({"draDrivers": [{"attributes": {"a": {"int": "3"}}}]}),
            Some("draDrivers[0].attributes.a.int: must be a JSON integer; remove its quotes"),
        ),
    ];
    for (body, expected) in cases {
        let problems = Pool::of_request("a", &Tree::from(&body)).err();
        assert_eq!(problems.map(|it| it.to_string()).as_deref(), expected);
    }
}

#[test]
fn a_pool_as_it_prints_is_a_valid_request() {
    let mut pool = fleet(EVERY_FIELD).unwrap().pools.remove(0);
    pool.device_plugins.retain(|it| it.settings().is_some());
    pool.dra_drivers.retain(|it| it.settings().is_some());
    assert_eq!(
        Pool::of_request(&pool.name, &Tree::from(&json!(pool))),
        Ok(pool)
    );
}
