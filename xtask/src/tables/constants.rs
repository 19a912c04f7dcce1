//! A constant for each opcode, register, class and index, spelled as in LLVM.

use super::source::Source;
use super::{Placed, facts};

pub fn generic(opcodes: &[&facts::Opcode]) -> String {
    let mut source = Source::new("//! Opcodes that all targets have.");
    module(&mut source, "op", "Opcode", 0, opcodes.iter().map(|opcode| &opcode.name));
    source.0
}

pub fn of(Placed { facts, opcodes, first }: &Placed) -> String {
    let mut source = Source::new(&format!("//! The names of `{}`.", facts.module));
    module(&mut source, "op", "Opcode", first.opcode, opcodes.iter().map(|op| &op.name));
    module(&mut source, "reg", "PhysReg", first.reg, facts.registers.iter().map(|reg| &reg.name));
    let classes = facts.classes.iter().map(|class| &class.name);
    module(&mut source, "class", "RegClass", first.class, classes);
    let indexes = facts.sub_reg_indexes.iter().map(|index| &index.name);
    module(&mut source, "sub", "SubRegIndex", first.sub_reg_index, indexes);
    source.0
}

fn module<'a>(
    source: &mut Source,
    module: &str,
    id_type: &str,
    first: usize,
    names: impl Iterator<Item = &'a String>,
) {
    source.line(format!("\npub mod {module} {{\nuse crate::{id_type};"));
    for (id, name) in (first..).zip(names) {
        source.line(format!("pub const {name}: {id_type} = {id_type}({id});"));
    }
    source.line("}");
}
