//! Turns each instruction into its operands and its semantics.

use std::rc::Rc;

use passlens_ir::{
    Attributes, CastOp, Flags, Function, GlobalId, Inst, InstId, Module, Op, TypeId, Value,
    type_text,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::is_understood;
use super::floats::{Denormals, loosened};
use super::frame::Blame;
use super::instruction::{Instruction, Nature, Operand, Semantics, Slot, Source, does};
use super::layout::Layout;
use super::memory::Offset;
use super::poison::{POISON, is_poison, poison_if, select};
use super::unit::Unit;
use super::{accesses, long_floats, wide};
use crate::Bits;

/// Attributes of a function that stand for a flag on each of its instructions.
const FAST_MATH: [(&str, Flags); 5] = [
    ("unsafe-fp-math", Flags::FAST),
    ("no-nans-fp-math", Flags::NNAN),
    ("no-infs-fp-math", Flags::NINF),
    ("no-signed-zeros-fp-math", Flags::NSZ),
    ("approx-func-fp-math", Flags::AFN),
];

pub struct Decoder<'a> {
    pub unit: &'a Unit,
    pub module: &'a Module,
    pub function: &'a Function,
    /// A dump lacks its function's attributes, which the module at the start has.
    pub original: Option<(&'a Module, GlobalId)>,
    /// That of the instruction being decoded.
    pub name: Option<Rc<str>>,
    /// What decoding it has found that makes a difference prove nothing.
    pub doubt: Option<String>,
    /// The `alloca`s that have a `llvm.lifetime.start`.
    pub marked: FxHashSet<InstId>,
    /// How deep in constants it is.
    pub depth: u32,
    slots: FxHashMap<InstId, usize>,
    layouts: FxHashMap<TypeId, Rc<Layout>>,
}

/// An instruction, but for what all have alike.
pub struct Decoded {
    pub name: String,
    pub operands: Vec<Value>,
    pub nature: Nature,
    pub semantics: Semantics,
}

impl<'a> Decoder<'a> {
    pub fn new(unit: &'a Unit, module: &'a Module, function: &'a Function) -> Self {
        let stale = unit.stale.as_deref().filter(|_| !function.blocks.is_empty());
        Self {
            unit,
            module,
            function,
            original: stale.and_then(|stale| Some((stale, stale.global(&function.name)?))),
            name: None,
            doubt: None,
            marked: accesses::marked_allocas(module, function),
            depth: 0,
            slots: function.insts().zip(function.params.len()..).collect(),
            layouts: FxHashMap::default(),
        }
    }

    /// The function's.
    pub fn attributes(&self) -> impl Iterator<Item = &'a Attributes> + Clone + use<'a> {
        let own = (!self.function.blocks.is_empty()).then_some((self.module, self.function.global));
        own.into_iter()
            .chain(self.original)
            .map(|(it, id)| &it.attributes[it.globals[id].attributes])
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

    pub fn operand(&mut self, value: Value) -> Result<Operand, String> {
        let source = match value {
            Value::Param(index) => Source::Slot(index as usize),
            Value::Inst(id) => Source::Slot(self.slots.get(&id).copied().unwrap_or(usize::MAX)),
            Value::Const(id) => self.constant(id)?,
            Value::Metadata(_) => Source::Constant(Slot::default()),
        };
        Ok(Operand { source, layout: self.layout_of(value)? })
    }

    /// An error names what has no semantics. A constant expression has no id.
    pub fn instruction(&mut self, inst: &Inst, id: Option<InstId>) -> Result<Instruction, String> {
        let unknown = self.module.unknown_in_operation(self.function, inst);
        let unknown = unknown.or_else(|| self.module.unknown_in_call(inst.op.as_call()?));
        unknown.filter(|it| !is_understood(it)).map_or(Ok(()), Err)?;
        let Decoded { name, operands, nature, semantics } = match &inst.op {
            Op::Call(call) | Op::Invoke { call, .. } => self.call(inst, call)?,
            Op::Gep { source, base, indices } => self.element_pointer(*source, *base, indices)?,
            op => {
                let (nature, semantics) = match self.computation(inst)? {
                    Some(semantics) => (Nature::Pure, semantics),
                    // Only runs without an exception count, where funclets would handle it.
                    None if op.is_pad() && !matches!(op, Op::LandingPad { .. }) => {
                        let semantics = does(|x| {
                            x.frame.fail(Blame::Limit, "unwinds into a funclet");
                            Some(vec![])
                        });
                        (Nature::Aware, semantics)
                    }
                    None if op.is_terminator() => (Nature::Aware, self.terminator(op)?),
                    None => (Nature::Aware, self.effect(inst, id)?),
                };
                Decoded {
                    name: op.keyword().into(),
                    operands: op.operands().to_vec(),
                    nature,
                    semantics,
                }
            }
        };
        let operands = operands.into_iter().map(|value| self.operand(value));
        let (operands, result) = (operands.collect::<Result<Vec<_>, _>>()?, self.layout(inst.ty)?);
        let computes = match inst.op {
            Op::Cast { op, .. } => op != CastOp::Bitcast,
            Op::Binary { .. } | Op::FNeg(_) | Op::FCmp { .. } | Op::Select { .. } => true,
            _ => name.starts_with("llvm."),
        };
        let mut forms = operands.iter().map(|it| it.layout.form()).chain([result.form()]);
        let float = forms.find(|it| matches!(it.class, super::layout::Class::Float(_)));
        let (mut implied_flags, mut denormals) = Default::default();
        if let Some(form) = float.filter(|_| computes || inst.op.as_call().is_some()) {
            let is_set = |key| self.attributes().any(|it| it.text(key) == Some("true"));
            let implied = FAST_MATH.iter().filter(|(key, _)| is_set(key));
            implied_flags = implied.fold(Flags::empty(), |all, (_, flags)| all | *flags);
            if inst.metadata.iter().any(|it| it.kind == "fpmath") {
                implied_flags |= Flags::AFN;
            }
            denormals = Denormals::of(self, inst, form, inst.flags | implied_flags);
        }
        let flags = inst.flags;
        Ok(Instruction {
            name,
            operands,
            result,
            flags,
            implied_flags,
            denormals,
            nature,
            semantics,
        })
    }

    fn element_pointer(
        &mut self,
        source: TypeId,
        base: Value,
        indices: &[Value],
    ) -> Result<Decoded, String> {
        let (module, mut ty) = (self.module, source);
        let (mut offsets, mut operands) = (vec![], vec![base]);
        for (depth, &index) in indices.iter().enumerate() {
            let offset = (|| {
                if depth > 0 && module.types.as_struct(ty).is_some() {
                    let field = module.as_number(index)?;
                    let offset = module.field_offset(ty, field as usize)?;
                    ty = module.types.member(ty, field as u64)?;
                    return Some(Offset::Field(offset));
                }
                let is_lane = depth > 0 && module.types.as_vector(ty).is_some();
                ty = if depth > 0 { module.types.member(ty, 0)? } else { ty };
                if module.as_number(index) == Some(0) {
                    return Some(Offset::Field(0));
                }
                operands.push(index);
                if is_lane { module.store_size_of(ty) } else { module.size_of(ty) }
                    .map(Offset::Scaled)
            })();
            offsets.push(offset.ok_or_else(|| self.refusal_of(source))?);
        }
        let pointer = module.types.scalar(module.type_of(self.function, base));
        let width = self.index_bits(module.types.address_space(pointer).unwrap_or(0));
        let semantics = does(move |x| x.element_pointer(&offsets, width));
        Ok(Decoded { name: "getelementptr".into(), operands, nature: Nature::Pure, semantics })
    }

    /// The width in which offsets are added to a pointer: the fourth number of `p0:64:64:64:32`.
    fn index_bits(&self, space: u32) -> u32 {
        let parts = self.module.written_layout().unwrap_or_default().split('-');
        let pointers: Vec<_> =
            parts.filter_map(|it| it.strip_prefix('p')?.split_once(':')).collect();
        let of = |space| pointers.iter().rfind(|it| it.0.parse().unwrap_or(0) == space);
        let stated =
            of(space).or_else(|| of(0)).and_then(|it| it.1.split(':').nth(3)?.parse().ok());
        let bits = self.module.layout().pointer_bits(space);
        stated.unwrap_or(bits).clamp(1, bits)
    }

    /// The semantics of an instruction that has no effects.
    fn computation(&mut self, inst: &Inst) -> Result<Option<Semantics>, String> {
        if let Op::Binary { lhs: first, .. }
        | Op::ICmp { lhs: first, .. }
        | Op::FCmp { lhs: first, .. }
        | Op::Cast { value: first, .. } = inst.op
        {
            let (from, op) = (self.layout_of(first)?, inst.op.clone());
            let to = self.layout(inst.ty)?;
            if from.wide.is_some() || to.wide.is_some() {
                return Ok(Some(does(move |x| wide::run(&op, &from, x))));
            }
            let is_moved = matches!(op, Op::Cast { op: CastOp::Bitcast, .. });
            if !is_moved && [from.form(), to.form()].into_iter().any(long_floats::is_long) {
                return Ok(Some(does(move |x| long_floats::run(&op, x))));
            }
        }
        Ok(Some(match inst.op.clone() {
            Op::Binary { op, .. } if op.is_float() => does(move |x| x.float_binary(op)),
            Op::Binary { op, .. } => does(move |x| x.integer_binary(op)),
            Op::FNeg(_) => does(|x| x.each(|[a]| a ^ x.sign_bits())),
            Op::Cast { op, .. } => does(move |x| x.cast(op)),
            Op::ICmp { predicate, .. } => does(move |x| x.compare_integers(predicate)),
            Op::FCmp { predicate, .. } => does(move |x| x.compare_floats(predicate)),
            Op::Select { .. } => does(|x| {
                let pairs = x.input(1).lanes.iter().zip(x.input(2).lanes).zip(0..);
                let lane = |((&a, &b), index)| {
                    let condition = x.input(0).at(index);
                    // LLVM takes `nnan` and `ninf` to hold of the lane that is not chosen, too.
                    let is_excluded =
                        |it| !is_poison(it) && is_poison(loosened(x.frame, x.flags, x.to, it));
                    let is_broken = !x.frame.is_second() && (is_excluded(a) || is_excluded(b));
                    let lane = poison_if(is_broken, select(condition, a, b));
                    // Open bits cannot stand for two provenances.
                    let is_mixed =
                        !is_poison(lane) && (lane >> 64).undefined != 0 && x.to.is_pointer();
                    if is_mixed { Bits::UNDEFINED.low(x.bits()) } else { lane }
                };
                Some(pairs.map(lane).collect())
            }),
            Op::ExtractElement { .. } => does(|x| {
                let index = x.scalar(1);
                let lane = x.input(0).at(u32::try_from(index.value).unwrap_or(!0));
                Some(vec![lane.tainted_by([index])])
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
            // A `phi` gets its value on the way into its block.
            Op::Phi(_) => does(|_| None),
            _ => return Ok(None),
        }))
    }

    /// How many of an aggregate's lanes come before one of its members.
    fn lanes_before(&mut self, aggregate: Value, indices: &[u32]) -> Result<usize, String> {
        self.layout_of(aggregate)?;
        let (mut ty, mut count) = (self.module.type_of(self.function, aggregate), 0);
        for &index in indices {
            let whole = ty;
            for at in 0..=u64::from(index) {
                ty = self.module.types.member(whole, at).ok_or_else(|| self.refusal_of(whole))?;
                count += if at < index.into() { self.layout(ty)?.lane_count() } else { 0 };
            }
        }
        Ok(count)
    }
}
