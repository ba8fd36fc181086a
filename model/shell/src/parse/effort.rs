//! Refuses what the parser could not read in good time. It backtracks and recurses without a
//! limit of its own, so its work grows threefold with each level of nesting.

use brush_parser::Token;

const BUDGET: u64 = 4_000_000;
/// The tokenizer recurses into each expansion, before anything knows how they nest.
const EXPANSIONS: usize = 80;
const DEPTH: usize = 16;
/// Each `!` or `&&` in `[[ ]]` is a level of its tree.
const CONDITION_TOKENS: usize = 100;

pub const TOO_DEEP: &str = "it is nested too deeply";

/// What the parser may still do for one script.
pub struct Effort(u64);

impl Effort {
    pub fn new() -> Self {
        Self(BUDGET)
    }

    pub fn used(&self) -> u64 {
        BUDGET - self.0
    }

    fn spend(&mut self, base: u64, depth: usize) -> Result<(), &'static str> {
        let cost = (depth <= DEPTH).then(|| base.pow(depth as u32));
        self.0 = cost.and_then(|it| self.0.checked_sub(it)).ok_or(TOO_DEEP)?;
        Ok(())
    }

    /// Each word that braces add stays in the tree.
    pub fn for_copies(&mut self, count: usize) -> Result<(), &'static str> {
        self.spend(count as u64 * 300, 1)
    }

    pub fn for_text(&mut self, text: &str) -> Result<(), &'static str> {
        let is_open = |rest: &&str| {
            let inner = rest.strip_prefix(['(', '{', '[']);
            let end = inner.and_then(|it| it.matches(|it| "$'\"`\\#({[)}]".contains(it)).next());
            let closed = [("(", ")"), ("{", "}")];
            let is_closed = |&(open, close)| rest.starts_with::<&str>(open) && end == Some(close);
            inner.is_some() && !closed.iter().any(is_closed)
        };
        self.0 = self.0.checked_sub(text.len() as u64).ok_or(TOO_DEEP)?;
        let open = text.split('$').skip(1).filter(is_open).count();
        (open <= EXPANSIONS).then_some(()).ok_or(TOO_DEEP)
    }

    pub fn for_tokens(&mut self, tokens: &[Token]) -> Result<(), &'static str> {
        let (mut closers, mut is_start, mut in_condition) = (Vec::new(), true, 0);
        for (index, token) in tokens.iter().enumerate() {
            let text = token.to_str();
            let is_closer =
                closers.last() == Some(&text) && (is_start || matches!(text, ")" | "]]"));
            match text {
                _ if is_closer => drop(closers.pop()),
                "if" => closers.push("fi"),
                "case" => closers.push("esac"),
                "while" | "until" | "for" => closers.push("done"),
                "{" => closers.push("}"),
                "(" => closers.push(")"),
                "[[" => closers.push("]]"),
                "coproc" => return Err("it uses coproc"),
                _ => {}
            }
            is_start = is_closer || matches!(text, ";" | ";;" | "&" | "\n");
            in_condition = (in_condition + 1) * usize::from(closers.contains(&"]]"));
            // The parser takes any digits before a redirection for a number that fits.
            let next = tokens.get(index + 1).map_or("", Token::to_str);
            let is_number = text.bytes().all(|it| it.is_ascii_digit());
            if is_number && text.parse::<i32>().is_err() && next.starts_with(['<', '>']) {
                return Err("it has a number too large for a file descriptor before a redirection");
            }
            if in_condition > CONDITION_TOKENS {
                return Err(TOO_DEEP);
            }
            self.spend(2, closers.len())?;
        }
        Ok(())
    }

    /// In a here-document, quotes are plain characters until an expansion begins.
    pub fn for_word(&mut self, word: &str, is_document: bool) -> Result<(), &'static str> {
        let (mut closers, mut unclear) = (Vec::new(), 0);
        let mut chars = word.chars().peekable();
        while let Some(char) = chars.next() {
            let inside = closers.last().copied();
            let is_text = inside.map_or(is_document, |it| it == '"');
            let opens = chars.peek().is_some_and(|next| "({[".contains(*next));
            match char {
                _ if inside == Some(char) => drop(closers.pop()),
                // The parser reads a quotation again as text if what is around it does not parse.
                '$' if inside == Some('\'') => unclear += usize::from(opens && closers.len() > 1),
                _ if inside == Some('\'') => {}
                '\\' => drop(chars.next()),
                '$' if opens => closers.extend(chars.next().map(closer)),
                '\'' | '"' if !is_text => closers.push(char),
                '(' | '['
                    if !is_text && inside.is_some() && (char == '(' || inside != Some(')')) =>
                {
                    closers.push(closer(char));
                }
                _ => {}
            }
            let depth = closers.iter().filter(|it| !"'\"".contains(**it)).count();
            self.spend(3, depth + unclear)?;
        }
        Ok(())
    }
}

fn closer(opener: char) -> char {
    match opener {
        '(' => ')',
        '{' => '}',
        _ => ']',
    }
}
