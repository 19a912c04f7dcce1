//! Sums, differences and calls over numbers and variables.

use super::Format;
use crate::filecheck::source::{BLANKS, Fault, Parsed, fault};
use crate::filecheck::variables::{Declarations, NumberDeclaration, Values, take_name, undefined};

/// The most operands in an expression. It bounds the depth of the tree.
const OPERAND_LIMIT: usize = 256;

type Operator = fn(i128, i128) -> Option<i128>;

pub struct Expression<'a> {
    /// The whole block, where an overflow is reported.
    block: &'a str,
    root: Term<'a>,
}

struct Term<'a> {
    text: &'a str,
    kind: Kind<'a>,
}

enum Kind<'a> {
    Literal(i128),
    Variable(Format),
    Operation(Operator, Box<[Term<'a>; 2]>),
}

#[derive(Clone, Copy)]
pub struct Context {
    /// Only `@LINE`, or its sum with a decimal number.
    pub legacy: bool,
    pub line: Option<usize>,
    /// The expression follows `==`.
    pub constrained: bool,
}

impl<'a> Expression<'a> {
    pub fn parse(
        block: &'a str,
        text: &'a str,
        context: Context,
        declarations: &mut Declarations<'a>,
    ) -> Parsed<'a, Self> {
        let root = Parser { rest: text, context, declarations, operands: 0 }.sum(&[])?;
        Ok(Self { block, root })
    }

    /// The format of the variables in it, on which they have to agree.
    pub fn implicit_format(&self) -> Parsed<'a, Option<Format>> {
        self.root.format()
    }

    pub fn evaluate(&self, values: &Values, line: Option<usize>) -> Result<i128, Vec<Fault<'a>>> {
        let mut faults = Vec::new();
        let value = self.root.evaluate(values, line, &mut faults);
        value.ok_or_else(|| if faults.is_empty() { vec![self.overflow()] } else { faults })
    }

    pub fn overflow(&self) -> Fault<'a> {
        let message = "unable to substitute variable or numeric expression: overflow error";
        Fault { at: self.block, message: message.into() }
    }
}

impl<'a> Term<'a> {
    fn format(&self) -> Parsed<'a, Option<Format>> {
        let [left, right] = match &self.kind {
            Kind::Literal(_) => return Ok(None),
            Kind::Variable(format) => return Ok(Some(*format)),
            Kind::Operation(_, operands) => &**operands,
        };
        match (left.format()?, right.format()?) {
            (Some(first), Some(second)) if first != second => fault(
                self.text,
                format!(
                    "implicit format conflict between '{}' ({first}) and '{}' ({second}), need an \
                     explicit format specifier",
                    left.text, right.text
                ),
            ),
            (first, second) => Ok(first.or(second)),
        }
    }

    fn evaluate(
        &self,
        values: &Values,
        line: Option<usize>,
        faults: &mut Vec<Fault<'a>>,
    ) -> Option<i128> {
        match &self.kind {
            Kind::Literal(value) => Some(*value),
            Kind::Variable(_) if self.text == "@LINE" && line.is_some() => line.map(|n| n as i128),
            Kind::Variable(_) => *values.numbers.get(self.text).unwrap_or_else(|| {
                faults.push(undefined(self.text));
                &None
            }),
            Kind::Operation(operator, operands) => {
                let [left, right] =
                    operands.each_ref().map(|term| term.evaluate(values, line, faults));
                operator(left?, right?)
            }
        }
    }
}

struct Parser<'a, 'd> {
    rest: &'a str,
    context: Context,
    declarations: &'d mut Declarations<'a>,
    operands: usize,
}

impl<'a> Parser<'a, '_> {
    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start_matches(BLANKS);
    }

    fn eat(&mut self, sign: char) -> bool {
        self.skip_blanks();
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn since(&self, start: &'a str) -> &'a str {
        &start[..start.len() - self.rest.len()]
    }

    fn sum(&mut self, closers: &[char]) -> Parsed<'a, Term<'a>> {
        self.skip_blanks();
        let start = self.rest;
        let mut sum = self.operand()?;
        loop {
            if self.context.legacy && self.operands == 2 && !self.rest.is_empty() {
                let message = format!("unexpected characters at end of expression '{}'", self.rest);
                return fault(self.rest, message);
            }
            self.skip_blanks();
            let operator: Operator = match self.rest.chars().next() {
                Some('+') => i128::checked_add,
                Some('-') => i128::checked_sub,
                Some(other) if !closers.contains(&other) => {
                    return fault(self.rest, format!("unsupported operation '{other}'"));
                }
                _ => return Ok(sum),
            };
            self.rest = &self.rest[1..];
            let operands = Box::new([sum, self.operand()?]);
            sum = Term { text: self.since(start), kind: Kind::Operation(operator, operands) };
        }
    }

    fn operand(&mut self) -> Parsed<'a, Term<'a>> {
        self.skip_blanks();
        self.operands += 1;
        let (start, legacy) = (self.rest, self.context.legacy);
        if start.is_empty() {
            return fault(start, "missing operand in expression");
        } else if self.operands > OPERAND_LIMIT {
            return fault(
                start,
                format!("an expression may have {OPERAND_LIMIT} operands at most"),
            );
        } else if legacy && start.starts_with('(') {
            return fault(start, "parenthesized expression not permitted here");
        } else if self.eat('(') {
            let inside = self.sum(&[')'])?;
            return self.close("nested").map(|()| inside);
        } else if legacy && self.operands > 1 {
            return self.literal();
        }
        let Ok(name) = take_name(&mut self.rest) else { return self.literal() };
        if !self.rest.trim_start_matches(BLANKS).starts_with('(') {
            self.variable(name)
        } else if legacy {
            fault(name, "unexpected function call")
        } else {
            let kind = self.call(name)?;
            Ok(Term { text: self.since(start), kind })
        }
    }

    fn close(&mut self, what: &str) -> Parsed<'a, ()> {
        if self.eat(')') {
            return Ok(());
        }
        fault(self.rest, format!("missing ')' at end of {what} expression"))
    }

    fn literal(&mut self) -> Parsed<'a, Term<'a>> {
        let start = self.rest;
        let unsigned = start.strip_prefix('-').unwrap_or(start);
        let (radix, digits) = match unsigned.as_bytes() {
            _ if self.context.legacy => (10, unsigned),
            [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
            [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
            [b'0', b'o', ..] => (8, &unsigned[2..]),
            [b'0', b'0'..=b'9', ..] => (8, unsigned),
            _ => (10, unsigned),
        };
        self.rest = digits.trim_start_matches(|c: char| c.is_digit(radix));
        let digits = self.since(digits);
        if digits.is_empty() {
            let could_be_constraint = self.operands == 1 && !self.context.constrained;
            let or = if could_be_constraint { "matching constraint or " } else { "" };
            return fault(start, format!("invalid {or}operand format"));
        }
        let Ok(magnitude) = i128::from_str_radix(digits, radix) else {
            return fault(start, "the number does not fit in 128 bits");
        };
        let value = if start.starts_with('-') { -magnitude } else { magnitude };
        Ok(Term { text: self.since(start), kind: Kind::Literal(value) })
    }

    /// A variable that is used before any definition is taken to be unsigned.
    fn variable(&mut self, name: &'a str) -> Parsed<'a, Term<'a>> {
        if name.starts_with('@') && name != "@LINE" {
            return fault(name, format!("invalid pseudo numeric variable '{name}'"));
        }
        let unknown = NumberDeclaration { format: Format::unsigned(0), line: None };
        let declaration = *self.declarations.numbers.entry(name).or_insert(unknown);
        if declaration.line.is_some() && declaration.line == self.context.line {
            let message =
                format!("numeric variable '{name}' defined earlier in the same CHECK directive");
            return fault(name, message);
        }
        Ok(Term { text: name, kind: Kind::Variable(declaration.format) })
    }

    fn call(&mut self, name: &'a str) -> Parsed<'a, Kind<'a>> {
        let operator: Operator = match name {
            "add" => i128::checked_add,
            "sub" => i128::checked_sub,
            "mul" => i128::checked_mul,
            "div" => i128::checked_div,
            "min" => |a, b| Some(a.min(b)),
            "max" => |a, b| Some(a.max(b)),
            _ => return fault(name, format!("call to undefined function '{name}'")),
        };
        self.eat('(');
        let mut arguments = Vec::new();
        while arguments.is_empty() || self.eat(',') {
            self.skip_blanks();
            match self.rest.chars().next() {
                Some(')') if arguments.is_empty() => break,
                Some(',' | ')') => return fault(self.rest, "missing argument"),
                Some(_) => arguments.push(self.sum(&[',', ')'])?),
                None => break,
            }
        }
        self.close("call")?;
        let count = arguments.len();
        match arguments.try_into() {
            Ok(operands) => Ok(Kind::Operation(operator, operands)),
            Err(_) => fault(name, format!("function '{name}' takes 2 arguments but {count} given")),
        }
    }
}
