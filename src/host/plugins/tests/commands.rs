//! Plugins that are processes.

use std::fs;

use fauxlet_formats::{Plugin, PluginCommand, PluginSource};
use fauxlet_plugins::device_plugin::{Config, DevicePlugin};
use nix::sys::signal::kill;
use nix::unistd::Pid;

use super::*;
use crate::host::plugins::Which;

#[tokio::test]
#[ignore = "not a test: the program that other tests run as a plugin"]
async fn plugin_program() {
    let (Ok(root), Ok(resource)) = (std::env::var("PLUGIN_ROOT"), std::env::var("RESOURCE")) else {
        return;
    };
    let config = Config {
        resource,
        count: 1,
        ..Config::default()
    };
    DevicePlugin::new(config).serve(Sockets::unix(root)).await;
}

/// A shell script, in which `plugin RESOURCE ROOT` serves a device.
pub fn script(text: &str, mount_namespace: bool) -> Plugin<fauxlet_formats::DevicePlugin> {
    let program = "--ignored --exact host::plugins::tests::commands::plugin_program";
    let text = format!("plugin() {{ RESOURCE=$1 PLUGIN_ROOT=$2 \"$TESTS\" {program}; }}\n{text}");
    let tests = std::env::current_exe().unwrap().display().to_string();
    Plugin {
        starts_first: false,
        source: PluginSource::Command(PluginCommand {
            command: vec!["sh".into(), "-c".into(), text],
            env: [("TESTS".into(), tests), ("WHO".into(), "{node}".into())].into(),
            mount_namespace,
        }),
    }
}

async fn start(plugins: Vec<Plugin<fauxlet_formats::DevicePlugin>>) -> Rig {
    let mut pool = Pool::named("node");
    pool.device_plugins = plugins;
    pool.kubelet.time_scale = 100.0;
    let mut rig = Rig::on(idle_cluster().await, pool);
    rig.plugins.start(Which::All);
    rig
}

fn pids(rig: &Rig) -> Vec<Option<u32>> {
    let plugins = rig.plugins.report().plugins;
    plugins.iter().map(|plugin| plugin.pid).collect()
}

fn log(rig: &Rig) -> String {
    fs::read_to_string(rig.plugin().log.unwrap()).unwrap_or_default()
}

#[tokio::test]
async fn a_crash_stops_only_the_process_that_serves_the_resource() {
    let scripts = [
        "plugin example.com/gpu {root}",
        "plugin example.com/nic {root}",
    ];
    let mut rig = start(scripts.map(|text| script(text, false)).into()).await;
    assert!(rig.plugins.is_up(Which::FirstAndBuiltIn) && !rig.plugins.is_up(Which::All));
    rig.changed_to(|plugins| plugins.is_up(Which::All)).await;
    while rig.signals.try_recv().is_ok() {}
    let before = pids(&rig);

    let crash = rig.inject("plugin-crash, resource: example.com/gpu");
    rig.disconnected().await;
    until(|| pids(&rig) == [None, before[1]]).await;
    assert_eq!(rig.sockets.list("device-plugins").unwrap().len(), 3);
    rig.heal(crash);
    assert_eq!(rig.devices().await, "gpu-0");
    assert_eq!(rig.plugin().restarts, 1);
    assert!(rig.allocate("gpu-0").await.is_ok());
}

#[tokio::test]
async fn a_process_that_exits_is_started_again() {
    let rig = start(vec![script(
        "echo $WHO {cdi}; echo oops >&2; exit 3",
        false,
    )])
    .await;
    rig.noted("devicePlugins[0]: exit status: 3: oops").await;
    until(|| rig.plugin().restarts >= 2).await;
    let run = format!("{NODE} {}/cdi\noops\n", rig.root.display());
    assert!(log(&rig).starts_with(&run.repeat(2)), "{}", log(&rig));
}

#[tokio::test]
async fn the_log_is_bounded() {
    let text = "head -c 20000000 /dev/zero | tr '\\0' x; touch {root}/done; sleep 600";
    let mut rig = start(vec![script(text, false)]).await;
    until(|| rig.root.join("done").exists()).await;
    rig.plugins.power_off().await;
    for name in ["devicePlugins-0.log", "devicePlugins-0.log.1"] {
        let size = fs::metadata(rig.root.join(name)).unwrap().len();
        assert!((1..5 << 20).contains(&size), "{name} has {size} bytes");
    }
}

#[tokio::test]
async fn only_a_shutdown_lets_a_process_clean_up_and_keeps_the_specs() {
    let text = "trap 'touch {root}/cleaned; exit' TERM; touch {cdi}/spec; sleep 600 & wait";
    let mut rig = start(vec![script(text, false)]).await;
    let (spec, cleaned) = (rig.root.join("cdi/spec"), rig.root.join("cleaned"));
    until(|| spec.exists()).await;
    let pid = Pid::from_raw(rig.plugin().pid.unwrap().cast_signed());
    rig.plugins.power_off().await;
    assert!(kill(pid, None).is_err());
    assert!(!spec.exists() && !cleaned.exists());

    rig.plugins.start(Which::All);
    until(|| spec.exists()).await;
    rig.plugins.shutdown().await;
    assert!(spec.exists() && cleaned.exists());
}

#[cfg(target_os = "linux")]
#[tokio::test]
#[ignore = "needs root, or a host that allows user namespaces"]
async fn a_mount_namespace_shows_the_node_at_the_usual_paths() {
    let mount_points = || ["/var/lib/kubelet", "/var/run/cdi"].map(|path| fs::exists(path).ok());
    let before = mount_points();
    crate::host::plugins::check_mount_namespace().unwrap();
    let text = "touch /var/run/cdi/spec; plugin example.com/gpu /var/lib/kubelet";
    let mut rig = start(vec![script(text, true)]).await;
    assert_eq!(rig.devices().await, "gpu-0");
    assert_eq!(json!(rig.plugin())["source"], "command");
    assert!(rig.root.join("cdi/spec").exists());
    assert_eq!(mount_points(), before);
}
