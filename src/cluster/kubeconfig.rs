//! Finds the kubeconfig and cuts it down to the context in use.

use std::env;
use std::net::IpAddr;
use std::path::Path;

use http::HeaderValue;
use http::header::USER_AGENT;
use kube::Config;
use kube::config::Kubeconfig;
use serde_json::json;

use super::Error;

const AGENT: &str = concat!("fauxlet/", env!("CARGO_PKG_VERSION"));

pub fn resolve(path: Option<&Path>, context: Option<&str>) -> Result<Kubeconfig, Error> {
    let whole = match path {
        Some(path) => Kubeconfig::read_from(std::path::absolute(path).map_err(invalid)?),
        None if has_default() => Kubeconfig::read(),
        None => Ok(in_cluster().ok_or(Error::NoKubeconfig)?),
    };
    keep_context(whole.map_err(invalid)?, context)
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
    let mut config = Config::try_from(kubeconfig.clone()).map_err(invalid)?;
    // As in kubectl, the environment's proxy is not for loopback, while a cluster's own always holds.
    let mut clusters = kubeconfig.clusters.iter().flat_map(|named| &named.cluster);
    let has_own_proxy = clusters.any(|cluster| cluster.proxy_url.iter().any(|url| !url.is_empty()));
    if !has_own_proxy && config.cluster_url.host().is_some_and(is_loopback) {
        config.proxy_url = None;
    }
    // The writer decides what is tried again.
    config.default_retry = false;
    let agent = HeaderValue::from_static(AGENT);
    config.headers.push((USER_AGENT, agent));
    Ok(config)
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost")
        || address.is_ok_and(|address| address.is_loopback() || address.is_unspecified())
}

fn invalid(cause: impl ToString) -> Error {
    Error::Kubeconfig(cause.to_string())
}
