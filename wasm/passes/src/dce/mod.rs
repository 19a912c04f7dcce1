//! `dce`: removes the instructions that nothing uses and that have no effect.
//!
//! Removing one may take away the last use of its operands, so those go too.
//!
//! ```text
//! before                   after
//! %a = add i32 %x, 1
//! %b = mul i32 %a, %a
//! ret i32 %x               ret i32 %x
//! ```
//!
//! 1. Count the uses of every value.
//! 2. Scan from the top, and remove each unused instruction that `effects` allows.
//! 3. Remove what has lost its last user, the latest first.
//! 4. Say why each unused instruction that is left has to stay.

pub mod effects;
mod library;
pub mod rules;

use cranelift_entity::SecondaryMap;
use passlens_base::trace::Reason;
use passlens_ir::{Function, InstId, Module, Op, TypeId, Value};
use passlens_pass::{IrContext, Refusal};
use rustc_hash::FxHashMap;

use crate::debug_values::DebugValues;
use crate::names::Names;
use effects::Verdict;

pub fn run(
    module: &mut Module,
    function: &mut Function,
    context: &mut IrContext,
) -> Result<(), Refusal> {
    let names = Names::new(module, function);
    let mut sweep = Sweep::new(module, function);
    for Removal { id, why, last_user } in sweep.run(module, function, |_| true)? {
        let name = names.inst(function, id);
        let reason = match last_user.map(|user| names.inst(function, user)) {
            Some(user) => Reason::applied(
                &rules::ORPHANED,
                format!("Removed {name}: its last user, {user}, is gone, and {why}."),
            ),
            None => Reason::applied(
                &rules::UNUSED,
                format!("Removed {name}: nothing uses it, and {why}."),
            ),
        };
        context.reason(reason.about([id]).about(last_user));
    }
    if context.wants_reasons() {
        for id in function.insts().collect::<Vec<_>>() {
            sweep
                .why_kept(module, function, &names, id)?
                .into_iter()
                .for_each(|why| context.reason(why));
        }
    }
    Ok(())
}

pub struct Removal {
    pub id: InstId,
    /// Why it can go. It ends the reason's sentence, so it has no capital and no full stop.
    why: &'static str,
    last_user: Option<InstId>,
}

pub struct Sweep {
    uses: SecondaryMap<InstId, u32>,
    /// The uses of each value by anything but a lifetime marker.
    real_uses: FxHashMap<Value, u32>,
    debug_values: DebugValues,
}

impl Sweep {
    pub fn new(module: &Module, function: &Function) -> Self {
        let debug_values = DebugValues::new(function);
        let mut sweep =
            Self { uses: SecondaryMap::new(), real_uses: FxHashMap::default(), debug_values };
        function.insts().for_each(|id| sweep.count_operands(module, function, id, 1));
        sweep
    }

    fn count_operands(&mut self, module: &Module, function: &Function, user: InstId, step: i32) {
        let op = &function[user].op;
        let is_real = op.as_call().and_then(|call| effects::marked_object(module, call)).is_none();
        for operand in op.operands() {
            let total = operand.as_inst().map(|id| &mut self.uses[id]);
            let real = is_real.then(|| self.real_uses.entry(operand).or_default());
            total
                .into_iter()
                .chain(real)
                .for_each(|count| *count = count.saturating_add_signed(step));
        }
    }

    /// In the order of LLVM's `eliminateDeadCode`: one scan from the top, and then the instructions
    /// that have lost their last user, the latest first.
    pub fn run(
        &mut self,
        module: &mut Module,
        function: &mut Function,
        may_remove: impl Fn(InstId) -> bool,
    ) -> Result<Vec<Removal>, Refusal> {
        let mut scan = function.insts().collect::<Vec<_>>().into_iter();
        let (mut removals, mut orphans) = (vec![], vec![]);
        let mut last_users: SecondaryMap<InstId, Option<InstId>> = SecondaryMap::new();
        while let Some(id) = scan.find(|&id| last_users[id].is_none()).or_else(|| orphans.pop()) {
            if self.uses[id] > 0 || function.block_of(id).is_none() || !may_remove(id) {
                continue;
            }
            let Verdict::Removable(why) = self.verdict(module, function, id)? else { continue };
            self.count_operands(module, function, id, -1);
            for operand in function[id].op.operands().into_iter().filter_map(Value::as_inst) {
                if self.uses[operand] == 0 && last_users[operand].replace(id).is_none() {
                    orphans.push(operand);
                }
            }
            self.debug_values.remove(module, function, id);
            removals.push(Removal { id, why, last_user: last_users[id] });
        }
        Ok(removals)
    }

    fn verdict(
        &self,
        module: &mut Module,
        function: &Function,
        id: InstId,
    ) -> Result<Verdict, Refusal> {
        let is_used = |value| self.real_uses.get(&value).is_some_and(|&count| count > 0);
        effects::verdict(module, function, id, is_used)
    }

    /// For an instruction whose result is of no use, but which stays.
    fn why_kept(
        &self,
        module: &mut Module,
        function: &Function,
        names: &Names,
        id: InstId,
    ) -> Result<Option<Reason>, Refusal> {
        if function[id].ty == TypeId::VOID {
            return Ok(None);
        }
        let name = names.inst(function, id);
        if self.uses[id] > 0 {
            return Ok(self.dead_cycle(function, id).map(|step| {
                let message = format!(
                    "Kept {name}: it feeds only itself, through {}, but that is a use.",
                    names.inst(function, step)
                );
                Reason::declined(&rules::CYCLE, message).about([id, step])
            }));
        }
        let Verdict::Kept { rule, why } = self.verdict(module, function, id)? else {
            return Ok(None);
        };
        Ok(Some(
            Reason::declined(rule, format!("Kept {name}, which nothing uses: {why}.")).about([id]),
        ))
    }

    /// The step of a counter that nothing else reads.
    fn dead_cycle(&self, function: &Function, id: InstId) -> Option<InstId> {
        let Op::Phi(incoming) = &function[id].op else { return None };
        incoming.iter().filter_map(|(value, _)| value.as_inst()).find(|&step| {
            let op = &function[step].op;
            let is_pure = matches!(op, Op::Binary { .. } | Op::Gep { .. });
            is_pure
                && (self.uses[id], self.uses[step]) == (1, 1)
                && op.operands().contains(&id.into())
        })
    }
}
