//! Follows a shell's quoting through a script.

/// How the shell treats a variable at some place.
#[derive(Clone, Copy)]
pub enum Context {
    /// It is split into words.
    Plain,
    SingleQuoted,
    /// In double quotes or a here-document: it is expanded as it is.
    Expanding,
    /// Its value is evaluated.
    Arithmetic,
    /// In a here-document whose delimiter is quoted: it cannot be expanded.
    Verbatim,
}

#[derive(PartialEq)]
enum Open {
    Single,
    Double,
    Comment,
    Parenthesis,
    Backtick,
    Arithmetic,
    Here {
        delimiter: String,
        strips_tabs: bool,
        is_quoted: bool,
    },
}

#[derive(Default)]
pub struct Quoting {
    /// Innermost last.
    open: Vec<Open>,
    previous: Option<char>,
    line: String,
    /// Where in `line` each `<<` ends.
    redirections: Vec<usize>,
}

impl Quoting {
    pub fn context(&self) -> Context {
        match self.open.last() {
            Some(Open::Comment) => Context::Plain,
            _ if self.open.contains(&Open::Arithmetic) => Context::Arithmetic,
            Some(Open::Single) => Context::SingleQuoted,
            Some(Open::Here {
                is_quoted: true, ..
            }) => Context::Verbatim,
            Some(Open::Double | Open::Here { .. }) => Context::Expanding,
            _ => Context::Plain,
        }
    }

    pub fn read(&mut self, text: &str) {
        for next in text.chars() {
            self.line.push(next);
            let previous = self.previous.replace(next);
            self.step(previous, next);
        }
    }

    fn step(&mut self, previous: Option<char>, next: char) {
        use Open::{Arithmetic, Backtick, Comment, Double, Here, Parenthesis, Single};
        match (self.open.last(), next) {
            (Some(Single), '\'') => drop(self.open.pop()),
            (Some(Comment | Here { .. }), '\n') => self.end_line(),
            (
                Some(
                    Single
                    | Comment
                    | Here {
                        is_quoted: true, ..
                    },
                ),
                _,
            ) => {}
            _ if previous == Some('\\') => self.previous = Some('_'),
            (Some(Double), '"') | (Some(Backtick), '`') | (Some(Parenthesis | Arithmetic), ')') => {
                drop(self.open.pop())
            }
            (_, '`') => self.open.push(Backtick),
            (_, '(') if previous == Some('$') => self.open.push(Parenthesis),
            (Some(Double | Here { .. }), _) => {}
            (_, '(') if previous == Some('(') => self.open.push(Arithmetic),
            (_, '(') => self.open.push(Parenthesis),
            (_, '\'') => self.open.push(Single),
            (_, '"') => self.open.push(Double),
            (_, '#') if previous.is_none_or(char::is_whitespace) => self.open.push(Comment),
            (_, '<') if self.line.ends_with("<<<") => drop(self.redirections.pop()),
            (_, '<') if previous == Some('<') && !self.open.contains(&Arithmetic) => {
                self.redirections.push(self.line.len())
            }
            (_, '\n') => self.end_line(),
            _ => {}
        }
    }

    /// Ends a comment or a here-document, and begins those that the line has announced.
    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        let line = line.trim_end_matches('\n');
        self.open.pop_if(|open| match open {
            Open::Here {
                delimiter,
                strips_tabs: true,
                ..
            } => line.trim_start_matches('\t') == delimiter,
            Open::Here { delimiter, .. } => line == delimiter,
            other => *other == Open::Comment,
        });
        let announced = self.redirections.drain(..).rev();
        self.open
            .extend(announced.filter_map(|at| here_document(line.get(at..)?)));
    }
}

/// Reads what follows `<<`.
fn here_document(rest: &str) -> Option<Open> {
    let mut words = rest
        .strip_prefix('-')
        .unwrap_or(rest)
        .trim_start()
        .split(|c: char| c.is_whitespace() || ";&|<>()".contains(c));
    let word = words.next()?;
    let delimiter = word.replace(['\'', '"', '\\'], "");
    Some(Open::Here {
        strips_tabs: rest.starts_with('-'),
        is_quoted: delimiter != word,
        delimiter,
    })
}
