//! Proves comparisons: from the expressions alone, or from a comparison that is known to hold.

use passlens_ir::IntPredicate::{self, *};

use super::{Evolution, Expr, Extreme, Interval, Kind, Range, Wrap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Comparison {
    pub lhs: Expr,
    pub predicate: IntPredicate,
    pub rhs: Expr,
}

impl Comparison {
    pub fn new(lhs: Expr, predicate: IntPredicate, rhs: Expr) -> Self {
        Self { lhs, predicate, rhs }
    }

    /// `lhs < rhs`, or `lhs <= rhs`.
    pub fn less(lhs: Expr, rhs: Expr, signed: bool, is_strict: bool) -> Self {
        Self::new(lhs, [[Ule, Ult], [Sle, Slt]][usize::from(signed)][usize::from(is_strict)], rhs)
    }

    pub fn swapped(self) -> Self {
        Self::new(self.rhs, self.predicate.swapped(), self.lhs)
    }

    pub fn negated(self) -> Self {
        let predicate = match self.predicate {
            Eq => Ne,
            Ne => Eq,
            Ugt => Ule,
            Uge => Ult,
            Ult => Uge,
            Ule => Ugt,
            Sgt => Sle,
            Sge => Slt,
            Slt => Sge,
            Sle => Sgt,
        };
        Self { predicate, ..self }
    }

    pub fn is_order(self) -> bool {
        !matches!(self.predicate, Eq | Ne)
    }

    pub fn is_strict(self) -> bool {
        matches!(self.predicate, Ult | Ugt | Slt | Sgt)
    }

    /// Whether it says that the left is the greater.
    pub fn is_descending(self) -> bool {
        matches!(self.predicate, Ugt | Uge | Sgt | Sge)
    }

    fn ascending(self) -> Self {
        if self.is_descending() { self.swapped() } else { self }
    }
}

/// Whether every pair of numbers from these ranges compares so.
fn holds_of(a: Range, predicate: IntPredicate, b: Range) -> bool {
    let is_apart = |a: Interval, b: Interval| a.max < b.min || b.max < a.min;
    let (x, y) = (a.as_signed_if(predicate.is_signed()), b.as_signed_if(predicate.is_signed()));
    match predicate {
        Ne => is_apart(a.unsigned, b.unsigned) || is_apart(a.signed, b.signed),
        _ => predicate.accepts(x.max.cmp(&y.min)) && predicate.accepts(x.min.cmp(&y.max)),
    }
}

impl Evolution<'_> {
    /// Whether it holds everywhere, by the ranges and the forms of its two sides.
    pub(super) fn is_evident(&mut self, comparison: Comparison) -> bool {
        let comparison = comparison.ascending();
        let Comparison { lhs, predicate, rhs } = comparison;
        if lhs == rhs {
            return predicate.accepts(std::cmp::Ordering::Equal);
        }
        if holds_of(self.range(lhs), predicate, self.range(rhs)) {
            return true;
        }
        if !comparison.is_order() {
            return predicate == Ne && self.constant_distance(lhs, rhs).is_some_and(|it| it != 0);
        }
        let signed = predicate.is_signed();
        let picks_from = |extreme, is_max, other| {
            self.kind(extreme) == Kind::Extreme(Extreme::new(signed, is_max))
                && self.operands(extreme).contains(&other)
        };
        if !comparison.is_strict() && (picks_from(lhs, false, rhs) || picks_from(rhs, true, lhs)) {
            return true;
        }
        let ((a, x), (b, y)) = (self.exact_offset(lhs, signed), self.exact_offset(rhs, signed));
        if a == b {
            return predicate.accepts(x.cmp(&y));
        }
        // Recurrences that move in step keep the order of their starts.
        let is_exact = (self.wrap(lhs) & self.wrap(rhs)).contains(Wrap::of_sign(signed));
        match (self.as_recurrence(lhs), self.as_recurrence(rhs)) {
            (Some(a), Some(b)) if is_exact && (a.0, a.2) == (b.0, b.2) => {
                self.is_evident(Comparison::new(a.1, predicate, b.1))
            }
            _ => false,
        }
    }

    /// As something plus a constant, where that sum does not wrap.
    fn exact_offset(&mut self, expr: Expr, signed: bool) -> (Expr, i128) {
        match self.as_kind(expr, Kind::Sum) {
            Some([constant, rest])
                if self.as_constant(constant).is_some()
                    && self.wrap(expr).contains(Wrap::of_sign(signed)) =>
            {
                (rest, self.interval(constant, signed).min)
            }
            _ => (expr, 0),
        }
    }

    /// `a - b`, if they differ only in a constant term.
    fn constant_distance(&self, a: Expr, b: Expr) -> Option<i64> {
        if let (Some(a), Some(b)) = (self.as_recurrence(a), self.as_recurrence(b)) {
            return self.constant_distance(a.1, b.1).filter(|_| (a.0, a.2) == (b.0, b.2));
        }
        let [(x, a), (y, b)] = [a, b].map(|expr| {
            let mut terms = self.spread(expr, Kind::Sum);
            let constant = self.as_constant(terms[0]);
            terms.drain(..usize::from(constant.is_some()));
            (constant.unwrap_or(0), terms)
        });
        (a == b).then(|| x.wrapping_sub(y))
    }

    /// Whether `goal` holds wherever `fact` does.
    pub(super) fn implies(&mut self, fact: Comparison, goal: Comparison) -> bool {
        if !self.spend(1) || self.is_pointer(fact.lhs) != self.is_pointer(goal.lhs) {
            return false;
        }
        let bits = self.bits(fact.lhs).max(self.bits(goal.lhs));
        // Extending a recurrence takes a proof of its own, which could lead back here.
        let has_recurrence = |side| self.any_part(side, &mut |it| self.as_recurrence(it).is_some());
        if [fact.lhs, fact.rhs, goal.lhs, goal.rhs]
            .iter()
            .any(|&it| self.bits(it) < bits && has_recurrence(it))
        {
            return false;
        }
        let [fact, goal] = [fact, goal].map(|it| self.widened(it, bits).ascending());
        let by_ranges = [fact, fact.swapped()]
            .into_iter()
            .any(|fact| [goal, goal.swapped()].into_iter().any(|goal| self.bounds(fact, goal)));
        by_ranges || self.brackets(fact, goal)
    }

    fn widened(&mut self, comparison: Comparison, bits: u32) -> Comparison {
        let Comparison { lhs, predicate, rhs } = comparison;
        let [lhs, rhs] = [lhs, rhs].map(|side| {
            let side = self.address(side);
            self.resize(side, bits, predicate.is_signed())
        });
        Comparison::new(lhs, predicate, rhs)
    }

    /// The fact bounds its left side, and the goal's left side is a constant away from that.
    fn bounds(&mut self, fact: Comparison, goal: Comparison) -> bool {
        let Some(distance) = self.constant_distance(goal.lhs, fact.lhs) else { return false };
        let (bits, signed) = (self.bits(fact.lhs), fact.predicate.is_signed());
        let (own, other) = (self.range(fact.lhs), self.interval(fact.rhs, signed));
        let (mut allowed, gap) = (own.as_signed_if(signed), i128::from(fact.is_strict()));
        match fact.predicate {
            Eq => allowed = other,
            Ne if other == Interval::only(allowed.min) => allowed.min += 1,
            Ne if other == Interval::only(allowed.max) => allowed.max -= 1,
            Ne => return false,
            _ if fact.is_descending() => allowed.min = allowed.min.max(other.min + gap),
            _ => allowed.max = allowed.max.min(other.max - gap),
        }
        let moved = allowed.plus(Interval::only(distance.into()));
        let range = self.range(goal.lhs).narrowed(bits, moved);
        allowed.min <= allowed.max && holds_of(range, goal.predicate, self.range(goal.rhs))
    }

    /// The goal's sides lie outside the fact's. Both are ascending.
    fn brackets(&mut self, fact: Comparison, goal: Comparison) -> bool {
        if goal.predicate == Ne {
            let has_same_sides =
                [goal, goal.swapped()].iter().any(|it| (it.lhs, it.rhs) == (fact.lhs, fact.rhs));
            return has_same_sides && (fact.predicate == Ne || fact.is_strict());
        }
        let signed = goal.predicate.is_signed();
        if !fact.is_order() || !goal.is_order() {
            return fact == goal || fact == goal.swapped();
        }
        // Below a non-negative number as unsigned, or above one as signed, is so in both readings.
        let has_same_sign = fact.predicate.is_signed() == signed
            || self.is_non_negative(if signed { fact.rhs } else { fact.lhs });
        let mut is_less =
            |a, b, is_strict| self.is_evident(Comparison::less(a, b, signed, is_strict));
        has_same_sign
            && is_less(goal.lhs, fact.lhs, false)
            && is_less(fact.rhs, goal.rhs, false)
            && (fact.is_strict()
                || !goal.is_strict()
                || is_less(goal.lhs, fact.lhs, true)
                || is_less(fact.rhs, goal.rhs, true))
    }
}
