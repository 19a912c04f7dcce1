//! Says why a loop's trip count is not the expression that its element count asks for.

use passlens_analysis::{Expr, Kind};
use passlens_ir::{BinaryOp, CastOp, InstId, Op};

use super::checks::Setup;
use super::verdict::Failure;
use super::{Mask, Planner};

const MISMATCH: &str = "the trip count cannot be matched with the element count";
const AGAINST_HOISTING: &str = "Count with a 32-bit variable, so that the rounding needs no large \
                                constant; or compile with `-mllvm -disable-constant-hoisting`.";

impl Planner<'_> {
    pub(super) fn explain_mismatch(
        &mut self,
        setup: Setup,
        mask: Mask,
        actual: Expr,
        expected: Expr,
    ) -> Failure {
        let (ours, theirs, elements) =
            (self.quote(actual), self.quote(expected), self.name(mask.elements));
        let evidence = format!(
            "It branches back {ours} times, where {elements} elements in vectors of {} call for \
             {theirs}.",
            mask.lanes
        );
        let odd = self.odd_part(actual, expected).or(self.odd_part(expected, actual));
        let failure = match odd {
            Some((part, culprit)) => self.blame(part, culprit),
            None => Failure::new(MISMATCH),
        };
        Failure { evidence: Some(evidence), ..failure.about([setup.id]) }
    }

    fn blame(&mut self, part: Expr, culprit: InstId) -> Failure {
        let text = self.printer.brief(culprit);
        let text = text.split(", !").next().unwrap_or_default();
        let failure = |detail| Failure::new(format!("{MISMATCH}, {detail}")).about([culprit]);
        if !matches!(self.evolution.kind(part), Kind::Opaque(_)) {
            return failure(format!("as only one of them has `{text}`"));
        }
        let Some((cast, constant)) = self.hidden_constant(culprit) else {
            return failure(format!("as nothing relates `{text}` to the other"));
        };
        let alias = self.name(cast);
        let detail =
            format!("as `consthoist` has hidden the {constant} of `{text}` behind {alias}");
        Failure { remedy: Some(AGAINST_HOISTING), ..failure(detail).about([cast]) }
    }

    /// An innermost part of `expr` that `other` lacks, with an instruction that computes it. One
    /// that is opaque comes before any other.
    fn odd_part(&self, expr: Expr, other: Expr) -> Option<(Expr, InstId)> {
        let (evolution, mut odd) = (&self.evolution, vec![]);
        evolution.any_part(expr, &mut |part| {
            let is_shared = evolution.any_part(other, &mut |it| it == part);
            if !is_shared && evolution.as_constant(part).is_none() {
                odd.extend(evolution.computed_by(part).first().map(|&inst| (part, inst)));
            }
            false
        });
        let rank = |&(part, inst): &(Expr, InstId)| {
            (matches!(evolution.kind(part), Kind::Opaque(_)), self.hidden_constant(inst).is_some())
        };
        odd.into_iter().max_by_key(rank)
    }

    /// The operand through which the instruction gets a number that `consthoist` has moved, and
    /// that number. It is a `bitcast` of a literal, or a literal added to such a cast.
    fn hidden_constant(&self, inst: InstId) -> Option<(InstId, i128)> {
        let Op::Binary { lhs, rhs, .. } = self.function[inst].op else { return None };
        let behind_cast = |value| match *self.function.op_of(value)? {
            Op::Cast { op: CastOp::Bitcast, value } => self.module.as_signed(value),
            _ => None,
        };
        let behind = |value| match *self.function.op_of(value)? {
            Op::Binary { op: BinaryOp::Add, lhs, rhs } => {
                behind_cast(lhs)?.checked_add(self.module.as_signed(rhs)?)
            }
            _ => behind_cast(value),
        };
        [rhs, lhs].into_iter().find_map(|operand| operand.as_inst().zip(behind(operand)))
    }
}
