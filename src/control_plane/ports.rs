//! Loopback ports that stay ours while a component is starting or stopped.
//!
//! The components cannot be handed a bound socket, so two things guard the time until they bind.
//! Ports come from below the range that kernels use for outgoing connections. And each is claimed
//! by binding the UDP port of the same number, a lock that every fauxlet of every user sees and
//! that ends with its process.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::ops::Range;

use tokio::net::TcpSocket;

const RANGE: Range<u16> = 20000..30000;
const ATTEMPTS: usize = 200;

#[derive(Debug)]
pub struct Port {
    pub number: u16,
    _claim: UdpSocket,
}

impl Port {
    pub fn any() -> io::Result<Self> {
        let attempt = || Self::claim(fastrand::u16(RANGE));
        (1..ATTEMPTS)
            .find_map(|_| attempt().ok())
            .map_or_else(attempt, Ok)
    }

    pub fn claim(number: u16) -> io::Result<Self> {
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, number));
        let claim = UdpSocket::bind(address)?;
        // Go listens with SO_REUSEADDR too, so connections in TIME_WAIT are not in its way.
        let probe = TcpSocket::new_v4()?;
        probe.set_reuseaddr(true)?;
        probe.bind(address)?;
        Ok(Self {
            number,
            _claim: claim,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claimed_port_is_free_to_listen_on_but_not_to_claim() {
        let port = Port::any().unwrap();
        assert!(Port::claim(port.number).is_err());
        std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port.number)).unwrap();
    }

    #[test]
    fn a_port_with_a_listener_is_refused() {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        assert!(Port::claim(listener.local_addr().unwrap().port()).is_err());
    }
}
