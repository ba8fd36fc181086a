//! A container's environment, and the checks that end in CreateContainerConfigError.

use std::collections::BTreeMap;
use std::task::{Poll, ready};

use fauxlet_formats::Quantity;

use super::PodSync;
use crate::api::{Container, DataRef, EnvSource, ObjectKind, ResourceField, Service, Text};

pub type Environment = BTreeMap<Text, Text>;

/// What `$(NAME)` may add to one container. Each variable could double the one before.
const EXPANSION_BYTES: usize = 1 << 20;

/// Replaces `$(NAME)`, as `third_party/forked/golang/expansion` does.
pub struct Expander(usize);

impl Expander {
    pub fn new() -> Self {
        Self(EXPANSION_BYTES)
    }

    pub fn expand(&mut self, text: &str, value_of: impl Fn(&str) -> Option<Text>) -> String {
        let (mut expanded, mut rest) = (String::new(), text);
        // Past the last bracket no name can end.
        let tail = text.len() - text.rfind(')').unwrap_or(0);
        while let Some((before, after)) = rest.split_once('$') {
            expanded += before;
            let reference = after.strip_prefix('(').filter(|it| it.len() >= tail);
            rest = match reference.and_then(|it| it.split_once(')')) {
                Some((name, after)) => {
                    let value = value_of(name).filter(|it| it.len() <= self.0);
                    self.0 -= value.as_ref().map_or(0, Text::len);
                    expanded += &value.unwrap_or_else(|| format!("$({name})").into());
                    after
                }
                None => {
                    expanded.push('$');
                    after.strip_prefix('$').unwrap_or(after)
                }
            };
        }
        expanded + rest
    }
}

impl PodSync<'_> {
    /// See `makeEnvironmentVariables` in `kubelet_pods.go`. Services are read only if `with_services`.
    pub(super) fn environment(
        &mut self,
        container: &Container,
        with_services: bool,
    ) -> Poll<Result<Environment, String>> {
        let services = if with_services {
            ready!(self.service_variables())
        } else {
            Environment::new()
        };
        let mut all = Environment::new();
        for from in container.env_from.iter() {
            for (kind, data) in data_refs(&from.config_map_ref, &from.secret_ref) {
                let object = ready!(self.read_data(kind, data))?;
                let pairs = object.iter().flat_map(|object| object.variables(kind));
                all.extend(
                    pairs.map(|(key, value)| (format!("{}{key}", from.prefix).into(), value)),
                );
            }
        }
        let mut expander = Expander::new();
        for variable in container.env.iter() {
            let value = match &variable.value_from {
                Some(source) => ready!(self.value_from(container, source))?,
                None => Some(
                    expander
                        .expand(&variable.value, |name| {
                            all.get(name).or(services.get(name)).cloned()
                        })
                        .into(),
                ),
            };
            all.extend(value.map(|value| (Text::new(&variable.name), value)));
        }
        Poll::Ready(Ok(services.into_iter().chain(all).collect()))
    }

    fn value_from(
        &mut self,
        container: &Container,
        source: &EnvSource,
    ) -> Poll<Result<Option<Text>, String>> {
        if let Some(field) = &source.field_ref {
            return self.field(&field.field_path).map(|value| Ok(Some(value)));
        } else if let Some(field) = &source.resource_field_ref {
            return Poll::Ready(self.resource_field(container, field).map(Some));
        }
        let Some((kind, data)) =
            data_refs(&source.config_map_key_ref, &source.secret_key_ref).next()
        else {
            return Poll::Ready(Ok(None));
        };
        let (object, key) = (
            ready!(self.read_data(kind, data))?,
            data.key.as_deref().unwrap_or_default(),
        );
        Poll::Ready(match object.and_then(|object| object.variable(kind, key)) {
            None if !data.optional => {
                let namespace = &self.pod.metadata.namespace;
                Err(format!(
                    "couldn't find key {key} in {kind:?} {namespace}/{}",
                    data.name
                ))
            }
            value => Ok(value),
        })
    }

    /// A field of the downward API. The API server lets no other path through.
    pub(super) fn field(&mut self, path: &str) -> Poll<Text> {
        let pod = self.pod.clone();
        let (path, key) = path
            .split_once("['")
            .map_or((path, None), |it| (it.0, it.1.strip_suffix("']")));
        let of_map = |map: &BTreeMap<String, String>| match key {
            Some(key) => map.get(key).map(Text::new).unwrap_or_default(),
            None => (map
                .iter()
                .map(|(key, value)| format!("{key}={value:?}"))
                .collect::<Vec<_>>())
            .join("\n")
            .into(),
        };
        Poll::Ready(match path {
            "metadata.name" => pod.metadata.name.clone(),
            "metadata.namespace" => pod.metadata.namespace.clone(),
            "metadata.uid" => Text::new(&pod.metadata.uid),
            "metadata.labels" => of_map(&pod.metadata.labels),
            "metadata.annotations" if pod.is_static() => of_map(&pod.metadata.annotations),
            "metadata.annotations" => {
                match ready!(self.read(ObjectKind::PodAnnotations, &pod.metadata.name)) {
                    Ok(all) => of_map(
                        &all.data
                            .iter()
                            .map(|(key, value)| (key.clone(), value.0.to_string()))
                            .collect(),
                    ),
                    Err(_) => of_map(&pod.metadata.annotations),
                }
            }
            "spec.nodeName" => pod.spec.node_name.clone(),
            "spec.serviceAccountName" => pod.spec.service_account_name.clone(),
            "status.hostIP" | "status.hostIPs" => self.host_ip().unwrap_or_default(),
            "status.podIP" | "status.podIPs" => self.pod_ip().unwrap_or_default(),
            _ => Text::default(),
        })
    }

    /// See `ExtractContainerResourceValue`. A limit that is not set is the pod's, or else the node's.
    pub(super) fn resource_field(
        &self,
        own: &Container,
        field: &ResourceField,
    ) -> Result<Text, String> {
        let container = match field.container_name.as_str() {
            "" => own,
            name => self
                .pod
                .container(name)
                .ok_or(format!("container {name} not found"))?,
        };
        let (kind, name) = field.resource.split_once('.').unwrap_or_default();
        let limits = [
            &container.resources.limits,
            &self.pod.spec.resources.limits,
            &self.node.status.allocatable,
        ];
        let amount = match kind {
            "requests" => container.resources.requests.get(name),
            _ => limits
                .iter()
                .find_map(|all| all.get(name).filter(|it| !it.is_zero())),
        };
        let divisor = field
            .divisor
            .filter(|it| !it.is_zero())
            .unwrap_or(Quantity::from_units(1));
        let size = if name == "cpu" {
            Quantity::millis
        } else {
            Quantity::units
        };
        let [amount, divisor] =
            [*amount.unwrap_or(&Quantity::ZERO), divisor].map(|it| size(it).unsigned_abs());
        Ok(amount.div_ceil(divisor.max(1)).to_string().into())
    }

    /// See `getServiceEnvVarMap`. Without the right to list Services there are none.
    fn service_variables(&mut self) -> Poll<Environment> {
        let namespace = self.pod.metadata.namespace.clone();
        let has_links = self.pod.spec.enable_service_links != Some(false);
        let default = self.read(ObjectKind::Services, "default");
        let own = has_links.then(|| self.read(ObjectKind::Services, &namespace));
        let (default, own) = (
            ready!(default),
            ready!(own.map_or(Poll::Ready(None), |it| it.map(Result::ok))),
        );
        let api = default
            .iter()
            .flat_map(|list| &list.items)
            .filter(|it| it.metadata.name == "kubernetes");
        let all = api.chain(own.iter().flat_map(|list| &list.items));
        Poll::Ready(
            all.flat_map(variables_of)
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        )
    }

    /// An image's own user is taken not to be root.
    pub(super) fn check_user(&self, container: &Container) -> Result<(), String> {
        let contexts = || self.pod.security_contexts(container);
        let forbids_root = contexts().find_map(|context| context.run_as_non_root) == Some(true);
        if forbids_root && contexts().find_map(|context| context.run_as_user) == Some(0) {
            let (pod, name) = (self.pod.log_name(), &container.name);
            return Err(format!(
                "container's runAsUser breaks non-root policy (pod: {pod:?}, container: {name})"
            ));
        }
        Ok(())
    }
}

fn data_refs<'a>(
    config_map: &'a Option<DataRef>,
    secret: &'a Option<DataRef>,
) -> impl Iterator<Item = (ObjectKind, &'a DataRef)> {
    let both = [
        (ObjectKind::ConfigMap, config_map),
        (ObjectKind::Secret, secret),
    ];
    both.into_iter()
        .filter_map(|(kind, data)| Some((kind, data.as_ref()?)))
}

/// See `envvars.FromServices`.
fn variables_of(service: &Service) -> Vec<(String, String)> {
    let (ip, ports) = (&service.spec.cluster_ip, &service.spec.ports);
    let Some(first) = ports.first().filter(|_| !ip.is_empty() && ip != "None") else {
        return Vec::new();
    };
    let shout = |name: &str| name.to_uppercase().replace('-', "_");
    let (name, host) = (
        shout(&service.metadata.name),
        if ip.contains(':') {
            format!("[{ip}]")
        } else {
            ip.clone()
        },
    );
    let mut all = vec![
        (format!("{name}_SERVICE_HOST"), ip.clone()),
        (format!("{name}_SERVICE_PORT"), first.port.to_string()),
        (
            format!("{name}_PORT"),
            format!("{}://{host}:{}", first.protocol.to_lowercase(), first.port),
        ),
    ];
    for port in ports {
        let (number, protocol) = (port.port.to_string(), port.protocol.to_lowercase());
        if !port.name.is_empty() {
            all.push((
                format!("{name}_SERVICE_PORT_{}", shout(&port.name)),
                number.clone(),
            ));
        }
        let link = [
            ("", format!("{protocol}://{host}:{number}")),
            ("_PROTO", protocol),
            ("_PORT", number),
            ("_ADDR", ip.clone()),
        ];
        all.extend(link.map(|(suffix, value)| {
            (
                format!("{name}_PORT_{}_{}{suffix}", port.port, port.protocol),
                value,
            )
        }));
    }
    all
}
