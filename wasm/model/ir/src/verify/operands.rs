//! The types that each operation takes and gives.

use rustc_hash::FxHashSet;

use super::casts;
use super::{Checked, Site, holds_floats, is_sized, require, scales};
use crate::{Call, ConstId, Flags, Function, Module, Op, Type, TypeId, Types, Value};

struct Operands<'a> {
    module: &'a Module,
    types: &'a Types,
    function: &'a Function,
    result: TypeId,
}

pub fn check(Site { module, types, function, inst, .. }: Site) -> Checked {
    require(
        !inst.flags.intersects(Flags::FAST)
            || matches!(inst.op, Op::FCmp { .. })
            || holds_floats(types, inst.ty),
        "fast-math flags need a result that holds floats",
    )?;
    operation(module, function, &inst.op, inst.ty)
}

/// Of an instruction or of a constant expression.
pub fn operation(module: &Module, function: &Function, op: &Op, result: TypeId) -> Checked {
    let operands = Operands { module, types: &module.types, function, result };
    operands.arithmetic(op)?;
    operands.members(op)?;
    operands.memory(op)?;
    operands.control(op)
}

impl Operands<'_> {
    fn ty(&self, value: Value) -> TypeId {
        self.module.type_of(self.function, value)
    }

    fn lane(&self, value: Value) -> &Type {
        &self.types[self.types.scalar(self.ty(value))]
    }

    fn has_ints(&self, value: Value) -> bool {
        matches!(self.lane(value), Type::Int(_))
    }

    fn has_floats(&self, value: Value) -> bool {
        matches!(self.lane(value), Type::Float(_))
    }

    fn is_int(&self, value: Value) -> bool {
        matches!(self.types[self.ty(value)], Type::Int(_))
    }

    fn is_pointer(&self, value: Value) -> Checked {
        require(
            matches!(self.types[self.ty(value)], Type::Ptr { .. }),
            "the address must be a pointer",
        )
    }

    fn like_result(&self, values: impl IntoIterator<Item = Value>) -> Checked {
        let all_fit = values.into_iter().all(|value| self.ty(value) == self.result);
        require(all_fit, "the operands must have the type of the result")
    }

    fn alike(&self, a: Value, b: Value) -> Checked {
        require(self.ty(a) == self.ty(b), "both operands must have the same type")
    }

    fn arithmetic(&self, op: &Op) -> Checked {
        const FLOATS: &str = "the operands must be floats";
        match *op {
            Op::Select { .. } | Op::Phi(_) if self.result == TypeId::TOKEN => {
                Err("a `token` cannot be chosen between".into())
            }
            Op::Binary { op, lhs, rhs } if op.is_float() => {
                require(self.has_floats(lhs), FLOATS).and(self.like_result([lhs, rhs]))
            }
            Op::Binary { lhs, rhs, .. } => {
                require(self.has_ints(lhs), "the operands must be integers")?;
                self.like_result([lhs, rhs])
            }
            Op::FNeg(value) => {
                require(self.has_floats(value), FLOATS).and(self.like_result([value]))
            }
            Op::Freeze(value) => self.like_result([value]),
            Op::FCmp { lhs, rhs, .. } => {
                require(self.has_floats(lhs), FLOATS).and(self.alike(lhs, rhs))
            }
            Op::ICmp { lhs, rhs, .. } => {
                let is_comparable = matches!(self.lane(lhs), Type::Int(_) | Type::Ptr { .. });
                require(is_comparable, "the operands must be integers or pointers")?;
                self.alike(lhs, rhs)
            }
            Op::Cast { op, value } => require(
                casts::is_valid(self.types, op, self.ty(value), self.result),
                "this cast cannot convert between these types",
            ),
            Op::Select { condition, if_true, if_false } => {
                let lanes = self.types.shape(self.ty(condition));
                let fits = lanes.is_none() || lanes == self.types.shape(self.result);
                let is_boolean = *self.lane(condition) == Type::Int(1);
                require(
                    fits && is_boolean,
                    "the condition must be one `i1`, or one for each lane",
                )?;
                self.like_result([if_true, if_false])
            }
            Op::Phi(ref incoming) => self.like_result(incoming.iter().map(|&(value, _)| value)),
            _ => Ok(()),
        }
    }

    fn members(&self, op: &Op) -> Checked {
        let lane_of = |vector, lane, index| {
            let ty = self.ty(vector);
            require(
                ty != lane && self.types.scalar(ty) == lane,
                "the element must fit the vector",
            )?;
            require(self.is_int(index), "the index must be an integer")
        };
        let member_of = |aggregate, indices, member| {
            let fits = self.module.member_at(self.ty(aggregate), indices) == Some(member);
            require(fits, "the indices must name a member of this type")
        };
        match op {
            Op::ExtractElement { vector, index } => lane_of(*vector, self.result, *index),
            Op::InsertElement { vector, element, index } => {
                lane_of(*vector, self.ty(*element), *index).and(self.like_result([*vector]))
            }
            Op::Shuffle { lhs, rhs, mask } => {
                let lanes = self.types.shape(self.ty(*lhs)).map_or(0, |(len, _)| len);
                let is_uniform = mask.iter().all(|&lane| lane == mask[0] && lane.unwrap_or(0) == 0);
                require(
                    is_uniform || self.types.as_vector(self.result).is_some(),
                    "the mask of a scalable vector must be zero or poison",
                )?;
                let in_range = mask.iter().flatten().all(|&index| index < 2 * lanes);
                require(in_range, "the mask names a lane that the operands do not have")?;
                let fits = self
                    .types
                    .shape(self.result)
                    .is_some_and(|(len, _)| len as usize == mask.len())
                    && self.types.scalar(self.result) == self.types.scalar(self.ty(*lhs));
                require(fits, "the result must have a lane for each of the mask")
                    .and(self.alike(*lhs, *rhs))
            }
            Op::ExtractValue { aggregate, indices } => member_of(*aggregate, indices, self.result),
            Op::InsertValue { aggregate, element, indices } => {
                member_of(*aggregate, indices, self.ty(*element))
                    .and(self.like_result([*aggregate]))
            }
            _ => Ok(()),
        }
    }

    fn memory(&self, op: &Op) -> Checked {
        let has_size = |ty| require(is_sized(self.module, ty), "the type must have a size");
        match *op {
            Op::Alloca { allocated, count, .. } => {
                require(
                    count.is_none_or(|count| self.is_int(count)),
                    "the count must be an integer",
                )?;
                has_size(allocated)
            }
            Op::Load { ptr, .. } => self.is_pointer(ptr).and(has_size(self.result)),
            Op::Store { value, ptr, .. } | Op::AtomicRmw { value, ptr, .. } => {
                self.is_pointer(ptr).and(has_size(self.ty(value)))
            }
            Op::CmpXchg { ptr, expected, new, .. } => {
                self.is_pointer(ptr).and(self.alike(expected, new))
            }
            Op::Gep { source, ref indices, .. } => {
                if !indices.is_empty() {
                    has_size(source)?;
                }
                let is_scalable =
                    self.types.as_struct(source).is_some() && scales(self.module, source);
                require(!is_scalable, "a struct of scalable vectors has no offsets")?;
                self.field_indices(source, indices)?;
                let lanes = self.types.shape(self.result);
                let fits =
                    |&value: &Value| [None, lanes].contains(&self.types.shape(self.ty(value)));
                require(op.operands().iter().all(fits), "all vectors must have the same length")?;
                require(
                    indices.iter().all(|&index| self.has_ints(index)),
                    "the indices must be integers",
                )
            }
            _ => Ok(()),
        }
    }

    fn field_indices(&self, source: TypeId, indices: &[Value]) -> Checked {
        let mut ty = source;
        for &index in indices.iter().skip(1) {
            let is_field = self.types.as_struct(ty).is_some();
            require(
                !is_field || *self.lane(index) == Type::Int(32),
                "the index of a field must be an `i32`",
            )?;
            let field = self.module.as_number(index).unwrap_or(0);
            ty = self.types.member(ty, field as u64).unwrap_or(ty);
        }
        Ok(())
    }

    fn control(&self, op: &Op) -> Checked {
        match *op {
            Op::Ret(value) => require(
                value.map_or(TypeId::VOID, |value| self.ty(value))
                    == self.module.result_type(self.function),
                "the value must have the function's result type",
            ),
            Op::CondBr { condition, .. } => {
                require(self.ty(condition) == TypeId::I1, "the condition must be an `i1`")
            }
            Op::Switch { value, ref cases, .. } => {
                self.switch(value, cases.iter().map(|case| case.0))
            }
            Op::IndirectBr { address, .. } => self.is_pointer(address),
            _ => op.as_call().map_or(Ok(()), |call| self.call(call)),
        }
    }

    fn switch(&self, value: Value, mut cases: impl Iterator<Item = ConstId>) -> Checked {
        require(self.is_int(value), "the value must be an integer")?;
        let mut seen = FxHashSet::default();
        cases.try_for_each(|case| {
            self.alike(value, case.into())
                .and(require(seen.insert(case), "two cases have the same value"))
        })
    }

    fn call(&self, call: &Call) -> Checked {
        let given: Vec<_> = call.args.iter().map(|argument| self.ty(argument.value)).collect();
        let fits =
            self.types.as_function(call.signature).is_some_and(|(result, params, variadic)| {
                result == self.result && (given == params || variadic && given.starts_with(params))
            });
        require(fits, "the arguments and the result must fit the function type")
            .and(self.is_pointer(call.callee))
    }
}
