//! Finds what a command's name stands for, and starts it.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::builtins::{self, load, set_options};
use crate::files::Entry;
use crate::process::{Frame, Lookup, Options, Wait};
use crate::turn::{Step, Stop, Turn};
use crate::utilities;

const FOLDERS: [&str; 5] = [
    "/bin/",
    "/usr/bin/",
    "/usr/local/bin/",
    "/busybox/",
    "/sbin/",
];

pub fn base_name(program: &str) -> &str {
    FOLDERS
        .iter()
        .find_map(|folder| program.strip_prefix(folder))
        .unwrap_or(program)
}

pub fn is_shell(program: &str) -> bool {
    matches!(base_name(program), "sh" | "bash" | "ash" | "dash")
}

/// Whether this is a shell or one of the utilities.
pub fn is_known(program: &str) -> bool {
    is_shell(program) || utilities::find(base_name(program)).is_some()
}

/// Returns the exit code, or the one to go on with if it has pushed frames.
pub fn start(turn: &mut Turn, argv: &[String], lookup: Lookup) -> Step<i32> {
    let (name, arguments) = argv.split_first().ok_or(Stop::Unread)?;
    let function = turn.process.functions.get(name.as_str()).cloned();
    if let Some(body) = function.filter(|_| lookup >= Lookup::Functions) {
        let own = turn.process.arguments.iter().take(1).cloned();
        let own = own.chain(arguments.iter().map(SmolStr::from)).collect();
        let callers = std::mem::replace(&mut turn.process.arguments, own);
        turn.process
            .frames
            .extend([Frame::Call(Some(callers), Vec::new()), Frame::Run(body)]);
        return Ok(turn.process.status);
    } else if let Some(builtin) = builtins::find(name).filter(|_| lookup >= Lookup::Builtins) {
        return builtin(turn, arguments);
    } else if let Some(utility) = utilities::find(base_name(name)) {
        return utility(turn, arguments);
    } else if is_shell(name) {
        return start_shell(turn, name, arguments);
    } else if name.is_empty() {
        turn.complain_as_shell(": not found");
        return Ok(127);
    }
    let place = turn.place(name);
    let is_assumed_absent = name.starts_with('/') && turn.files.is_assumed_absent(&place);
    let (why, code) = match turn.look(name) {
        _ if !name.contains('/') => return Err(Stop::Unread),
        Entry::File(file) if file.is_executable => return start_file(turn, &file.text, argv),
        Entry::File(_) | Entry::Folder => ("Permission denied", 126),
        // Whoever runs it by its full path knows that the image has it.
        Entry::Absent if is_assumed_absent => return Err(Stop::Unread),
        Entry::Absent => ("not found", 127),
        Entry::Promised | Entry::Unknown => return Err(Stop::Unread),
    };
    turn.complain_as_shell(&format!("{name}: {why}"));
    Ok(code)
}

fn start_file(turn: &mut Turn, text: &str, argv: &[String]) -> Step<i32> {
    let line = text.lines().next().and_then(|line| line.strip_prefix("#!"));
    let words = line.unwrap_or("sh").split_whitespace().take(4);
    let mut words = words
        .skip_while(|it| matches!(base_name(it), "env" | "-S"))
        .map(str::to_owned);
    let shell = words
        .next()
        .filter(|it| is_shell(it) && !text.is_empty())
        .ok_or(Stop::Unread)?;
    start_shell(
        turn,
        &shell,
        &words.chain(argv.iter().cloned()).collect::<Vec<_>>(),
    )
}

fn start_shell(turn: &mut Turn, shell: &str, arguments: &[String]) -> Step<i32> {
    let mut options = Options {
        is_bash: base_name(shell) == "bash",
        ..Options::default()
    };
    let (letters, operands) = set_options(&mut options, arguments).ok_or(Stop::Unread)?;
    let named = |rest: &[String]| {
        [shell]
            .into_iter()
            .chain(rest.iter().map(|it| &**it))
            .map(SmolStr::from)
            .collect()
    };
    let as_given = |all: &[String]| all.iter().map(SmolStr::from).collect();
    let (text, arguments): (Arc<String>, Arc<[SmolStr]>) = match operands {
        [script] if letters.contains('c') => (script.clone().into(), named(&[])),
        [script, rest @ ..] if letters.contains('c') => (script.clone().into(), as_given(rest)),
        [] if letters.contains('c') => {
            turn.complain(&format!("{shell}: -c requires an argument"));
            return Ok(2);
        }
        [path, ..] if !letters.contains('s') => match turn.look(path) {
            Entry::File(file) if !file.text.is_empty() => (file.text, as_given(operands)),
            Entry::Absent | Entry::Folder => {
                turn.complain(&format!(
                    "{shell}: can't open '{path}': No such file or directory"
                ));
                return Ok(if options.is_bash { 127 } else { 2 });
            }
            _ => return Err(Stop::Unread),
        },
        _ => match turn.take_input(|_| None)?.0 {
            // As in `curl URL | sh`.
            text if text.is_empty() && turn.container.sessions.iter().any(|it| it.guesses > 0) => {
                return Err(Stop::Unread);
            }
            text => (text.into(), named(operands)),
        },
    };
    let frames = load(turn, &text, options.is_bash, shell)?;
    let mut child = None;
    let process = match turn.process.is_at_last_command() {
        true => &mut *turn.process,
        false => child.insert(turn.fork(Vec::new())?),
    };
    (process.frames, process.options, process.arguments) = (vec![frames], options, arguments);
    (process.variables, process.functions) = (process.variables.exported(), Arc::default());
    (process.shell, process.status, process.last_job) = (process.pid, 0, 0);
    if let Some(child) = child {
        let pid = turn.spawn(child);
        turn.push(Frame::Wait(Wait::Children(vec![pid])));
    }
    Ok(0)
}
