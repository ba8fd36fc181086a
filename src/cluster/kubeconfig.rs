//! Finds the kubeconfig and cuts it down to the context in use.

use std::env;
use std::path::Path;

use http::HeaderValue;
use http::header::USER_AGENT;
use kube::Config;
use kube::config::Kubeconfig;
use serde_json::json;

use super::Error;
use crate::client_config;

const AGENT: &str = concat!("fauxlet/", env!("CARGO_PKG_VERSION"));

pub fn resolve(path: Option<&Path>, context: Option<&str>) -> Result<Kubeconfig, Error> {
    let whole = match path {
        Some(path) => Kubeconfig::read_from(std::path::absolute(path).map_err(invalid)?),
        None if has_default() => Kubeconfig::read(),
        None => Ok(in_cluster().ok_or(Error::NoKubeconfig)?),
    };
    let mut kept = keep_context(whole.map_err(invalid)?, context)?;
    // Written in, so that the gate of a plugin, whose server is on loopback, takes it too.
    for cluster in kept.clusters.iter_mut().flat_map(|it| &mut it.cluster) {
        let of_environment =
            || client_config::proxy_for(cluster.server.as_ref()?, |it| env::var(it).ok());
        cluster.proxy_url = cluster
            .proxy_url
            .clone()
            .filter(|it| !it.is_empty())
            .or_else(of_environment);
    }
    Ok(kept)
}

fn has_default() -> bool {
    env::var_os("KUBECONFIG").is_some_and(|paths| !paths.is_empty())
        || env::home_dir().is_some_and(|home| home.join(".kube/config").exists())
}

/// A pod's service account, written as a kubeconfig.
fn in_cluster() -> Option<Kubeconfig> {
    let config = Config::incluster().ok()?;
    let cluster = json!({
        "server": config.cluster_url.to_string(),
        "certificate-authority": config.root_cert_file,
    });
    let context = json!({"cluster": "local", "user": "pod", "namespace": config.default_namespace});
    let kubeconfig = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "in-cluster",
        "contexts": [{"name": "in-cluster", "context": context}],
        "clusters": [{"name": "local", "cluster": cluster}],
        "users": [{"name": "pod", "user": config.auth_info}],
    });
    serde_json::from_value(kubeconfig).ok()
}

fn keep_context(mut config: Kubeconfig, wanted: Option<&str>) -> Result<Kubeconfig, Error> {
    let names: Vec<_> = config.contexts.iter().map(|named| &named.name).collect();
    let advice = format!("choose one of {names:?} with --context");
    let name = wanted
        .or(config.current_context.as_deref())
        .filter(|name| !name.is_empty())
        .ok_or_else(|| invalid(format!("it has no current context; {advice}")))?
        .to_owned();
    config.contexts.retain(|named| named.name == name);
    let context = config.contexts.first();
    let context = context
        .and_then(|named| named.context.clone())
        .ok_or_else(|| invalid(format!("it has no context {name:?}; {advice}")))?;
    config.current_context = Some(name);
    config
        .clusters
        .retain(|named| named.name == context.cluster);
    config
        .auth_infos
        .retain(|named| Some(&named.name) == context.user.as_ref());
    Ok(config)
}

pub fn client_config(kubeconfig: &Kubeconfig) -> Result<Config, Error> {
    let mut config = client_config::of(kubeconfig).map_err(invalid)?;
    let agent = HeaderValue::from_static(AGENT);
    config.headers.push((USER_AGENT, agent));
    Ok(config)
}

fn invalid(cause: impl ToString) -> Error {
    Error::Kubeconfig(cause.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn two_contexts() -> Kubeconfig {
        let yaml = "
current-context: a
contexts:
- {name: a, context: {cluster: a, user: a}}
- {name: b, context: {cluster: b, user: b}}
clusters: [{name: a, cluster: {server: 'https://a'}}, {name: b, cluster: {server: 'https://b'}}]
users: [{name: a, user: {token: token-a}}, {name: b, user: {token: token-b}}]
";
        Kubeconfig::from_yaml(yaml).unwrap()
    }

    #[test]
    fn other_contexts_and_their_credentials_are_left_out() {
        let kept = keep_context(two_contexts(), Some("b")).unwrap();
        assert_eq!(client_config(&kept).unwrap().cluster_url, "https://b/");
        let text = serde_json::to_string(&kept).unwrap();
        assert!(text.contains("token-b") && !text.contains("token-a"));
    }

    #[test]
    fn an_unknown_context_is_answered_with_the_known_ones() {
        let error = keep_context(two_contexts(), Some("c")).unwrap_err();
        assert_eq!(
            error.to_string(),
            r#"cannot use the kubeconfig: it has no context "c"; choose one of ["a", "b"] with --context"#
        );
    }
}
