//! Reading YAML and JSON in two steps, so that every mistake is reported at once and in its place.
//!
//! **Loading** turns bytes into a [`Tree`]. It settles the encoding, the syntax, anchors, merge keys
//! and the limits, and stops at the first fault. A tree keeps each value's line and column and each
//! scalar's text, and gives scalars no type: `no` and `1.30` become whatever their reader expects.
//! Its fields are public, so a caller may rewrite it.
//!
//! **Decoding** walks the tree as [`Field`]s, each of which knows its path and shares one log.
//!
//! ```text
//! impl Decode for Step {
//!     fn decode(field: &Field) -> Option<Self> {
//!         let step = field.object(&["name", "within", "fault"])?;  // logs unknown fields
//!         let name = step.optional("name");
//!         let within = step.or("within", Duration::from_secs(30));
//!         let fault = step.required("fault");
//!         Some(Self { name, within, fault: fault? })               // `?` only after reading all
//!     }
//! }
//! let steps: Vec<Step> = Tree::read(path)?.decode(Decode::decode).map_err(|all| all.in_file(path))?;
//! ```
//!
//! A decoder logs what is wrong with [`Field::fail`] and goes on. It returns `None` only after it
//! has logged why; it may also return a value with a default in place of a bad part, since
//! [`Tree::decode`] fails whenever the log is not empty. A problem with a scalar has that scalar's
//! line and column and causes no other, so a caller can leave out those of values not yet known.
//!
//! A null field counts as absent. [`Field::json`] gives any subtree as JSON.

mod decode;
mod encoding;
mod json;
mod load;
mod tree;
mod values;

pub use decode::{Decode, Field, Object};
pub use encoding::{read_text, text_of};
pub use tree::{Content, Entry, Place, Scalar, Tree};
