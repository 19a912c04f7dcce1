//! An expression in LLVM's notation, read from its text and evaluated.

use std::fmt;

use passlens_ir::{sign_extend, truncate};

pub struct Formula {
    text: String,
    shape: Shape,
}

enum Shape {
    Number(i128),
    Name,
    Cast { is_signed: bool, from: u32, to: u32, operand: Box<Formula> },
    Operation { operator: String, operands: Vec<Formula> },
    Recurrence { header: String, operands: Vec<Formula> },
}

/// What the names in a formula stand for.
pub trait Valuation {
    fn value(&self, name: &str) -> Option<u128>;
    /// How often the loop has gone round since it was entered.
    fn round(&self, header: &str) -> Option<u128>;
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Formula {
    /// Reads the start of the text. `None` for what has no meaning here, such as `vscale`.
    pub fn parse(text: &str, pointer_bits: u32) -> Option<Self> {
        Reader { rest: text, pointer_bits }.formula()
    }

    fn operands(&self) -> &[Self] {
        match &self.shape {
            Shape::Number(_) | Shape::Name => &[],
            Shape::Cast { operand, .. } => std::slice::from_ref(operand),
            Shape::Operation { operands, .. } | Shape::Recurrence { operands, .. } => operands,
        }
    }

    pub fn has_recurrence(&self) -> bool {
        matches!(self.shape, Shape::Recurrence { .. })
            || self.operands().iter().any(Self::has_recurrence)
    }

    /// Without flags, and with the operands of what commutes in the order of the alphabet.
    pub fn plain(&self) -> String {
        let mut parts: Vec<_> = self.operands().iter().map(Self::plain).collect();
        match &self.shape {
            Shape::Number(number) => number.to_string(),
            Shape::Name => self.text.clone(),
            Shape::Cast { is_signed, from, to, .. } => {
                format!("({is_signed} {from} {to} {})", parts[0])
            }
            Shape::Recurrence { header, .. } => format!("({header} {})", parts.join(" ")),
            Shape::Operation { operator, .. } => {
                if operator != "/u" {
                    parts.sort();
                }
                format!("({operator} {})", parts.join(" "))
            }
        }
    }

    /// `None` if it is made of numbers alone.
    pub fn bits(&self, of_name: &dyn Fn(&str) -> Option<u32>) -> Option<u32> {
        match &self.shape {
            Shape::Name => of_name(&self.text),
            Shape::Cast { to, .. } => Some(*to),
            _ => self.operands().iter().find_map(|operand| operand.bits(of_name)),
        }
    }

    pub fn evaluate(&self, bits: u32, at: &dyn Valuation) -> Option<u128> {
        let all =
            || self.operands().iter().map(|it| it.evaluate(bits, at)).collect::<Option<Vec<_>>>();
        let signed = |&value: &u128| sign_extend(value, bits);
        let value = match &self.shape {
            Shape::Number(number) => *number as u128,
            Shape::Name => at.value(&self.text)?,
            Shape::Cast { is_signed, from, operand, .. } => {
                let value = operand.evaluate(*from, at)?;
                if *is_signed { sign_extend(value, *from) as u128 } else { value }
            }
            Shape::Recurrence { header, .. } => {
                let (round, mut choices, mut sum) = (at.round(header)?, 1u128, 0u128);
                for (operand, taken) in all()?.into_iter().zip(0..) {
                    sum = sum.wrapping_add(operand.wrapping_mul(choices));
                    choices = choices.checked_mul(round.saturating_sub(taken))? / (taken + 1);
                }
                sum
            }
            Shape::Operation { operator, .. } => {
                let mut values = all()?.into_iter();
                match operator.as_str() {
                    "+" => values.fold(0, u128::wrapping_add),
                    "*" => values.fold(1, u128::wrapping_mul),
                    "/u" => values.next()?.checked_div(values.next()?)?,
                    "umax" => values.max()?,
                    "umin" => values.min()?,
                    "smax" => values.max_by_key(signed)?,
                    "smin" => values.min_by_key(signed)?,
                    _ => return None,
                }
            }
        };
        Some(truncate(value, bits))
    }

    /// Whether the outermost `<nuw>` or `<nsw>` is untrue of these values. That of a sum or a
    /// product of two is checked, and that of a recurrence with one step.
    pub fn breaks_a_flag(&self, bits: u32, at: &dyn Valuation) -> Option<bool> {
        let [a, b] = self.operands() else { return Some(false) };
        let operands = [a.evaluate(bits, at)?, b.evaluate(bits, at)?];
        let (wrapped, flags) = (self.evaluate(bits, at)?, self.text.rsplit([')', '}']).next()?);
        let breaks = |flag, read: &dyn Fn(u128) -> i128| {
            let [a, b] = operands.map(read);
            let exact = match &self.shape {
                Shape::Recurrence { header, .. } => a + b * at.round(header)? as i128,
                Shape::Operation { operator, .. } if operator == "+" => a + b,
                _ => a.saturating_mul(b),
            };
            Some(flags.contains(flag) && exact != read(wrapped))
        };
        Some(breaks("<nuw>", &|it| it as i128)? || breaks("<nsw>", &|it| sign_extend(it, bits))?)
    }
}

struct Reader<'a> {
    rest: &'a str,
    pointer_bits: u32,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let end = self.rest.find([' ', ',', ')', '}', '>', '\t']).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        word
    }

    fn width(&mut self) -> Option<u32> {
        match self.word() {
            "ptr" => Some(self.pointer_bits),
            word => word.strip_prefix('i')?.parse().ok().filter(|&bits| bits <= 128),
        }
    }

    fn skip_flags(&mut self) {
        while ["<nuw>", "<nsw>", "<nw>"].iter().any(|flag| self.eat(flag)) {}
    }

    fn formula(&mut self) -> Option<Formula> {
        let start = self.rest;
        let shape = if self.eat("{") {
            self.recurrence()?
        } else if let Some(cast) =
            ["(sext ", "(zext ", "(trunc ", "(ptrtoint "].iter().find(|it| self.eat(it))
        {
            let from = self.width().filter(|_| self.eat(" "))?;
            let operand = self.formula().filter(|_| self.eat(" to "))?.into();
            let to = self.width().filter(|_| self.eat(")"))?;
            Shape::Cast { is_signed: *cast == "(sext ", from, to, operand }
        } else if self.eat("(") {
            self.operation()?
        } else {
            match self.word() {
                "true" => Shape::Number(1),
                "false" | "null" => Shape::Number(0),
                word if word.starts_with(['%', '@']) || word == "undef" || word == "poison" => {
                    Shape::Name
                }
                word => Shape::Number(word.parse().ok()?),
            }
        };
        Some(Formula { text: start[..start.len() - self.rest.len()].into(), shape })
    }

    fn recurrence(&mut self) -> Option<Shape> {
        let mut operands = vec![self.formula()?];
        while self.eat(",+,") {
            operands.push(self.formula()?);
        }
        self.eat("}").then(|| self.skip_flags())?;
        let header = self.eat("<").then(|| self.word().into())?;
        self.eat(">").then_some(Shape::Recurrence { header, operands })
    }

    fn operation(&mut self) -> Option<Shape> {
        let (mut operands, mut operator) = (vec![self.formula()?], "");
        while self.eat(" ") {
            // `umin_seq` differs only in how poison spreads.
            operator = self.word().trim_end_matches("_seq");
            self.eat(" ");
            operands.push(self.formula()?);
        }
        self.eat(")").then(|| self.skip_flags())?;
        Some(Shape::Operation { operator: operator.into(), operands })
    }
}
