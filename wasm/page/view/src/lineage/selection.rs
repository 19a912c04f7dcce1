//! Infers the IR instruction that each machine instruction was selected for.

use passlens_syntax::listing::{Listing, Role, SourceLocation, TokenKind};
use rustc_hash::FxHashMap;

use crate::sides::Sides;

/// Selection keeps roughly to the IR's order. In a long block, only so many on each side are tried.
const REACH: usize = 64;

const SAME_ADDRESS_OR_GLOBAL: u32 = 10;
const SAME_LOCATION: u32 = 8;
const SAME_OPERATION: u32 = 6;
const SAME_CONSTANT: u32 = 2;
const UNCLAIMED: u32 = 1;

/// IR opcodes, and what the names of the machine opcodes for them have in common.
const OPERATIONS: &[(&[&str], &[&str])] = &[
    (&["load"], &["ld", "load"]),
    (&["store"], &["str", "stm", "stp", "vst", "store", "sw_"]),
    (&["add", "fadd", "getelementptr"], &["add", "lea", "inc", "mla"]),
    (&["sub", "fsub", "fneg"], &["sub", "rsb", "neg", "dec"]),
    (&["mul", "fmul"], &["mul", "mpy"]),
    (&["sdiv", "udiv", "fdiv", "srem", "urem"], &["div", "rem"]),
    (&["and"], &["and", "bic"]),
    (&["xor"], &["xor", "eor", "mvn"]),
    (&["or"], &["orr", "_or", "or_"]),
    (&["shl"], &["shl", "lsl", "asl", "sll"]),
    (&["lshr", "ashr"], &["shr", "lsr", "asr", "sar", "srl", "sra"]),
    (&["icmp", "fcmp"], &["cmp", "tst", "test", "sfsub"]),
    (&["select"], &["sel", "movcc", "cmov", "mux"]),
    (&["zext", "sext"], &["xt", "movl", "movz", "movsx"]),
    (&["sitofp", "uitofp", "fptosi", "fptoui", "fpext", "fptrunc"], &["cvt", "conv"]),
    (&["phi"], &["phi"]),
    (&["ret"], &["ret"]),
];

/// What an instruction of either language gives away.
struct Clues<'a> {
    line: u32,
    /// In lower case.
    opcode: String,
    /// Globals, and the values that are used as addresses, without their sigils.
    names: Vec<&'a str>,
    constants: Vec<&'a str>,
    location: Option<SourceLocation<'a>>,
    metadata: Option<&'a str>,
    branches: bool,
}

impl<'a> Clues<'a> {
    fn of(listing: &'a Listing, line: u32) -> Self {
        let opcode = listing.opcode(line).unwrap_or("").to_ascii_lowercase();
        let takes_address =
            matches!(opcode.as_str(), "load" | "store" | "call" | "atomicrmw" | "cmpxchg");
        let tokens = listing.tokens(line).iter().take(REACH);
        let names = tokens.clone().filter_map(|token| match (token.kind, listing.text_of(token)) {
            (TokenKind::Global, text) => text.strip_prefix("%ir.").or(text.strip_prefix('@')),
            (TokenKind::Value, text) if takes_address && token.role == Some(Role::Use) => {
                text.get(1..)
            }
            _ => None,
        });
        let constants =
            tokens.clone().filter(|it| it.kind == TokenKind::Immediate && it.is_visible());
        Self {
            line,
            names: names.collect(),
            constants: constants.map(|token| listing.text_of(token)).collect(),
            location: listing.source_location(line),
            metadata: listing.debug_location(line),
            branches: opcode != "phi" && tokens.clone().any(|token| token.kind == TokenKind::Block),
            opcode,
        }
    }

    /// `self` is of IR. An intrinsic's name holds its operation: `llvm.arm.neon.vld3.v16i8`.
    fn is_done_by(&self, machine: &Self) -> bool {
        let family = OPERATIONS.iter().find(|(opcodes, _)| opcodes.contains(&self.opcode.as_str()));
        let intrinsic = self
            .names
            .iter()
            .filter_map(|name| name.strip_prefix("llvm."))
            .flat_map(|it| it.split('.'));
        let is_type = |part: &str| {
            part.trim_start_matches(['v', 'i', 'f', 'p']).starts_with(|c: char| c.is_ascii_digit())
        };
        let operations = intrinsic
            .filter(|part| part.len() > 2 && !is_type(part) && !matches!(*part, "arm" | "mve"));
        let mut parts =
            family.into_iter().flat_map(|(_, parts)| parts.iter().copied()).chain(operations);
        self.branches && machine.branches || parts.any(|part| machine.opcode.contains(part))
    }

    fn score(&self, machine: &Self) -> u32 {
        let points = |holds: bool, points| if holds { points } else { 0 };
        let share = |a: &[&str], b: &[&str]| a.iter().any(|it| b.contains(it));
        let has_same_location = match (self.location, machine.location) {
            (Some(own), Some(other)) => own == other,
            _ => self.metadata.is_some() && self.metadata == machine.metadata,
        };
        points(share(&self.names, &machine.names), SAME_ADDRESS_OR_GLOBAL)
            + points(has_same_location, SAME_LOCATION)
            + points(self.is_done_by(machine), SAME_OPERATION)
            + points(share(&self.constants, &machine.constants), SAME_CONSTANT)
    }
}

pub fn infer(listings: Sides<&Listing>) -> Vec<Sides<u32>> {
    let Sides { before: ir, after: machine } = listings;
    let by_name: FxHashMap<_, _> =
        (0..).zip(&ir.blocks).map(|(index, it)| (it.ir_block.as_deref(), index)).collect();
    let mut selected_for = vec![vec![]; ir.blocks.len()];
    for (index, block) in (0..).zip(&machine.blocks) {
        if let Some(&origin) = by_name.get(&block.ir_block.as_deref()) {
            selected_for[origin as usize].extend(machine.instructions(index));
        }
    }
    let mut sources = vec![None; machine.lines.len()];
    for (block, lines) in (0..).zip(&selected_for) {
        let candidates: Vec<_> = ir.instructions(block).map(|line| Clues::of(ir, line)).collect();
        let mut is_claimed = vec![false; candidates.len()];
        for (position, &line) in lines.iter().enumerate() {
            let centre = (position as u64 * candidates.len() as u64 / lines.len() as u64) as usize;
            if let Some(best) =
                best_candidate(&Clues::of(machine, line), &candidates, &is_claimed, centre)
            {
                is_claimed[best] = true;
                sources[line as usize] = Some(candidates[best].line);
            }
        }
    }
    inherit_from_users(machine, &mut sources);
    (0..).zip(sources).filter_map(|(after, before)| Some(Sides::new(before?, after))).collect()
}

/// Of equals, the first that no earlier machine instruction has claimed.
fn best_candidate(
    machine: &Clues,
    candidates: &[Clues],
    is_claimed: &[bool],
    centre: usize,
) -> Option<usize> {
    let nearby = centre.saturating_sub(REACH)..candidates.len().min(centre + REACH);
    let scored = nearby.rev().map(|index| (index, candidates[index].score(machine)));
    let likely = scored.filter(|&(_, score)| score >= SAME_OPERATION);
    likely
        .max_by_key(|&(index, score)| score + if is_claimed[index] { 0 } else { UNCLAIMED })
        .map(|it| it.0)
}

/// Constants, copies and REG_SEQUENCEs are there for the instruction that uses them.
fn inherit_from_users(machine: &Listing, sources: &mut [Option<u32>]) {
    let mut used_for = vec![None; machine.symbols.len()];
    for line in machine.line_numbers().rev() {
        let source = &mut sources[line as usize];
        let copies_an_input = machine.opcode(line) == Some("COPY")
            && machine
                .symbols_of(line, Role::Use)
                .all(|it| machine.symbols[it].kind == TokenKind::Register);
        if source.is_none() && !copies_an_input {
            *source =
                machine.symbols_of(line, Role::Def).find_map(|it| used_for[it.as_u32() as usize]);
        }
        for symbol in machine.symbols_of(line, Role::Use).filter(|_| source.is_some()) {
            used_for[symbol.as_u32() as usize] = *source;
        }
    }
}
