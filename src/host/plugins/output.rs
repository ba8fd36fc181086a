//! Keeps the latest output of a plugin's process.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use tokio::fs::{self, File, OpenOptions};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;

/// A log of this size becomes `NAME.1`, in place of the last one.
const MAX_BYTES: u64 = 4 << 20;

/// The end of a pipe that a process writes to.
pub struct Inlet(OwnedFd);

impl Inlet {
    /// A path that opens it, for as long as it lives.
    pub fn path(&self) -> PathBuf {
        format!("/dev/fd/{}", self.0.as_raw_fd()).into()
    }
}

/// Makes a pipe, and a future that copies from it to `log` until all its writers have closed it.
pub fn pipe_to(log: &Path) -> io::Result<(Inlet, impl Future<Output = ()>)> {
    let (reader, writer) = io::pipe()?;
    let mut reader = pipe::Receiver::from_owned_fd(reader.into())?;
    let copy = async move {
        if let Err(error) = copy(&mut reader, log).await {
            tracing::warn!("cannot write {}: {error}", log.display());
            // The plugin must not block on a full pipe.
            let _ = tokio::io::copy(&mut reader, &mut tokio::io::sink()).await;
        }
    };
    Ok((Inlet(writer.into()), copy))
}

async fn copy(reader: &mut pipe::Receiver, log: &Path) -> io::Result<()> {
    let mut file = open(log).await?;
    let mut size = file.metadata().await?.len();
    let mut buffer = Vec::with_capacity(16 * 1024);
    while reader.read_buf(&mut buffer).await? > 0 {
        if size >= MAX_BYTES {
            fs::rename(log, log.with_added_extension("1")).await?;
            (file, size) = (open(log).await?, 0);
        }
        file.write_all(&buffer).await?;
        file.flush().await?;
        size += buffer.len() as u64;
        buffer.clear();
    }
    Ok(())
}

async fn open(log: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options
        .create(true)
        .append(true)
        .mode(0o600)
        .open(log)
        .await
}
