//! The commands that change the shell itself.

mod jobs;
mod variables;

pub use self::variables::set_options;
use crate::files::Entry;
use crate::limits::MADE_SCRIPT_BYTES;
use crate::parse::{self, parse};
use crate::process::{Frame, Lookup};
use crate::turn::{Program, Step, Stop, Turn};

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        ":" | "umask" | "ulimit" | "shopt" | "hash" | "disown" => |_, _| Ok(0),
        "." | "source" => source,
        "break" => |turn, arguments| leave_loop(turn, arguments, true),
        "continue" => |turn, arguments| leave_loop(turn, arguments, false),
        "cd" => cd,
        "command" => command,
        "type" | "which" => describe,
        "eval" => eval,
        "exec" => exec,
        "exit" => |turn, arguments| Err(Stop::Exit(code(turn, arguments)?)),
        "return" => leave_function,
        "export" => |turn, all| variables::declare(turn, all, "x"),
        "readonly" => |turn, all| variables::declare(turn, all, "r"),
        "local" | "declare" | "typeset" => |turn, all| variables::declare(turn, all, "l"),
        "let" => variables::calculate,
        "read" => variables::read,
        "set" => variables::set,
        "shift" => variables::shift,
        "unset" => variables::unset,
        "jobs" => jobs::list,
        "kill" => jobs::kill,
        "trap" => jobs::trap,
        "wait" => jobs::wait,
        "alias" | "getopts" | "mapfile" | "pushd" | "readarray" | "select" => |_, _| {
            Err(Stop::GiveUp(
                "it uses a builtin that this shell does not have",
            ))
        },
        _ => return None,
    })
}

/// The frame that runs a script, or ends the shell if it does not parse.
pub fn load(turn: &mut Turn, text: &str, is_bash: bool, shell: &str) -> Step<Frame> {
    let (script, steps) = parse(text, is_bash);
    turn.spend_steps(steps);
    let is_first = !turn.container.setup.has_unknown_past;
    match script {
        Ok(script) => {
            for path in script
                .makes
                .iter()
                .filter(|it| is_first && it.starts_with('/') && !it.starts_with("/dev/"))
            {
                let place = turn.place(path);
                turn.files.promise(place);
            }
            Ok(Frame::Run(script.tree))
        }
        Err(parse::Error::Unsupported(why)) => Err(Stop::GiveUp(why)),
        Err(parse::Error::Syntax(why)) => {
            turn.complain(&format!(
                "{shell}: syntax error: {}",
                why.trim_start_matches("syntax error ")
            ));
            Ok(Frame::Exit(2))
        }
    }
}

fn load_made(turn: &mut Turn, text: &str, builtin: &str) -> Step<Frame> {
    if text.len() > MADE_SCRIPT_BYTES {
        return Err(Stop::GiveUp("it gives more than 16 KiB to eval or trap"));
    }
    load(turn, text, turn.process.options.is_bash, builtin)
}

fn eval(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let frame = load_made(turn, &words.join(" "), "eval")?;
    turn.push(frame);
    Ok(turn.process.status)
}

fn source(turn: &mut Turn, arguments: &[String]) -> Step<i32> {
    let Some((path, rest)) = arguments.split_first() else {
        return Ok(2);
    };
    let file = turn
        .read(path, true)
        .map_err(|why| turn.fail(&format!(".: can't open '{path}': {why}")))?;
    let frame = load(turn, &file.text, turn.process.options.is_bash, path)?;
    let own = turn
        .process
        .arguments
        .iter()
        .take(1)
        .cloned()
        .chain(rest.iter().map(Into::into))
        .collect();
    let callers = (!rest.is_empty()).then(|| std::mem::replace(&mut turn.process.arguments, own));
    turn.process
        .frames
        .extend([Frame::Call(callers, Vec::new()), frame]);
    Ok(turn.process.status)
}

/// The argument of `exit` or `return`.
fn code(turn: &mut Turn, arguments: &[String]) -> Step<i32> {
    let Some(text) = arguments.first() else {
        // In a trap on EXIT, it is the code that the shell was leaving with.
        let leaving = turn.process.frames.first().and_then(|frame| match frame {
            Frame::Exit(code) => Some(*code),
            _ => None,
        });
        let is_in_call = turn
            .process
            .frames
            .iter()
            .any(|it| matches!(it, Frame::Call(..)));
        return Ok(leaving
            .filter(|_| !is_in_call)
            .unwrap_or(turn.process.status));
    };
    match text.trim().parse::<i64>() {
        Ok(code) if code >= 0 || turn.process.options.is_bash => Ok((code as u8).into()),
        _ => {
            turn.complain_as_shell(&format!("Illegal number: {text}"));
            Err(Stop::Exit(2))
        }
    }
}

fn leave_function(turn: &mut Turn, arguments: &[String]) -> Step<i32> {
    let code = code(turn, arguments)?;
    let call = turn
        .process
        .frames
        .iter()
        .rposition(|it| matches!(it, Frame::Call(..)));
    turn.process.unwind(call.ok_or(Stop::Exit(code))?);
    Ok(code)
}

fn leave_loop(turn: &mut Turn, arguments: &[String], breaks: bool) -> Step<i32> {
    let count = arguments
        .first()
        .map_or(Some(1), |it| it.parse().ok().filter(|count| *count > 0));
    let count = count.ok_or_else(|| turn.fail("Illegal number"))?;
    let frames = turn.process.frames.iter().enumerate().rev();
    let own = frames.take_while(|(_, frame)| !matches!(frame, Frame::Call(..)));
    let loops = own.filter(|(_, frame)| matches!(frame, Frame::Loop(_) | Frame::For(..)));
    if let Some((depth, _)) = loops.take(count).last() {
        turn.process.unwind(if breaks { depth } else { depth + 1 });
        if let Some(Frame::Loop(turns)) = turn.process.frames.get_mut(depth) {
            turns.is_testing = false;
        }
    }
    Ok(0)
}

fn exec(turn: &mut Turn, argv: &[String]) -> Step<i32> {
    let process = &mut *turn.process;
    if argv.is_empty() {
        // Its redirections stay.
        process
            .frames
            .pop_if(|it| matches!(it, Frame::RestoreStreams(_)));
    } else {
        process.frames = vec![Frame::Start(argv.into(), Lookup::Programs)];
        process.traps.retain(|_, trap| trap.is_none());
    }
    Ok(0)
}

fn command(turn: &mut Turn, argv: &[String]) -> Step<i32> {
    match argv {
        [] => {}
        [flag, names @ ..] if flag == "-v" || flag == "-V" => return describe(turn, names),
        _ => turn.push(Frame::Start(argv.into(), Lookup::Builtins)),
    }
    Ok(0)
}

/// The image is taken to have every program.
fn describe(turn: &mut Turn, names: &[String]) -> Step<i32> {
    for name in names.iter().filter(|it| !it.starts_with('-')) {
        let is_own = find(name).is_some() || turn.process.functions.contains_key(name.as_str());
        let folder = if is_own || name.contains('/') {
            ""
        } else {
            "/bin/"
        };
        turn.print(&format!("{folder}{name}\n"))?;
        if !is_own {
            turn.guess(true);
        }
    }
    Ok(0)
}

fn cd(turn: &mut Turn, arguments: &[String]) -> Step<i32> {
    let path = match arguments
        .iter()
        .find(|it| !it.starts_with('-') || *it == "-")
    {
        None => turn.variable("HOME").unwrap_or_default(),
        Some(dash) if dash == "-" => turn.variable("OLDPWD").unwrap_or_default(),
        Some(path) => path.into(),
    };
    match turn.look(&path) {
        _ if path.is_empty() => return Ok(0),
        Entry::Folder => {}
        Entry::Unknown | Entry::Promised => turn.assume_path(&path, false),
        Entry::Absent | Entry::File(_) => {
            turn.complain_as_shell(&format!(
                "cd: can't cd to {path}: No such file or directory"
            ));
            return Ok(if turn.process.options.is_bash { 1 } else { 2 });
        }
    }
    let folder = turn.absolute(&path).into();
    let old = std::mem::replace(&mut turn.process.folder, folder);
    turn.assign(&"OLDPWD".into(), &old, &mut Vec::new())?;
    Ok(0)
}
