//! Talks to etcd, over its Unix socket. The private folder keeps other users out, as TLS would, but the API server
//! opens a connection for each kind of object, and their handshakes would add seconds to a start.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

use crate::temporary::TemporaryFolder;

/// etcd wants `host:port` even here, and takes it as a file name in its working folder.
pub const CLIENT_SOCKET: &str = "etcd-client:0";
pub const PEER_SOCKET: &str = "etcd-peer:0";
pub const SOCKETS: [&str; 2] = [CLIENT_SOCKET, PEER_SOCKET];

/// What `sun_path` holds on macOS, which has less room than Linux.
const MAX_PATH: usize = 103;

/// A way to the client socket that fits a socket address and needs no escaping in a URL.
/// The folder's other sockets lie beside it.
pub struct Socket {
    pub path: PathBuf,
    _shortcut: Option<TemporaryFolder>,
}

impl Socket {
    pub fn in_folder(folder: &Path) -> io::Result<Self> {
        let path = folder.join(CLIENT_SOCKET);
        let plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-:".contains(byte);
        let bytes = path.as_os_str().as_encoded_bytes();
        if bytes.len() <= MAX_PATH && bytes.iter().all(plain) {
            return Ok(Self {
                path,
                _shortcut: None,
            });
        }
        // Not `TMPDIR`, which may be the very reason that the path is long.
        let shortcut = TemporaryFolder::within(Path::new("/tmp"))?;
        let link = shortcut.path().join("folder");
        std::os::unix::fs::symlink(folder, &link)?;
        Ok(Self {
            path: link.join(CLIENT_SOCKET),
            _shortcut: Some(shortcut),
        })
    }
}

/// The answer to a GET. HTTP/1.0, so that it ends with the connection.
pub async fn get(socket: &Path, path: &str) -> io::Result<String> {
    let mut stream = UnixStream::connect(socket).await?;
    let request = format!("GET {path} HTTP/1.0\r\nHost: localhost\r\n\r\n");
    stream.write_all(request.as_bytes()).await?;
    let mut answer = String::new();
    stream.take(1 << 20).read_to_string(&mut answer).await?;
    match answer.split(' ').nth(1) {
        Some("200") => Ok(answer),
        status => Err(io::Error::other(format!("status {status:?}"))),
    }
}

/// Whether this etcd tells a watch how far it has come, as the API server's `WatchList` requires.
/// With that gate on and an older etcd, a watch with bookmarks gets only an error.
pub async fn serves_watch_lists(program: &Path) -> bool {
    let mut command = tokio::process::Command::new(program);
    command
        .arg("--version")
        .stdin(Stdio::null())
        .kill_on_drop(true);
    // A user's wrapper may not know the flag. What cannot run at all is reported when it is started.
    match tokio::time::timeout(Duration::from_secs(5), command.output()).await {
        Ok(Ok(output)) => is_recent(&String::from_utf8_lossy(&output.stdout)),
        _ => false,
    }
}

/// The rule of the API server's `feature_support_checker.go`.
fn is_recent(output: &str) -> bool {
    let version = output
        .lines()
        .find_map(|line| line.strip_prefix("etcd Version: "));
    let parts = version.unwrap_or_default().split(['.', '-']);
    let version: Vec<u32> = parts.map_while(|part| part.parse().ok()).collect();
    match version[..] {
        [3, 4, patch] => patch >= 31,
        [major, minor, patch] => (major, minor, patch) >= (3, 5, 13),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_recent_etcd_serves_watch_lists() {
        let is_recent = |version| is_recent(&format!("etcd Version: {version}\nGit SHA: 1\n"));
        assert_eq!(["3.4.31", "3.5.13", "3.6.0-rc.1"].map(is_recent), [true; 3]);
        assert_eq!(
            ["3.4.30", "3.5.12", "3.3.99", ""].map(is_recent),
            [false; 4]
        );
    }
}
