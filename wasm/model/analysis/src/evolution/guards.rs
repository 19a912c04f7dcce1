//! What the branches and assumptions on the way to a loop say about its values.

use std::rc::Rc;

use passlens_ir::{BinaryOp, BlockId, IntPredicate, Op, Value};
use rustc_hash::FxHashMap;

use super::prove::Comparison;
use super::{Evolution, Expr, Extreme, Interval, Kind, Wrap};
use crate::LoopId;

/// How many blocks back, and how many comparisons, are looked at for one loop.
const FURTHEST: usize = 32;
const MOST_FACTS: usize = 32;

/// Expressions, each with one that equals it where the guards hold and whose range is narrower.
type Refinements = FxHashMap<Expr, Expr>;

impl Evolution<'_> {
    /// An expression that is equal whenever the loop runs, with the loop's guards worked in: after
    /// `n > 0`, `%n` is `(1 smax %n)`.
    pub fn guarded(&mut self, expr: Expr, id: LoopId) -> Expr {
        let mut refinements = Refinements::default();
        let facts = self.facts_at(self.loops.header(id));
        // Multiples come first, so that bounds can be rounded to them.
        for &fact in facts.iter().rev() {
            self.refine_multiple(fact, &mut refinements);
        }
        for &fact in facts.iter().rev() {
            self.refine_bounds(fact, &mut refinements);
        }
        self.refined(expr, &refinements)
    }

    fn refined(&mut self, expr: Expr, refinements: &Refinements) -> Expr {
        self.rewrite(expr, &mut |this, part| match this.kind(part) {
            Kind::Recurrence(_) => Some(part),
            // LLVM's `SCEVLoopGuardRewriter` looks up only these.
            Kind::Opaque(_)
            | Kind::ZeroExtend
            | Kind::SignExtend
            | Kind::Extreme(Extreme::UMin | Extreme::SMin) => refinements.get(&part).copied(),
            _ => {
                let [constant, a, b] = this.as_kind(part, Kind::Sum)?;
                let rest = this.as_constant(constant).map(|_| this.plus(a, b))?;
                Some(this.plus(constant, *refinements.get(&rest)?))
            }
        })
    }

    /// After `x % 4 == 0`, `x` is `4 * (x / 4)`.
    fn refine_multiple(&mut self, fact: Comparison, refinements: &mut Refinements) {
        if fact.predicate == IntPredicate::Eq
            && self.as_constant(fact.rhs) == Some(0)
            && let Some((whole, divisor)) = self.as_remainder(fact.lhs)
            && matches!(self.kind(whole), Kind::Opaque(_))
        {
            let quotient = self.quotient(*refinements.get(&whole).unwrap_or(&whole), divisor);
            refinements.insert(whole, self.times(quotient, divisor));
        }
    }

    fn refine_bounds(&mut self, fact: Comparison, refinements: &mut Refinements) {
        let fact = if self.as_constant(fact.lhs).is_some() { fact.swapped() } else { fact };
        let Comparison { lhs, predicate, rhs } = fact;
        let has_recurrence = self.any_part(rhs, &mut |it| self.as_recurrence(it).is_some());
        if has_recurrence || self.is_pointer(lhs) || self.as_constant(lhs).is_some() {
            return;
        }
        if self.refine_window(fact, refinements).is_some() {
            return;
        }
        let known = refinements.get(&lhs).copied();
        let (old, signed) =
            (known.unwrap_or_else(|| self.refined(lhs, refinements)), predicate.is_signed());
        let (is_max, bound) = match (predicate, self.as_constant(rhs)) {
            (IntPredicate::Eq, Some(_)) => {
                refinements.insert(lhs, rhs);
                return;
            }
            (IntPredicate::Ne, Some(0)) => (true, self.offset(rhs, 1)),
            (IntPredicate::Eq | IntPredicate::Ne, _) => return,
            _ if !fact.is_strict() => (fact.is_descending(), rhs),
            _ if fact.is_descending() => (true, self.offset(rhs, 1)),
            (IntPredicate::Ult, _) => {
                let one = self.constant_like(rhs, 1);
                let positive = self.extreme(Extreme::UMax, &[rhs, one]);
                (false, self.offset(positive, -1))
            }
            _ => (false, self.offset(rhs, -1)),
        };
        let bound = self.rounded_bound(bound, self.multiple(old), is_max);
        let new = self.extreme(Extreme::new(signed, is_max), &[old, bound]);
        if !self.is_too_large(new) {
            refinements.insert(lhs, new);
        }
        // What bounds a minimum from below bounds each of its operands, and likewise a maximum.
        if fact.is_order() && self.kind(lhs) == Kind::Extreme(Extreme::new(signed, !is_max)) {
            for operand in self.operands(lhs).to_vec() {
                if self.as_constant(operand).is_none() {
                    self.refine_bounds(Comparison { lhs: operand, ..fact }, refinements);
                }
            }
        }
    }

    /// A multiple of 4 that is at least 1 is at least 4.
    fn rounded_bound(&mut self, bound: Expr, multiple: u64, upwards: bool) -> Expr {
        let known = self.as_constant(bound).filter(|&it| it >= 0 && multiple.is_power_of_two());
        let Some(value) = known.map(|it| it as u64) else { return bound };
        let rounded =
            if upwards { value.next_multiple_of(multiple) } else { value - value % multiple };
        let fits = Interval::only(rounded.into()).fits(self.bits(bound), true);
        if fits { self.constant_like(bound, rounded as i64) } else { bound }
    }

    /// `x - 1 < 8`, as unsigned, puts `x` between 1 and 8.
    fn refine_window(&mut self, fact: Comparison, refinements: &mut Refinements) -> Option<()> {
        let [offset, name] = self.as_kind(fact.lhs, Kind::Sum)?;
        let (bits, limit) = (self.bits(name), i128::from(self.as_unsigned(fact.rhs)?));
        let gap = i128::from(fact.is_strict());
        let allowed = match fact.predicate {
            IntPredicate::Ult | IntPredicate::Ule => Interval::new(0, limit - gap),
            IntPredicate::Ugt | IntPredicate::Uge => Interval::new(limit + gap - (1 << bits), -1),
            _ => return None,
        };
        let moved = allowed.plus(Interval::only(-i128::from(self.as_constant(offset)?)));
        let window = super::Range::full(bits).narrowed(bits, moved).unsigned;
        if !matches!(self.kind(name), Kind::Opaque(_)) || window == Interval::full(bits, false) {
            return None;
        }
        let [low, high] = [window.min, window.max].map(|end| self.constant(bits, end as i64));
        let capped = self.extreme(Extreme::UMin, &[*refinements.get(&name).unwrap_or(&name), high]);
        refinements.insert(name, self.extreme(Extreme::UMax, &[low, capped]));
        Some(())
    }

    /// Whether it holds whenever the loop is entered.
    pub(super) fn holds_on_entry(&mut self, id: LoopId, goal: Comparison) -> bool {
        self.holds_at(self.loops.header(id), goal)
    }

    /// Whether it holds in `block`, by what is tested on the way there.
    pub(super) fn holds_at(&mut self, block: BlockId, goal: Comparison) -> bool {
        let follows = |this: &mut Self, goal| {
            this.is_evident(goal) || this.facts_at(block).iter().any(|&it| this.implies(it, goal))
        };
        let Comparison { lhs, predicate, rhs } =
            if goal.is_descending() { goal.swapped() } else { goal };
        follows(self, goal)
            || goal.is_strict()
                && follows(self, Comparison::less(lhs, rhs, predicate.is_signed(), false))
                && follows(self, Comparison::new(lhs, IntPredicate::Ne, rhs))
    }

    /// Whether it holds whenever the loop goes round again.
    pub(super) fn holds_on_backedge(&mut self, id: LoopId, goal: Comparison) -> bool {
        let Some(latch) = self.loops.latch(id) else { return false };
        let header = self.loops.header(id);
        // The branch's condition may be made of the very value that the proof is for.
        if std::mem::replace(&mut self.is_proving, true) {
            return false;
        }
        let proved = self.attempt(|this| {
            let mut facts = vec![];
            this.add_edge_facts(latch, header, &mut facts);
            let mut block = latch;
            for _ in 0..FURTHEST {
                let Some(above) = this.loops.immediate_dominator(block).filter(|_| block != header)
                else {
                    break;
                };
                if this.loops.only_predecessor(block).is_some() {
                    this.add_edge_facts(above, block, &mut facts);
                }
                block = above;
            }
            let is_direct = facts.iter().any(|&fact| this.implies(fact, goal));
            Some(is_direct || this.holds_by_induction(id, goal, &facts))
        });
        self.is_proving = false;
        proved.unwrap_or(false)
    }

    /// It holds of a recurrence's start, and the loop goes round only if it holds of the next value.
    fn holds_by_induction(&mut self, id: LoopId, goal: Comparison, facts: &[Comparison]) -> bool {
        let Some((start, step)) = self.as_affine(goal.lhs, id) else { return false };
        let second = self.plus(start, step);
        let next = self.recurrence(id, second, step, Wrap::ANY);
        facts.iter().any(|&fact| self.implies(fact, Comparison { lhs: next, ..goal }))
            && self.holds_on_entry(id, Comparison { lhs: start, ..goal })
    }

    /// The nearest first. Like LLVM's, the search for branches ends where two paths meet.
    fn facts_at(&mut self, block: BlockId) -> Rc<[Comparison]> {
        if let Some(known) = self.facts.get(&block) {
            return known.clone();
        }
        self.facts.insert(block, Rc::new([]));
        let (loops, mut facts) = (self.loops, vec![]);
        let edge_into = |block| {
            let into_loop = || {
                let id = loops.innermost(block)?;
                Some((loops.predecessor(id)?, loops.header(id)))
            };
            loops.only_predecessor(block).map(|from| (from, block)).or_else(into_loop)
        };
        for (from, to) in
            std::iter::successors(edge_into(block), |it| edge_into(it.0)).take(FURTHEST)
        {
            self.add_edge_facts(from, to, &mut facts);
        }
        let above = |&block: &BlockId| loops.immediate_dominator(block);
        for block in std::iter::successors(above(&block), above).take(FURTHEST) {
            let assumed = self.assumed.get(&block).into_iter().flatten();
            for condition in assumed.take(MOST_FACTS).copied().collect::<Vec<_>>() {
                self.add_facts(condition, true, &mut facts);
            }
        }
        let facts: Rc<[_]> = facts.into();
        self.facts.insert(block, facts.clone());
        self.drafts.note_facts(block);
        facts
    }

    pub(super) fn add_edge_facts(
        &mut self,
        from: BlockId,
        to: BlockId,
        facts: &mut Vec<Comparison>,
    ) {
        if let Some(branch) = self.function.terminator(from)
            && let Op::CondBr { condition, if_true, if_false } = self.function[branch].op
            && if_true != if_false
            && !self.ends_a_loop(condition, to)
        {
            self.add_facts(condition, if_true == to, facts);
        }
    }

    /// Such a condition speaks of that loop's counters, and reading it would take in the whole loop.
    fn ends_a_loop(&self, condition: Value, target: BlockId) -> bool {
        let own = self.block_of(condition).and_then(|block| self.loops.innermost(block));
        own.is_some_and(|id| !self.loops.contains(id, target))
    }

    fn add_facts(&mut self, condition: Value, is_true: bool, facts: &mut Vec<Comparison>) {
        let mut pending = vec![condition];
        for _ in 0..MOST_FACTS {
            let Some(condition) = pending.pop().filter(|_| facts.len() < MOST_FACTS) else { break };
            match self.as_junction(condition) {
                Some((is_and, parts)) if is_and == is_true => pending.extend(parts),
                _ => facts.extend(self.as_comparison(condition, is_true)),
            }
        }
    }

    /// Whether it is an `and` rather than an `or`, and of what. Either may be spelled `select`.
    pub(super) fn as_junction(&self, condition: Value) -> Option<(bool, [Value; 2])> {
        let is = |value, number| self.module.as_number(value) == Some(number);
        match *self.function.op_of(condition)? {
            Op::Binary { op: BinaryOp::And, lhs, rhs } => Some((true, [lhs, rhs])),
            Op::Binary { op: BinaryOp::Or, lhs, rhs } => Some((false, [lhs, rhs])),
            Op::Select { condition, if_true, if_false } if is(if_false, 0) => {
                Some((true, [condition, if_true]))
            }
            Op::Select { condition, if_true, if_false } if is(if_true, 1) => {
                Some((false, [condition, if_false]))
            }
            _ => None,
        }
    }

    /// What an `icmp`, or an unsigned overflow bit, says when it is true, or when it is false.
    pub(super) fn as_comparison(&mut self, condition: Value, is_true: bool) -> Option<Comparison> {
        let comparison = match self.function.op_of(condition)? {
            &Op::ICmp { predicate, lhs, rhs } => {
                Comparison::new(self.of(lhs)?, predicate, self.of(rhs)?)
            }
            op => {
                let (name, [a, b]) = self.as_checked_operation(op, 1)?;
                let (a, b) = (self.of(a)?, self.of(b)?);
                self.as_constant(b)?;
                match name {
                    "uadd" => Comparison::new(a, IntPredicate::Ugt, self.complement(b)),
                    "usub" => Comparison::new(a, IntPredicate::Ult, b),
                    _ => return None,
                }
            }
        };
        Some(if is_true { comparison } else { comparison.negated() })
    }
}
