//! Makes instructions in one place of a function.

use crate::{
    BinaryOp, CastOp, Constant, Function, Inst, InstId, Module, Op, Position, TypeId, Value, fold,
};

pub struct Builder<'a> {
    pub module: &'a mut Module,
    pub function: &'a mut Function,
    before: InstId,
    from: Vec<InstId>,
    /// What has been made, in order.
    pub made: Vec<InstId>,
}

impl<'a> Builder<'a> {
    /// What it makes comes from `before` and has its debug location.
    pub fn before(module: &'a mut Module, function: &'a mut Function, before: InstId) -> Self {
        Self { module, function, before, from: vec![before], made: vec![] }
    }

    /// Names the instructions that the next ones come from.
    pub fn derive_from(&mut self, from: &[InstId]) {
        self.from = from.to_vec();
    }

    pub fn type_of(&self, value: Value) -> TypeId {
        self.module.type_of(self.function, value)
    }

    pub fn add(&mut self, op: Op, ty: TypeId) -> Value {
        let location = self.function[self.before].metadata.iter().filter(|one| one.kind == "dbg");
        let inst = Inst { metadata: location.cloned().collect(), ..Inst::new(op, ty) };
        let id = self.function.insert(Position::Before(self.before), inst, &self.from);
        self.made.push(id);
        id.into()
    }

    /// Gives an instruction a name like `wanted`.
    pub fn name(&mut self, value: Value, wanted: &str) -> Value {
        if let Value::Inst(id) = value {
            self.function[id].name = Some(self.function.fresh_name(wanted));
        }
        value
    }

    /// Gives an instruction a name like that of `model`, if it has one.
    pub fn name_after(&mut self, value: Value, model: InstId) -> Value {
        self.function[model].name.clone().map_or(value, |name| self.name(value, &name))
    }

    /// A constant if the operands are, and else a new instruction.
    pub fn add_or_fold(&mut self, op: Op, ty: TypeId) -> Value {
        fold(self.module, &op, ty).map_or_else(|| self.add(op, ty), Value::Const)
    }

    pub fn number(&mut self, ty: TypeId, bits: u128) -> Value {
        self.module.number(ty, bits).into()
    }

    pub fn poison(&mut self, ty: TypeId) -> Value {
        let is_old = self.module.dialect.has_typed_pointers();
        self.module.constant(ty, if is_old { Constant::Undef } else { Constant::Poison }).into()
    }

    pub fn binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        self.add(Op::Binary { op, lhs, rhs }, self.type_of(lhs))
    }

    pub fn cast(&mut self, op: CastOp, value: Value, ty: TypeId) -> Value {
        self.add(Op::Cast { op, value }, ty)
    }

    /// A call of an intrinsic, not yet placed.
    pub fn intrinsic_op(&mut self, name: &str, result: TypeId, args: &[Value]) -> Op {
        let args: Vec<_> = args.iter().map(|&value| (value, self.type_of(value))).collect();
        Op::Call(Box::new(self.module.intrinsic_call(name, result, &args)))
    }

    pub fn intrinsic(&mut self, name: &str, result: TypeId, args: &[Value]) -> Value {
        let op = self.intrinsic_op(name, result, args);
        self.add(op, result)
    }

    /// `pointer` itself, unless old text needs a cast to spell it `pointee*`.
    pub fn pointing_to(&mut self, pointer: Value, pointee: TypeId) -> Value {
        let from = self.type_of(pointer);
        let to =
            self.module.pointer_to(pointee, self.module.types.address_space(from).unwrap_or(0));
        let needs_cast = self.module.dialect.has_typed_pointers() && !from.is_spelled_as(to);
        if needs_cast { self.cast(CastOp::Bitcast, pointer, to) } else { pointer }
    }
}
