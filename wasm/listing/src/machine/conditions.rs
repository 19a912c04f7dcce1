//! Names the conditions of machine branches.

use crate::{Listing, TokenKind};

/// Each table lists a condition next to its opposite, in the order of their codes.
const ARM: &[&str] =
    &["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];
const X86: &[&str] =
    &["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];
const LANAI: &[&str] = &[
    "t", "f", "ugt", "ule", "ult", "uge", "ne", "eq", "vc", "vs", "pl", "mi", "ge", "lt", "gt",
    "le",
];

/// Branches whose opcode starts so, with when they are taken and when they are not.
const BY_OPCODE: &[(&[&str], &str, &str)] = &[
    (&["tCBZ", "CBZ", "TBZ"], "zero", "not zero"),
    (&["tCBNZ", "CBNZ", "TBNZ"], "not zero", "zero"),
    (&["J2_jumpt", "G_BRCOND", "BR_IF"], "true", "false"),
    (&["J2_jumpf", "BR_UNLESS"], "false", "true"),
    (&["t2LoopEnd", "t2LE", "MVE_LETP", "ENDLOOP", "BDNZ"], "repeat", "done"),
    (&["t2WhileLoopStart", "t2WLS", "MVE_WLSTP"], "skip", "enter"),
    (&["BEQ"], "eq", "ne"),
    (&["BNE"], "ne", "eq"),
    (&["BLTU"], "ltu", "geu"),
    (&["BGEU"], "geu", "ltu"),
    (&["BLT"], "lt", "ge"),
    (&["BGE"], "ge", "lt"),
];

#[derive(Clone, Copy)]
pub struct Condition {
    pub taken: &'static str,
    pub not_taken: &'static str,
}

impl Condition {
    /// For a branch that is known to be conditional, and no more.
    pub const UNNAMED: Self = Self { taken: "taken", not_taken: "not taken" };

    pub fn of(listing: &Listing, line: u32) -> Option<Self> {
        let opcode = listing.opcode(line)?;
        let table = match opcode {
            "Bcc" | "tBcc" | "t2Bcc" => ARM,
            "JCC_1" | "JCC_2" | "JCC_4" => X86,
            "BRCC" => LANAI,
            _ => return Self::in_opcode(opcode),
        };
        let mut operands = listing.tokens(line).iter().filter(|token| token.operand.is_some());
        let code = operands.find(|token| token.kind == TokenKind::Immediate)?;
        Self::in_table(table, listing.text_of(code).parse().ok()?)
    }

    fn in_table(table: &[&'static str], code: usize) -> Option<Self> {
        Some(Self { taken: table.get(code)?, not_taken: table.get(code ^ 1)? })
    }

    fn in_opcode(opcode: &str) -> Option<Self> {
        // Until LLVM 9, X86 had an opcode for each condition: `JNE_1`.
        let x86 = opcode.strip_prefix('J').and_then(|rest| rest.strip_suffix("_1"));
        if let Some(code) = x86.and_then(|it| X86.iter().position(|c| c.eq_ignore_ascii_case(it))) {
            return Self::in_table(X86, code);
        }
        let matches = |starts: &[&str]| starts.iter().any(|start| opcode.starts_with(start));
        let &(_, taken, not_taken) = BY_OPCODE.iter().find(|(starts, ..)| matches(starts))?;
        Some(Self { taken, not_taken })
    }
}
