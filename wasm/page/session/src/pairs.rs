//! Questions about the difference between two snapshots.

use std::collections::BTreeMap;

use passlens_base::trace::{InstId, Language, Snapshot, SnapshotId, Trace};
use passlens_view::{
    BlockLine, Counts, Diff, DiffOptions, DiffOutline, Folding, GraphOptions, GraphView, LineView,
    Mentions, Row, RowRange, Selection, Shown, Side,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Outcome, Session, SnapshotRef, trace};

/// The list of passes counts changes only in snapshots up to this size, so that it holds nothing up.
const MAX_COUNTED_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct Pair {
    before: SnapshotRef,
    after: SnapshotRef,
    options: DiffOptions,
    /// The snapshots are whole files, to be compared line by line.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    files: bool,
}

impl Pair {
    fn diff(self, traces: &BTreeMap<u32, Trace>) -> Outcome<Diff> {
        let (before, after) = (self.before.resolve(traces)?.0, self.after.resolve(traces)?.0);
        passlens_view::check_size([before, after])?;
        if self.files {
            return Ok(Diff::of_texts(&before.text, &after.text, self.options));
        }
        let shares_ids = self.before.trace == self.after.trace;
        let make = if shares_ids { Diff::new } else { Diff::across_traces };
        let mut diff = make(before, after, self.options);
        for (side, snapshot) in [(Side::Before, self.before), (Side::After, self.after)] {
            if let Some(machine) = machine_code_of(trace(traces, snapshot.trace)?, snapshot.id) {
                diff.set_machine_code(side, machine);
            }
        }
        Ok(diff)
    }
}

/// What a snapshot of assembly was printed from.
fn machine_code_of(trace: &Trace, assembly: SnapshotId) -> Option<&Snapshot> {
    trace.snapshots.get(assembly).filter(|it| it.language == Language::Assembly)?;
    let mut last_steps = trace.functions.iter().filter_map(|function| function.steps.last());
    trace.snapshots.get(last_steps.find(|step| step.after == assembly)?.before)
}

impl Session {
    pub fn counts(&self, pair: Pair) -> Outcome<Option<Counts>> {
        let bytes =
            |side: SnapshotRef| side.resolve(&self.traces).map(|(found, _)| found.text.len());
        if bytes(pair.before)?.max(bytes(pair.after)?) > MAX_COUNTED_BYTES {
            return Ok(None);
        }
        Ok(Some(pair.diff(&self.traces)?.counts()))
    }

    pub fn outline(&mut self, pair: Pair) -> Outcome<DiffOutline> {
        Ok(self.diff(pair)?.outline())
    }

    pub fn rows(&mut self, pair: Pair, start: u32, end: u32) -> Outcome<Vec<Row>> {
        Ok(self.diff(pair)?.rows(RowRange { start, end }))
    }

    pub fn find(&mut self, pair: Pair, selection: Selection) -> Outcome<Vec<u32>> {
        Ok(self.diff(pair)?.find(&selection))
    }

    /// Leaves out the lines that have no row.
    pub fn lines(&mut self, pair: Pair, side: Side, lines: Vec<u32>) -> Outcome<Vec<LineView>> {
        let diff = self.diff(pair)?;
        let view_of = |line| {
            let on_side = |view: &LineView| view.side == side && view.line == line;
            let views = lines_of(diff, &Selection::Line { side, line });
            views.iter().find(|view| on_side(view)).or(views.first()).cloned()
        };
        Ok(lines.into_iter().filter_map(view_of).collect())
    }

    /// Each instruction as it was before or, if it is new, as it is after.
    pub fn instructions(&mut self, pair: Pair, ids: Vec<InstId>) -> Outcome<Vec<LineView>> {
        let diff = self.diff(pair)?;
        let view_of = |id| {
            let views = lines_of(diff, &Selection::Instruction { id }).into_iter();
            views.filter(|view| view.instruction == Some(id)).min_by_key(|view| view.side)
        };
        Ok(ids.into_iter().filter_map(view_of).collect())
    }

    pub fn mentions(&mut self, pair: Pair, side: Side, name: String) -> Outcome<Mentions> {
        Ok(self.diff(pair)?.mentions(side, &name))
    }

    pub fn graph(
        &mut self,
        pair: Pair,
        options: GraphOptions,
        folding: Option<Folding>,
    ) -> Outcome<GraphView> {
        Ok(self.diff(pair)?.folded_graph(options, &folding.unwrap_or_default())?)
    }

    pub fn block_lines(
        &mut self,
        pair: Pair,
        block: u32,
        shown: Shown,
        options: GraphOptions,
    ) -> Outcome<Vec<BlockLine>> {
        Ok(self.diff(pair)?.block_lines(block, shown, options))
    }

    fn diff(&mut self, pair: Pair) -> Outcome<&Diff> {
        self.diffs.get_or_make(pair, || pair.diff(&self.traces))
    }
}

fn lines_of(diff: &Diff, selection: &Selection) -> Vec<LineView> {
    let rows = diff.find(selection).into_iter();
    let rows = rows.flat_map(|row| diff.rows(RowRange { start: row, end: row + 1 }));
    rows.flat_map(|row| [row.before, row.after]).flatten().collect()
}
