//! `/containerLogs`: picks a log's lines, and sends new ones as they come.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Query;
use axum::response::{IntoResponse, Response};
use fauxlet_model::api::Time;
use fauxlet_model::{LogName, NoLog, WhichRun};
use futures::StreamExt;
use futures::future::ready;
use futures::stream::{once, unfold};
use http::header::CONTENT_TYPE;
use http::{StatusCode, Uri};
use k8s_openapi::jiff::Timestamp;
use serde::Deserialize;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::FOLLOWERS;
use super::error::HttpError;
use crate::host::{LiveLog, NodeHandle, time_of_day};

/// PodLogOptions.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Options {
    follow: bool,
    previous: bool,
    timestamps: bool,
    since_seconds: Option<u64>,
    since_time: Option<Time>,
    tail_lines: Option<usize>,
    limit_bytes: Option<usize>,
}

pub async fn respond(
    node: &NodeHandle,
    mut name: LogName,
    uri: &Uri,
    followers: &Arc<Semaphore>,
) -> Result<Response, HttpError> {
    let Query(options) = Query::<Options>::try_from_uri(uri)
        .map_err(|error| HttpError::refused(StatusCode::BAD_REQUEST, error.body_text()))?;
    if options.previous {
        name.run = WhichRun::Previous;
    }
    let log = node.log(name).await?.map_err(|error| match error {
        NoLog::Unknown(message) => HttpError::refused(StatusCode::NOT_FOUND, message),
        NoLog::NotYet(message) => HttpError::refused(StatusCode::BAD_REQUEST, message),
    })?;
    let mut reader = Reader::new(log, &options);
    let first = reader.take_due(options.tail_lines);
    let body = if options.follow && !reader.is_over() {
        let place = followers.clone().try_acquire_owned().map_err(|_| {
            let message = format!("this fauxlet already has {FOLLOWERS} logs being followed");
            HttpError::refused(StatusCode::TOO_MANY_REQUESTS, message)
        })?;
        let chunks = once(ready(first)).chain(unfold((reader, place), next_chunk));
        Body::from_stream(chunks.map(Ok::<_, Infallible>))
    } else {
        Body::from(first)
    };
    Ok(([(CONTENT_TYPE, "text/plain; charset=utf-8")], body).into_response())
}

type Following = (Reader, OwnedSemaphorePermit);

async fn next_chunk((mut reader, place): Following) -> Option<(Vec<u8>, Following)> {
    while !reader.is_over() {
        let is_cut = reader.log.changed().await.is_err();
        let chunk = reader.take_due(None);
        reader.has_ended |= is_cut;
        if !chunk.is_empty() {
            return Some((chunk, (reader, place)));
        }
    }
    None
}

/// One caller's place in a log.
struct Reader {
    log: LiveLog,
    since: Time,
    timestamps: bool,
    bytes_left: usize,
    lines_seen: usize,
    has_ended: bool,
}

impl Reader {
    fn new(log: LiveLog, options: &Options) -> Self {
        let age = time_of_day() - Time::default();
        let ago = |seconds| Time::from_unix(age.saturating_sub(Duration::from_secs(seconds)));
        let since = options.since_seconds.map(ago).or(options.since_time);
        Self {
            log,
            since: since.unwrap_or_default(),
            timestamps: options.timestamps,
            bytes_left: options.limit_bytes.unwrap_or(usize::MAX),
            lines_seen: 0,
            has_ended: false,
        }
    }

    fn is_over(&self) -> bool {
        self.has_ended || self.bytes_left == 0
    }

    /// The lines that have been written since the last call, or the `last` so many of them.
    fn take_due(&mut self, last: Option<usize>) -> Vec<u8> {
        let log = self.log.borrow_and_update();
        let unseen = log.count.saturating_sub(self.lines_seen);
        let due = &log.lines[log.lines.len().saturating_sub(unseen)..];
        (self.lines_seen, self.has_ended) = (log.count, log.has_ended);
        let skipped = last.map_or(0, |last| due.len().saturating_sub(last));
        let mut text = String::new();
        for (at, line) in due[skipped..].iter().filter(|(at, _)| *at >= self.since) {
            if self.timestamps {
                let at = Timestamp::from_nanosecond(at.unix_nanos().into());
                text += &format!("{:.9} ", at.unwrap_or_default());
            }
            text.extend([line.as_str(), "\n"]);
        }
        let mut bytes = text.into_bytes();
        bytes.truncate(self.bytes_left);
        self.bytes_left -= bytes.len();
        bytes
    }
}
