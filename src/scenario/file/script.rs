//! Keeps values out of shell scripts.
//!
//! A value pasted into a script would be read as code. So `${NAME}` there becomes a reference to an
//! environment variable that holds the value, quoted so that it stays one word.

use super::quoting::{Context, Quoting};
use super::values::{Piece, Values, pieces};
use crate::config::{Content, Entry, Problem, Tree};

/// Begins the names of those variables.
pub const EXPORTED: &str = "FAUXLET_VALUE_";

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];

/// Rewrites the script of a `run` or `start` step, if it has one.
pub fn protect(step: &mut Tree, values: &Values) -> Result<(), Problem> {
    let Content::Map(entries) = &mut step.content else {
        return Ok(());
    };
    let is_command = |entry: &&mut Entry| ["run", "start", "command"].contains(&entry.key.as_str());
    for Entry { value, .. } in entries.iter_mut().filter(is_command) {
        protect(value, values)?;
        if let Some(Tree {
            place,
            content: Content::Scalar(script),
        }) = script_of(value)
        {
            script.text = rewrite(&script.text, values).map_err(|why| place.problem(why))?;
        }
    }
    Ok(())
}

/// The index of the argument after the `-c` of a shell.
pub fn script_index<'w>(words: impl Iterator<Item = &'w str>) -> Option<usize> {
    let mut words = words.enumerate();
    words.find(|(_, word)| {
        word.rsplit('/')
            .next()
            .is_some_and(|name| SHELLS.contains(&name))
    })?;
    words
        .find(|(_, word)| word.starts_with('-') && !word.starts_with("--") && word.contains('c'))?;
    Some(words.find(|(_, word)| !word.starts_with('-'))?.0)
}

/// A command that is one text, or the script among its arguments.
fn script_of(command: &mut Tree) -> Option<&mut Tree> {
    match command {
        Tree {
            content: Content::List(words),
            ..
        } => {
            let texts = words.iter().map(|word| match &word.content {
                Content::Scalar(scalar) => scalar.text.as_str(),
                _ => "",
            });
            let index = script_index(texts)?;
            words.get_mut(index)
        }
        other => Some(other),
    }
}

/// The result still has `$${` for each `${`, as it is yet to be filled.
fn rewrite(script: &str, values: &Values) -> Result<String, String> {
    let mut quoting = Quoting::default();
    let rewrite_piece = |piece| {
        let (read, written) = match piece {
            Piece::Text(text) => (text, text.to_owned()),
            Piece::Escape => ("${", "$${".to_owned()),
            Piece::Name(name) => ("_", reference(name, values, quoting.context())?),
        };
        quoting.read(read);
        Ok(written)
    };
    pieces(script).into_iter().map(rewrite_piece).collect()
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

    const TRICKY: &str = "a  b'\"; $(echo c) `echo d` *";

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

    fn output(script: &str) -> String {
        let command = filled(json!(["env", "/bin/sh", "-ec", script])).unwrap();
        let output = std::process::Command::new("sh")
            .args(["-c", command[3].as_str().unwrap()])
            .env(format!("{EXPORTED}v"), TRICKY)
            .env(format!("{EXPORTED}n"), "3")
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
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
