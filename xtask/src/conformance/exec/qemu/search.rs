//! Finds instructions of every opcode, by showing LLVM's disassembler changed copies of known ones.

use std::collections::BTreeMap;

use anyhow::Result;
use fastrand::Rng;
use passlens_isa::Opcode;

use super::assembler::{Assembler, Instruction};
use super::machine::Machine;

const FIRST_WORDS: usize = 40_000;
const CHANGED_FIELDS: usize = 48;

/// Up to `count` instructions of each opcode, as the assembler encodes them.
pub fn instructions(assembler: &Assembler, count: usize) -> Result<Vec<Instruction>> {
    let (machine, random) = (assembler.machine, &mut Rng::with_seed(1));
    let mut found = BTreeMap::<Opcode, Vec<Instruction>>::new();
    let mut words: Vec<u32> = (0..FIRST_WORDS).map(|_| random.u32(..)).collect();
    while !words.is_empty() {
        random.shuffle(&mut words);
        let codes: Vec<_> = words.drain(..).map(|word| code_of(machine, word)).collect();
        for instruction in assembler.disassemble(&codes)? {
            if !found.contains_key(&instruction.opcode) {
                words.extend(neighbours(&instruction.code, random));
            }
            found.entry(instruction.opcode).or_default().push(instruction);
        }
    }
    // The assembler refuses what the architecture calls unpredictable, so more are offered.
    let mut lines = vec![];
    for candidates in found.values_mut() {
        random.shuffle(candidates);
        let usable = candidates.iter().filter(|it| is_usable(machine, it));
        lines.extend(usable.take(count * 6).map(|it| it.text.clone()));
    }
    let codes: Vec<_> = assembler.assemble(&lines)?.into_iter().map(|it| it.code).collect();
    let mut accepted = assembler.disassemble(&codes)?;
    accepted.retain(|it| is_usable(machine, it));
    accepted.sort_by_key(|it| it.opcode);
    let of_opcodes = accepted.chunk_by(|a, b| a.opcode == b.opcode);
    Ok(of_opcodes.flat_map(|all| all.iter().take(count).cloned()).collect())
}

fn code_of(machine: &Machine, word: u32) -> Vec<u8> {
    match machine.target {
        // These bits end a packet.
        passlens_targets::hexagon::TARGET => (word | 0xc000).to_le_bytes().into(),
        _ if machine.is_thumb() && (word as u16) < 0xe800 => word.to_le_bytes()[..2].into(),
        _ => word.to_le_bytes().into(),
    }
}

fn neighbours(code: &[u8], random: &mut Rng) -> Vec<u32> {
    let word = code.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    let mut field = || random.u32(..32) << random.u32(..28);
    let changes = (0..CHANGED_FIELDS).map(|_| field() ^ field());
    (0..32).map(|bit| 1 << bit).chain(changes).map(|change| word ^ change).collect()
}

/// Whether it can run alone, between the driver's two halves.
fn is_usable(machine: &Machine, instruction: &Instruction) -> bool {
    let (opcode, name, text) = (instruction.opcode, instruction.opcode.name(), &instruction.text);
    let leaves = opcode.is_branch() || opcode.is_call() || opcode.is_return();
    let stops = ["wf", "udf", "bkpt", "trap"].iter().any(|start| text.starts_with(start));
    let depends_on_its_place = ["pci", "ADR", "gp"].iter().any(|end| name.ends_with(end));
    let opens_block =
        ["t2IT", "MVE_VPT", "MVE_VPST", "MVE_DLSTP"].iter().any(|start| name.starts_with(start));
    // On AArch64: literals, exclusive stores without their loads, and what signs a pointer.
    let needs_more = machine.is_aarch64()
        && (name.starts_with("LDR") && name.ends_with('l')
            || ["ADRP", "STX", "STLX", "HINT", "PAC", "AUT", "XPAC", "BRK", "HLT"]
                .iter()
                .any(|it| name.starts_with(it)));
    let offset =
        text.rsplit_once('#').and_then(|it| it.1.trim_end_matches(']').parse::<i32>().ok());
    let is_ordered = name.starts_with("LDAPUR") || name.starts_with("STLUR");
    let is_misaligned = is_ordered && offset.is_some_and(|it| it % 8 != 0);
    let is_reserved =
        machine.reserved.split(' ').any(|it| instruction.mentions(machine.target, it));
    // A compiler writes neither the rotation `#4, #2` nor the offset `#-0`.
    let is_odd = instruction.has_rotated_immediate() && text.matches('#').count() > 1
        || text.contains("#-0")
        || instruction.is_unpredictable();
    !(leaves
        || stops
        || depends_on_its_place
        || opens_block
        || is_reserved
        || is_odd
        || needs_more
        || is_misaligned)
}
