//! Where the changes are, and what may be folded.

use super::{Diff, DiffOutline, RowRange, Slot, width};
use crate::{Change, Side};

/// A fold takes a row itself, so hiding fewer than this gains nothing.
const LEAST_FOLD: u32 = 4;

impl Diff {
    pub fn outline(&self) -> DiffOutline {
        let width_of = |row: &Slot| {
            let on = |side: Side| {
                row.lines[side].map(|it| width(&self.listings[side], it, self.options))
            };
            on(Side::Before).max(on(Side::After)).unwrap_or(0)
        };
        let changes = changes(&self.rows);
        DiffOutline {
            counts: self.counts(),
            widths: self.rows.iter().map(width_of).collect(),
            folds: folds(&changes, self.rows.len() as u32, self.options.context),
            changes,
        }
    }
}

/// Differences in hidden parts are only worth a stop when there are no others.
pub fn changes(rows: &[Slot]) -> Vec<RowRange> {
    let any_visible = rows.iter().any(|row| row.change.is_visible());
    let differs = |row: &Slot| {
        if any_visible { row.change.is_visible() } else { row.change == Change::Hidden }
    };
    let mut start = 0;
    let runs = rows.chunk_by(|a, b| differs(a) == differs(b)).filter_map(|run| {
        let range = RowRange { start, end: start + run.len() as u32 };
        start = range.end;
        differs(&run[0]).then_some(range)
    });
    runs.collect()
}

pub fn folds(changes: &[RowRange], rows: u32, context: u32) -> Vec<RowRange> {
    if changes.is_empty() {
        return vec![];
    }
    let starts = [0].into_iter().chain(changes.iter().map(|it| it.end.saturating_add(context)));
    let ends = changes.iter().map(|it| it.start.saturating_sub(context)).chain([rows]);
    let ranges = starts.zip(ends).map(|(start, end)| RowRange { start, end });
    ranges.filter(|range| range.end.saturating_sub(range.start) >= LEAST_FOLD).collect()
}
