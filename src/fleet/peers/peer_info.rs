//! What a shard tells the others of itself, by way of the cluster.
//!
//! Whoever may write Leases can forge or replay peer info, and a dead shard's address may pass to a
//! stranger. So peer info counts only with a proof made with the fleet's token, and the token itself
//! is never sent: a call carries a key that is good for the process of one peer info, and ends with it.

use std::net::SocketAddr;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use fauxlet_formats::Shard;
use ring::hmac;

/// One process of a shard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PeerInfo {
    pub shard: Shard,
    pub address: SocketAddr,
    /// Drawn at each start.
    pub nonce: u64,
}

const PROOF: &str = "proof";
const KEY: &str = "key";

/// Writes and checks the peer info of one fleet.
pub struct Seal {
    fleet: String,
    secret: hmac::Key,
    has_token: bool,
}

impl Seal {
    pub fn new(fleet: &str, token: Option<&str>) -> Self {
        Self {
            fleet: fleet.to_owned(),
            secret: hmac::Key::new(hmac::HMAC_SHA256, token.unwrap_or_default().as_bytes()),
            has_token: token.is_some(),
        }
    }

    /// As `ADDRESS NONCE PROOF`.
    pub fn write(&self, info: PeerInfo) -> String {
        format!("{} {} {}", info.address, info.nonce, self.sign(PROOF, info))
    }

    /// The peer info in a text, or why it is not to be trusted.
    pub fn read(&self, shard: Shard, text: &str) -> Result<PeerInfo, &'static str> {
        let parts = || {
            let mut words = text.split(' ');
            let info = PeerInfo {
                shard,
                address: words.next()?.parse().ok()?,
                nonce: words.next()?.parse().ok()?,
            };
            Some((info, words.next()?))
        };
        match parts() {
            Some((info, proof)) if self.verifies(PROOF, info, proof) => {
                // With no token, anyone can make a proof.
                let trusted = self.has_token || info.address.ip().is_loopback();
                trusted
                    .then_some(info)
                    .ok_or("it is on another machine, and this shard has no token")
            }
            _ => Err("its Lease was not written with this shard's token"),
        }
    }

    /// What a call to this peer info's process must carry.
    pub fn key(&self, info: PeerInfo) -> String {
        self.sign(KEY, info)
    }

    pub fn is_key(&self, info: PeerInfo, given: &str) -> bool {
        self.verifies(KEY, info, given)
    }

    fn sign(&self, purpose: &str, info: PeerInfo) -> String {
        BASE64.encode(hmac::sign(&self.secret, &self.message(purpose, info)))
    }

    fn verifies(&self, purpose: &str, info: PeerInfo, tag: &str) -> bool {
        let (message, tag) = (self.message(purpose, info), BASE64.decode(tag));
        tag.is_ok_and(|tag| hmac::verify(&self.secret, &message, &tag).is_ok())
    }

    fn message(&self, purpose: &str, info: PeerInfo) -> Vec<u8> {
        let (fleet, shard) = (&self.fleet, info.shard);
        format!("{purpose} {fleet} {shard} {} {}", info.address, info.nonce).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn info(address: &str) -> PeerInfo {
        PeerInfo {
            shard: "1/3".parse().unwrap(),
            address: address.parse().unwrap(),
            nonce: 7,
        }
    }

    #[test]
    fn peer_info_counts_only_as_it_was_written() {
        let (seal, info) = (Seal::new("a", Some("secret")), info("192.0.2.1:1"));
        let text = seal.write(info);
        assert_eq!(seal.read(info.shard, &text), Ok(info));
        assert!(seal.read(Shard::WHOLE, &text).is_err());
        for forged in [&*text.replace(".1:1", ".2:1"), "192.0.2.1:1 7", ""] {
            assert!(seal.read(info.shard, forged).is_err(), "{forged}");
        }
        for other in [Seal::new("b", Some("secret")), Seal::new("a", None)] {
            assert!(other.read(info.shard, &text).is_err());
        }
    }

    #[test]
    fn a_key_is_not_in_the_peer_info_and_ends_with_its_process() {
        let (seal, info) = (Seal::new("a", Some("secret")), info("192.0.2.1:1"));
        let key = seal.key(info);
        assert!(seal.is_key(info, &key) && !seal.write(info).contains(&key));
        assert!(!seal.is_key(PeerInfo { nonce: 8, ..info }, &key));
    }

    #[test]
    fn without_a_token_only_loopback_is_called() {
        let seal = Seal::new("a", None);
        let read = |info: PeerInfo| seal.read(info.shard, &seal.write(info));
        assert!(read(info("127.0.0.1:1")).is_ok());
        assert!(read(info("192.0.2.1:1")).is_err());
    }
}
