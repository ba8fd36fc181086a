//! Records what a real kubelet answers to the conformance cases.
//!
//! `record [FILTER...]` takes the cases whose names contain any filter, or all of them. A second run
//! must report every case as unchanged. [`fauxlet_e2e::real_kubelet`] lists what the host needs.

use std::process::ExitCode;

use anyhow::Result;
use fauxlet_e2e::conformance::{Case, record};
use fauxlet_e2e::real_kubelet::{Side, isolate};

#[tokio::main]
async fn main() -> Result<ExitCode> {
    let filters: Vec<_> = std::env::args().skip(1).collect();
    let cases = Case::load(&filters)?;
    match isolate().await? {
        Side::Outside(code) => Ok(code),
        Side::Inside(dir) => record(&cases, dir).await.map(|()| ExitCode::SUCCESS),
    }
}
