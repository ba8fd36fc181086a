//! A stand-in for the API server on loopback, through which one program's requests go. It sees them,
//! and carries out the faults on them, so that the program needs no change.

mod proxy;
mod request;
mod traffic;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use fauxlet_formats::ProgramFault;
use fauxlet_history::Time;
use ring::rand::{SystemRandom, generate};
use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;
use tower::BoxError;

use self::proxy::{Proxy, until};
use self::traffic::{Standing, Traffic};

pub use self::request::Request;

/// How long a program may take to watch again all that it did. It may first wait out its own lease.
const RETURN_TIME: Duration = Duration::from_secs(30);

/// It closes when it is dropped.
pub struct Gate {
    /// Leads through it, with a token that is good for nothing else.
    pub kubeconfig: String,
    traffic: watch::Sender<Traffic>,
    _server: AbortOnDropHandle<()>,
}

impl Gate {
    /// Requests go on with the credentials of `upstream`, whose namespace is the program's too.
    pub async fn open(upstream: kube::Client) -> Result<Arc<Self>, BoxError> {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let own = rcgen::generate_simple_self_signed([Ipv4Addr::LOCALHOST.to_string()])?;
        let key = PrivateKeyDer::Pkcs8(own.signing_key.serialize_der().into());
        #[expect(deprecated, reason = "ring is the only provider in this build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut tls = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![own.cert.der().clone()], key)?;
        tls.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        let token = generate::<[u8; 32]>(&SystemRandom::new()).map_err(|_| "no random numbers")?;
        let token = BASE64_URL_SAFE_NO_PAD.encode(token.expose());
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "fauxlet",
            "contexts": [{"name": "fauxlet", "context": {"cluster": "gate", "user": "program", "namespace": upstream.default_namespace()}}],
            "clusters": [{"name": "gate", "cluster": {
                "server": format!("https://{}", port.local_addr()?),
                "certificate-authority-data": BASE64_STANDARD.encode(own.cert.pem()),
            }}],
            "users": [{"name": "program", "user": {"token": token}}],
        });
        let proxy = Arc::new(Proxy {
            upstream,
            pass: format!("Bearer {token}"),
            traffic: watch::Sender::default(),
        });
        Ok(Arc::new(Self {
            kubeconfig: kubeconfig.to_string(),
            traffic: proxy.traffic.clone(),
            _server: AbortOnDropHandle::new(tokio::spawn(proxy.serve(port, Arc::new(tls).into()))),
        }))
    }

    pub fn arm(&self, id: u64, fault: ProgramFault, seed: u64) {
        let standing = Standing::new(fault, seed);
        (self.traffic).send_modify(|it| _ = it.faults.insert(id, standing));
    }

    /// Waits for the write of an armed kill, after which nothing more passes.
    pub async fn sprung(&self, id: u64) {
        until(&self.traffic, |it| {
            it.faults.get(&id).is_some_and(|it| it.hits > 0)
        })
        .await;
    }

    /// Ends a fault, and tells how many writes or changes it has hit. A kill that has sprung
    /// keeps the gate shut until [`Self::revive`].
    pub fn disarm(&self, id: u64) -> usize {
        let mut hits = 0;
        self.traffic.send_modify(|traffic| {
            if traffic.has_cut() {
                traffic.last_cut = Some(std::time::Instant::now());
            }
            if let Some(standing) = traffic.faults.remove(&id) {
                hits = standing.hits;
                let is_kill = matches!(standing.fault, ProgramFault::ProgramKill(_));
                traffic.kills += usize::from(is_kill && hits > 0);
            }
        });
        hits
    }

    /// Shuts the gate, and asks whoever runs the program to kill it.
    pub fn condemn(&self) {
        self.traffic.send_modify(|it| it.kills += 1);
    }

    pub fn revive(&self) {
        self.traffic.send_modify(|it| {
            it.kills -= 1;
            it.expired.clear();
        });
    }

    pub async fn until_condemned_is(&self, wanted: bool) {
        until(&self.traffic, |it| (it.kills > 0) == wanted).await;
    }

    /// For whoever runs the program.
    pub fn set_dead(&self, is_dead: bool) {
        self.traffic.send_modify(|it| it.is_dead = is_dead);
    }

    pub fn is_dead(&self) -> bool {
        self.traffic.borrow().is_dead
    }

    pub async fn until_dead_is(&self, wanted: bool) {
        until(&self.traffic, |it| it.is_dead == wanted).await;
    }

    /// The objects that the program watches now.
    pub fn watched(&self) -> Vec<String> {
        let traffic = self.traffic.borrow();
        let open = traffic.watches.iter().filter(|it| *it.1 > 0);
        open.map(|it| it.0.clone()).collect()
    }

    /// Waits, though not for ever, until it watches these again.
    pub async fn until_watched(&self, objects: &[String]) {
        let is_back = |it: &Traffic| objects.iter().all(|name| it.watches.get(name) > Some(&0));
        let _ = tokio::time::timeout(RETURN_TIME, until(&self.traffic, is_back)).await;
    }

    pub fn has_faults(&self) -> bool {
        !self.traffic.borrow().faults.is_empty()
    }

    pub fn is_cut_off(&self) -> bool {
        self.traffic.borrow().is_cut_off()
    }

    /// The program's first watches and successful writes.
    pub fn log(&self) -> Vec<(Time, Request)> {
        self.traffic.borrow().log.clone()
    }
}
