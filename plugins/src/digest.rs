//! Names that are the same on every run.

/// The first `bytes` of the text's SHA-256, in hexadecimal.
pub(crate) fn hex(text: &str, bytes: usize) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    let digits = digest.as_ref().iter().map(|byte| format!("{byte:02x}"));
    digits.take(bytes).collect()
}

/// Something shaped like a UUID that depends only on the text.
pub(crate) fn uuid(text: &str) -> String {
    let mut uuid = hex(text, 16);
    for position in [20, 16, 12, 8] {
        uuid.insert(position, '-');
    }
    uuid
}
