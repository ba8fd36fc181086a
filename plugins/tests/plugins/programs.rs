//! The binaries.

use fauxlet_proto::paths::{DEVICE_PLUGINS, KUBELET_SOCKET};
use fauxlet_proto::transport::Sockets;
use tokio::process::Command;

use crate::device_plugin::{Kubelet, next_list, watch};

const DEVICE_PLUGIN: &str = env!("CARGO_BIN_EXE_fauxlet-device-plugin");
const DRA_DRIVER: &str = env!("CARGO_BIN_EXE_fauxlet-dra-driver");

fn command(program: &str, root: &tempfile::TempDir, flags: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root).args(flags.split(' '));
    command.kill_on_drop(true);
    command
}

#[tokio::test]
async fn the_device_plugin_serves_until_it_is_stopped() {
    let root = tempfile::tempdir().unwrap();
    let sockets = Sockets::unix(root.path());
    let mut kubelet = Kubelet::start(&sockets);
    let flags = "--kubelet-root=. --resource=a.io/tpu --count=2 --numa-nodes=2 --unhealthy=tpu-1";
    let mut child = command(DEVICE_PLUGIN, &root, flags).spawn().unwrap();
    let mut lists = watch(&mut kubelet.accept().await.1).await;
    assert_eq!(
        next_list(&mut lists).await,
        ["tpu-0 Healthy [0]", "tpu-1 Unhealthy [1]"]
    );

    let pid = nix::unistd::Pid::from_raw(child.id().unwrap().cast_signed());
    nix::sys::signal::kill(pid, nix::sys::signal::SIGTERM).unwrap();
    assert!(child.wait().await.unwrap().success());
    let left = sockets.list(DEVICE_PLUGINS).unwrap();
    assert_eq!(left, [root.path().join(KUBELET_SOCKET)]);
}

#[tokio::test]
async fn a_bad_start_names_the_flag() {
    let root = tempfile::tempdir().unwrap();
    let driver = "--node-name=n --kubeconfig=none --kubelet-root=.";
    for (program, flags, code, named) in [
        (
            DEVICE_PLUGIN,
            "--kubelet-root=. --resource=gpu",
            2,
            "--resource",
        ),
        (
            DEVICE_PLUGIN,
            "--kubelet-root=. --removed=gpu-8",
            2,
            "--removed",
        ),
        (DEVICE_PLUGIN, "--kubelet-root=none", 3, "--kubelet-root"),
        (DRA_DRIVER, &format!("{driver} --name=../a"), 2, "--name"),
        (DRA_DRIVER, driver, 3, "--kubeconfig"),
    ] {
        let output = command(program, &root, flags).output().await.unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(code), "{flags}: {message}");
        assert!(message.contains(named), "{flags}: {message}");
    }
}
