//! Names the conditions of machine branches.

use crate::listing::{Listing, TokenKind, targets};

/// Of no target, or of several.
const BY_OPCODE: &ByOpcode = &[
    (&["G_BRCOND", "BR_IF"], "true", "false"),
    (&["BR_UNLESS"], "false", "true"),
    (&["BDNZ"], "repeat", "done"),
    (&["BEQ"], "eq", "ne"),
    (&["BNE"], "ne", "eq"),
    (&["BLTU"], "ltu", "geu"),
    (&["BGEU"], "geu", "ltu"),
    (&["BLT"], "lt", "ge"),
    (&["BGE"], "ge", "lt"),
];

/// Branches whose opcode starts so, with when they are taken and when they are not.
type ByOpcode = [(&'static [&'static str], &'static str, &'static str)];

#[derive(Clone, Copy)]
pub struct Condition {
    pub taken: &'static str,
    pub not_taken: &'static str,
}

impl Condition {
    /// For a branch that is known to be conditional, and no more.
    pub(super) const UNNAMED: Self = Self { taken: "taken", not_taken: "not taken" };

    pub(super) fn of(listing: &Listing, line: u32) -> Option<Self> {
        let opcode = listing.opcode(line)?;
        let mut operands = listing.tokens(line).iter().filter(|token| token.operand.is_some());
        let code = operands.find(|token| token.kind == TokenKind::Immediate);
        let code = code.and_then(|code| listing.text_of(code).parse().ok());
        let known = targets::all().find_map(|target| target.condition(opcode, code));
        known.or_else(|| Self::by_opcode(BY_OPCODE, opcode))
    }

    /// The table lists each condition next to its opposite, in the order of their codes.
    pub fn in_table(table: &[&'static str], code: usize) -> Option<Self> {
        Some(Self { taken: table.get(code)?, not_taken: table.get(code ^ 1)? })
    }

    pub fn by_opcode(table: &ByOpcode, opcode: &str) -> Option<Self> {
        let matches = |starts: &[&str]| starts.iter().any(|start| opcode.starts_with(start));
        let &(_, taken, not_taken) = table.iter().find(|(starts, ..)| matches(starts))?;
        Some(Self { taken, not_taken })
    }
}
