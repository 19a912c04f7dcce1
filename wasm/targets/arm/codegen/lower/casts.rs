//! Conversions between types.

use passlens_ir::{self as ir, CastOp};

use super::value::{Shape, Value};
use super::vector::Vector;
use super::{Lowering, Result, unsupported};
use crate::arm::codegen::graph::{Elem, NodeId, Op, Ty};

impl Lowering<'_> {
    pub(super) fn cast(&mut self, op: CastOp, value: ir::Value, ty: ir::TypeId) -> Result<Value> {
        let from = self.elem_of(value)?;
        match (self.value(value)?, self.shape(ty)?) {
            (value, to) if op == CastOp::Bitcast => self.bitcast(value, from, to),
            (Value::Scalar(node), Shape::Scalar(to)) => {
                self.cast_scalar(op, node, from, to).map(Value::Scalar)
            }
            (Value::Vector(vector), Shape::Vector(to, _)) => {
                self.cast_vector(op, vector, from, to).map(Value::Vector)
            }
            _ => unsupported("this conversion"),
        }
    }

    /// Gives a word of `bits` bits its upper ones. Anything else is whole already.
    pub(super) fn extend_word(&mut self, value: NodeId, bits: u32, is_signed: bool) -> NodeId {
        if self.graph[value].ty != Ty::Word
            || bits >= 32
            || !is_signed && self.fits_unsigned(value, bits, 4)
        {
            return value;
        }
        let elem = Elem::int(bits);
        match (self.graph.splat_of(value), bits, is_signed) {
            (Some(known), _, true) => self.graph.splat(Ty::Word, elem.signed(known)),
            (Some(known), _, false) => self.graph.word((known & elem.mask()) as u32),
            (_, 1, true) => {
                let bit = self.extend_word(value, 1, false);
                self.graph.negate(bit)
            }
            (_, 8, true) => self.graph.like(Op::SExt8, &[value]),
            (_, 16, true) => self.graph.like(Op::SExt16, &[value]),
            (_, 16, false) => self.graph.like(Op::UExt16, &[value]),
            (_, _, false) => self.graph.with_splat(Op::And, value, elem.mask() as i64),
            (_, _, true) => {
                let high = self.graph.with_splat(Op::Shl, value, (32 - bits).into());
                self.graph.with_splat(Op::SShr, high, (32 - bits).into())
            }
        }
    }

    /// Whether all bits above the lowest `bits` are known to be zero.
    fn fits_unsigned(&self, value: NodeId, bits: u32, depth: u32) -> bool {
        let node = &self.graph[value];
        let fits = |&arg: &NodeId| depth > 0 && self.fits_unsigned(arg, bits, depth - 1);
        match node.op {
            Op::Const => node.constant >> bits == 0,
            Op::Load8 => bits >= 8,
            Op::Load16 | Op::UExt16 => bits >= 16,
            Op::GetLane => bits >= self.graph[node.args[0]].ty.elem().bits,
            Op::And => node.args.iter().any(fits),
            Op::Or | Op::Xor => node.args.iter().all(fits),
            Op::UShr => fits(&node.args[0]),
            Op::Select => node.args[2..].iter().all(fits),
            _ => false,
        }
    }

    /// An integer of any width as a whole word.
    pub(super) fn index_word(&mut self, index: ir::Value, is_signed: bool) -> Result<NodeId> {
        let op = if is_signed { CastOp::SExt } else { CastOp::ZExt };
        let (node, elem) = (self.scalar(index)?, self.elem_of(index)?);
        self.cast_scalar(op, node, elem, Elem::int(32))
    }

    fn cast_scalar(&mut self, op: CastOp, value: NodeId, from: Elem, to: Elem) -> Result<NodeId> {
        let is_signed = matches!(op, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi);
        let convert = match (from.float, to.float) {
            (true, true) if from.bits < to.bits => Op::FExt,
            (true, true) => Op::FTrunc,
            (false, false) => return Ok(self.resize_integer(value, from.bits, to.bits, is_signed)),
            _ if [from, to].contains(&Elem::int(64)) => {
                return unsupported("a call that converts an `i64`");
            }
            (false, true) => {
                if is_signed {
                    Op::SToF
                } else {
                    Op::UToF
                }
            }
            (true, false) => {
                if is_signed {
                    Op::FToS
                } else {
                    Op::FToU
                }
            }
        };
        let value = self.extend_word(value, from.bits, is_signed);
        Ok(self.graph.node(convert, to.scalar(), &[value]))
    }

    fn resize_integer(&mut self, value: NodeId, from: u32, to: u32, is_signed: bool) -> NodeId {
        if from == 64 && to < 64 {
            let words = self.graph.cast(value, Elem::int(32).d());
            return self.graph.lane(words, 0);
        }
        let low = if to > from { self.extend_word(value, from, is_signed) } else { value };
        if to < 64 || from == 64 {
            return low;
        }
        let high =
            if is_signed { self.graph.with_splat(Op::SShr, low, 31) } else { self.graph.word(0) };
        self.graph.pair(low, high, Elem::int(64).d())
    }

    pub(super) fn cast_vector(
        &mut self,
        op: CastOp,
        vector: Vector,
        from: Elem,
        to: Elem,
    ) -> Result<Vector> {
        let is_signed = matches!(op, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi);
        let convert = |this: &mut Self, vector: Vector, op: Op, elem: Elem| {
            this.by_register(&[vector], |this, part| {
                Ok(this.graph.node(op, this.graph[part[0]].ty.with(elem), part))
            })
        };
        if [from, to].contains(&Elem::float(16)) {
            self.require(
                if from.float == to.float { "fp16" } else { "fullfp16" },
                "converting a `half`",
            )?;
        }
        match (from.float, to.float) {
            (false, false) => self.resize_integers(vector, from, to, is_signed),
            (true, true) if from.bits + to.bits == 48 => Ok(self.convert_halves(vector, to)),
            _ if from.bits == 64 || to.bits == 64 => {
                if [from, to].iter().any(|elem| elem.bits == 1 || *elem == Elem::float(16)) {
                    return unsupported("this conversion");
                }
                self.by_lane(&[vector], to, |this, lane| this.cast_scalar(op, lane[0], from, to))
            }
            (false, _) if from.bits <= to.bits => {
                let vector = self.resize_integers(vector, from, to.as_int(), is_signed)?;
                convert(self, vector, if is_signed { Op::SToF } else { Op::UToF }, to)
            }
            (true, _) if from.bits >= to.bits => {
                let vector = convert(
                    self,
                    vector,
                    if is_signed { Op::FToS } else { Op::FToU },
                    from.as_int(),
                )?;
                self.resize_integers(vector, from.as_int(), to, is_signed)
            }
            _ => unsupported("a conversion between `half` and `i32`"),
        }
    }

    fn resize_integers(
        &mut self,
        vector: Vector,
        from: Elem,
        to: Elem,
        is_signed: bool,
    ) -> Result<Vector> {
        if to.bits == 1 {
            return self.by_register(&[vector], |this, part| {
                let spare = i64::from(this.graph[part[0]].ty.elem().bits - 1);
                let high = this.graph.with_splat(Op::Shl, part[0], spare);
                Ok(this.graph.with_splat(Op::SShr, high, spare))
            });
        }
        let resized = self.resize(vector, to.bits, is_signed || from.bits == 1);
        if from.bits > 1 || is_signed {
            return Ok(resized);
        }
        self.by_register(&[resized], |this, part| {
            Ok(this.graph.with_splat(Op::UShr, part[0], (to.bits - 1).into()))
        })
    }

    fn convert_halves(&mut self, vector: Vector, to: Elem) -> Vector {
        if to.bits == 32 {
            let halves = self.halves(&vector);
            return Vector::build(to, vector.lanes, |ty, first| {
                let whole =
                    self.graph.node(Op::Neon("vcvthf2fp"), to.q(), &[halves[first as usize / 4]]);
                self.graph.part(whole, ty, 0)
            });
        }
        let narrow = |&part: &NodeId| {
            let whole = self.as_q(part);
            let bits = self.graph.node(Op::Neon("vcvtfp2hf"), to.as_int().d(), &[whole]);
            self.graph.cast(bits, to.d())
        };
        let halves: Vec<_> = vector.parts.iter().map(narrow).collect();
        self.of_halves(to, vector.lanes, &halves)
    }

    /// Lanes lie in a register as they do in memory, so nothing moves but to change register file.
    fn bitcast(&mut self, value: Value, from: Elem, to: Shape) -> Result<Value> {
        let is_mask = |elem: Elem| elem.bits == 1;
        Ok(match (value, to) {
            (Value::Vector(_), _) if is_mask(from) => {
                return unsupported("a bitcast of `i1` lanes");
            }
            (_, Shape::Vector(to, _)) if is_mask(to) => {
                return unsupported("a bitcast to `i1` lanes");
            }
            (Value::Scalar(node), Shape::Scalar(to)) => {
                Value::Scalar(self.graph.cast(node, to.scalar()))
            }
            (Value::Vector(vector), Shape::Vector(to, lanes)) => {
                let cast = |&part: &NodeId| self.graph.cast(part, self.graph[part].ty.with(to));
                Value::Vector(Vector {
                    elem: to,
                    lanes,
                    parts: vector.parts.iter().map(cast).collect(),
                })
            }
            (Value::Scalar(node), Shape::Vector(to, lanes)) => {
                let undef = self.graph.undef(whole_lane(from).d());
                let register = self.graph.set_lane(undef, 0, node);
                Value::Vector(Vector {
                    elem: to,
                    lanes,
                    parts: vec![self.graph.cast(register, to.d())],
                })
            }
            (Value::Vector(vector), Shape::Scalar(to)) => {
                let register = self.graph.cast(vector.parts[0], whole_lane(to).d());
                Value::Scalar(self.graph.lane(register, 0))
            }
            _ => return unsupported("this bitcast"),
        })
    }
}

fn whole_lane(scalar: Elem) -> Elem {
    Elem { bits: scalar.bits.next_power_of_two(), ..scalar }
}
