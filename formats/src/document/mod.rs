//! YAML and JSON as trees, which are walked so that every mistake is reported at once and in its place.
//!
//! **Loading** turns bytes into a [`Tree`]. It settles the encoding, the syntax, anchors, merge keys
//! and the limits, and stops at the first fault. A tree keeps each value's line and column and each
//! scalar's text, and gives scalars no type: `no` and `1.30` become whatever their reader expects.
//!
//! **Decoding** walks the tree as [`Field`]s, each of which knows its path and shares one log. A
//! reader logs what is wrong and goes on. It returns `None` only after it has logged why; it may also
//! leave a bad part out, since [`Tree::decode`] fails whenever the log is not empty. A problem with a
//! scalar has that scalar's line and column and causes no other, so a caller can leave out those of
//! values not yet known.

mod encoding;
mod field;
mod json;
mod load;
mod scalars;
mod tree;

pub use encoding::{read_text, text_of};
pub use field::{Field, Object, Origin};
pub use tree::{Content, Entry, Scalar, Tree};
