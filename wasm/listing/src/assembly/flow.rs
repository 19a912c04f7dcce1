//! What an assembly instruction does to the flow of control, judged by its mnemonic.

use crate::{Listing, TokenKind};

/// Control never passes these.
const BARRIERS: &[&str] = &[
    "b",
    "b.w",
    "b.n",
    "ba",
    "bctr",
    "br",
    "bra",
    "brk",
    "bx",
    "bxns",
    "dealloc_return",
    "eret",
    "j",
    "jg",
    "jmp",
    "jmpl",
    "jmpq",
    "jr",
    "jump",
    "jumpr",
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
    "tbb",
    "tbh",
    "trap",
    "ud2",
    "udf",
    "unimp",
];

/// These are barriers when they write the program counter. Predicated forms are spelled otherwise.
const ARM_MOVES: &[&str] = &["add", "ldr", "mov", "subs"];
const ARM_POPS: &[&str] = &["ldm", "ldmda", "ldmdb", "ldmia", "ldmib", "pop"];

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

pub struct Instruction<'a> {
    mnemonic: &'a str,
    /// All words and numbers, the mnemonic among them.
    words: Vec<&'a str>,
    names_a_block: bool,
}

impl<'a> Instruction<'a> {
    pub fn at(listing: &'a Listing, line: u32) -> Self {
        let tokens = listing.visible_tokens(line).filter(|token| token.kind != TokenKind::Plain);
        Self {
            mnemonic: listing.opcode(line).unwrap_or(""),
            names_a_block: tokens.clone().any(|token| token.kind == TokenKind::Block),
            words: tokens.map(|token| listing.text_of(token)).collect(),
        }
    }

    pub fn mnemonic(&self) -> &'a str {
        self.mnemonic
    }

    /// Whether a block that it names is one to go to, and not only an address to keep.
    pub fn branches(&self) -> bool {
        let takes_address =
            ["adr", "lea", "ldr", "mov"].iter().any(|it| self.mnemonic.starts_with(it));
        !takes_address && self.hardware_loop().is_none()
    }

    /// The digit of Hexagon's `loop0` and `sp1loop0`, which name the block that `endloop0` goes to.
    pub fn hardware_loop(&self) -> Option<char> {
        let is_set_up = self.mnemonic.ends_with("loop0") || self.mnemonic.ends_with("loop1");
        self.mnemonic.chars().next_back().filter(|_| is_set_up)
    }

    pub fn is_barrier(&self) -> bool {
        let operands = self.words.len().saturating_sub(1);
        match self.mnemonic {
            _ if self.words.contains(&"if") => false,
            // X86 jumps if greater, where SystemZ always does.
            "jg" => !self.names_a_block,
            // PowerPC returns, where AArch64 calls a register.
            "blr" => operands == 0,
            // Lanai branches, where X86 tests a bit.
            "bt" => operands == 1,
            ".inst" | ".inst.n" => matches!(self.words[1..], ["0xdefe" | "0xe7ffdefe"]),
            _ => {
                BARRIERS.contains(&self.mnemonic)
                    || self.words.contains(&"jump")
                    || self.writes_the_program_counter()
                    || self.never_returns()
            }
        }
    }

    /// Lanai calls by storing the return address, and then jumping.
    pub fn stores_return_address(&self) -> bool {
        self.words.starts_with(&["st", "%rca"])
    }

    /// Whether it may go to a block of this function without naming it.
    pub fn is_indirect_jump(&self) -> bool {
        let mut operands = self.words.iter().skip(1);
        let returns = operands.any(|it| matches!(*it, "lr" | "sp" | "ra" | "$ra" | "r31" | "%fp"));
        let mnemonic = self.mnemonic.trim_end_matches(".w");
        let jumps = matches!(
            mnemonic,
            "bctr" | "br" | "bt" | "bx" | "jmp" | "jmpl" | "jmpq" | "jr" | "jumpr" | "tbb" | "tbh"
        );
        let moves = !ARM_POPS.contains(&mnemonic) && self.writes_the_program_counter();
        (jumps || moves) && !self.names_a_block && (!returns || mnemonic.starts_with("tb"))
    }

    fn writes_the_program_counter(&self) -> bool {
        let mnemonic = self.mnemonic.trim_end_matches(".w");
        let (first, last) = (self.words.get(1), self.words.last());
        ARM_MOVES.contains(&mnemonic) && first == Some(&"pc")
            || ARM_POPS.contains(&mnemonic) && last == Some(&"pc")
            || matches!(mnemonic, "ld" | "mov" | "add") && last == Some(&"%pc")
    }

    fn never_returns(&self) -> bool {
        let callee = self.words.get(1).map_or("", |callee| callee.trim_start_matches('_'));
        matches!(self.mnemonic, "bl" | "blx" | "call" | "calll" | "callq" | "jal")
            && NEVER_RETURN.contains(&callee)
    }
}
