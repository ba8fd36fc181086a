use loona_hpack::Encoder;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
const DATA: u8 = 0x0;

type Fields = Vec<(Vec<u8>, Vec<u8>)>;

fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    let length = u32::try_from(payload.len()).unwrap().to_be_bytes();
    [&length[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat()
}

/// What the server reads after the preface, when the client's bytes arrive `step` at a time.
fn rewritten(frames: &[u8], step: usize) -> Result<Vec<u8>, Error> {
    let mut rewriter = Rewriter::new();
    let mut output = Vec::new();
    for chunk in [PREFACE, frames].concat().chunks(step) {
        rewriter.input.put_slice(chunk);
        rewriter.advance()?;
        while !rewriter.output.is_empty() {
            assert!(rewriter.output.len() <= step.max(HEAD_BYTES + MAX_BLOCK_BYTES));
            output.extend(rewriter.output.split());
            rewriter.advance()?;
        }
        assert!(rewriter.input.len() < HEAD_BYTES + MAX_BLOCK_BYTES);
    }
    Ok(output.strip_prefix(PREFACE).unwrap().to_vec())
}

/// Takes the first frame off `bytes`.
fn next_frame<'a>(bytes: &mut &'a [u8]) -> (Head, &'a [u8]) {
    let head = Head::read(bytes).unwrap();
    let (frame, rest) = bytes.split_at(HEAD_BYTES + head.length);
    *bytes = rest;
    (head, &frame[HEAD_BYTES..])
}

/// A header block, how it is framed, and the data that follow it.
#[derive(Clone, Debug)]
struct Call {
    fields: Fields,
    table_size: Option<usize>,
    fragment_bytes: usize,
    padding: Option<u8>,
    priority: bool,
    end_stream: bool,
    data: Vec<u8>,
}

prop_compose! {
    fn calls()(
        fields in vec(("(:authority|:path|te|x-[ab])", "(|/a.sock|%2Fb|[a-z]{0,200})"), 1..8),
        table_size in prop::option::weighted(0.3, 0..=TABLE_BYTES),
        fragment_bytes in 1..400usize,
        (padding, priority, end_stream) in any::<(Option<u8>, bool, bool)>(),
        data in vec(any::<u8>(), 0..50),
    ) -> Call {
        let fields = fields.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        Call { fields, table_size, fragment_bytes, padding, priority, end_stream, data }
    }
}

impl Call {
    fn frames(&self, encoder: &mut Encoder, stream: u32) -> Vec<u8> {
        let mut block = Vec::new();
        if let Some(size) = self.table_size {
            encoder.set_max_table_size(size);
            block = encode_integer(size, 5);
            block[0] |= 0x20;
        }
        block.extend(encoder.encode(self.fields.iter().map(|(n, v)| (&n[..], &v[..]))));
        let mut fragments = block.chunks(self.fragment_bytes);
        let mut first = fragments.next().unwrap().to_vec();
        let ends = |left: usize| if left == 0 { END_HEADERS } else { 0 };
        let mut flags = u8::from(self.end_stream) | ends(fragments.len());
        if self.priority {
            flags |= PRIORITY;
            first = [vec![0, 0, 0, 0, 7], first].concat();
        }
        if let Some(padding) = self.padding {
            flags |= PADDED;
            first = [vec![padding], first, vec![0; padding.into()]].concat();
        }
        let mut frames = frame(HEADERS, flags, stream, &first);
        while let Some(fragment) = fragments.next() {
            frames.extend(frame(CONTINUATION, ends(fragments.len()), stream, fragment));
        }
        [frames, frame(DATA, END_STREAM, stream, &self.data)].concat()
    }
}

fn connection(calls: &[Call]) -> Vec<u8> {
    let mut encoder = Encoder::new();
    let streams = calls.iter().zip((1..).step_by(2));
    let frames = streams.flat_map(|(call, stream)| call.frames(&mut encoder, stream));
    frames.collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn only_the_authority_changes(calls in vec(calls(), 1..6), step in 1..300usize) {
        let output = rewritten(&connection(&calls), step).unwrap();
        let mut output = &output[..];
        let mut decoder = Decoder::new();
        for (call, stream) in calls.into_iter().zip((1..).step_by(2)) {
            let mut expected = call.fields;
            for (_, value) in expected.iter_mut().filter(|(name, _)| name == b":authority") {
                *value = b"localhost".into();
            }
            let (head, block) = next_frame(&mut output);
            let flags = END_HEADERS | u8::from(call.end_stream);
            prop_assert_eq!((head.kind, head.flags, head.stream), (HEADERS, flags, stream));
            prop_assert_eq!(decoder.decode(block).unwrap(), expected);
            let (head, data) = next_frame(&mut output);
            prop_assert_eq!((head.kind, head.flags, head.stream), (DATA, END_STREAM, stream));
            prop_assert_eq!(data, call.data);
        }
        prop_assert!(output.is_empty());
    }

    #[test]
    fn damaged_input_fares_alike_however_it_arrives(
        calls in vec(calls(), 1..4),
        damage in vec(any::<(prop::sample::Index, u8)>(), 1..6),
        step in 1..300usize,
    ) {
        let mut bytes = connection(&calls);
        for (place, byte) in damage {
            *place.get_mut(&mut bytes) = byte;
        }
        prop_assert_eq!(rewritten(&bytes, step), rewritten(&bytes, usize::MAX));
    }

    #[test]
    fn any_block_is_refused_or_rewritten(blocks in vec(vec(any::<u8>(), 0..12), 20)) {
        for block in blocks {
            // The second starts a literal, so that the bytes reach the Huffman decoder.
            let huffman = [0x41, 0x80 | u8::try_from(block.len()).unwrap()];
            for block in [block.clone(), [&huffman[..], &block].concat()] {
                match rewritten(&frame(HEADERS, END_HEADERS, 1, &block), 64) {
                    Ok(output) => prop_assert!(Decoder::new().decode(&output[HEAD_BYTES..]).is_ok()),
                    Err(error) => prop_assert!(matches!(error, Error::Hpack(_))),
                }
            }
        }
    }
}

#[test]
fn bad_framing_ends_the_connection() {
    let open = frame(HEADERS, 0, 1, &[0x82]);
    let then = |next: Vec<u8>| [open.clone(), next].concat();
    let whole = |flags, block: &[u8]| frame(HEADERS, END_HEADERS | flags, 1, block);
    // One large entry in the table, and then many references to it.
    let large = [vec![0x44], encode_integer(3000, 7), vec![b'x'; 3000]];
    let expanding = [large.concat(), vec![0xbe; 10_000]].concat();
    let huge_table = Error::Hpack(DecoderError::InvalidMaxDynamicSize);
    for (frames, error) in [
        (frame(CONTINUATION, 0, 1, &[]), Error::OutOfOrder),
        (then(frame(CONTINUATION, 0, 3, &[])), Error::OutOfOrder),
        (then(frame(DATA, 0, 1, &[])), Error::OutOfOrder),
        (whole(PADDED, &[]), Error::TooShort),
        (whole(PADDED, &[2, 0]), Error::TooShort),
        (whole(PRIORITY, &[0; 4]), Error::TooShort),
        (whole(0, &[0x82; 20_000]), Error::TooLarge),
        (
            then(frame(CONTINUATION, 0, 1, &[0x82; 1000]).repeat(20)),
            Error::TooLarge,
        ),
        (whole(0, &expanding), Error::TooLarge),
        (whole(0, &[0x3f, 0xff, 0xff, 0x7f, 0x82]), huge_table),
    ] {
        assert_eq!(rewritten(&frames, 512), Err(error));
    }
}
