//! Pressure from what behaviours use.

use fauxlet_formats::Quantity;
use serde_json::json;

use crate::api::Phase;
use crate::sim::bench::{Bench, behaving, pod_with, with};

fn is_under(bench: &Bench, kind: &str) -> bool {
    let mut conditions = bench.node()["status"]["conditions"]
        .as_array()
        .unwrap()
        .iter();
    conditions.any(|it| it["type"] == kind && it["status"] == "True")
}

#[test]
fn the_sum_of_usage_evicts_the_largest_and_the_condition_lingers() {
    for (resource, condition, small, large) in [
        ("memory", "MemoryPressure", "100Gi", "156Gi"),
        ("ephemeral-storage", "DiskPressure", "400Gi", "500Gi"),
    ] {
        let using = |amount| {
            with(
                pod_with(json!({})),
                behaving(&format!(
                    "{{usage: {{{resource}: {amount}}}, stopExitCode: 1}}"
                )),
            )
        };
        let mut bench = Bench::new();
        bench.apply("large", using(large));
        bench.wait(20.0);
        assert!(!is_under(&bench, condition));
        bench.apply("small", using(small));
        bench.wait(290.0);
        assert_eq!(
            [bench.status("small").phase, bench.status("large").phase],
            [Phase::Running, Phase::Failed]
        );
        assert!(
            bench
                .status("large")
                .message
                .unwrap()
                .contains(&format!("low on resource: {resource}"))
        );
        assert!(is_under(&bench, condition));
        bench.wait(20.0);
        assert!(!is_under(&bench, condition));
    }
}

#[test]
fn default_usage_does_not_press_even_a_tiny_node() {
    let mut bench = Bench::of(|pool| {
        pool.capacity
            .insert("memory".into(), Quantity::from_bytes(50 << 20));
    });
    bench.apply("a", pod_with(json!({})));
    bench.wait(60.0);
    assert!(!is_under(&bench, "MemoryPressure"));
    assert_eq!(bench.status("a").phase, Phase::Running);
}
