//! How a request fails.

use http::StatusCode;

use crate::cluster;
use crate::host::Silence;

/// Why a request does not get what it asks for.
pub enum HttpError {
    Refused(StatusCode, String),
    Silent(Silence),
}

impl From<Silence> for HttpError {
    fn from(silence: Silence) -> Self {
        Self::Silent(silence)
    }
}

impl From<cluster::Error> for HttpError {
    fn from(error: cluster::Error) -> Self {
        tracing::warn!("the kubelet API {error}");
        let message = "cannot check the caller with the API server";
        Self::refused(StatusCode::INTERNAL_SERVER_ERROR, message)
    }
}

impl HttpError {
    pub fn refused(status: StatusCode, message: impl Into<String>) -> Self {
        Self::Refused(status, message.into())
    }
}
