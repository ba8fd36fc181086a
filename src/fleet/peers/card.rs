//! What a shard tells the others of itself, by way of the cluster.
//!
//! Whoever may write Leases can forge or replay a card, and a dead shard's address may pass to a
//! stranger. So a card counts only with a proof made with the fleet's token, and the token itself
//! is never sent: a call carries a key that is good for the process of one card, and ends with it.

use std::net::SocketAddr;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use fauxlet_formats::Shard;
use ring::hmac;

/// One process of a shard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Card {
    pub shard: Shard,
    pub address: SocketAddr,
    /// Drawn at each start.
    pub nonce: u64,
}

const PROOF: &str = "proof";
const KEY: &str = "key";

/// Writes and checks the cards of one fleet.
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
    pub fn write(&self, card: Card) -> String {
        format!("{} {} {}", card.address, card.nonce, self.sign(PROOF, card))
    }

    /// The card in a text, or why it is not to be trusted.
    pub fn read(&self, shard: Shard, text: &str) -> Result<Card, &'static str> {
        let parts = || {
            let mut words = text.split(' ');
            let card = Card {
                shard,
                address: words.next()?.parse().ok()?,
                nonce: words.next()?.parse().ok()?,
            };
            Some((card, words.next()?))
        };
        match parts() {
            Some((card, proof)) if self.verifies(PROOF, card, proof) => {
                // With no token, anyone can make a proof.
                let trusted = self.has_token || card.address.ip().is_loopback();
                trusted
                    .then_some(card)
                    .ok_or("it is on another machine, and this shard has no token")
            }
            _ => Err("its Lease was not written with this shard's token"),
        }
    }

    /// What a call to this card's process must carry.
    pub fn key(&self, card: Card) -> String {
        self.sign(KEY, card)
    }

    pub fn is_key(&self, card: Card, given: &str) -> bool {
        self.verifies(KEY, card, given)
    }

    fn sign(&self, purpose: &str, card: Card) -> String {
        BASE64.encode(hmac::sign(&self.secret, &self.message(purpose, card)))
    }

    fn verifies(&self, purpose: &str, card: Card, tag: &str) -> bool {
        let (message, tag) = (self.message(purpose, card), BASE64.decode(tag));
        tag.is_ok_and(|tag| hmac::verify(&self.secret, &message, &tag).is_ok())
    }

    fn message(&self, purpose: &str, card: Card) -> Vec<u8> {
        let (fleet, shard) = (&self.fleet, card.shard);
        format!("{purpose} {fleet} {shard} {} {}", card.address, card.nonce).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn card(address: &str) -> Card {
        Card {
            shard: "1/3".parse().unwrap(),
            address: address.parse().unwrap(),
            nonce: 7,
        }
    }

    #[test]
    fn a_card_counts_only_as_it_was_written() {
        let (seal, card) = (Seal::new("a", Some("secret")), card("192.0.2.1:1"));
        let text = seal.write(card);
        assert_eq!(seal.read(card.shard, &text), Ok(card));
        assert!(seal.read(Shard::WHOLE, &text).is_err());
        for forged in [&*text.replace(".1:1", ".2:1"), "192.0.2.1:1 7", ""] {
            assert!(seal.read(card.shard, forged).is_err(), "{forged}");
        }
        for other in [Seal::new("b", Some("secret")), Seal::new("a", None)] {
            assert!(other.read(card.shard, &text).is_err());
        }
    }

    #[test]
    fn a_key_is_not_on_the_card_and_ends_with_its_process() {
        let (seal, card) = (Seal::new("a", Some("secret")), card("192.0.2.1:1"));
        let key = seal.key(card);
        assert!(seal.is_key(card, &key) && !seal.write(card).contains(&key));
        assert!(!seal.is_key(Card { nonce: 8, ..card }, &key));
    }

    #[test]
    fn without_a_token_only_loopback_is_called() {
        let seal = Seal::new("a", None);
        let read = |card: Card| seal.read(card.shard, &seal.write(card));
        assert!(read(card("127.0.0.1:1")).is_ok());
        assert!(read(card("192.0.2.1:1")).is_err());
    }
}
