//! Gathers what a container's command and its probes and hooks will find in the shell.

use std::sync::{Arc, LazyLock};
use std::task::{Poll, ready};

use fauxlet_shell::{Layer, Setup, is_known, is_shell};
use regex::Regex;

use super::PodSync;
use super::env::Expander;
use crate::api::{Container, Pod, Text};
use crate::kubelet::device_edits;
use crate::machine::{Launch, Message};

/// The variables that every image is taken to set.
static IMAGE_VARIABLES: LazyLock<Layer> = LazyLock::new(|| {
    let path = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
    Arc::new([
        ("PATH".into(), path.into()),
        ("HOME".into(), "/root".into()),
    ])
});

/// What a script that could see a Service's variables has in it. Others cost no request.
static SEES_SERVICES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"_SERVICE_|_PORT|(?-u:\b)((print)?env|eval)(?-u:\b)|(?m)(set|export|-p) *($|[|;>])")
        .expect("a pattern")
});

fn is_readable(container: &Container, argv: &[String]) -> bool {
    let is_mounted = |path: &str| {
        container
            .volume_mounts
            .iter()
            .any(|it| path.starts_with(&*it.mount_path))
    };
    argv.first().is_some_and(|program| {
        is_known(program)
            || is_mounted(program)
            || program.starts_with("./") && is_mounted(&container.working_dir)
    })
}

/// The container's command line, unless it goes to an entrypoint of the image.
fn command_line(container: &Container) -> Vec<String> {
    let is_bare_image = || {
        let name = container
            .image
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .split([':', '@'])
            .next();
        matches!(name, Some("busybox" | "alpine" | "ubuntu" | "debian"))
    };
    let is_program = |first: &String| {
        is_shell(first)
            || first.starts_with('/') && (is_known(first) || first.ends_with(".sh"))
            || matches!(&**first, "sleep" | "true" | "false" | "echo" | "nvidia-smi")
    };
    let is_whole = !container.command.is_empty()
        || container.args.first().is_some_and(is_program)
        || is_bare_image();
    let argv = container.command.iter().chain(&*container.args);
    argv.filter(|_| is_whole).cloned().collect()
}

/// The program of a container that has no shell, for its log.
pub(crate) fn program_of(container: &Container) -> Option<String> {
    command_line(container).into_iter().next()
}

fn exec_commands(container: &Container) -> impl Iterator<Item = &[String]> {
    let probes = [
        &container.startup_probe,
        &container.readiness_probe,
        &container.liveness_probe,
    ];
    let hooks = container
        .lifecycle
        .iter()
        .flat_map(|it| [&it.post_start, &it.pre_stop]);
    let execs = probes
        .into_iter()
        .flatten()
        .map(|it| &it.exec)
        .chain(hooks.flatten().map(|it| &it.exec));
    execs.flatten().map(|exec| &*exec.command)
}

/// The emptyDirs that no unread program can write to.
fn empty_volumes(pod: &Pod) -> Vec<Text> {
    let unread = pod
        .init_and_ordinary()
        .filter(|it| !is_readable(it, &command_line(it)));
    let written: Vec<_> = unread
        .flat_map(|it| &it.volume_mounts)
        .filter(|it| !it.read_only)
        .collect();
    let empty = pod
        .spec
        .volumes
        .iter()
        .filter(|it| it.empty_dir.is_some())
        .map(|it| it.name.clone());
    empty
        .filter(|name| written.iter().all(|mount| mount.name != *name))
        .collect()
}

impl PodSync<'_> {
    /// None if the container needs no shell. `edits` is what plugins gave it.
    pub(super) fn launch(
        &mut self,
        container: &Container,
        edits: &str,
        restart_count: i32,
    ) -> Poll<Result<Option<Launch>, String>> {
        let argv = command_line(container);
        if !is_readable(container, &argv)
            && !exec_commands(container).any(|it| is_readable(container, it))
        {
            let environment = ready!(self.environment(container, false))?;
            return Poll::Ready(self.mounts(container, &environment).map(|_| None));
        }
        let values = container.env.iter().map(|it| &it.value);
        let texts = argv
            .iter()
            .chain(exec_commands(container).flatten())
            .chain(values);
        let mut text = texts.fold(String::new(), |all, one| all + one + "\n");
        let volumes = ready!(self.volume_files(container, &text));
        text.extend(
            volumes
                .iter()
                .flat_map(|(_, files)| files)
                .map(|(_, file)| file.text.as_str()),
        );
        let own = ready!(self.environment(
            container,
            !self.pod.is_static() && SEES_SERVICES.is_match(&text)
        ))?;
        let mounts = self.mounts(container, &own)?;

        let (from_plugins, from_cdi) = device_edits::variables(edits);
        let given: super::env::Environment = from_plugins.into_iter().chain(own).collect();
        let mut expander = Expander::new();
        let argv = argv
            .iter()
            .map(|word| expander.expand(word, |name| given.get(name).cloned()))
            .collect();
        let hostname = self.hostname();
        let own = [("HOSTNAME".into(), hostname.clone())]
            .into_iter()
            .chain(given)
            .chain(from_cdi);
        let contexts = || self.pod.security_contexts(container);
        let product = self.node.metadata.labels.get("nvidia.com/gpu.product");
        let seed = self.world.config.seed_of(&self.pod).text(&container.name);
        let setup = Setup {
            name: container.name.clone(),
            environment: Arc::new([IMAGE_VARIABLES.clone(), own.collect()]),
            folder: Some(&container.working_dir)
                .filter(|it| it.starts_with('/'))
                .map_or("/".into(), Text::clone),
            mounts,
            is_read_only: contexts().any(|it| it.read_only_root_filesystem),
            address: self.pod_ip().unwrap_or_default(),
            user: contexts().find_map(|it| it.run_as_user).unwrap_or(0),
            gpus: device_edits::gpu_list(&self.world.config, edits, product).into(),
            life: self
                .role(container)
                .default_life(&self.world.config, &self.pod),
            is_service: self.restarts_after(container, 0),
            has_unknown_past: false,
            has_input: container.stdin || container.tty,
            seed: seed.turn(restart_count as u64).rng().u64(..),
            hostname,
        };
        Poll::Ready(Ok(Some(Launch {
            argv,
            message: Message {
                path: Some(&container.termination_message_path)
                    .filter(|it| !it.is_empty())
                    .map_or("/dev/termination-log".into(), Text::clone),
                falls_back_to_log: container.termination_message_policy == "FallbackToLogsOnError",
            },
            files: if text.contains("/etc") || text.contains("hostname -") {
                self.network_files(&setup)
            } else {
                Vec::new()
            },
            empty_volumes: empty_volumes(&self.pod),
            volumes,
            setup,
        })))
    }
}
