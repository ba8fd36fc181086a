//! An admission webhook on loopback that refuses or holds up writes when it is told to.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use base64::prelude::{BASE64_STANDARD, Engine};
use fauxlet_e2e::{Objects, PATIENCE, eventually};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use rustls::pki_types::PrivateKeyDer;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio_rustls::TlsAcceptor;

/// What a node writes, less the deletions of pods, which look like a test's own.
pub const WRITES: [&str; 5] = [
    "nodes/status",
    "pods/status",
    "leases",
    "resourceslices",
    "events",
];

#[derive(Default)]
struct Verdicts {
    /// The HTTP status of a refusal. Without one, all is allowed.
    code: Option<u16>,
    /// How often each resource has been refused with it.
    refused: BTreeMap<String, usize>,
    /// The request to hold up, and who is to hear of it.
    trap: Option<(Value, oneshot::Sender<Held>)>,
}

/// A request that goes on when this is dropped.
pub type Held = oneshot::Sender<()>;

/// It serves until the test ends.
#[derive(Clone, Default)]
pub struct Webhook(Arc<Mutex<Verdicts>>);

impl Webhook {
    pub async fn install(objects: &Objects, resources: &[&str]) -> Self {
        let webhook = Self::default();
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = PrivateKeyDer::Pkcs8(identity.signing_key.serialize_der().into());
        #[expect(deprecated, reason = "ring is the only provider in this build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = rustls::ServerConfig::builder_with_provider(provider);
        let tls = tls
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth();
        let tls = tls.with_single_cert(vec![identity.cert.der().clone()], key);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("https://{}/", listener.local_addr().unwrap());
        tokio::spawn(
            webhook
                .clone()
                .serve(listener, Arc::new(tls.unwrap()).into()),
        );
        let configuration = json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "ValidatingWebhookConfiguration",
            "metadata": {"name": "refuser"},
            "webhooks": [{
                "name": "refuser.example.com",
                "clientConfig": {"url": url, "caBundle": BASE64_STANDARD.encode(identity.cert.pem())},
                "rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": resources}],
                "timeoutSeconds": 30,
                "admissionReviewVersions": ["v1"],
                "sideEffects": "None",
            }],
        });
        objects.apply(configuration).await;
        webhook
    }

    async fn serve(self, listener: TcpListener, tls: TlsAcceptor) {
        let router = axum::Router::new().fallback(review).with_state(self);
        while let Ok((stream, _)) = listener.accept().await {
            let (accept, service) = (tls.accept(stream), TowerToHyperService::new(router.clone()));
            tokio::spawn(async {
                let http = hyper::server::conn::http1::Builder::new();
                http.serve_connection(TokioIo::new(accept.await?), service)
                    .await?;
                anyhow::Ok(())
            });
        }
    }

    pub fn refuse_with(&self, code: Option<u16>) {
        *self.0.lock() = Verdicts {
            code,
            ..Verdicts::default()
        };
    }

    /// Holds up the next such request.
    pub fn trap(&self, operation: &str, resource: &str) -> impl Future<Output = Held> {
        let (tell, hear) = oneshot::channel();
        self.0.lock().trap = Some((json!([operation, resource]), tell));
        async move {
            let held = tokio::time::timeout(PATIENCE, hear).await;
            held.expect("a request to hold up").unwrap()
        }
    }

    pub async fn until_it_has_refused(&self, resource: &str, times: usize) {
        eventually(&format!("{times} refusals of {resource}"), || async {
            let refused = self.0.lock().refused.clone();
            anyhow::ensure!(refused.get(resource) >= Some(&times), "{refused:?}");
            Ok(())
        })
        .await;
    }
}

async fn review(State(webhook): State<Webhook>, Json(mut review): Json<Value>) -> Json<Value> {
    let request = review["request"].take();
    let kind = json!([request["operation"], request["resource"]["resource"]]);
    let trap = webhook.0.lock().trap.take_if(|it| it.0 == kind);
    if let Some((_, tell)) = trap {
        let (held, released) = oneshot::channel();
        let _ = tell.send(held);
        let _ = released.await;
    }
    let mut verdicts = webhook.0.lock();
    review["response"] = json!({"uid": request["uid"], "allowed": verdicts.code.is_none()});
    if let Some(code) = verdicts.code {
        let parts = [&request["resource"]["resource"], &request["subResource"]];
        let parts: Vec<_> = parts.into_iter().filter_map(Value::as_str).collect();
        *verdicts.refused.entry(parts.join("/")).or_default() += 1;
        let details = (code == 429).then(|| json!({"retryAfterSeconds": 1}));
        review["response"]["status"] =
            json!({"code": code, "message": "not now", "details": details});
    }
    Json(review)
}
