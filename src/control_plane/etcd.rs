//! etcd's Unix socket. The private folder keeps other users out, as TLS would, but the API server
//! opens a connection for each kind of object, and their handshakes would add seconds to a start.

use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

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
    _shortcut: Option<TempDir>,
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
        let shortcut = TempDir::with_prefix_in("fauxlet-", "/tmp")?;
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
