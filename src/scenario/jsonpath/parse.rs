//! Reads a path, and refuses whatever would not be evaluated as kubectl does.

use std::str::FromStr;

use serde_json::Value;

use super::{JsonPath, Operator, Segment};

/// Longer operators come first, as they begin like shorter ones.
const OPERATORS: [(&str, Operator); 6] = [
    ("==", Operator::Equal),
    ("!=", Operator::NotEqual),
    ("<=", Operator::LessOrEqual),
    (">=", Operator::GreaterOrEqual),
    ("<", Operator::Less),
    (">", Operator::Greater),
];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the path is empty")]
    Empty,
    #[error(
        "a path is one expression, as `.status.phase` or `{{.status.phase}}`, with no `range` or text around it"
    )]
    Template,
    #[error("bad JSONPath at character {at}: {problem}")]
    Syntax { at: usize, problem: &'static str },
}

impl FromStr for JsonPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        let mut parser = Parser {
            text,
            rest: text,
            in_filter: false,
            descended: false,
        };
        Ok(Self {
            text: text.to_owned(),
            segments: parser.expression()?,
        })
    }
}

struct Parser<'t> {
    text: &'t str,
    rest: &'t str,
    in_filter: bool,
    descended: bool,
}

impl<'t> Parser<'t> {
    fn expression(&mut self) -> Result<Vec<Segment>, Error> {
        let braced = self.token("{");
        if braced && self.token("range ") {
            return Err(Error::Template);
        }
        self.skip_spaces();
        let mut segments = Vec::new();
        if !self.eat("$") && self.rest.starts_with(char::is_alphabetic) {
            segments.push(self.field()?);
        }
        segments.extend(self.segments()?);
        let closed = braced && self.token("}");
        match self.rest {
            "" if braced != closed => Err(Error::Template),
            "" if segments.is_empty() => Err(Error::Empty),
            "" => Ok(segments),
            rest if closed || rest.starts_with(['{', '}']) => Err(Error::Template),
            _ => Err(self.error("expected `.` or `[`")),
        }
    }

    fn segments(&mut self) -> Result<Vec<Segment>, Error> {
        let mut segments = Vec::new();
        loop {
            if self.eat("..") {
                // Each `..` multiplies the work.
                if std::mem::replace(&mut self.descended, true) {
                    return Err(self.error("`..` may be used only once"));
                }
                segments.extend([Segment::Descend, self.field()?]);
            } else if self.eat("[") || self.eat(".[") {
                segments.push(self.subscript()?);
                self.expect("]", "expected `]`")?;
            } else if self.eat(".") {
                segments.push(self.field()?);
            } else {
                return Ok(segments);
            }
        }
    }

    fn field(&mut self) -> Result<Segment, Error> {
        if self.eat("*") {
            return Ok(Segment::Wildcard);
        }
        let name = self.text_until(|c| c.is_whitespace() || ".,[](){}<>=!$@*&|'\"".contains(c));
        if name.is_empty() {
            return Err(self.error("expected a field's name"));
        }
        Ok(Segment::Fields(vec![name]))
    }

    fn subscript(&mut self) -> Result<Segment, Error> {
        if self.token("*") {
            return Ok(Segment::Wildcard);
        }
        if self.token("?(") {
            return self.filter();
        }
        if let Some(name) = self.quoted()? {
            let rest = self.more(|parser| {
                parser
                    .quoted()?
                    .ok_or_else(|| parser.error("expected a name in quotes"))
            })?;
            return Ok(Segment::Fields([vec![name], rest].concat()));
        }
        let first = self.integer()?;
        if self.token(":") {
            return Ok(Segment::Slice(first, self.integer()?));
        }
        let missing = "expected an index, a slice, `*`, a name in quotes or a filter";
        let first = first.ok_or_else(|| self.error(missing))?;
        let rest = self.more(|parser| {
            parser
                .integer()?
                .ok_or_else(|| parser.error("expected an index"))
        })?;
        Ok(Segment::Indexes([vec![first], rest].concat()))
    }

    /// The rest of a list, each item after a comma.
    fn more<T>(&mut self, item: fn(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        while self.token(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn filter(&mut self) -> Result<Segment, Error> {
        if std::mem::replace(&mut self.in_filter, true) {
            return Err(self.error("there can be no filter inside a filter"));
        }
        self.expect("@", "expected `@`")?;
        let path = self.segments()?;
        let test = match OPERATORS.iter().find(|(sign, _)| self.token(sign)) {
            Some(&(_, operator)) => Some((operator, self.literal()?)),
            None => None,
        };
        let problem = match test {
            Some(_) => "expected `)`; a filter makes one comparison",
            None => "expected `==`, `!=`, `<`, `<=`, `>`, `>=` or `)`",
        };
        self.expect(")", problem)?;
        self.in_filter = false;
        Ok(Segment::Filter(path, test))
    }

    fn literal(&mut self) -> Result<Value, Error> {
        if let Some(text) = self.quoted()? {
            return Ok(text.into());
        }
        let error = self.error("expected a number, true, false, or text in quotes");
        match serde_json::from_str(self.take(|c| c.is_alphanumeric() || "-.".contains(c))) {
            Ok(value @ (Value::Number(_) | Value::Bool(_))) => Ok(value),
            _ => Err(error),
        }
    }

    fn quoted(&mut self) -> Result<Option<String>, Error> {
        let Some(quote) = ["'", "\""].into_iter().find(|quote| self.token(quote)) else {
            return Ok(None);
        };
        let text = self.text_until(|c| quote.contains(c));
        self.expect(quote, "expected a closing quote")?;
        Ok(Some(text))
    }

    fn integer(&mut self) -> Result<Option<i64>, Error> {
        self.skip_spaces();
        match self.take(|c| c.is_ascii_digit() || c == '-') {
            "" => Ok(None),
            digits => digits
                .parse()
                .map(Some)
                .map_err(|_| self.error("expected a whole number")),
        }
    }

    /// Text in which a backslash keeps the next character from ending it.
    fn text_until(&mut self, ends: impl Fn(char) -> bool) -> String {
        let mut text = String::new();
        loop {
            text.push_str(self.take(|c| c != '\\' && !ends(c)));
            let mut chars = self.rest.chars();
            let (Some('\\'), Some(escaped)) = (chars.next(), chars.next()) else {
                return text;
            };
            text.push(escaped);
            self.rest = chars.as_str();
        }
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        let end = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start();
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest
            .strip_prefix(text)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    /// Like `eat`, after any spaces.
    fn token(&mut self, text: &str) -> bool {
        self.skip_spaces();
        self.eat(text)
    }

    fn expect(&mut self, text: &str, problem: &'static str) -> Result<(), Error> {
        self.token(text)
            .then_some(())
            .ok_or_else(|| self.error(problem))
    }

    fn error(&self, problem: &'static str) -> Error {
        let at = self.text.chars().count() - self.rest.chars().count() + 1;
        Error::Syntax { at, problem }
    }
}
