//! Gathers what a file shows of its era, and settles on a dialect.

use super::{CURRENT_RELEASE, Change, Dialect, Era};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence {
    new: u32,
    old: u32,
    /// Old spellings that LLVM 22 still reads. They count only in a file that is old anyway.
    tolerated: u32,
    oldest: u8,
    newest: u8,
}

impl Default for Evidence {
    fn default() -> Self {
        Self { new: 0, old: 0, tolerated: 0, oldest: 0, newest: CURRENT_RELEASE }
    }
}

impl Evidence {
    pub fn saw_new(&mut self, change: Change) {
        self.new |= change.bit();
        self.oldest = self.oldest.max(change.release());
    }

    pub fn saw_old(&mut self, change: Change) {
        self.old |= change.bit();
    }

    pub fn saw_tolerated(&mut self, change: Change) {
        self.tolerated |= change.bit();
    }

    pub fn add(&mut self, other: Self) {
        (self.new, self.old) = (self.new | other.new, self.old | other.old);
        self.tolerated |= other.tolerated;
        (self.oldest, self.newest) = (self.oldest.max(other.oldest), self.newest.min(other.newest));
    }

    /// For an upgrade, which also mends what LLVM 22 would still read.
    pub fn tolerate_nothing(&mut self) {
        self.old |= self.tolerated;
    }

    pub fn saw_era(&mut self, Era(first, end): Era) {
        self.oldest = self.oldest.max(first);
        self.newest = self.newest.min(end - 1);
    }

    /// Whether anything was seen that is not of LLVM 22.
    pub fn is_old(&self) -> bool {
        self.old != 0 || self.newest < CURRENT_RELEASE
    }

    /// Takes the newest release that fits. What was seen of a change outweighs its release.
    pub fn settle(&self) -> Dialect {
        let among = |bits: u32| Change::ALL.iter().filter(move |change| bits & change.bit() != 0);
        let before_all = |bits| among(bits).map(|change| change.release() - 1).min();
        let old = self.old & !self.new;
        let mut release = before_all(old).map_or(self.newest, |release| release.min(self.newest));
        if release < CURRENT_RELEASE {
            let telling = among(self.tolerated).filter(|change| change.release() > self.oldest);
            release = telling.fold(release, |release, change| release.min(change.release() - 1));
        }
        release = release.max(self.oldest);
        let later = Change::ALL.iter().filter(|change| change.release() > release);
        Dialect { release, lacking: later.fold(old, |bits, change| bits | change.bit()) }
    }
}
