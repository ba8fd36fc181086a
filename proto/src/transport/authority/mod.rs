//! Lets grpc-go clients through that dial a bare socket path.
//!
//! They send that path as `:authority`, and the h2 crate resets such a stream before any handler
//! runs. So the bytes from the client pass through a rewriter first. HPACK has state that spans the
//! connection, so it decodes every header block, and writes each again without compression.

#[cfg(test)]
mod tests;

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::{Buf, BufMut, BytesMut};
use loona_hpack::decoder::{Decoder, DecoderError};
use loona_hpack::encoder::encode_integer;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

// RFC 9113, sections 3.4, 4.1, 6.2, 6.5.2 and 6.10.
const PREFACE_BYTES: usize = 24;
const HEAD_BYTES: usize = 9;
const PRIORITY_BYTES: usize = 5;
const TABLE_BYTES: usize = 4096;
const HEADERS: u8 = 0x1;
const CONTINUATION: u8 = 0x9;
const END_STREAM: u8 = 0x1;
const END_HEADERS: u8 = 0x4;
const PADDED: u8 = 0x8;
const PRIORITY: u8 = 0x20;

/// The largest header block, before and after rewriting. It is the server's limit on both a frame
/// and a header list, so whatever the server would accept fits one frame.
const MAX_BLOCK_BYTES: usize = 16 * 1024;

/// Why a connection is given up.
#[derive(Debug, PartialEq, thiserror::Error)]
enum Error {
    #[error("a header block is larger than {MAX_BLOCK_BYTES} bytes")]
    TooLarge,
    #[error("a HEADERS frame is shorter than its padding and priority")]
    TooShort,
    #[error("the frames of a header block are out of order")]
    OutOfOrder,
    #[error("cannot decode a header block: {0}")]
    Hpack(#[from] DecoderError),
}

/// The start of a frame.
#[derive(Clone, Copy)]
struct Head {
    length: usize,
    kind: u8,
    flags: u8,
    stream: u32,
}

impl Head {
    fn read(bytes: &[u8]) -> Option<Self> {
        let &[l0, l1, l2, kind, flags, s0, s1, s2, s3] = bytes.first_chunk()?;
        Some(Self {
            length: u32::from_be_bytes([0, l0, l1, l2]) as usize,
            kind,
            flags,
            stream: u32::from_be_bytes([s0 & 0x7f, s1, s2, s3]),
        })
    }

    fn write(self, output: &mut BytesMut) {
        output.put_uint(self.length as u64, 3);
        output.put_slice(&[self.kind, self.flags]);
        output.put_u32(self.stream);
    }

    /// The part of a HEADERS frame's payload that belongs to the header block.
    fn fragment(self, mut payload: &[u8]) -> Option<&[u8]> {
        if self.flags & PADDED != 0 {
            let (&padding, rest) = payload.split_first()?;
            payload = rest.get(..rest.len().checked_sub(padding.into())?)?;
        }
        if self.flags & PRIORITY != 0 {
            payload = payload.get(PRIORITY_BYTES..)?;
        }
        Some(payload)
    }
}

/// Turns what a client sends into what the server reads.
struct Rewriter {
    input: BytesMut,
    output: BytesMut,
    /// How many of the next bytes go through unchanged.
    passing: usize,
    /// The HEADERS frame of a block that has not ended, and the block so far.
    open: Option<(Head, Vec<u8>)>,
    decoder: Decoder<'static>,
}

impl Rewriter {
    fn new() -> Self {
        let mut decoder = Decoder::new();
        decoder.set_max_allowed_table_size(TABLE_BYTES);
        Self {
            input: BytesMut::new(),
            output: BytesMut::new(),
            passing: PREFACE_BYTES,
            open: None,
            decoder,
        }
    }

    /// Consumes input until there is output or more input is needed. Stopping at the first output
    /// bounds it, however well the input was compressed.
    fn advance(&mut self) -> Result<(), Error> {
        while self.output.is_empty() && !self.input.is_empty() {
            if self.passing > 0 {
                let count = self.passing.min(self.input.len());
                self.output.put((&mut self.input).take(count));
                self.passing -= count;
                continue;
            }
            let Some(head) = Head::read(&self.input) else {
                break;
            };
            if self.open.is_none() && !matches!(head.kind, HEADERS | CONTINUATION) {
                self.passing = HEAD_BYTES + head.length;
            } else if head.length > MAX_BLOCK_BYTES {
                return Err(Error::TooLarge);
            } else if self.input.len() < HEAD_BYTES + head.length {
                break;
            } else {
                self.input.advance(HEAD_BYTES);
                let payload = self.input.split_to(head.length);
                self.add_to_block(head, &payload)?;
            }
        }
        Ok(())
    }

    fn add_to_block(&mut self, head: Head, payload: &[u8]) -> Result<(), Error> {
        let (first, block) = match (self.open.take(), head.kind) {
            (None, HEADERS) => (head, head.fragment(payload).ok_or(Error::TooShort)?.into()),
            (Some((first, mut block)), CONTINUATION) if first.stream == head.stream => {
                block.extend_from_slice(payload);
                (first, block)
            }
            _ => return Err(Error::OutOfOrder),
        };
        if block.len() > MAX_BLOCK_BYTES {
            return Err(Error::TooLarge);
        }
        if head.flags & END_HEADERS == 0 {
            self.open = Some((first, block));
            return Ok(());
        }
        let block = self.rewrite(&block)?;
        let head = Head {
            length: block.len(),
            flags: first.flags & END_STREAM | END_HEADERS,
            ..first
        };
        head.write(&mut self.output);
        self.output.put_slice(&block);
        Ok(())
    }

    fn rewrite(&mut self, block: &[u8]) -> Result<Vec<u8>, Error> {
        let mut plain = Vec::new();
        self.decoder.decode_with_cb(block, |name, value| {
            if plain.len() <= MAX_BLOCK_BYTES {
                let is_authority = *name == *b":authority";
                let value = if is_authority { b"localhost" } else { &*value };
                write_literal(&mut plain, &name, value);
            }
        })?;
        if plain.len() > MAX_BLOCK_BYTES {
            return Err(Error::TooLarge);
        }
        Ok(plain)
    }
}

/// RFC 7541, section 6.2.2: a field that neither uses nor changes the table.
fn write_literal(block: &mut Vec<u8>, name: &[u8], value: &[u8]) {
    block.push(0);
    for text in [name, value] {
        block.extend(encode_integer(text.len(), 7));
        block.extend_from_slice(text);
    }
}

/// A server's end of a connection, on which every request's `:authority` reads `localhost`.
pub(super) struct FixAuthority<S> {
    stream: S,
    rewriter: Rewriter,
}

impl<S> FixAuthority<S> {
    pub(super) fn new(stream: S) -> Self {
        Self {
            stream,
            rewriter: Rewriter::new(),
        }
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for FixAuthority<S> {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let Self { stream, rewriter } = self.get_mut();
        loop {
            let advanced = rewriter.advance();
            advanced.map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))?;
            if !rewriter.output.is_empty() {
                let count = buffer.remaining();
                buffer.put((&mut rewriter.output).take(count));
                return Poll::Ready(Ok(()));
            }
            let mut chunk = [0; 2048];
            let mut chunk = ReadBuf::new(&mut chunk);
            ready!(Pin::new(&mut *stream).poll_read(cx, &mut chunk))?;
            if chunk.filled().is_empty() {
                return Poll::Ready(Ok(()));
            }
            rewriter.input.put_slice(chunk.filled());
        }
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for FixAuthority<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
