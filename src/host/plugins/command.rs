//! One run of a `command` plugin's process.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use fauxlet_formats::PluginCommand;
use fauxlet_proto::paths;
use tokio::time::timeout;

use super::api_gate::ApiGate;
use super::context::Context;
use super::managed::Managed;
use super::{Error, namespace, output};
use crate::process::{Process, log_tail};

const KUBECONFIG: &str = "{kubeconfig}";

/// How long the output is read after the process has ended. Only a daemon that has left its
/// group keeps the pipe open.
const DRAIN: Duration = Duration::from_secs(1);

/// A file of this plugin's in the node's folder, such as `draDrivers-0.log`.
pub fn file(context: &Context, plugin: &Managed, extension: &str) -> PathBuf {
    let name = plugin.label().replace('[', "-").replace(']', "");
    context.path(name).with_extension(extension)
}

pub fn uses_kubeconfig(spec: &PluginCommand) -> bool {
    let mut texts = spec.command.iter().chain(spec.env.values());
    texts.any(|text| text.contains(KUBECONFIG))
}

/// Runs the process until `end` gives it a grace to stop in. If it ends first, this says how.
pub async fn run(
    context: &Context,
    plugin: &Managed,
    spec: &PluginCommand,
    end: impl Future<Output = Duration>,
) -> Option<String> {
    let outcome = try_run(context, plugin, spec, end).await;
    outcome.unwrap_or_else(|error| Some(error.to_string()))
}

async fn try_run(
    context: &Context,
    plugin: &Managed,
    spec: &PluginCommand,
    end: impl Future<Output = Duration>,
) -> Result<Option<String>, Error> {
    let (log, kubeconfig) = (
        file(context, plugin, "log"),
        file(context, plugin, "kubeconfig"),
    );
    let gate = match uses_kubeconfig(spec) {
        true => Some(ApiGate::open(&context.setup, &kubeconfig).await?),
        false => None,
    };
    let command = build(context, spec, &kubeconfig)?;
    let (inlet, copy) = output::pipe_to(&log).map_err(|e| Error::file("write", &log, e))?;
    let secret = gate.as_ref().map(|_| &*kubeconfig);
    let mut process = Process::spawn_with_secret(command, &inlet.path(), secret)?;
    drop(inlet);
    plugin.state.lock().pid = process.id();

    let (finished, has_finished) = tokio::sync::oneshot::channel();
    let wait = async {
        let status = tokio::select! {
            status = process.wait() => Some(status),
            grace = end => process.stop(grace).await.err().map(Err),
        };
        let _ = finished.send(());
        status
    };
    let drain = async {
        let mut copy = std::pin::pin!(copy);
        tokio::select! {
            () = &mut copy => {}
            _ = has_finished => drop(timeout(DRAIN, copy).await),
        }
    };
    let (status, ()) = tokio::join!(wait, drain);
    Ok(status
        .map(|status| status.map_or_else(|error| error.to_string(), |status| status.to_string())))
}

/// Tells the journal that the process has ended by itself, in this way. If it `has_failed` for good,
/// the entry has all of its last output.
pub fn report_end(context: &Context, plugin: &Managed, how: &str, has_failed: bool) {
    let (label, log) = (plugin.label(), file(context, plugin, "log"));
    let tail = if log.exists() {
        log_tail(&log)
    } else {
        String::new()
    };
    let last_line = tail.lines().last().unwrap_or("no output");
    context.note(
        "plugin-exited",
        format!("{label}: {how}: {last_line} (see {})", log.display()),
    );
    if has_failed {
        let output = if tail.is_empty() {
            ""
        } else {
            "\nIts last output:\n"
        };
        let node = &context.setup.node;
        let message =
            format!("{label} of {node} ended before it had registered: {how}{output}{tail}");
        (context.setup.note)(PLUGIN_FAILED, message);
    }
}

fn build(context: &Context, spec: &PluginCommand, kubeconfig: &Path) -> Result<Command, Error> {
    let (root, cdi) = (&context.setup.root, context.path(paths::CDI));
    let values = [
        ("{root}", root.as_os_str()),
        ("{node}", context.setup.node.as_ref()),
        ("{cdi}", cdi.as_os_str()),
        (KUBECONFIG, kubeconfig.as_os_str()),
    ];
    let mut words = spec.command.iter().map(|word| fill(word, &values));
    let mut command = match spec.mount_namespace {
        true => namespace::enter(root)?,
        false => Command::new(words.next().unwrap_or_default()),
    };
    let env = spec.env.iter();
    command
        .args(words)
        .env_remove("FAUXLET_TOKEN")
        .envs(env.map(|(name, value)| (name, fill(value, &values))));
    Ok(command)
}

/// Replaces placeholders in one pass, so that a value which looks like one stays as it is.
fn fill(mut text: &str, values: &[(&str, &OsStr)]) -> OsString {
    let mut filled = OsString::new();
    loop {
        let found = values.iter().filter_map(|(key, value)| {
            let (before, after) = text.split_once(key)?;
            Some((before, *value, after))
        });
        let Some((before, value, after)) = found.min_by_key(|(before, ..)| before.len()) else {
            filled.push(text);
            return filled;
        };
        filled.push(before);
        filled.push(value);
        text = after;
    }
}

/// The kind of the note that a command has ended before it ever registered, with no fault to blame.
pub const PLUGIN_FAILED: &str = "plugin-failed";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_not_searched_for_placeholders() {
        let values = [("{root}", "/a/{node}".as_ref()), ("{node}", "n".as_ref())];
        assert_eq!(fill("{node}:{root}/{x}{node}", &values), "n:/a/{node}/{x}n");
    }
}
