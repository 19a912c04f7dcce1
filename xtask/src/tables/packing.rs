//! Turns LLVM's facts, with its own numbers, into the tables that passlens loads.

use passlens_isa::tables::{ClassRow, IndexRow, RegRow, Shape, Span, Tables};
use passlens_isa::{OpcodeFlags, OperandInfo, PhysReg, RegClass, RegUnit, SubRegIndex, Target};

use super::facts::{Facts, NamedSet};
use super::pool::Pool;

/// LLVM's offset and size of a part that is not contiguous.
const UNKNOWN: u16 = u16::MAX;

struct Packer<'a> {
    target: Target,
    facts: &'a Facts,
    tables: Tables,
    regs: Pool<PhysReg>,
    numbers: Pool<u16>,
    bytes: Pool<u8>,
}

/// Targets differ in the class of a few pointer operands, and one that renames no register marks
/// every opcode as constrained. Both are left out.
pub fn generic(target: Target, facts: &Facts) -> Tables {
    let mut packer = Packer::new(target, facts);
    packer.opcodes(true);
    let constraints = OpcodeFlags::EXTRA_DEF_CONSTRAINTS | OpcodeFlags::EXTRA_SOURCE_CONSTRAINTS;
    packer.tables.shapes.iter_mut().for_each(|shape| shape.flags &= !constraints.bits());
    packer.tables
}

pub fn of(target: Target, facts: &Facts) -> Tables {
    let mut packer = Packer::new(target, facts);
    packer.opcodes(false);
    packer.registers();
    packer.classes();
    packer.sub_reg_indexes();
    let names = |sets: &[NamedSet]| sets.iter().map(|set| &set.name).collect();
    Tables {
        mask_names: facts.masks.iter().map(|mask| mask.name.to_lowercase()).collect(),
        masks: facts.masks.iter().map(|mask| packer.bit_set(&mask.members)).collect(),
        unit_count: facts.unit_count,
        callee_saved: facts
            .callee_saved
            .iter()
            .map(|number| PhysReg::of(target, number - 1))
            .collect(),
        feature_names: names(&facts.features),
        features: packer.implications(&facts.features),
        processor_names: names(&facts.processors),
        processors: packer.implications(&facts.processors),
        versions: facts.versions.clone().into_iter().collect(),
        operand_flags: facts.operand_flags.clone(),
        operand_bit_flags: facts.operand_bit_flags.clone(),
        memory_flags: facts.memory_flags.clone(),
        reg_lists: packer.regs.items,
        numbers: packer.numbers.items,
        bytes: packer.bytes.items,
        ..packer.tables
    }
}

impl<'a> Packer<'a> {
    fn new(target: Target, facts: &'a Facts) -> Self {
        let (tables, regs, numbers, bytes) = Default::default();
        Self { target, facts, tables, regs, numbers, bytes }
    }

    fn reg_list(&mut self, numbers: &[u16]) -> Span {
        self.regs.span(numbers.iter().map(|number| PhysReg::of(self.target, number - 1)))
    }

    /// One bit for each register, up to the last member.
    fn bit_set(&mut self, members: &[u16]) -> Span {
        let mut bytes = Vec::new();
        for bit in members.iter().map(|number| usize::from(number - 1)) {
            bytes.resize(bytes.len().max(bit / 8 + 1), 0);
            bytes[bit / 8] |= 1 << (bit % 8);
        }
        self.bytes.span(bytes)
    }

    fn implications(&mut self, sets: &[NamedSet]) -> Vec<Span> {
        sets.iter().map(|set| self.numbers.span(set.members.iter().copied())).collect()
    }

    fn opcodes(&mut self, generic: bool) {
        let opcodes = self.facts.sorted_opcodes(generic);
        let (mut shapes, mut operands, mut mnemonics) = <(Pool<_>, Pool<_>, Pool<_>)>::default();
        for opcode in &opcodes {
            let infos = opcode.operands.iter().map(|it| {
                let class = it.class.filter(|_| !generic).map(|it| RegClass::of(self.target, it));
                let flags =
                    [it.predicate, it.optional_def, it.early_clobber, it.by_mode && !generic];
                OperandInfo::new(class, it.kind, flags, it.tied_to)
            });
            let shape = Shape {
                flags: opcode.flags,
                ts_flags: opcode.ts_flags,
                size: opcode.size,
                def_count: opcode.def_count,
                operands: operands.span(infos),
                uses: self.reg_list(&opcode.implicit_uses),
                defs: self.reg_list(&opcode.implicit_defs),
            };
            self.tables.shape_of.push(shapes.index(shape));
        }
        if !generic && opcodes.iter().any(|opcode| !opcode.mnemonic.is_empty()) {
            self.tables.mnemonic_of =
                opcodes.iter().map(|it| mnemonics.index(&it.mnemonic)).collect();
        }
        self.tables.opcode_names = opcodes.iter().map(|opcode| &opcode.name).collect();
        self.tables.mnemonics = mnemonics.items.into_iter().collect();
        (self.tables.shapes, self.tables.operand_lists) = (shapes.items, operands.items);
    }

    fn registers(&mut self) {
        let (target, registers) = (self.target, &self.facts.registers);
        let (mut indexes, mut units) = (Pool::default(), Pool::default());
        for reg in registers {
            let sub_indexes = reg.sub_indexes.iter().map(|it| SubRegIndex::of(target, it - 1));
            let row = RegRow {
                subs: self.reg_list(&reg.subs),
                sub_indexes: indexes.span(sub_indexes),
                supers: self.reg_list(&reg.supers),
                aliases: self.reg_list(&reg.aliases),
                units: units.span(reg.units.iter().copied().map(RegUnit)),
                dwarf: reg.dwarf,
                encoding: reg.encoding,
                is_reserved: reg.reserved,
                is_constant: reg.constant,
                is_allocatable: reg.allocatable,
            };
            self.tables.regs.push(row);
        }
        self.tables.reg_names = registers.iter().map(|reg| reg.name.to_lowercase()).collect();
        (self.tables.index_lists, self.tables.unit_lists) = (indexes.items, units.items);
    }

    fn classes(&mut self) {
        let (target, classes, mut lists) = (self.target, &self.facts.classes, Pool::default());
        for class in classes {
            let row = ClassRow {
                members: self.reg_list(&class.members),
                member_bits: self.bit_set(&class.members),
                sub_classes: lists
                    .span(class.sub_classes.iter().map(|&it| RegClass::of(target, it))),
                lane_mask: class.lane_mask,
                bits: class.bits,
                is_allocatable: class.allocatable,
            };
            self.tables.classes.push(row);
        }
        self.tables.class_names = classes.iter().map(|class| class.name.to_lowercase()).collect();
        self.tables.class_llvm_names = classes.iter().map(|class| &class.name).collect();
        self.tables.class_lists = lists.items;
    }

    fn sub_reg_indexes(&mut self) {
        let indexes = &self.facts.sub_reg_indexes;
        let known = |number: u16| Some(number).filter(|&it| it != UNKNOWN);
        for index in indexes {
            self.tables.indexes.push(IndexRow {
                lane_mask: index.lane_mask,
                offset: known(index.offset),
                bits: known(index.bits),
                composed: self.numbers.span(index.composed.iter().copied()),
            });
        }
        self.tables.index_names = indexes.iter().map(|index| &index.name).collect();
    }
}
