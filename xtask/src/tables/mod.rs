//! Generates `wasm/target/src/generated` from the installed LLVM.
//!
//! All targets share each table, so that an id is one index and needs no target beside it.

mod constants;
mod facts;
mod intrinsics;
mod opcodes;
mod registers;
mod source;
mod targets;

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use facts::Facts;

/// One target's facts, and where its rows start in each shared table.
struct Placed<'a> {
    facts: &'a Facts,
    /// Its own opcodes, sorted by name.
    opcodes: Vec<&'a facts::Opcode>,
    first: Starts,
}

#[derive(Clone, Copy, Default)]
struct Starts {
    opcode: usize,
    reg: usize,
    class: usize,
    sub_reg_index: usize,
    mask: usize,
    feature: usize,
    processor: usize,
}

impl Placed<'_> {
    fn regs(&self, numbers: &[usize]) -> Vec<String> {
        numbers.iter().map(|number| format!("R({})", self.first.reg + number - 1)).collect()
    }
}

pub fn run(check: bool) -> Result<()> {
    let facts = facts::gather()?;
    // Generic opcodes differ between targets only in the class of a few pointer operands.
    let generic = sorted_opcodes(&facts[0], true);
    let targets = place(&facts, generic.len());
    let mut files = vec![
        ("opcodes", opcodes::table(&generic, &targets)),
        ("registers", registers::table(&targets)),
        ("targets", targets::table(generic.len(), &targets)),
        ("generic", constants::generic(&generic)),
    ];
    files.extend(targets.iter().map(|target| (target.facts.module, constants::of(target))));
    for (name, text) in files {
        update(&format!("wasm/target/src/generated/{name}.rs"), &text, check)?;
    }
    update("wasm/ir/src/generated/intrinsics.txt", &intrinsics::table()?, check)
}

fn update(name: &str, text: &str, check: bool) -> Result<()> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name);
    if fs::read_to_string(&path).ok().as_deref() != Some(text) {
        ensure!(!check, "{name} is stale: run `cargo run -p xtask -- tables`");
        fs::write(path, text)?;
    }
    Ok(())
}

fn sorted_opcodes(facts: &Facts, generic: bool) -> Vec<&facts::Opcode> {
    let mut opcodes: Vec<_> = facts.opcodes.iter().filter(|op| op.generic == generic).collect();
    opcodes.sort_by_key(|opcode| &opcode.name);
    opcodes
}

fn place(all: &[Facts], generic_count: usize) -> Vec<Placed<'_>> {
    let mut next = Starts { opcode: generic_count, ..Starts::default() };
    let mut targets = Vec::new();
    for facts in all {
        let target = Placed { facts, opcodes: sorted_opcodes(facts, false), first: next };
        next.opcode += target.opcodes.len();
        next.reg += facts.registers.len();
        next.class += facts.classes.len();
        next.sub_reg_index += facts.sub_reg_indexes.len();
        next.mask += facts.masks.len();
        next.feature += facts.features.len();
        next.processor += facts.processors.len();
        targets.push(target);
    }
    targets
}
