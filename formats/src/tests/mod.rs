//! Tests of what users write, through the same entry points as the rest of the program.

mod adopt;
mod behavior;
mod document;
mod duration;
mod fault;
mod fleet;
mod gpus;
mod import;
mod manual;
mod quantity;
mod schema;
mod selector;
mod slips;

use std::fmt::Debug;
use std::path::Path;

use proptest::test_runner::{Config, RngSeed};

use super::{Fleet, Pool, Problems, Tree};

/// A fleet that sets every field to something other than its default.
const EVERY_FIELD: &str = include_str!("every_field.yaml");

fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Reads a fleet as if from a file in `/files`.
fn fleet(text: impl AsRef<[u8]>) -> Result<Fleet, Problems> {
    Tree::parse(text.as_ref())?.decode(|field| Fleet::decode(field, Path::new("/files")))
}

/// Reads a pool as if from a request.
fn request(name: &str, body: &[u8]) -> Result<Pool, Problems> {
    Pool::of_request(name, &Tree::parse(body)?)
}

/// Asserts that there is exactly one problem, and that it reads like `wanted`.
#[track_caller]
fn assert_refused(result: Result<impl Debug, Problems>, wanted: &str) {
    let problems = result.expect_err(wanted);
    assert!(
        problems.list.len() == 1 && problems.to_string().contains(wanted),
        "wanted {wanted:?} alone, got:\n{problems}"
    );
}

/// The rows of a table of `input => outcome`.
fn rows(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table
        .trim()
        .lines()
        .map(|row| row.trim().split_once(" => ").expect(row))
}
