//! Gives the uses of a constant register a new one, which is set directly.

use crate::hexagon::{class, op};
use passlens_base::trace::Reason;
use passlens_isa::{Opcode, RegClass, op as generic};
use passlens_mir::{At, InstId, VReg};

use super::Rewriter;
use crate::hexagon::evaluate::width_of;
use crate::hexagon::lattice::Cell;
use crate::hexagon::rules;

/// The instruction that sets a register of this class to a constant.
struct Setter {
    class: RegClass,
    opcode: Opcode,
    immediates: Vec<i64>,
}

impl Rewriter<'_> {
    /// Whether `result` was replaced.
    pub(super) fn replace_definition(&mut self, inst: InstId, result: VReg) -> bool {
        let cell = self.solution.cell(result);
        let old = self.function[inst].opcode;
        let is_direct = matches!(
            old,
            op::A2_tfrsi | op::A2_tfrpi | op::CONST32 | op::CONST64 | op::PS_true | op::PS_false
        );
        let Some(setter) = setter(cell, self.function.class_of(result)).filter(|_| !is_direct)
        else {
            return false;
        };
        let name = self.name(result);
        if let Some(reason) = self.objection(old, &setter, &format!("`{name}` is always {cell}")) {
            self.note(inst, reason);
            return false;
        }
        let Setter { class, opcode, immediates } = setter;
        let constant = self.function.new_vreg(class);
        let start = self.function.derive(inst, opcode).def(constant);
        let new = self.function.insert(
            At::Before(inst),
            immediates.into_iter().fold(start, |new, value| new.imm(value)),
        );
        self.function.replace_uses(result, constant);

        let rule = if class == class::PredRegs {
            &rules::DEFINITION_PREDICATE
        } else {
            &rules::DEFINITION_CONSTANT
        };
        let message = format!(
            "`{name}` is always {cell}, so its uses now read `{}` from a new `{}`.",
            self.name(constant),
            opcode.name()
        );
        self.note(inst, Reason::applied(rule, message).about([new]));
        true
    }

    fn objection(&self, old: Opcode, setter: &Setter, finding: &str) -> Option<Reason> {
        if old == generic::COPY {
            return Some(Reason::declined(
                &rules::DEFINITION_COPY,
                format!("{finding}, but its `COPY` stays, for the coalescer to remove."),
            ));
        }
        (setter.opcode == op::CONST64 && self.avoids_wide_loads).then(|| {
            Reason::declined(
                &rules::DEFINITION_TINY_CORE,
                format!(
                    "{finding}, but that takes a `CONST64`, which would occupy a tiny core's \
                    load unit."
                ),
            )
        })
    }
}

fn setter(cell: &Cell, class: Option<RegClass>) -> Option<Setter> {
    let Some(constant) = cell.single() else {
        let truth = cell.truth().filter(|_| class == Some(class::PredRegs))?;
        let opcode = if truth { op::PS_true } else { op::PS_false };
        return Some(Setter { class: class::PredRegs, opcode, immediates: vec![] });
    };
    let value = constant.signed();
    if width_of(class) == 32 {
        return Some(Setter {
            class: class::IntRegs,
            opcode: op::A2_tfrsi,
            immediates: vec![value],
        });
    }
    let is_small = |value: i64| i8::try_from(value).is_ok();
    let halves = vec![value >> 32, (value as i32).into()];
    let (opcode, immediates) = match is_small(value) {
        true => (op::A2_tfrpi, vec![value]),
        false if halves.iter().copied().all(is_small) => (op::A2_combineii, halves),
        false => (op::CONST64, vec![value]),
    };
    Some(Setter { class: class::DoubleRegs, opcode, immediates })
}
