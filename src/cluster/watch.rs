//! Lists and watches, which keep the cache and the history up to date.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use fauxlet_history::What;
use fauxlet_model::api::{ApiError, Node, Pod};
use futures::TryStreamExt;
use http_body_util::BodyExt;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::io::AsyncBufReadExt;
use tokio::sync::OnceCell;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::io::StreamReader;

use super::cache::Kind;
use super::call::{Target, parse, peek_version};
use super::table::Table;
use super::writer::{Backoff, Writer};
use super::{Class, Cluster, Connection, Error, Slice};
use crate::history::{History, Scope, Sighting};

const PAGE_SIZE: &str = "500";
/// How often the first list is tried while the server fails.
const FIRST_LIST_TRIES: u32 = 5;
/// The server sends a bookmark every minute, so a watch that is silent for longer is opened again.
const SILENCE: Duration = Duration::from_secs(90);
/// A watch that ends sooner than this is not opened again at once.
const SHORT_WATCH: Duration = Duration::from_secs(5);

/// Which watches run.
#[derive(Default)]
pub struct Started {
    nodes: OnceCell<()>,
    pods: OnceCell<()>,
    slices: OnceCell<()>,
}

impl Cluster {
    /// Starts those watches that do not run yet, and returns once the cache is filled: Nodes, bound
    /// pods and, if asked for and served, ResourceSlices.
    pub async fn watch(&self, slices: bool) -> Result<(), Error> {
        let (shared, started) = (&self.shared, &self.shared.watches);
        let nodes = started.nodes.get_or_try_init(|| start::<Node>(shared));
        let pods = started.pods.get_or_try_init(|| start::<Pod>(shared));
        tokio::try_join!(nodes, pods)?;
        if slices && shared.has_dra {
            let start = || start::<Slice>(shared);
            started.slices.get_or_try_init(start).await?;
        }
        Ok(())
    }
}

/// The pods that wait for a node are watched only for a history that has them.
fn watched<T: Kind>(shared: &Connection) -> Target {
    let scope = shared.history.get().and_then(History::scope);
    match T::CACHED.filter(|_| scope.is_none_or(|it| *it == Scope::Nodes)) {
        Some(selector) => T::RESOURCE.all().with("fieldSelector", selector),
        None => T::RESOURCE.all(),
    }
}

async fn start<T: Kind>(shared: &Arc<Connection>) -> Result<(), Error> {
    let mut backoff = Backoff::default();
    let mut tries = 1;
    let version = loop {
        match refill::<T>(shared).await {
            Err(error) if tries < FIRST_LIST_TRIES && !matches!(error.code, Some(400..=404)) => {
                tries += 1;
                sleep(backoff.pause()).await;
            }
            result => break result,
        }
    };
    let version = version.map_err(Error::during(format!("list {}", T::RESOURCE.plural)))?;
    let watching = keep_watching::<T>(shared.clone(), version);
    tokio::spawn(shared.stop.clone().run_until_cancelled_owned(watching));
    Ok(())
}

async fn keep_watching<T: Kind>(shared: Arc<Connection>, listed: String) {
    let mut resume = Some(listed);
    let mut backoff = Backoff::default();
    loop {
        let Some(version) = resume else {
            resume = refill::<T>(&shared).await.ok();
            if resume.is_none() {
                sleep(backoff.pause()).await;
            }
            continue;
        };
        let opened = Instant::now();
        resume = watch::<T>(&shared, version).await;
        if opened.elapsed() < SHORT_WATCH {
            sleep(backoff.pause()).await;
        } else {
            backoff = Backoff::default();
        }
    }
}

#[derive(Deserialize)]
pub struct Page<'a> {
    #[serde(default)]
    metadata: ListMeta,
    #[serde(borrow, default)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ListMeta {
    resource_version: String,
    r#continue: String,
}

impl Page<'_> {
    pub fn bodies(&self) -> impl Iterator<Item = &[u8]> {
        self.items.iter().flatten().map(|raw| raw.get().as_bytes())
    }

    pub fn objects<T: Kind>(&self) -> impl Iterator<Item = T> {
        self.bodies().filter_map(read)
    }
}

/// Lists a collection page by page, and returns the list's resource version.
pub async fn list(
    writer: &Writer,
    collection: Target,
    mut take: impl FnMut(&Page),
) -> Result<String, ApiError> {
    let first = collection.with("limit", PAGE_SIZE);
    let mut target = first.clone();
    loop {
        let body = writer.send(Class::Watch, target.get()).await?;
        let page: Page = parse(&body)?;
        take(&page);
        if page.metadata.r#continue.is_empty() {
            return Ok(page.metadata.resource_version);
        }
        target = first.clone().with("continue", &page.metadata.r#continue);
    }
}

/// Brings the cache in line with a fresh list, and returns the version to watch from.
async fn refill<T: Kind>(shared: &Connection) -> Result<String, ApiError> {
    let number = |version: &str| version.parse().unwrap_or(0);
    let mut listed = HashSet::new();
    let (history, kind) = (shared.history.get().cloned().unwrap_or_default(), || {
        T::NAME.to_owned()
    });
    history.record(What::Listing { kind: kind() });
    let take = |page: &Page| {
        let version = number(&page.metadata.resource_version);
        page.items
            .iter()
            .flatten()
            .for_each(|it| history.object(Sighting::Listed, T::NAME, it.get()));
        for object in page.objects::<T>().filter(T::is_cached).map(Arc::new) {
            listed.insert(object.meta().uid.clone());
            shared.cache.update(|table| table.listed(object, version));
        }
    };
    let version = list(&shared.writer, watched::<T>(shared), take).await?;
    history.record(What::Synced { kind: kind() });
    let end = |table: &mut Table<T>| table.end_list(&listed, number(&version));
    shared.cache.update(end);
    Ok(version)
}

/// Follows one watch to its end, and returns the version to resume from, or `None` to list again.
async fn watch<T: Kind>(shared: &Connection, mut version: String) -> Option<String> {
    let target = watched::<T>(shared)
        .with("watch", "true")
        .with("allowWatchBookmarks", "true")
        .with("resourceVersion", &version);
    // A server that was away may be back with other storage, which only a list shows.
    let body = shared.writer.open(&target.get()).await.ok()?;
    let mut lines = StreamReader::new(body.into_data_stream().map_err(std::io::Error::other));
    let mut line = Vec::new();
    loop {
        line.clear();
        let read = timeout(SILENCE, lines.read_until(b'\n', &mut line)).await;
        if !matches!(read, Ok(Ok(_))) || !line.ends_with(b"\n") {
            return Some(version);
        }
        if let Some(reached) = apply::<T>(shared, &line)? {
            version = reached;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum EventType {
    Added,
    Modified,
    Deleted,
    Bookmark,
}

/// The type of a watch's line and the text of its object. The server's own layout needs no scan.
fn split(line: &[u8]) -> Option<(EventType, &str)> {
    #[derive(Deserialize)]
    struct Event<'a> {
        r#type: EventType,
        #[serde(borrow)]
        object: &'a RawValue,
    }
    let unscanned = || {
        let inner = str::from_utf8(line.strip_prefix(br#"{"type":"#)?.strip_suffix(b"}\n")?);
        let (r#type, rest) = inner.ok()?.split_once(',')?;
        Some((
            parse(r#type.as_bytes()).ok()?,
            rest.strip_prefix(r#""object":"#)?,
        ))
    };
    unscanned().or_else(|| {
        parse(line)
            .ok()
            .map(|it: Event| (it.r#type, it.object.get()))
    })
}

/// Applies one line of a watch and returns its version, if it has one. An error, such as that of an
/// expired watch, gives `None`.
fn apply<T: Kind>(shared: &Connection, line: &[u8]) -> Option<Option<String>> {
    let (event, text) = split(line)?;
    let body = text.as_bytes();
    let sighting = match event {
        EventType::Added | EventType::Modified => Sighting::Put,
        EventType::Deleted => Sighting::Gone,
        EventType::Bookmark => return version_in(body),
    };
    let record = || (shared.history.get()).map(|it| it.object(sighting, T::NAME, text));
    let known = peek_version(body).filter(|_| event == EventType::Modified);
    if let Some(version) = known.filter(|it| shared.cache.watched_known::<T>(*it)) {
        record();
        return Some(Some(version.to_string()));
    }
    let object = read::<T>(body);
    let version = match object.as_ref().map(|it| it.meta().resource_version) {
        None | Some(0) => version_in(body)?,
        Some(version) => Some(version.to_string()),
    };
    record();
    match (event, object.filter(T::is_cached)) {
        (_, None) => {}
        (EventType::Deleted, Some(object)) => {
            shared.cache.update(|it| it.watched_deletion(&object))
        }
        (_, Some(object)) => shared.cache.update(|it| it.watched(Arc::new(object))),
    }
    Some(version)
}

fn version_in(body: &[u8]) -> Option<Option<String>> {
    let version = parse::<Page>(body).ok()?.metadata.resource_version;
    Some(Some(version).filter(|it| !it.is_empty()))
}

fn read<T: Kind>(body: &[u8]) -> Option<T> {
    let skip =
        |error: &ApiError| tracing::warn!("skipped one of the {}: {error}", T::RESOURCE.plural);
    T::read(body).inspect_err(skip).ok()
}
