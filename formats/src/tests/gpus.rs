use proptest::prelude::*;

use super::{assert_refused, fleet, rows, seeded};
use crate::{Device, Gpu, GpuModel, Identity};

/// Each profile of the 80 GB models, how many fit, and the memory slices that one may cover.
const TABLE: [(&str, usize, &str); 7] = [
    ("1g.10gb", 7, "0 1 2 3 4 5 6"),
    ("1g.10gb+me", 1, "0 1 2 3 4 5 6"),
    ("1g.20gb", 4, "01 23 45 67"),
    ("2g.20gb", 3, "01 23 45"),
    ("3g.40gb", 2, "0123 4567"),
    ("4g.40gb", 1, "0123"),
    ("7g.80gb", 1, "01234567"),
];
const MODELS: [GpuModel; 3] = [GpuModel::A100Of40, GpuModel::A100Of80, GpuModel::H100];

fn table_allows(rows: &[usize], taken: &str) -> bool {
    let Some((row, rest)) = rows.split_first() else {
        return true;
    };
    let (_, most, places) = TABLE[*row];
    let mut free = places
        .split(' ')
        .filter(|place| !place.chars().any(|it| taken.contains(it)));
    rest.iter().filter(|it| *it == row).count() < most
        && free.any(|place| table_allows(rest, &format!("{taken}{place}")))
}

/// Whether a scheduler could give these devices out at once.
fn counters_allow(model: GpuModel, rows: &[usize]) -> bool {
    fn search(all: &[Device], names: &[&str], left: &crate::Counters) -> bool {
        let Some((name, rest)) = names.split_first() else {
            return true;
        };
        all.iter()
            .filter(|it| it.text("profile") == Some(name))
            .any(|device| {
                let mut left = left.clone();
                let mut taken = device
                    .counters
                    .iter()
                    .flat_map(|(set, it)| it.iter().map(move |it| (set, it)));
                taken.all(|(set, (name, amount))| {
                    let counter = left.get_mut(set).unwrap().get_mut(name).unwrap();
                    *counter -= *amount;
                    *counter >= crate::Quantity::ZERO
                }) && search(all, rest, &left)
            })
    }
    let pool = serde_json::json!({"pools": [{"name": "a", "gpus": {"model": model, "count": 1, "api": "dra", "mig": "dynamic"}}]});
    let fleet = fleet(pool.to_string()).unwrap();
    let driver = fleet.pools[0].hardware().drivers().next().unwrap();
    let names = Vec::from_iter(rows.iter().map(|row| model.profiles()[*row].name));
    search(&driver.devices, &names, &driver.shared_counters)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn exactly_the_layouts_of_the_placement_table_fit(model in prop::sample::select(&MODELS[..]), mut rows in prop::collection::vec(prop_oneof![0..4usize, 0..7usize], 1..6)) {
        let names = Vec::from_iter(rows.iter().map(|row| model.profiles()[*row].name.to_owned()));
        prop_assert!(model == GpuModel::A100Of40 || rows.iter().zip(&names).all(|(row, name)| TABLE[*row].0 == name));
        let is_allowed = table_allows(&rows, "");
        prop_assert_eq!(model.place(&names).is_ok(), is_allowed);
        rows.sort_by(|a, b| b.cmp(a));
        prop_assert_eq!(counters_allow(model, &rows), is_allowed);
    }
}

#[test]
fn hardware_that_cannot_be_is_refused() {
    let table = "
        gpus: {model: h10} => did you mean h100?
        gpus: {model: a100} => a100-40gb or a100-80gb?
        topology: [{label: kubernetes.io/hostname, size: 2}] => sets this label already
        gpus: {model: h100, mig: [4g.40gb, 4g.40gb]} => do not fit on one GPU
        gpus: {model: h100, mig: 1g.5gb} => no profile \"1g.5gb\"
        gpus: {model: h100, mig: dynamic} => add `api: dra`
        gpus: {model: h100, mig: [1g.10gb, 2g.20gb], migStrategy: single} => write mixed
        gpus: {model: h100, api: dra, timeSlicing: 2} => is the device plugin's
        gpus: {model: h100}, devicePlugins: [{}] => serves nvidia.com/gpu
        gpus: {model: h100}, capacity: {nvidia.com/gpu: 1} => remove nvidia.com/gpu
        topology: [{label: rack, size: 8}, {label: zone, size: 64}] => widest to the narrowest
        topology: [{label: rack, size: 8}], labels: {rack: a} => sets this label already
        kubelet: {cpuManagerPolicy: static} => reserved: {cpu: 1}
        draDrivers: [{devices: [{name: a-0}, {name: a, count: 1}]}] => two are named \"a-0\"
        draDrivers: [{count: 2, devices: [{name: a}]}] => differs from the 1
        draDrivers: [{devices: [{name: a, counters: {s: {c: 1}}}]}] => have no c in s
        draDrivers: [{devices: [{name: a, capacity: {memory: 80}}]}] => write 80Gi
        draDrivers: [{devices: [{name: a, bindingConditions: [A]}]}] => bindingFailureConditions";
    for (fields, wanted) in rows(table) {
        assert_refused(fleet(format!("pools: [{{name: a, {fields}}}]")), wanted);
    }
}

/// The product and the number of offers of each GPU of the pool's second node.
fn gpus_of(fields: &str) -> String {
    let fleet = fleet(format!("pools: [{{name: a, {fields}}}]")).unwrap();
    let machine = Identity {
        node: "a-1",
        index: 1,
        generation: 0,
    };
    let shown = |it: &Gpu| {
        format!(
            "{}/{}",
            machine.own(&it.product).unwrap_or_default(),
            it.offers.len()
        )
    };
    Vec::from_iter(fleet.pools[0].hardware().gpus.iter().map(shown)).join(" ")
}

#[test]
fn gpus_are_found_among_a_pools_devices() {
    let table = "
        gpus: {model: h100, count: 1}, devicePlugins: [{resource: nvidia.com/other}] => NVIDIA H100 80GB HBM3/1
        devicePlugins: [{resource: nvidia.com/hostdev}, {count: 2}] => /1 /1
        draDrivers: [{devices: [{name: a, attributes: {productName: [X, Y]}}]}] => Y/1
        devicePlugins: [{count: 6}], labels: {nvidia.com/gpu.product: A-B-SHARED, nvidia.com/gpu.replicas: '3'} => A B/3 A B/3
        devicePlugins: [{count: 4}], labels: {nvidia.com/gpu.product: A-MIG-3g.40gb, nvidia.com/gpu.slices.gi: '3'} => A/2 A/2
        devicePlugins: [{resource: nvidia.com/mig-1g, count: 6}], labels: {nvidia.com/mig-1g.product: A-MIG-1g, nvidia.com/gpu.count: '2'} => A/3 A/3";
    for (fields, wanted) in rows(table) {
        assert_eq!(gpus_of(fields), wanted, "{fields}");
    }
}
