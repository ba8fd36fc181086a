//! What a process has used, from Linux's `/proc`. Its children do not count.

use std::fs;

use anyhow::{Context, Result};
use nix::unistd::Pid;

/// `USER_HZ`, which is the same on every architecture in use.
const TICKS_PER_SECOND: f64 = 100.0;

/// One reading.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// The resident set, in MiB.
    pub rss: f64,
    /// The largest that it has been.
    pub peak_rss: f64,
    /// User and system time, in seconds.
    pub cpu: f64,
    /// How many file descriptors are open.
    pub files: usize,
}

impl Usage {
    /// Reads a live process.
    pub fn of(pid: Pid) -> Result<Self> {
        let read = |file| {
            let path = format!("/proc/{pid}/{file}");
            fs::read_to_string(&path).with_context(|| format!("reading {path}"))
        };
        let (status, stat) = (read("status")?, read("stat")?);
        let mebibytes = |field: &str| {
            let line = status.lines().find_map(|line| line.strip_prefix(field));
            let number = line.and_then(|line| line.trim().strip_suffix(" kB"));
            let kibibytes: f64 = number.context("the process has ended")?.parse()?;
            anyhow::Ok(kibibytes / 1024.0)
        };
        // The name may hold spaces; `utime` and `stime` are the 12th and 13th fields after it.
        let (_, fields) = stat.rsplit_once(')').context("a stat with no name")?;
        let times = fields.split_whitespace().skip(11).take(2);
        let ticks: f64 = times.map(str::parse::<f64>).sum::<Result<_, _>>()?;
        Ok(Self {
            rss: mebibytes("VmRSS:")?,
            peak_rss: mebibytes("VmHWM:")?,
            cpu: ticks / TICKS_PER_SECOND,
            files: fs::read_dir(format!("/proc/{pid}/fd"))?.count(),
        })
    }
}
