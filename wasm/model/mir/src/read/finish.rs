//! What can only be decided once a whole function, or the whole file, has been read.

use crate::dialect::opcodes::{Filler, Replaced};
use cranelift_entity::EntitySet;
use passlens_isa::op;

use super::Reader;
use crate::fault::{Fault, Parsed};
use crate::spelling::{COMPUTED, PROPERTIES};
use crate::yaml::Node;
use crate::{Change, Dialect, Function, Inst, Operand, Properties, RegFlags};

fn is_in_ssa_form(function: &Function) -> bool {
    let mut defined = EntitySet::new();
    let mut defs = function.all_insts().flat_map(|inst| function[inst].defs());
    defs.all(|def| def.reg.virt().is_none_or(|reg| def.sub_reg.is_none() && defined.insert(reg)))
}

impl Reader<'_, '_> {
    pub(super) fn require_constraints(&self) -> Parsed<()> {
        let Some(span) = self.scope.unconstrained.iter().flatten().next() else { return Ok(()) };
        let name = &self.context.text[span.clone()];
        Err(Fault::new(span.clone(), format!("the virtual register {name} has no class or bank")))
    }

    pub(super) fn compute_properties(&mut self) {
        let function = &self.function;
        let has = |test: fn(&Inst) -> bool| function.all_insts().any(|inst| test(&function[inst]));
        let has_vregs = function.vregs().len() > 0;
        let computed = [
            (Properties::NO_PHIS, !has(Inst::is_phi)),
            (Properties::SSA, !has_vregs || is_in_ssa_form(function)),
            (Properties::NO_VREGS, !has_vregs),
            (Properties::HAS_FAKE_USES, has(|inst| inst.opcode == op::FAKE_USE)),
        ];
        for (property, holds) in computed {
            self.function.properties.set(property, holds);
        }
    }

    /// A header may claim less than the body shows, but not more.
    pub(super) fn stated_properties(&mut self, node: &Node) -> Parsed<()> {
        for &(key, property, _) in PROPERTIES.iter().filter(|row| COMPUTED.contains(row.1)) {
            let Some(value) = node.get(key) else { continue };
            let (stated, computed) = (value.flag()?, self.function.properties.contains(property));
            let is_a_claim = stated != (property == Properties::HAS_FAKE_USES);
            if stated == computed || !is_a_claim {
                self.function.properties.set(property, stated);
            } else if !self.context.evidence.is_old() {
                return Err(value.fault(format!("the body contradicts `{key}: {stated}`")));
            }
        }
        Ok(())
    }

    /// For a function that the file ends in, with no `...` after it.
    pub(super) fn warn_if_cut_off(&mut self) {
        let function = &self.function;
        let is_unfinished = function.blocks().last().is_none_or(|&block| {
            let ends_in_call =
                function.last_inst(block).is_some_and(|i| function[i].opcode.is_call());
            function.may_fall_through(block) && !ends_in_call
        });
        if is_unfinished {
            self.context.warn_of_end(&format!("`{}` ends before it returns", function.name));
        }
    }
}

/// Reinterprets what is written alike in all dialects, but meant something else in this one.
pub(super) fn adopt_dialect(function: &mut Function, dialect: Dialect) {
    function.dialect = dialect;
    let in_bytes = |written: u64| match dialect.has(Change::AlignmentInBytes) {
        true => written.next_power_of_two(),
        false => 1 << written.min(32),
    };
    for block in function.blocks().to_vec() {
        let alignment = &mut function[block].attributes.alignment;
        *alignment = alignment.map(in_bytes);
    }
    function.alignment = in_bytes(function.alignment);
    let replaced = Replaced::on(function.target).filter(|it| !dialect.has(it.addition.change));
    replaced.into_iter().for_each(|replaced| replace(function, &replaced));
}

fn replace(function: &mut Function, replaced: &Replaced) {
    let is_old = |inst: &Inst| replaced.applies_to(inst.opcode, &inst.operands);
    for id in function.all_insts().filter(|&id| is_old(&function[id])).collect::<Vec<_>>() {
        function[id].opcode = replaced.new;
        for (position, filler) in replaced.addition.positions().zip(replaced.addition.fillers) {
            if let &Filler::Counter(reg, _) = filler {
                function[id].insert_operand(position, Operand::register(reg, RegFlags::DEF));
            }
        }
    }
}
