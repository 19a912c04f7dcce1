//! `lens-simplify`: our own clean-up, which replaces an instruction by something simpler that has
//! the same value.
//!
//! It walks down the dominator tree, so an instruction's operands are simplified before it is, and
//! a chain collapses link by link.
//!
//! ```text
//! before                   after
//! %a = add i32 %x, 0
//! %b = mul i32 %a, %y      %b = mul i32 %x, %y
//! %c = mul i32 %x, %y
//! call @use(%b, %c)        call @use(%b, %b)
//! ```
//!
//! 1. Expand the calls of intrinsics that LLVM has retired.
//! 2. Offer each instruction to the `SIMPLIFICATIONS` until none applies. Then look for an equal
//!    instruction that dominates it (`common`).
//! 3. Remove what these rewrites have left unused.

mod aggregates;
mod algebra;
mod casts;
mod common;
mod lanes;
pub mod rules;
mod vectors;

use passlens_base::graph::Dominators;
use passlens_base::trace::{Reason, Rule};
use passlens_ir::{Flags, Function, InstId, Module, Op, TypeId, Uses, Value, expand_retired, fold};
use passlens_pass::{IrContext, Refusal};
use rustc_hash::FxHashMap;

use crate::dce::Sweep;
use crate::names::Names;
use crate::not_understood;
use common::Known;

/// How often one instruction may be rewritten. Each rewrite shortens a chain, so few get that far.
const MOST_REWRITES: usize = 64;

type Simplification = fn(&mut Site) -> Option<Rewrite>;

const SIMPLIFICATIONS: [Simplification; 13] = [
    constant,
    algebra::neutral_operand,
    algebra::absorbing_operand,
    algebra::equal_operands,
    algebra::undone,
    algebra::no_choice,
    casts::no_op,
    casts::chain,
    vectors::shuffle_chain,
    vectors::extract_chain,
    vectors::insert_chain,
    vectors::overwritten_lane,
    aggregates::extract_chain,
];

/// The instruction that a rule looks at.
struct Site<'a> {
    module: &'a mut Module,
    function: &'a Function,
    names: &'a Names,
    /// As they were before the pass.
    uses: &'a Uses,
    id: InstId,
    op: &'a Op,
    ty: TypeId,
}

enum Simpler {
    Value(Value),
    Op(Op),
}

struct Rewrite {
    rule: &'static Rule,
    to: Simpler,
    /// Ends the reason's sentence, so it has no capital and no full stop.
    why: String,
}

impl Rewrite {
    fn value(rule: &'static Rule, value: impl Into<Value>, why: impl Into<String>) -> Option<Self> {
        Some(Self { rule, to: Simpler::Value(value.into()), why: why.into() })
    }

    fn op(rule: &'static Rule, op: Op, why: impl Into<String>) -> Option<Self> {
        Some(Self { rule, to: Simpler::Op(op), why: why.into() })
    }
}

impl Site<'_> {
    fn type_of(&self, value: Value) -> TypeId {
        self.module.type_of(self.function, value)
    }

    fn name(&self, value: Value) -> String {
        self.names.value(self.module, value)
    }

    /// Whether `value` has the instruction's type, even as old text spells it.
    fn can_be(&self, value: Value) -> bool {
        self.type_of(value).is_spelled_as(self.ty)
    }
}

fn constant(site: &mut Site) -> Option<Rewrite> {
    Rewrite::value(
        &rules::CONSTANT,
        fold(site.module, site.op, site.ty)?,
        "all its operands are constants",
    )
}

struct Simplifier<'a> {
    module: &'a mut Module,
    function: &'a mut Function,
    names: Names,
    uses: Uses,
    known: Known<'a>,
    replacements: FxHashMap<InstId, Value>,
    reasons: Vec<Reason>,
}

pub fn run(
    module: &mut Module,
    function: &mut Function,
    context: &mut IrContext,
) -> Result<(), Refusal> {
    // An unknown attribute of a parameter or of the result affects no rule, so it is not refused.
    let unknown =
        module.unknown_attribute(module.globals[function.global].attributes).or_else(|| {
            function.insts().find_map(|id| module.unknown_in_operation(function, &function[id]))
        });
    unknown.map_or(Ok(()), |unknown| Err(not_understood(&unknown)))?;
    let (names, uses) = (Names::new(module, function), Uses::new(function));
    let dominators = Dominators::new(&function.cfg());
    let (known, replacements) = (Known::new(&dominators), FxHashMap::default());
    let mut pass =
        Simplifier { module, function, names, uses, known, replacements, reasons: vec![] };
    for id in pass.function.insts().collect::<Vec<_>>() {
        pass.expand(id);
    }
    for &block in dominators.pre_order() {
        for id in pass.function.insts_of(block.into()).collect::<Vec<_>>() {
            pass.visit(id);
        }
    }
    pass.remove_leftovers()?;
    pass.reasons.into_iter().for_each(|reason| context.reason(reason));
    Ok(())
}

impl Simplifier<'_> {
    fn expand(&mut self, id: InstId) {
        let call = self.function[id].op.as_call();
        let Some(intrinsic) = call.and_then(|call| self.module.intrinsic(call)).map(str::to_owned)
        else {
            return;
        };
        let Some(made) = expand_retired(self.module, self.function, id) else { return };
        let steps =
            made.iter().chain([&id]).map(|&step| format!("`{}`", self.function[step].op.keyword()));
        let message = format!(
            "{} called `llvm.{intrinsic}`, which LLVM has retired; it becomes what that meant: {}.",
            self.names.inst(self.function, id),
            steps.collect::<Vec<_>>().join(", then "),
        );
        self.reasons
            .push(Reason::applied(&rules::RETIRED_INTRINSIC, message).about([id]).about(made));
    }

    fn visit(&mut self, id: InstId) {
        for operand in self.function[id].op.operands_mut() {
            *operand = operand
                .as_inst()
                .and_then(|old| self.replacements.get(&old).copied())
                .unwrap_or(*operand);
        }
        if self.function[id].ty == TypeId::VOID {
            return self.known.note_effect(self.function, id);
        }
        for _ in 0..MOST_REWRITES {
            let mut site = self.site(id);
            let Some(rewrite) = SIMPLIFICATIONS.iter().find_map(|simplify| simplify(&mut site))
            else {
                break;
            };
            if self.apply(id, rewrite) {
                return;
            }
        }
        let site = self.site(id);
        let decline = algebra::inexact_identity(&site).or_else(|| vectors::too_many_sources(&site));
        self.reasons.extend(decline);
        match self.known.find(self.module, self.function, &self.names, id) {
            Ok(Some(rewrite)) => _ = self.apply(id, rewrite),
            Ok(None) => {}
            Err(decline) => self.reasons.push(*decline),
        }
    }

    fn site(&mut self, id: InstId) -> Site<'_> {
        let Self { module, function, names, uses, .. } = self;
        Site { module, op: &function[id].op, ty: function[id].ty, function, names, uses, id }
    }

    /// True if the instruction was replaced by a value, and so has no more uses.
    fn apply(&mut self, id: InstId, Rewrite { rule, to, why }: Rewrite) -> bool {
        let name = self.names.inst(self.function, id);
        let reason = match to {
            Simpler::Value(value) => {
                self.replacements.insert(id, value);
                let message =
                    format!("Replaced {name} by {}: {why}.", self.names.value(self.module, value));
                Reason::applied(rule, message).about([id]).about(value.as_inst())
            }
            Simpler::Op(op) => {
                let message = format!("Rewrote {name} as one `{}`: {why}.", op.keyword());
                (self.function[id].op, self.function[id].flags) = (op, Flags::empty());
                Reason::applied(rule, message).about([id])
            }
        };
        self.reasons.push(reason);
        self.replacements.contains_key(&id)
    }

    /// What was dead before the pass is left to `dce`.
    fn remove_leftovers(&mut self) -> Result<(), Refusal> {
        self.function.replace_uses(&self.replacements);
        self.replacements.keys().for_each(|&id| self.function.remove(id));
        let was_used = |id| !self.uses.of(id).is_empty();
        for removal in
            Sweep::new(self.module, self.function).run(self.module, self.function, was_used)?
        {
            let message = format!(
                "Removed {}: its users no longer need it.",
                self.names.inst(self.function, removal.id)
            );
            self.reasons.push(Reason::applied(&rules::BYPASSED, message).about([removal.id]));
        }
        Ok(())
    }
}
