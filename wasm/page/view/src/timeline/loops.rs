//! The innermost loops of a snapshot, and how to recognise one of them in another snapshot.

use std::collections::BTreeSet;

use passlens_base::graph::{Cfg, Dominators, Loops, Node};
use passlens_base::trace::{Reason, Snapshot};
use passlens_syntax::listing::Listing;

/// A line and a column of the program's source.
type Position = (u32, u32);

pub struct Loop {
    header: u32,
    /// The listing's lines that are its instructions.
    instructions: Vec<u32>,
    positions: BTreeSet<Position>,
    /// The source line of the branch that closes it.
    line: Option<u32>,
}

/// A loop of the source. The vectoriser and the unroller make several copies of one.
pub struct SourceLoop {
    pub line: Option<u32>,
    positions: BTreeSet<Position>,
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
            let closing = instructions_of(all.latches(id)).into_iter().rev();
            Loop {
                header: all.header(id).index() as u32,
                positions: instructions.iter().filter_map(|&it| position(&listing, it)).collect(),
                line: closing.filter_map(|it| position(&listing, it)).map(|(line, _)| line).next(),
                instructions,
            }
        });
        Self { loops: loops.collect(), listing }
    }

    /// In the order of the source. Without debug locations, all loops count as one.
    pub fn source_loops(&self) -> Vec<SourceLoop> {
        let mut loops: Vec<&Loop> = self.loops.iter().collect();
        loops.sort_by_key(|copy| copy.line);
        let merge = |copies: &[&Loop]| SourceLoop {
            line: copies[0].line,
            positions: copies.iter().flat_map(|copy| &copy.positions).copied().collect(),
        };
        loops.chunk_by(|a, b| a.line == b.line).map(merge).collect()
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
    listing.source_location(line).map(|location| (location.line, location.column))
}

pub struct Copies<'a> {
    listing: &'a Listing,
    loops: Vec<&'a Loop>,
}

impl Copies<'_> {
    fn instructions(&self) -> impl Iterator<Item = u32> {
        self.loops.iter().flat_map(|copy| &copy.instructions).copied()
    }

    pub fn mention(&self, marks: &[&str]) -> bool {
        let mut texts = self.instructions().map(|line| self.listing.line_text(line));
        texts.any(|text| marks.iter().any(|mark| text.contains(mark)))
    }

    pub fn are_subject_of(&self, reason: &Reason) -> bool {
        let is_header =
            |label| self.loops.iter().any(|copy| self.listing.label(copy.header) == label);
        let mut ids = self.instructions().filter_map(|line| self.listing.line(line).id);
        reason.verdict.as_ref().is_some_and(|verdict| is_header(&verdict.block))
            || ids.any(|id| reason.about.contains(&id))
    }
}
