//! The types of results that follow from the types of operands.

use super::{Function, Module, Op, Type, TypeId, Value};

impl Module {
    /// The type of an operation's result. For those that name it themselves, such as a cast or a
    /// load, and for operands that do not fit the operation, the error says so.
    pub fn infer_type(&mut self, function: &Function, op: &Op) -> Result<TypeId, &'static str> {
        let type_of = |value: &Value| self.type_of(function, *value);
        match op {
            Op::Binary { lhs: like, .. }
            | Op::FNeg(like)
            | Op::Freeze(like)
            | Op::Select { if_true: like, .. }
            | Op::InsertElement { vector: like, .. }
            | Op::InsertValue { aggregate: like, .. }
            | Op::AtomicRmw { value: like, .. } => Ok(type_of(like)),
            Op::ICmp { lhs, .. } | Op::FCmp { lhs, .. } => {
                Ok(self.types.shaped_like(type_of(lhs), TypeId::I1))
            }
            Op::ExtractElement { vector, .. } => match self.types[type_of(vector)] {
                Type::Vector { element, .. } => Ok(element),
                _ => Err("`extractelement` needs a vector"),
            },
            Op::Shuffle { lhs, mask, .. } => match self.types[type_of(lhs)] {
                Type::Vector { element, scalable, .. } => Ok(self.types.intern(Type::Vector {
                    len: mask.len() as u32,
                    element,
                    scalable,
                })),
                _ => Err("`shufflevector` needs vectors"),
            },
            Op::ExtractValue { aggregate, indices } => self
                .member_at(type_of(aggregate), indices)
                .ok_or("these indices name no member of the aggregate"),
            Op::CmpXchg { new, .. } => Ok(self.types.tuple(vec![type_of(new), TypeId::I1])),
            Op::Gep { source, base, indices } => self.gep_type(function, *source, *base, indices),
            _ => Err("the type of this operation does not follow from its operands"),
        }
    }

    /// The member of a struct or an array that `extractvalue` with these indices gives.
    pub fn member_at(&self, aggregate: TypeId, indices: &[u32]) -> Option<TypeId> {
        indices.iter().try_fold(aggregate, |ty, &index| {
            let is_member = u64::from(index) < self.types.member_count(ty)?;
            let is_aggregate = self.types.as_vector(ty).is_none();
            self.types.member(ty, index.into()).filter(|_| is_member && is_aggregate)
        })
    }

    fn gep_type(
        &mut self,
        function: &Function,
        source: TypeId,
        base: Value,
        indices: &[Value],
    ) -> Result<TypeId, &'static str> {
        let mut shape = self.type_of(function, base);
        let space = self.types.address_space(shape).ok_or("`getelementptr` needs a pointer")?;
        let mut reached = source;
        for (depth, &index) in indices.iter().enumerate() {
            let index_type = self.type_of(function, index);
            if matches!(self.types[index_type], Type::Vector { .. }) {
                shape = index_type;
            }
            if depth > 0 {
                let field = self.as_number(index).map_or(u64::MAX, |field| field as u64);
                reached = self.types.member(reached, field).ok_or("an index names no member")?;
            }
        }
        let pointer = self.pointer_to(reached, space);
        Ok(self.types.shaped_like(shape, pointer))
    }
}
