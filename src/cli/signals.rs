//! The signals that ask for a clean stop.

use futures::future::OptionFuture;
use tokio::signal::unix::{Signal, SignalKind, signal};

use super::CommandError;

/// Catches SIGINT, SIGTERM and SIGHUP from its making on, whether or not anyone is waiting.
pub struct Signals {
    interrupt: Signal,
    terminate: Signal,
    hangup: Option<Signal>,
}

impl Signals {
    pub fn catch() -> Result<Self, CommandError> {
        let catch = |kind| {
            signal(kind).map_err(|error| {
                CommandError::Environment(format!("cannot catch signals: {error}"))
            })
        };
        // Only Linux tells this without unsafe code. Elsewhere SIGHUP is left as it is.
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let hangup = (ignores_hangup(&status) == Some(false)).then(SignalKind::hangup);
        Ok(Self {
            hangup: hangup.map(catch).transpose()?,
            interrupt: catch(SignalKind::interrupt())?,
            terminate: catch(SignalKind::terminate())?,
        })
    }

    pub async fn next(&mut self) {
        let hangup = OptionFuture::from(self.hangup.as_mut().map(Signal::recv));
        tokio::select! {
            // A terminal that closes sends several, and none of them is impatience.
            Some(_) = hangup => self.hangup = None,
            _ = self.interrupt.recv() => {}
            _ = self.terminate.recv() => {}
        }
    }
}

/// Whether a process with this status ignores SIGHUP, as it does under `nohup`.
fn ignores_hangup(status: &str) -> Option<bool> {
    let mask = status
        .lines()
        .find_map(|line| line.strip_prefix("SigIgn:"))?;
    Some(u128::from_str_radix(mask.trim(), 16).ok()? & 1 == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nohup_shows_in_the_lowest_bit() {
        let with = |mask| ignores_hangup(&format!("SigBlk:\t01\nSigIgn:\t{mask}\n"));
        assert_eq!(with("0000000000001001"), Some(true));
        assert_eq!(with("0000000000001006"), Some(false));
        assert_eq!(ignores_hangup(""), None);
    }
}
