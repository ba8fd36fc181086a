//! A container's mounts, and the files that the kubelet makes for it. See `makeMounts`.

use std::task::{Poll, ready};

use fauxlet_shell::{File, Mount, Setup};

use super::PodSync;
use super::env::{Environment, Expander};
use crate::api::{Container, DataRef, DownwardFiles, ObjectKind, Text, Volume, VolumeMount};

type Files = Vec<(String, File)>;

fn file(text: &str, mode: Option<i32>) -> File {
    File {
        is_executable: mode.unwrap_or(0) & 0o111 != 0,
        ..File::from(text.to_owned())
    }
}

fn is_made_of_objects(volume: &Volume) -> bool {
    volume.config_map.is_some()
        || volume.secret.is_some()
        || volume.projected.is_some()
        || volume.downward_api.is_some()
}

fn sub_path(mount: &VolumeMount, environment: &Environment) -> Result<Text, String> {
    let Some(expression) = &mount.sub_path_expr else {
        return Ok(mount.sub_path.as_deref().map(Text::new).unwrap_or_default());
    };
    let missing = std::cell::RefCell::new(std::collections::BTreeSet::new());
    let path = Expander::new().expand(expression, |name| {
        let value = environment.get(name).filter(|it| !it.is_empty()).cloned();
        missing
            .borrow_mut()
            .extend(value.is_none().then(|| name.to_owned()));
        value
    });
    let missing: Vec<_> = missing.into_inner().into_iter().collect();
    if !missing.is_empty() {
        Err(format!("missing value for {}", missing.join(", ")))
    } else if path.starts_with('/') {
        Err(format!(
            "error SubPath `{path}` must not be an absolute path"
        ))
    } else if path.split('/').any(|part| part == "..") {
        Err(format!(
            "unable to provision SubPath `{path}`: must not contain '..'"
        ))
    } else {
        Ok(path.into())
    }
}

impl PodSync<'_> {
    fn volume_of(&self, mount: &VolumeMount) -> Option<&Volume> {
        self.pod
            .spec
            .volumes
            .iter()
            .find(|volume| volume.name == mount.name)
    }

    pub(super) fn mounts(
        &self,
        container: &Container,
        environment: &Environment,
    ) -> Result<Box<[Mount]>, String> {
        let mounts = container.volume_mounts.iter().map(|mount| {
            let path = &mount.mount_path;
            Ok(Mount {
                path: if path.starts_with('/') {
                    path.clone()
                } else {
                    format!("/{path}").into()
                },
                volume: mount.name.clone(),
                sub_path: sub_path(mount, environment)?,
                is_read_only: mount.read_only
                    || self.volume_of(mount).is_some_and(is_made_of_objects),
            })
        });
        mounts.collect()
    }

    /// The container's volumes that are made of API objects, as far as those can still be read.
    /// The service account's is left out, and costs nothing, unless `script` names it.
    pub(super) fn volume_files(
        &mut self,
        container: &Container,
        script: &str,
    ) -> Poll<Vec<(Text, Files)>> {
        let mut volumes = Vec::new();
        for mount in &container.volume_mounts {
            let is_wanted =
                !mount.mount_path.ends_with("/serviceaccount") || script.contains("serviceaccount");
            let volume = self
                .volume_of(mount)
                .filter(|it| is_wanted && is_made_of_objects(it))
                .cloned();
            if let Some(volume) = volume
                && let Ok(files) = ready!(self.files_of(container, &volume))
            {
                volumes.push((volume.name, files));
            }
        }
        Poll::Ready(volumes)
    }

    fn files_of(&mut self, container: &Container, volume: &Volume) -> Poll<Result<Files, String>> {
        let mut files = Files::new();
        let projections = volume
            .projected
            .iter()
            .flat_map(|it| it.sources.as_deref().unwrap_or_default());
        let mode = volume.projected.as_ref().and_then(|it| it.default_mode);
        let sources = projections
            .clone()
            .map(|it| (&it.config_map, &it.secret, &it.downward_api));
        for (config_map, secret, downward) in
            sources.chain([(&volume.config_map, &volume.secret, &volume.downward_api)])
        {
            for (kind, data) in [
                (ObjectKind::ConfigMap, config_map),
                (ObjectKind::Secret, secret),
            ] {
                if let Some(data) = data {
                    files.extend(ready!(self.data_files(
                        kind,
                        data,
                        data.default_mode.or(mode)
                    ))?);
                }
            }
            if let Some(downward) = downward {
                files.extend(ready!(self.downward_files(container, downward))?);
            }
        }
        let tokens = projections.filter_map(|it| it.service_account_token.as_ref());
        files.extend(tokens.map(|token| (token.path.clone(), file("not-a-token", None))));
        Poll::Ready(Ok(files))
    }

    fn data_files(
        &mut self,
        kind: ObjectKind,
        data: &DataRef,
        mode: Option<i32>,
    ) -> Poll<Result<Files, String>> {
        let object = ready!(self.read_data(kind, data))?.unwrap_or_default();
        let whole = object
            .keys()
            .filter(|_| data.items.is_empty())
            .map(|key| (key, key, mode));
        let chosen = data
            .items
            .iter()
            .map(|item| (&item.key, &item.path, item.mode.or(mode)));
        let files = (whole.chain(chosen)).filter_map(|(key, path, mode)| {
            Some((path.clone(), file(&object.content(kind, key)?, mode)))
        });
        Poll::Ready(Ok(files.collect()))
    }

    fn downward_files(
        &mut self,
        container: &Container,
        source: &DownwardFiles,
    ) -> Poll<Result<Files, String>> {
        let mut files = Files::new();
        for item in &source.items {
            let text = match (&item.field_ref, &item.resource_field_ref) {
                (Some(field), _) => ready!(self.field(&field.field_path)),
                (_, Some(field)) => self.resource_field(container, field)?,
                _ => continue,
            };
            files.push((item.path.clone(), file(&text, None)));
        }
        Poll::Ready(Ok(files))
    }

    /// See `GeneratePodHostNameAndDomain`.
    pub(super) fn hostname(&self) -> Text {
        let (spec, names) = (&self.pod.spec, self.pod.spec.hostname.as_deref());
        let name = names.unwrap_or(&self.pod.metadata.name);
        let name = name[..name.floor_char_boundary(63)].trim_end_matches(['-', '.']);
        match self.domain() {
            _ if spec.host_network => spec.node_name.clone(),
            Some(domain) if spec.set_hostname_as_fqdn => format!("{name}.{domain}").into(),
            _ => name.into(),
        }
    }

    fn domain(&self) -> Option<String> {
        let subdomain = self.pod.spec.subdomain.as_ref()?;
        Some(format!(
            "{subdomain}.{}.svc.cluster.local",
            self.pod.metadata.namespace
        ))
    }

    /// See `managedHostsFileContent`.
    pub(super) fn network_files(&self, setup: &Setup) -> Files {
        let (address, name) = (
            &setup.address,
            setup.hostname.split('.').next().unwrap_or_default(),
        );
        let full = self
            .domain()
            .map(|domain| format!("{name}.{domain}\t"))
            .unwrap_or_default();
        let mut hosts = format!(
            "# Kubernetes-managed hosts file.\n127.0.0.1\tlocalhost\n::1\tlocalhost ip6-localhost ip6-loopback\n\
             fe00::0\tip6-localnet\nfe00::0\tip6-mcastprefix\nfe00::1\tip6-allnodes\nfe00::2\tip6-allrouters\n\
             {address}\t{full}{name}\n"
        );
        for (index, alias) in self.pod.spec.host_aliases.iter().enumerate() {
            let heading = if index == 0 {
                "\n# Entries added by HostAliases.\n"
            } else {
                ""
            };
            hosts += &format!("{heading}{}\t{}\n", alias.ip, alias.hostnames.join("\t"));
        }
        let hostname = format!("{}\n", setup.hostname);
        vec![
            ("/etc/hosts".into(), hosts.into()),
            ("/etc/hostname".into(), hostname.into()),
        ]
    }
}
