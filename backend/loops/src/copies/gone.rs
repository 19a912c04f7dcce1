//! The copies that are no loop any more. Their instructions still say where they came from.

use passlens_base::graph::Node;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Copy, Finder, Site};
use crate::Verdict;

/// What is left of a copy in one function.
#[derive(Default)]
struct Remains {
    lines: FxHashMap<Node, usize>,
    has_vectors: bool,
}

impl Finder<'_, '_> {
    pub(super) fn gone(&self, alive: &FxHashSet<&Site>) -> Vec<Copy> {
        let mut sites: FxHashMap<u32, Vec<Site>> = FxHashMap::default();
        let mut found: FxHashMap<Site, Remains> = FxHashMap::default();
        for node in self.ir.cfg.nodes() {
            for &line in &self.ir.block(node).lines {
                let Some(location) = line.location() else { continue };
                for site in
                    sites.entry(location).or_insert_with(|| self.lost_sites(location, alive))
                {
                    let remains = found.entry(site.clone()).or_default();
                    *remains.lines.entry(node).or_default() += 1;
                    remains.has_vectors |= line.has_vectors();
                }
            }
        }
        found.into_iter().map(|(site, remains)| self.describe_gone(site, &remains)).collect()
    }

    fn lost_sites(&self, location: u32, alive: &FxHashSet<&Site>) -> Vec<Site> {
        let trail = self.locations.trail(location).unwrap_or_default();
        // Where the code of two calls was merged, the call has no column.
        let is_exact = |site: &Site| site.calls.iter().all(|call| call.place.column > 0);
        self.source.around(&trail).filter(|site| is_exact(site) && !alive.contains(site)).collect()
    }

    fn describe_gone(&self, site: Site, remains: &Remains) -> Copy {
        let holds_it = |&at: &usize| {
            let node = self.code.blocks[at].origin.and_then(|name| self.ir.node(name));
            node.is_some_and(|node| remains.lines.contains_key(&node))
        };
        let blocks: Vec<usize> = (0..self.code.blocks.len()).filter(holds_it).collect();
        let all_lines: usize = remains.lines.keys().map(|&it| self.ir.block(it).lines.len()).sum();
        let unrolled = self.remarks.at(self.ir.definition.name, &site.start.place);
        let mut counts = unrolled.filter_map(|it| it.number("FullyUnrolled", "loop with "));
        let mut copy = self.blank(site.clone(), Verdict::Gone);
        copy.elements = counts.next().unwrap_or(1);
        copy.has_vectors = remains.has_vectors;
        copy.code.main = self.code.texts(&blocks);
        copy.code.share = remains.lines.values().sum::<usize>() as f64 / all_lines as f64;
        copy
    }
}
