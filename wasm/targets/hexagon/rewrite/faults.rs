//! Points out where LLVM's evaluator misses a constant, or finds a wrong one.

use crate::hexagon::op;
use passlens_base::trace::Reason;
use passlens_mir::{InstId, VReg};

use super::Rewriter;
use crate::hexagon::evaluate::logic::Logic;
use crate::hexagon::evaluate::{Hexagon, value};
use crate::hexagon::lattice::{Cell, Properties};
use crate::hexagon::rules;
use crate::hexagon::solver::Evaluator;

impl Rewriter<'_> {
    pub(super) fn note_fault(&mut self, inst: InstId, result: VReg) {
        let reason = match self.solution.cell(result) {
            Cell::Unknown => self
                .missed_mask(inst, result)
                .or_else(|| self.missed_mux(inst, result))
                .or_else(|| self.missed_non_zero(inst, result))
                .or_else(|| self.not_evaluated(inst, result)),
            cell => self.inverted_equality(inst, result).filter(|_| cell.truth() == Some(true)),
        };
        if let Some(reason) = reason {
            self.note(inst, reason);
        }
    }

    /// `x & 0` and `x | -1` are constant whatever `x` is.
    fn missed_mask(&self, inst: InstId, result: VReg) -> Option<Reason> {
        let mut inputs = self.inputs(inst);
        let logic = match inputs.inst.opcode {
            op::A2_and | op::A2_andp => Logic::And,
            op::A2_or | op::A2_orir | op::A2_orp => Logic::Or,
            _ => return None,
        };
        let masks = [1, 2].map(|side| value(&mut inputs, side, 32).single());
        let mask = masks.into_iter().flatten().find(|mask| mask.signed() == logic.absorbing())?;
        let finding = format!("`{}` is always {mask}, but LLVM misses it", self.name(result));
        Some(match logic.with_mask(mask, || Cell::Unknown) {
            Cell::Unknown => Reason::declined(
                &rules::MISSED_WORD_OF_ONES,
                format!("{finding}: it recognises a mask of all ones only in 64 bits."),
            ),
            _ => Reason::declined(
                &rules::MISSED_FIRST_OPERAND,
                format!(
                    "{finding}: it reads the second operand's cell twice, and never sees that `{}` \
                     settles the result.",
                    self.operand_name(inst, 1)
                ),
            ),
        })
    }

    fn missed_mux(&self, inst: InstId, result: VReg) -> Option<Reason> {
        let mut inputs = self.inputs(inst);
        let is_mux =
            matches!(inputs.inst.opcode, op::C2_mux | op::C2_muxir | op::C2_muxri | op::C2_muxii);
        let [if_true, if_false] = [2, 3].map(|arm| value(&mut inputs, arm, 32).single());
        let constant = if_true.filter(|_| is_mux && if_true == if_false)?;
        Some(
            Reason::declined(
                &rules::MISSED_SAME_ARMS,
                format!(
                    "`{}` is {constant} either way, but LLVM looks at a mux's arms only once its \
                 predicate is decided.",
                    self.name(result)
                ),
            )
            .with_remedy(format!("`{}` would have to be decided.", self.operand_name(inst, 1))),
        )
    }

    fn missed_non_zero(&self, inst: InstId, result: VReg) -> Option<Reason> {
        let mut inputs = self.inputs(inst);
        let needed = match inputs.inst.opcode {
            op::C2_cmpeq | op::C2_cmpeqi | op::C2_cmpeqp => Properties::NON_ZERO,
            op::C2_cmpgt | op::C2_cmpgti | op::C2_cmpgtp => {
                Properties::NON_ZERO | Properties::NOT_NEGATIVE
            }
            _ => return None,
        };
        let left = inputs.cell(1);
        let is_missed = left.properties().contains(needed | Properties::NUMERIC)
            && value(&mut inputs, 2, 32).is_zero();
        is_missed.then(|| {
            Reason::declined(
                &rules::MISSED_NON_ZERO,
                format!(
                    "`{}` is {left}, which settles `{}`, but LLVM uses being non-zero only in an \
                     unsigned compare.",
                    self.operand_name(inst, 1),
                    self.name(result)
                ),
            )
        })
    }

    fn not_evaluated(&self, inst: InstId, result: VReg) -> Option<Reason> {
        let mut inputs = self.inputs(inst);
        let inst = inputs.inst;
        let is_pure = !inst.may_load() && !inst.has_side_effects() && !inst.opcode.is_generic();
        let is_known = |index: usize| match inst.reg_operand(index) {
            Some(operand) => operand.is_def() || inputs.cell(index).single().is_some(),
            None => inst.imm_at(index).is_some(),
        };
        let could_fold =
            is_pure && inst.uses().next().is_some() && (0..inst.operands.len()).all(is_known);
        (could_fold && Hexagon.result(&mut inputs).is_none()).then(|| {
            Reason::declined(
                &rules::MISSED_NOT_EVALUATED,
                format!(
                    "`{}` stays unknown although all its inputs are constants: the pass does not \
                     evaluate `{}`.",
                    self.name(result),
                    inst.opcode.name()
                ),
            )
        })
    }

    fn inverted_equality(&self, inst: InstId, result: VReg) -> Option<Reason> {
        let mut inputs = self.inputs(inst);
        let (left, right) = (inputs.cell(1), inputs.cell(2));
        let is_inverted = matches!(inputs.inst.opcode, op::C2_cmpeq | op::C2_cmpeqp)
            && matches!((&left, &right), (Cell::Constants(_), Cell::Properties(_)));
        is_inverted.then(|| {
            let [a, b] = [1, 2].map(|side| self.operand_name(inst, side));
            let message = format!(
                "LLVM miscompiles this: `{a}` is {left} and `{b}` is {right}, so they differ, yet \
                 it takes `{}` for true.",
                self.name(result)
            );
            Reason::warning(&rules::COMPARE_INVERTED_EQUALITY, message)
        })
    }
}
