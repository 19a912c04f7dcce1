//! The table of opcodes. Those that differ only in name share one shape.

use super::source::{Pool, Source, bits};
use super::{Placed, facts};

pub fn table(generic: &[&facts::Opcode], targets: &[Placed]) -> String {
    let generic = generic.iter().map(|opcode| (*opcode, &targets[0]));
    let own = targets.iter().flat_map(|target| target.opcodes.iter().map(move |op| (*op, target)));
    let (mut shapes, mut operands, mut regs) = (Pool::default(), Pool::default(), Pool::default());
    let (mut names, mut shape_of) = (Vec::new(), Vec::new());
    let (mut mnemonics, mut mnemonic_of) = (Pool::default(), Vec::new());
    for (opcode, target) in generic.chain(own) {
        let shape = format!(
            "shape({:#x},{:#x},{},{},{},{},{})",
            opcode.flags,
            opcode.ts_flags,
            opcode.size,
            opcode.def_count,
            operands.span(opcode.operands.iter().map(|info| operand(info, opcode, target))),
            regs.span(target.regs(&opcode.implicit_uses)),
            regs.span(target.regs(&opcode.implicit_defs)),
        );
        names.push(&opcode.name);
        mnemonic_of.push(mnemonics.start_of(vec![opcode.mnemonic.clone()]));
        shape_of.push(shapes.start_of(vec![shape]));
    }
    let mut source = Source::new(
        "use crate::PhysReg as R;\n\
         use crate::opcode::{Shape, shape};\n\
         use crate::operand::OperandInfo as O;\n\
         use crate::storage::{Names, Span as S};",
    );
    source.names("NAMES", &names);
    source.names("MNEMONICS", &mnemonics.items);
    source.array("MNEMONIC_OF", "u16", &mnemonic_of);
    source.array("SHAPE_OF", "u16", &shape_of);
    source.array("SHAPES", "Shape", &shapes.items);
    source.array("OPERANDS", "O", &operands.items);
    source.array("REGS", "R", &regs.items);
    source.0
}

/// The class and the tie are stored plus one, so that 0 is none.
fn operand(info: &facts::Operand, opcode: &facts::Opcode, target: &Placed) -> String {
    let class = info.class.filter(|_| !opcode.generic);
    format!(
        "O::new({},{},{},{})",
        class.map_or(0, |class| target.first.class + class + 1),
        info.kind,
        bits([info.predicate, info.optional_def, info.early_clobber]),
        info.tied_to.map_or(0, |index| index + 1),
    )
}
