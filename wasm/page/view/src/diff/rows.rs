//! Sets the lines of both sides in rows, each side in its own order.

use passlens_syntax::listing::LineKind;

use super::{Diff, Row, RowRange};
use crate::align::{self, Stretch};
use crate::sides::Sides;
use crate::{Change, Side};

/// A row, by the numbers of its lines.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub change: Change,
    pub lines: Sides<Option<u32>>,
    /// Whether its lines are partners. A removed and an added line may only share a row.
    pub is_pair: bool,
}

impl Slot {
    fn single(change: Change, side: Side, line: u32) -> Self {
        Self { change, lines: Sides::only(side, line), is_pair: false }
    }

    pub fn change_of(&self, side: Side) -> Change {
        match (self.change, side) {
            (Change::Changed, Side::Before) if !self.is_pair => Change::Removed,
            (Change::Changed, Side::After) if !self.is_pair => Change::Added,
            (change, _) => change,
        }
    }
}

impl Change {
    /// Whether it is drawn as a change.
    pub(crate) fn is_visible(self) -> bool {
        matches!(self, Self::Changed | Self::Moved | Self::Added | Self::Removed)
    }
}

impl Diff {
    pub(super) fn lay_out_rows(&mut self) {
        let shown = Sides::from_fn(|side| {
            self.listings[side].line_numbers().filter(|&line| self.shows(side, line)).collect()
        });
        self.slots = self.arrange(&shown);
        self.rows = if self.options.unified { unify(&self.slots) } else { self.slots.clone() };
        for (index, row) in (0..).zip(&self.rows) {
            for (side, line) in Side::BOTH.into_iter().filter_map(|it| Some((it, row.lines[it]?))) {
                self.row_of_line[side][line as usize] = Some(index);
                // One column shows an unchanged pair once.
                if let Some(partner) = self.pairing.lines.partner(side, line)
                    && !row.change.is_visible()
                {
                    self.row_of_line[side.other()][partner as usize] = Some(index);
                }
            }
        }
    }

    /// Labels outweigh instructions, so that code which is hoisted moves and its blocks do not.
    pub(crate) fn arrange(&self, lines: &Stretch) -> Vec<Slot> {
        let before = &self.listings.before;
        let weight = |line| match before.line(line).block {
            Some(block) if before.line(line).kind == LineKind::Label => {
                (before.lines.len() * before.block(block).lines.len()) as u64
            }
            _ => 1,
        };
        let pairs = match before.syntax == self.listings.after.syntax {
            true => align::pairs_within(lines, &self.pairing.lines),
            false => self.block_starts(lines),
        };
        let anchors = align::staying(pairs, weight);
        let mut slots = Vec::with_capacity(lines.after.len());
        for (gap, anchor) in align::between(lines, &anchors) {
            self.arrange_gap(gap, &mut slots);
            slots.extend(anchor.map(|(before, after)| {
                let is_pair = !self.pairing.lines.is_free(Side::Before, before);
                let change = if is_pair { self.difference(before) } else { Change::Changed };
                Slot { change, lines: Sides::new(Some(before), Some(after)), is_pair }
            }));
        }
        slots
    }

    /// Where the language changes no line is paired, but each block starts level with its own.
    fn block_starts(&self, lines: &Stretch) -> Vec<(u32, u32)> {
        let start = |side: Side, block| {
            let line = self.listings[side].block(block).lines.start;
            lines[side].binary_search(&line).is_ok().then_some(line)
        };
        let blocks = lines.before.iter().filter_map(|&line| {
            let block = self.listings.before.line(line).block?;
            (self.listings.before.block(block).lines.start == line).then_some((line, block))
        });
        let pair = |(line, block)| {
            Some((line, start(Side::After, self.pairing.blocks.partner(Side::Before, block)?)?))
        };
        blocks.filter_map(pair).collect()
    }

    fn arrange_gap(&self, mut gap: Sides<&[u32]>, slots: &mut Vec<Slot>) {
        loop {
            let next = gap.map(|lines| lines.first().copied());
            let has_moved =
                |&side: &Side| next[side].is_some_and(|it| !self.pairing.lines.is_free(side, it));
            let slot = match (Side::BOTH.into_iter().find(has_moved), next.before, next.after) {
                (Some(Side::Before), Some(line), _) => {
                    Slot::single(Change::Moved, Side::Before, line)
                }
                (Some(_), _, Some(line)) => Slot::single(Change::Moved, Side::After, line),
                (_, Some(_), Some(_)) => {
                    Slot { change: Change::Changed, lines: next, is_pair: false }
                }
                (_, Some(line), None) => Slot::single(Change::Removed, Side::Before, line),
                (_, None, Some(line)) => Slot::single(Change::Added, Side::After, line),
                (_, None, None) => return,
            };
            gap = Sides::from_fn(|side| &gap[side][usize::from(slot.lines[side].is_some())..]);
            slots.push(slot);
        }
    }

    /// Whether a line stands elsewhere among the others than its partner does.
    pub(crate) fn has_moved(&self, side: Side, line: u32) -> bool {
        let row = self.row_of_line[side][line as usize];
        row.is_some_and(|row| self.rows[row as usize].change == Change::Moved)
    }

    /// The runs of rows with visible changes.
    pub(crate) fn hunks(&self) -> impl Iterator<Item = &[Slot]> {
        let runs = self.slots.chunk_by(|a, b| a.change.is_visible() == b.change.is_visible());
        runs.filter(|run| run[0].change.is_visible())
    }

    /// The rows of a range, as far as there are any.
    pub fn rows(&self, range: RowRange) -> Vec<Row> {
        let rows = self.rows.iter().take(range.end as usize).skip(range.start as usize);
        rows.map(|slot| self.row(slot)).collect()
    }

    fn row(&self, slot: &Slot) -> Row {
        let view = |side| Some(self.line_view(side, slot.lines[side]?, slot.change_of(side)));
        let moved = slot.lines.latest().filter(|_| slot.change == Change::Moved);
        let other_end = moved.and_then(|(side, line)| {
            self.row_of_line[side.other()][self.pairing.lines.partner(side, line)? as usize]
        });
        Row { change: slot.change, before: view(Side::Before), after: view(Side::After), other_end }
    }
}

/// One line a row. A run of removed lines comes before the added lines that stood beside it.
pub fn unify(slots: &[Slot]) -> Vec<Slot> {
    let is_loose = |slot: &Slot| !slot.is_pair && slot.change != Change::Moved;
    let mut rows = Vec::with_capacity(slots.len());
    for run in slots.chunk_by(|a, b| is_loose(a) && is_loose(b)) {
        for side in Side::BOTH {
            let shown = run.iter().filter(|slot| side == Side::After || slot.change.is_visible());
            rows.extend(shown.filter_map(|slot| {
                let lines = Sides::only(side, slot.lines[side]?);
                Some(Slot { change: slot.change_of(side), lines, is_pair: slot.is_pair })
            }));
        }
    }
    rows
}
