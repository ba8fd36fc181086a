//! Writing files so that no kill, and if need be no power cut, leaves half of one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

/// Replaces a file in one step, by way of `draft`, with one that only its owner can read. If it
/// `is_durable`, that outlasts a power cut.
pub fn replace(path: &Path, draft: &Path, content: &[u8], is_durable: bool) -> io::Result<()> {
    let mut options = File::options();
    let mut file = options
        .write(true)
        .create(true)
        .truncate(true)
        .mode(0o600)
        .open(draft)?;
    file.write_all(content)?;
    if !is_durable {
        return fs::rename(draft, path);
    }
    file.sync_all()?;
    fs::rename(draft, path)?;
    sync(path.parent().unwrap_or(path))
}

/// Makes a file's content, or the names in a folder, outlast a power cut.
pub fn sync(path: &Path) -> io::Result<()> {
    match File::open(path)?.sync_all() {
        // Some shared file systems have no such call for a folder.
        Err(error) if error.kind() == io::ErrorKind::InvalidInput => Ok(()),
        synced => synced,
    }
}
