//! How often a loop goes round.
//!
//! Each exit that is tested in every round gives a count, from its condition (`conditions`) solved
//! for the round in which it first fails (`equations`, `bounds`). The loop's count is the least.

mod bounds;
mod conditions;
mod conduct;
mod equations;

use passlens_ir::{BlockId, InstId, Op};

pub(super) use conduct::Conduct;

use super::{Evolution, Expr, Extreme, Kind};
use crate::LoopId;

/// In branches back to the header. The body runs once more than that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TripCount {
    pub backedges: Result<Expr, NoCount>,
    pub most_backedges: Option<u64>,
}

/// Why a count is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoCount {
    /// A clause: no capital and no full stop.
    pub cause: &'static str,
    /// The comparison or the branch.
    pub about: Option<InstId>,
}

/// Counts that wait for the ranges in another loop. Further ones are left until they are asked for.
const MOST_OPEN_COUNTS: u32 = 5;
const TOO_LARGE: &str = "working it out meets a limit of size";

impl TripCount {
    fn unknown(cause: &'static str) -> Self {
        Self { backedges: Err(NoCount { cause, about: None }), most_backedges: None }
    }

    fn blaming(mut self, id: Option<InstId>) -> Self {
        if let Err(NoCount { about, .. }) = &mut self.backedges {
            *about = about.or(id);
        }
        self
    }
}

impl Evolution<'_> {
    pub fn trip_count(&mut self, id: LoopId) -> TripCount {
        if let Some(&known) = self.counts.get(&id) {
            return known;
        }
        if self.open_counts == MOST_OPEN_COUNTS {
            return TripCount::unknown(TOO_LARGE);
        }
        self.open_counts += 1;
        // Reading the exit's condition may ask for this very count.
        self.counts.insert(id, TripCount::unknown("it depends on itself"));
        let mark = self.ranged.len();
        let count = self.attempt(|this| this.count_all_exits(id));
        let count = count.unwrap_or(TripCount::unknown(TOO_LARGE));
        self.open_counts -= 1;
        self.counts.insert(id, count);
        self.drafts.note_loop(id);
        if count.most_backedges.is_some() {
            self.forget_ranges_since(mark, id);
            self.forget_values_of(id);
        }
        count
    }

    /// The count that the loop would have if `block` were its only way out.
    pub fn exit_count(&mut self, id: LoopId, block: BlockId) -> TripCount {
        let branch = self.function.terminator(block);
        let count = match (self.loops.latch(id), branch.map(|it| &self.function[it].op)) {
            (None, _) => TripCount::unknown("the loop has several ways back to its start"),
            (Some(latch), _) if !self.loops.dominates(block, latch) => {
                TripCount::unknown("an exit is tested only in some rounds")
            }
            (_, Some(&Op::CondBr { condition, if_true, .. })) => {
                let is_alone = self.conduct(id).only_exiting == Some(block);
                self.count_while(id, condition, self.loops.contains(id, if_true), is_alone)
            }
            _ => TripCount::unknown("an exit is no two-way branch"),
        };
        count.blaming(branch)
    }

    /// The greatest number that is known to divide how often the body runs.
    pub fn trip_multiple(&mut self, id: LoopId) -> u64 {
        let Ok(backedges) = self.trip_count(id).backedges else { return 1 };
        let backedges = self.guarded(backedges, id);
        let trips = self.offset(backedges, 1);
        let trips = self.guarded(trips, id);
        // A count that wraps to zero stands for a power of two.
        let multiple = self.multiple(trips);
        if self.range(trips).unsigned.min > 0 {
            multiple
        } else {
            1 << self.trailing_zeros(trips).min(63)
        }
    }

    fn count_all_exits(&mut self, id: LoopId) -> Option<TripCount> {
        self.conduct(id);
        let mut count = None;
        for block in self.loops.exiting(id) {
            self.spend(1).then_some(())?;
            if !self.never_leaves(id, block) {
                let own = self.exit_count(id, block);
                count = Some(count.map_or(own, |count| self.earlier_of(count, own)));
            }
        }
        Some(count.unwrap_or(TripCount::unknown("the loop has no exit")))
    }

    fn never_leaves(&self, id: LoopId, block: BlockId) -> bool {
        let branch = self.function.terminator(block).map(|it| &self.function[it].op);
        let Some(&Op::CondBr { condition, if_true, .. }) = branch else { return false };
        self.module.as_number(condition) == Some(self.loops.contains(id, if_true).into())
    }

    /// Of a loop that ends as soon as either count is reached.
    fn earlier_of(&mut self, a: TripCount, b: TripCount) -> TripCount {
        let most_backedges = a.most_backedges.into_iter().chain(b.most_backedges).min();
        let backedges = a.backedges.and_then(|a| {
            let b = b.backedges?;
            let bits = self.bits(a).max(self.bits(b));
            let both = [a, b].map(|count| self.resize(count, bits, false));
            let least = self.extreme(Extreme::UMin, &both);
            self.counted(least, None).backedges
        });
        TripCount { backedges, most_backedges }
    }

    /// A count that is known, and is no more than `most`.
    fn counted(&mut self, backedges: Expr, most: Option<i128>) -> TripCount {
        if self.is_too_large(backedges) {
            return TripCount::unknown(TOO_LARGE);
        }
        let most = self.range(backedges).unsigned.max.min(most.unwrap_or(i128::MAX));
        TripCount { backedges: Ok(backedges), most_backedges: Some(most.max(0) as u64) }
    }

    /// The ranges of the loop's recurrences will be narrower now that its count is known.
    fn forget_ranges_since(&mut self, mark: usize, id: LoopId) {
        for expr in self.ranged.split_off(mark) {
            if self.any_part(expr, &mut |part| self.kind(part) == Kind::Recurrence(id)) {
                self.ranges[expr] = None;
            }
        }
    }
}
