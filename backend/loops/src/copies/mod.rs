//! Finds each copy of each loop in a compile, and reads its verdict from the machine code.
//!
//! 1. A loop of the optimised IR belongs to a loop of the source, by its debug locations.
//! 2. Its machine code is the blocks that bear the names of its own.
//! 3. A remainder joins the nearest main loop of the same site; each main loop is a copy.
//! 4. A site that has instructions left, but no loop, is a copy that is gone.

mod code;
mod conditions;
mod gone;
mod sites;

use passlens_base::graph::LoopId;
use rustc_hash::{FxHashMap, FxHashSet};

use code::Code;
pub use code::TupleMove;
pub use sites::{Site, SourceLoop, SourceLoops};

use crate::compile::Compiled;
use crate::read::assembly;
use crate::read::locations::{Locations, LoopNode, Restore, number_after};
use crate::read::outline::{Line, Outline, attribute_groups, definitions};
use crate::remarks::Remarks;
use crate::units::{Processor, Unit, Work};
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
    let around: Vec<Site> = source.around(&closing).collect();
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

struct Finder<'a, 't> {
    ir: &'a Outline<'t>,
    code: Code<'a, 't>,
    locations: &'a Locations<'t>,
    source: &'a SourceLoops,
    remarks: &'a Remarks,
    unit: &'a dyn Unit,
    processor: Processor,
}

impl Finder<'_, '_> {
    fn copies(&self) -> Vec<Copy> {
        let is_known = |site: &Site| {
            let mut remarks = self.remarks.at(self.ir.definition.name, &site.start.place);
            remarks.any(|it| matches!(&*it.name, "Vectorized" | "Interleaved" | "PartialUnrolled"))
        };
        let alive = self.ir.loops.iter().filter(|&id| self.code.repeats(id));
        let sites: FxHashMap<LoopId, Site> = alive
            .filter_map(|id| {
                Some((id, site_of(self.ir, id, self.locations, self.source, is_known)?))
            })
            .collect();
        let mut by_site: FxHashMap<&Site, Vec<LoopId>> = FxHashMap::default();
        for id in self.ir.loops.iter() {
            sites.get(&id).into_iter().for_each(|site| by_site.entry(site).or_default().push(id));
        }
        let (mut copies, mut has_main) = (vec![], FxHashSet::default());
        for (site, loops) in by_site {
            let (remainders, mains): (Vec<_>, Vec<_>) =
                loops.iter().partition(|&&id| self.is_remainder(id));
            let owners: Vec<_> = remainders.iter().map(|&id| self.nearest(id, &mains)).collect();
            for &id in &mains {
                let own = remainders.iter().zip(&owners).filter(|it| *it.1 == Some(id));
                let mut copy = self.describe(id, site, &own.map(|it| *it.0).collect::<Vec<_>>());
                copy.inner =
                    self.ir.loops.children(id).iter().find_map(|it| sites.get(it)).cloned();
                copy.conditions = conditions::between(self.ir, self.locations, id, &mains);
                copies.push(copy);
                has_main.insert(site);
            }
        }
        copies.extend(self.gone(&has_main));
        copies.extend(self.code.made_late.iter().filter_map(|blocks| self.made_late(blocks)));
        copies
    }

    fn is_widened(&self, id: LoopId) -> bool {
        self.ir.own_blocks(id).any(|block| block.name.starts_with("vector.body"))
    }

    fn is_tail_predicated(&self, id: LoopId) -> bool {
        self.code
            .instructions(self.code.own(id))
            .any(|it| self.unit.closes_tail_predicated_loop(it))
    }

    /// Whether it only does what another loop leaves over, or stands in for it when a check fails.
    fn is_remainder(&self, id: LoopId) -> bool {
        let mut parts = self.ir.header_name(id).split('.');
        let is_clone = parts.any(|it| {
            matches!(it.trim_end_matches(char::is_numeric), "epil" | "prol" | "epilog" | "orig")
        });
        let is_original = !self.is_widened(id)
            && loop_node(self.ir, id, self.locations)
                .is_some_and(|it| it.has("llvm.loop.isvectorized"));
        let is_distributed = self.ir.header_name(id).contains(".ldist");
        (is_original || is_clone && !(is_distributed && self.is_widened(id)))
            && !self.is_tail_predicated(id)
    }

    /// The main loop from whose way the remainder's parted last.
    fn nearest(&self, remainder: LoopId, mains: &[LoopId]) -> Option<LoopId> {
        let header = |id| self.ir.loops.header(id);
        self.ir.above(header(remainder)).find_map(|above| {
            let below = mains.iter().filter(|&&it| self.ir.dominators.dominates(above, header(it)));
            below.min_by_key(|&&it| self.ir.above(header(it)).count()).copied()
        })
    }

    fn blank(&self, site: Site, verdict: Verdict) -> Copy {
        Copy::new(self.ir.definition.name, site, self.processor.clone(), verdict)
    }

    fn describe(&self, id: LoopId, site: &Site, remainders: &[LoopId]) -> Copy {
        let (ir, code, unit) = (self.ir, &self.code, self.unit);
        let mut copy = self.blank(site.clone(), self.verdict(id, site));
        copy.has_vectors = copy.verdict != Verdict::Scalar;
        copy.is_widened = self.is_widened(id);
        let mut accesses = ir.own_lines(id).filter(|it| it.has_vectors());
        copy.unrolled_inner =
            accesses.find_map(|it| self.loop_of_access(it)).filter(|it| it != site);
        copy.has_call =
            ir.own_lines(id).any(|it| it.0.contains("call ") && !it.0.contains("@llvm."));
        copy.width = self.width(id, site).filter(|_| copy.has_vectors);
        copy.elements = self.elements(id, site, copy.width);
        copy.header = ir.header_name(id).to_owned();
        let blocks = remainders.iter().chain([&id]).flat_map(|&it| ir.own_blocks(it));
        copy.blocks = blocks.map(|block| block.name.to_owned()).collect();
        copy.is_masked = ir
            .own_lines(id)
            .any(|it| it.0.contains(".get.active.lane.mask.") || it.0.contains(".vctp"));
        copy.is_hardware_loop =
            code.instructions(code.own(id)).any(|it| unit.closes_hardware_loop(it));
        copy.has_remainder = !remainders.is_empty();
        copy.has_overlap_check = copy.is_widened && conditions::has_overlap_check(ir, id);
        copy.spills = code.instructions(code.own(id)).filter(|it| it.is_spill()).count();
        copy.tuple_move = code.tuple_move(id, unit);
        let before: Vec<usize> = (0..code.own(id).first().copied().unwrap_or(0)).collect();
        copy.code.mode =
            code.instructions(&before).filter(|it| unit.sets_mode(it)).last().map(|it| it.text());
        copy.code.main = code.texts(&code.whole(ir, id));
        copy.code.remainders =
            remainders.iter().flat_map(|&it| code.texts(&code.whole(ir, it))).collect();
        copy
    }

    /// Scalar code borrows vector instructions too, to copy a struct or to clear a sign. So these
    /// count only where the IR has vectors as well.
    fn verdict(&self, id: LoopId, site: &Site) -> Verdict {
        let does = |work| self.code.does(id, self.unit, work);
        let mut vector_lines = self.ir.own_lines(id).filter(|line| line.has_vectors());
        let is_vectorised = match self.ir.loops.children(id).iter().any(|&it| self.code.repeats(it))
        {
            // An outer loop also holds the start and the end of the vector loops in it.
            true => {
                does(Work::Memory)
                    && vector_lines.any(|line| self.loop_of_access(line).as_ref() == Some(site))
            }
            false => {
                (does(Work::Memory) || does(Work::Arithmetic)) && vector_lines.next().is_some()
            }
        };
        match is_vectorised {
            _ if self.is_tail_predicated(id) => Verdict::TailPredicated,
            true => Verdict::Vectorised,
            false => Verdict::Scalar,
        }
    }

    fn loop_of_access(&self, line: Line) -> Option<Site> {
        let location = line.location().filter(|_| line.operation().contains("ptr "))?;
        self.source.around(&self.locations.trail(location)?).next()
    }

    /// A loop may have vectors of several lengths. Its width is the one that the vectoriser chose,
    /// or else the commonest.
    fn width(&self, id: LoopId, site: &Site) -> Option<Width> {
        let mut counts: Vec<(Width, usize)> = vec![];
        for width in self.ir.own_lines(id).flat_map(Line::widths) {
            match counts.iter_mut().find(|it| it.0 == width) {
                Some((_, count)) => *count += 1,
                None => counts.push((width, 1)),
            }
        }
        let remarks = self.remarks.at(self.ir.definition.name, &site.start.place);
        let chosen: Vec<Width> = remarks.filter_map(|it| it.width()).collect();
        if let (&[only], true) = (&chosen[..], self.is_widened(id)) {
            return Some(only);
        }
        counts
            .into_iter()
            .max_by_key(|(width, count)| (chosen.contains(width), *count))
            .map(|it| it.0)
    }

    fn elements(&self, id: LoopId, site: &Site, width: Option<Width>) -> u32 {
        let factor = |name, label| {
            let mut remarks = self.remarks.at(self.ir.definition.name, &site.start.place);
            remarks.find_map(|it| it.number(name, label)).unwrap_or(1)
        };
        if !self.is_widened(id) {
            return factor("PartialUnrolled", "factor of ");
        }
        let steps = self.ir.own_lines(id).filter_map(|line| {
            let is_step =
                line.result()?.starts_with("index.next") && line.operation().starts_with("add ");
            number_after(line.operation().split_once(',').filter(|_| is_step)?.1.trim_start(), "")
        });
        steps.max().unwrap_or_else(|| {
            let vscale =
                if width.is_some_and(|it| it.scalable) { self.processor.least_vscale() } else { 1 };
            width.map_or(1, |it| it.lanes) * vscale * factor("Vectorized", "interleaved count: ")
        })
    }

    /// A `memcpy` or a `memset` that the back end wrote out. It is placed at the function's start.
    fn made_late(&self, blocks: &[usize]) -> Option<Copy> {
        let start = self.locations.definition(Line(self.ir.definition.header()).location()?)?;
        let mut copy = self.blank(Site { start, calls: vec![] }, Verdict::TailPredicated);
        copy.code.main = self.code.texts(blocks);
        Some(copy)
    }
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
