//! The Helm chart, rendered.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// A file of this repository.
pub fn repository_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The objects of the release `name`, in the namespace of that name, in the order to apply them.
pub fn render_chart(name: &str, values: &Value) -> Vec<Value> {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, values.to_string()).expect("writing the values");
    let output = Command::new(repository_file("scripts/tool.sh"))
        .args(["helm", "template", name, "--namespace", name])
        .arg(repository_file("deploy/chart"))
        .arg("--values")
        .arg(file.path())
        .env("KUBECONFIG", "/dev/null")
        .output()
        .expect("running helm");
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "helm failed:\n{errors}");
    serde_saphyr::from_multiple(&String::from_utf8_lossy(&output.stdout)).expect("valid YAML")
}
