//! Finds each copy of each loop in a compile, and reads its verdict from the machine code.
//!
//! 1. A loop of the optimised IR belongs to a loop of the source, by its debug locations.
//! 2. Its machine code is the blocks that bear the names of its own.
//! 3. A remainder joins the nearest main loop of the same site; each main loop is a copy.
//! 4. A site that has instructions left, but no loop, is a copy that is gone.

mod code;
mod conditions;
mod finder;
mod gone;
mod sites;

use passlens_base::graph::LoopId;
use rustc_hash::{FxHashMap, FxHashSet};

use code::Code;
pub use code::TupleMove;
use finder::Finder;
pub use sites::{Site, SourceLoop, SourceLoops};

use crate::compile::Compiled;
use crate::read::assembly;
use crate::read::locations::{Locations, LoopNode, Restore};
use crate::read::outline::{Line, Outline, attribute_groups, definitions};
use crate::units::{Processor, Unit};
use crate::{Verdict, Width};

/// One copy of a loop, as it ended.
pub struct Copy {
    pub function: String,
    pub site: Site,
    pub processor: Processor,
    pub verdict: Verdict,
    pub width: Option<Width>,
    /// The iterations of the source's loop in one round of the machine's.
    pub elements: u32,
    pub conditions: Vec<String>,
    /// The name of its header in the optimised IR. Empty for a loop that the back end made.
    pub header: String,
    /// The names of its blocks, and of those of its remainders.
    pub blocks: Vec<String>,
    /// The first loop that it holds.
    pub inner: Option<Site>,
    /// A loop that was unrolled into it, and that its vectors come from.
    pub unrolled_inner: Option<Site>,
    /// Whether it calls a function.
    pub has_call: bool,
    pub has_vectors: bool,
    /// Whether the loop vectoriser made it, even if only by interleaving.
    pub is_widened: bool,
    /// Whether it computes which lanes are past the end.
    pub is_masked: bool,
    pub is_hardware_loop: bool,
    pub has_remainder: bool,
    pub has_overlap_check: bool,
    pub spills: usize,
    pub tuple_move: Option<TupleMove>,
    pub code: Listing,
}

#[derive(Default)]
pub struct Listing {
    /// An instruction from before the loop, on which its timing depends.
    pub mode: Option<String>,
    pub main: Vec<String>,
    pub remainders: Vec<String>,
    /// The part of `main` that is the loop's: less than all once it is unrolled among other code.
    pub share: f64,
}

pub fn find(
    compiled: &Compiled,
    source: &SourceLoops,
    unit: &dyn Unit,
    restore: Restore,
) -> Vec<Copy> {
    let locations = Locations::new(&compiled.optimised, restore);
    let groups: FxHashMap<u32, Processor> = attribute_groups(&compiled.optimised)
        .into_iter()
        .map(|(id, text)| (id, Processor(text.into())))
        .collect();
    let machine = assembly::functions(&compiled.assembly);
    let mut copies = vec![];
    for definition in definitions(&compiled.optimised) {
        let Some(blocks) = machine.get(definition.name.trim_start_matches("\\01")) else {
            continue;
        };
        let ir = Outline::new(definition);
        let processor =
            definition.group().and_then(|it| groups.get(&it)).cloned().unwrap_or_default();
        let code = Code::new(&ir, blocks, unit);
        let (locations, remarks) = (&locations, &compiled.remarks);
        copies
            .extend(Finder { ir: &ir, code, locations, source, remarks, unit, processor }.copies());
    }
    sort(&mut copies);
    copies
}

fn sort(copies: &mut [Copy]) {
    copies.sort_by(|a, b| {
        (&a.site.start, &a.function, &a.site.calls).cmp(&(
            &b.site.start,
            &b.function,
            &b.site.calls,
        ))
    });
}

/// Adds the loops of which not one instruction is left.
pub fn add_traceless(copies: &mut Vec<Copy>, source: &SourceLoops) {
    let seen: FxHashSet<_> = copies.iter().map(|it| it.site.start.clone()).collect();
    for lost in source.iter().filter(|it| !seen.contains(&it.start)) {
        let site = Site { start: lost.start.clone(), calls: vec![] };
        copies.push(Copy::new(&lost.symbol, site, Processor::default(), Verdict::Gone));
    }
    sort(copies);
}

/// The loop of the source that a loop of IR comes from. `is_known` says of a site that a pass has
/// worked on it as a loop.
pub fn site_of(
    ir: &Outline,
    id: LoopId,
    locations: &Locations,
    source: &SourceLoops,
    is_known: impl Fn(&Site) -> bool,
) -> Option<Site> {
    let node = loop_node(ir, id, locations);
    if let Some(start) = node.as_ref().and_then(|node| node.ends.first()) {
        return Site::at(start);
    }
    let latches = ir.loops.latches(id).iter().map(|&latch| ir.terminator(latch));
    let mut lines: Vec<Line> = ir.own_lines(id).collect();
    lines.reverse();
    let trail_of = |line: Line| locations.trail(line.location()?);
    let closing = latches.chain(lines.iter().copied()).find_map(trail_of)?;
    // A callee's tail calls make a loop that lies in the caller's, and is no copy of that.
    let is_callers = |site: &Site| {
        let outwards = std::iter::successors(ir.loops.parent(id), |&it| ir.loops.parent(it));
        let mut starts =
            outwards.filter_map(|it| Site::at(loop_node(ir, it, locations)?.ends.first()?));
        site.calls.len() + 1 < closing.len() && starts.any(|start| start == *site)
    };
    let around: Vec<Site> = source.around(&closing).take_while(|it| !is_callers(it)).collect();
    let known = around.iter().find(|site| node.is_some() && is_known(site));
    // A loop of `goto`s or of tail calls has no site. It is placed where its code starts.
    let top = || {
        let trails = lines.iter().filter_map(|&line| trail_of(line));
        Site::at(&trails.filter(|it| it[1..] == closing[1..]).min()?)
    };
    known.or(around.first()).cloned().or_else(top)
}

fn loop_node<'t>(ir: &Outline, id: LoopId, locations: &Locations<'t>) -> Option<LoopNode<'t>> {
    let mut latches = ir.loops.latches(id).iter();
    latches.find_map(|&latch| ir.terminator(latch).loop_node()).map(|id| locations.loop_node(id))
}

impl Copy {
    pub fn new(function: &str, site: Site, processor: Processor, verdict: Verdict) -> Self {
        Self {
            function: function.to_owned(),
            site,
            processor,
            verdict,
            width: None,
            elements: 1,
            conditions: vec![],
            header: String::new(),
            blocks: vec![],
            inner: None,
            unrolled_inner: None,
            has_call: false,
            has_vectors: false,
            is_widened: false,
            is_masked: false,
            is_hardware_loop: false,
            has_remainder: false,
            has_overlap_check: false,
            spills: 0,
            tuple_move: None,
            code: Listing { share: 1.0, ..Listing::default() },
        }
    }
}
