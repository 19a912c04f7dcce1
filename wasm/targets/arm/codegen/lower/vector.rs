//! Vectors of any length: the lanes fill one D register, or as many Q registers as they need.

use passlens_ir as ir;

use super::value::{Value, stored_elem};
use super::{Lowering, Result};
use crate::arm::codegen::graph::{Elem, NodeId, Op, Source, Ty};

#[derive(Clone)]
pub struct Vector {
    pub elem: Elem,
    pub lanes: u32,
    pub parts: Vec<NodeId>,
}

impl Vector {
    /// `part` gets the type of each register, and the number of its first lane.
    pub fn build(elem: Elem, lanes: u32, mut part: impl FnMut(Ty, u32) -> NodeId) -> Self {
        let ty = if elem.bits * lanes <= 64 { elem.d() } else { elem.q() };
        let parts = (0..lanes).step_by(ty.lanes() as usize).map(|first| part(ty, first));
        Self { elem, lanes, parts: parts.collect() }
    }

    pub fn bits(&self) -> u32 {
        self.elem.bits * self.lanes
    }

    /// The register that holds a lane, and the lane's number there.
    pub fn locate(&self, lane: u32) -> (usize, u32) {
        let per_q = 128 / self.elem.bits;
        ((lane / per_q) as usize, lane % per_q)
    }
}

impl Lowering<'_> {
    pub(super) fn halves(&mut self, vector: &Vector) -> Vec<NodeId> {
        let half = |index: u32| self.graph.half(vector.parts[index as usize / 2], index % 2);
        (0..vector.bits().div_ceil(64)).map(half).collect()
    }

    pub(super) fn of_halves(&mut self, elem: Elem, lanes: u32, halves: &[NodeId]) -> Vector {
        Vector::build(elem, lanes, |ty, first| {
            let index = (first * elem.bits / 64) as usize;
            if !ty.is_q() {
                return halves[index];
            }
            let high = halves.get(index + 1).copied().unwrap_or_else(|| self.graph.undef(elem.d()));
            self.graph.concat(halves[index], high)
        })
    }

    /// A Q register whose low half is `value`, unless that is one already.
    pub(super) fn as_q(&mut self, value: NodeId) -> NodeId {
        if self.graph[value].ty.is_q() {
            return value;
        }
        let undef = self.graph.undef(self.graph[value].ty);
        self.graph.concat(value, undef)
    }

    /// Extends or truncates the lanes, one doubling at a time.
    pub(super) fn resize(&mut self, mut vector: Vector, bits: u32, is_signed: bool) -> Vector {
        while vector.elem.bits < bits {
            let (wide, op) =
                (Elem::int(2 * vector.elem.bits), if is_signed { Op::SExt } else { Op::UExt });
            let halves = self.halves(&vector);
            vector = Vector::build(wide, vector.lanes, |ty, first| {
                let whole =
                    self.graph.node(op, wide.q(), &[halves[(first * wide.bits / 128) as usize]]);
                self.graph.part(whole, ty, 0)
            });
        }
        while vector.elem.bits > bits {
            let narrow = Elem::int(vector.elem.bits / 2);
            let halves: Vec<_> = vector.parts.iter().map(|&part| self.narrowed(part)).collect();
            vector = self.of_halves(narrow, vector.lanes, &halves);
        }
        vector
    }

    pub(super) fn narrowed(&mut self, value: NodeId) -> NodeId {
        let whole = self.as_q(value);
        self.graph.node(Op::Trunc, Elem::int(self.graph[value].ty.elem().bits / 2).d(), &[whole])
    }

    /// Applies `work` to the corresponding registers of vectors with the same layout.
    pub(super) fn by_register(
        &mut self,
        vectors: &[Vector],
        mut work: impl FnMut(&mut Self, &[NodeId]) -> Result<NodeId>,
    ) -> Result<Vector> {
        let one = |index| {
            work(self, &vectors.iter().map(|vector| vector.parts[index]).collect::<Vec<_>>())
        };
        let parts = (0..vectors[0].parts.len()).map(one).collect::<Result<Vec<_>>>()?;
        Ok(Vector { elem: self.graph[parts[0]].ty.elem(), lanes: vectors[0].lanes, parts })
    }

    /// For what NEON cannot do: applies `work` to each lane as a scalar.
    pub(super) fn by_lane(
        &mut self,
        vectors: &[Vector],
        elem: Elem,
        mut work: impl FnMut(&mut Self, &[NodeId]) -> Result<NodeId>,
    ) -> Result<Vector> {
        let mut result = Vector::build(elem, vectors[0].lanes, |ty, _| self.graph.undef(ty));
        for lane in 0..result.lanes {
            let operands: Vec<_> = vectors.iter().map(|vector| self.lane(vector, lane)).collect();
            let value = work(self, &operands)?;
            self.set_lane(&mut result, lane, value);
        }
        Ok(result)
    }

    /// The operands as vectors, with masks brought to one width; `None` if they are scalars.
    pub(super) fn vectors(&mut self, operands: &[ir::Value]) -> Result<Option<Vec<Vector>>> {
        if self.module.types.as_vector(self.type_of(operands[0])).is_none() {
            return Ok(None);
        }
        let vectors =
            operands.iter().map(|&operand| self.vector(operand)).collect::<Result<Vec<_>>>()?;
        let bits = vectors.iter().map(|vector| vector.elem.bits).min().unwrap_or(8);
        Ok(Some(vectors.into_iter().map(|vector| self.resize(vector, bits, true)).collect()))
    }

    pub(super) fn lane(&mut self, vector: &Vector, lane: u32) -> NodeId {
        let (part, index) = vector.locate(lane);
        self.graph.lane(vector.parts[part], index)
    }

    fn set_lane(&mut self, vector: &mut Vector, lane: u32, value: NodeId) {
        let (part, index) = vector.locate(lane);
        vector.parts[part] = self.graph.set_lane(vector.parts[part], index, value);
    }

    /// A vector whose lanes can be read and written as scalars of their IR type.
    fn addressable(&mut self, value: ir::Value) -> Result<Vector> {
        let vector = self.vector(value)?;
        let elem = stored_elem(self.elem_of(value)?, vector.lanes);
        self.shape(self.module.types.scalar(self.type_of(value)))?;
        Ok(self.resize(vector, elem.bits, true))
    }

    pub(super) fn extract_element(&mut self, vector: ir::Value, index: ir::Value) -> Result<Value> {
        let vector = self.addressable(vector)?;
        Ok(Value::Scalar(match self.module.as_number(index) {
            Some(lane) if lane >= vector.lanes.into() => self.graph.undef(vector.elem.scalar()),
            Some(lane) => self.lane(&vector, lane as u32),
            None => {
                let (_, address) = self.lane_in_memory(&vector, index)?;
                self.load_scalar(vector.elem, address, vector.elem.bits / 8)?
            }
        }))
    }

    pub(super) fn insert_element(
        &mut self,
        vector: ir::Value,
        element: ir::Value,
        index: ir::Value,
    ) -> Result<Value> {
        let mut vector = self.addressable(vector)?;
        let mut value = self.scalar(element)?;
        if self.elem_of(element)?.bits == 1 {
            value = self.extend_word(value, 1, true);
        }
        match self.module.as_number(index) {
            Some(lane) if lane >= vector.lanes.into() => {}
            Some(lane) => self.set_lane(&mut vector, lane as u32, value),
            None => {
                let (start, address) = self.lane_in_memory(&vector, index)?;
                self.store_scalar(value, vector.elem, address, vector.elem.bits / 8)?;
                vector = self.load_vector(vector.elem, vector.lanes, start, 8);
            }
        }
        Ok(Value::Vector(vector))
    }

    /// A lane whose number is not known goes through the stack. Gives the vector's address there,
    /// and the lane's.
    fn lane_in_memory(&mut self, vector: &Vector, index: ir::Value) -> Result<(NodeId, NodeId)> {
        let (room, size) = (vector.lanes.next_power_of_two(), vector.elem.bits / 8);
        let start = self.stack_object((room * size).into(), 8);
        self.store_vector(vector, start, 8);
        let index = self.index_word(index, false)?;
        let index = self.graph.with_splat(Op::And, index, (room - 1).into());
        let offset = self.scaled(index, size);
        Ok((start, self.graph.like(Op::Add, &[start, offset])))
    }

    pub(super) fn shuffle(
        &mut self,
        lhs: ir::Value,
        rhs: ir::Value,
        mask: &[Option<u32>],
    ) -> Result<Value> {
        let vectors = self.vectors(&[lhs, rhs])?.unwrap_or_default();
        let [first, _] = &vectors[..] else { return super::unsupported("a scalable vector") };
        let source = |from: u32| {
            let vector = vectors.get((from / first.lanes) as usize)?;
            let (part, lane) = vector.locate(from % first.lanes);
            Some((vector.parts[part], lane))
        };
        Ok(Value::Vector(Vector::build(first.elem, mask.len() as u32, |ty, start| {
            let lanes =
                (start..start + ty.lanes()).map(|lane| mask.get(lane as usize).copied().flatten());
            let sources: Vec<Source> = lanes.map(|from| from.and_then(source)).collect();
            self.graph.shuffle(ty, &sources)
        })))
    }
}
