//! `$(( ))`.

use brush_parser::ast::{
    ArithmeticExpr as Expr, ArithmeticTarget, BinaryOperator as Binary,
    UnaryAssignmentOperator as Count, UnaryOperator as Unary,
};
use smol_str::SmolStr;

use crate::process::Saved;
use crate::turn::{Step, Stop, Turn};
use crate::variables::is_name;

/// The parser and the evaluation recurse once for each.
const OPERATORS: usize = 64;

/// Adds the variables that it changes to `old`.
pub fn evaluate(turn: &mut Turn, text: &str, old: &mut Saved) -> Step<i64> {
    if text.trim().is_empty() {
        return Ok(0);
    }
    let operators = text
        .matches(|it: char| it.is_ascii_punctuation() && !matches!(it, '_' | ')'))
        .count();
    if operators > OPERATORS || text.len() > 1024 || text.contains('[') {
        return Err(Stop::GiveUp("its arithmetic is too long, or uses an array"));
    }
    turn.spend_steps(1 + text.len() / 8);
    match brush_parser::arithmetic::parse(text) {
        Ok(expression) => Sum { turn, old }.value(&expression),
        Err(_) => Err(turn.fail("arithmetic syntax error")),
    }
}

struct Sum<'a, 'b> {
    turn: &'a mut Turn<'b>,
    old: &'a mut Saved,
}

fn name(target: &ArithmeticTarget) -> SmolStr {
    let (ArithmeticTarget::Variable(name) | ArithmeticTarget::ArrayElement(name, _)) = target;
    name.into()
}

impl Sum<'_, '_> {
    fn read(&mut self, target: &ArithmeticTarget) -> Step<i64> {
        let text = self
            .turn
            .dynamic_variable(&name(target))
            .unwrap_or_default();
        let (sign, digits) = text
            .trim()
            .strip_prefix('-')
            .map_or((1, text.trim()), |it| (-1, it));
        let number = match digits.strip_prefix("0x") {
            _ if digits.is_empty() || is_name(digits) => Ok(0),
            Some(digits) => u64::from_str_radix(digits, 16),
            None => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
        };
        let number = number.map_err(|_| self.turn.fail("arithmetic syntax error"))?;
        Ok((number as i64).wrapping_mul(sign))
    }

    fn write(&mut self, target: &ArithmeticTarget, value: i64) -> Step<i64> {
        self.turn
            .assign(&name(target), &value.to_string(), self.old)?;
        Ok(value)
    }

    fn value(&mut self, expression: &Expr) -> Step<i64> {
        Ok(match expression {
            Expr::Literal(number) => *number,
            Expr::Reference(target) => self.read(target)?,
            Expr::UnaryOp(Unary::UnaryPlus, inner) => self.value(inner)?,
            Expr::UnaryOp(Unary::UnaryMinus, inner) => self.value(inner)?.wrapping_neg(),
            Expr::UnaryOp(Unary::BitwiseNot, inner) => !self.value(inner)?,
            Expr::UnaryOp(Unary::LogicalNot, inner) => (self.value(inner)? == 0).into(),
            Expr::BinaryOp(operator, left, right) => {
                let left = self.value(left)?;
                self.combine(*operator, left, right)?
            }
            Expr::Conditional(condition, then, otherwise) => {
                let is_true = self.value(condition)? != 0;
                self.value(if is_true { then } else { otherwise })?
            }
            Expr::Assignment(target, value) => {
                let value = self.value(value)?;
                self.write(target, value)?
            }
            Expr::BinaryAssignment(operator, target, right) => {
                let left = self.read(target)?;
                let value = self.combine(*operator, left, right)?;
                self.write(target, value)?
            }
            Expr::UnaryAssignment(operator, target) => {
                let before = self.read(target)?;
                let rises = matches!(operator, Count::PrefixIncrement | Count::PostfixIncrement);
                let after = self.write(target, before.wrapping_add(if rises { 1 } else { -1 }))?;
                let is_prefix = matches!(operator, Count::PrefixIncrement | Count::PrefixDecrement);
                if is_prefix { after } else { before }
            }
        })
    }

    fn combine(&mut self, operator: Binary, left: i64, right: &Expr) -> Step<i64> {
        let right = match operator {
            Binary::LogicalAnd if left == 0 => return Ok(0),
            Binary::LogicalOr if left != 0 => return Ok(1),
            _ => self.value(right)?,
        };
        Ok(match operator {
            Binary::Divide | Binary::Modulo if right == 0 => {
                return Err(self.turn.fail("divide by zero"));
            }
            Binary::Divide => left.wrapping_div(right),
            Binary::Modulo => left.wrapping_rem(right),
            Binary::Power => left.wrapping_pow(right as u32),
            Binary::Multiply => left.wrapping_mul(right),
            Binary::Add => left.wrapping_add(right),
            Binary::Subtract => left.wrapping_sub(right),
            Binary::ShiftLeft => left.wrapping_shl(right as u32),
            Binary::ShiftRight => left.wrapping_shr(right as u32),
            Binary::BitwiseAnd => left & right,
            Binary::BitwiseXor => left ^ right,
            Binary::BitwiseOr => left | right,
            Binary::Comma => right,
            Binary::LessThan => (left < right).into(),
            Binary::LessThanOrEqualTo => (left <= right).into(),
            Binary::GreaterThan => (left > right).into(),
            Binary::GreaterThanOrEqualTo => (left >= right).into(),
            Binary::Equals => (left == right).into(),
            Binary::NotEquals => (left != right).into(),
            Binary::LogicalAnd | Binary::LogicalOr => (right != 0).into(),
        })
    }
}
