//! Turns the dumps of one function into steps.
//!
//! With a dump on both sides of a pass, those are its step. Otherwise the other side is the nearest
//! dump, which may be of another extent: a module, the function, or one of its loops.
//!
//! Once a loop pass has changed the function, its last whole dump is no pass's input any more. The
//! loop's dump cannot be put into it: the pass may have changed and renumbered other blocks too.

use passlens_base::trace::{Language, SnapshotId};
use rustc_hash::FxHashSet;

use crate::body::{Dump, is_label, lines};
use crate::record::{Caveat, Entry, PassId};
use crate::round::Round;
use crate::sameness::{Values, block_digests, blocks_text, equal_but_for_numbering};

/// A dump, and the snapshot that it is stored as.
#[derive(Clone, Copy)]
pub struct Seen<'a> {
    pub id: SnapshotId,
    pub dump: Dump<'a>,
}

/// What a banner says beyond its dump.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    Nothing,
    Changed,
    /// The pass has changed the function if this is the first that the log shows of it.
    ChangedIfNew,
}

struct Kept {
    id: SnapshotId,
    language: Language,
    text: Vec<u8>,
}

pub struct History {
    pub name: String,
    pub initial: SnapshotId,
    pub steps: Vec<Entry>,
    /// The pass whose Before dump is the latest.
    pub running: Option<PassId>,
    pub round: Round,
    /// The snapshot that stands for no text.
    nothing: SnapshotId,
    whole: Option<Kept>,
    /// The latest dump, if that is of a loop.
    last_loop: Option<Kept>,
    /// A pass that has changed the function since `whole`.
    outdated_by: Option<PassId>,
    /// The blocks of `whole` and of the loops since, once they are needed.
    known_blocks: Option<FxHashSet<u64>>,
    /// A step whose result the log has not shown yet, and whether it is sure to have changed it.
    unseen: Option<(usize, bool)>,
}

impl History {
    pub fn new(name: String, nothing: SnapshotId) -> Self {
        Self {
            name,
            initial: nothing,
            steps: vec![],
            running: None,
            round: Round::default(),
            nothing,
            whole: None,
            last_loop: None,
            outdated_by: None,
            known_blocks: None,
            unseen: None,
        }
    }

    pub fn latest(&self) -> SnapshotId {
        self.last_loop.as_ref().or(self.whole.as_ref()).map_or(self.nothing, |kept| kept.id)
    }

    pub fn exists(&self) -> bool {
        self.latest() != self.nothing
    }

    pub fn is_machine_code(&self) -> bool {
        self.whole.as_ref().is_some_and(|kept| kept.language == Language::MachineDump)
    }

    /// Whether its blocks are those of a dump, which may have no header.
    pub fn has_blocks(&self, text: &[u8]) -> bool {
        let has_them =
            |kept: &Kept| equal_but_for_numbering(blocks_text(&kept.text), blocks_text(text));
        self.whole.as_ref().is_some_and(has_them)
    }

    pub fn before(&mut self, pass: PassId, seen: Seen) {
        if let Some(previous) = self.running.take() {
            self.after(previous, seen, Claim::Nothing);
        }
        if !(seen.dump.is_hollow() && self.exists()) {
            self.learn(seen);
        }
        self.running = Some(pass);
    }

    pub fn after(&mut self, pass: PassId, seen: Seen, claim: Claim) {
        let (before, caveat) = if self.running.take() == Some(pass) {
            // A pass that deletes its loop prints all that is left.
            let is_wider = !seen.dump.is_loop && self.outdated_by.is_none();
            (self.whole.as_ref().filter(|_| is_wider).map_or(self.latest(), |it| it.id), None)
        } else if let Some(earlier) = self.reveal_unseen(seen) {
            let before = if claim == Claim::Changed { earlier.before } else { seen.id };
            (before, (before != seen.id).then_some(Caveat::Includes(earlier.pass)))
        } else {
            self.infer_before(seen, claim)
        };
        self.unseen = None;
        self.steps.push(Entry { pass, before, after: seen.id, caveat });
        let may_have_changed =
            before != seen.id || matches!(caveat, Some(Caveat::OnlyLoopsSince(_)));
        if seen.dump.is_loop && may_have_changed && self.outdated_by.replace(pass).is_none() {
            self.known_blocks = None;
        }
        self.learn(seen);
    }

    /// Takes a dump as the function's state, without a step.
    pub fn learn(&mut self, seen: Seen) {
        if let Some((index, _)) = self.unseen.take()
            && !self.shows_nothing_new(seen)
        {
            self.steps[index] = Entry { after: seen.id, caveat: None, ..self.steps[index] };
        }
        if self.initial == self.nothing && self.steps.len() <= 1 {
            self.initial = seen.id;
        }
        if seen.dump.is_loop {
            self.round.note_dump();
        }
        let values = self.values();
        let slot = if seen.dump.is_loop { &mut self.last_loop } else { &mut self.whole };
        let is_new = slot.as_ref().is_none_or(|kept| kept.id != seen.id);
        if is_new {
            *slot = Some(Kept {
                id: seen.id,
                language: seen.dump.language,
                text: seen.dump.text.to_vec(),
            });
        }
        if !seen.dump.is_loop {
            self.last_loop = None;
            if self.outdated_by.take().is_some() || is_new {
                self.known_blocks = None;
            }
        } else if let Some(known) = self.known_blocks.as_mut().filter(|_| is_new) {
            known.extend(block_digests(seen.dump.text, values));
        }
    }

    /// A step without a dump of its own.
    pub fn unchanged(&mut self, pass: PassId, caveat: Option<Caveat>) {
        self.running = None;
        self.steps.push(Entry { pass, before: self.latest(), after: self.latest(), caveat });
    }

    /// A step whose result can only show in a later dump.
    pub fn unseen(&mut self, pass: PassId, is_change: bool) {
        self.unseen = Some((self.steps.len(), is_change));
        self.unchanged(pass, Some(Caveat::ResultUnseen));
        if let Some((step, whole)) = self.steps.last_mut().zip(self.whole.as_ref())
            && self.outdated_by.is_none()
        {
            (step.before, step.after) = (whole.id, whole.id);
        }
    }

    pub fn deleted(&mut self, pass: PassId) {
        let before = self.whole.take().map_or(self.latest(), |kept| kept.id);
        self.steps.push(Entry { pass, before, after: self.nothing, caveat: None });
        (self.running, self.last_loop, self.known_blocks, self.unseen) = (None, None, None, None);
    }

    /// Gives a dump to the step that is known to have changed the function out of sight.
    fn reveal_unseen(&mut self, seen: Seen) -> Option<Entry> {
        let (index, _) = self.unseen.filter(|&(_, is_change)| is_change && !seen.dump.is_loop)?;
        let step = &mut self.steps[index];
        (step.after, step.caveat) = (seen.id, Some(Caveat::ResultFromLaterDump));
        Some(*step)
    }

    fn infer_before(&mut self, seen: Seen, claim: Claim) -> (SnapshotId, Option<Caveat>) {
        if !self.exists() {
            let is_new = claim != Claim::Nothing;
            return (if is_new { self.nothing } else { seen.id }, Some(Caveat::InputUnseen));
        }
        if claim != Claim::Changed && self.shows_nothing_new(seen) {
            return (seen.id, None);
        }
        // Under `-print-changed=quiet` most passes are missing, so their order says nothing.
        let is_on_last_loop = claim != Claim::ChangedIfNew && self.round.is_on_last_loop();
        let is_same_loop = |kept: &&Kept| {
            seen.dump.is_loop && (is_on_last_loop || header(&kept.text) == header(seen.dump.text))
        };
        let (None, Some(whole)) = (self.last_loop.as_ref().filter(is_same_loop), &self.whole)
        else {
            return (self.latest(), None);
        };
        match self.outdated_by {
            None => {
                let unseen = self.unseen.map(|(index, _)| self.steps[index].pass);
                (whole.id, unseen.map(Caveat::Includes))
            }
            Some(_) if !seen.dump.is_loop && self.changes_last_loop(seen.dump) => {
                (self.latest(), Some(Caveat::LoopOnly))
            }
            Some(pass) if claim == Claim::Nothing => (seen.id, Some(Caveat::OnlyLoopsSince(pass))),
            Some(pass) => (whole.id, Some(Caveat::Includes(pass))),
        }
    }

    /// The latest loop has the current numbers, so it must be there to the letter.
    fn changes_last_loop(&self, dump: Dump) -> bool {
        self.last_loop.as_ref().is_some_and(|last| {
            let blocks: FxHashSet<_> =
                block_digests(dump.text, Values::Numbered).into_iter().collect();
            !block_digests(&last.text, Values::Numbered).iter().all(|it| blocks.contains(it))
        })
    }

    pub fn shows_nothing_new(&mut self, seen: Seen) -> bool {
        let Seen { id, dump } = seen;
        if id == self.latest() {
            return true;
        }
        if !dump.is_loop && self.outdated_by.is_none() {
            let is_equal =
                |kept: &Kept| kept.id == id || equal_but_for_numbering(&kept.text, dump.text);
            return self.whole.as_ref().is_some_and(is_equal);
        }
        let has_same_header = |last: &Kept| header(&last.text) == header(dump.text);
        let holds_last_loop = !dump.is_loop || self.last_loop.as_ref().is_some_and(has_same_header);
        if holds_last_loop && self.changes_last_loop(dump) {
            return false;
        }
        let values = self.values();
        let known = self.known_blocks.get_or_insert_with(|| {
            let texts = self.whole.iter().chain(&self.last_loop);
            texts.flat_map(|kept| block_digests(&kept.text, values)).collect()
        });
        block_digests(dump.text, values).iter().all(|digest| known.contains(digest))
    }

    fn values(&self) -> Values {
        if self.outdated_by.is_some() { Values::Unnumbered } else { Values::Numbered }
    }
}

/// The label of a loop's header.
pub fn header(text: &[u8]) -> &[u8] {
    let has_preheader = text.starts_with(b"; Preheader:");
    let mut body = lines(text).skip_while(|line| has_preheader && !line.starts_with(b"; Loop:"));
    let label = body.find(|line| is_label(line)).unwrap_or_default();
    label.split(|&byte| byte == b':').next().unwrap_or_default()
}
