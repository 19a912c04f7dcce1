//! Hides the operands which say that an instruction is not predicated, and sets no flags.

use std::ops::Range;

use passlens_target::{Opcode, OperandKind, Target, arm};

use crate::token::hide;
use crate::{Detail, Token, TokenKind};

const ARM_ALWAYS: &str = "14";

struct Instruction<'a> {
    source: &'a str,
    tokens: &'a mut [Token],
    operands: &'a [Range<usize>],
}

pub fn hide_defaults(source: &str, name: &str, tokens: &mut [Token], operands: &[Range<usize>]) {
    let mut instruction = Instruction { source, tokens, operands };
    if let Some(opcode) = Target::Arm.opcode(name) {
        instruction.hide_always(opcode);
        instruction.hide_unpredicated_lanes(opcode);
    } else if let Some(opcode) = Target::Lanai.opcode(name) {
        let position = opcode.operands().iter().position(|operand| operand.is_predicate());
        if let Some(position) = position.filter(|&it| instruction.word(it) == "0") {
            instruction.hide(position..position + 1);
        }
    }
}

impl Instruction<'_> {
    /// `14, $noreg`, and the `$noreg` that an instruction has in place of `def $cpsr`.
    fn hide_always(&mut self, opcode: Opcode) {
        let declared = opcode.operands();
        let Some(usual) = declared.iter().position(|operand| operand.is_predicate()) else {
            return;
        };
        // An older release may have given the opcode one operand fewer.
        let is_always = |&it: &usize| self.word(it) == ARM_ALWAYS && self.is_no_register(it + 1);
        let found = [usual, usual.saturating_sub(1)].into_iter().find(is_always);
        if let Some(position) = found {
            self.hide(position..position + 2);
        }
        let flags = declared.iter().position(|operand| operand.is_optional_def());
        if let Some(flags) = flags.filter(|&it| it > usual && self.is_no_register(it)) {
            self.hide(flags..flags + 1);
        }
    }

    /// MVE's `0, $noreg, $noreg`, with the undefined source of the inactive lanes.
    fn hide_unpredicated_lanes(&mut self, opcode: Opcode) {
        let Some(start) = arm::vpred_operand(opcode).filter(|&it| self.word(it) == "0") else {
            return;
        };
        let mut end = start + 1;
        while self.is_no_register(end) {
            end += 1;
        }
        let has_inactive_lanes = opcode.operands()[start].kind() == OperandKind::VpredR;
        self.hide(start..end + usize::from(has_inactive_lanes && self.word(end) == "undef"));
    }

    /// An operand's first word.
    fn word(&self, operand: usize) -> &str {
        self.first_token(operand).map_or("", |token| token.text(self.source))
    }

    fn is_no_register(&self, operand: usize) -> bool {
        self.first_token(operand)
            .is_some_and(|token| token.kind == TokenKind::Register && token.symbol.is_none())
    }

    fn first_token(&self, operand: usize) -> Option<&Token> {
        self.tokens[self.operands.get(operand)?.clone()].first()
    }

    fn hide(&mut self, operands: Range<usize>) {
        for operand in &self.operands[operands] {
            hide(&mut self.tokens[operand.clone()], Detail::DefaultPredicate);
        }
    }
}
