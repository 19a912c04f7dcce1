//! Calls of the intrinsics that every target has.

use passlens_ir::{self as ir, BinaryOp, IntPredicate};

use super::value::Value;
use super::vector::Vector;
use super::{Lowering, Result, unsupported};
use crate::arm::codegen::graph::{Elem, NodeId, Op, Source, Ty};

const WITHOUT_CODE: [&str; 6] =
    ["lifetime.", "dbg.", "assume", "experimental.noalias.", "donothing", "sideeffect"];

/// Each with its operation, and the feature that has it.
const FLOAT: &[(&str, Op, &str)] = &[
    ("fabs", Op::FAbs, "neon"),
    ("sqrt", Op::FSqrt, "neon"),
    ("fma", Op::Fma, "vfp4"),
    ("minimum", Op::Neon("vmins"), "neon"),
    ("maximum", Op::Neon("vmaxs"), "neon"),
    ("minnum", Op::Neon("vminnm"), "fp-armv8"),
    ("maxnum", Op::Neon("vmaxnm"), "fp-armv8"),
    ("round", Op::Neon("vrinta"), "fp-armv8"),
    ("floor", Op::Neon("vrintm"), "fp-armv8"),
    ("roundeven", Op::Neon("vrintn"), "fp-armv8"),
    ("ceil", Op::Neon("vrintp"), "fp-armv8"),
    ("nearbyint", Op::Neon("vrintr"), "fp-armv8"),
    ("rint", Op::Neon("vrintx"), "fp-armv8"),
    ("trunc", Op::Neon("vrintz"), "fp-armv8"),
];

const SATURATING: &[(&str, &str)] = &[
    ("sadd.sat", "vqadds"),
    ("uadd.sat", "vqaddu"),
    ("ssub.sat", "vqsubs"),
    ("usub.sat", "vqsubu"),
];

fn extreme(name: &str) -> Option<IntPredicate> {
    use IntPredicate::*;
    [("smin", Slt), ("smax", Sgt), ("umin", Ult), ("umax", Ugt)]
        .into_iter()
        .find(|row| row.0 == name)
        .map(|row| row.1)
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: &ir::Call, ty: ir::TypeId) -> Result<Value> {
        let Some(name) = self.module.intrinsic(call) else {
            let callee = self
                .module
                .callee(call)
                .map(|id| format!(" of `@{}`", self.module.globals[id].name.plain()));
            return unsupported(format!("a call{}", callee.unwrap_or_default()));
        };
        let args = call.values();
        if WITHOUT_CODE.iter().any(|start| name.starts_with(start)) {
            return Ok(Value::NOTHING);
        }
        if let Some(name) = name.strip_prefix("arm.neon.") {
            return self.neon(name, call, ty);
        }
        let are_alike = args.iter().all(|&arg| self.type_of(arg) == ty);
        if let Some(&(_, op, feature)) =
            FLOAT.iter().find(|row| row.0 == name && are_alike && !args.is_empty())
        {
            self.require(feature, &format!("`llvm.{name}`"))?;
            return self.float_operation(op, &args);
        }
        let saturating = SATURATING.iter().find(|row| row.0 == name).map(|row| Op::Neon(row.1));
        match (name, &args[..], extreme(name), saturating) {
            (_, &[a, b], Some(predicate), _) if are_alike => self.extreme(predicate, a, b),
            (_, &[a, b], _, Some(op)) if are_alike => {
                self.in_lanes(&[a, b], |this, parts| Ok(this.graph.like(op, parts)))
            }
            ("trap", ..) => {
                self.graph.node(Op::Trap, Ty::Nothing, &[]);
                Ok(Value::NOTHING)
            }
            ("expect", &[value, _], ..) => self.value(value),
            ("abs", &[value, _], ..) => self.absolute(value),
            ("ctpop", &[value], ..) => {
                self.in_lanes(&[value], |this, part| Ok(this.count_ones(part[0])))
            }
            ("ctlz", &[value, _], ..) if ty == ir::TypeId::I32 => {
                self.on_integers(&[value], |this, word| Ok(this.graph.like(Op::Clz, word)))
            }
            ("ctlz", &[value, _], ..) => {
                self.in_lanes(&[value], |this, part| Ok(this.graph.like(Op::Clz, part)))
            }
            ("bitreverse", &[value], ..) if ty == ir::TypeId::I32 => {
                self.on_integers(&[value], |this, word| Ok(this.graph.like(Op::Rbit, word)))
            }
            ("bswap", &[value], ..) if ty == ir::TypeId::I32 && self.subtarget.has("v6") => {
                self.on_integers(&[value], |this, word| Ok(this.graph.like(Op::Bswap, word)))
            }
            ("bswap", &[value], ..) => {
                self.in_lanes(&[value], |this, part| Ok(this.swap_bytes(part[0])))
            }
            ("fmuladd", &[a, b, c], ..) if are_alike => self.multiply_add(a, b, c),
            _ => match name.trim_start_matches("experimental.").strip_prefix("vector.reduce.") {
                Some(kind) => self.reduce(kind, &args),
                None => unsupported(format!("the intrinsic `llvm.{name}`")),
            },
        }
    }

    /// Applies `work` to scalars, or to each register of vectors.
    pub(super) fn on_integers(
        &mut self,
        operands: &[ir::Value],
        mut work: impl FnMut(&mut Self, &[NodeId]) -> Result<NodeId>,
    ) -> Result<Value> {
        if let Some(vectors) = self.vectors(operands)? {
            return self.by_register(&vectors, work).map(Value::Vector);
        }
        let nodes =
            operands.iter().map(|&operand| self.scalar(operand)).collect::<Result<Vec<_>>>()?;
        work(self, &nodes).map(Value::Scalar)
    }

    /// For what only NEON can do: a scalar goes through a lane.
    fn in_lanes(
        &mut self,
        operands: &[ir::Value],
        mut work: impl FnMut(&mut Self, &[NodeId]) -> Result<NodeId>,
    ) -> Result<Value> {
        let elem = self.elem_of(operands[0])?;
        if !matches!(elem.bits, 8 | 16 | 32 | 64) {
            return unsupported(format!("this intrinsic on `i{}`", elem.bits));
        }
        self.on_integers(operands, |this, nodes| {
            if this.graph[nodes[0]].ty != Ty::Word {
                return work(this, nodes);
            }
            let registers: Vec<_> =
                nodes.iter().map(|&word| this.graph.dup(elem.d(), word)).collect();
            let result = work(this, &registers)?;
            Ok(this.graph.lane(result, 0))
        })
    }

    fn absolute(&mut self, value: ir::Value) -> Result<Value> {
        let bits = self.elem_of(value)?.bits;
        self.on_integers(&[value], |this, nodes| {
            let ty = this.graph[nodes[0]].ty;
            if bits == 1 {
                return Ok(nodes[0]);
            }
            if ty != Ty::Word && bits < 64 {
                return Ok(this.graph.like(Op::Neon("vabs"), nodes));
            }
            let whole = this.extend_word(nodes[0], bits, true);
            let sign = this.graph.with_splat(Op::SShr, whole, (ty.elem().bits - 1).into());
            let biased = this.graph.like(Op::Add, &[whole, sign]);
            Ok(this.graph.like(Op::Xor, &[biased, sign]))
        })
    }

    fn count_ones(&mut self, value: NodeId) -> NodeId {
        let ty = self.graph[value].ty;
        let bytes = self.graph.cast(value, ty.with(Elem::int(8)));
        let counts = self.graph.like(Op::Neon("vcnt"), &[bytes]);
        let widths = [16, 32, 64].into_iter().filter(|&bits| bits <= ty.elem().bits);
        widths.fold(counts, |counts, bits| {
            self.graph.node(Op::Neon("vpaddlu"), ty.with(Elem::int(bits)), &[counts])
        })
    }

    fn swap_bytes(&mut self, value: NodeId) -> NodeId {
        let ty = self.graph[value].ty;
        let bytes = self.graph.cast(value, ty.with(Elem::int(8)));
        let sources: Vec<Source> =
            (0..ty.bits() / 8).map(|byte| Some((bytes, byte ^ (ty.elem().bits / 8 - 1)))).collect();
        let swapped = self.graph.shuffle(self.graph[bytes].ty, &sources);
        self.graph.cast(swapped, ty)
    }

    /// Fused where LLVM fuses it, so that both round alike.
    fn multiply_add(&mut self, a: ir::Value, b: ir::Value, c: ir::Value) -> Result<Value> {
        let cpu = self.subtarget;
        let fuses = cpu.has("vfp4") && !cpu.has("slowfpvfmx") && !cpu.is_darwin();
        let elem = self.elem_of(a)?;
        let apply = |this: &mut Self, nodes: &[NodeId]| {
            if fuses && matches!(this.graph[nodes[0]].ty, Ty::Float(_)) {
                return Ok(this.graph.like(Op::Fma, nodes));
            }
            let product = this.graph.like(Op::FMul, &nodes[..2]);
            Ok(this.graph.like(Op::FAdd, &[nodes[2], product]))
        };
        match self.vectors(&[a, b, c])? {
            Some(vectors) if elem.bits == 64 => {
                self.by_lane(&vectors, elem, apply).map(Value::Vector)
            }
            Some(_) if elem.bits == 16 => unsupported("`llvm.fmuladd` on `half`"),
            _ => self.on_integers(&[a, b, c], apply),
        }
    }

    fn reduce(&mut self, kind: &str, args: &[ir::Value]) -> Result<Value> {
        let binary = BinaryOp::parse(kind);
        match (args, binary) {
            (&[start, vector], Some(op @ (BinaryOp::FAdd | BinaryOp::FMul))) => {
                let op = if op == BinaryOp::FAdd { Op::FAdd } else { Op::FMul };
                let skipped = u32::from(op == Op::FAdd && self.is_negative_zero(start));
                let vector = self.vector(vector)?;
                let start = if skipped == 1 { self.lane(&vector, 0) } else { self.scalar(start)? };
                Ok(Value::Scalar((skipped..vector.lanes).fold(start, |so_far, lane| {
                    let lane = self.lane(&vector, lane);
                    self.graph.like(op, &[so_far, lane])
                })))
            }
            (&[operand], _) if binary.is_some() || extreme(kind).is_some() => {
                let vector = self.vector(operand)?;
                let bits = vector.elem.bits;
                let combine = |this: &mut Self, a, b| match binary {
                    Some(op) => this.integers(op, a, b, bits),
                    None => {
                        Ok(this.extreme_of(extreme(kind).unwrap_or(IntPredicate::Slt), a, b, bits))
                    }
                };
                let total = self.fold_lanes(&vector, combine)?;
                let is_long_mask = bits == 64 && self.elem_of(operand)?.bits == 1;
                let total =
                    if is_long_mask { self.graph.cast(total, Elem::int(32).d()) } else { total };
                Ok(Value::Scalar(self.graph.lane(total, 0)))
            }
            _ => unsupported(format!("the intrinsic `llvm.vector.reduce.{kind}`")),
        }
    }

    /// Combines the D registers, and then the halves of the last, until lane 0 has it all.
    fn fold_lanes(
        &mut self,
        vector: &Vector,
        combine: impl Fn(&mut Self, NodeId, NodeId) -> Result<NodeId>,
    ) -> Result<NodeId> {
        if !vector.lanes.is_power_of_two() {
            return unsupported(format!("a reduction of {} lanes", vector.lanes));
        }
        let (halves, ty) = (self.halves(vector), vector.elem.d());
        let mut total =
            halves[1..].iter().try_fold(halves[0], |total, &half| combine(self, total, half))?;
        let mut lanes = vector.lanes.min(ty.lanes());
        while lanes > 1 {
            lanes /= 2;
            let upper = self.graph.numbered(Op::Neon("vext"), ty, &[total, total], lanes);
            total = combine(self, total, upper)?;
        }
        Ok(total)
    }
}
