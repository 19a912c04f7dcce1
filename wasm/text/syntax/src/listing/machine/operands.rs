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
    if opcode.starts_with("DBG_") {
        return;
    }
    let mut operands = MachineOperands { source, tokens, operands };
    // The later targets go by the text alone.
    targets::all().rev().any(|target| target.hide_defaults(opcode, &mut operands));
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

    /// Hides the operands that are spelled as one of these. True if there are any.
    pub fn hide_spelled(&mut self, spellings: &[&str]) -> bool {
        let mut has_any = false;
        for operand in self.operands {
            let tokens = &mut self.tokens[operand.clone()];
            if let [first, .., last] = tokens
                && spellings.contains(&&self.source[first.start as usize..last.end as usize])
            {
                hide(tokens, Detail::DefaultPredicate);
                has_any = true;
            }
        }
        has_any
    }

    /// Hides `nofpexcept`, which all arithmetic has but under strict floating point.
    pub fn hide_exception_flag(&mut self) {
        let flags = self.tokens.iter_mut().take_while(|token| token.kind != TokenKind::Opcode);
        for flag in flags.filter(|token| token.text(self.source) == "nofpexcept") {
            flag.detail = Some(Detail::DefaultPredicate);
        }
    }

    pub fn hide(&mut self, operands: Range<usize>) {
        for operand in &self.operands[operands] {
            hide(&mut self.tokens[operand.clone()], Detail::DefaultPredicate);
        }
    }
}
