//! Accesses that keep iterations in order, and accesses that cost too much.

use super::accesses::{Access, Relation, Step};
use super::{Case, Finding, Remedy, rules};

pub fn dependence(case: &Case) -> Option<Finding> {
    let remark = case.remark(&["UnsafeDep"])?;
    let (subject, accesses) = (&case.subject, &case.accesses);
    let is_forward = remark.message.contains("Forward loop carried");
    let known = accesses.pairs().filter_map(|(first, second, relation)| match relation {
        Relation::Distance(distance) if (distance < 0) == is_forward => {
            Some((first, second, distance))
        }
        _ => None,
    });
    let stores = accesses.all.iter().filter(|it| it.is_store).count();
    let remedies = [
        accesses.early_read().map(|_| Remedy::ReadAhead),
        (stores > 1).then_some(Remedy::Distribute),
    ];
    let remedies = remedies.into_iter().flatten();
    if let Some((first, second, distance)) = known.min_by_key(|it| it.2.abs()) {
        // `earlier` is the one that gets to the address first.
        let (later, earlier) = if distance > 0 { (first, second) } else { (second, first) };
        let when = if distance.abs() == 1 {
            "one iteration".into()
        } else {
            format!("{} iterations", distance.abs())
        };
        let verb = if later.is_store { "overwrites" } else { "reads" };
        let did = if earlier.is_store { "wrote" } else { "read" };
        let [later, earlier] = subject.mentions([later.inst, earlier.inst]);
        let stall = if is_forward { ", and a vector would wait for that store" } else { "" };
        let reason = format!("{later} {verb} what {earlier} {did} {when} before{stall}.");
        return Some(Finding::new(&rules::DEPENDENCE, reason).with(remedies));
    }
    if let Some((first, second, _)) = accesses.pairs().find(|pair| pair.2 == Relation::MayMeet) {
        return Some(may_meet(case, first, second).with(remedies));
    }
    overlap_of(case, accesses.overlapping().next()?, "")
}

fn may_meet(case: &Case, first: &Access, second: &Access) -> Finding {
    let [a, b] = case.subject.mentions([first.inst, second.inst]);
    let reason = match a.starts_with(&b) {
        true => format!("{a} is read and written, and two iterations may pick the same element."),
        false => format!(
            "{a} and {b} go to one array at a distance that is not constant, \
             so they may meet in different iterations."
        ),
    };
    Finding::new(&rules::MAY_MEET, reason)
}

pub fn overlap(case: &Case) -> Option<Finding> {
    let accesses = &case.accesses;
    if case.remark(&["CantReorderMemOps", "TooManyMemoryRuntimeChecks"]).is_some() {
        return overlap_of(
            case,
            accesses.overlapping().next()?,
            ", and there are too many such pairs to check at run time",
        );
    }
    case.remark(&["CantIdentifyArrayBounds", "CantCheckMemDepsAtRunTime"])?;
    if let Some((first, second, _)) = accesses.pairs().find(|pair| pair.2 == Relation::MayMeet) {
        return Some(may_meet(case, first, second));
    }
    let is_irregular = |it: &&Access| it.step == Step::Irregular;
    let unbounded =
        accesses.overlapping().find_map(|pair| Some((pair, pair.into_iter().find(is_irregular)?)));
    if let Some((pair, irregular)) = unbounded {
        let access = case.subject.mention(irregular.inst);
        return overlap_of(
            case,
            pair,
            &format!(", and {access} has no bounds to check at run time"),
        );
    }
    let store = accesses.all.iter().filter(is_irregular).find(|it| it.is_store)?;
    let reason = format!(
        "{} does not move by a fixed step, so two iterations may write the same element.",
        case.subject.mention(store.inst)
    );
    Some(Finding::new(&rules::MAY_MEET, reason))
}

fn overlap_of(case: &Case, pair: [&Access; 2], rest: &str) -> Option<Finding> {
    let reason = format!("{} may overlap{rest}.", case.both(pair));
    Some(Finding::new(&rules::OVERLAP, reason).with([Remedy::Separate]))
}

pub fn same_address(case: &Case) -> Option<Finding> {
    case.remark(&["CantVectorizeStoreToLoopInvariantAddress"])?;
    let store = case.accesses.all.iter().find(|it| it.is_store && it.step == Step::Bytes(0))?;
    let pair = case.accesses.overlapping().find(|pair| pair.iter().any(|it| it.inst == store.inst));
    let why = pair.map_or(String::new(), |pair| {
        format!(": it cannot stay in a register, as {} may overlap", case.both(pair))
    });
    let reason = format!(
        "{} is stored to one address in each iteration{why}.",
        case.subject.mention(store.inst)
    );
    Some(Finding::new(&rules::SAME_ADDRESS, reason).with(pair.map(|_| Remedy::Separate)))
}

/// The clause that names the dearest access, for a loop that the cost model declined.
pub fn dear_access(case: &Case) -> Option<Finding> {
    let dearness = |it: &&Access| match it.step {
        Step::Irregular => u64::MAX,
        Step::Variable => u64::MAX - 1,
        Step::Bytes(step) if step == it.bytes || step == 0 => 0,
        Step::Bytes(step) => step.unsigned_abs() / it.bytes as u64,
    };
    let access =
        case.accesses.all.iter().rev().max_by_key(dearness).filter(|it| dearness(it) > 0)?;
    let what = case.subject.mention(access.inst);
    let (rule, clause) = match access.step {
        Step::Irregular if access.is_store => (&rules::GATHER, format!("{what} is a scatter")),
        Step::Irregular => (&rules::GATHER, format!("{what} is a gather")),
        Step::Variable => {
            (&rules::STRIDE, format!("{what} moves by a step that is known only at run time"))
        }
        Step::Bytes(step) if step == -access.bytes => {
            (&rules::STRIDE, format!("{what} runs backwards"))
        }
        Step::Bytes(step) => (
            &rules::STRIDE,
            format!("{what} moves by {} elements in each iteration", step / access.bytes),
        ),
    };
    Some(Finding::new(rule, clause))
}

pub fn conditional_access(case: &Case) -> Option<Finding> {
    let conditional = case.accesses.all.iter().filter(|it| case.subject.is_conditional(it.inst));
    let access = conditional.min_by_key(|it| !it.is_store)?;
    let verb = if access.is_store { "written" } else { "read" };
    let clause = format!("{} is {verb} only under a condition", case.subject.mention(access.inst));
    Some(Finding::new(&rules::CONDITIONAL, clause))
}
