//! Calls. One with side effects is an event; the result of any other follows from its arguments.

use std::rc::Rc;

use passlens_ir::{
    Attribute, Attributes, Call, Constant, Function, Inst, Module, Op, TypeId, Value,
};
use rustc_hash::FxHashMap;

use super::decode::Decoder;
use super::instruction::{Semantics, does};
use super::intrinsics;
use super::layout::Layout;
use super::promises::Promise;
use crate::Bits;
use crate::address::PRIVATE;
use crate::shape::Shape;
use crate::world::{Named, World};

pub struct DecodedCall {
    pub name: String,
    pub operands: Vec<Value>,
    pub promise: Promise,
    pub semantics: Semantics,
}

fn writes_nothing(attributes: &Attributes) -> bool {
    matches!(attributes.get("memory"), Some(Attribute::Detailed(_, it)) if !it.contains("write"))
}

/// For each callee of a function, whether all of its calls say that it writes nothing.
pub fn pure_at_calls(module: &Module, function: Option<&Function>) -> FxHashMap<String, bool> {
    let mut callees = FxHashMap::default();
    for call in function.iter().flat_map(|it| it.insts().filter_map(|id| it[id].op.as_call())) {
        let name = module.callee(call).map(|id| module.globals[id].name.plain());
        *callees.entry(name.unwrap_or_default()).or_insert(true) &=
            writes_nothing(&module.attributes[call.attributes]);
    }
    callees
}

/// The pieces of a value. If there are several, and it has a name, they are numbered.
pub fn named(name: &str, layout: &Layout, lanes: &[Bits]) -> Vec<Named> {
    let is_whole = name.is_empty() || layout.pieces.as_ref().is_some_and(|it| it.len() == 1);
    let piece = |(index, (shape, bits))| {
        Named::new(if is_whole { name.into() } else { format!("{name}#{index}") }, shape, bits)
    };
    layout.packed(lanes).enumerate().map(piece).collect()
}

impl Decoder<'_> {
    /// The layout of an argument or a result.
    pub fn passed(&mut self, ty: TypeId) -> Result<Rc<Layout>, String> {
        Some(self.layout(ty)?).filter(|it| it.pieces.is_some()).ok_or_else(|| self.refusal_of(ty))
    }

    pub fn call(&mut self, inst: &Inst, call: &Call) -> Result<DecodedCall, String> {
        let (module, around) = (self.module, &self.surroundings.module);
        let mut operands = call.values();
        let own = &module.attributes[call.result_attributes];
        if matches!(module.as_constant(call.callee), Some(Constant::InlineAsm(_))) {
            return Err("inline assembly".into());
        }
        let next = if let Op::Invoke { normal, .. } = inst.op { Some(normal) } else { None };
        let next = next.map(|block| block.node().index());
        if let Some(intrinsic) = module.intrinsic(call).map(str::to_owned) {
            let name = format!("llvm.{intrinsic}");
            let semantics = does(move |x| {
                x.frame.jump = next;
                intrinsics::run(&intrinsic, x)
            });
            return Ok(DecodedCall { name, operands, promise: Promise::of([own]), semantics });
        }

        let callee = module.callee(call).map(|id| module.globals[id].name.plain());
        let declared = callee.as_ref().and_then(|it| Some(&around.globals[around.global(it)?]));
        let result = declared.and_then(|it| it.signature()).map(|it| it.result_attributes);
        let promise = Promise::of(result.map(|id| &around.attributes[id]).into_iter().chain([own]));
        let is_pure = writes_nothing(&module.attributes[call.attributes])
            || declared.is_some_and(|it| writes_nothing(&around.attributes[it.attributes]))
            || self.pure_at_calls.get(callee.as_deref().unwrap_or_default()) == Some(&true);

        let mut parameters = vec![];
        if callee.is_none() {
            operands.insert(0, call.callee);
            parameters.push(("the address".into(), self.layout(TypeId::PTR)?, Promise::default()));
        }
        for (argument, number) in call.args.iter().zip(1..) {
            let layout = self.passed(module.type_of(self.function, argument.value))?;
            let promise = Promise::of([&module.attributes[argument.attributes]]);
            parameters.push((format!("argument {number}"), layout, promise));
        }
        self.passed(inst.ty)?;
        let name = callee.map_or("a pointer".into(), |name| format!("@{name}"));
        let callee = name.clone();
        let semantics = does(move |x| {
            let mut arguments = vec![];
            for (input, (name, layout, promise)) in x.inputs.iter().zip(&parameters) {
                let mut lanes = input.lanes.to_vec();
                promise.apply(x.frame, layout, &mut lanes);
                arguments.extend(named(name, layout, &lanes));
            }
            let causes: Vec<_> = arguments.iter().map(|it| it.bits).filter(|_| is_pure).collect();
            let world = &mut x.frame.world;
            let key = if is_pure {
                hash(&callee, &causes)
            } else {
                world.call(callee.clone(), arguments)
            };
            x.frame.jump = next;
            let pieces = x.result.pieces.iter().flatten().zip(0..);
            let made_up = pieces.map(|(&shape, index)| made_up(&x.frame.world, key + index, shape));
            Some(x.result.unpacked(made_up.map(|it| it.tainted_by(causes.iter().copied()))))
        });
        Ok(DecodedCall { name, operands, promise, semantics })
    }
}

/// As machine code gets it, which has a register for each word of an integer.
fn made_up(world: &World, key: u64, shape: Shape) -> Bits {
    if shape.count.is_some() || shape.lane.is_float() {
        return world.seeded(key);
    }
    let words = shape.bits().div_ceil(32);
    let value = Bits::join(32, (0..words).map(|word| world.seeded(key + u64::from(word))));
    if world.memory.is_big_endian { value.reversed(32, words * 32) } else { value }
}

/// Each side lays out its own frame, so all addresses in it count as one.
fn hash(callee: &str, arguments: &[Bits]) -> u64 {
    let is_private = |it: &u128| u64::try_from(*it).is_ok_and(|at| PRIVATE.contains(&at));
    let values = arguments.iter().map(|it| it.value).filter(|it| !is_private(it));
    let bytes = callee.bytes().chain(values.flat_map(u128::to_le_bytes));
    bytes.fold(0u64, |hash, byte| hash.wrapping_mul(131) ^ u64::from(byte)) >> 8
}
