//! All that is known of one innermost loop, and why the vectoriser left it scalar.
//!
//! A remark says which of the vectoriser's tests failed, but not on what. The IR has a witness for
//! it: the two accesses, the variable, the call. A cause is given only where there are both.

use passlens_ir::{InstId, Op};
use rustc_hash::FxHashSet;

use super::accesses::{Access, Accesses};
use super::carried::{self, Carried};
use super::subject::Subject;
use super::{Finding, Remedy, body, memory, rules};
use crate::copies::Copy;
use crate::remarks::Remark;
use crate::units::Unit;

pub struct Case<'a> {
    pub copy: &'a Copy,
    pub subject: Subject<'a>,
    pub accesses: Accesses,
    pub carried: Vec<Carried>,
    /// The branches out of the loop whose count is not known.
    pub uncounted: Vec<InstId>,
    /// The instructions that only compute counters and addresses.
    pub counting: FxHashSet<InstId>,
    /// The vectoriser's.
    pub remarks: Vec<&'a Remark>,
    pub flags: &'a [String],
    pub unit: &'a dyn Unit,
    pub unit_name: &'static str,
    /// What brings vector forms of the C library's functions.
    pub library: Option<Remedy>,
}

/// What is in the way, in the order in which a user should hear of it.
const OBSTACLES: [fn(&Case) -> Option<Finding>; 10] = [
    body::call,
    body::volatile,
    body::exit,
    memory::dependence,
    carried::unrecognised,
    memory::same_address,
    memory::overlap,
    body::inexact_unit,
    carried::float_order,
    size,
];

/// What may have made the cost model decline, the dearest first. Each gives a clause.
const EXPENSES: [fn(&Case) -> Option<Finding>; 4] =
    [body::division, memory::dear_access, memory::conditional_access, carried::previous];

pub fn uncounted_exits(subject: &mut Subject) -> Vec<InstId> {
    let mut exiting = subject.loops.exiting(subject.id);
    exiting.retain(|&block| subject.evolution.exit_count(subject.id, block).backedges.is_err());
    exiting.into_iter().filter_map(|block| subject.function.terminator(block)).collect()
}

pub fn counting(subject: &mut Subject) -> FxHashSet<InstId> {
    let mut found = FxHashSet::default();
    for inst in subject.insts.clone() {
        let values = match *subject.op(inst) {
            Op::ICmp { lhs, rhs, .. } => vec![lhs, rhs],
            _ => vec![inst.into()],
        };
        let mut is_affine = |value| {
            let expr = subject.evolution.of(value);
            expr.and_then(|expr| subject.evolution.stride(expr, subject.id)).is_some()
        };
        found.extend(values.into_iter().all(&mut is_affine).then_some(inst));
    }
    found
}

impl<'a> Case<'a> {
    pub fn remark(&self, names: &[&str]) -> Option<&'a Remark> {
        self.remarks.iter().copied().find(|it| names.contains(&&*it.name))
    }

    /// `` `d` and `s` ``, for two accesses through different pointers.
    pub fn both(&self, pair: [&Access; 2]) -> String {
        let [a, b] = match pair.map(|it| it.pointer(&self.subject)) {
            [Some(a), Some(b)] if a != b => [a, b].map(|name| format!("`{name}`")),
            _ => pair.map(|it| self.subject.mention(it.inst)),
        };
        format!("{a} and {b}")
    }

    pub fn obstacles(&self) -> Vec<Finding> {
        let mut found: Vec<Finding> = OBSTACLES.iter().filter_map(|find| find(self)).collect();
        // An index that is no counter is why the distance is unknown.
        if found.iter().any(|it| it.cause.rule == rules::RECURRENCE.id) {
            found.sort_by_key(|it| it.cause.rule == rules::MAY_MEET.id);
        }
        let is_declined = self.remark(&["VectorizationNotBeneficial"]).is_some();
        // A type that the unit lacks is hidden behind any other obstacle, and no fix of that helps.
        let is_mendable = !found.is_empty() && found.iter().all(|it| !it.remedies.is_empty());
        if is_declined || is_mendable {
            let lacking = body::lacking_type(self)
                .filter(|it| is_declined || !it.cause.reason.contains("integers"));
            found.splice(0..0, lacking);
        }
        if is_declined && found.is_empty() {
            found.extend(body::dear_call(self).or_else(|| self.expense()));
        }
        if found.is_empty() && self.copy.is_widened && self.remark(&["Vectorized"]).is_some() {
            found.extend(EXPENSES.iter().find_map(|find| find(self)).map(|it| {
                it.after("The vectoriser took the loop, but each lane is done on its own", "")
            }));
        }
        found
    }

    fn expense(&self) -> Option<Finding> {
        let finding = EXPENSES.iter().find_map(|find| find(self))?;
        let pair = self.accesses.overlapping().next();
        let overlap =
            pair.map_or(String::new(), |pair| format!(", and {} may overlap", self.both(pair)));
        let finding = finding.after("The cost model finds vectors slower", &overlap);
        Some(finding.with(pair.map(|_| Remedy::Restrict).into_iter().chain([Remedy::Force])))
    }
}

fn size(case: &Case) -> Option<Finding> {
    let remark = case.remark(&["CantVersionLoopWithOptForSize", "NoTailLoopWithOptForSize"])?;
    let because = match case.copy.processor.0.contains(" optsize") {
        true => "the function is optimised for size",
        false => "the loop is short",
    };
    let pair =
        case.accesses.overlapping().next().filter(|_| remark.message.contains("pointer check"));
    let reason = match pair {
        Some(pair) => format!(
            "{} may overlap, and no check is made at run time, as {because}.",
            case.both(pair)
        ),
        None => format!(
            "The vector loop would need a scalar one beside it, and none is made, as {because}."
        ),
    };
    Some(
        Finding::new(&rules::SIZE, reason)
            .with(pair.map(|_| Remedy::Separate).into_iter().chain([Remedy::Force])),
    )
}
