//! From text to trees, within the limits. JSON is read as the YAML that it also is.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, ScanError, Span, Tag};
use regex::Regex;

use super::{Content, Entry, Scalar, Tree, encoding};
use crate::limits::{
    MAX_DEPTH, MAX_DOCUMENT_BYTES, MAX_DUMP_BYTES, MAX_EXPANDED_BYTES, MAX_VALUES,
};
use crate::{Place, Problem, Problems, quoted};

impl Tree {
    /// Loads a file that holds one document.
    pub fn read(path: &Path) -> Result<Self, Problems> {
        only(Self::read_all(path)?).map_err(|problems| problems.in_file(path))
    }

    /// Loads every document of a file, less the empty ones.
    pub fn read_all(path: &Path) -> Result<Vec<Self>, Problems> {
        let bytes = encoding::read_bytes(File::open(path), MAX_DOCUMENT_BYTES);
        bytes
            .and_then(|it| Self::parse_all(&it))
            .map_err(|problems| problems.in_file(path))
    }

    /// Loads objects and lists of any length. It hands each of a list's `items` over as soon as its
    /// kind is known, with the list's if that has come, and then what remains of the document.
    pub fn read_items(
        source: io::Result<impl Read>,
        mut take: impl FnMut(&Self, Option<&str>) -> Result<(), Problems>,
    ) -> Result<(), Problems> {
        let bytes = encoding::read_bytes(source, MAX_DUMP_BYTES)?;
        let text = encoding::text_within(&bytes, MAX_DUMP_BYTES)?;
        let mut loader = Loader::default();
        for event in Parser::new_from_str(&text) {
            let (event, span) = event.map_err(|error| syntax_problem(&error, &text))?;
            loader.handle(event, span)?;
            let whole = loader.documents.pop().map(|tree| (tree, None));
            if let Some((tree, kind)) = whole.or_else(|| loader.finished_item()) {
                take(&tree, kind.as_deref())?;
                loader.budget.refund_up_to(span.start.index());
            }
        }
        Ok(())
    }

    /// Loads one document.
    pub fn parse(bytes: &[u8]) -> Result<Self, Problems> {
        only(Self::parse_all(bytes)?)
    }

    /// Loads documents that `---` separates, less the empty ones.
    pub fn parse_all(bytes: &[u8]) -> Result<Vec<Self>, Problems> {
        let text = encoding::text_of(bytes)?;
        let mut loader = Loader::default();
        for event in Parser::new_from_str(&text) {
            let (event, span) = event.map_err(|error| syntax_problem(&error, &text))?;
            loader.handle(event, span)?;
        }
        Ok(loader.documents)
    }
}

fn only(documents: Vec<Tree>) -> Result<Tree, Problems> {
    let mut documents = documents.into_iter();
    match (documents.next(), documents.next()) {
        (Some(tree), None) => Ok(tree),
        (None, _) => Err(Problems::unplaced("", "the document is empty")),
        (_, Some(second)) => Err(second
            .place
            .problem(
                "a second document starts here, and only one is allowed; remove the --- above it",
            )
            .into()),
    }
}

fn place_of(marker: &Marker) -> Place {
    Place {
        line: marker.line() as u32,
        column: marker.col() as u32 + 1,
    }
}

fn syntax_problem(error: &ScanError, text: &str) -> Problem {
    let place = place_of(error.marker());
    let line = text
        .lines()
        .nth(error.marker().line().saturating_sub(1))
        .unwrap_or_default();
    let indentation = &line[..line.len() - line.trim_start().len()];
    let fix = match error.kind() {
        ErrorKind::RecursionLimitExceeded => return too_deep(place),
        ErrorKind::TabNotAllowed
        | ErrorKind::TabInBlockIndentation
        | ErrorKind::TabAtBlockScalarStart
        | ErrorKind::TabInIndentation
        | ErrorKind::TabInPlainScalar => "YAML is indented with spaces, so replace the tab",
        ErrorKind::UnknownAnchor => {
            "define it above with &name, or put quotes around text that starts with *"
        }
        ErrorKind::UnclosedQuotedScalar | ErrorKind::UnclosedFlowCollection { .. } => "close it",
        _ if indentation.contains('\t') && !text.trim_start().starts_with(['{', '[']) => {
            "YAML is indented with spaces, so replace the tab"
        }
        _ if has_bare_brackets(line, place) => "put quotes around text that has brackets in it",
        _ if line.contains("${") || line.contains("}/") => {
            "put quotes around text that has braces in it"
        }
        _ => "check the indentation, brackets and quotes here and on the line above",
    };
    place.problem(format!("not valid YAML or JSON: {}; {fix}", error.info()))
}

/// Whether a word such as `.items[0]` stands outside quotes, with its bracket at `place` or before.
fn has_bare_brackets(line: &str, place: Place) -> bool {
    let head: String = line.chars().take(place.column as usize).collect();
    Regex::new(r#""[^"]*"?|'[^']*'?|([\w.]\[)"#)
        .is_ok_and(|parts| parts.captures_iter(&head).any(|part| part.get(1).is_some()))
}

fn too_deep(place: Place) -> Problem {
    place.problem(format!(
        "lists and maps are nested deeper than the limit of {MAX_DEPTH}"
    ))
}

/// Builds trees from the parser's events.
#[derive(Default)]
struct Loader {
    documents: Vec<Tree>,
    /// The lists and maps that have begun and not ended, the outermost first.
    open: Vec<Collection>,
    anchors: BTreeMap<usize, Tree>,
    budget: Budget,
}

struct Collection {
    place: Place,
    anchor: usize,
    is_map: bool,
    /// For a map, keys and values in turn.
    children: Vec<Tree>,
}

impl Loader {
    fn handle(&mut self, event: Event<'_>, span: Span) -> Result<(), Problem> {
        let place = place_of(&span.start);
        if let Some(tag) = event.tag().filter(|tag| !tag.is_yaml_core_schema()) {
            let place = span.tag_start.as_ref().map_or(place, place_of);
            let tag = quoted(&tag.original());
            return Err(place.problem(format!(
                "the YAML tag {tag} is not supported; put quotes around text that starts with !"
            )));
        }
        match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                self.budget.spend(value.len(), place)?;
                let is_absent = span.is_empty() || value.is_empty();
                let content = scalar(value.into_owned(), style, tag.as_deref());
                // The parser places an absent value at whatever follows it.
                let key = self
                    .waiting_key()
                    .filter(|_| is_absent && content == Content::Null);
                let place = key.map_or(place, |key| key.place);
                self.add(Tree { place, content }, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => self.begin(place, anchor_id, false),
            Event::MappingStart { anchor_id, .. } => self.begin(place, anchor_id, true),
            Event::SequenceEnd { .. } => self.end(|items| Ok(Content::List(items))),
            Event::MappingEnd { .. } => self.end(map),
            Event::Alias { anchor_id, .. } => {
                let tree = self.anchors.get(&anchor_id).ok_or_else(|| {
                    place.problem("this alias is inside the value that it stands for")
                })?;
                self.budget.spend_on_copy(tree, self.open.len(), place)?;
                self.add(tree.clone(), 0)
            }
            _ => Ok(()),
        }
    }

    /// Takes out the last of a top-level list's `items`, with the list's kind, if either has a kind.
    fn finished_item(&mut self) -> Option<(Tree, Option<String>)> {
        let text = |tree: &Tree| match &tree.content {
            Content::Scalar(it) => Some(it.text.clone()),
            _ => None,
        };
        let [list, items] = &mut self.open[..] else {
            return None;
        };
        let is_item = list.is_map && !items.is_map && text(list.children.last()?)? == "items";
        let mut entries = list.children.chunks_exact(2).take(16);
        let kind = entries
            .find(|it| text(&it[0]).as_deref() == Some("kind"))
            .and_then(|it| text(&it[1]));
        let item = items
            .children
            .pop_if(|it| is_item && (kind.is_some() || it.get("kind").is_some()))?;
        Some((item, kind))
    }

    /// The key whose value comes next.
    fn waiting_key(&self) -> Option<&Tree> {
        let parent = self.open.last()?;
        let key = parent.children.last();
        key.filter(|_| parent.is_map && parent.children.len() % 2 == 1)
    }

    fn begin(&mut self, place: Place, anchor: usize, is_map: bool) -> Result<(), Problem> {
        if self.open.len() >= MAX_DEPTH {
            return Err(too_deep(place));
        }
        self.open.push(Collection {
            place,
            anchor,
            is_map,
            children: Vec::new(),
        });
        self.budget.spend(0, place)
    }

    fn end(&mut self, build: fn(Vec<Tree>) -> Result<Content, Problem>) -> Result<(), Problem> {
        let Some(Collection {
            place,
            anchor,
            children,
            ..
        }) = self.open.pop()
        else {
            return Ok(());
        };
        self.add(
            Tree {
                place,
                content: build(children)?,
            },
            anchor,
        )
    }

    /// Puts a finished value in its parent. An `anchor` of 0 is none.
    fn add(&mut self, tree: Tree, anchor: usize) -> Result<(), Problem> {
        if anchor != 0 {
            self.budget.spend_on_copy(&tree, 0, tree.place)?;
            self.anchors.insert(anchor, tree.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(tree),
            None if tree.content == Content::Null => {}
            None => self.documents.push(tree),
        }
        Ok(())
    }
}

fn scalar(text: String, style: ScalarStyle, tag: Option<&Tag>) -> Content {
    let plain = matches!(style, ScalarStyle::Plain { .. });
    let quoted = tag.map_or(!plain, |tag| tag.is_yaml_core_schema_tag("str"));
    match text.as_str() {
        "" | "~" | "null" | "Null" | "NULL" if !quoted => Content::Null,
        _ => Content::Scalar(Scalar { text, quoted }),
    }
}

/// Pairs keys with values. What `<<` merges in yields to the map's own keys, and to earlier merges.
fn map(children: Vec<Tree>) -> Result<Content, Problem> {
    let (mut entries, mut merges) = (Vec::with_capacity(children.len() / 2), Vec::new());
    let mut children = children.into_iter();
    while let (Some(Tree { place, content }), Some(value)) = (children.next(), children.next()) {
        let Content::Scalar(key) = content else {
            return Err(place.problem("a key must be text; put quotes around it"));
        };
        match (key.text == "<<" && !key.quoted, value) {
            (
                true,
                Tree {
                    content: Content::List(maps),
                    ..
                },
            ) => merges.extend(maps),
            (true, value) => merges.push(value),
            (false, value) => entries.push(Entry {
                key: key.text,
                place,
                value,
            }),
        }
    }
    if !merges.is_empty() {
        merge(&mut entries, merges)?;
    }
    Ok(Content::Map(entries))
}

fn merge(entries: &mut Vec<Entry>, maps: Vec<Tree>) -> Result<(), Problem> {
    let mut taken: BTreeSet<String> = entries.iter().map(|entry| entry.key.clone()).collect();
    for Tree { place, content } in maps {
        let Content::Map(mut merged) = content else {
            return Err(place.problem("<< merges a map or a list of maps, and this is neither"));
        };
        merged.retain(|entry| !taken.contains(&entry.key));
        taken.extend(merged.iter().map(|entry| entry.key.clone()));
        entries.append(&mut merged);
    }
    Ok(())
}

/// What the trees hold so far. A copy is paid for before it is made.
#[derive(Default)]
struct Budget {
    values: usize,
    bytes: usize,
    /// The place in the text up to which trees have been handed over.
    refunded: usize,
}

impl Budget {
    /// Gives back no more than the text was long, so that aliases cannot multiply the work.
    fn refund_up_to(&mut self, place: usize) {
        let length = place.saturating_sub(std::mem::replace(&mut self.refunded, place));
        (self.values, self.bytes) = (
            self.values.saturating_sub(length),
            self.bytes.saturating_sub(length),
        );
    }

    fn spend(&mut self, bytes: usize, place: Place) -> Result<(), Problem> {
        self.values += 1;
        self.bytes += bytes;
        if self.values <= MAX_VALUES && self.bytes <= MAX_EXPANDED_BYTES {
            return Ok(());
        }
        Err(place.problem(format!(
            "the document passes the limit of {MAX_VALUES} keys and values or {} MiB, counted with its aliases expanded",
            MAX_EXPANDED_BYTES >> 20
        )))
    }

    fn spend_on_copy(&mut self, tree: &Tree, depth: usize, place: Place) -> Result<(), Problem> {
        match &tree.content {
            Content::Null => {}
            Content::Scalar(scalar) => return self.spend(scalar.text.len(), place),
            _ if depth >= MAX_DEPTH => return Err(too_deep(place)),
            Content::List(items) => {
                for item in items {
                    self.spend_on_copy(item, depth + 1, place)?;
                }
            }
            Content::Map(entries) => {
                for entry in entries {
                    self.spend(entry.key.len(), place)?;
                    self.spend_on_copy(&entry.value, depth + 1, place)?;
                }
            }
        }
        self.spend(0, place)
    }
}
