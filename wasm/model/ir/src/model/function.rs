//! The body of a function: blocks, and instructions in an arena with their order kept apart.

use std::ops::{Index, IndexMut};

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use passlens_base::graph::Cfg;
use passlens_base::source::Location;
use passlens_base::trace::{InstId, Origin};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{GlobalId, Inst, Metadata, MetadataId, Name, Op, TypeId, Value};

/// A block, by its position in the function: `block.index()` is its node in [`Function::cfg`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

impl BlockId {
    pub const ENTRY: Self = Self(0);

    pub fn node(self) -> passlens_base::graph::Node {
        passlens_base::graph::Node::new(self.index())
    }
}

impl From<passlens_base::graph::Node> for BlockId {
    fn from(node: passlens_base::graph::Node) -> Self {
        Self::new(node.index())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub name: Option<String>,
    pub(crate) written_number: Option<u32>,
    first: Option<InstId>,
    last: Option<InstId>,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: Option<String>,
    pub ty: TypeId,
}

/// Where an instruction is put.
#[derive(Clone, Copy, Debug)]
pub enum Position {
    Before(InstId),
    EndOf(BlockId),
}

#[derive(Clone, Copy, Debug, Default)]
struct Links {
    /// `None` when the instruction has been removed.
    block: Option<BlockId>,
    previous: Option<InstId>,
    next: Option<InstId>,
}

/// A function that has a body. Its header is `module.globals[function.global]`.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub global: GlobalId,
    /// Without `@`, quotes or escapes.
    pub name: String,
    /// The line of the input that it starts on.
    pub line: u32,
    pub params: Vec<Param>,
    pub blocks: PrimaryMap<BlockId, Block>,
    /// The metadata operands of its instructions.
    pub metadata: PrimaryMap<MetadataId, Metadata>,
    insts: PrimaryMap<InstId, Inst>,
    links: SecondaryMap<InstId, Links>,
    pub(crate) locations: SecondaryMap<InstId, Option<Location>>,
    origins: Vec<Origin>,
    /// Every name given so far, once `fresh_name` has been called, and the last suffix tried.
    names: Option<(FxHashSet<String>, u32)>,
}

impl Block {
    /// As the input has it.
    pub(crate) fn label(&self) -> Option<Name> {
        self.name.clone().map(Name::Text).or(self.written_number.map(Name::Number))
    }

    pub(crate) fn labelled(label: Name) -> Self {
        match label {
            Name::Text(text) => Self { name: Some(text), ..Self::default() },
            Name::Number(number) => Self { written_number: Some(number), ..Self::default() },
        }
    }
}

/// A removed instruction can still be looked at.
impl Index<InstId> for Function {
    type Output = Inst;

    fn index(&self, id: InstId) -> &Inst {
        &self.insts[id]
    }
}

impl IndexMut<InstId> for Function {
    fn index_mut(&mut self, id: InstId) -> &mut Inst {
        &mut self.insts[id]
    }
}

impl Function {
    /// The instructions of a block, in order.
    pub fn insts_of(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self.blocks[block].first, |&id| self.next(id))
    }

    /// All instructions, in the order of the text.
    pub fn insts(&self) -> impl Iterator<Item = InstId> {
        self.blocks.keys().flat_map(|block| self.insts_of(block))
    }

    /// `None` for an instruction that has been removed.
    pub fn block_of(&self, id: InstId) -> Option<BlockId> {
        self.links[id].block
    }

    pub fn next(&self, id: InstId) -> Option<InstId> {
        self.links[id].next
    }

    pub fn previous(&self, id: InstId) -> Option<InstId> {
        self.links[id].previous
    }

    pub fn terminator(&self, block: BlockId) -> Option<InstId> {
        self.blocks[block].last.filter(|&id| self[id].op.is_terminator())
    }

    pub fn successors(&self, block: BlockId) -> Vec<BlockId> {
        self.blocks[block].last.and_then(|id| self[id].op.successors()).unwrap_or_default()
    }

    pub fn cfg(&self) -> Cfg {
        let edges = self.blocks.keys().flat_map(|from| {
            self.successors(from).into_iter().map(move |to| (from.index(), to.index()))
        });
        Cfg::new(self.blocks.len(), edges)
    }

    /// The block that has this label in the input. It takes a search.
    pub fn block_labelled(&self, label: &Name) -> Option<BlockId> {
        self.blocks.keys().find(|&id| match label {
            Name::Text(text) => self.blocks[id].name.as_ref() == Some(text),
            Name::Number(number) => self.blocks[id].written_number == Some(*number),
        })
    }

    /// The operation that computes a value, if an instruction does.
    pub fn op_of(&self, value: Value) -> Option<&Op> {
        Some(&self[value.as_inst()?].op)
    }

    /// Where the input has the instruction, or the first one that it came from.
    pub fn location(&self, id: InstId) -> Option<Location> {
        self.locations[id]
    }

    /// Adds an instruction that a pass made out of those in `from`.
    pub fn insert(&mut self, position: Position, inst: Inst, from: &[InstId]) -> InstId {
        let made = self.allocate(inst);
        self.place(made, position);
        self.locations[made] = from.first().and_then(|&first| self.locations[first]);
        self.origins.push(Origin { made, from: from.to_vec() });
        made
    }

    pub(crate) fn allocate(&mut self, inst: Inst) -> InstId {
        self.insts.push(inst)
    }

    /// Puts an instruction somewhere else.
    pub fn place(&mut self, id: InstId, position: Position) {
        self.remove(id);
        let (block, previous, next) = match position {
            Position::Before(next) => {
                let Links { block, previous, .. } = self.links[next];
                (block.expect("a position before a removed instruction"), previous, Some(next))
            }
            Position::EndOf(block) => (block, self.blocks[block].last, None),
        };
        self.links[id].block = Some(block);
        self.link(block, previous, Some(id));
        self.link(block, Some(id), next);
    }

    /// Takes an instruction out of its block. Its uses are the caller's business.
    pub fn remove(&mut self, id: InstId) {
        if let Links { block: Some(block), previous, next } = std::mem::take(&mut self.links[id]) {
            self.link(block, previous, next);
        }
    }

    fn link(&mut self, block: BlockId, previous: Option<InstId>, next: Option<InstId>) {
        match previous {
            Some(previous) => self.links[previous].next = next,
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.links[next].previous = previous,
            None => self.blocks[block].last = previous,
        }
    }

    /// Makes every use of each key, in metadata too, a use of its value. It takes one sweep of
    /// the function, so a pass gathers its replacements. They may form chains, but no cycle.
    pub fn replace_uses(&mut self, replacements: &FxHashMap<InstId, Value>) {
        let replace = |value: &mut Value| {
            while let Some(&new) = value.as_inst().and_then(|id| replacements.get(&id)) {
                *value = new;
            }
        };
        self.insts.values_mut().flat_map(|inst| inst.op.operands_mut()).for_each(replace);
        self.metadata.values_mut().flat_map(Metadata::values_mut).for_each(replace);
    }

    /// `wanted`, with a number after it if the function has that name already.
    pub fn fresh_name(&mut self, wanted: &str) -> String {
        let (taken, suffix) = self.names.get_or_insert_with(|| {
            let params = self.params.iter().map(|param| &param.name);
            let blocks = self.blocks.values().map(|block| &block.name);
            let insts = self.insts.values().map(|inst| &inst.name);
            (params.chain(blocks).chain(insts).flatten().cloned().collect(), 0)
        });
        let mut name = wanted.to_owned();
        while !taken.insert(name.clone()) {
            *suffix += 1;
            name = format!("{wanted}{suffix}");
        }
        name
    }

    /// The instructions made since the last call that are still there, each with those that it
    /// came from and that were there before.
    pub fn take_origins(&mut self) -> Vec<Origin> {
        let mut origins = std::mem::take(&mut self.origins);
        let mut positions: FxHashMap<InstId, usize> = FxHashMap::default();
        for index in 0..origins.len() {
            let mut seen = FxHashSet::default();
            let sources = origins[index].from.iter().flat_map(|id| match positions.get(id) {
                Some(&earlier) => &origins[earlier].from,
                None => std::slice::from_ref(id),
            });
            origins[index].from = sources.copied().filter(|&id| seen.insert(id)).collect();
            positions.insert(origins[index].made, index);
        }
        origins.retain(|origin| self.block_of(origin.made).is_some());
        origins
    }
}
