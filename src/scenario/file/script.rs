//! Keeps values out of shell scripts.
//!
//! A value pasted into a script would be read as code. So `${NAME}` there becomes a reference to an
//! environment variable that holds the value, quoted so that it stays one word. A shell that
//! another program starts, as in a pod, may not get our environment, so its script sets them itself.

use std::collections::BTreeMap;

use fauxlet_formats::arguments::{is_shell, script_index};
use fauxlet_formats::{Content, Entry, Problem, Scalar, Tree};

use super::quoting::{Context, Quoting};
use super::values::{Piece, Values, pieces};

/// Begins the names of those variables.
pub const EXPORTED: &str = "FAUXLET_VALUE_";

/// Rewrites the script of a `run` or `start` step, if it has one.
pub fn protect(step: &mut Tree, values: &Values) -> Result<(), Problem> {
    let Content::Map(entries) = &mut step.content else {
        return Ok(());
    };
    let is_command = |entry: &&mut Entry| ["run", "start", "command"].contains(&entry.key.as_str());
    for Entry { value, .. } in entries.iter_mut().filter(is_command) {
        protect(value, values)?;
        if let Some((Tree { place, content }, is_nested)) = script_of(value)
            && let Content::Scalar(script) = content
        {
            let rewritten = rewrite(&script.text, values, is_nested);
            script.text = rewritten.map_err(|why| place.problem(why))?;
        }
    }
    Ok(())
}

/// A command that is one text, or the script among its arguments, and whether another program
/// starts its shell.
fn script_of(command: &mut Tree) -> Option<(&mut Tree, bool)> {
    match command {
        Tree {
            content: Content::List(words),
            ..
        } => {
            let texts = words.iter().map(|word| match &word.content {
                Content::Scalar(scalar) => scalar.text.as_str(),
                _ => "",
            });
            let index = script_index(texts.clone())?;
            let mut shells = texts
                .take(index)
                .enumerate()
                .filter(|(_, word)| is_shell(word));
            let is_nested = shells.next_back().is_some_and(|(at, _)| at > 0);
            Some((words.get_mut(index)?, is_nested))
        }
        other => Some((other, false)),
    }
}

/// The result still has `$${` for each `${`, as it is yet to be filled.
fn rewrite(script: &str, values: &Values, is_nested: bool) -> Result<String, String> {
    let pieces = pieces(script);
    if is_nested && matches!(pieces[..], [Piece::Name(_)]) {
        return Ok(script.to_owned());
    }
    let mut quoting = Quoting::default();
    let (mut assigned, mut written) = (BTreeMap::new(), String::new());
    // Text that is put after `$name` would lengthen that name.
    let mut after_variable = false;
    for piece in pieces {
        let (read, piece) = match piece {
            Piece::Text(text) => {
                let stem = text.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
                after_variable = stem.ends_with('$');
                (text, text.to_owned())
            }
            Piece::Escape => ("${", "$${".to_owned()),
            Piece::Name(name) => match values.get(name) {
                Some(Content::Scalar(Scalar { text, .. })) if is_nested => {
                    let is_evaluated = matches!(quoting.context(), Context::Arithmetic);
                    if is_plain(text) && !after_variable && !is_evaluated {
                        ("_", format!("${{{name}}}"))
                    } else {
                        assigned.insert(name, text);
                        ("_", reference(name, values, quoting.context())?)
                    }
                }
                None if is_nested && values.has(name) => ("_", format!("${{{name}}}")),
                _ => ("_", reference(name, values, quoting.context())?),
            },
        };
        quoting.read(read);
        written += &piece;
    }
    let assignments = assigned.iter().map(|(name, text)| {
        let text = text.replace('\'', r"'\''").replace("${", "$${");
        format!("{EXPORTED}{name}='{text}'; ")
    });
    Ok(assignments.chain([written]).collect())
}

/// Whether a shell takes this text for one word and nothing more, in any quotes or none.
fn is_plain(text: &str) -> bool {
    let is_inert = |c: char| c.is_ascii_alphanumeric() || "_-./:@%+".contains(c);
    !text.is_empty() && text.chars().all(is_inert)
}

/// What takes the place of `${name}`.
fn reference(name: &str, values: &Values, context: Context) -> Result<String, String> {
    let text = match values.get(name) {
        Some(Content::Scalar(scalar)) => Some(&scalar.text),
        None if values.has(name) => None,
        // Left for `fill`, which takes a list that stands alone for the arguments, and refuses the rest.
        _ if name.starts_with("${") => return Ok(name.to_owned()),
        _ => return Ok(format!("${{{name}}}")),
    };
    let variable = format!("$${{{EXPORTED}{name}}}");
    match context {
        Context::Plain => Ok(format!("\"{variable}\"")),
        Context::SingleQuoted => Ok(format!("'\"{variable}\"'")),
        Context::Arithmetic if text.is_some_and(|text| text.parse::<i64>().is_err()) => {
            Err(format!(
                "${{{name}}} is not an integer, so it cannot stand in `$(( ))`, which would evaluate it"
            ))
        }
        Context::Expanding | Context::Arithmetic => Ok(variable),
        Context::Verbatim => Err(format!(
            "${{{name}}} cannot stand in a here-document whose delimiter is quoted; drop the quotes"
        )),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const TRICKY: &str = "a  b'\"; $(echo c) `echo d` * ${n}";

    /// A `run` step with this command, once it is filled.
    fn filled(command: Value) -> Result<Value, String> {
        let mut values = Values::default();
        values.set_json("v", TRICKY);
        values.set_json("n", 3);
        values.set_json("list", json!(["echo", "a b"]));
        let mut step = Tree::from(&json!({"run": {"command": command}}));
        protect(&mut step, &values).map_err(|problem| problem.message)?;
        let step = values
            .fill(&step)
            .decode(|tree| tree.decode(|field| field.json()));
        Ok(step.map_err(|all| all.to_string())?.unwrap()["run"]["command"].take())
    }

    /// What a script prints, which is the same whether or not its shell gets our environment.
    fn output(script: &str) -> String {
        let run = |command: Value| {
            let words: Vec<String> = serde_json::from_value(filled(command).unwrap()).unwrap();
            let output = std::process::Command::new(&words[0])
                .args(&words[1..])
                .env(format!("{EXPORTED}v"), TRICKY)
                .env(format!("{EXPORTED}n"), "3")
                .output();
            String::from_utf8(output.unwrap().stdout).unwrap()
        };
        let direct = run(json!(["/bin/sh", "-o", "errexit", "-c", script]));
        let nested = run(json!([
            "env",
            "-i",
            "PATH=/usr/bin:/bin",
            "sh",
            "-ec",
            script
        ]));
        assert_eq!(direct, nested);
        direct
    }

    #[test]
    fn another_programs_shell_gets_a_plain_value_as_it_is() {
        let pod = |script: &str| json!(["kubectl", "run", "p", "--", "sh", "-c", script]);
        assert_eq!(filled(pod("exit ${n}")), Ok(pod("exit 3")));
        assert_eq!(filled(pod("${v}")), Ok(pod(TRICKY)));
        assert_eq!(output("x=a; echo $x${n}"), "a3\n");
    }

    #[test]
    fn an_argument_of_a_script_file_is_no_script() {
        let command = |value: &str| json!(["sh", "deploy.sh", "-c", value]);
        assert_eq!(filled(command("${v}")), Ok(command(TRICKY)));
    }

    #[test]
    fn a_value_is_one_word_whatever_the_quotes() {
        let script = "# it's a comment\nprintf '<%s>' ${v} \"${v}\" '${v}' \\'${v} \"$(printf %s ${v})\" \"`printf %s ${v}`\"";
        let want = "<V><V><V><'V><V><V>".replace('V', TRICKY);
        assert_eq!(output(script), want);
    }

    #[test]
    fn a_value_in_a_here_document_is_plain_text() {
        let script = "cat <<END; cat <<-'B' # two\nit's web-${n} \"${v}\" $(printf %s ${v})\nEND\n\t\"$(\n\tB\nprintf '<%s>' ${v}";
        let want = "it's web-3 \"V\" V\n\"$(\n<V>".replace('V', TRICKY);
        assert_eq!(output(script), want);
    }

    #[test]
    fn arithmetic_takes_an_integer() {
        let script = "echo $(( (${n} + 1) << 1 )) \"$((${n}))\"\nprintf '<%s>' ${v}";
        assert_eq!(output(script), format!("8 3\n<{TRICKY}>"));
    }

    #[test]
    fn a_list_that_stands_alone_is_the_arguments() {
        assert_eq!(filled(json!("${list}")), Ok(json!(["echo", "a b"])));
    }

    #[test]
    fn a_value_is_refused_where_it_could_not_stay_itself() {
        for (script, want) in [
            ("echo $(( 1 + (${v}) ))", "not an integer"),
            ("cat <<'END'\n${n}\nEND", "delimiter is quoted"),
            ("env ${list}", "stand alone"),
        ] {
            let error = filled(json!(script)).unwrap_err();
            assert!(error.contains(want), "{script}: {error}");
        }
    }
}
