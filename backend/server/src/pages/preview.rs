//! The home page's example: a real diff and its reason, from the engine.

use passlens_base::trace::{FunctionTrace, Outcome, Snapshots, Step};
use passlens_engine::{Pick, Request, explore};
use passlens_view::{Change, Diff, DiffOptions, LineView, RowRange, Side, Span};

use super::Site;
use crate::corpus::split;

const MOST_ROWS: usize = 14;

pub struct Preview {
    test: String,
    pub function: String,
    pub pass: String,
    pub reason: String,
    /// `None` stands for lines that are left out.
    pub rows: Vec<Option<LineView>>,
}

impl Preview {
    /// The first step of a test that changed something and says why.
    pub fn of(test: &str, source: String) -> Option<Self> {
        let request = Request { name: split(test).1.to_owned(), source, pick: Pick::Auto };
        let trace = explore(&request).trace;
        let of_step = |function: &FunctionTrace, step: &Step| {
            let reason = step.reasons.iter().find(|reason| reason.outcome == Outcome::Applied);
            Some(Self {
                reason: reason.filter(|_| step.changed())?.message.clone(),
                test: test.to_owned(),
                function: function.name.clone(),
                pass: step.pass.id.clone(),
                rows: rows(&trace.snapshots, step),
            })
        };
        let mut functions = trace.functions.iter();
        functions
            .find_map(|function| function.steps.iter().find_map(|step| of_step(function, step)))
    }

    pub fn url(&self, site: &Site) -> String {
        site.url("explore", &[("test", &self.test), ("fn", &self.function), ("pass", &self.pass)])
    }

    pub fn file(&self) -> &str {
        split(&self.test).1
    }

    /// The line's class, and the sign that says the same without colour.
    pub fn marks(&self, line: &LineView) -> (&'static str, char) {
        match line.side {
            _ if !is_changed(line) => ("same", ' '),
            Side::Before => ("removed", '−'),
            Side::After => ("added", '+'),
        }
    }

    pub fn class(&self, span: &Span) -> String {
        format!("{:?}{}", span.kind, if span.changed { " changed" } else { "" }).to_lowercase()
    }
}

fn is_changed(line: &LineView) -> bool {
    !matches!(line.change, Change::Same | Change::Renumbered | Change::Hidden)
}

/// The changed instructions, with as many lines around them as there is room for.
fn rows(snapshots: &Snapshots, step: &Step) -> Vec<Option<LineView>> {
    let options = DiffOptions { unified: true, ..DiffOptions::default() };
    let diff = Diff::new(&snapshots[step.before], &snapshots[step.after], options);
    let all = diff.rows(RowRange { start: 0, end: diff.outline().widths.len() as u32 });
    let is_label = |line: &LineView| line.spans.last().is_some_and(|span| span.text.ends_with(':'));
    let lines = all.into_iter().filter_map(|row| row.after.or(row.before));
    let lines: Vec<_> = lines.filter(|line| line.is_instruction || is_label(line)).collect();

    let with_context = |context: usize| {
        let near =
            |at: usize| &lines[at.saturating_sub(context)..lines.len().min(at + context + 1)];
        let kept = |at| near(at).iter().any(is_changed).then(|| lines[at].clone());
        let mut rows: Vec<_> = (0..lines.len()).map(kept).skip_while(Option::is_none).collect();
        rows.dedup_by(|a, b| a.is_none() && b.is_none());
        rows.pop_if(|last| last.is_none());
        rows
    };
    let mut fitting = (1..=4).rev().map(with_context).filter(|rows| rows.len() <= MOST_ROWS);
    fitting.next().unwrap_or_else(|| {
        // Removals alone show least of what a pass is for.
        let is_added =
            |row: &&Option<LineView>| row.as_ref().is_some_and(|l| l.side == Side::After);
        let rows = with_context(0);
        let best = rows.windows(MOST_ROWS).max_by_key(|rows| rows.iter().filter(is_added).count());
        best.unwrap_or(&rows).to_vec()
    })
}
