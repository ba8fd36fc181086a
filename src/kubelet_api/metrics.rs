//! `/metrics/resource`. It is written by hand, since prometheus-client gives samples no times.

use std::fmt::Write;

use axum::response::{IntoResponse, Response};
use fauxlet_model::{ContainerUsage, Usage};
use http::header::CONTENT_TYPE;

const MEDIA_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

pub fn respond(usage: &Usage) -> Response {
    let millis = usage.at.unix_nanos() / 1_000_000;
    let mut text = String::new();
    let mut family = |name: &str, kind: &str, samples: Vec<(String, f64)>| {
        // Writing to a String cannot fail.
        let _ = writeln!(text, "# TYPE {name} {kind}");
        for (labels, value) in samples {
            let _ = writeln!(text, "{name}{labels} {value} {millis}");
        }
    };
    // The API server lets no name hold a character that would need escaping.
    let each = |value: fn(&ContainerUsage) -> f64| {
        let sample = |one: &ContainerUsage| {
            let (name, space, pod) = (&one.name, &one.namespace, &one.pod);
            let labels = format!(r#"{{container="{name}",namespace="{space}",pod="{pod}"}}"#);
            (labels, value(one))
        };
        usage.containers.iter().map(sample).collect()
    };
    let node = |value: f64| vec![(String::new(), value)];
    family(
        "container_cpu_usage_seconds_total",
        "counter",
        each(|one| one.amounts.cpu_seconds),
    );
    family(
        "container_memory_working_set_bytes",
        "gauge",
        each(|one| one.amounts.memory_bytes as f64),
    );
    family(
        "container_start_time_seconds",
        "gauge",
        each(|one| one.started.unix_nanos() as f64 / 1e9),
    );
    family(
        "node_cpu_usage_seconds_total",
        "counter",
        node(usage.node.cpu_seconds),
    );
    family(
        "node_memory_working_set_bytes",
        "gauge",
        node(usage.node.memory_bytes as f64),
    );
    ([(CONTENT_TYPE, MEDIA_TYPE)], text).into_response()
}
