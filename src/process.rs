//! Child processes that never outlive fauxlet.
//!
//! Each child joins a new process group, led by a small shell that waits for the end of a pipe and
//! then kills the group. Only fauxlet holds the other end, so the kernel closes it however fauxlet
//! dies. Unlike `PR_SET_PDEATHSIG`, that reaches grandchildren, is not tied to the spawning thread
//! and works on macOS. The separate group also keeps the terminal's Ctrl-C from the child.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::{Pid, getpgid};

/// It is told the child's ID because a child may move to a group of its own, as `timeout` does.
const WATCHDOG: &str = r#"trap '' HUP INT TERM; read -r child; read -r _
[ -z "$1" ] || rm -f -- "$1"
kill -s KILL -- ${child:+"-$child" "$child"} 0"#;

const TAIL_LINES: usize = 15;
const TAIL_BYTES: u64 = 8 * 1024;

/// Why a process could not be started.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot open the log {}: {cause}", path.display())]
    Log { path: PathBuf, cause: io::Error },
    #[error("cannot start {}: {cause}", program.display())]
    Spawn { program: PathBuf, cause: io::Error },
}

/// A running program and whatever it started. Dropping it kills them all.
///
/// As in a container, the rest of the group is killed when the program itself ends. It costs two
/// processes and two open files.
#[derive(Debug)]
pub struct Process {
    child: tokio::process::Child,
    /// Gone once the group has been killed, after which its ID may be someone else's.
    watchdog: Option<Watchdog>,
}

impl Process {
    /// Starts `command` with no input and its output appended to `log`. Needs a tokio runtime.
    pub fn spawn(command: Command, log: &Path) -> Result<Self, Error> {
        Self::spawn_with_secret(command, log, None)
    }

    /// The same for a program whose `secret` file is to be removed if fauxlet is killed.
    pub fn spawn_with_secret(
        mut command: Command,
        log: &Path,
        secret: Option<&Path>,
    ) -> Result<Self, Error> {
        let (stdout, stderr) = open_log(log).map_err(|cause| Error::Log {
            path: log.to_owned(),
            cause,
        })?;
        let program = PathBuf::from(command.get_program());
        let mut watchdog = Watchdog::spawn(secret)?;
        command
            .stdin(Stdio::null())
            .stdout(stdout)
            .stderr(stderr)
            .process_group(watchdog.group().as_raw());
        let child = tokio::process::Command::from(command)
            .spawn()
            .map_err(|cause| Error::Spawn { program, cause })?;
        watchdog.watch(child.id());
        Ok(Self {
            child,
            watchdog: Some(watchdog),
        })
    }

    /// The program's process ID, until it has been seen to end.
    pub fn id(&self) -> Option<u32> {
        self.child.id()
    }

    /// Waits for the program to end. It may be cancelled, and called again.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.child.wait().await;
        self.watchdog = None;
        status
    }

    /// Sends SIGTERM, then SIGKILL after `grace`, and waits. With no grace it sends only SIGKILL.
    pub async fn stop(&mut self, grace: Duration) -> io::Result<ExitStatus> {
        if !grace.is_zero() {
            self.signal(Signal::SIGTERM);
            if let Ok(status) = tokio::time::timeout(grace, self.wait()).await {
                return status;
            }
        }
        self.signal(Signal::SIGKILL);
        self.wait().await
    }

    /// Errors are ignored: they mean that the processes have already ended.
    fn signal(&self, signal: Signal) {
        let Some(group) = self.watchdog.as_ref().map(Watchdog::group) else {
            return;
        };
        let _ = killpg(group, signal);
        if let Some(child) = self.id().map(pid)
            && getpgid(Some(child)).is_ok_and(|current| current != group)
        {
            let _ = killpg(child, signal).or_else(|_| kill(child, signal));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.signal(Signal::SIGKILL);
    }
}

/// Removes a file when it is dropped, or when fauxlet is killed.
pub struct Secret {
    path: PathBuf,
    _watchdog: Watchdog,
}

impl Secret {
    pub fn guard(path: &Path) -> Result<Self, Error> {
        Ok(Self {
            _watchdog: Watchdog::spawn(Some(path))?,
            path: path.to_owned(),
        })
    }
}

impl Drop for Secret {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

/// The leader of a child's group. Until it is reaped, the group's ID cannot be reused.
#[derive(Debug)]
struct Watchdog(std::process::Child);

impl Watchdog {
    fn spawn(secret: Option<&Path>) -> Result<Self, Error> {
        const SHELL: &str = "/bin/sh";
        Command::new(SHELL)
            .args(["-c", WATCHDOG, "fauxlet-watchdog"])
            .args(secret)
            .env_clear()
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map(Self)
            .map_err(|cause| Error::Spawn {
                program: SHELL.into(),
                cause,
            })
    }

    fn group(&self) -> Pid {
        pid(self.0.id())
    }

    fn watch(&mut self, child: Option<u32>) {
        if let (Some(pipe), Some(child)) = (&mut self.0.stdin, child) {
            // This fails only if the child has already killed its own group.
            let _ = pipe.write_all(format!("{child}\n").as_bytes());
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = killpg(self.group(), Signal::SIGKILL);
        // A killed shell ends at once, so this does not hold up an async caller.
        let _ = self.0.wait();
    }
}

fn pid(id: u32) -> Pid {
    Pid::from_raw(id.cast_signed())
}

fn open_log(path: &Path) -> io::Result<(File, File)> {
    let mut options = OpenOptions::new();
    let file = options.create(true).append(true).mode(0o600).open(path)?;
    Ok((file.try_clone()?, file))
}

/// The last lines of a log, safe to print on a terminal, or why they cannot be read.
pub fn log_tail(path: &Path) -> String {
    let bytes = match read_end(path) {
        Ok(bytes) => bytes,
        Err(error) => return format!("(cannot read {}: {error})", path.display()),
    };
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<_> = text.trim_end().lines().collect();
    let tail = lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n");
    tail.replace(
        |c: char| c.is_control() && c != '\n' && c != '\t',
        "\u{fffd}",
    )
}

fn read_end(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let start = file.metadata()?.len().saturating_sub(TAIL_BYTES);
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A word that a shell reads back as it is.
pub fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "/._-:=,@".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use tempfile::TempDir;

    use super::*;

    const LONG: Duration = Duration::from_secs(60);

    fn shell(script: &str) -> (Process, PathBuf, TempDir) {
        let dir = TempDir::new().unwrap();
        let log = dir.path().join("log");
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        (Process::spawn(command, &log).unwrap(), log, dir)
    }

    async fn until<T>(mut look: impl FnMut() -> Option<T>) -> T {
        let poll = async {
            loop {
                match look() {
                    Some(found) => return found,
                    None => tokio::time::sleep(Duration::from_millis(10)).await,
                }
            }
        };
        tokio::time::timeout(LONG, poll).await.unwrap()
    }

    async fn printed_pid(log: &Path) -> u32 {
        until(|| log_tail(log).parse().ok()).await
    }

    /// A zombie counts as ended: in a container, nothing may be there to reap an orphan.
    async fn ended(id: u32) {
        until(|| {
            let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
            (kill(pid(id), None).is_err() || stat.contains(") Z ")).then_some(())
        })
        .await;
    }

    #[tokio::test]
    async fn both_outputs_are_appended_to_the_log() {
        let (mut first, log, _dir) = shell("echo out; echo err >&2; exit 3");
        assert_eq!(first.wait().await.unwrap().code(), Some(3));
        let mut again = Command::new("echo");
        again.arg("again");
        Process::spawn(again, &log).unwrap().wait().await.unwrap();
        assert_eq!(log_tail(&log), "out\nerr\nagain");
    }

    #[tokio::test]
    async fn a_missing_program_is_named() {
        let dir = TempDir::new().unwrap();
        let error = Process::spawn(Command::new("/no/such"), &dir.path().join("log")).unwrap_err();
        assert!(error.to_string().starts_with("cannot start /no/such: "));
    }

    #[tokio::test]
    async fn stop_asks_first() {
        let (mut process, log, _dir) = shell("trap 'exit 7' TERM; sleep 600 & echo $!; wait");
        let grandchild = printed_pid(&log).await;
        assert_eq!(process.stop(LONG).await.unwrap().code(), Some(7));
        ended(grandchild).await;
    }

    #[tokio::test]
    async fn stop_kills_what_will_not_end() {
        let (mut process, log, _dir) = shell("trap '' TERM; echo $$; sleep 600");
        printed_pid(&log).await;
        let status = process.stop(Duration::from_millis(20)).await.unwrap();
        assert_eq!(status.signal(), Some(Signal::SIGKILL as i32));
    }

    #[tokio::test]
    async fn dropping_kills_grandchildren() {
        let (process, log, _dir) = shell("sleep 600 & echo $!; wait");
        let grandchild = printed_pid(&log).await;
        assert_ne!(getpgid(Some(pid(grandchild))), getpgid(None));
        drop(process);
        ended(grandchild).await;
    }

    /// Closing the pipe is all that the kernel does for a fauxlet that is killed.
    #[tokio::test]
    async fn the_group_dies_when_the_pipe_closes() {
        let plain = "sleep 600 & echo $!; wait";
        let own_group = format!("exec setsid sh -c '{plain}'");
        let linux_only = cfg!(target_os = "linux").then_some(own_group.as_str());
        for script in [plain].into_iter().chain(linux_only) {
            let (mut process, log, _dir) = shell(script);
            let grandchild = printed_pid(&log).await;
            process.watchdog.as_mut().unwrap().0.stdin = None;
            ended(grandchild).await;
            ended(process.id().unwrap()).await;
        }
    }

    #[test]
    fn a_tail_is_short_and_printable() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let text = "old\n".repeat(5000) + "\x1b[2Jlast\n";
        std::fs::write(&log, text).unwrap();
        let tail = log_tail(log.path());
        assert_eq!(tail.lines().count(), TAIL_LINES);
        assert!(tail.ends_with("old\n\u{fffd}[2Jlast"));
    }

    #[test]
    fn a_word_is_quoted_only_if_it_must_be() {
        assert_eq!(shell_word("/tmp/a.b"), "/tmp/a.b");
        assert_eq!(shell_word("it's $HOME"), r"'it'\''s $HOME'");
    }
}
