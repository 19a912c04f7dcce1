//! The loops of the source, and which of them an instruction comes from.

use crate::read::locations::{Frame, Locations, Place, number_after};
use crate::read::outline::definitions;

/// A loop as the front end saw it. All loops of one use of a macro are one.
pub struct SourceLoop {
    pub start: Frame,
    /// Where its last token starts.
    pub end: Place,
    /// A symbol that had it before any pass ran.
    pub symbol: String,
    /// Whether a pragma forbids vectors.
    pub is_kept_scalar: bool,
    parent: Option<usize>,
}

/// A loop of the source, with the calls that were inlined to bring it where it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    pub start: Frame,
    pub calls: Vec<Frame>,
}

impl Site {
    pub fn at(trail: &[Frame]) -> Option<Self> {
        let (start, calls) = trail.split_first()?;
        Some(Self { start: start.clone(), calls: calls.to_vec() })
    }

    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        std::iter::once(&self.start).chain(&self.calls)
    }
}

/// Sorted by where they start.
pub struct SourceLoops(Vec<SourceLoop>);

impl SourceLoops {
    /// `module` is what the front end made.
    pub fn new(module: &str) -> Self {
        let locations = Locations::new(module, &|place| place);
        let mut loops = vec![];
        for function in definitions(module) {
            for id in
                function.text.split("!llvm.loop !").skip(1).filter_map(|it| number_after(it, ""))
            {
                let node = locations.loop_node(id);
                let is_kept_scalar = node.has("vectorize.width\", i32 1}")
                    && !node.has("scalable.enable\", i1 true")
                    || node.has("vectorize.enable\", i1 false");
                let mut ends = node.ends.into_iter().flatten();
                let Some(start) = ends.next() else { continue };
                let end = ends.next().map_or(start.place.clone(), |end| end.place);
                loops.push(SourceLoop {
                    start,
                    end,
                    symbol: function.name.to_owned(),
                    is_kept_scalar,
                    parent: None,
                });
            }
        }
        loops.sort_by(|a, b| a.start.cmp(&b.start).then(b.end.cmp(&a.end)));
        loops.dedup_by(|a, b| a.start == b.start);
        let mut open: Vec<usize> = vec![];
        for index in 0..loops.len() {
            while open.pop_if(|outer| !loops[*outer].spans(&loops[index].start.place)).is_some() {}
            loops[index].parent = open.last().copied();
            open.push(index);
        }
        Self(loops)
    }

    pub fn iter(&self) -> impl Iterator<Item = &SourceLoop> {
        self.0.iter()
    }

    pub fn get(&self, start: &Frame) -> Option<&SourceLoop> {
        Some(&self.0[self.0.binary_search_by(|it| it.start.cmp(start)).ok()?])
    }

    /// The loops whose text holds a place, the innermost first.
    pub fn around_place<'a>(&'a self, place: &'a Place) -> impl Iterator<Item = &'a SourceLoop> {
        let last = self.0.partition_point(|it| it.start.place <= *place).checked_sub(1);
        let outwards = std::iter::successors(last, |&index| self.0[index].parent);
        outwards.map(|index| &self.0[index]).filter(|it| it.spans(place))
    }

    /// The loops that an instruction stands in, the innermost first.
    pub fn around<'a>(&'a self, trail: &'a [Frame]) -> impl Iterator<Item = Site> + 'a {
        trail.iter().enumerate().flat_map(move |(depth, frame)| {
            self.around_place(&frame.place)
                // A lambda's text may lie in a loop that its code is no part of.
                .filter(|it| it.start.owner == frame.owner)
                .map(move |it| Site { start: it.start.clone(), calls: trail[depth + 1..].to_vec() })
        })
    }
}

impl SourceLoop {
    pub fn spans(&self, place: &Place) -> bool {
        place.file == self.start.place.file && (&self.start.place..=&self.end).contains(&place)
    }
}
