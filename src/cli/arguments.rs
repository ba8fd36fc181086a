//! Lets the flags that find a fleet stand anywhere, as kubectl's do.

use std::ffi::OsString;

const FINDERS: [&str; 4] = ["--dir", "--name", "--server", "--token-file"];

/// Moves them to right after the command's words, where clap looks for them.
pub fn reorder(args: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut args = args.into_iter();
    let (mut words, mut finders, mut rest) = (Vec::from_iter(args.next()), Vec::new(), Vec::new());
    while let Some(arg) = args.next() {
        let text = arg.to_string_lossy();
        let flag = text.split('=').next().unwrap_or_default();
        let is_whole = words.len()
            == if words.get(1).is_some_and(|it| it == "fault") {
                3
            } else {
                2
            };
        // Among kubectl's own arguments, the others are kubectl's.
        let is_kubectls = words.get(1).is_some_and(|it| it == "kubectl") && !rest.is_empty();
        if text == "--" {
            rest.push(arg);
            break;
        } else if FINDERS.contains(&flag) && (!is_whole || is_kubectls && flag == "--dir") {
            let value = (flag == text).then(|| args.next()).flatten();
            finders.extend([arg].into_iter().chain(value));
        } else if is_whole || text.starts_with('-') {
            rest.push(arg);
        } else {
            words.push(arg);
        }
    }
    words
        .into_iter()
        .chain(finders)
        .chain(rest)
        .chain(args)
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_finders_come_after_the_command() {
        for (given, wanted) in [
            ("f --dir d nodes a", "f nodes --dir d a"),
            (
                "f fault --name=b reboot a --dir d",
                "f fault reboot --name=b a --dir d",
            ),
            (
                "f kubectl get pods --dir d --name x",
                "f kubectl --dir d get pods --name x",
            ),
            (
                "f kubectl run a -- ls --dir d",
                "f kubectl run a -- ls --dir d",
            ),
            ("f --help", "f --help"),
        ] {
            let args = super::reorder(given.split(' ').map(Into::into));
            assert_eq!(args.join(" ".as_ref()), wanted);
        }
    }
}
