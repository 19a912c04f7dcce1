//! Calls of `llvm.arm.neon.*`. Most are operations that the pattern table knows by their name.

use passlens_ir::{self as ir, TypeId};

use super::value::{Shape, Value};
use super::vector::Vector;
use super::{Lowering, Result, unsupported};
use crate::arm::codegen::graph::{Access, Elem, Form, NodeId, Op, Ty};
use crate::arm::codegen::patterns;

/// The features that intrinsics need beyond NEON, by the start of their names.
const FEATURES: &[(&[&str], &str)] = &[
    (&["vrint", "vminnm", "vmaxnm", "vcvta", "vcvtm", "vcvtn", "vcvtp"], "fp-armv8"),
    (&["vcvtfp2hf", "vcvthf2fp"], "fp16"),
    (&["vqrdml"], "v8.1a"),
    (&["vsdot", "vudot"], "dotprod"),
];

impl Lowering<'_> {
    pub(super) fn neon(&mut self, name: &str, call: &ir::Call, ty: TypeId) -> Result<Value> {
        let args = call.values();
        if name.starts_with("vld") || name.starts_with("vst") {
            return self.neon_memory(name, call, ty);
        }
        let nodes = args.iter().map(|&arg| self.register(arg)).collect::<Result<Vec<_>>>()?;
        let name = if name.ends_with("dot") { &format!("v{name}") } else { name };
        for (_, feature) in
            FEATURES.iter().filter(|(starts, _)| starts.iter().any(|s| name.starts_with(s)))
        {
            self.require(feature, &format!("`llvm.arm.neon.{name}`"))?;
        }
        let are_bytes = nodes.iter().all(|&node| self.graph[node].ty == Elem::int(8).d());
        let node =
            match (name.get(..4), &nodes[..], patterns::intrinsic(name), self.register_type(ty)?) {
                (Some("vtbl"), [table @ .., indexes], ..)
                    if are_bytes && matches!(table.len(), 1..=4) =>
                {
                    self.graph.look_up(None, table, *indexes)
                }
                (Some("vtbx"), [keep, table @ .., indexes], ..)
                    if are_bytes && matches!(table.len(), 1..=4) =>
                {
                    self.graph.look_up(Some(*keep), table, *indexes)
                }
                (_, _, Some(op), ty) => self.graph.node(op, ty, &nodes),
                _ => return unsupported(format!("the intrinsic `llvm.arm.neon.{name}`")),
            };
        self.assemble(ty, &mut |this, ty| this.graph.cast(node, ty))
    }

    fn register_type(&self, ty: TypeId) -> Result<Ty> {
        match self.shape(ty)? {
            Shape::Scalar(elem) => Ok(elem.scalar()),
            Shape::Vector(elem, lanes)
                if elem.bits >= 8 && matches!(elem.bits * lanes, 64 | 128) =>
            {
                Ok(Ty::Vector(elem, lanes))
            }
            _ => unsupported("a NEON intrinsic on a vector that is no D or Q register"),
        }
    }

    /// The arguments are the address, the vectors, the lane and the alignment, as far as it has them.
    fn neon_memory(&mut self, name: &str, call: &ir::Call, ty: TypeId) -> Result<Value> {
        let (args, is_store) = (call.values(), name.starts_with("vst"));
        let unknown = || unsupported(format!("this form of `llvm.arm.neon.{name}`"));
        let Some((&pointer, rest)) = args.split_first() else { return unknown() };
        let (vectors, numbers): (Vec<_>, Vec<_>) =
            rest.iter().partition(|&&arg| self.type_of(arg) != TypeId::I32);
        let numbers: Option<Vec<_>> =
            numbers.iter().map(|&arg| self.module.as_number(arg).map(|n| n as u32)).collect();
        let Some(numbers) = numbers else { return unknown() };
        let stated =
            self.module.attributes[call.args[0].attributes].int("align").unwrap_or(1) as u32;
        let alignment =
            1 << numbers.last().map_or(1, |&given| given).max(stated).clamp(1, 64).ilog2();
        let address = self.scalar(pointer)?;

        let kind = &name[3..];
        let (count, form) = match (kind.as_bytes(), &numbers[..], &vectors[..]) {
            (b"1", _, &[]) if !is_store => return self.load(ty, address, alignment),
            (b"1", _, &[vector]) => {
                let value = self.value(vector)?;
                return self
                    .store(&value, self.type_of(vector), address, alignment)
                    .map(|()| Value::NOTHING);
            }
            (&[b'1', b'x', count @ b'2'..=b'4'], ..) => (count, Form::Consecutive),
            (&[count @ b'2'..=b'4'], ..) => (count, Form::Interleaved),
            (&[count @ b'2'..=b'4', b'd', b'u', b'p'], ..) => (count, Form::AllLanes),
            (&[count @ b'2'..=b'4', b'l', b'a', b'n', b'e'], &[lane, _], _) => {
                (count, Form::OneLane(lane))
            }
            _ => return unknown(),
        };
        let count = u32::from(count - b'0');
        let members = if is_store {
            vectors.iter().map(|&vector| self.type_of(vector)).collect()
        } else {
            (0..self.module.types.member_count(ty).unwrap_or(0).min(5))
                .filter_map(|index| self.module.types.member(ty, index))
                .collect::<Vec<_>>()
        };
        let takes_vectors = is_store || matches!(form, Form::OneLane(_));
        let is_uniform = members
            .iter()
            .copied()
            .chain(vectors.iter().map(|&v| self.type_of(v)))
            .all(|member| member == members[0]);
        if members.len() != count as usize
            || !is_uniform
            || vectors.len() != if takes_vectors { members.len() } else { 0 }
        {
            return unknown();
        }
        let vector = self.register_type(members[0])?;
        if matches!(form, Form::OneLane(lane) if lane >= vector.lanes())
            || !matches!(vector, Ty::Vector(..))
        {
            return unknown();
        }
        let registers =
            vectors.iter().map(|&vector| self.register(vector)).collect::<Result<Vec<_>>>()?;
        let results = self.structured(
            Access { is_store, form, count, vector },
            address,
            &registers,
            alignment,
        );
        let member = |register| {
            Value::Vector(Vector {
                elem: vector.elem(),
                lanes: vector.lanes(),
                parts: vec![register],
            })
        };
        Ok(Value::Aggregate(results.into_iter().map(member).collect()))
    }

    /// The vectors that it loads.
    fn structured(
        &mut self,
        mut access: Access,
        address: NodeId,
        vectors: &[NodeId],
        alignment: u32,
    ) -> Vec<NodeId> {
        let Access { count, vector, .. } = access;
        if access.form == Form::AllLanes && vector.is_q() {
            let halves = self.structured(
                Access { vector: vector.elem().d(), ..access },
                address,
                vectors,
                alignment,
            );
            return halves.into_iter().map(|half| self.graph.concat(half, half)).collect();
        }
        // With one lane to a vector there is nothing to interleave.
        if vector.lanes() == 1 {
            access.form = Form::Consecutive;
        }
        let reads_vectors = access.is_store || matches!(access.form, Form::OneLane(_));
        let args: Vec<_> =
            [address].into_iter().chain(reads_vectors.then(|| self.graph.tuple(vectors))).collect();
        if access.is_store {
            self.graph.numbered(Op::Structured(access), Ty::Nothing, &args, alignment);
            return vec![];
        }
        let tuple = Ty::Tuple(count.next_power_of_two() * vector.bits() / 64);
        let loaded = self.graph.numbered(Op::Structured(access), tuple, &args, alignment);
        (0..count).map(|index| self.graph.part(loaded, vector, index)).collect()
    }
}
