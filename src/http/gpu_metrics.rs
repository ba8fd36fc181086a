//! `/metrics/gpus`, in the names and labels of NVIDIA's DCGM exporter.

use std::fmt::Write;

use axum::response::IntoResponse;
use fauxlet_formats::{NVIDIA_DRIVER_VERSION, printable};
use fauxlet_model::GpuReading;
use http::header;
use serde_json::json;

use super::extract::Fleet;

type Gauge = (&'static str, &'static str, fn(&GpuReading) -> Option<f64>);

const GAUGES: [Gauge; 5] = [
    // A GPU in MIG mode has none.
    ("DEV_GPU_UTIL", "How busy it is, in percent.", |it| {
        it.partition.is_none().then_some(it.percent_busy as f64)
    }),
    (
        "PROF_GR_ENGINE_ACTIVE",
        "How busy it is, from 0 to 1.",
        |it| Some(it.percent_busy as f64 / 100.0),
    ),
    ("DEV_FB_USED", "Its memory in use, in MiB.", |it| {
        Some((it.used_bytes >> 20) as f64)
    }),
    ("DEV_FB_FREE", "Its other memory, in MiB.", |it| {
        Some((it.free_bytes >> 20) as f64)
    }),
    ("DEV_XID_ERRORS", "Its last Xid.", |it| {
        Some(it.last_xid.into())
    }),
];

/// Gives the metrics of each GPU whose node is on and in reach.
#[utoipa::path(
    get,
    path = "/metrics/gpus",
    responses((status = OK, description = "The metrics, as the DCGM exporter names them.", body = String, content_type = "text/plain")),
)]
pub async fn gpu_metrics(Fleet(fleet): Fleet) -> impl IntoResponse {
    let nodes = fleet.read_gpus().await;
    let readings = nodes
        .iter()
        .flat_map(|(node, all)| all.iter().map(move |it| (labels(node, it), it)));
    let (readings, mut text) = (Vec::from_iter(readings), String::new());
    for (name, help, read) in GAUGES {
        // Writing to a String cannot fail.
        let _ = writeln!(
            text,
            "# HELP DCGM_FI_{name} {help}\n# TYPE DCGM_FI_{name} gauge"
        );
        for (labels, value) in readings
            .iter()
            .filter_map(|(labels, it)| Some((labels, read(it)?)))
        {
            let _ = writeln!(text, "DCGM_FI_{name}{{{labels}}} {value}");
        }
    }
    (
        [(
            header::CONTENT_TYPE,
            "text/plain; version=0.0.4; charset=utf-8",
        )],
        text,
    )
}

fn labels(node: &str, gpu: &GpuReading) -> String {
    let mut labels = vec![
        ("gpu", gpu.index.to_string()),
        ("UUID", gpu.uuid.clone()),
        // NVML writes the domain with eight digits.
        (
            "pci_bus_id",
            gpu.bus_id.to_uppercase().replacen("0000:", "00000000:", 1),
        ),
        ("device", format!("nvidia{}", gpu.index)),
        ("modelName", gpu.product.clone()),
        ("hostname", node.to_owned()),
        ("DCGM_FI_DRIVER_VERSION", NVIDIA_DRIVER_VERSION.to_owned()),
    ];
    if let Some((profile, number)) = &gpu.partition {
        labels.extend([
            ("GPU_I_PROFILE", profile.clone()),
            ("GPU_I_ID", number.to_string()),
        ]);
    }
    labels.extend(
        ["namespace", "pod", "container"]
            .into_iter()
            .zip(gpu.holder.clone().into_iter().flatten()),
    );
    // Without control characters, a label's value is escaped as in JSON.
    let pairs = labels
        .iter()
        .map(|(name, value)| format!("{name}={}", json!(printable(value))));
    Vec::from_iter(pairs).join(",")
}
