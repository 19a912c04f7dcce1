//! Constant expressions: those that do nothing, and those that LLVM no longer has.

use rustc_hash::FxHashMap;

use super::{Manner, for_each_function};
use crate::{
    BinaryOp, Builder, CastOp, ConstId, Constant, Expr, Function, GlobalKind, InstId, Module, Op,
    Property, TypeId, Value, fold,
};

struct Rewriter {
    manner: Manner,
    done: FxHashMap<ConstId, ConstId>,
}

/// An operation that is gone is folded, or else becomes an instruction.
pub(super) fn rewrite(module: &mut Module, manner: Manner) {
    let mut rewriter = Rewriter { manner, done: FxHashMap::default() };
    for id in module.globals.keys() {
        let mut global = module.globals[id].clone();
        let main = match &mut global.kind {
            GlobalKind::Variable(variable) => variable.initializer.as_mut(),
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => Some(target),
            _ => None,
        };
        let others = global.properties.iter_mut().filter_map(|property| match property {
            Property::Constant(_, id) => Some(id),
            _ => None,
        });
        main.into_iter().chain(others).for_each(|id| *id = rewriter.simplified(module, *id));
        module.globals[id] = global;
    }
    for_each_function(module, |module, function| {
        for id in function.insts().collect::<Vec<_>>() {
            rewriter.operands(module, function[id].op.operands_mut());
            if manner == Manner::Sparing {
                hoist_operands(module, function, id);
            }
        }
    });
}

impl Rewriter {
    fn operands<'a>(&mut self, module: &mut Module, all: impl IntoIterator<Item = &'a mut Value>) {
        for operand in all {
            if let Value::Const(id) = operand {
                *id = self.simplified(module, *id);
            }
        }
    }

    fn simplified(&mut self, module: &mut Module, id: ConstId) -> ConstId {
        if !matches!(module.constants[id], Constant::Expr(_) | Constant::Aggregate(_)) {
            return id;
        }
        if let Some(&done) = self.done.get(&id) {
            return done;
        }
        let (ty, mut constant) = (module.constants.type_of(id), module.constants[id].clone());
        let mut folded = None;
        if let Constant::Aggregate(parts) = &mut constant {
            parts.iter_mut().for_each(|part| *part = self.simplified(module, *part));
        } else if let Constant::Expr(expr) = &mut constant {
            self.operands(module, expr.op.operands_mut());
            folded = unchanged_operand(module, expr, ty);
            if self.manner == Manner::Llvm {
                folded = folded.or_else(|| without_symbols(module, &expr.op, ty));
            }
            if self.manner == Manner::Sparing && is_gone(&expr.op)
                || is_scalar_arithmetic(module, &expr.op)
            {
                folded = folded.or_else(|| fold(module, &expr.op, ty));
            }
        }
        let new = folded.unwrap_or_else(|| module.constant(ty, constant));
        self.done.insert(id, new);
        new
    }
}

fn unchanged_operand(module: &Module, expr: &Expr, ty: TypeId) -> Option<ConstId> {
    use BinaryOp::{Add, Sub, Xor};
    let is_zero = |&index: &Value| module.as_number(index) == Some(0);
    let same = match &expr.op {
        Op::Cast { op: CastOp::Bitcast, value } => *value,
        Op::Gep { base, indices, .. } if expr.in_range.is_none() && indices.iter().all(is_zero) => {
            *base
        }
        Op::Binary { op: Add | Sub | Xor, lhs, rhs } if is_zero(rhs) => *lhs,
        Op::Binary { op: Add | Xor, lhs, rhs } if is_zero(lhs) => *rhs,
        _ => return None,
    };
    same.as_const().filter(|&same| module.constants.type_of(same) == ty)
}

/// What LLVM's reader makes of an expression whose value does not depend on any address.
fn without_symbols(module: &mut Module, op: &Op, ty: TypeId) -> Option<ConstId> {
    let is_zero = |&value: &Value| value.as_const().is_some_and(|id| module.constants.is_zero(id));
    let uniform = match op {
        Op::Cast { op: CastOp::AddrSpaceCast, value } if is_zero(value) => return None,
        Op::Cast { value, .. } if is_zero(value) => Constant::Zero,
        Op::Gep { .. } if op.operands().iter().all(is_zero) => Constant::Zero,
        Op::Cast { value, .. } | Op::Gep { base: value, .. } if module.is_undefined(*value) => {
            module.as_constant(*value)?.clone()
        }
        _ if is_gone(op) => return None,
        // Lanes are regrouped only with the layout, which the reader does not consult.
        Op::Cast { value, .. } if regroups(module, *value, ty) => return None,
        _ => {
            let is_number =
                |&value: &Value| module.as_lanes(value).is_some_and(|it| !it.contains(&None));
            return op.operands().iter().all(is_number).then(|| fold(module, op, ty))?;
        }
    };
    Some(module.constant(ty, uniform))
}

/// Whether a cast moves bits between lanes, and they are not all ones.
fn regroups(module: &Module, value: Value, ty: TypeId) -> bool {
    let lanes = |ty| module.types.shape(ty).unwrap_or((1, false));
    let from = value.as_const().map(|id| module.constants.type_of(id));
    from.map(lanes) != Some(lanes(ty)) && module.as_signed(value) != Some(-1)
}

fn is_scalar_arithmetic(module: &Module, op: &Op) -> bool {
    let is_number = |&value: &Value| matches!(module.as_constant(value), Some(Constant::Int(_)));
    matches!(op, Op::Binary { .. } | Op::Cast { op: CastOp::IntToPtr | CastOp::Trunc, .. })
        && op.operands().iter().all(is_number)
}

fn is_gone(op: &Op) -> bool {
    use CastOp::{AddrSpaceCast, Bitcast, IntToPtr, PtrToAddr, PtrToInt, Trunc};
    !matches!(
        op,
        Op::Binary { op: BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor, .. }
            | Op::Cast {
                op: Trunc | PtrToInt | PtrToAddr | IntToPtr | Bitcast | AddrSpaceCast,
                ..
            }
            | Op::Gep { .. }
            | Op::ExtractElement { .. }
            | Op::InsertElement { .. }
            | Op::Shuffle { .. }
    )
}

/// The first operation in a constant that LLVM 22 has no expression for.
pub fn removed_operation(module: &Module, id: ConstId) -> Option<&'static str> {
    match &module.constants[id] {
        Constant::Expr(expr) if is_gone(&expr.op) => Some(expr.op.keyword()),
        constant => constant.parts().into_iter().find_map(|part| removed_operation(module, part)),
    }
}

/// A `phi`'s operand is computed at the end of the block that it comes from.
fn hoist_operands(module: &mut Module, function: &mut Function, id: InstId) {
    let mut hoisted = FxHashMap::default();
    let mut operands = function[id].op.operands();
    for (index, operand) in operands.iter_mut().enumerate() {
        let Value::Const(constant) = *operand else { continue };
        let before = match &function[id].op {
            Op::Phi(incoming) => function.terminator(incoming[index].1).unwrap_or(id),
            _ => id,
        };
        *operand = *hoisted
            .entry((constant, before))
            .or_insert_with(|| hoist(&mut Builder::before(module, function, before), constant));
    }
    function[id].op.operands_mut().into_iter().zip(operands).for_each(|(old, new)| *old = new);
}

fn hoist(builder: &mut Builder, id: ConstId) -> Value {
    if removed_operation(builder.module, id).is_none() {
        return id.into();
    }
    let ty = builder.module.constants.type_of(id);
    if let Constant::Expr(expr) = &builder.module.constants[id] {
        let Expr { mut op, flags, .. } = (**expr).clone();
        for operand in op.operands_mut() {
            *operand = operand.as_const().map_or(*operand, |part| hoist(builder, part));
        }
        let value = builder.add(op, ty);
        value.as_inst().into_iter().for_each(|made| builder.function[made].flags = flags);
        return value;
    }
    let mut whole = builder.poison(ty);
    for at in 0..builder.module.types.member_count(ty).unwrap_or(0) {
        let Some(part) = builder.module.member(id, at) else { return id.into() };
        let element = hoist(builder, part);
        let op = if builder.module.types.as_vector(ty).is_some() {
            Op::InsertElement {
                vector: whole,
                element,
                index: builder.number(TypeId::I32, at.into()),
            }
        } else {
            Op::InsertValue { aggregate: whole, element, indices: vec![at as u32] }
        };
        whole = builder.add(op, ty);
    }
    if builder.made.is_empty() { id.into() } else { whole }
}
