//! The tables of registers, classes, sub-register indexes and masks.

use super::Placed;
use super::source::{Pool, Source, bits};

#[derive(Default)]
struct Pools {
    regs: Pool,
    indexes: Pool,
    units: Pool,
    classes: Pool,
    bytes: Pool,
}

pub fn table(targets: &[Placed]) -> String {
    let mut source = Source::new(
        "use crate::class::{ClassRow, class};\n\
         use crate::register::{RegRow, reg};\n\
         use crate::storage::{Names, Span as S};\n\
         use crate::sub_reg::{IndexRow, index};\n\
         use crate::{PhysReg as R, RegClass as C, RegUnit as U, SubRegIndex as I};",
    );
    let mut pools = Pools::default();
    registers(&mut source, &mut pools, targets);
    classes(&mut source, &mut pools, targets);
    sub_reg_indexes(&mut source, &mut pools, targets);
    masks(&mut source, &mut pools, targets);
    source.array("REG_LISTS", "R", &pools.regs.items);
    source.array("INDEX_LISTS", "I", &pools.indexes.items);
    source.array("UNIT_LISTS", "U", &pools.units.items);
    source.array("CLASS_LISTS", "C", &pools.classes.items);
    source.array("BYTES", "u8", &pools.bytes.items);
    source.0
}

fn registers(source: &mut Source, pools: &mut Pools, targets: &[Placed]) {
    let (mut names, mut rows) = (Vec::new(), Vec::new());
    for target in targets {
        let index = |number: &usize| format!("I({})", target.first.sub_reg_index + number - 1);
        for reg in &target.facts.registers {
            names.push(reg.name.to_lowercase());
            rows.push(format!(
                "reg([{},{},{},{},{}],{},{},{})",
                pools.regs.span(target.regs(&reg.subs)),
                pools.indexes.span(reg.sub_indexes.iter().map(index)),
                pools.regs.span(target.regs(&reg.supers)),
                pools.regs.span(target.regs(&reg.aliases)),
                pools.units.span(reg.units.iter().map(|unit| format!("U({unit})"))),
                reg.encoding,
                reg.dwarf.map_or(0, |number| number + 1),
                bits([reg.reserved, reg.constant, reg.allocatable]),
            ));
        }
    }
    source.names("REG_NAMES", &names);
    source.array("REGS_BY_NAME", "u16", &by_name(&names, targets, |target| target.first.reg));
    source.array("REGS", "RegRow", &rows);
}

fn classes(source: &mut Source, pools: &mut Pools, targets: &[Placed]) {
    let (mut llvm_names, mut rows) = (Vec::new(), Vec::new());
    for target in targets {
        let id = |number: &usize| format!("C({})", target.first.class + number);
        for class in &target.facts.classes {
            llvm_names.push(&class.name);
            rows.push(format!(
                "class([{},{},{}],{:#x},{},{})",
                pools.regs.span(target.regs(&class.members)),
                pools.bytes.span(bit_set(target, &class.members)),
                pools.classes.span(class.sub_classes.iter().map(id)),
                class.lane_mask,
                class.bits,
                class.allocatable,
            ));
        }
    }
    let names: Vec<_> = llvm_names.iter().map(|name| name.to_lowercase()).collect();
    source.names("CLASS_NAMES", &names);
    source.names("CLASS_LLVM_NAMES", &llvm_names);
    source.array("CLASSES_BY_NAME", "u16", &by_name(&names, targets, |target| target.first.class));
    source.array("CLASSES", "ClassRow", &rows);
}

fn sub_reg_indexes(source: &mut Source, pools: &mut Pools, targets: &[Placed]) {
    let (mut names, mut rows) = (Vec::new(), Vec::new());
    for index in targets.iter().flat_map(|target| &target.facts.sub_reg_indexes) {
        let composed = pools.bytes.span(&index.composed);
        names.push(index.name.clone());
        rows.push(format!(
            "index({:#x},{},{},{composed})",
            index.lane_mask, index.offset, index.bits
        ));
    }
    source.names("INDEX_NAMES", &names);
    let sorted = by_name(&names, targets, |target| target.first.sub_reg_index);
    source.array("INDEXES_BY_NAME", "u16", &sorted);
    source.array("INDEXES", "IndexRow", &rows);
}

fn masks(source: &mut Source, pools: &mut Pools, targets: &[Placed]) {
    let (mut names, mut rows) = (Vec::new(), Vec::new());
    for target in targets {
        for mask in &target.facts.masks {
            names.push(mask.name.to_lowercase());
            rows.push(pools.bytes.span(bit_set(target, &mask.members)));
        }
    }
    source.names("MASK_NAMES", &names);
    source.array("MASKS_BY_NAME", "u16", &by_name(&names, targets, |target| target.first.mask));
    source.array("MASKS", "S", &rows);
}

/// All ids, sorted by name within each target's range.
fn by_name(names: &[String], targets: &[Placed], first: fn(&Placed) -> usize) -> Vec<usize> {
    let mut ids: Vec<_> = (0..names.len()).collect();
    ids.sort_by_key(|&id| {
        (targets.iter().filter(|target| first(target) <= id).count(), &names[id])
    });
    ids
}

/// One bit for each `PhysReg`, up to the last member.
fn bit_set(target: &Placed, members: &[usize]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for bit in members.iter().map(|number| target.first.reg + number - 1) {
        bytes.resize(bytes.len().max(bit / 8 + 1), 0);
        bytes[bit / 8] |= 1 << (bit % 8);
    }
    bytes
}
