//! The bits of an IR value that are the same in every run.
//!
//! It looks as far as LLVM's `computeKnownBits` does, so that both see a mask as needless in the
//! same places.

use passlens_ir::{
    Attributes, BinaryOp, CastOp, Constant, Flags, Function, Inst, InstId, Metadata, Module, Op,
    Type, TypeId, Value,
};

const DEEPEST: u32 = 6;
const WIDEST_PHI: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownBits {
    pub bits: u32,
    pub zeros: u64,
    pub ones: u64,
}

/// The lowest `bits` bits.
pub(crate) fn mask(bits: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - bits.min(64))
}

/// The width of an integer or a pointer, if it is at most 64 bits.
pub(crate) fn width_of(module: &Module, ty: TypeId) -> Option<u32> {
    let bits = match module.types[ty] {
        Type::Int(bits) => bits,
        Type::Ptr { space } => module.layout().pointer_bits(space),
        _ => return None,
    };
    (1..=64).contains(&bits).then_some(bits)
}

impl KnownBits {
    /// `None` for a value that is no integer or pointer of at most 64 bits.
    pub fn of(module: &Module, function: &Function, value: Value) -> Option<Self> {
        let bits = width_of(module, module.type_of(function, value))?;
        Some(Search { module, function }.value(value, bits, 0))
    }

    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    pub fn leading_zeros(self) -> u32 {
        (self.zeros << (64 - self.bits)).leading_ones()
    }

    /// The largest value, as unsigned. The smallest is `ones`.
    pub fn max(self) -> u64 {
        !self.zeros & mask(self.bits)
    }

    fn new(bits: u32, zeros: u64, ones: u64) -> Self {
        Self { bits, zeros: zeros & mask(bits), ones: ones & mask(bits) }
    }

    fn nothing(bits: u32) -> Self {
        Self::new(bits, 0, 0)
    }

    /// What all numbers from `min` to `max` share.
    fn between(bits: u32, min: u64, max: u64) -> Self {
        let shared = !mask(64 - (min ^ max).leading_zeros());
        Self::new(bits, !min & shared, min & shared)
    }

    fn with_zeros(self, zeros: u64) -> Self {
        Self::new(self.bits, self.zeros | zeros & !self.ones, self.ones)
    }

    fn shared_with(self, other: Self) -> Self {
        Self::new(self.bits, self.zeros & other.zeros, self.ones & other.ones)
    }

    fn inverted(self) -> Self {
        Self::new(self.bits, self.ones, self.zeros)
    }

    fn sign(self) -> u64 {
        1 << (self.bits - 1)
    }

    fn is_non_negative(self) -> bool {
        self.zeros & self.sign() != 0
    }

    /// The top `bits` of both masks, copied from the sign, in 64 bits.
    fn sign_extended(self) -> [i64; 2] {
        [self.zeros, self.ones].map(|it| (it << (64 - self.bits)) as i64 >> (64 - self.bits))
    }

    /// A bit of a sum is known where the least and the greatest sums carry alike into it.
    fn plus(self, other: Self, carry: u64) -> Self {
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let greatest = self.max().wrapping_add(other.max()).wrapping_add(carry);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & !(least ^ greatest);
        Self::new(self.bits, !least & known, least & known)
    }

    fn at_most(bits: u32, max: Option<u64>) -> Self {
        Self::between(bits, 0, max.unwrap_or(u64::MAX))
    }

    fn binary(self, op: BinaryOp, other: Self, flags: Flags) -> Self {
        let (a, b, bits) = (self, other, self.bits);
        let amount = (b.ones == b.max() && b.ones < bits.into()).then_some(b.ones as u32);
        let keeps_sign =
            |is_so: bool| if is_so && flags.contains(Flags::NSW) { a.sign() } else { 0 };
        match (op, amount) {
            (BinaryOp::And, _) => Self::new(bits, a.zeros | b.zeros, a.ones & b.ones),
            (BinaryOp::Or, _) => Self::new(bits, a.zeros & b.zeros, a.ones | b.ones),
            (BinaryOp::Xor, _) => Self::new(
                bits,
                a.zeros & b.zeros | a.ones & b.ones,
                a.zeros & b.ones | a.ones & b.zeros,
            ),
            (BinaryOp::Add, _) => {
                a.plus(b, 0).with_zeros(keeps_sign(a.is_non_negative() && b.is_non_negative()))
            }
            (BinaryOp::Sub, _) => {
                let bound = flags.contains(Flags::NUW).then(|| a.max().saturating_sub(b.ones));
                a.plus(b.inverted(), 1).with_zeros(Self::at_most(bits, bound).zeros)
            }
            (BinaryOp::Mul, _) => Self::at_most(bits, a.max().checked_mul(b.max()))
                .with_zeros(mask(a.trailing_zeros() + b.trailing_zeros()))
                .with_zeros(keeps_sign(a.is_non_negative() && b.is_non_negative())),
            (BinaryOp::Shl, Some(by)) => Self::new(bits, a.zeros << by | mask(by), a.ones << by)
                .with_zeros(keeps_sign(a.is_non_negative())),
            (BinaryOp::Shl, None) => {
                Self::new(bits, mask(a.trailing_zeros() + b.ones.min(64) as u32), 0)
                    .with_zeros(keeps_sign(a.is_non_negative()))
            }
            (BinaryOp::LShr, Some(by)) => {
                Self::new(bits, a.zeros >> by | !mask(bits - by), a.ones >> by)
            }
            (BinaryOp::LShr, None) => {
                Self::at_most(bits, Some(a.max().unbounded_shr(b.ones.min(64) as u32)))
            }
            (BinaryOp::AShr, Some(by)) => {
                let [zeros, ones] = a.sign_extended().map(|it| (it >> by) as u64);
                Self::new(bits, zeros, ones)
            }
            (BinaryOp::UDiv, _) => Self::at_most(bits, Some(a.max() / b.ones.max(1))),
            (BinaryOp::URem, _) => Self::at_most(bits, Some(a.max().min(b.max().wrapping_sub(1)))),
            (BinaryOp::AShr | BinaryOp::SRem, _) if a.is_non_negative() => {
                Self::at_most(bits, Some(a.max()))
            }
            _ => Self::nothing(bits),
        }
    }
}

/// The first and the last number that a `range` attribute or `!range` allows. They may wrap.
pub(crate) fn promised_range(
    module: &Module,
    function: &Function,
    value: Value,
) -> Option<(i128, i128)> {
    let of_attribute = || {
        let (first, end) =
            attributes_of(module, function, value)?.details("range")?.split_once(',')?;
        Some((first.split_once(' ')?.1.trim().parse().ok()?, end.trim().parse().ok()?))
    };
    let of_metadata = || {
        let attached = function[value.as_inst()?].metadata.iter().find(|it| it.kind == "range")?;
        let bounds: Vec<_> = module.node(&attached.node)?.values().collect();
        let [Metadata::Value(first), Metadata::Value(end)] = bounds[..] else { return None };
        module.as_signed(*first).zip(module.as_signed(*end))
    };
    let (first, end): (i128, i128) = of_attribute().or_else(of_metadata)?;
    let bits = width_of(module, module.type_of(function, value))?;
    let first = first & i128::from(mask(bits));
    Some((first, first + (end.wrapping_sub(first).wrapping_sub(1) & i128::from(mask(bits)))))
}

/// Those of a parameter, or of a call's result.
pub(crate) fn attributes_of<'a>(
    module: &'a Module,
    function: &Function,
    value: Value,
) -> Option<&'a Attributes> {
    let set = match value {
        Value::Param(index) => {
            *module.globals[function.global].signature()?.param_attributes.get(index as usize)?
        }
        _ => function.op_of(value)?.as_call()?.result_attributes,
    };
    Some(&module.attributes[set])
}

struct Search<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Search<'_> {
    fn value(&self, value: Value, bits: u32, depth: u32) -> KnownBits {
        if let Some(number) = self.module.as_number(value) {
            return KnownBits::new(bits, !number as u64, number as u64);
        }
        let computed = value.as_inst().filter(|_| depth < DEEPEST);
        let mut known = computed
            .and_then(|id| self.inst(id, bits, depth + 1))
            .unwrap_or(KnownBits::nothing(bits));
        if let Some((first, last)) = promised_range(self.module, self.function, value)
            && last <= mask(bits).into()
        {
            known = known.with_zeros(KnownBits::between(bits, first as u64, last as u64).zeros);
        }
        known.with_zeros(self.alignment(value).map_or(0, |align| align.saturating_sub(1)))
    }

    fn alignment(&self, value: Value) -> Option<u64> {
        match (self.module.as_constant(value), self.function.op_of(value)) {
            (Some(Constant::Global(id)), _) => {
                let global = &self.module.globals[*id];
                global.align.filter(|_| global.signature().is_none())
            }
            (_, Some(Op::Alloca { align, .. })) => *align,
            _ => attributes_of(self.module, self.function, value)?.int("align"),
        }
    }

    fn inst(&self, id: InstId, bits: u32, depth: u32) -> Option<KnownBits> {
        let Inst { op, flags, .. } = &self.function[id];
        let known = |value: Value| self.value(value, bits, depth);
        Some(match op {
            Op::Binary { op, lhs, rhs } => known(*lhs).binary(*op, known(*rhs), *flags),
            Op::Select { if_true, if_false, .. } => known(*if_true).shared_with(known(*if_false)),
            Op::Cast { op, value } => {
                let from = width_of(self.module, self.module.type_of(self.function, *value))?;
                let mut source = self.value(*value, from, depth);
                if flags.contains(Flags::NNEG) {
                    source = source.with_zeros(source.sign());
                }
                match op {
                    CastOp::SExt => {
                        let [zeros, ones] = source.sign_extended();
                        KnownBits::new(bits, zeros as u64, ones as u64)
                    }
                    CastOp::AddrSpaceCast => return None,
                    _ => KnownBits::new(bits, source.zeros | !mask(from), source.ones),
                }
            }
            Op::Phi(incoming) if incoming.len() <= WIDEST_PHI => {
                let values: Vec<_> = incoming.iter().map(|&(value, _)| value).collect();
                self.of_counter(id, &values, bits, depth).or_else(|| {
                    let others = values.iter().filter(|&&value| value != id.into());
                    let shallow = |&value| self.value(value, bits, depth.max(DEEPEST - 1));
                    others.map(shallow).reduce(KnownBits::shared_with)
                })?
            }
            Op::Call(call) => {
                let (name, [a, b]) = (self.module.intrinsic(call)?, call.args.first_chunk()?);
                let (a, b) = (known(a.value), known(b.value));
                let least = KnownBits::at_most(bits, Some(a.max().min(b.max()))).zeros;
                a.shared_with(b).with_zeros(match name {
                    "umin" => least,
                    "smin" if a.is_non_negative() && b.is_non_negative() => least,
                    "smax" => least & a.sign(),
                    "umax" | "smin" => 0,
                    _ => return None,
                })
            }
            _ => return None,
        })
    }

    /// A phi that each round adds to keeps the low zeros that start and step share. One that is
    /// shifted or divided keeps the zeros at the end that it moves away from.
    fn of_counter(
        &self,
        phi: InstId,
        values: &[Value],
        bits: u32,
        depth: u32,
    ) -> Option<KnownBits> {
        let &[first, second] = values else { return None };
        [(first, second), (second, first)].into_iter().find_map(|(start, next)| {
            let inst = &self.function[next.as_inst()?];
            let Op::Binary { op, lhs, rhs } = inst.op else { return None };
            let step = [(lhs, rhs), (rhs, lhs)].into_iter().find(|it| it.0 == phi.into())?.1;
            let [start, step] = [start, step].map(|value| self.value(value, bits, depth));
            let low = mask(start.trailing_zeros().min(step.trailing_zeros()));
            let zeros = match op {
                BinaryOp::Add | BinaryOp::Mul if inst.flags.contains(Flags::NSW) => {
                    low | start.zeros & step.zeros & start.sign()
                }
                BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::And | BinaryOp::Or => low,
                _ if lhs != phi.into() => return None,
                BinaryOp::Shl => mask(start.trailing_zeros()),
                BinaryOp::LShr | BinaryOp::AShr | BinaryOp::UDiv | BinaryOp::URem => {
                    !mask(bits - start.leading_zeros())
                }
                _ => return None,
            };
            Some(KnownBits::new(bits, zeros, 0))
        })
    }
}
