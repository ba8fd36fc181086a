//! Takes a word apart.

use brush_parser::word::{
    self, Parameter, ParameterExpr as Expr, ParameterTestType, SubstringMatchKind, WordPiece,
    WordPieceWithSource,
};
use smol_str::{SmolStr, ToSmolStr};

use super::{Error, Lowered, Lowering, braces, options};
use crate::pattern::unescape;
use crate::tree::{Operation, Piece, Source, Word};

const UNKNOWN_EXPANSION: &str = "it uses an expansion that only bash has";

impl Lowering {
    /// A word in a place where bash expands braces.
    pub(super) fn fields(&mut self, text: &str) -> Lowered<Vec<Word>> {
        match self.is_bash {
            true => {
                let words = braces::expand(text)?;
                self.effort.for_copies(words.len().saturating_sub(1))?;
                words.iter().map(|it| self.word(it)).collect()
            }
            false => Ok(vec![self.word(text)?]),
        }
    }

    pub(super) fn word(&mut self, text: &str) -> Lowered<Word> {
        match text.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                self.inner_word(&format!("\"$HOME\"{rest}"), false)
            }
            _ => self.inner_word(text, false),
        }
    }

    fn inner_word(&mut self, text: &str, is_quoted: bool) -> Lowered<Word> {
        self.effort.for_word(text, false)?;
        self.pieces(word::parse(text, &options()).ok(), is_quoted)
    }

    pub(super) fn document(&mut self, text: &str) -> Lowered<Word> {
        self.effort.for_word(text, true)?;
        self.pieces(word::parse_heredoc(text, &options()).ok(), true)
    }

    pub(super) fn arithmetic(&mut self, text: &str) -> Lowered<Word> {
        // A division by zero ends the shell.
        self.effects += usize::from(text.contains(['/', '%']));
        self.inner_word(text, true)
    }

    fn pieces(
        &mut self,
        parsed: Option<Vec<WordPieceWithSource>>,
        is_quoted: bool,
    ) -> Lowered<Word> {
        let mut word = Word::default();
        for piece in parsed.ok_or("it has a word that could not be parsed")? {
            let quoted = |text: String| Word::of(Source::Text(text)).pieces;
            let source = match piece.piece {
                WordPiece::Text(text) => Source::Text(text.replace("\\\n", "")),
                WordPiece::SingleQuotedText(text) if is_quoted => Source::Text(format!("'{text}'")),
                WordPiece::SingleQuotedText(text) => {
                    word.pieces.extend(quoted(text));
                    continue;
                }
                WordPiece::AnsiCQuotedText(text) => {
                    word.pieces
                        .extend(quoted(unescape(&text.replace("\\'", "'"), false).0));
                    continue;
                }
                WordPiece::EscapeSequence(text) => {
                    let is_kept = is_quoted && !text.ends_with(['$', '`', '"', '\\', '}']);
                    word.pieces
                        .extend(quoted(text.chars().skip(usize::from(!is_kept)).collect()));
                    continue;
                }
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    word.pieces.extend(match inner.is_empty() {
                        true => quoted(String::new()),
                        false => self.pieces(Some(inner), true)?.pieces,
                    });
                    continue;
                }
                WordPiece::ParameterExpansion(it) => {
                    self.nested(|this| this.parameter(it, is_quoted))?
                }
                WordPiece::CommandSubstitution(text) => self.substitution(&text)?,
                WordPiece::BackquotedCommandSubstitution(text) => {
                    let parts: Vec<_> = text
                        .split("\\\\")
                        .map(|it| it.replace("\\$", "$"))
                        .collect();
                    self.substitution(&parts.join("\\"))?
                }
                WordPiece::ArithmeticExpression(it) => {
                    Source::Arithmetic(self.nested(|this| this.arithmetic(&it.value))?)
                }
                WordPiece::TildeExpansion(_) => return Err(UNKNOWN_EXPANSION.into()),
            };
            word.pieces.push(Piece { source, is_quoted });
        }
        Ok(word)
    }

    fn substitution(&mut self, text: &str) -> Lowered<Source> {
        // `$(< file)` is the file.
        let cat = if text.trim_start().starts_with('<') {
            "cat"
        } else {
            ""
        };
        match self.nested(|this| this.script(&format!("{cat}{text}"))) {
            Err(Error::Syntax(_)) => Err("it has a substitution that could not be parsed".into()),
            other => other.map(Source::Command),
        }
    }

    fn parameter(&mut self, expression: Expr, is_quoted: bool) -> Lowered<Source> {
        let fallback = |this: &mut Self, sign, test, word: Option<String>| -> Lowered<Operation> {
            this.effects += usize::from(sign == '?');
            Ok(Operation::Fallback {
                sign,
                has_colon: matches!(test, ParameterTestType::UnsetOrNull),
                word: match is_quoted {
                    true => this.inner_word(&word.unwrap_or_default(), true)?,
                    false => this.word(&word.unwrap_or_default())?,
                },
            })
        };
        let trim =
            |this: &mut Self, is_prefix, is_longest, word: Option<String>| -> Lowered<Operation> {
                let pattern = this.inner_word(&word.unwrap_or_default(), false)?;
                Ok(Operation::Trim {
                    is_prefix,
                    is_longest,
                    pattern,
                })
            };
        #[rustfmt::skip]
        let (parameter, is_indirect, operation) = match expression {
            Expr::Parameter { parameter, indirect } => (parameter, indirect, Operation::Value),
            Expr::ParameterLength { parameter, indirect } => (parameter, indirect, Operation::Length),
            Expr::UseDefaultValues { parameter, indirect, test_type, default_value } =>
                (parameter, indirect, fallback(self, '-', test_type, default_value)?),
            Expr::AssignDefaultValues { parameter, indirect, test_type, default_value } =>
                (parameter, indirect, fallback(self, '=', test_type, default_value)?),
            Expr::IndicateErrorIfNullOrUnset { parameter, indirect, test_type, error_message } =>
                (parameter, indirect, fallback(self, '?', test_type, error_message)?),
            Expr::UseAlternativeValue { parameter, indirect, test_type, alternative_value } =>
                (parameter, indirect, fallback(self, '+', test_type, alternative_value)?),
            Expr::RemoveSmallestSuffixPattern { parameter, indirect, pattern } =>
                (parameter, indirect, trim(self, false, false, pattern)?),
            Expr::RemoveLargestSuffixPattern { parameter, indirect, pattern } =>
                (parameter, indirect, trim(self, false, true, pattern)?),
            Expr::RemoveSmallestPrefixPattern { parameter, indirect, pattern } =>
                (parameter, indirect, trim(self, true, false, pattern)?),
            Expr::RemoveLargestPrefixPattern { parameter, indirect, pattern } =>
                (parameter, indirect, trim(self, true, true, pattern)?),
            Expr::UppercasePattern { parameter, indirect, pattern } if pattern.iter().all(String::is_empty) => (parameter, indirect, Operation::Uppercase),
            Expr::LowercasePattern { parameter, indirect, pattern } if pattern.iter().all(String::is_empty) => (parameter, indirect, Operation::Lowercase),
            Expr::Substring { parameter, indirect, offset, length } => {
                let length = length.map(|it| self.arithmetic(&it.value)).transpose()?;
                (parameter, indirect, Operation::Substring(self.arithmetic(&offset.value)?, length))
            }
            Expr::ReplaceSubstring { parameter, indirect, pattern, replacement, match_kind } =>
                (parameter, indirect, self.replacement(&match_kind, &pattern, replacement)?),
            _ => return Err(UNKNOWN_EXPANSION.into()),
        };
        let name: SmolStr = match parameter {
            Parameter::Named(name) if name == "LINENO" => {
                return Ok(Source::Text(self.line.to_string()));
            }
            Parameter::NamedWithIndex { name, .. } if name == "BASH_SOURCE" => "0".into(),
            Parameter::NamedWithIndex { name, index }
                if matches!(operation, Operation::Value) && !is_indirect =>
            {
                let index = Operation::Item(self.arithmetic(&index)?);
                return Ok(Source::Parameter(format!("{name}[]").into(), index));
            }
            Parameter::NamedWithAllIndices { name, concatenate }
                if !is_indirect && matches!(operation, Operation::Value | Operation::Length) =>
            {
                format!("{name}[{}]", if concatenate { '*' } else { '@' }).into()
            }
            Parameter::Named(name) if !is_indirect => name.into(),
            Parameter::Named(name) => format!("!{name}").into(),
            Parameter::Positional(index) if !is_indirect => index.to_smolstr(),
            Parameter::Special(special) if !is_indirect => special.to_smolstr(),
            _ => return Err(UNKNOWN_EXPANSION.into()),
        };
        Ok(Source::Parameter(name, operation))
    }

    fn replacement(
        &mut self,
        kind: &SubstringMatchKind,
        pattern: &str,
        with: Option<String>,
    ) -> Lowered<Operation> {
        Ok(Operation::Replace {
            is_global: match kind {
                SubstringMatchKind::Anywhere => true,
                SubstringMatchKind::FirstOccurrence => false,
                _ => return Err(UNKNOWN_EXPANSION.into()),
            },
            pattern: self.inner_word(pattern, false)?,
            with: self.inner_word(&with.unwrap_or_default(), false)?,
        })
    }
}
