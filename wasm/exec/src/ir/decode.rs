//! Turns each instruction into its operands and its semantics.

use std::rc::Rc;

use passlens_ir::{CastOp, Flags, Function, Inst, InstId, Module, Op, TypeId, Value, type_text};
use rustc_hash::FxHashMap;

use super::instruction::{Instruction, Operand, Place, Semantics, does};
use super::layout::Layout;
use super::poison::{POISON, poison_if, select};
use super::promises::Promise;
use super::source::original;
use crate::{Bits, Surroundings};

/// Attributes of a function that stand for a flag on each of its instructions.
const FAST_MATH: [(&str, Flags); 4] = [
    ("unsafe-fp-math", Flags::FAST),
    ("no-nans-fp-math", Flags::NNAN),
    ("no-infs-fp-math", Flags::NINF),
    ("no-signed-zeros-fp-math", Flags::NSZ),
];

pub struct Decoder<'a> {
    pub surroundings: &'a Surroundings,
    pub module: &'a Module,
    pub function: &'a Function,
    /// The callees whose calls in the module's own text say that they have no side effects.
    pub pure_at_calls: FxHashMap<String, bool>,
    slots: FxHashMap<InstId, usize>,
    layouts: FxHashMap<TypeId, Rc<Layout>>,
    fast_math: Flags,
    /// Whether scalar floats may lose their denormals, as ARM's vectors do.
    flushes_scalars: bool,
}

impl<'a> Decoder<'a> {
    pub fn new(surroundings: &'a Surroundings, module: &'a Module, function: &'a Function) -> Self {
        let source = original(surroundings, &function.name);
        let text = |key| surroundings.module.attributes_of(source?).text(key);
        let fast_math = FAST_MATH.iter().filter(|(key, _)| text(key) == Some("true"));
        let fast_math = fast_math.fold(Flags::empty(), |all, (_, flags)| all | *flags);
        let modes = ["denormal-fp-math", "denormal-fp-math-f32"].map(text);
        Self {
            surroundings,
            module,
            function,
            pure_at_calls: super::calls::pure_at_calls(&surroundings.module, source),
            slots: function.insts().zip(function.params.len()..).collect(),
            layouts: FxHashMap::default(),
            fast_math,
            flushes_scalars: surroundings.is_apple()
                || modes.iter().flatten().any(|mode| !matches!(*mode, "ieee" | "ieee,ieee")),
        }
    }

    pub fn layout(&mut self, ty: TypeId) -> Result<Rc<Layout>, String> {
        if !self.layouts.contains_key(&ty) {
            let layout = Layout::of(self.module, ty).ok_or_else(|| self.refusal_of(ty))?;
            self.layouts.insert(ty, layout.into());
        }
        Ok(self.layouts[&ty].clone())
    }

    pub fn refusal_of(&self, ty: TypeId) -> String {
        format!("a value of type `{}`", type_text(self.module, ty))
    }

    pub fn layout_of(&mut self, value: Value) -> Result<Rc<Layout>, String> {
        self.layout(self.module.type_of(self.function, value))
    }

    fn operand(&mut self, value: Value) -> Result<Operand, String> {
        let place = match value {
            Value::Param(index) => Place::Slot(index as usize),
            Value::Inst(id) => Place::Slot(self.slots.get(&id).copied().unwrap_or(usize::MAX)),
            Value::Const(id) => Place::Constant(self.constant(id)?),
            Value::Metadata(_) => Place::Constant(vec![]),
        };
        Ok(Operand { place, layout: self.layout_of(value)? })
    }

    /// An error names what has no semantics.
    pub fn instruction(&mut self, inst: &Inst) -> Result<Instruction, String> {
        self.module.unknown_in_inst(self.function, inst).map_or(Ok(()), Err)?;
        let (mut name, mut values) = (inst.op.keyword().to_owned(), inst.op.operands().to_vec());
        let mut promise = Promise::of_metadata(inst);
        let semantics = match &inst.op {
            Op::Call(call) | Op::Invoke { call, .. } => {
                let decoded = self.call(inst, call)?;
                (name, values) = (decoded.name, decoded.operands);
                promise = if promise == Promise::default() { decoded.promise } else { promise };
                decoded.semantics
            }
            Op::Gep { source, base, indices } => {
                let offset = self.module.gep_offset(*source, indices);
                let (constant, scaled) = offset.ok_or_else(|| self.refusal_of(*source))?;
                let (indices, scales): (Vec<_>, Vec<_>) = scaled.into_iter().unzip();
                values = [&[*base], &indices[..]].concat();
                does(move |x| x.element_pointer(constant, &scales))
            }
            _ => self.semantics(inst)?,
        };
        let operands = values.into_iter().map(|value| self.operand(value));
        let operands: Vec<_> = operands.collect::<Result<_, _>>()?;
        let computes = match inst.op {
            Op::Cast { op, .. } => op != CastOp::Bitcast,
            Op::Binary { .. } | Op::FNeg(_) | Op::FCmp { .. } | Op::Select { .. } => true,
            _ => name.starts_with("llvm."),
        };
        let flags = if computes { inst.flags | self.fast_math } else { inst.flags };
        let has_vector = operands.iter().any(|operand| operand.layout.form().is_vector);
        let may_flush = self.flushes_scalars
            || self.surroundings.processor().is_some_and(|it| it.may_flush(has_vector, flags));
        let result = self.layout(inst.ty)?;
        Ok(Instruction { name, operands, result, flags, may_flush, promise, semantics })
    }

    fn semantics(&mut self, inst: &Inst) -> Result<Semantics, String> {
        let align = self.module.alignment(self.function, inst).unwrap_or(1);
        Ok(match inst.op.clone() {
            Op::Binary { op, .. } if op.is_float() => does(move |x| x.float_binary(op)),
            Op::Binary { op, .. } => does(move |x| x.integer_binary(op)),
            Op::FNeg(_) => does(|x| x.each(|[a]| a ^ Bits::of(1 << (x.bits() - 1)))),
            Op::Cast { op, .. } => does(move |x| x.cast(op)),
            Op::ICmp { predicate, .. } => does(move |x| x.compare_integers(predicate)),
            Op::FCmp { predicate, .. } => does(move |x| x.compare_floats(predicate)),
            // Any value will do, so its bits stay undefined.
            Op::Freeze(_) => does(|x| {
                let lanes = x.input(0).lanes.iter().zip(x.result.lanes());
                Some(lanes.map(|(bits, lane)| bits.low(lane.bits)).collect())
            }),
            Op::Select { .. } => does(|x| {
                let pairs = x.input(1).lanes.iter().zip(x.input(2).lanes).zip(0..);
                Some(pairs.map(|((&a, &b), index)| select(x.input(0).at(index), a, b)).collect())
            }),
            Op::ExtractElement { .. } => does(|x| {
                let index = x.scalar(1);
                Some(vec![
                    x.input(0).at(u32::try_from(index.value).unwrap_or(!0)).tainted_by([index]),
                ])
            }),
            Op::InsertElement { .. } => does(|x| {
                let index = x.scalar(2);
                let is_poison = !index.is_defined() || index.value >= x.to.count.into();
                let source = |at: u32| x.input((index.value == at.into()).into()).at(at);
                x.lanes(|at| poison_if(is_poison, source(at)))
            }),
            Op::Shuffle { mask, .. } => does(move |x| {
                let (first, count) = (x.input(0), x.input(0).form.count);
                let lane = |at| if at < count { first.at(at) } else { x.input(1).at(at - count) };
                Some(mask.iter().map(|at| at.map_or(POISON, lane)).collect())
            }),
            Op::ExtractValue { aggregate, indices } => {
                let start = self.lanes_before(aggregate, &indices)?;
                does(move |x| Some(x.input(0).lanes.get(start..).unwrap_or_default().to_vec()))
            }
            Op::InsertValue { aggregate, indices, .. } => {
                let start = self.lanes_before(aggregate, &indices)?;
                does(move |x| {
                    let mut lanes = x.input(0).lanes.to_vec();
                    lanes.iter_mut().skip(start).zip(x.input(1).lanes).for_each(|(a, b)| *a = *b);
                    Some(lanes)
                })
            }
            Op::Alloca { allocated, count, .. } => {
                let size =
                    self.module.size_of(allocated).ok_or_else(|| self.refusal_of(allocated))?;
                does(move |x| {
                    let count = count.map_or(1, |_| x.frame.world.address(x.scalar(0)));
                    Some(vec![x.frame.allocate(u128::from(size) * u128::from(count), align).into()])
                })
            }
            Op::Load { .. } => does(move |x| x.load(align)),
            Op::Store { value, .. } => {
                let layout = self.layout_of(value)?;
                does(move |x| x.store(&layout, align))
            }
            Op::CmpXchg { .. } => does(move |x| x.compare_and_exchange(align)),
            Op::AtomicRmw { op, .. } => does(move |x| x.modify(op, align)),
            // A `phi` gets its value on the way into its block.
            Op::Fence(_) | Op::Phi(_) => does(|_| Some(vec![])),
            _ => self.terminator(&inst.op)?,
        })
    }

    /// How many of an aggregate's lanes come before one of its members.
    fn lanes_before(&mut self, aggregate: Value, indices: &[u32]) -> Result<usize, String> {
        self.layout_of(aggregate)?;
        let (mut ty, mut count) = (self.module.type_of(self.function, aggregate), 0);
        for &index in indices {
            let whole = ty;
            for at in 0..=u64::from(index) {
                ty = self.module.types.member(whole, at).ok_or_else(|| self.refusal_of(whole))?;
                count += if at < index.into() { self.layout(ty)?.lanes().count() } else { 0 };
            }
        }
        Ok(count)
    }
}
