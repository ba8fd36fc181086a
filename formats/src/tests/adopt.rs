use std::collections::BTreeMap;

use super::{assert_refused, fleet, rows};
use crate::AdoptSelector;

#[test]
fn kwok_is_an_annotation_and_the_rest_are_labels() {
    let map = |key: &str, value: &str| BTreeMap::from([(key.to_owned(), value.to_owned())]);
    let (none, kwok) = (BTreeMap::new(), map("kwok.x-k8s.io/node", "fake"));
    let zone = map("zone", "a");
    let nodes = [
        (&none, &kwok),
        (&kwok, &none),
        (&zone, &none),
        (&zone, &kwok),
    ];
    for (text, expected) in [
        ("kwok", [true, false, false, true]),
        ("zone=a", [false, false, true, true]),
        ("kwok,zone=a", [false, false, false, true]),
    ] {
        let selector: AdoptSelector = text.parse().unwrap();
        let chosen = nodes.map(|(labels, annotations)| selector.matches(labels, annotations));
        assert_eq!((chosen, selector.to_string().as_str()), (expected, text));
    }
}

#[test]
fn a_rule_without_a_pool_gets_one_with_no_nodes() {
    let read = fleet("{pools: [{name: gpu}], adopt: [{selector: a=b, pool: gpu}, kwok]}").unwrap();
    let pools = read.pools.iter().map(|pool| (&*pool.name, pool.count));
    assert!(pools.eq([("gpu", 1), ("adopted", 0)]));
    assert!(read.adopt.iter().map(|it| &it.pool).eq(["gpu", "adopted"]));
}

#[test]
fn bad_rules_are_refused() {
    let table = "
        '' => would adopt every Node
        'kwok, ' => nothing follows the comma
        'kwok,=a' => is not a label requirement
        {pool: gpu} => selector
        {selector: kwok, pool: gpus} => did you mean gpu?";
    for (rule, wanted) in rows(table) {
        let text = format!("{{pools: [{{name: gpu}}], adopt: {rule}}}");
        assert_refused(fleet(text), wanted);
    }
}
