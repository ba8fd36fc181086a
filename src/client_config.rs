//! Turns a kubeconfig into a client's settings, with the proxy that kubectl would take.
//!
//! kube's own loader reads `NO_PROXY` by stricter rules than Go's, and holds it against a `proxy-url`.

use std::net::IpAddr;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Uri;
use ipnet::IpNet;
use kube::Config;
use kube::config::{ExecAuthCluster, Kubeconfig};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tower::BoxError;

/// Of the first cluster, context and user. It takes no proxy but the cluster's own.
pub fn of(kubeconfig: &Kubeconfig) -> Result<Config, BoxError> {
    let cluster = kubeconfig
        .clusters
        .iter()
        .find_map(|it| it.cluster.as_ref());
    let cluster = cluster.ok_or("its context names no cluster that it has")?;
    let mut config = Config::new(
        cluster
            .server
            .as_deref()
            .ok_or("it has no server")?
            .parse()?,
    );
    let authorities = match (
        &cluster.certificate_authority_data,
        &cluster.certificate_authority,
    ) {
        (Some(data), _) => {
            Some(BASE64_STANDARD.decode(data.split_whitespace().collect::<String>())?)
        }
        (None, Some(path)) => Some(std::fs::read(path).map_err(|it| format!("{path}: {it}"))?),
        (None, None) => None,
    };
    let parse = |pem: Vec<u8>| {
        CertificateDer::pem_slice_iter(&pem)
            .map(|it| it.map(|it| it.to_vec()))
            .collect::<Result<_, _>>()
    };
    config.root_cert = authorities.map(parse).transpose()?;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify.unwrap_or(false);
    config.disable_compression = cluster.disable_compression.unwrap_or(false);
    config.tls_server_name = cluster.tls_server_name.clone();
    config.proxy_url = cluster
        .proxy_url
        .iter()
        .find(|it| !it.is_empty())
        .map(|it| with_port(it))
        .transpose()?;
    let namespace = kubeconfig
        .contexts
        .iter()
        .find_map(|it| it.context.as_ref()?.namespace.clone());
    config.default_namespace = namespace.unwrap_or(config.default_namespace);
    config.auth_info = kubeconfig
        .auth_infos
        .iter()
        .find_map(|it| it.auth_info.clone())
        .unwrap_or_default();
    if let Some(exec) = config
        .auth_info
        .exec
        .as_mut()
        .filter(|it| it.provide_cluster_info)
    {
        exec.cluster = Some(ExecAuthCluster::try_from(cluster)?);
    }
    // Callers decide what is tried again.
    config.default_retry = false;
    Ok(config)
}

fn with_port(proxy: &str) -> Result<Uri, BoxError> {
    let uri: Uri = proxy.parse()?;
    match (uri.scheme_str(), uri.authority()) {
        (Some(scheme @ ("socks5" | "socks5h")), Some(host)) if host.port().is_none() => {
            Ok(format!("{scheme}://{host}:1080").parse()?)
        }
        _ => Ok(uri),
    }
}

/// The proxy that the environment gives for a server. See Go's `httpproxy`.
pub fn proxy_for(server: &str, variable: impl Fn(&str) -> Option<String>) -> Option<String> {
    let either = |name: &str| {
        let mut values = [name, &name.to_lowercase()]
            .map(&variable)
            .into_iter()
            .flatten();
        values.find(|it| !it.is_empty())
    };
    let server: Uri = server.parse().ok()?;
    let (name, port) = match server.scheme_str() {
        Some("http") => ("HTTP_PROXY", 80),
        _ => ("HTTPS_PROXY", 443),
    };
    let (host, port) = (
        server.host()?.to_lowercase(),
        server.port_u16().unwrap_or(port),
    );
    let host = host.trim_matches(['[', ']']);
    let is_local = host == "localhost"
        || host
            .parse()
            .is_ok_and(|it: IpAddr| it.is_loopback() || it.is_unspecified());
    let exempt = either("NO_PROXY").unwrap_or_default().to_lowercase();
    let is_direct = is_local || exempt.split(',').any(|it| exempts(it.trim(), host, port));
    let proxy = either(name).filter(|_| !is_direct)?;
    Some(if proxy.contains("://") {
        proxy
    } else {
        format!("http://{proxy}")
    })
}

fn exempts(entry: &str, host: &str, port: u16) -> bool {
    let address = host.parse::<IpAddr>().ok();
    if let Ok(network) = entry
        .parse::<IpNet>()
        .or(entry.parse::<IpAddr>().map(IpNet::from))
    {
        return address.is_some_and(|it| network.contains(&it));
    }
    let (name, own_port) = entry.rsplit_once(':').unwrap_or((entry, ""));
    let name = name.trim_matches(['[', ']']);
    let is_it = match (address, name.strip_prefix("*.").or(name.strip_prefix('.'))) {
        (Some(address), _) => name.parse() == Ok(address),
        (None, Some(domain)) => host.ends_with(&format!(".{domain}")),
        (None, None) => !name.is_empty() && (host == name || host.ends_with(&format!(".{name}"))),
    };
    entry == "*" || is_it && (own_port.is_empty() || own_port == port.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy(server: &str, exempt: &str) -> Option<String> {
        proxy_for(server, |name| match name {
            "https_proxy" => Some("proxy:3128".to_owned()),
            "NO_PROXY" => Some(exempt.to_owned()),
            _ => None,
        })
    }

    #[test]
    fn no_proxy_is_read_as_go_reads_it() {
        let (named, numbered) = ("https://api.k8s.example:6443", "https://10.1.2.3");
        for (server, exempt) in [
            (named, ",x, K8s.Example ,"),
            (named, ".example"),
            (named, "*.k8s.example:6443"),
            (named, "a,*"),
            (numbered, "10.0.0.0/8"),
            (numbered, "10.1.2.3:443"),
            ("https://[fd00::1]:6443", "fd00::1"),
            ("https://127.0.0.2", ""),
            ("https://localhost", ""),
            ("https://[::1]", ""),
            ("https://0.0.0.0", ""),
            ("http://api.k8s.example", ""),
        ] {
            assert_eq!(proxy(server, exempt), None, "{server} {exempt}");
        }
        for (server, exempt) in [
            (named, ""),
            ("https://10.0.0.1", ""),
            ("https://localhost.example", ""),
            (named, "x k8s.example"),
            (named, ".api.k8s.example,8s.example,k8s.example:443"),
            (numbered, "10.0.0.0/16,.3,10.1.2.3:6443,10.0.0.0/99"),
        ] {
            assert_eq!(
                proxy(server, exempt).as_deref(),
                Some("http://proxy:3128"),
                "{exempt}"
            );
        }
    }
}
