//! Changes tokens that the parser would misread into others that mean the same.

use brush_parser::{SourceSpan, Token};

pub fn repair(tokens: Vec<Token>, is_bash: bool) -> Vec<Token> {
    let operator = |text: &str| Token::Operator(text.into(), SourceSpan::default());
    let (mut repaired, mut in_condition) = (Vec::<Token>::new(), false);
    for token in tokens {
        let before = |back: usize| repaired.iter().rev().nth(back).map_or("", Token::to_str);
        let is_adjacent = (repaired.last())
            .is_some_and(|it| it.location().end.index == token.location().start.index);
        match (before(1), before(0), token.to_str()) {
            (_, _, "[[" | "]]") => in_condition = token.to_str() == "[[",
            // It takes a subshell in a subshell for arithmetic.
            (word, "(", "(") if !in_condition && !(is_adjacent && (is_bash || word == "for")) => {
                repaired.push(operator("\n"));
            }
            // It takes this `esac` for a pattern.
            (";;" | ";" | "\n", "esac", ")" | "|") => {
                repaired.extend([
                    operator(">&"),
                    Token::Word("1".into(), SourceSpan::default()),
                ]);
            }
            _ => {}
        }
        repaired.push(token);
    }
    repaired
}
