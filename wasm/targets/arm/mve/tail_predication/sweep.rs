//! Removes the old masks, what only they needed, and every phi of their loops that leads nowhere.

use cranelift_entity::SecondaryMap;
use passlens_analysis::IrLoops;
use passlens_ir::{Function, InstId, Module, Op, Uses, Value};
use passlens_pass::Refusal;
use passlens_passes::dce::effects::{self, Verdict};
use passlens_passes::debug_values::DebugValues;
use rustc_hash::FxHashSet;

use super::Converted;

pub fn remove_dead(
    module: &mut Module,
    function: &mut Function,
    loops: &IrLoops,
    converted: &[Converted],
) -> Result<(), Refusal> {
    let (uses, debug_values) = (Uses::new(function), DebugValues::new(function));
    let mut counts = SecondaryMap::new();
    function.insts().for_each(|id| counts[id] = uses.of(id).len());
    let mut sweep =
        Sweep { module, function, uses, counts, debug_values, needed: FxHashSet::default() };
    for Converted { id, masks } in converted {
        for &mask in masks {
            sweep.remove_with_operands(mask)?;
        }
        for block in loops.blocks(*id) {
            let is_phi = |&id: &InstId| matches!(sweep.function[id].op, Op::Phi(_));
            for phi in sweep.function.insts_of(block).take_while(is_phi).collect::<Vec<_>>() {
                if let Some(end) = sweep.dead_end_of(phi)? {
                    sweep.remove_with_operands(end)?;
                }
            }
        }
    }
    Ok(())
}

struct Sweep<'a> {
    module: &'a mut Module,
    function: &'a mut Function,
    /// As they were before anything was removed.
    uses: Uses,
    counts: SecondaryMap<InstId, usize>,
    debug_values: DebugValues,
    /// Known to lead to something that matters, as long as nothing more is removed.
    needed: FxHashSet<InstId>,
}

impl Sweep<'_> {
    fn is_there(&self, id: InstId) -> bool {
        self.function.block_of(id).is_some()
    }

    fn has_no_effect(&mut self, id: InstId) -> Result<bool, Refusal> {
        let verdict = effects::verdict(self.module, self.function, id, |_| true)?;
        Ok(matches!(verdict, Verdict::Removable(_)))
    }

    /// Follows a phi from each only user to the next, as LLVM's `DeleteDeadPHIs` does. Gives the
    /// instruction at which that ends with no user, or comes full circle.
    fn dead_end_of(&mut self, phi: InstId) -> Result<Option<InstId>, Refusal> {
        let (mut at, mut chain) = (phi, FxHashSet::default());
        while self.is_there(at) && !self.needed.contains(&at) {
            let mut users = self.uses.of(at).iter().copied().filter(|&user| self.is_there(user));
            let next = users.next();
            if users.any(|other| Some(other) != next) || !self.has_no_effect(at)? {
                break;
            }
            match next {
                Some(next) if chain.insert(at) => at = next,
                _ => return Ok(Some(at)),
            }
        }
        self.needed.extend(chain);
        Ok(None)
    }

    fn remove_with_operands(&mut self, root: InstId) -> Result<(), Refusal> {
        self.needed = FxHashSet::default();
        let mut dead = vec![root];
        while let Some(id) = dead.pop() {
            if !self.is_there(id) {
                continue;
            }
            self.debug_values.remove(self.module, self.function, id);
            for operand in self.function[id].op.operands().into_iter().filter_map(Value::as_inst) {
                self.counts[operand] -= 1;
                if self.counts[operand] == 0 && self.has_no_effect(operand)? {
                    dead.push(operand);
                }
            }
        }
        Ok(())
    }
}
