//! Loads, stores, addresses and the stack.

use passlens_ir::{self as ir, InstId, Op as IrOp, TypeId};
use passlens_mir::{FrameIndex, StackKind};

use super::value::{Shape, Value};
use super::vector::Vector;
use super::{Lowering, Result, unsupported};
use crate::arm::codegen::graph::{Elem, NodeId, Op, Ty};

const MOST_STACK_BYTES: u64 = 1 << 24;

fn alignment_at(alignment: u32, offset: u32) -> u32 {
    1 << (alignment | offset).trailing_zeros()
}

/// The accesses that make up `bytes` bytes of one register: the size and the offset of each.
fn pieces(bytes: u32) -> impl Iterator<Item = (u32, u32)> {
    [8, 4, 2, 1]
        .into_iter()
        .filter(move |size| bytes & size != 0)
        .map(move |size| (size, bytes & !(2 * size - 1)))
}

impl Lowering<'_> {
    pub(super) fn memory(&mut self, id: InstId) -> Result<Value> {
        let inst = &self.function[id];
        let alignment = self.module.alignment(self.function, inst).unwrap_or(1).min(4096) as u32;
        match inst.op {
            IrOp::Load { ptr, atomic: None, .. } => {
                let address = self.scalar(ptr)?;
                self.load(inst.ty, address, alignment)
            }
            IrOp::Store { value, ptr, atomic: None, .. } => {
                let (lowered, address) = (self.value(value)?, self.scalar(ptr)?);
                self.store(&lowered, self.type_of(value), address, alignment)
                    .map(|()| Value::NOTHING)
            }
            IrOp::Alloca { allocated, count, .. } => {
                let count = count.map_or(Some(1), |count| self.module.as_number(count));
                let size = count
                    .zip(self.module.size_of(allocated))
                    .map(|(count, each)| count.saturating_mul(each.into()));
                match size.filter(|_| self.function.block_of(id) == Some(ir::BlockId::ENTRY)) {
                    Some(size) if size <= MOST_STACK_BYTES.into() => {
                        Ok(Value::Scalar(self.stack_object(size as u64, alignment)))
                    }
                    _ => unsupported("a stack object of variable size, or of over 16 MB,"),
                }
            }
            _ => unsupported("an atomic access"),
        }
    }

    pub(super) fn frame_address(&mut self, object: FrameIndex) -> NodeId {
        self.lowered.stack_objects.push(object);
        self.graph.leaf(Op::Frame, Ty::Word, self.lowered.stack_objects.len() as u128 - 1)
    }

    /// The stack is aligned to 8 bytes, or 4 on iOS. An object that needs more gets room to spare.
    pub(super) fn stack_object(&mut self, size: u64, alignment: u32) -> NodeId {
        let given = alignment.min(self.convention.stack_alignment());
        let spare = alignment - given;
        let object = self.lowered.frame.add_object(
            StackKind::Default,
            size.max(1) + u64::from(spare),
            given.into(),
        );
        let address = self.frame_address(object);
        if spare == 0 {
            return address;
        }
        let end = self.graph.offset(address, spare);
        self.graph.with_splat(Op::And, end, -i64::from(alignment))
    }

    pub(super) fn element_address(
        &mut self,
        source: TypeId,
        base: ir::Value,
        indices: &[ir::Value],
    ) -> Result<Value> {
        let is_scalar =
            |&index: &ir::Value| self.module.types.as_vector(self.type_of(index)).is_none();
        let parts =
            self.module.gep_offset(source, indices).filter(|_| indices.iter().all(is_scalar));
        let Some((offset, scaled)) = parts else { return unsupported("a vector of addresses") };
        let mut address = self.scalar(base)?;
        for (index, scale) in scaled {
            let index = self.index_word(index, true)?;
            let bytes = self.scaled(index, scale as u32);
            address = self.graph.like(Op::Add, &[address, bytes]);
        }
        Ok(Value::Scalar(self.graph.offset(address, offset as u32)))
    }

    /// The address and the alignment of each member.
    fn members(
        &mut self,
        ty: TypeId,
        members: &[TypeId],
        address: NodeId,
        alignment: u32,
    ) -> Vec<(NodeId, u32)> {
        let place = |(index, &member): (usize, &TypeId)| {
            let in_array = || Some(self.module.size_of(member)? * index as u64);
            let offset = if self.module.types.as_struct(ty).is_some() {
                self.module.field_offset(ty, index)
            } else {
                in_array()
            };
            let offset = offset.unwrap_or(0) as u32;
            (self.graph.offset(address, offset), alignment_at(alignment, offset))
        };
        members.iter().enumerate().map(place).collect()
    }

    pub(super) fn load(&mut self, ty: TypeId, address: NodeId, alignment: u32) -> Result<Value> {
        match self.shape(ty)? {
            Shape::Scalar(elem) => self.load_scalar(elem, address, alignment).map(Value::Scalar),
            Shape::Vector(elem, _) if elem.bits == 1 => unsupported("a vector of `i1` in memory"),
            Shape::Vector(elem, lanes) => {
                Ok(Value::Vector(self.load_vector(elem, lanes, address, alignment)))
            }
            Shape::Aggregate(members) => {
                let places = self.members(ty, &members, address, alignment);
                let loads = members
                    .into_iter()
                    .zip(places)
                    .map(|(ty, (at, alignment))| self.load(ty, at, alignment));
                loads.collect::<Result<_>>().map(Value::Aggregate)
            }
        }
    }

    pub(super) fn store(
        &mut self,
        value: &Value,
        ty: TypeId,
        address: NodeId,
        alignment: u32,
    ) -> Result<()> {
        match (value, self.shape(ty)?) {
            (&Value::Scalar(node), Shape::Scalar(elem)) => {
                self.store_scalar(node, elem, address, alignment)?
            }
            (Value::Vector(vector), Shape::Vector(elem, _)) if elem.bits > 1 => {
                self.store_vector(vector, address, alignment)
            }
            (Value::Aggregate(values), Shape::Aggregate(members)) => {
                let places = self.members(ty, &members, address, alignment);
                for ((value, ty), (at, alignment)) in values.iter().zip(members).zip(places) {
                    self.store(value, ty, at, alignment)?;
                }
            }
            _ => return unsupported("a vector of `i1` in memory"),
        }
        Ok(())
    }

    /// The load and the store for a scalar, and the type in which they move it.
    fn scalar_access(&self, elem: Elem, alignment: u32) -> Result<(Op, Op, Ty)> {
        if alignment < (elem.bits / 8).min(4) && self.subtarget.has("strict-align") {
            return unsupported("a misaligned access under `+strict-align`");
        }
        Ok(match elem.bits {
            ..=8 => (Op::Load8, Op::Store8, Ty::Word),
            16 => (Op::Load16, Op::Store16, Ty::Word),
            64 if alignment < 4 => (Op::Load, Op::Store, Elem::int(8).d()),
            32 | 64 => (Op::Load, Op::Store, elem.scalar()),
            bits => return unsupported(format!("an `i{bits}` in memory")),
        })
    }

    pub(super) fn load_scalar(
        &mut self,
        elem: Elem,
        address: NodeId,
        alignment: u32,
    ) -> Result<NodeId> {
        let (load, _, ty) = self.scalar_access(elem, alignment)?;
        let loaded = self.graph.numbered(load, ty, &[address], alignment);
        Ok(self.graph.cast(loaded, elem.scalar()))
    }

    pub(super) fn store_scalar(
        &mut self,
        value: NodeId,
        elem: Elem,
        address: NodeId,
        alignment: u32,
    ) -> Result<()> {
        let (_, store, ty) = self.scalar_access(elem, alignment)?;
        let value = if elem.bits < 8 {
            self.extend_word(value, elem.bits, false)
        } else {
            self.graph.cast(value, ty)
        };
        self.graph.numbered(store, Ty::Nothing, &[value, address], alignment);
        Ok(())
    }

    /// Reads no byte beyond the vector, even where its last register is not full.
    pub(super) fn load_vector(
        &mut self,
        elem: Elem,
        lanes: u32,
        address: NodeId,
        alignment: u32,
    ) -> Vector {
        Vector::build(elem, lanes, |ty, first| {
            let start = first * elem.bits / 8;
            let load = |this: &mut Self, op, ty, offset| {
                let at = this.graph.offset(address, start + offset);
                this.graph.numbered(op, ty, &[at], alignment_at(alignment, start + offset))
            };
            if lanes - first >= ty.lanes() {
                return load(self, Op::Load, ty, 0);
            }
            let empty = self.graph.undef(ty);
            let filled =
                pieces((lanes - first) * elem.bits / 8).fold(empty, |register, (size, offset)| {
                    let piece = Elem::int(8 * size);
                    let op =
                        [Op::Load8, Op::Load16].get(size as usize - 1).copied().unwrap_or(Op::Load);
                    let value = load(self, op, piece.scalar(), offset);
                    let register = self.graph.cast(register, ty.with(piece));
                    self.graph.set_lane(register, offset / size, value)
                });
            self.graph.cast(filled, ty)
        })
    }

    pub(super) fn store_vector(&mut self, vector: &Vector, address: NodeId, alignment: u32) {
        for (&register, start) in vector.parts.iter().zip((0..).step_by(16)) {
            let (ty, rest) = (self.graph[register].ty, vector.bits() / 8 - start);
            let store = |this: &mut Self, op, value, offset| {
                let at = this.graph.offset(address, start + offset);
                this.graph.numbered(
                    op,
                    Ty::Nothing,
                    &[value, at],
                    alignment_at(alignment, start + offset),
                );
            };
            if 8 * rest >= ty.bits() {
                store(self, Op::Store, register, 0);
                continue;
            }
            for (size, offset) in pieces(rest) {
                let op =
                    [Op::Store8, Op::Store16].get(size as usize - 1).copied().unwrap_or(Op::Store);
                let lanes = self.graph.cast(register, ty.with(Elem::int(8 * size)));
                let value = self.graph.lane(lanes, offset / size);
                store(self, op, value, offset);
            }
        }
    }
}
