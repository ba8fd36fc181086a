//! Random numbers that follow from a key alone, on every machine and in every release.

use std::hash::Hasher;

use siphasher::sip::SipHasher13;

/// A key, built part by part.
#[derive(Clone, Copy, Default)]
pub struct Seed(SipHasher13);

impl Seed {
    pub fn of(number: u64) -> Self {
        Self::default().bytes(&number.to_le_bytes())
    }

    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.write(bytes);
        self
    }

    /// The end is marked with a byte that no text has.
    pub fn text(self, text: &str) -> Self {
        self.bytes(text.as_bytes()).bytes(&[0xff])
    }

    /// The key of one of a series of draws.
    pub fn turn(self, turn: u64) -> Self {
        self.bytes(&turn.to_le_bytes())
    }

    pub fn rng(self) -> fastrand::Rng {
        fastrand::Rng::with_seed(self.0.finish())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Machine IDs and image digests come of these numbers, so they must not change.
    #[test]
    fn a_key_gives_the_same_numbers_in_every_release() {
        let mut rng = Seed::default().text("default").text("node-0").rng();
        assert_eq!(rng.u32(..), 0x5243576d);
    }
}
