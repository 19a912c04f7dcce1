//! The lines that a block's box shows.

use passlens_syntax::listing::LineKind;

use super::{BlockLine, GraphOptions, Shown};
use crate::diff::{Slot, unify, width};
use crate::sides::Sides;
use crate::{Change, Diff, LineView, Side};

/// Left of each line, for `+` or `-`.
const MARK_COLUMNS: u32 = 2;
/// What a run of skipped lines needs to say so.
const SKIP_COLUMNS: u32 = 18;

pub struct Contents {
    pub change: Change,
    pub size: [i32; 2],
}

#[derive(Clone, Copy)]
enum Entry {
    Line { side: Side, line: u32, change: Change },
    Skipped(u32),
}

impl Diff {
    /// The lines for the box of one of the graph's blocks.
    pub fn block_lines(&self, block: u32, shown: Shown, options: GraphOptions) -> Vec<BlockLine> {
        let Some(&blocks) = self.union().blocks.get(block as usize) else { return vec![] };
        let draw = |entry| match entry {
            Entry::Skipped(count) => BlockLine::Skipped { count },
            Entry::Line { side, line, change } => BlockLine::Line(cut(
                self.line_view(side, line, change),
                options.max_columns as usize,
            )),
        };
        abridge(&entries(&self.block_slots(blocks), shown), options.max_lines)
            .into_iter()
            .map(draw)
            .collect()
    }

    pub(super) fn contents(&self, blocks: Sides<Option<u32>>, options: GraphOptions) -> Contents {
        let slots = self.block_slots(blocks);
        let views = [Shown::Both, Shown::Before, Shown::After]
            .map(|it| abridge(&entries(&slots, it), options.max_lines));
        let columns = |entry: &Entry| match *entry {
            Entry::Skipped(_) => SKIP_COLUMNS,
            Entry::Line { side, line, .. } => {
                width(&self.listings[side], line, self.options).min(options.max_columns)
            }
        };
        let columns = views.iter().flatten().map(columns).max().unwrap_or(0) + MARK_COLUMNS;
        let rows = views.iter().map(Vec::len).max().unwrap_or(0).max(1);
        let length = |cells: f32, cell: f32| (cells * cell + 2.0 * options.padding).ceil() as i32;
        let width = length(columns as f32 + options.note_columns as f32, options.cell_width);
        Contents {
            change: block_change(blocks, &slots),
            size: [width, length(rows as f32, options.line_height)],
        }
    }

    /// Without the list of successors, which the edges show.
    fn block_slots(&self, blocks: Sides<Option<u32>>) -> Vec<Slot> {
        let lines = Sides::from_fn(|side| {
            let listing = &self.listings[side];
            let lines = blocks[side].map_or(0..0, |block| listing.block(block).lines.clone());
            lines
                .filter(|&it| self.shows(side, it) && listing.line(it).kind != LineKind::Successors)
                .collect()
        });
        self.arrange(&lines)
    }
}

fn block_change(blocks: Sides<Option<u32>>, slots: &[Slot]) -> Change {
    let has = |change| slots.iter().any(|slot| slot.change == change);
    match (blocks.before, blocks.after) {
        (None, _) => Change::Added,
        (_, None) => Change::Removed,
        _ if slots.iter().any(|slot| slot.change.is_visible()) => Change::Changed,
        _ => [Change::Hidden, Change::Renumbered]
            .into_iter()
            .find(|&it| has(it))
            .unwrap_or(Change::Same),
    }
}

fn entries(slots: &[Slot], shown: Shown) -> Vec<Entry> {
    let entry = |slot: &Slot, side| {
        Some(Entry::Line { side, line: slot.lines[side]?, change: slot.change_of(side) })
    };
    match shown {
        Shown::Before => slots.iter().filter_map(|slot| entry(slot, Side::Before)).collect(),
        Shown::After => slots.iter().filter_map(|slot| entry(slot, Side::After)).collect(),
        Shown::Both => {
            unify(slots).iter().filter_map(|slot| entry(slot, slot.lines.latest()?.0)).collect()
        }
    }
}

/// Keeps the first line, the last, the changes, and then the lines nearest to the block's ends.
fn abridge(entries: &[Entry], most: u32) -> Vec<Entry> {
    let (count, most) = (entries.len(), most.max(1) as usize);
    if count <= most || most == 1 {
        return entries[..count.min(most)].to_vec();
    }
    let is_change = |&index: &usize| matches!(entries[index], Entry::Line { change, .. } if change.is_visible());
    let from_the_ends = (0..most).flat_map(|distance| [distance, count - 1 - distance]);
    let (mut is_kept, mut rows) = (vec![false; count], 1);
    for index in [0, count - 1].into_iter().chain((0..count).filter(is_change)).chain(from_the_ends)
    {
        // Keeping a line can split a run of skipped lines in two, shorten it, or end it.
        let neighbours = [index.wrapping_sub(1), index + 1];
        let growth = neighbours.iter().filter(|&&it| is_kept.get(it) == Some(&false)).count();
        if !is_kept[index] && rows + growth <= most {
            (is_kept[index], rows) = (true, rows + growth);
        }
    }
    let mut kept = vec![];
    for (&entry, is_kept) in entries.iter().zip(is_kept) {
        match kept.last_mut() {
            _ if is_kept => kept.push(entry),
            Some(Entry::Skipped(count)) => *count += 1,
            _ => kept.push(Entry::Skipped(1)),
        }
    }
    kept
}

fn cut(mut line: LineView, most: usize) -> LineView {
    if line.spans.iter().map(|span| span.text.chars().count()).sum::<usize>() <= most {
        return line;
    }
    let mut room = most.saturating_sub(1);
    for (index, span) in line.spans.iter_mut().enumerate() {
        if let Some((end, _)) = span.text.char_indices().nth(room) {
            span.text.replace_range(end.., "…");
            line.spans.truncate(index + 1);
            break;
        }
        room -= span.text.chars().count();
    }
    line
}
