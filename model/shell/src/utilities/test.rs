//! `test`, `[` and the tests inside `[[ ]]`.

use brush_parser::ast::TestExpr;

use crate::expand::{Expansion, matches, spend_on_search};
use crate::files::Entry;
use crate::pattern::posix;
use crate::tree::{BinaryPredicate as Binary, UnaryPredicate as Unary, Word};
use crate::turn::{Step, Stop, Turn};

pub fn bracket(turn: &mut Turn, words: &[String]) -> Step<i32> {
    match words.split_last() {
        Some((last, words)) if last == "]" => test(turn, words),
        _ => Ok(turn.complain_as_shell("missing ]") + 1),
    }
}

pub fn test(turn: &mut Turn, words: &[String]) -> Step<i32> {
    // The parser recurses into each.
    if words.len() > 64 {
        return Ok(turn.complain_as_shell("test: too many arguments") + 1);
    }
    let expression =
        brush_parser::test_command::parse(words).map_err(|_| "unknown operand".to_owned());
    Ok(match expression.and_then(|it| evaluate(turn, &it)) {
        Ok(is_true) => i32::from(!is_true),
        Err(why) => turn.complain_as_shell(&why) + 1,
    })
}

fn evaluate(turn: &mut Turn, expression: &TestExpr) -> Result<bool, String> {
    Ok(match expression {
        TestExpr::False => false,
        TestExpr::Literal(text) => !text.is_empty(),
        TestExpr::And(left, right) => evaluate(turn, left)? & evaluate(turn, right)?,
        TestExpr::Or(left, right) => evaluate(turn, left)? | evaluate(turn, right)?,
        TestExpr::Not(inner) => !evaluate(turn, inner)?,
        TestExpr::Parenthesized(inner) => evaluate(turn, inner)?,
        TestExpr::UnaryTest(predicate, operand) => unary(turn, predicate, operand),
        TestExpr::BinaryTest(predicate, left, right) => match of_numbers(predicate) {
            None => of_texts(turn, predicate, left, right),
            Some(holds) => {
                let number = |text: &str| {
                    text.trim()
                        .parse()
                        .map_err(|_| format!("{text}: bad number"))
                };
                holds(&number(left)?, &number(right)?)
            }
        },
    })
}

fn of_numbers(predicate: &Binary) -> Option<fn(&i64, &i64) -> bool> {
    Some(match predicate {
        Binary::ArithmeticEqualTo => i64::eq,
        Binary::ArithmeticNotEqualTo => i64::ne,
        Binary::ArithmeticLessThan => i64::lt,
        Binary::ArithmeticLessThanOrEqualTo => i64::le,
        Binary::ArithmeticGreaterThan => i64::gt,
        Binary::ArithmeticGreaterThanOrEqualTo => i64::ge,
        _ => return None,
    })
}

fn of_texts(turn: &mut Turn, predicate: &Binary, left: &str, right: &str) -> bool {
    match predicate {
        Binary::StringExactlyMatchesString => left == right,
        Binary::StringDoesNotExactlyMatchString => left != right,
        Binary::StringContainsSubstring => left.contains(right),
        Binary::LeftSortsBeforeRight => left < right,
        Binary::LeftSortsAfterRight => left > right,
        // Files have no times here.
        _ => {
            turn.guess(true);
            true
        }
    }
}

/// A test with two operands in `[[ ]]`.
pub fn extended(
    expansion: &mut Expansion,
    predicate: &Binary,
    left: &Word,
    right: &Word,
) -> Step<bool> {
    if let Some(holds) = of_numbers(predicate) {
        return Ok(holds(&expansion.number(left)?, &expansion.number(right)?));
    }
    let (left, right) = (expansion.text(left)?, expansion.whole(right)?);
    let turn = &mut *expansion.turn;
    Ok(match predicate {
        Binary::StringExactlyMatchesPattern => matches(turn, &right, &left)?,
        Binary::StringDoesNotExactlyMatchPattern => !matches(turn, &right, &left)?,
        Binary::StringMatchesRegex => {
            spend_on_search(turn, &right.pattern, &left)?;
            let regex = posix(&right.pattern, true);
            let found = regex
                .ok_or(Stop::GiveUp(
                    "it has a regular expression that could not be read",
                ))?
                .captures(&left);
            let groups = found.iter().flat_map(|it| it.iter()).take(10);
            let groups: String = groups
                .flat_map(|it| [it.map_or("", |it| it.as_str()), "\0"])
                .collect();
            turn.assign(&"BASH_REMATCH[]".into(), &groups, &mut expansion.old)?;
            found.is_some()
        }
        _ => of_texts(turn, predicate, &left, &right.text),
    })
}

pub fn unary(turn: &mut Turn, predicate: &Unary, operand: &str) -> bool {
    match predicate {
        Unary::StringHasZeroLength => return operand.is_empty(),
        Unary::StringHasNonZeroLength => return !operand.is_empty(),
        Unary::ShellVariableIsSetAndAssigned => return turn.variable(operand).is_some(),
        Unary::FdIsOpenTerminal
        | Unary::ShellOptionEnabled
        | Unary::ShellVariableIsSetAndNameRef => return false,
        _ => {}
    }
    let file = match turn.look(operand) {
        Entry::Absent | Entry::Promised => return false,
        Entry::Unknown => {
            turn.assume_path(operand, true);
            return true;
        }
        Entry::Folder => None,
        Entry::File(file) => Some(file),
    };
    match predicate {
        Unary::FileExistsAndIsDir => file.is_none(),
        Unary::FileExistsAndIsRegularFile => file.is_some(),
        Unary::FileExistsAndIsNotZeroLength => file.is_none_or(|it| !it.text.is_empty()),
        Unary::FileExistsAndIsExecutable => file.is_none_or(|it| it.is_executable),
        Unary::FileExistsAndIsWritable => turn.writable(operand).is_ok(),
        Unary::FileExists
        | Unary::FileExistsAndIsReadable
        | Unary::FileExistsAndOwnedByEffectiveUserId => true,
        _ => false,
    }
}
