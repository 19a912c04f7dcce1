//! How two paired lines differ, and in which tokens.

use passlens_syntax::listing::{Detail, LineKind, Syntax, Token, TokenKind};

use super::Diff;
use crate::sides::Sides;
use crate::{Change, Side, align, hash};

impl Diff {
    pub(super) fn compare_pairs(&self) -> Vec<Change> {
        let mut differences = vec![Change::Same; self.listings.before.lines.len()];
        for (before, after) in self.pairing.lines.pairs() {
            differences[before as usize] = self.compare(Sides::new(before, after));
        }
        differences
    }

    /// How a paired line of the side before differs from its partner.
    pub(crate) fn difference(&self, before: u32) -> Change {
        self.differences[before as usize]
    }

    fn compare(&self, lines: Sides<u32>) -> Change {
        let texts = Sides::from_fn(|side| self.listings[side].line_text(lines[side]));
        if !self.agree(lines, false) {
            let is_hidden = self.options.compact && self.agree(lines, true);
            if is_hidden { Change::Hidden } else { Change::Changed }
        } else if texts.before == texts.after {
            Change::Same
        } else if self.listings.before.syntax == Syntax::Text {
            Change::Changed
        } else if texts.before.trim() == texts.after.trim() {
            Change::Same
        } else {
            Change::Renumbered
        }
    }

    fn agree(&self, lines: Sides<u32>, only_visible: bool) -> bool {
        let meanings = Sides::from_fn(|side| {
            let tokens = self.listings[side].tokens(lines[side]).iter();
            let compared = tokens.filter(move |token| self.is_compared(token, only_visible));
            compared.map(move |token| self.meaning(side, token))
        });
        if self.is_unordered(lines.before) {
            let sorted = meanings.map(|meanings| {
                let mut meanings: Vec<_> = meanings.collect();
                meanings.sort_unstable();
                meanings
            });
            return sorted.before == sorted.after;
        }
        meanings.before.eq(meanings.after)
    }

    fn is_unordered(&self, before: u32) -> bool {
        !self.options.strict && self.listings.before.line(before).kind == LineKind::LiveIns
    }

    /// Annotations follow from other lines, where their change shows. A register mask does not.
    fn is_compared(&self, token: &Token, only_visible: bool) -> bool {
        let is_derived =
            token.detail == Some(Detail::Annotation) && token.kind != TokenKind::Register;
        if only_visible { token.is_visible() } else { self.options.strict || !is_derived }
    }

    fn meaning(&self, side: Side, token: &Token) -> u64 {
        let listing = &self.listings[side];
        if self.options.strict {
            hash::of_text(listing.text_of(token))
        } else {
            self.renaming.meaning(side, listing, token)
        }
    }

    /// For each token of a line, whether its partner lacks it.
    pub(super) fn changed_tokens(&self, side: Side, line: u32) -> Vec<bool> {
        let mut changed = vec![false; self.listings[side].tokens(line).len()];
        let Some(partner) = self.pairing.lines.partner(side, line) else { return changed };
        let lines = Sides::from_fn(|it| if it == side { line } else { partner });
        if self.difference(lines.before) != Change::Changed {
            return changed;
        }
        let tokens = Sides::from_fn(|side| self.listings[side].tokens(lines[side]));
        let compared = tokens.map(|tokens| {
            let wanted =
                (0..).zip(tokens).filter(|(_, it)| self.is_compared(it, self.options.compact));
            wanted.map(|(index, _)| index).collect::<Vec<u32>>()
        });
        let key = |side, index: u32| self.meaning(side, &tokens[side][index as usize]);
        let kept = match self.is_unordered(lines.before) {
            true => align::by_occurrence(&compared, key),
            false => align::in_order(&compared, key),
        };
        for &index in &compared[side] {
            changed[index as usize] = true;
        }
        for (before, after) in kept {
            changed[Sides::new(before, after)[side] as usize] = false;
        }
        changed
    }
}
