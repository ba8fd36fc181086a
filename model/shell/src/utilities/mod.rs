//! The programs that every image is taken to have, after busybox's. One that is given an option
//! which it does not know counts as a program that cannot be read.

mod arguments;
mod files;
mod input;
mod machine;
mod print;
mod search;
pub mod test;
mod text;
mod wrappers;

use crate::turn::Program;

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "true" | "sync" | "chown" => |_, _| Ok(0),
        "false" => |_, _| Ok(1),
        "test" => test::test,
        "[" => test::bracket,
        "echo" => print::echo,
        "printf" => print::printf,
        "seq" => print::seq,
        "yes" => print::yes,
        "expr" => print::expr,
        "basename" => print::basename,
        "dirname" => print::dirname,
        "sleep" => machine::sleep,
        "usleep" => machine::usleep,
        "date" => machine::date,
        "hostname" => machine::hostname,
        "id" => machine::id,
        "whoami" => |turn, _| machine::id(turn, &["-un".to_owned()]),
        "pwd" => |turn, _| turn.print(&format!("{}\n", turn.process.folder)),
        "printenv" => machine::printenv,
        "nvidia-smi" => machine::nvidia_smi,
        "env" => wrappers::env,
        "nohup" => wrappers::run,
        "timeout" => wrappers::timeout,
        "xargs" => wrappers::xargs,
        "cat" => text::cat,
        "tee" => text::tee,
        "head" => text::head,
        "tail" => text::tail,
        "wc" => text::wc,
        "cut" => text::cut,
        "tr" => text::tr,
        "sort" => text::sort,
        "uniq" => text::uniq,
        "rev" => text::rev,
        "base64" => text::base64,
        "grep" => |turn, arguments| search::grep(turn, arguments, false),
        "egrep" => |turn, arguments| search::grep(turn, arguments, true),
        "sed" => search::sed,
        "awk" => search::awk,
        "touch" => files::touch,
        "mkdir" => files::mkdir,
        "mktemp" => files::mktemp,
        "rm" => files::rm,
        "cp" => |turn, arguments| files::copy(turn, arguments, "cp"),
        "mv" => |turn, arguments| files::copy(turn, arguments, "mv"),
        "chmod" => files::chmod,
        "ls" => files::ls,
        _ => return None,
    })
}
