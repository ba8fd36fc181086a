//! Kubernetes versions.

use std::fmt;
use std::str::FromStr;

use super::quoted;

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
        let parts = text.strip_prefix('v').unwrap_or(text).split('.');
        match parts.map(number).collect::<Vec<_>>()[..] {
            // What is left of 1.30 once a tool has taken it for a number.
            [Some(1), Some(minor @ 2..=9)] => Err(format!(
                "1.{minor} is too old; if you mean 1.{minor}0, write \"1.{minor}0\" in quotes, so that no tool drops its zero"
            )),
            [Some(1), Some(minor)] => Ok(Self { minor, patch: None }),
            [Some(1), Some(minor), patch @ Some(_)] => Ok(Self { minor, patch }),
            _ => Err(format!(
                "{} is not a Kubernetes version; write it as 1.34 or 1.34.3",
                quoted(text)
            )),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor)?;
        self.patch.map_or(Ok(()), |patch| write!(f, ".{patch}"))
    }
}
