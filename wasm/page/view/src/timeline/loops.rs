//! The innermost loops of a snapshot, and how to recognise one of them in another snapshot.

use std::collections::BTreeSet;

use passlens_base::graph::{Cfg, Dominators, Loops, Node};
use passlens_base::trace::{Reason, Snapshot};
use passlens_syntax::listing::Listing;

/// A place in the program's source.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    line: u32,
    column: u32,
    /// The calls that it was inlined into, as a dump has them: `a.c:8:5 @[ a.c:20:3 ] ]`.
    callers: Option<String>,
}

pub struct Loop {
    header: u32,
    /// The listing's lines that are its instructions.
    instructions: Vec<u32>,
    positions: BTreeSet<Position>,
    /// The source line and the callers of the branch that closes it.
    closing: Option<(u32, Option<String>)>,
}

/// A loop of the source, at one call that it was inlined into. The vectoriser and the unroller
/// make several copies of one.
pub struct SourceLoop {
    pub line: Option<u32>,
    callers: Option<String>,
    positions: BTreeSet<Position>,
}

impl SourceLoop {
    pub fn name(&self) -> String {
        let Some(line) = self.line else { return "The loop".into() };
        let call = self.callers.as_deref().and_then(|callers| callers.split(' ').next());
        match call.and_then(|place| place.rsplit(':').nth(1)) {
            Some(call) => format!("The loop at line {line}, as inlined at line {call},"),
            None => format!("The loop at line {line}"),
        }
    }
}

pub struct Scene {
    listing: Listing,
    loops: Vec<Loop>,
}

impl Scene {
    pub fn of(snapshot: &Snapshot) -> Self {
        let listing = Listing::new(snapshot);
        let edges = listing.edges.iter().map(|edge| (edge.from as usize, edge.to as usize));
        let cfg = Cfg::new(listing.blocks.len(), edges);
        let all = Loops::new(&cfg, &Dominators::new(&cfg));
        let instructions_of = |nodes: &[Node]| -> Vec<u32> {
            nodes.iter().flat_map(|node| listing.instructions(node.index() as u32)).collect()
        };
        let loops = all.iter().filter(|&id| all.children(id).is_empty()).map(|id| {
            let instructions = instructions_of(&all.nodes(id));
            let mut closing = instructions_of(all.latches(id)).into_iter().rev();
            Loop {
                header: all.header(id).index() as u32,
                positions: instructions.iter().filter_map(|&it| position(&listing, it)).collect(),
                closing: closing
                    .find_map(|it| position(&listing, it))
                    .map(|it| (it.line, it.callers)),
                instructions,
            }
        });
        Self { loops: loops.collect(), listing }
    }

    /// In the order of the source. Without debug locations, all loops count as one.
    pub fn source_loops(&self) -> Vec<SourceLoop> {
        let mut loops: Vec<&Loop> = self.loops.iter().collect();
        loops.sort_by_key(|copy| &copy.closing);
        let merge = |copies: &[&Loop]| SourceLoop {
            line: copies[0].closing.as_ref().map(|closing| closing.0),
            callers: copies[0].closing.as_ref().and_then(|closing| closing.1.clone()),
            positions: copies.iter().flat_map(|copy| &copy.positions).cloned().collect(),
        };
        loops.chunk_by(|a, b| a.closing == b.closing).map(merge).collect()
    }

    /// The loops here that share more source positions with `all[index]` than with the others.
    pub fn copies(&self, all: &[SourceLoop], index: usize) -> Copies<'_> {
        let is_copy = |copy: &&Loop| {
            let shared = |other: &SourceLoop| copy.positions.intersection(&other.positions).count();
            let own = shared(&all[index]);
            all.len() == 1 || own > 0 && all.iter().all(|other| shared(other) <= own)
        };
        Copies { listing: &self.listing, loops: self.loops.iter().filter(is_copy).collect() }
    }
}

fn position(listing: &Listing, line: u32) -> Option<Position> {
    let location = listing.source_location(line)?;
    let callers = listing
        .line_text(line)
        .split_once(" @[ ")
        .map(|(_, callers)| callers.split(';').next().unwrap_or(callers).trim_end().to_owned());
    Some(Position { line: location.line, column: location.column, callers })
}

pub struct Copies<'a> {
    listing: &'a Listing,
    loops: Vec<&'a Loop>,
}

impl Copies<'_> {
    fn instructions(&self) -> impl Iterator<Item = u32> {
        self.loops.iter().flat_map(|copy| &copy.instructions).copied()
    }

    /// How many of them hold one of `marks`.
    pub fn mentioning(&self, marks: &[&str]) -> usize {
        let has_mark =
            |&line: &u32| marks.iter().any(|it| self.listing.line_text(line).contains(it));
        self.loops.iter().filter(|copy| copy.instructions.iter().any(has_mark)).count()
    }

    pub fn are_subject_of(&self, reason: &Reason) -> bool {
        let is_header =
            |label| self.loops.iter().any(|copy| self.listing.label(copy.header) == label);
        let mut ids = self.instructions().filter_map(|line| self.listing.line(line).id);
        reason.verdict.as_ref().is_some_and(|verdict| is_header(&verdict.block))
            || ids.any(|id| reason.about.contains(&id))
    }
}
