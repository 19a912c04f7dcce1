//! The diff for a terminal.

use super::outline::{changes, folds};
use super::{Diff, Slot, plain_text, unify};
use crate::{Change, Side};

impl Diff {
    /// One column, marked `-` and `+`; `<` and `>` where a line moved from and to; `~` where only
    /// hidden parts differ. Empty if no row differs.
    pub fn to_text(&self) -> String {
        let rows = unify(&self.slots);
        let changes = changes(&rows);
        let mut text = String::new();
        if changes.is_empty() {
            return text;
        }
        let mut start = 0;
        for fold in folds(&changes, rows.len() as u32, self.options.context) {
            text.extend(
                rows[start..fold.start as usize].iter().filter_map(|row| self.row_text(row)),
            );
            start = fold.end as usize;
            let place = rows.get(start).and_then(|row| self.enclosing_block(row));
            let place = place.map_or(String::new(), |label| format!(", then in {label}"));
            text += &format!("  ... {} unchanged lines{place}\n", fold.end - fold.start);
        }
        text.extend(rows[start..].iter().filter_map(|row| self.row_text(row)));
        text
    }

    fn row_text(&self, row: &Slot) -> Option<String> {
        let (side, line) = row.lines.latest()?;
        let mark = match (row.change, side) {
            (Change::Same | Change::Renumbered, _) => ' ',
            (Change::Hidden, _) => '~',
            (Change::Moved, Side::Before) => '<',
            (Change::Moved, Side::After) => '>',
            (_, Side::Before) => '-',
            (_, Side::After) => '+',
        };
        Some(format!("{mark} {}\n", plain_text(&self.listings[side], line, self.options)))
    }

    /// The label of a row's block, unless the row is that label.
    fn enclosing_block(&self, row: &Slot) -> Option<&str> {
        let (side, line) = row.lines.latest()?;
        let listing = &self.listings[side];
        let block = listing.line(line).block.filter(|&it| listing.block(it).lines.start != line)?;
        Some(listing.label(block))
    }
}
