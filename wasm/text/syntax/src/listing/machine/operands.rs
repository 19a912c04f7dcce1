//! The operands of a machine instruction, as a target sees them while it hides its defaults.

use std::ops::Range;

use crate::listing::token::hide;
use crate::listing::{Detail, Token, TokenKind, targets};

/// Operands count from the first definition.
pub struct MachineOperands<'a> {
    source: &'a str,
    tokens: &'a mut [Token],
    operands: &'a [Range<usize>],
}

pub fn hide_defaults(source: &str, opcode: &str, tokens: &mut [Token], operands: &[Range<usize>]) {
    let mut operands = MachineOperands { source, tokens, operands };
    targets::all().for_each(|target| target.hide_defaults(opcode, &mut operands));
}

impl MachineOperands<'_> {
    pub fn indexes(&self) -> Range<usize> {
        0..self.operands.len()
    }

    /// An operand's first word.
    pub fn word(&self, operand: usize) -> &str {
        self.first_token(operand).map_or("", |token| token.text(self.source))
    }

    pub fn is_no_register(&self, operand: usize) -> bool {
        self.first_token(operand)
            .is_some_and(|token| token.kind == TokenKind::Register && token.symbol.is_none())
    }

    fn first_token(&self, operand: usize) -> Option<&Token> {
        self.tokens[self.operands.get(operand)?.clone()].first()
    }

    pub fn hide(&mut self, operands: Range<usize>) {
        for operand in &self.operands[operands] {
            hide(&mut self.tokens[operand.clone()], Detail::DefaultPredicate);
        }
    }
}
