//! What an assembly instruction does to the flow of control, judged by its mnemonic.

use crate::listing::{Listing, TokenKind, targets};

/// Control never passes these, on the targets that are not in the registry.
const BARRIERS: &[&str] = &[
    "b",
    "ba",
    "bctr",
    "br",
    "bra",
    "bra.uni",
    "brk",
    "eret",
    "j",
    "jmp",
    "jmpl",
    "jmpq",
    "jr",
    "ret",
    "retaa",
    "retab",
    "retl",
    "retq",
    "rts",
    "s_branch",
    "s_endpgm",
    "s_setpc_b64",
    "tail",
    "trap",
    "ud2",
    "udf",
    "unimp",
];

/// Nothing in the text says that a call does not return, but these are known not to.
const NEVER_RETURN: &[&str] = &[
    "abort",
    "assert_fail",
    "cxa_end_cleanup",
    "cxa_rethrow",
    "cxa_throw",
    "exit",
    "longjmp",
    "stack_chk_fail",
    "Unwind_Resume",
    "Unwind_SjLj_Resume",
    "ZSt9terminatev",
];

pub struct AssemblyLine<'a> {
    pub mnemonic: &'a str,
    /// All words and numbers, the mnemonic among them.
    pub words: Vec<&'a str>,
    names_a_block: bool,
    /// A predicate stands before it, as in `@%p1 bra`.
    is_guarded: bool,
}

impl<'a> AssemblyLine<'a> {
    pub fn at(listing: &'a Listing, line: u32) -> Self {
        let tokens = listing.visible_tokens(line).filter(|token| token.kind != TokenKind::Plain);
        Self {
            mnemonic: listing.opcode(line).unwrap_or(""),
            names_a_block: tokens.clone().any(|token| token.kind == TokenKind::Block),
            is_guarded: listing.line_text(line).trim_start().starts_with('@'),
            words: tokens.map(|token| listing.text_of(token)).collect(),
        }
    }

    /// Whether a block that it names is one to go to, and not only an address to keep.
    pub fn branches(&self) -> bool {
        let takes_address =
            ["adr", "lea", "ldr", "mov"].iter().any(|it| self.mnemonic.starts_with(it));
        !takes_address && self.hardware_loop().is_none()
    }

    pub fn hardware_loop(&self) -> Option<char> {
        targets::all().find_map(|target| target.hardware_loop(self))
    }

    pub fn is_barrier(&self) -> bool {
        let known = targets::all().find_map(|target| target.is_barrier(self));
        known.unwrap_or_else(|| match self.mnemonic {
            _ if self.is_guarded => false,
            // X86 jumps if greater, where SystemZ always does.
            "jg" => !self.names_a_block,
            // PowerPC returns, where AArch64 calls a register.
            "blr" => self.words.len() <= 1,
            _ => BARRIERS.contains(&self.mnemonic) || self.never_returns(),
        })
    }

    pub fn stores_return_address(&self) -> bool {
        targets::all().any(|target| target.stores_return_address(self))
    }

    /// Whether it may go to a block of this function without naming it.
    pub fn is_indirect_jump(&self) -> bool {
        let jumps = matches!(self.mnemonic, "bctr" | "br" | "jmp" | "jmpl" | "jmpq" | "jr")
            && !self.mentions(&["lr", "sp", "ra", "$ra", "r31", "%fp"]);
        !self.names_a_block && (jumps || targets::all().any(|it| it.jumps_indirectly(self)))
    }

    /// Whether an operand is one of these.
    pub fn mentions(&self, registers: &[&str]) -> bool {
        self.words.iter().skip(1).any(|word| registers.contains(word))
    }

    fn never_returns(&self) -> bool {
        let callee = self.words.get(1).map_or("", |callee| callee.trim_start_matches('_'));
        matches!(self.mnemonic, "bl" | "blx" | "call" | "calll" | "callq" | "jal")
            && NEVER_RETURN.contains(&callee)
    }
}
