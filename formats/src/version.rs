//! Kubernetes versions.

use std::fmt;
use std::str::FromStr;

use crate::schema::{matching, serde_as_text};
use crate::{quoted, shapes};

/// A release, as `1.34.3`, or a whole minor version, as `1.34`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub minor: u32,
    /// Unset stands for the newest patch release.
    pub patch: Option<u32>,
}

impl Version {
    /// Reads what an API server says of itself, as `v1.30.3-eks-a18cd3a` or `v1.34.3+k3s1`.
    pub fn from_git_version(text: &str) -> Option<Self> {
        text.split(['-', '+']).next()?.parse().ok()
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |part: &str| {
            let digits = part.bytes().all(|byte| byte.is_ascii_digit());
            part.parse::<u32>().ok().filter(|_| digits)
        };
        let (release, build) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
        let parts = release.strip_prefix('v').unwrap_or(release).split('.');
        match parts.map(number).collect::<Vec<_>>()[..] {
            // What is left of 1.30 once a tool has taken it for a number.
            [Some(1), Some(minor @ 2..=9)] => Err(format!(
                "1.{minor} is too old; if you mean 1.{minor}0, write \"1.{minor}0\" in quotes, so that no tool drops its zero"
            )),
            [Some(1), Some(minor)] if build.is_empty() => Ok(Self { minor, patch: None }),
            [Some(1), Some(minor), patch @ Some(_)] if build.is_empty() || is_build(build) => {
                Ok(Self { minor, patch })
            }
            _ => Err(format!(
                "{} is not a Kubernetes version; write it as 1.34 or 1.34.3",
                quoted(text)
            )),
        }
    }
}

/// What a vendor puts after a release, as `-gke.1200000` or `+k3s1`, and not the end of a range.
fn is_build(text: &str) -> bool {
    let is_named = |rest: &str| rest.starts_with(|first: char| first.is_ascii_alphabetic());
    (text.starts_with('+') || text.strip_prefix('-').is_some_and(is_named))
        && text
            .chars()
            .all(|next| next.is_ascii_alphanumeric() || "-+.".contains(next))
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor)?;
        self.patch.map_or(Ok(()), |patch| write!(f, ".{patch}"))
    }
}

serde_as_text!(Version);

shapes! {
    impl Version: matching(r"v?1\.([0-9]+\.[0-9]+((-[A-Za-z]|\+)[-+.A-Za-z0-9]*)?|0*([01]|[1-9][0-9]+))"),
        |field| field.parse("a Kubernetes version, as 1.34", Self::from_str);
}
