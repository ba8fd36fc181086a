//! Accepts connections, and keeps any one client from holding up the others.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::Router;
use http::StatusCode;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{Sleep, sleep, timeout};

use super::problem::Problem;
use super::{limits, local_user};

/// How long a closing connection is still read from. Closing a socket with unread input resets
/// it, and the client would lose the refusal that it was sent.
const LINGER: Duration = Duration::from_secs(1);

/// The pause after a failed `accept`, which at the open-file limit would fail again at once.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// Serves until it is dropped, which closes every connection. If it `is_private`, it answers only
/// this user and root.
pub async fn serve(listener: TcpListener, router: Router, is_private: bool) -> ! {
    let served = Arc::new(Semaphore::new(limits::CONNECTIONS));
    let refused = Arc::new(Semaphore::new(limits::CONNECTIONS));
    let mut tasks = JoinSet::new();
    loop {
        while tasks.try_join_next().is_some() {}
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            Err(error) => {
                tracing::warn!("cannot accept a connection to the API: {error}");
                sleep(ACCEPT_PAUSE).await;
                continue;
            }
        };
        if let Ok(place) = served.clone().try_acquire_owned() {
            let router = router.clone();
            tasks.spawn(async move {
                if !is_private || is_from_own_user(&stream).await {
                    converse(stream, router).await;
                } else {
                    let detail =
                        "without a token, the API answers only the user who runs it, and root";
                    refuse(stream, StatusCode::FORBIDDEN, detail.to_owned()).await;
                }
                drop(place);
            });
        } else if let Ok(place) = refused.clone().try_acquire_owned() {
            tasks.spawn(async move {
                let detail = format!("the API already has {} connections", limits::CONNECTIONS);
                refuse(stream, StatusCode::TOO_MANY_REQUESTS, detail).await;
                drop(place);
            });
        }
    }
}

async fn converse(mut stream: TcpStream, router: Router) {
    // A follower of the journal should get each line as it is written.
    let _ = stream.set_nodelay(true);
    let io = TokioIo::new(WriteTimeout {
        stream: &mut stream,
        stalled: None,
    });
    let outcome = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(limits::READ_TIME)
        .max_buf_size(limits::HEAD_BYTES)
        .serve_connection(io, TowerToHyperService::new(router))
        .await;
    if let Err(error) = outcome {
        tracing::debug!("a connection to the API ended: {error}");
    }
    close(stream).await;
}

async fn is_from_own_user(stream: &TcpStream) -> bool {
    match (stream.peer_addr(), stream.local_addr()) {
        (Ok(client), Ok(server)) => local_user::is_trusted(client, server).await,
        _ => false,
    }
}

async fn refuse(mut stream: TcpStream, status: StatusCode, detail: String) {
    let body = Problem::new(status, detail).to_json();
    let retry = if status == StatusCode::FORBIDDEN {
        ""
    } else {
        "retry-after: 1\r\n"
    };
    let response = format!(
        "HTTP/1.1 {status}\r\ncontent-type: {}\r\ncontent-length: {}\r\n\
         {retry}connection: close\r\n\r\n{body}",
        super::problem::MEDIA_TYPE,
        body.len(),
    );
    // Clients take an answer that comes before their request for a broken connection.
    let _ = timeout(LINGER, stream.peek(&mut [0_u8])).await;
    if let Ok(Ok(())) = timeout(LINGER, stream.write_all(response.as_bytes())).await {
        close(stream).await;
    }
}

async fn close(mut stream: TcpStream) {
    let drain = async {
        stream.shutdown().await?;
        let mut unread = vec![0; 8192];
        while stream.read(&mut unread).await? > 0 {}
        io::Result::Ok(())
    };
    let _ = timeout(LINGER, drain).await;
}

/// A stream whose writes fail once the client has read nothing for [`limits::WRITE_TIME`].
struct WriteTimeout<S> {
    stream: S,
    stalled: Option<Pin<Box<Sleep>>>,
}

impl<S: AsyncRead + Unpin> AsyncRead for WriteTimeout<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buf)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for WriteTimeout<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write(cx, buf);
        if written.is_ready() {
            self.stalled = None;
            return written;
        }
        let stalled = self
            .stalled
            .get_or_insert_with(|| Box::pin(sleep(limits::WRITE_TIME)));
        stalled
            .as_mut()
            .poll(cx)
            .map(|()| Err(io::ErrorKind::TimedOut.into()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_client_may_read_slowly_but_not_stop() {
        let (stream, mut client) = tokio::io::duplex(1);
        let mut server = WriteTimeout {
            stream,
            stalled: None,
        };
        let read_slowly = async {
            for _ in 0..3 {
                sleep(limits::WRITE_TIME * 2 / 3).await;
                client.read_u8().await.unwrap();
            }
        };
        let (written, ()) = tokio::join!(server.write_all(b"abcd"), read_slowly);
        written.unwrap();
        let error = server.write_all(b"e").await.unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::TimedOut);
    }
}
