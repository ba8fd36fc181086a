//! Each target must not panic, and holds what it has parsed to a rule.

use std::path::Path;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use fauxlet_formats::{DurationRange, Fleet, MAX_DURATION, Quantity, Tree};
use fauxlet_history::{Judge, Meter, RULES};
use fauxlet_shell::{Setup, System};
use serde_json::json;
use tokio::io::{AsyncRead, ReadBuf};

use crate::authority::FixAuthority;
use crate::jsonpath::JsonPath;
use crate::quoting::Quoting;

pub fn quantity(bytes: &[u8]) {
    if let Ok(quantity) = String::from_utf8_lossy(bytes).parse::<Quantity>() {
        assert_eq!(quantity.to_string().parse(), Ok(quantity));
        assert_eq!(quantity + quantity - quantity, quantity);
        assert_eq!(quantity.units().signum(), quantity.millis().signum());
    }
}

pub fn duration(bytes: &[u8]) {
    if let Ok(range) = String::from_utf8_lossy(bytes).parse::<DurationRange>() {
        assert_eq!(range.to_string().parse(), Ok(range));
        assert!(range.min <= range.max && range.max <= MAX_DURATION);
    }
}

pub fn jsonpath(bytes: &[u8]) {
    if let Ok(path) = String::from_utf8_lossy(bytes).parse::<JsonPath>() {
        assert_eq!(path.to_string().parse().as_ref(), Ok(&path));
        let object = json!({"a": [{"b": 1, "c": "x"}, {"b": null, "c": true}], "d": 0.5});
        assert!(path.select(&object).iter().all(|value| !value.is_null()));
    }
}

/// As the script of a scenario's step.
pub fn command(bytes: &[u8]) {
    Quoting::default().read(&String::from_utf8_lossy(bytes));
}

/// As a container's script under either shell, as a probe, and as a command line.
pub fn shell(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let shell = if bytes.len().is_multiple_of(2) {
        "sh"
    } else {
        "bash"
    };
    let script = [shell, "-c", &text].map(str::to_owned);
    let words: Vec<_> = text.split(' ').map(str::to_owned).collect();
    let mut system = System::default();
    let at = Duration::from_secs;
    system.start(
        at(0),
        Setup {
            folder: "/tmp".into(),
            ..Setup::default()
        },
        &script,
        Vec::new(),
    );
    system.exec(at(1), "", &words, false);
    system.terminate(at(2), "");
    system.advance(at(4));
    assert!(system.deadline().is_none_or(|next| next > at(4)));
    assert!(
        system
            .exit("")
            .is_none_or(|(_, code)| (0..=255).contains(&code))
    );
}

pub fn fleet(bytes: &[u8]) {
    let read =
        |bytes: &[u8]| Tree::parse(bytes)?.decode(|field| Fleet::decode(field, Path::new("/")));
    match read(bytes) {
        Ok(fleet) => assert_eq!(fleet.check(), Ok(())),
        Err(problems) => assert!(!problems.to_string().is_empty()),
    }
}

/// Records, one to a line. A line that is none is left out, so that the rest are still judged.
pub fn history(bytes: &[u8]) {
    let (mut judge, mut meter) = (Judge::new(RULES.clone()), Meter::default());
    let lines = bytes.split(|it| *it == b'\n');
    for record in lines.filter_map(|it| serde_json::from_slice(it).ok()) {
        for change in judge.take(record) {
            meter.take(judge.state.now, &change);
        }
    }
    judge.look_over();
    assert!(judge.findings.iter().all(|it| it.time <= it.found));
    let figures = meter.finish();
    assert!(figures.last.running_pods <= figures.peak.running_pods);
}

/// The frames after the preface. What has been rewritten once does not change again.
pub fn authority(frames: &[u8]) {
    let (once, _) = rewritten(&[b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", frames].concat());
    assert_eq!(rewritten(&once), (once, true));
}

/// All that a server would read, and whether that ends without an error.
fn rewritten(sent: &[u8]) -> (Vec<u8>, bool) {
    let (mut stream, mut read) = (FixAuthority::new(sent), Vec::new());
    loop {
        let mut chunk = [0; 512];
        let mut chunk = ReadBuf::new(&mut chunk);
        let mut context = Context::from_waker(Waker::noop());
        match Pin::new(&mut stream).poll_read(&mut context, &mut chunk) {
            Poll::Ready(Ok(())) if !chunk.filled().is_empty() => read.extend(chunk.filled()),
            Poll::Ready(end) => return (read, end.is_ok()),
            Poll::Pending => panic!("a slice is always ready"),
        }
    }
}
