//! Whether an instruction that the function has can stand for an expression.
//!
//! It may be poison where the expression is not, because of a flag such as `nsw` on it or on an
//! operand. Such flags are dropped, and put back where they can be proved.

use passlens_analysis::{Expr, is_never_poison, is_undefined_if_poison, may_make_poison};
use passlens_base::trace::Reason;
use passlens_ir::{BlockId, Flags, InstId, Op, Value};

use super::{Planner, rules};

/// LLVM looks at this many values too.
const MOST_VALUES: usize = 16;

impl Planner<'_> {
    /// A value that is at hand at the end of `block`, or at its start if `at_start`.
    pub(super) fn reusable(&mut self, expr: Expr, block: BlockId, at_start: bool) -> Option<Value> {
        let is_at_hand = |&&inst: &&InstId| {
            self.evolution.block_of(inst.into()).is_some_and(|own| {
                let is_phi = matches!(self.function[inst].op, Op::Phi(_));
                self.loops.dominates(own, block)
                    && (own != block || !at_start || is_phi)
                    && self.loops.innermost(own).is_none_or(|id| self.loops.contains(id, block))
            })
        };
        let mut candidates = self.evolution.computed_by(expr).iter().filter(is_at_hand);
        let (inst, flagged) =
            candidates.find_map(|&it| Some((it, self.flagged_below(it, expr)?)))?;
        flagged.into_iter().for_each(|flagged| self.drop_flags(flagged));
        Some(inst.into())
    }

    /// The instructions whose flags could make `root` poison where `expr` is not. `None` if
    /// something else could.
    fn flagged_below(&self, root: InstId, expr: Expr) -> Option<Vec<InstId>> {
        let (module, function) = (self.module, self.function);
        if is_undefined_if_poison(module, function, root) {
            return Some(vec![]);
        }
        let names = self.evolution.opaque_values(expr);
        let (mut pending, mut seen, mut flagged) = (vec![Value::from(root)], vec![], vec![]);
        while let Some(value) = pending.pop() {
            if seen.contains(&value) {
                continue;
            }
            seen.push(value);
            (seen.len() <= MOST_VALUES).then_some(())?;
            if names.contains(&value) || is_never_poison(module, function, value) {
                continue;
            }
            let id = value.as_inst()?;
            if function[id].flags.contains(Flags::DISJOINT)
                || may_make_poison(module, &function[id].op)
            {
                return None;
            }
            flagged.extend((!function[id].flags.is_empty()).then_some(id));
            pending.extend(function[id].op.operands());
        }
        Some(flagged)
    }

    fn drop_flags(&mut self, inst: InstId) {
        let (old, flags) = (self.function[inst].flags, self.evolution.provable_flags(inst));
        if flags != old && self.edits.set_flags(inst, flags) && !flags.contains(old) {
            let name = self.name(inst);
            let message = format!(
                "{name} loses a flag that cannot be proved: the count of elements is made from it, \
                 and may not be poison."
            );
            self.notes.push(Reason::applied(&rules::FLAGS_DROPPED, message).about([inst]));
        }
    }
}
