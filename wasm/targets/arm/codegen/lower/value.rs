//! An IR value as the registers that hold it.

use passlens_ir::{self as ir, Constant, FloatKind, Type, TypeId};

use super::vector::Vector;
use super::{Lowering, Result, unsupported};
use crate::arm::codegen::graph::{Elem, NodeId, Op, Ty};

const MOST_VECTOR_BITS: u32 = 2048;
const MOST_AGGREGATE_BYTES: u64 = 512;
const MOST_MEMBERS: u64 = 64;

#[derive(Clone)]
pub enum Value {
    Scalar(NodeId),
    Vector(Vector),
    Aggregate(Vec<Value>),
}

pub enum Shape {
    /// The width is the IR's, which may be less than the register's.
    Scalar(Elem),
    /// Lanes of one bit are masks: all ones or all zeros, in whatever width suits.
    Vector(Elem, u32),
    Aggregate(Vec<TypeId>),
}

impl Value {
    pub const NOTHING: Self = Self::Aggregate(vec![]);

    pub fn member(&mut self, indices: &[u32]) -> Result<&mut Self> {
        indices.iter().try_fold(self, |whole, &index| match whole {
            Self::Aggregate(members) if (index as usize) < members.len() => {
                Ok(&mut members[index as usize])
            }
            _ => unsupported("an index outside its aggregate"),
        })
    }
}

/// The lanes of a mask that crosses blocks, as LLVM passes one to a function.
pub fn stored_elem(elem: Elem, lanes: u32) -> Elem {
    if elem.bits == 1 { Elem::int((64 / lanes.next_power_of_two()).clamp(8, 32)) } else { elem }
}

impl Lowering<'_> {
    fn elem(&self, ty: TypeId) -> Result<Elem> {
        match self.module.types[ty] {
            Type::Int(bits @ (..=32 | 64)) => Ok(Elem::int(bits)),
            Type::Int(bits) => unsupported(format!("the type `i{bits}`")),
            Type::Ptr { .. } => Ok(Elem::int(32)),
            Type::Float(kind @ (FloatKind::Half | FloatKind::Float | FloatKind::Double)) => {
                Ok(Elem::float(kind.bits()))
            }
            Type::Float(kind) => unsupported(format!("the type `{}`", kind.keyword())),
            _ => unsupported("a value of this type"),
        }
    }

    pub(super) fn shape(&self, ty: TypeId) -> Result<Shape> {
        let types = &self.module.types;
        if let Some((lanes, lane)) = types.as_vector(ty) {
            let elem = self.elem(lane)?;
            if !matches!(elem.bits, 1 | 8 | 16 | 32 | 64) {
                return unsupported(format!("a vector of `i{}`", elem.bits));
            }
            if lanes > MOST_VECTOR_BITS / elem.bits.max(8) {
                return unsupported(format!("a vector of over {MOST_VECTOR_BITS} bits"));
            }
            return Ok(Shape::Vector(elem, lanes));
        }
        match types.member_count(ty) {
            _ if ty == TypeId::VOID => Ok(Shape::Aggregate(vec![])),
            _ if ty == TypeId::HALF => unsupported("a scalar `half`"),
            Some(count)
                if count > MOST_MEMBERS || self.module.size_of(ty) > Some(MOST_AGGREGATE_BYTES) =>
            {
                unsupported(format!(
                    "an aggregate of over {MOST_MEMBERS} members or {MOST_AGGREGATE_BYTES} bytes"
                ))
            }
            Some(count) => Ok(Shape::Aggregate(
                (0..count).filter_map(|index| types.member(ty, index)).collect(),
            )),
            None => self.elem(ty).map(Shape::Scalar),
        }
    }

    pub(super) fn type_of(&self, value: ir::Value) -> TypeId {
        self.module.type_of(self.function, value)
    }

    /// The IR's type of a scalar, or of a vector's lanes.
    pub(super) fn elem_of(&self, value: ir::Value) -> Result<Elem> {
        self.elem(self.module.types.scalar(self.type_of(value)))
    }

    pub(super) fn value(&mut self, value: ir::Value) -> Result<Value> {
        match value {
            ir::Value::Const(id) => self.constant(id),
            _ => self.values.get(&value).cloned().map_or_else(|| unsupported("this operand"), Ok),
        }
    }

    pub(super) fn scalar(&mut self, value: ir::Value) -> Result<NodeId> {
        match self.value(value)? {
            Value::Scalar(node) => Ok(node),
            _ => unsupported("a vector in this place"),
        }
    }

    pub(super) fn vector(&mut self, value: ir::Value) -> Result<Vector> {
        match self.value(value)? {
            Value::Vector(vector) => Ok(vector),
            _ => unsupported("a scalar in this place"),
        }
    }

    /// A value that fills exactly one register.
    pub(super) fn register(&mut self, value: ir::Value) -> Result<NodeId> {
        match self.value(value)? {
            Value::Scalar(node) => Ok(node),
            Value::Vector(vector) if matches!(vector.bits(), 64 | 128) => Ok(vector.parts[0]),
            _ => unsupported("an operand that is no D or Q register"),
        }
    }

    /// A value of type `ty`, made of the registers that `make` gives.
    pub(super) fn assemble(
        &mut self,
        ty: TypeId,
        make: &mut dyn FnMut(&mut Self, Ty) -> NodeId,
    ) -> Result<Value> {
        Ok(match self.shape(ty)? {
            Shape::Scalar(elem) => Value::Scalar(make(self, elem.scalar())),
            Shape::Vector(elem, lanes) => {
                Value::Vector(Vector::build(stored_elem(elem, lanes), lanes, |ty, _| {
                    make(self, ty)
                }))
            }
            Shape::Aggregate(members) => Value::Aggregate(
                members.into_iter().map(|ty| self.assemble(ty, make)).collect::<Result<_>>()?,
            ),
        })
    }

    /// The registers that [`Self::assemble`] would ask for.
    pub(super) fn flatten(&mut self, value: Value, ty: TypeId) -> Result<Vec<NodeId>> {
        Ok(match (value, self.shape(ty)?) {
            (Value::Scalar(node), _) => vec![node],
            (Value::Vector(vector), Shape::Vector(elem, lanes)) => {
                self.resize(vector, stored_elem(elem, lanes).bits, true).parts
            }
            (Value::Aggregate(values), Shape::Aggregate(types)) => {
                let members =
                    values.into_iter().zip(types).map(|(value, ty)| self.flatten(value, ty));
                members.collect::<Result<Vec<_>>>()?.concat()
            }
            _ => return unsupported("a value of the wrong type"),
        })
    }

    pub(super) fn registers(&mut self, value: ir::Value) -> Result<Vec<NodeId>> {
        let lowered = self.value(value)?;
        self.flatten(lowered, self.type_of(value))
    }

    /// Whatever a register holds is one fixed value, but `undef` has no register.
    pub(super) fn freeze(&mut self, value: ir::Value) -> Result<Value> {
        let mut registers = self.registers(value)?.into_iter();
        self.assemble(self.type_of(value), &mut |this, ty| {
            let register = registers.next().filter(|&node| this.graph[node].op != Op::Undef);
            register.unwrap_or_else(|| this.graph.constant(ty, 0))
        })
    }

    fn constant(&mut self, id: ir::ConstId) -> Result<Value> {
        let (module, ty) = (self.module, self.module.constants.type_of(id));
        match (&module.constants[id], self.shape(ty)?) {
            (Constant::Undef | Constant::Poison, _) => {
                self.assemble(ty, &mut |this, ty| this.graph.undef(ty))
            }
            (Constant::Zero, _) => self.assemble(ty, &mut |this, ty| this.graph.constant(ty, 0)),
            (&(Constant::Int(bits) | Constant::Float(bits)), Shape::Scalar(elem)) => {
                // Small negative numbers fit an immediate only with their sign above them.
                let value = if elem.bits == 1 { bits } else { elem.signed(bits as u64) as u128 };
                Ok(Value::Scalar(self.graph.constant(elem.scalar(), value)))
            }
            (&Constant::Global(global), _) => {
                if module.globals[global]
                    .qualifiers
                    .iter()
                    .any(|word| word.starts_with("thread_local"))
                {
                    return unsupported("a thread-local variable");
                }
                let name = module.globals[global].name.plain();
                // All other code is position-independent as it is.
                if self.relocation_model != "static" {
                    let model = self.relocation_model;
                    return unsupported(format!(
                        "the address of `@{name}` under the relocation model `{model}`"
                    ));
                }
                let symbols = &mut self.lowered.symbols;
                let index =
                    symbols.iter().position(|known| *known == name).unwrap_or(symbols.len());
                symbols.extend((index == symbols.len()).then_some(name));
                Ok(Value::Scalar(self.graph.leaf(Op::Symbol, Ty::Word, index as u128)))
            }
            (Constant::Expr(expr), _) => self.operation(&expr.op, ty),
            (Constant::Aggregate(members), Shape::Aggregate(_)) => Ok(Value::Aggregate(
                members.iter().map(|&member| self.constant(member)).collect::<Result<_>>()?,
            )),
            (_, Shape::Vector(elem, lanes)) => match module.as_lanes(id.into()) {
                Some(values) => Ok(Value::Vector(self.constant_vector(elem, lanes, &values))),
                None => unsupported("a constant vector of addresses"),
            },
            _ => unsupported("this constant"),
        }
    }

    /// Undefined lanes repeat a defined one, which keeps a splat a splat.
    fn constant_vector(&mut self, elem: Elem, lanes: u32, values: &[Option<u128>]) -> Vector {
        let filler = values.iter().flatten().next().copied().unwrap_or(0);
        let stored = stored_elem(elem, lanes);
        Vector::build(stored, lanes, |ty, first| {
            let lane = |index: u32| {
                let value =
                    values.get((first + index) as usize).copied().flatten().unwrap_or(filler);
                u128::from(elem.signed(value as u64) as u64 & stored.mask())
                    << (index * stored.bits)
            };
            self.graph.constant(ty, (0..ty.lanes()).map(lane).sum())
        })
    }
}
