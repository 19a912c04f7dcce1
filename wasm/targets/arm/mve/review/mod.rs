//! Why LLVM's vectoriser masked a loop's tail or not, and why `hardware-loops` took a loop or not.
//!
//! Neither pass says. So their rules are evaluated on the IR that they were given, and what they
//! really did is read from the IR that they left. A reason is given only if the two agree.
//!
//! ```text
//! for (i = 0; i < n; i++)         The vectoriser masks only a loop with one comparison, and the
//!     y[i] = x[i] < 0 ? 0 : 1;    `<` on `x[i]` is a second: mve.mask.compare
//! ```
//!
//! - `mask` has what comes before ARM's own rules: size, flags, pragmas, and the count.
//! - `body` has the rules of `ARMTTIImpl::preferPredicateOverEpilogue`.
//! - `counter` has those of `ARMTTIImpl::isHardwareLoopProfitable`, and `calls` says which
//!   instructions that function takes for calls.
//! - `intrinsics` is for loops that work on vectors already.
//! - `outcome` reads what LLVM did.

mod body;
mod calls;
mod counter;
mod intrinsics;
mod mask;
mod outcome;
pub mod rules;
mod subject;

use passlens_analysis::{Evolution, IrLoops};
use rustc_hash::FxHashSet;

use crate::{LoopPass, LoopStep, Review};
use subject::Subject;

pub fn review(step: &LoopStep) -> Vec<Review> {
    let loops = IrLoops::new(step.function);
    let evolution = Evolution::new(step.module, step.function, &loops);
    let mut subject = Subject::new(step, &loops, evolution);
    match step.pass {
        LoopPass::Vectoriser if step.subtarget.has("mve") => of_vectoriser(&mut subject),
        LoopPass::HardwareLoops if step.subtarget.has("v8.1m.main") => of_counters(&mut subject),
        _ => vec![],
    }
}

fn of_vectoriser(subject: &mut Subject) -> Vec<Review> {
    let loops = subject.loops;
    let vectorised = subject.step.after.map(|after| outcome::vectorised(subject, after));
    let innermost = loops.iter().filter(|&id| loops.children(id).is_empty());
    let reviews = innermost.filter_map(|id| {
        if let Some(seen) = intrinsics::describe(subject, id) {
            return Some(seen.review(subject, id));
        }
        let did = match &vectorised {
            Some(vectorised) => Some(*vectorised.get(&id)?),
            None => None,
        };
        let deeds = ["does not mask the tail", "masks the tail"];
        let forecast = mask::forecast(subject, id).checked(did, &rules::MASK_UNKNOWN, deeds);
        Some(forecast.review(subject, id))
    });
    reviews.collect()
}

/// Inner loops come first, as in the pass.
fn of_counters(subject: &mut Subject) -> Vec<Review> {
    let seen = subject.step.after.map(|after| outcome::with_counter(subject, after));
    let mut counted = FxHashSet::default();
    let reviews = subject.loops.iter().rev().filter_map(|id| {
        let did = match &seen {
            Some(seen) => Some(*seen.get(&id)?),
            None => None,
        };
        let deeds = ["makes no hardware loop", "makes a hardware loop"];
        let forecast = counter::forecast(subject, id, &counted);
        let forecast = forecast.checked(did, &rules::COUNTER_UNKNOWN, deeds);
        counted.extend(forecast.will.then_some(id));
        Some(forecast.review(subject, id))
    });
    reviews.collect()
}
