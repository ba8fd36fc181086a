//! Checks of a request's fields.

use tonic::{Result, Status};

/// A field that a request must have.
pub(super) fn needed<T>(name: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Status::invalid_argument(format!("{name} is missing")))
}

/// The same for text.
pub(super) fn text<'a>(name: &str, value: &'a str) -> Result<&'a str> {
    needed(name, Some(value).filter(|it| !it.is_empty()))
}
