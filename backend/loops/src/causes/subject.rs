//! One loop as the vectoriser was given it, and the user's words for what is in it.

use passlens_analysis::{Evolution, IrLoops, LoopId};
use passlens_ir::{BlockId, Function, InstId, Metadata, Module, Op, Type, TypeId, Uses, Value};

use super::accesses;
use crate::copies::Site;
use crate::read::locations::{Frame, Locations, Place, Trail};
use crate::source::{Sources, is_name};
use crate::units::Element;

pub struct Subject<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub loops: &'a IrLoops,
    pub uses: &'a Uses,
    pub id: LoopId,
    pub evolution: Evolution<'a>,
    pub site: &'a Site,
    /// In the order in which they run.
    pub insts: Vec<InstId>,
    pub locations: &'a Locations<'a>,
    pub sources: &'a Sources<'a>,
}

pub fn attachment(function: &Function, inst: InstId, kind: &str) -> Option<u32> {
    match function[inst].metadata.iter().find(|it| it.kind == kind)?.node {
        Metadata::Ref(id) => Some(id),
        _ => None,
    }
}

/// `line 12`, with the file if that is not the loop's.
pub fn line_of(place: &Place, site: &Site) -> String {
    match place.file == site.start.place.file {
        true => format!("line {}", place.line),
        false => format!(
            "line {} of `{}`",
            place.line,
            place.file.rsplit('/').next().unwrap_or_default()
        ),
    }
}

impl<'a> Subject<'a> {
    pub fn op(&self, inst: InstId) -> &'a Op {
        &self.function[inst].op
    }

    pub fn header(&self) -> BlockId {
        self.loops.header(self.id)
    }

    pub fn holds(&self, inst: InstId) -> bool {
        self.function.block_of(inst).is_some_and(|block| self.loops.contains(self.id, block))
    }

    /// The instructions of the loop that use a result.
    pub fn users(&self, inst: InstId) -> impl Iterator<Item = InstId> {
        self.uses.of(inst).iter().copied().filter(|&user| self.holds(user))
    }

    pub fn is_conditional(&self, inst: InstId) -> bool {
        let blocks = self.function.block_of(inst).zip(self.loops.latch(self.id));
        blocks.is_some_and(|(block, latch)| !self.loops.dominates(block, latch))
    }

    /// The name of the function that it calls: empty for a pointer, or for inline assembly.
    pub fn callee(&self, inst: InstId) -> Option<&'a str> {
        let global = self.module.callee(self.op(inst).as_call()?);
        Some(global.and_then(|id| self.module.globals[id].name.text()).unwrap_or_default())
    }

    pub fn element(&self, ty: TypeId) -> Option<Element> {
        let bits = self.module.types.scalar_bits(ty)?;
        match self.module.types[self.module.types.scalar(ty)] {
            Type::Int(_) => Some(Element::Integer(bits)),
            Type::Float(_) => Some(Element::Float(bits)),
            _ => None,
        }
    }

    pub fn type_of(&self, value: Value) -> TypeId {
        self.module.type_of(self.function, value)
    }

    pub fn trail(&self, inst: InstId) -> Trail {
        attachment(self.function, inst, "dbg")
            .and_then(|id| self.locations.trail(id))
            .unwrap_or_default()
    }

    /// Where an instruction stands in the text of the loop's own function. For one that was inlined
    /// there, that is the call.
    pub fn frame(&self, inst: InstId) -> Option<Frame> {
        let trail = self.trail(inst);
        let own = trail.iter().rev().skip(self.site.calls.len());
        own.chain(&trail).find(|frame| self.sources.is_users(frame)).cloned()
    }

    pub fn line(&self, inst: InstId) -> String {
        line_of(self.frame(inst).as_ref().map_or(&self.site.start.place, |it| &it.place), self.site)
    }

    /// The text of an access or a call.
    pub fn operand(&self, inst: InstId) -> Option<String> {
        let place = self.frame(inst)?.place;
        self.sources.text(&place.file)?.operand(&place)
    }

    /// `` `a[i]` on line 12 ``, or else `a load on line 12`.
    pub fn mention(&self, inst: InstId) -> String {
        let kind = match self.op(inst) {
            Op::Load { .. } => "a load",
            Op::Store { .. } => "a store",
            _ => "an operation",
        };
        match (self.operand(inst), accesses::objects(self, inst)) {
            (Some(text), _) => format!("`{text}` on {}", self.line(inst)),
            // Accesses that were merged have lost their place.
            (None, objects) if objects.len() > 1 => {
                format!("{kind} of `{}`", objects.join("` or `"))
            }
            (None, _) => format!("{kind} on {}", self.line(inst)),
        }
    }

    /// The second does not repeat the first's line.
    pub fn mentions(&self, pair: [InstId; 2]) -> [String; 2] {
        let [first, second] = pair.map(|it| self.mention(it));
        let line = format!(" on {}", self.line(pair[0]));
        [first, second.strip_suffix(&line).unwrap_or(&second).to_owned()]
    }

    /// The variable that a value is named after. Clang names other values after their operation.
    pub fn named_after<'n>(&self, value_name: &'n str) -> Option<&'n str> {
        let stem = value_name.split('.').next().filter(|it| is_name(it))?;
        let start = &self.site.start;
        self.sources.text(&start.place.file)?.is_named_in(stem, &start.owner).then_some(stem)
    }

    /// The variable that a result is of. `statement` is an instruction of the one that assigns it.
    pub fn variable(&self, inst: InstId, statement: InstId) -> Option<String> {
        let named = self.function[inst].name.as_deref().and_then(|it| self.named_after(it));
        named.map(str::to_owned).or_else(|| {
            let place = self.frame(statement)?.place;
            self.sources.text(&place.file)?.assigned(&place)
        })
    }

    /// Puts variables in the place of the IR's `%names`, and leaves out those that are of none.
    pub fn reword(&self, sentence: &str) -> String {
        let mut pieces = sentence.split("`%");
        let mut result = pieces.next().unwrap_or_default().to_owned();
        for (name, rest) in pieces.filter_map(|piece| piece.split_once('`')) {
            match self.named_after(name) {
                Some(variable) => result += &format!("`{variable}`"),
                None if result.is_empty() || result.ends_with(". ") => result += "An operation",
                None => result.truncate(result.trim_end().trim_end_matches(" of").len()),
            }
            result += rest;
        }
        result.replace(" at line ", " on line ").replace("`@", "`")
    }
}
