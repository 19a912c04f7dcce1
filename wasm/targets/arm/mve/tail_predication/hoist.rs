//! Moves an element count that is computed in its loop out of it, if that is safe.

use passlens_analysis::{LoopId, call_has};
use passlens_base::trace::Reason;
use passlens_ir::{BinaryOp, BlockId, InstId, Op, Value};

use super::edits::Edit;
use super::{Planner, rules};

impl Planner<'_> {
    /// An error is the instruction that has to stay. As in LLVM's `makeLoopInvariant`, the operands
    /// that have moved by then do not move back.
    pub(super) fn hoist(
        &mut self,
        value: Value,
        id: LoopId,
        preheader: BlockId,
    ) -> Result<(), InstId> {
        let (mut stack, mut moved) = (vec![(value, false)], vec![]);
        let mut outcome = Ok(());
        while let Some((value, has_operands)) = stack.pop() {
            let Some(inst) = value.as_inst().filter(|_| self.evolution.is_defined_in(value, id))
            else {
                continue;
            };
            if has_operands {
                self.evolution.suppose_moved(inst, preheader);
                self.edits.push(Edit::Hoist { inst, to: preheader });
                moved.push(inst);
            } else if self.can_run_anywhere(inst) {
                stack.push((value, true));
                stack.extend(
                    self.function[inst].op.operands().into_iter().rev().map(|it| (it, false)),
                );
            } else {
                outcome = Err(inst);
                break;
            }
        }
        if let Some(&last) = moved.last() {
            let name = self.name(last);
            let message = format!("{name}, which the element count needs, moves out of the loop.");
            self.notes
                .push(Reason::applied(&rules::HOISTED, message).about(moved.into_iter().rev()));
        }
        outcome
    }

    /// It cannot trap, and touches no memory.
    fn can_run_anywhere(&self, id: InstId) -> bool {
        let divisor = |value| self.module.as_signed(value).filter(|&it| it != 0);
        match self.function[id].op {
            Op::Binary { op: BinaryOp::UDiv | BinaryOp::URem, rhs, .. } => divisor(rhs).is_some(),
            Op::Binary { op: BinaryOp::SDiv | BinaryOp::SRem, rhs, .. } => {
                divisor(rhs).is_some_and(|it| it != -1)
            }
            Op::Call(ref call) => call_has(self.module, call, "speculatable"),
            Op::Binary { .. }
            | Op::FNeg(_)
            | Op::Freeze(_)
            | Op::Cast { .. }
            | Op::ICmp { .. }
            | Op::FCmp { .. }
            | Op::Select { .. }
            | Op::Gep { .. }
            | Op::ExtractElement { .. }
            | Op::InsertElement { .. }
            | Op::Shuffle { .. }
            | Op::ExtractValue { .. }
            | Op::InsertValue { .. } => true,
            _ => false,
        }
    }
}
