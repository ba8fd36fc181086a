//! The way from a `command` plugin to the API server, which is cut and slowed with its node's.
//!
//! It only copies bytes, so TLS runs from the plugin to the server and is verified as ever.

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::time::Duration;

use http::Uri;
use kube::config::Kubeconfig;
use tempfile::{NamedTempFile, TempPath};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::{Error, Setup};
use crate::cluster::Gate;

/// Further clients wait.
const MAX_CONNECTIONS: usize = 32;

/// How long to wait after a failed accept, which usually means that descriptors have run out.
const ACCEPT_PAUSE: Duration = Duration::from_secs(1);

/// A port on loopback and a kubeconfig, with the user's credentials. Both go when this is dropped.
pub struct ApiGate {
    _kubeconfig: TempPath,
    _task: AbortOnDropHandle<()>,
}

impl ApiGate {
    /// Opens a gate, and writes a kubeconfig that leads through it to `path`.
    pub async fn open(setup: &Setup, path: &Path) -> Result<Self, Error> {
        let no_port = |cause| Error::Kubeconfig(format!("cannot open a port: {cause}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await;
        let listener = listener.map_err(no_port)?;
        let mut kubeconfig = setup.cluster.kubeconfig().clone();
        let upstream = redirect(&mut kubeconfig, listener.local_addr().map_err(no_port)?);
        let upstream = upstream.map_err(Error::Kubeconfig)?;
        let file =
            write_private(path, &kubeconfig).map_err(|cause| Error::file("write", path, cause))?;
        let task = tokio::spawn(serve(listener, upstream, setup.link.gate()));
        Ok(Self {
            _kubeconfig: file,
            _task: AbortOnDropHandle::new(task),
        })
    }
}

/// Points the first hop, which is the proxy if there is one, at the gate. Gives what it was.
fn redirect(kubeconfig: &mut Kubeconfig, gate: SocketAddr) -> Result<(String, u16), String> {
    let mut clusters = kubeconfig.clusters.iter_mut().flat_map(|c| &mut c.cluster);
    let cluster = clusters.next().ok_or("it has no cluster")?;
    let proxy = cluster.proxy_url.as_mut().filter(|url| !url.is_empty());
    let is_direct = proxy.is_none();
    let url = proxy
        .or(cluster.server.as_mut())
        .ok_or("it has no server")?;
    let uri: Uri = url.parse().map_err(|error| format!("bad URL: {error}"))?;
    let (Some(scheme), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
        return Err("its server is not a whole URL".into());
    };
    let default_port = match scheme {
        "https" if !is_direct => return Err("an https proxy cannot be gated".into()),
        "https" => 443,
        "http" => 80,
        _ => 1080,
    };
    let host = authority.host().trim_matches(['[', ']']).to_owned();
    let user = authority.as_str().rsplit_once('@');
    let user = user.map(|(user, _)| format!("{user}@")).unwrap_or_default();
    *url = format!(
        "{scheme}://{user}{gate}{}",
        uri.path().trim_end_matches('/')
    );
    if is_direct {
        cluster.tls_server_name.get_or_insert_with(|| host.clone());
    }
    Ok((host, authority.port_u16().unwrap_or(default_port)))
}

/// A temporary file is readable by its owner alone from the start, and stays so when renamed.
fn write_private(path: &Path, kubeconfig: &Kubeconfig) -> io::Result<TempPath> {
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(&serde_json::to_vec_pretty(kubeconfig)?)?;
    file.persist(path)?;
    TempPath::try_from_path(path)
}

async fn serve(listener: TcpListener, upstream: (String, u16), gate: watch::Receiver<Gate>) {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            Some(_) = connections.join_next() => {}
            accepted = listener.accept(), if connections.len() < MAX_CONNECTIONS => match accepted {
                Ok((client, _)) => {
                    connections.spawn(connect(client, upstream.clone(), gate.clone()));
                }
                Err(error) => {
                    tracing::warn!("cannot accept a plugin's connection to the API: {error}");
                    sleep(ACCEPT_PAUSE).await;
                }
            },
        }
    }
}

async fn connect(
    mut client: TcpStream,
    upstream: (String, u16),
    mut gate: watch::Receiver<Gate>,
) -> io::Result<()> {
    pass(&mut gate, 0).await?;
    let mut server = TcpStream::connect(upstream).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let ((from_client, to_client), (from_server, to_server)) = (client.split(), server.split());
    let outward = copy(from_client, to_server, gate.clone());
    tokio::try_join!(outward, copy(from_server, to_client, gate)).map(drop)
}

async fn copy(
    mut from: ReadHalf<'_>,
    mut to: WriteHalf<'_>,
    mut gate: watch::Receiver<Gate>,
) -> io::Result<()> {
    let mut turn = 0;
    loop {
        turn += 1;
        // Reading only after the wait lets all that has come meanwhile share one delay.
        from.peek(&mut [0]).await?;
        pass(&mut gate, turn).await?;
        let mut buffer = Vec::with_capacity(64 * 1024);
        if from.read_buf(&mut buffer).await? == 0 {
            return to.shutdown().await;
        }
        to.write_all(&buffer).await?;
    }
}

/// Waits out the delay, and any partition: like a real one it is silent, and resets nothing.
async fn pass(gate: &mut watch::Receiver<Gate>, turn: u64) -> io::Result<()> {
    let delay = gate.borrow_and_update().delay_of(turn);
    if let Some(delay) = delay {
        let _ = timeout(delay, gate.changed()).await;
    }
    let open = gate.wait_for(|gate| !gate.partitioned).await;
    open.map(drop).map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn redirected(cluster: Value) -> (Value, (String, u16)) {
        let whole = json!({"clusters": [{"name": "c", "cluster": cluster}]});
        let mut kubeconfig = serde_json::from_value(whole).unwrap();
        let upstream = redirect(&mut kubeconfig, ([127, 0, 0, 1], 9).into()).unwrap();
        (json!(kubeconfig.clusters[0].cluster), upstream)
    }

    #[test]
    fn the_server_keeps_its_name_for_tls() {
        let (cluster, upstream) = redirected(json!({"server": "https://k8s.example/c/1"}));
        let wanted = json!({"server": "https://127.0.0.1:9/c/1", "tls-server-name": "k8s.example"});
        assert_eq!((cluster, upstream), (wanted, ("k8s.example".into(), 443)));
    }

    #[test]
    fn a_proxy_is_gated_in_place_of_the_server() {
        let server = "https://k8s.example";
        let given = json!({"server": server, "proxy-url": "socks5://u:p@[::1]:7"});
        let wanted = json!({"server": server, "proxy-url": "socks5://u:p@127.0.0.1:9"});
        assert_eq!(redirected(given), (wanted, ("::1".into(), 7)));
    }
}
