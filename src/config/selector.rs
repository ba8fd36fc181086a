//! Label selectors.

/// Requirements that labels must all meet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector {}
