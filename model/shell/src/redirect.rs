//! Redirections.

use crate::expand::Expansion;
use crate::process::{Frame, Part, Stream};
use crate::tree::{Redirect, RedirectKind, Source, Word};
use crate::turn::{Step, Stop, Turn};

/// Their words. An error in a here-document fails only its command.
pub fn targets(
    expansion: &mut Expansion,
    redirects: &[Redirect],
) -> Step<Vec<Result<String, i32>>> {
    let expand = |redirect: &Redirect| match redirect.kind {
        RedirectKind::Process { .. } => Ok(Ok(String::new())),
        kind => match expansion.text(&redirect.word) {
            Err(Stop::Exit(code)) if kind == RedirectKind::Text => Ok(Err(code)),
            other => other.map(Ok),
        },
    };
    redirects.iter().map(expand).collect()
}

/// Applies them until the frames that are pushed next have run. Returns whether all went well.
pub fn apply(
    turn: &mut Turn,
    redirects: &[Redirect],
    targets: Vec<Result<String, i32>>,
) -> Step<bool> {
    if !redirects.is_empty() {
        turn.push(Frame::RestoreStreams(turn.process.streams.clone()));
    }
    for (redirect, target) in redirects.iter().zip(targets) {
        turn.check_fuel()?;
        let Ok(target) = target.map_err(|code| turn.process.status = code) else {
            return Ok(false);
        };
        let input = |turn: &mut Turn, text| Some(Stream::Reader(turn.container.new_pipe(text)));
        let opened = match redirect.kind {
            RedirectKind::Process { is_input } => {
                Ok(Some(process(turn, &redirect.word, is_input)?))
            }
            RedirectKind::Text => Ok(input(turn, target)),
            RedirectKind::Duplicate if target == "-" => Ok(None),
            RedirectKind::Duplicate if let Ok(other) = target.parse() => {
                let stream = turn.process.streams.get(other).cloned();
                stream
                    .map(Some)
                    .ok_or(format!("{other}: Bad file descriptor"))
            }
            RedirectKind::Read if target == "/dev/stdin" => continue,
            RedirectKind::Read => match turn.read(&target, true) {
                Ok(file) => Ok(input(turn, file.text.to_string())),
                Err(_) => Err(format!("can't open {target}: no such file")),
            },
            kind => (turn.open(&target, kind == RedirectKind::Append)).map_err(|why| {
                let why = why.replace(crate::files::NOT_FOUND, "nonexistent directory");
                format!("can't create {target}: {why}")
            }),
        };
        match opened {
            Ok(stream) => turn.process.streams.set(redirect.descriptor, stream),
            Err(why) => {
                turn.process.status = turn.complain_as_shell(&why);
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Starts the command in `word`, and returns this process's end of the pipe to it.
fn process(turn: &mut Turn, word: &Word, is_input: bool) -> Step<Stream> {
    let frames = word.pieces.iter().filter_map(|piece| match &piece.source {
        Source::Command(tree) => Some(Frame::Run(tree.clone())),
        _ => None,
    });
    let mut child = turn.fork(frames.collect())?;
    let pipe = turn.container.new_pipe(String::new());
    let (reader, writer) = (Stream::Reader(pipe), Stream::Writer(pipe));
    let (own, other) = if is_input {
        (reader, writer)
    } else {
        (writer, reader)
    };
    child.streams.set(u8::from(is_input), Some(other));
    // Nobody waits for it.
    (child.part, child.parent) = (Part::Substitution, 0);
    turn.spawn(child);
    Ok(own)
}
