//! The protobuf codec of every generated client and server.

use std::marker::PhantomData;

use prost::Message;
use tonic::codec::BufferSettings;
use tonic_prost::{ProstDecoder, ProstEncoder};

/// Buffers start at this size and grow to fit a message. tonic's default, 8 KiB, would be held at
/// both ends of every open stream of every node.
const BUFFER_BYTES: usize = 512;

/// tonic's default for how much a stream encodes before it yields.
const YIELD_BYTES: usize = 32 * 1024;

/// Encodes `E` and decodes `D` as tonic's own codec does, in smaller buffers.
#[derive(Default)]
pub(crate) struct Codec<E, D>(PhantomData<(E, D)>);

impl<E, D> tonic::codec::Codec for Codec<E, D>
where
    E: Message + 'static,
    D: Message + Default + 'static,
{
    type Encode = E;
    type Decode = D;
    type Encoder = ProstEncoder<E>;
    type Decoder = ProstDecoder<D>;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::new(BufferSettings::new(BUFFER_BYTES, YIELD_BYTES))
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstDecoder::new(BufferSettings::new(BUFFER_BYTES, YIELD_BYTES))
    }
}
