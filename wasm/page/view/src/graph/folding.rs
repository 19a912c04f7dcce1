//! Which blocks are drawn together as one box: a loop, or a region far from any change.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Union;
use super::loops::Outlines;

/// A graph of up to this many blocks is read whole.
const FEW_BLOCKS: usize = 24;
/// Folding less would hide code and save no room.
const SMALLEST_REGION: usize = 3;

/// Blocks are named by their indexes in the graph.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Folding {
    /// The headers of the loops to fold.
    pub loops: Vec<u32>,
    /// In a large graph with changes, fold each region that is not next to one.
    pub unchanged: bool,
    /// A region that holds one of these blocks stays open.
    pub opened: Vec<u32>,
}

/// One box of the drawing.
pub struct Unit {
    /// In the graph's order.
    pub blocks: Vec<usize>,
    /// The outline that it is drawn in.
    pub outline: Option<usize>,
    pub kind: UnitKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnitKind {
    Block,
    Loop { header: usize },
    Region,
}

pub struct Units {
    /// By their first blocks, so the entry stays first.
    pub all: Vec<Unit>,
    pub of_block: Vec<usize>,
}

impl Units {
    pub fn new(union: &Union, outlines: &Outlines, changed: &[bool], folding: &Folding) -> Self {
        let near = near_a_change(union, changed);
        let holds_near =
            outlines.around((0..near.len()).filter(|&it| near[it]).map(|it| outlines.of_block[it]));
        let home =
            |block: usize| outlines.chain(outlines.of_block[block]).find(|&it| holds_near[it]);
        let folds_regions = folding.unchanged && near.len() > FEW_BLOCKS && near.contains(&true);
        let regions = match folds_regions {
            true => regions(union, &near, &home, &folding.opened),
            false => vec![None; near.len()],
        };
        let is_folded =
            |&outline: &usize| folding.loops.contains(&(outlines.all[outline].header as u32));

        let mut units = Self { all: vec![], of_block: vec![] };
        let (mut of_loop, mut of_region) = (vec![None; outlines.all.len()], vec![None; near.len()]);
        for (block, &region) in regions.iter().enumerate() {
            let folded = outlines.chain(outlines.of_block[block]).filter(is_folded).last();
            // A loop that lies wholly in a folded region goes with that region.
            let (known, outline, kind) = match (folded, region) {
                (Some(at), _) if region.is_none() || holds_near[at] => {
                    let it = &outlines.all[at];
                    (&mut of_loop[at], it.parent, UnitKind::Loop { header: it.header })
                }
                (_, Some(first)) => (&mut of_region[first], home(block), UnitKind::Region),
                _ => (&mut None, outlines.of_block[block], UnitKind::Block),
            };
            let unit = *known.get_or_insert_with(|| {
                units.all.push(Unit { blocks: vec![], outline, kind });
                units.all.len() - 1
            });
            units.all[unit].blocks.push(block);
            units.of_block.push(unit);
        }
        units
    }

    pub fn is_folded(&self, block: usize) -> bool {
        self.all[self.of_block[block]].kind != UnitKind::Block
    }
}

fn near_a_change(union: &Union, changed: &[bool]) -> Vec<bool> {
    let mut near = changed.to_vec();
    for edge in &union.edges {
        if changed[edge.from] || changed[edge.to] || edge.presence.is_visible() {
            (near[edge.from], near[edge.to]) = (true, true);
        }
    }
    near
}

/// For each block of a region that folds, that region's first block. A region is connected, and
/// stays inside one `home`, so that it can be drawn in that loop's outline.
fn regions(
    union: &Union,
    near: &[bool],
    home: &dyn Fn(usize) -> Option<usize>,
    opened: &[u32],
) -> Vec<Option<usize>> {
    let mut neighbours = vec![vec![]; near.len()];
    for edge in &union.edges {
        if !near[edge.from] && !near[edge.to] && home(edge.from) == home(edge.to) {
            neighbours[edge.from].push(edge.to);
            neighbours[edge.to].push(edge.from);
        }
    }
    let (mut regions, mut seen) = (vec![None; near.len()], near.to_vec());
    for first in 0..near.len() {
        let (mut members, mut waiting) = (vec![], vec![first]);
        while let Some(block) = waiting.pop() {
            if !std::mem::replace(&mut seen[block], true) {
                members.push(block);
                waiting.extend(&neighbours[block]);
            }
        }
        let is_opened = members.iter().any(|&block| opened.contains(&(block as u32)));
        if members.len() >= SMALLEST_REGION && !is_opened {
            members.into_iter().for_each(|block| regions[block] = Some(first));
        }
    }
    regions
}
