//! The changes that have been decided, and the making of them.

use passlens_analysis::{IrLoops, LoopId};
use passlens_ir::{
    BinaryOp, BlockId, Builder, CastOp, Flags, Function, Inst, InstId, Module, Op, Position,
    TypeId, Value,
};
use rustc_hash::FxHashMap;

use super::Mask;

/// How far back LLVM looks for an instruction like the one that it is about to make.
const LOOK_BACK: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operand {
    Old(Value),
    Number {
        bits: u32,
        value: u64,
    },
    /// The result of the edit at this position.
    New {
        edit: usize,
        block: BlockId,
    },
}

impl Operand {
    /// Of a power of two.
    pub fn logarithm(self) -> Option<Self> {
        let Self::Number { bits, value } = self else { return None };
        value.is_power_of_two().then(|| Self::Number { bits, value: value.ilog2().into() })
    }

    pub fn number_last(a: Self, b: Self) -> [Self; 2] {
        if matches!(a, Self::Number { .. }) { [b, a] } else { [a, b] }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub block: BlockId,
    /// After the phis; otherwise before the terminator.
    pub at_start: bool,
}

impl Place {
    pub fn start_of(block: BlockId) -> Self {
        Self { block, at_start: true }
    }

    pub fn end_of(block: BlockId) -> Self {
        Self { block, at_start: false }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Recipe {
    Binary {
        op: BinaryOp,
        flags: Flags,
        operands: [Operand; 2],
    },
    Cast {
        op: CastOp,
        flags: Flags,
        value: Operand,
        bits: u32,
    },
    Intrinsic(&'static str, [Operand; 2]),
    /// A phi that counts a loop's rounds from zero.
    Counter {
        id: LoopId,
        bits: u32,
    },
    /// A phi that takes a value out of a loop.
    Exit(Operand),
}

pub enum Edit {
    Hoist {
        inst: InstId,
        to: BlockId,
    },
    Make {
        recipe: Recipe,
        place: Place,
        origin: InstId,
    },
    /// `ends` are the preheader and the latch.
    Convert {
        mask: Mask,
        id: LoopId,
        first: Operand,
        ends: [BlockId; 2],
    },
}

#[derive(Default)]
pub struct Edits {
    in_order: Vec<Edit>,
    phis: FxHashMap<(Recipe, Place), Operand>,
    flags: FxHashMap<InstId, Flags>,
}

impl Edits {
    pub fn push(&mut self, edit: Edit) {
        self.in_order.push(edit);
    }

    /// A phi that has been made for one mask serves the next too.
    pub fn make(&mut self, recipe: Recipe, place: Place, origin: InstId) -> Operand {
        let new = Operand::New { edit: self.in_order.len(), block: place.block };
        let is_phi = matches!(recipe, Recipe::Counter { .. } | Recipe::Exit(_));
        let result = if is_phi { *self.phis.entry((recipe, place)).or_insert(new) } else { new };
        self.in_order.extend((result == new).then_some(Edit::Make { recipe, place, origin }));
        result
    }

    /// Tells whether this is news.
    pub fn set_flags(&mut self, inst: InstId, flags: Flags) -> bool {
        self.flags.insert(inst, flags).is_none()
    }

    pub fn apply(self, module: &mut Module, function: &mut Function, loops: &IrLoops) {
        self.flags.into_iter().for_each(|(inst, flags)| function[inst].flags = flags);
        let mut editor = Editor {
            module,
            function,
            loops,
            results: FxHashMap::default(),
            starts: FxHashMap::default(),
        };
        let mut replacements = FxHashMap::default();
        for (position, edit) in self.in_order.into_iter().enumerate() {
            match edit {
                Edit::Hoist { inst, to } => editor.hoist(inst, to),
                Edit::Make { recipe, place, origin } => {
                    let result = editor.make(recipe, place, origin);
                    editor.results.insert(position, result);
                }
                Edit::Convert { mask, id, first, ends } => {
                    replacements.insert(mask.id, editor.convert(mask, id, first, ends));
                    editor.starts = FxHashMap::default();
                }
            }
        }
        function.replace_uses(&replacements);
    }
}

struct Editor<'a> {
    module: &'a mut Module,
    function: &'a mut Function,
    loops: &'a IrLoops,
    results: FxHashMap<usize, Value>,
    /// The instruction at each block's start, so that what one mask puts there keeps its order.
    starts: FxHashMap<BlockId, InstId>,
}

impl Editor<'_> {
    fn value(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Old(value) => value,
            Operand::New { edit, .. } => self.results[&edit],
            Operand::Number { bits, value } => {
                let ty = self.module.types.int(bits);
                self.module.number(ty, value.into()).into()
            }
        }
    }

    fn first_where(&self, block: BlockId, wanted: impl Fn(&Op) -> bool) -> InstId {
        let found = self.function.insts_of(block).find(|&id| wanted(&self.function[id].op));
        found.expect("a block ends with a terminator")
    }

    fn first_operation(&self, block: BlockId) -> InstId {
        self.first_where(block, |op| !matches!(op, Op::Phi(_) | Op::Debug { .. }) && !op.is_pad())
    }

    fn anchor(&mut self, Place { block, at_start }: Place) -> InstId {
        if !at_start {
            return self.function.terminator(block).expect("a block ends with a terminator");
        }
        let kept = self.starts.get(&block).filter(|&&it| self.function.block_of(it) == Some(block));
        let anchor = kept.copied().unwrap_or_else(|| self.first_operation(block));
        self.starts.insert(block, anchor);
        anchor
    }

    fn builder(&mut self, before: InstId, origin: InstId) -> Builder<'_> {
        let mut builder = Builder::before(self.module, self.function, before);
        builder.derive_from(&[origin]);
        builder
    }

    /// What its metadata promised may have depended on a condition in the loop.
    fn hoist(&mut self, inst: InstId, to: BlockId) {
        let anchor = self.anchor(Place::end_of(to));
        self.function.place(inst, Position::Before(anchor));
        self.function[inst].metadata.retain(|attached| attached.kind == "dbg");
    }

    fn make(&mut self, recipe: Recipe, place: Place, origin: InstId) -> Value {
        let anchor = self.anchor(place);
        let (made, flags) = match recipe {
            Recipe::Binary { op, flags, operands } => {
                let [lhs, rhs] = operands.map(|it| self.value(it));
                let twin = self.twin_before(anchor, &Op::Binary { op, lhs, rhs });
                if let Some(twin) = twin.filter(|_| flags.is_empty()) {
                    return twin.into();
                }
                (self.builder(anchor, origin).binary(op, lhs, rhs), flags)
            }
            Recipe::Cast { op, flags, value, bits } => {
                let (value, ty) = (self.value(value), self.module.types.int(bits));
                (self.builder(anchor, origin).cast(op, value, ty), flags)
            }
            Recipe::Intrinsic(name, operands) => {
                let operands = operands.map(|it| self.value(it));
                let mut builder = self.builder(anchor, origin);
                let call = builder.intrinsic(name, builder.type_of(operands[0]), &operands);
                return builder.name(call, name);
            }
            Recipe::Counter { id, bits } => return self.add_counter(id, bits, origin),
            Recipe::Exit(operand) => return self.add_exit_phi(operand, place.block, origin),
        };
        made.as_inst().into_iter().for_each(|id| self.function[id].flags = flags);
        made
    }

    /// LLVM's `InsertBinop` finds only those without flags.
    fn twin_before(&self, anchor: InstId, op: &Op) -> Option<InstId> {
        let earlier =
            std::iter::successors(self.function.previous(anchor), |&id| self.function.previous(id));
        let real = earlier.filter(|&id| !matches!(self.function[id].op, Op::Debug { .. }));
        real.take(LOOK_BACK)
            .find(|&id| self.function[id].op == *op && self.function[id].flags.is_empty())
    }

    /// It comes first in its block, and has no incoming values yet.
    fn add_phi(
        &mut self,
        block: BlockId,
        ty: TypeId,
        name: Option<&str>,
        origin: InstId,
    ) -> InstId {
        let name = name.map(|name| self.function.fresh_name(name));
        let position = Position::Before(self.first_where(block, |_| true));
        self.function.insert(position, Inst { name, ..Inst::new(Op::Phi(vec![]), ty) }, &[origin])
    }

    fn add_counter(&mut self, id: LoopId, bits: u32, origin: InstId) -> Value {
        let (loops, ty) = (self.loops, self.module.types.int(bits));
        let phi = self.add_phi(loops.header(id), ty, Some("indvar"), origin);
        let mut incoming = vec![];
        for from in self.predecessors(loops.header(id)) {
            let anchor = self.anchor(Place::end_of(from));
            let mut builder = self.builder(anchor, origin);
            let mut value = builder.number(ty, loops.contains(id, from).into());
            if loops.contains(id, from) {
                value = builder.binary(BinaryOp::Add, phi.into(), value);
                builder.name(value, "indvar.next");
            }
            incoming.push((value, from));
        }
        self.function[phi].op = Op::Phi(incoming);
        phi.into()
    }

    fn add_exit_phi(&mut self, operand: Operand, exit: BlockId, origin: InstId) -> Value {
        let value = self.value(operand);
        let name =
            value.as_inst().and_then(|id| self.function[id].name.clone()).unwrap_or_default();
        let ty = self.module.type_of(self.function, value);
        let phi = self.add_phi(exit, ty, Some(&format!("{name}.lcssa")), origin);
        self.function[phi].op =
            Op::Phi(self.predecessors(exit).into_iter().map(|from| (value, from)).collect());
        phi.into()
    }

    /// LLVM has the last one of the text first.
    fn predecessors(&self, block: BlockId) -> Vec<BlockId> {
        let mut all: Vec<_> = self.loops.predecessors(block).collect();
        all.reverse();
        all
    }

    /// Gives the `vctp`.
    fn convert(
        &mut self,
        mask: Mask,
        id: LoopId,
        first: Operand,
        [preheader, latch]: [BlockId; 2],
    ) -> Value {
        let (header, first) = (self.loops.header(id), self.value(first));
        let after_phis = self.first_where(header, |op| !matches!(op, Op::Phi(_)));
        let left =
            self.builder(self.first_operation(header), mask.id).add(Op::Phi(vec![]), TypeId::I32);
        let ty = self.function[mask.id].ty;
        let mut builder = self.builder(mask.id, mask.id);
        let vctp = builder.intrinsic(&format!("arm.mve.vctp{}", 128 / mask.lanes), ty, &[left]);
        let lanes = builder.number(TypeId::I32, mask.lanes.into());
        let rest = builder.binary(BinaryOp::Sub, left, lanes);
        let phi = left.as_inst().expect("a phi is an instruction");
        self.function[phi].op = Op::Phi(vec![(first, preheader), (rest, latch)]);
        if matches!(self.function[after_phis].op, Op::Debug { .. }) {
            self.function.place(phi, Position::Before(after_phis));
        }
        vctp
    }
}
