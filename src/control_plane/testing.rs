//! A real control plane in a temporary folder, for unit tests.

use std::ops::Deref;
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

use super::{Binaries, ControlPlane, Options};

/// Dropping it kills the components and removes the folder.
pub struct TestPlane {
    plane: ControlPlane,
    _dir: TempDir,
}

impl TestPlane {
    /// All four components of the default version, ready for pods.
    pub async fn start() -> Self {
        Self::start_with(None, |_| ()).await
    }

    /// The same, of any version and with changed options.
    pub async fn start_with(version: Option<&str>, change: impl FnOnce(&mut Options)) -> Self {
        let dir = TempDir::new().unwrap();
        let mut options = options(dir.path(), version).await;
        change(&mut options);
        let plane = ControlPlane::start(options).await.unwrap();
        plane.wait_usable().await.unwrap();
        Self { plane, _dir: dir }
    }

    /// Only etcd and the API server, which is cheaper. Pods need no ServiceAccount, and nothing
    /// schedules them, taints nodes or collects garbage.
    pub async fn api_only() -> Self {
        let dir = TempDir::new().unwrap();
        let mut options = options(dir.path(), None).await;
        let args = &mut options.settings.api_server.args;
        args.push("--disable-admission-plugins=ServiceAccount".into());
        let plane = ControlPlane::start_store(options).await.unwrap();
        for component in super::CLIENTS {
            plane.stop_component(component).await;
        }
        let exists = || async { plane.api.get("/api/v1/namespaces/default").await.map(drop) };
        let api_server = fauxlet_formats::Component::ApiServer;
        let waited = plane.supervisor.until(api_server, "create default", exists);
        waited.await.unwrap();
        Self { plane, _dir: dir }
    }

    /// An administrator's client.
    pub fn client(&self) -> kube::Client {
        self.plane.api.client.clone()
    }
}

impl Deref for TestPlane {
    type Target = ControlPlane;

    fn deref(&self) -> &ControlPlane {
        &self.plane
    }
}

pub(super) async fn options(dir: &Path, version: Option<&str>) -> Options {
    let version = version.map(|text| text.parse().unwrap());
    Options {
        dir: dir.to_owned(),
        durable: false,
        binaries: Binaries::find(version, None).await.unwrap(),
        settings: Default::default(),
        nodes: 3,
        lease_interval: Duration::from_secs(10),
    }
}

/// Writes an executable file by way of a shell, so that no fork of this process holds the file open when it is run.
pub fn write_program(path: &Path, text: &str) {
    let script = r#"printf %s "$1" > "$0" && chmod +x "$0""#;
    let mut shell = std::process::Command::new("sh");
    let status = shell.args(["-c", script]).arg(path).arg(text).status();
    assert!(status.unwrap().success());
}
