//! Follows the differences between two pipelines from pass to pass, to find where the last began.
//!
//! A difference is a pair of neighbouring lines that one side has more often than the other. Each
//! remembers the moment that it comes from. A pass that replaces differences by others hands their
//! moment on, and one that only takes differences away has undone them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::reading::Reading;
use crate::hash::mix;
use crate::sides::Sides;

/// 0 is the input, and N follows the Nth pair of steps.
pub type Moment = u32;

/// Stands for a difference that no pair of lines shows, such as one of two swapped operands.
const ELSEWHERE: u64 = 0;

#[derive(Default)]
pub struct Differences(FxHashMap<u64, Moment>);

impl Differences {
    /// Where the oldest of them comes from.
    pub fn origin(&self) -> Option<Moment> {
        self.0.values().copied().min()
    }

    /// `may_be_a_cause` is false where both sides ran the same code: whatever else differs after
    /// it then follows from what differed before.
    pub fn advance(&mut self, now: Moment, sides: Sides<&Reading>, may_be_a_cause: bool) {
        if sides.before.is_fragment || sides.after.is_fragment {
            // A loop says nothing of the rest of its function, so it cannot end a difference.
            if self.0.is_empty() && loops_differ(sides) {
                self.0.insert(ELSEWHERE, now);
            }
            return;
        }
        if sides.before.digest == sides.after.digest {
            return self.0.clear();
        }
        let mut surplus = FxHashMap::<u64, i32>::default();
        for (reading, sign) in [(sides.before, 1), (sides.after, -1)] {
            let mut previous = 0;
            for &shape in &reading.shapes {
                *surplus.entry(mix(std::mem::replace(&mut previous, shape), shape)).or_default() +=
                    sign;
            }
        }
        surplus.retain(|_, count| *count != 0);
        if surplus.is_empty() {
            surplus.insert(ELSEWHERE, 1);
        }
        let gone = self.0.iter().filter(|(pair, _)| !surplus.contains_key(pair));
        let replaced = gone.map(|(_, moment)| *moment).min();
        let source = replaced.or(self.origin().filter(|_| !may_be_a_cause)).unwrap_or(now);
        let dated = |pair| (pair, self.0.get(&pair).copied().unwrap_or(source));
        self.0 = surplus.into_keys().map(dated).collect();
    }
}

fn loops_differ(Sides { before, after }: Sides<&Reading>) -> bool {
    let exceeds = |part: &Reading, other: &Reading| {
        let known: FxHashSet<u64> = other.shapes.iter().copied().collect();
        part.is_fragment && part.shapes.iter().any(|shape| !known.contains(shape))
    };
    exceeds(before, after) || exceeds(after, before)
}
