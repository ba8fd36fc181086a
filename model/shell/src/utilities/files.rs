//! Utilities that make, list and remove files.

use super::arguments::Arguments;
use super::input::as_lines;
use crate::files::{Entry, File, NOT_FOUND};
use crate::turn::{Step, Stop, Turn};

type Done = Result<(), &'static str>;

/// `complaint` has `{}` for the path.
fn for_each(
    turn: &mut Turn,
    paths: &[&str],
    complaint: &str,
    mut act: impl FnMut(&mut Turn, &str) -> Done,
) -> Step<i32> {
    let mut code = 0;
    for path in paths {
        turn.check_fuel()?;
        if let Err(why) = act(turn, path) {
            code = turn.complain(&format!("{}: {why}", complaint.replace("{}", path)));
        }
    }
    Ok(code)
}

pub fn touch(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let paths = Arguments::read(words, "am", "")?.operands;
    for_each(turn, &paths, "touch: {}", |turn, path| {
        match turn.look(path) {
            Entry::Folder => Ok(()),
            _ => turn.open(path, true).map(drop),
        }
    })
}

fn make_folder(turn: &mut Turn, path: &str, has_parents: bool) -> Done {
    match turn.look(path) {
        Entry::Folder if has_parents => return Ok(()),
        Entry::Folder | Entry::File(_) => return Err("File exists"),
        // The image may have it, even where nothing can be written.
        Entry::Unknown if has_parents && turn.writable(path).is_err() => return Ok(()),
        _ => {}
    }
    let whole = turn.absolute(path);
    for (end, _) in whole
        .match_indices('/')
        .skip(1)
        .take(if has_parents { 32 } else { 0 })
    {
        if matches!(turn.look(&whole[..end]), Entry::Absent) {
            let place = turn.writable(&whole[..end])?;
            turn.files.put(place, Entry::Folder)?;
        }
    }
    let place = turn.writable(path)?;
    turn.files.put(place, Entry::Folder)
}

pub fn mkdir(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let arguments = Arguments::read(words, "p", "m")?;
    let complaint = "mkdir: can't create directory '{}'";
    for_each(turn, &arguments.operands, complaint, |turn, path| {
        make_folder(turn, path, arguments.has('p'))
    })
}

pub fn mktemp(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let arguments = Arguments::read(words, "d", "")?;
    let stem = arguments
        .operands
        .first()
        .map_or("/tmp/tmp.", |it| it.trim_end_matches('X'));
    let suffix: String = (0..6).map(|_| turn.container.rng.alphanumeric()).collect();
    let path = format!("{stem}{suffix}");
    let code = for_each(turn, &[&path], "mktemp", |turn, path| {
        match arguments.has('d') {
            true => make_folder(turn, path, false),
            false => turn.open(path, false).map(drop),
        }
    })?;
    if code == 0 {
        turn.print(&as_lines([path]))
    } else {
        Ok(code)
    }
}

pub fn rm(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let arguments = Arguments::read(words, "frR", "")?;
    for_each(
        turn,
        &arguments.operands,
        "rm: can't remove '{}'",
        |turn, path| match turn.look(path) {
            Entry::Absent if arguments.has('f') => Ok(()),
            Entry::Absent => Err(NOT_FOUND),
            Entry::Folder if !arguments.has('r') && !arguments.has('R') => Err("Is a directory"),
            Entry::Unknown | Entry::Promised if turn.writable(path).is_err() => Ok(()),
            _ => turn.writable(path).map(|place| turn.files.remove(&place)),
        },
    )
}

/// `cp` and `mv`.
pub fn copy(turn: &mut Turn, words: &[String], utility: &str) -> Step<i32> {
    let arguments = Arguments::read(words, "frRapLT", "")?;
    let (target, sources) = arguments.operands.split_last().ok_or(Stop::Unread)?;
    let is_known = |turn: &mut Turn, source: &str| match turn.look(source) {
        Entry::Folder => {
            let place = turn.place(source);
            turn.files.is_known(&place)
        }
        entry => matches!(entry, Entry::File(_) | Entry::Absent),
    };
    let has_no_extension = target
        .rsplit('/')
        .next()
        .is_some_and(|name| !name.is_empty() && !name.contains('.'));
    let may_be_folder = has_no_extension && matches!(turn.look(target), Entry::Unknown);
    if may_be_folder || sources.len() > 256 || !sources.iter().all(|source| is_known(turn, source))
    {
        return Err(Stop::Unread);
    }
    let is_into =
        target.ends_with('/') || sources.len() > 1 || matches!(turn.look(target), Entry::Folder);
    for_each(
        turn,
        sources,
        &format!("{utility}: can't stat '{{}}'"),
        |turn, source| {
            let name = source
                .trim_end_matches('/')
                .rsplit('/')
                .next()
                .filter(|_| is_into)
                .unwrap_or_default();
            let (from, top) = (turn.place(source), turn.look(source));
            if matches!(top, Entry::Absent) {
                return Err(NOT_FOUND);
            }
            let inner = turn
                .files
                .within(&from)
                .map(|(path, entry)| (path.to_owned(), entry.clone()));
            let all: Vec<_> = [(String::new(), top)].into_iter().chain(inner).collect();
            for (path, entry) in all {
                let path = format!("{target}/{name}/{path}");
                if let Some((folder, _)) = path.rsplit_once('/').filter(|it| !it.1.is_empty()) {
                    make_folder(turn, folder, true)?;
                }
                let place = turn.writable(&path)?;
                turn.files.put(place, entry)?;
            }
            if utility == "mv" {
                turn.writable(source)
                    .map(|place| turn.files.remove(&place))?;
            }
            Ok(())
        },
    )
}

/// Only the right to run a file is kept.
pub fn chmod(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let arguments = Arguments::read(words, "R", "")?;
    let (mode, paths) = arguments.operands.split_first().ok_or(Stop::Unread)?;
    let is_executable = match u32::from_str_radix(mode, 8) {
        Ok(bits) => Some(bits & 0o111 != 0),
        Err(_) => mode.contains('x').then(|| !mode.contains("-x")),
    };
    for_each(turn, paths, "chmod: {}", |turn, path| {
        match turn.look(path) {
            Entry::Absent => Err(NOT_FOUND),
            Entry::File(file) => {
                let (place, is_executable) = (
                    turn.writable(path)?,
                    is_executable.unwrap_or(file.is_executable),
                );
                turn.files.put(
                    place,
                    Entry::File(File {
                        is_executable,
                        ..file
                    }),
                )
            }
            _ => Ok(()),
        }
    })
}

/// Names only, even with `-l`.
pub fn ls(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let mut arguments = Arguments::read(words, "1aAdlhtr", "")?;
    if arguments.operands.is_empty() {
        arguments.operands.push(".");
    }
    arguments.operands.sort_unstable();
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    let code = for_each(turn, &arguments.operands, "ls: {}", |turn, path| {
        match turn.look(path) {
            Entry::Absent => return Err(NOT_FOUND),
            Entry::Unknown | Entry::Promised => turn.assume_path(path, false),
            Entry::Folder if !arguments.has('d') => {
                let dots = [".", ".."]
                    .into_iter()
                    .filter(|_| arguments.has('a'))
                    .map(str::to_owned);
                let is_shown = |name: &String| {
                    !name.starts_with('.') || arguments.has('a') || arguments.has('A')
                };
                let names = as_lines(dots.chain(turn.list(path)).filter(is_shown));
                folders.push(if arguments.operands.len() > 1 {
                    format!("{path}:\n{names}")
                } else {
                    names
                });
            }
            Entry::Folder | Entry::File(_) => files.push(path.to_owned()),
        }
        Ok(())
    })?;
    let blocks: Vec<String> = (!files.is_empty())
        .then(|| as_lines(files))
        .into_iter()
        .chain(folders)
        .collect();
    Ok(turn.print(&blocks.join("\n"))?.max(code))
}
