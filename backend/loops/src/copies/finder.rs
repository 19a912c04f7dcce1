//! The copies in one function: which loops are remainders, and each main loop's verdict.

use passlens_base::graph::LoopId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::{Copy, Site, SourceLoops, conditions, loop_node, site_of};
use crate::read::locations::{Locations, number_after};
use crate::read::outline::{Line, Outline};
use crate::remarks::Remarks;
use crate::units::{Processor, Unit, Work};
use crate::{Verdict, Width};

/// The instruction that sets a loop's mode is looked for in this many blocks before it.
const MODE_REACH: usize = 8;

pub struct Finder<'a, 't> {
    pub ir: &'a Outline<'t>,
    pub code: Code<'a, 't>,
    pub locations: &'a Locations<'t>,
    pub source: &'a SourceLoops,
    pub remarks: &'a Remarks,
    pub unit: &'a dyn Unit,
    pub processor: Processor,
}

impl Finder<'_, '_> {
    pub fn copies(&self) -> Vec<Copy> {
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

    pub fn blank(&self, site: Site, verdict: Verdict) -> Copy {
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
        let first = code.own(id).first().copied().unwrap_or(0);
        let before: Vec<usize> = (first.saturating_sub(MODE_REACH)..first).collect();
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
