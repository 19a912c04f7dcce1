//! Work on many functions at once, where there are threads.

use std::num::NonZero;
use std::{panic, thread};

/// A thread pays for its start only with about this many functions.
const SMALLEST_SHARE: usize = 32;
/// As much as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// How many items each thread should take. With few items or one core, that is all.
pub fn share_size(items: usize) -> usize {
    if cfg!(target_family = "wasm") || items < 2 * SMALLEST_SHARE {
        return items.max(1);
    }
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    items.div_ceil(cores).max(SMALLEST_SHARE)
}

/// Does `work` on each share, the first on this thread. The results are in order.
pub fn map<S: Send, R: Send>(
    mut shares: impl Iterator<Item = S>,
    work: impl Fn(S) -> R + Sync,
) -> Vec<R> {
    if cfg!(target_family = "wasm") {
        return shares.map(work).collect();
    }
    let (first, work) = (shares.next(), &work);
    thread::scope(|scope| {
        let start = |share| {
            let thread = thread::Builder::new().stack_size(STACK_BYTES);
            thread.spawn_scoped(scope, move || work(share)).expect("a thread can be started")
        };
        let others: Vec<_> = shares.map(start).collect();
        let own = first.map(work);
        let results =
            others.into_iter().map(|it| it.join().unwrap_or_else(|e| panic::resume_unwind(e)));
        own.into_iter().chain(results).collect()
    })
}
