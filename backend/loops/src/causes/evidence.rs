//! The module that the vectoriser was given, and which of its loops became which copy.

use passlens_analysis::{Evolution, IrLoops, LoopId};
use passlens_ir::{Module, Op, Uses};
use rustc_hash::FxHashMap;

use super::subject::Subject;
use crate::copies::{Copy, Site, SourceLoops, site_of};
use crate::read::locations::{Frame, Locations};
use crate::read::outline::{Outline, definitions};
use crate::source::Sources;

struct Studied {
    /// Its position in the module.
    index: usize,
    loops: IrLoops,
    uses: Uses,
}

/// An innermost loop.
struct Given {
    function: usize,
    id: LoopId,
    site: Site,
    blocks: Vec<String>,
}

pub struct Evidence<'a> {
    pub module: Module,
    locations: Locations<'a>,
    sources: &'a Sources<'a>,
    copies: &'a [Copy],
    functions: Vec<Studied>,
    /// By where they start in the source, each list in the order of the code.
    given: FxHashMap<Frame, Vec<Given>>,
}

impl<'a> Evidence<'a> {
    /// `copies` are sorted by where they start.
    pub fn new(
        text: &'a str,
        source: &SourceLoops,
        sources: &'a Sources<'a>,
        copies: &'a [Copy],
    ) -> Self {
        let (module, locations) = (passlens_ir::read(text).0, Locations::new(text, &|place| place));
        let indices: FxHashMap<&str, usize> =
            module.functions.iter().map(|it| &*it.name).zip(0..).collect();
        let (mut functions, mut given) = (vec![], FxHashMap::<Frame, Vec<Given>>::default());
        for definition in definitions(text) {
            let outline = Outline::new(definition);
            let Some(&index) =
                indices.get(definition.name).filter(|_| outline.loops.iter().next().is_some())
            else {
                continue;
            };
            let function = &module.functions[index];
            let loops = IrLoops::new(function);
            for own in outline.loops.iter().filter(|&it| outline.loops.children(it).is_empty()) {
                let site = site_of(&outline, own, &locations, source, |_| false);
                let Some((site, id)) = site.zip(loops.headed_by(outline.loops.header(own).into()))
                else {
                    continue;
                };
                let blocks = outline.own_blocks(own).map(|block| block.name.to_owned()).collect();
                given.entry(site.start.clone()).or_default().push(Given {
                    function: functions.len(),
                    id,
                    site,
                    blocks,
                });
            }
            functions.push(Studied { index, loops, uses: Uses::new(function) });
        }
        Self { module, locations, sources, copies, functions, given }
    }

    /// Every innermost loop that is a copy of the one that starts here.
    pub(super) fn subjects(&self, start: &Frame) -> impl Iterator<Item = Subject<'_>> {
        self.given.get(start).into_iter().flatten().map(|it| self.study(it))
    }

    fn copies_of(&self, start: &Frame) -> impl Iterator<Item = &Copy> {
        let first = self.copies.partition_point(|it| it.site.start < *start);
        self.copies[first..].iter().take_while(move |it| it.site.start == *start)
    }

    pub(super) fn is_always_innermost(&self, start: &Frame) -> bool {
        self.copies_of(start).all(|copy| copy.inner.is_none())
    }

    /// A scalar loop keeps the names of its blocks. Loops that lost them are paired in order.
    pub(super) fn subject(&self, copy: &Copy) -> Option<Subject<'_>> {
        let is_in_function = |it: &&Given| {
            self.module.functions[self.functions[it.function].index].name == copy.function
        };
        let given: Vec<&Given> = self
            .given
            .get(&copy.site.start)?
            .iter()
            .filter(is_in_function)
            .filter(|it| it.site == copy.site)
            .collect();
        let shares_name =
            |given: &Given, copy: &Copy| given.blocks.iter().any(|it| copy.blocks.contains(it));
        if let Some(named) = given.iter().find(|it| given.len() == 1 || shares_name(it, copy)) {
            return Some(self.study(named));
        }
        let siblings = self.copies_of(&copy.site.start);
        let siblings: Vec<&Copy> = siblings
            .filter(|it| it.site == copy.site && it.function == copy.function && it.inner.is_none())
            .collect();
        let nameless: Vec<_> =
            siblings.iter().filter(|copy| !given.iter().any(|it| shares_name(it, copy))).collect();
        let unclaimed: Vec<_> =
            given.iter().filter(|it| !siblings.iter().any(|copy| shares_name(it, copy))).collect();
        let position = nameless.iter().position(|it| std::ptr::eq(**it, copy))?;
        (nameless.len() == unclaimed.len()).then(|| self.study(unclaimed[position]))
    }

    fn study<'s>(&'s self, given: &'s Given) -> Subject<'s> {
        let Studied { index, loops, uses } = &self.functions[given.function];
        let (module, function) = (&self.module, &self.module.functions[*index]);
        let insts = loops.blocks(given.id).into_iter().flat_map(|block| function.insts_of(block));
        Subject {
            module,
            function,
            loops,
            uses,
            id: given.id,
            evolution: Evolution::new(module, function, loops),
            site: &given.site,
            insts: insts.filter(|&it| !matches!(function[it].op, Op::Debug { .. })).collect(),
            locations: &self.locations,
            sources: self.sources,
        }
    }
}
