//! Whether a compile with a candidate gave what a fix has to give.

use super::candidate::Candidate;
use crate::copies::Copy;
use crate::remarks::Remarks;
use crate::{Cost, Verdict};

/// A fix that overrides one of LLVM's estimates has to win by this factor in ours.
const CLEAR_GAIN: f64 = 1.1;
/// Tail predication saves the remainder, so the loop itself need only be about as fast.
const SAME_SPEED: f64 = 0.95;

pub fn rank(copy: &Copy) -> u8 {
    copy.verdict.rank(!copy.has_vectors)
}

/// The copies of one loop that are in one function by one way. `all` is sorted as `find` gives it.
fn siblings<'c>(copy: &Copy, all: &'c [Copy]) -> Vec<&'c Copy> {
    let first = all.partition_point(|it| it.site.start < copy.site.start);
    let same_loop = all[first..].iter().take_while(|it| it.site.start == copy.site.start);
    same_loop.filter(|it| it.function == copy.function && it.site == copy.site).collect()
}

/// What became of `copy`, the piece that decides its verdict first. Where copies cannot be told
/// apart, that is the worst of them.
pub fn successors<'c>(
    copy: &Copy,
    before: &[Copy],
    after: &'c [Copy],
    splits: bool,
) -> Vec<&'c Copy> {
    let (old, mut new) = (siblings(copy, before), siblings(copy, after));
    if splits && old.len() == 1 {
        new.sort_by_key(|it| std::cmp::Reverse(rank(it)));
        return new;
    }
    if new.iter().any(|it| it.conditions == copy.conditions) {
        new.retain(|it| it.conditions == copy.conditions);
    }
    new.into_iter().min_by_key(|it| rank(it)).into_iter().collect()
}

/// The clause that says why `new` is no better verdict than `old`'s.
pub fn shortfall(old: &Copy, new: Option<&Copy>) -> Option<String> {
    match new {
        None => Some("the function no longer holds the loop".into()),
        Some(new) if new.verdict == Verdict::Gone => {
            Some("the loop is gone, so it cannot be timed".into())
        }
        Some(new) if rank(new) > rank(old) => None,
        Some(new) if new.verdict == old.verdict && old.has_call && !new.has_call => {
            Some(format!("the call goes away, but the loop is still {}", new.verdict))
        }
        Some(new) if new.verdict == old.verdict => {
            Some(format!("the loop is still {}", new.verdict))
        }
        Some(new) => Some(format!("the loop becomes {}", new.verdict)),
    }
}

/// The clause that says what else the candidate spoils, in the function that has the loop.
pub fn harm(
    copy: &Copy,
    candidate: &Candidate,
    before: &[Copy],
    after: &[Copy],
    remarks: &Remarks,
) -> Option<String> {
    let mut said = remarks.anywhere(&copy.site.start.place);
    if !candidate.edits.is_empty() && said.any(|it| it.pass == "transform-warning") {
        return Some(
            "clang warns that it cannot follow the pragma in every copy of the loop".into(),
        );
    }
    let neighbours = before
        .iter()
        .filter(|it| it.site.start.owner == copy.site.start.owner && !std::ptr::eq(*it, copy));
    neighbours.filter(|old| old.inner.is_none()).find_map(|old| {
        let new = *successors(old, before, after, candidate.splits).first()?;
        (rank(new) < rank(old) && new.verdict != Verdict::Gone).then(|| {
            format!("the loop on line {} becomes {}", old.site.start.place.line, new.verdict)
        })
    })
}

pub fn slowness(old: &Copy, candidate: &Candidate, before: &Cost, after: &Cost) -> Option<String> {
    let needed = match old.verdict {
        Verdict::Vectorised => SAME_SPEED,
        _ if candidate.forces || candidate.splits || old.verdict == Verdict::Gone => CLEAR_GAIN,
        _ => 1.0,
    };
    let (before, after) = (before.cycles_per_element, after.cycles_per_element);
    if before == 0.0 || after == 0.0 {
        return Some("`llvm-mca` cannot time the loop".into());
    }
    (before < after * needed).then(|| {
        format!("it is no faster: about {after:.2} cycles for each element, against {before:.2}")
    })
}
