//! The row of each target, and the tables of features and processors.

use super::Placed;
use super::facts::{Facts, NamedSet};
use super::source::{Pool, Source, span};

pub fn table(generic_count: usize, targets: &[Placed]) -> String {
    let mut source = Source::new(
        "use crate::PhysReg as R;\n\
         use crate::storage::{Names, Span as S};\n\
         use crate::target::TargetRow;",
    );
    let most_features = targets.iter().map(|target| target.facts.features.len()).max();
    source.line(format!("\npub const GENERIC_OPCODES: S = {};", span(0, generic_count)));
    source.line(format!("pub const MOST_FEATURES: usize = {};", most_features.unwrap_or(0)));
    source.array("TARGETS", "TargetRow", &targets.iter().map(row).collect::<Vec<_>>());
    let mut implied = Pool::default();
    implications(&mut source, &mut implied, "FEATURE", targets, |facts| &facts.features);
    implications(&mut source, &mut implied, "PROCESSOR", targets, |facts| &facts.processors);
    source.array("IMPLIED", "u16", &implied.items);
    let (versions, features): (Vec<_>, Vec<_>) =
        targets.iter().flat_map(|target| &target.facts.versions).unzip();
    source.names("ARM_VERSIONS", &versions);
    source.names("ARM_VERSION_FEATURES", &features);
    source.0
}

fn implications(
    source: &mut Source,
    implied: &mut Pool,
    table: &str,
    targets: &[Placed],
    rows: fn(&Facts) -> &[NamedSet],
) {
    let rows = targets.iter().flat_map(|target| rows(target.facts));
    let (names, spans): (Vec<_>, Vec<_>) =
        rows.map(|row| (&row.name, implied.span(&row.members))).unzip();
    source.names(&format!("{table}_NAMES"), &names);
    source.array(&format!("{table}_IMPLIES"), "S", &spans);
}

fn row(target: &Placed) -> String {
    let Placed { facts, first, opcodes } = target;
    let fields = [
        ("opcodes", span(first.opcode, opcodes.len())),
        ("regs", span(first.reg, facts.registers.len())),
        ("classes", span(first.class, facts.classes.len())),
        ("sub_reg_indexes", span(first.sub_reg_index, facts.sub_reg_indexes.len())),
        ("masks", span(first.mask, facts.masks.len())),
        ("features", span(first.feature, facts.features.len())),
        ("processors", span(first.processor, facts.processors.len())),
        ("unit_count", facts.unit_count.to_string()),
        ("callee_saved", format!("&[{}]", target.regs(&facts.callee_saved).join(","))),
        ("operand_flags", format!("&{:?}", facts.operand_flags)),
        ("operand_bit_flags", format!("&{:?}", facts.operand_bit_flags)),
        ("memory_flags", format!("&{:?}", facts.memory_flags)),
    ];
    let fields = fields.map(|(name, value)| format!("    {name}: {value},\n"));
    format!("TargetRow {{\n{}}}", fields.concat())
}
