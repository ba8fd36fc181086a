use serde_json::{Value, json};

use super::{assert_refused, rows};
use crate::schema::{types, words};
use crate::{Action, DeviceRef, Fault, FaultField, FaultKind, PluginFault, Problems, Tree};

fn parse(fault: &Value) -> Result<Fault, Problems> {
    Fault::parse(fault.to_string().as_bytes())
}

/// Values that the table allows for a field, written as they print.
fn allowed(field: &FaultField) -> Vec<Value> {
    let schema = field.schema;
    match (types(schema)[0], schema["x-takes"].as_str()) {
        ("boolean", _) => vec![json!(true), json!(false)],
        ("integer", _) => vec![schema["minimum"].clone(), schema["maximum"].clone()],
        ("number", _) => vec![json!(0.5), json!(100.0)],
        _ if field.name == "resource" => vec![json!("a.com/b")],
        _ if field.name == "delay" => vec![json!("1s..2s")],
        _ if !words(schema).is_empty() => words(schema).into_iter().map(Value::from).collect(),
        (_, Some("DURATION")) => vec![json!("1s")],
        (_, Some("SELECTOR")) => vec![json!("a=b")],
        (_, Some("NODE,...")) => vec![json!(["a", "b"])],
        (_, Some("DEVICE,...")) => vec![json!(["a", 1, "2"])],
        _ => vec![json!("a")],
    }
}

/// The least that a fault of this kind must say.
fn least(kind: &FaultKind) -> Value {
    let mut fault = json!({"kind": kind.name});
    for field in kind
        .fields()
        .filter(|field| field.required || field.name == "pool")
    {
        fault[field.name] = allowed(field).remove(0);
    }
    fault
}

fn with(kind: &FaultKind, name: &str, value: Value) -> Value {
    let mut fault = least(kind);
    if name == "every" && kind.takes("for") {
        fault["for"] = json!("1s");
    }
    fault[name] = value;
    fault
}

#[test]
fn every_field_of_the_table_is_kept_and_reads_back() {
    for kind in FaultKind::all() {
        for field in kind.fields() {
            for value in allowed(field) {
                let fault = parse(&with(kind, field.name, value.clone())).unwrap();
                let printed = json!(fault);
                assert_eq!(
                    (&printed["kind"], &printed[field.name]),
                    (&json!(kind.name), &value)
                );
                assert_eq!(parse(&printed), Ok(fault));
            }
        }
    }
}

#[test]
fn what_the_table_rules_out_is_refused() {
    for kind in FaultKind::all() {
        for field in FaultKind::all().iter().flat_map(FaultKind::fields) {
            let refused = |value, why| {
                assert_refused(
                    parse(&with(kind, field.name, value)),
                    &format!("{}: {why}", field.name),
                )
            };
            let Some(own) = kind.fields().find(|own| own.name == field.name) else {
                refused(allowed(field).remove(0), "does not belong to");
                continue;
            };
            if own.required {
                refused(Value::Null, "is required");
            }
            if types(own.schema)[0] == "integer" {
                let [min, max] = ["minimum", "maximum"].map(|it| own.schema[it].as_u64().unwrap());
                refused(
                    json!((i128::from(min) - 1).to_string()),
                    "expected a whole number",
                );
                refused(
                    json!((i128::from(max) + 1).to_string()),
                    "expected a whole number",
                );
            }
        }
        let action = parse(&least(kind)).unwrap().action;
        assert_eq!(action.is_one_shot(), !kind.takes("for"), "{}", kind.name);
    }
}

#[test]
fn defaults_are_filled_in() {
    let table = "
        kind: plugin-error, rpc: Allocate => rpc: Allocate, skip: 0, code: Unknown, message: injected fault
        kind: plugin-delay, rpc: Allocate => rpc: Allocate, skip: 0
        kind: container-exit => exitCode: 1, oomKilled: false
        kind: container-exit, oomKilled: true => exitCode: 137, oomKilled: true
        kind: checkpoint-loss => checkpoint: devices, corrupt: false
        kind: condition, type: Ready => type: Ready, status: 'False'
        kind: condition, type: Ready, status: true => type: Ready, status: 'True'
        kind: condition, type: DiskPressure => type: DiskPressure, status: 'True'";
    for (written, filled) in rows(table) {
        let fault = Fault::parse(format!("{{pool: a, {written}}}").as_bytes()).unwrap();
        let wanted = format!("{{kind: {}, pool: a, {filled}}}", fault.action.kind());
        assert_eq!(
            Ok(json!(fault)),
            Tree::parse(wanted.as_bytes())
                .unwrap()
                .decode(|field| field.json())
        );
    }
}

#[test]
fn codes_and_devices_get_their_numbers() {
    let fault =
        Fault::parse(b"{kind: plugin-error, nodes: a, rpc: Allocate, code: Unavailable}").unwrap();
    assert!(
        matches!(fault.action, Action::Plugin(PluginFault::PluginError { code, .. }) if code as i32 == 14),
        "{fault:?}"
    );
    let fault =
        Fault::parse(b"{kind: device-removed, nodes: [a, b, a], devices: [0, '0']}").unwrap();
    assert_eq!(fault.nodes, ["a", "b"]);
    let wanted = [DeviceRef::Index(0), DeviceRef::Id("0".to_owned())];
    assert!(
        matches!(&fault.action, Action::Plugin(PluginFault::DeviceRemoved(devices)) if devices.devices.ids == wanted),
        "{fault:?}"
    );
}

#[test]
fn a_bad_fault_is_refused() {
    let table = "
        pool: a => kind: is required
        kind: rebot, pool: a, graceful: true => kind: unknown value \"rebot\"; did you mean reboot?
        kind: reboot => nodes: no nodes are chosen
        kind: reboot, nodes: [] => nodes: the list is empty
        kind: reboot, nodes: ['${node}'] => nodes[0]: \"${node}\" is not a valid name
        kind: reboot, pool: a, gracefull: true => did you mean graceful?
        kind: reboot, pool: a, delay: 1s => does not belong to reboot, only to api-delay, plugin-delay
        kind: reboot, count: 1, percent: 1 => percent: cannot go with count
        kind: reboot, percent: 0 => 0 chooses no node
        kind: reboot, percent: 100.1 => from 0 to 100
        kind: reboot, pool: a, for: soon => is not a duration
        kind: delete-node, pool: a, for: 1s => for: does not belong to delete-node, which happens once
        kind: condition, pool: a, type: memory-pressure => Kubernetes spells it MemoryPressure
        kind: plugin-crash, pool: a, resource: a.com/b, driver: a => driver: cannot go with resource
        kind: plugin-error, pool: a, rpc: Allocate, code: OK => code: unknown value
        kind: plugin-error, pool: a, rpc: Allocate, driver: a => Allocate is a call to device plugins
        kind: plugin-delay, pool: a, rpc: NodePrepareResources, resource: a.com/b => is a call to DRA drivers
        kind: device-removed, pool: a, devices: [] => devices: the list is empty
        kind: device-removed, pool: a, devices: [-1] => devices[0]: expected a whole number";
    for (fields, wanted) in rows(table) {
        assert_refused(Fault::parse(format!("{{{fields}}}").as_bytes()), wanted);
    }
}

#[test]
fn an_empty_field_never_widens_a_fault() {
    let table = "
        reboot => nodes pool selector count
        container-exit => namespace pod labels container
        device-removed => resource driver devices
        image-pull-error => image";
    for (kind, names) in rows(table) {
        for name in names.split(' ') {
            let others = if name == "pool" {
                "count: 1"
            } else {
                "pool: a"
            };
            for empty in ["", "''", "' '", "{}", "[]"] {
                // An ID is free text, and a blank one chooses no device.
                if (name, empty) == ("devices", "' '") {
                    continue;
                }
                let block = format!("kind: {kind}\n{name}: {empty}\n{others}");
                let flow = format!("{{kind: {kind}, {others}, {name}: {empty} }}");
                for text in [block, flow] {
                    assert_refused(Fault::parse(text.as_bytes()), &format!(": {name}: "));
                }
            }
            for null in ["null", "~"] {
                let text = format!("kind: {kind}\n{name}: {null}\n{others}");
                assert_eq!(Fault::parse(text.as_bytes()).err(), None);
            }
        }
    }
    assert_refused(
        Fault::parse(b"kind: reboot\nselector:"),
        "selector: is empty",
    );
    let from_flags = Fault::of_request(&Tree::from(&json!({"kind": "reboot", "selector": ""})));
    assert_refused(from_flags, "selector: is empty");
}

#[test]
fn every_kind_can_be_drawn() {
    let mut rng = fastrand::Rng::with_seed(1);
    for kind in FaultKind::all() {
        let drawn = Vec::from_iter((0..20).map(|_| kind.draw(&mut rng).unwrap()));
        assert!(drawn.iter().all(|action| action.kind() == kind.name));
    }
}
