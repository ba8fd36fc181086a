//! Which user of this machine is at the other end of a connection over loopback.

use std::net::SocketAddr;

/// Whether the client is the user who runs fauxlet, or root.
#[cfg(target_os = "linux")]
pub async fn is_trusted(client: SocketAddr, server: SocketAddr) -> bool {
    // The kernel may skip a line while other sockets come and go.
    let look = move || (0..3).find_map(|_| user_at(client, server));
    let user = tokio::task::spawn_blocking(look).await.ok().flatten();
    user.is_some_and(|user| user == 0 || user == nix::unistd::geteuid().as_raw())
}

/// Only Linux tells.
#[cfg(not(target_os = "linux"))]
pub async fn is_trusted(_client: SocketAddr, _server: SocketAddr) -> bool {
    true
}

#[cfg(target_os = "linux")]
fn user_at(client: SocketAddr, server: SocketAddr) -> Option<u32> {
    use std::io::{BufRead, BufReader};
    use std::net::IpAddr;

    // An IPv6 socket may have been connected to an IPv4 address.
    [("/proc/net/tcp", false), ("/proc/net/tcp6", true)]
        .into_iter()
        .find_map(|(table, is_v6)| {
            let ends = [client, server].map(|end| {
                let octets: Vec<u8> = match end.ip() {
                    IpAddr::V4(ip) if is_v6 => ip.to_ipv6_mapped().octets().into(),
                    IpAddr::V4(ip) => ip.octets().into(),
                    IpAddr::V6(ip) => ip.octets().into(),
                };
                let words = octets
                    .as_chunks()
                    .0
                    .iter()
                    .map(|word| format!("{:08X}", u32::from_ne_bytes(*word)));
                format!("{}:{:04X}", words.collect::<String>(), end.port())
            });
            let mut lines = BufReader::new(std::fs::File::open(table).ok()?)
                .lines()
                .map_while(Result::ok);
            lines.find_map(
                |line| match line.split_whitespace().collect::<Vec<_>>()[..] {
                    // A socket that its process has closed has no inode, and shows as root's.
                    [_, local, remote, _, _, _, _, user, _, inode, ..]
                        if ends == [local, remote] && inode != "0" =>
                    {
                        user.parse().ok()
                    }
                    _ => None,
                },
            )
        })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn a_client_has_a_user_for_as_long_as_it_holds_its_socket() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = listener.local_addr().unwrap();
        let client = TcpStream::connect(server).unwrap();
        let (mut accepted, address) = listener.accept().unwrap();
        let look = || (0..3).find_map(|_| user_at(address, server));
        assert_eq!(look(), Some(nix::unistd::geteuid().as_raw()));
        drop(client);
        std::io::copy(&mut accepted, &mut std::io::sink()).unwrap();
        assert_eq!(look(), None);
    }
}
