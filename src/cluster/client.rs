//! An HTTP client whose credentials stay fresh.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use fauxlet_model::api::ApiError;
use http::header::RETRY_AFTER;
use http::{Request, Response, StatusCode};
use k8s_openapi::jiff::Timestamp;
use kube::Config;
use kube::client::Body;
use parking_lot::RwLock;
use serde::Deserialize;
use tokio::time::{Instant, timeout};
use tracing::instrument::WithSubscriber;

use super::Error;
use super::call::{Call, timed_out, unanswered};

/// The API server gives up on most requests after 34 s.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(35);
/// The least time between two runs of a credential plugin that are not due to an expiry.
const RENEWAL_PAUSE: Duration = Duration::from_secs(2);
/// How much of an error page that is no `Status` is kept, in characters.
const PAGE_EXCERPT: usize = 200;

#[derive(Debug)]
pub struct RequestError {
    pub error: ApiError,
    pub retry_after: Option<Duration>,
}

impl From<ApiError> for RequestError {
    fn from(error: ApiError) -> Self {
        Self {
            error,
            retry_after: None,
        }
    }
}

/// kube renews tokens that say when they expire. This also renews certificates, and credentials
/// that the server has begun to refuse.
pub struct Client {
    config: Config,
    current: RwLock<Arc<Login>>,
    renewing: tokio::sync::Mutex<()>,
    /// Whether `resource.k8s.io` is asked for as `v1beta1`.
    pub has_beta_dra: AtomicBool,
}

struct Login {
    client: kube::Client,
    made: Instant,
    /// Nine tenths into the life of a certificate from a plugin.
    renew_at: Option<Instant>,
}

impl Login {
    async fn new(config: Config) -> Result<Self, String> {
        // This runs the credential plugin, if there is one.
        let built = tokio::task::spawn_blocking(|| kube::Client::try_from(config)).await;
        let client = built
            .map_err(|error| error.to_string())?
            .map_err(|error| describe(&error))?;
        let made = Instant::now();
        let renew_at = client.valid_until().and_then(|end| {
            let life = Duration::try_from(end.duration_since(Timestamp::now()));
            made.checked_add(life.map_or(RENEWAL_PAUSE, |life| life.mul_f32(0.9)))
        });
        Ok(Self {
            client,
            made,
            renew_at,
        })
    }

    async fn send(&self, request: Request<Body>) -> Result<Response<Body>, kube::Error> {
        // kube logs each failure as an error, which would be thousands of lines in an outage.
        let quiet = tracing::Dispatch::none();
        self.client.send(request).with_subscriber(quiet).await
    }
}

impl Client {
    pub async fn new(config: Config) -> Result<Arc<Self>, Error> {
        let login = Login::new(config.clone()).await;
        Ok(Arc::new(Self {
            config,
            current: RwLock::new(Arc::new(login.map_err(Error::Credentials)?)),
            renewing: tokio::sync::Mutex::default(),
            has_beta_dra: AtomicBool::new(false),
        }))
    }

    pub fn to_kube(self: &Arc<Self>) -> kube::Client {
        let this = self.clone();
        let service = tower::service_fn(move |request| {
            let this = this.clone();
            async move { this.exchange(request).await }
        });
        kube::Client::new(service, &self.config.default_namespace)
    }

    /// Sends a call and reads the body of a successful answer.
    pub async fn fetch(self: &Arc<Self>, call: &Call) -> Result<Bytes, RequestError> {
        within_timeout(async { Ok(read(self.answer(call).await?).await?) }).await
    }

    /// Sends a call and leaves the body of a successful answer to be streamed.
    pub async fn open(self: &Arc<Self>, call: &Call) -> Result<Body, RequestError> {
        within_timeout(self.answer(call)).await
    }

    async fn answer(self: &Arc<Self>, call: &Call) -> Result<Body, RequestError> {
        let response = self
            .exchange(call.to_request(self.has_beta_dra.load(Ordering::Relaxed))?)
            .await;
        let (head, body) = response.map_err(transport_error)?.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        let seconds = head.headers.get(RETRY_AFTER);
        let seconds = seconds.and_then(|value| value.to_str().ok()?.parse().ok());
        Err(RequestError {
            error: refusal(head.status, &read(body).await.unwrap_or_default()),
            retry_after: seconds.map(Duration::from_secs),
        })
    }

    async fn exchange(
        self: &Arc<Self>,
        request: Request<Body>,
    ) -> Result<Response<Body>, kube::Error> {
        let mut login = self.current.read().clone();
        if login.renew_at.is_some_and(|due| due <= Instant::now()) {
            login = self.renew(login).await;
        }
        let (head, body) = request.into_parts();
        let spare = self.can_renew().then(|| body.try_clone()).flatten();
        let spare = spare.map(|body| Request::from_parts(head.clone(), body));
        let response = login.send(Request::from_parts(head, body)).await?;
        let refused = response.status() == StatusCode::UNAUTHORIZED;
        match spare {
            Some(again) if refused && login.made.elapsed() >= RENEWAL_PAUSE => {
                self.renew(login).await.send(again).await
            }
            _ => Ok(response),
        }
    }

    /// Whether the credentials come from a program or a file, and so may have changed.
    fn can_renew(&self) -> bool {
        let user = &self.config.auth_info;
        user.exec.is_some() || user.token_file.is_some() || user.client_certificate.is_some()
    }

    /// Replaces `stale`, unless another request has. If that fails, it is kept for a while.
    async fn renew(self: &Arc<Self>, stale: Arc<Login>) -> Arc<Login> {
        let (this, fallback) = (self.clone(), stale.clone());
        // A task of its own, so that a request that times out does not start a second plugin.
        let renewal = tokio::spawn(async move {
            let _alone = this.renewing.lock().await;
            if Arc::ptr_eq(&stale, &this.current.read()) {
                let fresh = Login::new(this.config.clone()).await;
                *this.current.write() = Arc::new(fresh.unwrap_or_else(|cause| {
                    tracing::warn!("cannot renew the kubeconfig's credentials: {cause}");
                    Login {
                        client: stale.client.clone(),
                        made: Instant::now(),
                        renew_at: stale.renew_at.map(|_| Instant::now() + RENEWAL_PAUSE),
                    }
                }));
            }
            this.current.read().clone()
        });
        renewal.await.unwrap_or(fallback)
    }
}

async fn within_timeout<T>(
    work: impl Future<Output = Result<T, RequestError>>,
) -> Result<T, RequestError> {
    let finished = timeout(REQUEST_TIMEOUT, work).await;
    finished.map_err(|_| timed_out(REQUEST_TIMEOUT))?
}

async fn read(body: Body) -> Result<Bytes, ApiError> {
    body.collect_bytes().await.map_err(transport_error)
}

fn refusal(code: StatusCode, body: &[u8]) -> ApiError {
    #[derive(Deserialize)]
    struct Status {
        message: String,
    }
    let message = match serde_json::from_slice::<Status>(body) {
        Ok(status) => status.message,
        Err(_) => {
            let page = String::from_utf8_lossy(body);
            let excerpt: String = page.trim().chars().take(PAGE_EXCERPT).collect();
            format!("{code} {excerpt:?}")
        }
    };
    ApiError {
        code: Some(code.as_u16()),
        message,
    }
}

fn transport_error(error: kube::Error) -> ApiError {
    unanswered(describe(&error))
}

/// The outer layers of a transport error say little, so it is told by its innermost cause.
fn describe(error: &kube::Error) -> String {
    let mut cause: &dyn std::error::Error = error;
    if matches!(error, kube::Error::Service(_) | kube::Error::HyperError(_)) {
        while let Some(inner) = cause.source() {
            cause = inner;
        }
    }
    cause.to_string()
}
