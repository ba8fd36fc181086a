//! `--detach`: a second process serves the fleet, and the first returns once that is ready.
//!
//! Until then the second has the terminal, so that a start looks and fails as it does in the
//! foreground. Its standard input is a pipe, into which it writes when it lets go.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, dup2_stderr, dup2_stdin, dup2_stdout, setsid};

use super::signals::Signals;
use super::{CommandError, registry};

fn failed(error: io::Error) -> CommandError {
    CommandError::Environment(format!("--detach: {error}"))
}

/// Runs this command again as the one that serves.
pub async fn start(name: &str, mut signals: Signals) -> Result<(), CommandError> {
    if registry::all()
        .iter()
        .any(|it| it.is_running && it.fleet.name == name)
    {
        return Err(CommandError::Environment(format!(
            "a fleet with the name {name} is running; choose another --name, or first run\n  fauxlet down --name {name}"
        )));
    }
    let (mut news, pipe) = io::pipe().map_err(failed)?;
    let mut child = Command::new(std::env::current_exe().map_err(failed)?)
        .args(std::env::args_os().skip(1))
        .arg("--serve-detached")
        .stdin(pipe)
        .spawn()
        .map_err(failed)?;
    let mut ready = tokio::task::spawn_blocking(move || news.read_exact(&mut [0]).is_ok());
    let is_ready = loop {
        tokio::select! {
            ready = &mut ready => break ready.unwrap_or(false),
            () = signals.next() => drop(kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGTERM)),
        }
    };
    if is_ready {
        return Ok(());
    }
    // A start that a signal has stopped ends with 0, though there is no fleet.
    let code = child.wait().map_err(failed)?.code().filter(|it| *it != 0);
    Err(CommandError::Reported(code.map_or(130, |it| it as u8)))
}

pub fn log_of(name: &str) -> Result<PathBuf, CommandError> {
    Ok(registry::folder()
        .map_err(failed)?
        .join(format!("{name}.{}.log", std::process::id())))
}

/// Leaves the terminal and its session, and tells the first process so.
pub fn let_go(log: &Path) -> Result<(), CommandError> {
    let leave = || -> io::Result<()> {
        let log = File::options()
            .create(true)
            .append(true)
            .mode(0o600)
            .open(log)?;
        setsid()?;
        dup2_stdout(&log)?;
        dup2_stderr(&log)?;
        // It fails only if nobody waits any more.
        let _ = nix::unistd::write(io::stdin(), b".");
        Ok(dup2_stdin(File::open("/dev/null")?)?)
    };
    leave().map_err(failed)
}
