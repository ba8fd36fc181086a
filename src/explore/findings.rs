//! What a search has found, and its files.

use std::path::PathBuf;
use std::time::Duration;

use fauxlet_formats::Tree;

use super::shrink::{Evidence, REPLAYS};
use super::trial::Bench;
use super::yaml::{document, tree};
use crate::report;
use crate::scenario::{Cause, Failure};

#[derive(Clone)]
pub struct Found {
    pub key: String,
    pub message: String,
    /// Its scenario, beside which its report lies.
    pub file: PathBuf,
    /// From the beginning of the search to its first replay that failed.
    pub after: Duration,
    /// Each on one line, as its scenario has it.
    pub faults: Vec<String>,
    pub failed: usize,
    pub replays: usize,
}

impl Found {
    pub fn rate(&self) -> String {
        let shrunk = if self.replays < REPLAYS {
            ", and is not shrunk"
        } else {
            ""
        };
        format!(
            "failed in {} of {} replays{shrunk}",
            self.failed, self.replays
        )
    }
}

impl Bench {
    /// A name that no file of an earlier search has.
    pub fn file_for(&self, key: &str) -> PathBuf {
        let words = key
            .split(|it: char| !it.is_ascii_alphanumeric())
            .filter(|it| !it.is_empty());
        let name = Vec::from_iter(words.take(7)).join("-").to_lowercase();
        let mut paths = (1..).map(|number| match number {
            1 => self.out.join(format!("{name:.80}.yaml")),
            _ => self.out.join(format!("{name:.80}-{number}.yaml")),
        });
        let is_free = |it: &PathBuf| !it.exists() && !it.with_extension("html").exists();
        paths.find(is_free).unwrap_or_default()
    }

    pub async fn save(&self, found: &Found, evidence: &Evidence) -> Result<(), Failure> {
        let mut written = evidence
            .plan
            .write(&self.subject, Some(&evidence.symptom.proof))
            .text;
        if let Ok(mut file) = Tree::parse(written.as_bytes()) {
            let head = tree(&serde_json::json!({
                "name": found.key,
                "description": format!("Found by `fauxlet explore --seed {}`. It {}.", self.settings.seed, found.rate()),
            }));
            file.take("name");
            file.take("description");
            written = document(&head) + &document(&file);
        }
        let is_break = |it: char| it.is_control() || "\u{2028}\u{2029}".contains(it);
        let comment =
            String::from_iter(found.message.split(is_break).map(|it| format!("# {it}\n")));
        let failed = |error: String| {
            Cause::Environment.because(format!("cannot write {}: {error}", found.file.display()))
        };
        std::fs::write(&found.file, comment + &written).map_err(|it| failed(it.to_string()))?;
        let dirs = Vec::from_iter(
            evidence
                .tried
                .observed
                .history
                .iter()
                .map(|it| it.path().to_owned()),
        );
        let page = found.file.with_extension("html");
        let write = move || {
            report::write(&dirs, &page)
                .map(drop)
                .map_err(|it| it.to_string())
        };
        tokio::task::spawn_blocking(write)
            .await
            .map_err(|it| it.to_string())
            .flatten()
            .map_err(failed)
    }
}
