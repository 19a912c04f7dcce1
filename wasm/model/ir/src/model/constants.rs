//! Constants, interned in one canonical form: equal constants have equal ids.

use std::ops::Index;

use super::intern::{Interned, Interner, Spelling};
use super::{Flags, GlobalId, Module, Name, Op, Type, TypeId, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstId(Interned);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// An integer, zero-extended from its width.
    Int(u128),
    /// A number whose bits are not worked out, as written: an integer wider than 128 bits that is
    /// negative or too large for `Int`, or a decimal of a float type wider than `double`.
    Written(String),
    /// The bits of a float, in the format of its own type.
    Float(u128),
    /// `null`, `none` or `zeroinitializer`. Never a scalar number.
    Zero,
    Undef,
    Poison,
    /// A vector with one constant in all lanes, which is not zero, undef or poison.
    Splat(ConstId),
    /// Any other vector, array or struct.
    Aggregate(Vec<ConstId>),
    /// An array of `i8`.
    Bytes(Vec<u8>),
    /// The address of a global.
    Global(GlobalId),
    /// The label is as the input has it: see [`Function::block_labelled`](super::Function::block_labelled).
    BlockAddress {
        function: GlobalId,
        label: Name,
    },
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    PtrAuth(Vec<ConstId>),
    Expr(Box<Expr>),
    InlineAsm(Box<InlineAsm>),
}

/// An operation whose operands are all constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub op: Op,
    pub flags: Flags,
    pub in_range: Option<(i64, i64)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    /// `sideeffect` and the like.
    pub keywords: Vec<&'static str>,
    pub text: String,
    pub constraints: String,
}

#[derive(Clone, Debug, Default)]
pub struct Constants(Interner<(TypeId, Constant)>);

impl Index<ConstId> for Constants {
    type Output = Constant;

    fn index(&self, id: ConstId) -> &Constant {
        &self.0.get(id.0).1
    }
}

impl Constants {
    pub fn type_of(&self, id: ConstId) -> TypeId {
        self.0.get(id.0).0
    }

    /// Every constant that the module has had.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Constant> {
        self.0.all().iter().map(|(_, constant)| constant)
    }

    /// Whether all bits are zero.
    pub fn is_zero(&self, id: ConstId) -> bool {
        matches!(self[id], Constant::Zero | Constant::Int(0) | Constant::Float(0))
    }
}

impl Constant {
    /// The constants that this one is made of.
    pub fn parts(&self) -> Vec<ConstId> {
        match self {
            Self::Splat(lane) => vec![*lane],
            Self::Aggregate(parts) | Self::PtrAuth(parts) => parts.clone(),
            Self::Expr(expr) => {
                expr.op.operands().into_iter().filter_map(Value::as_const).collect()
            }
            _ => vec![],
        }
    }
}

/// The low `bits` bits of a number.
#[inline]
pub fn truncate(value: u128, bits: u32) -> u128 {
    if bits >= 128 { value } else { value & ((1 << bits) - 1) }
}

/// The low `bits` bits of a number, read as two's complement.
#[inline]
pub fn sign_extend(value: u128, bits: u32) -> i128 {
    let spare = 128 - bits.clamp(1, 128);
    (value << spare) as i128 >> spare
}

impl Module {
    /// Interns a constant in its canonical form.
    pub fn constant(&mut self, ty: TypeId, constant: Constant) -> ConstId {
        let constant = self.canonical(ty, constant);
        let mut spelling: Spelling = constant.parts().iter().map(|part| part.0.spelling).collect();
        spelling.push(ty.0.spelling);
        if let Constant::Expr(expr) = &constant
            && let Op::Gep { source, .. } = expr.op
        {
            spelling.push(source.0.spelling);
        }
        ConstId(self.constants.0.intern((ty, constant), spelling))
    }

    fn canonical(&self, ty: TypeId, constant: Constant) -> Constant {
        match (constant, &self.types[ty]) {
            (Constant::Zero, Type::Int(_)) => Constant::Int(0),
            (Constant::Zero, Type::Float(_)) => Constant::Float(0),
            (Constant::Int(value), Type::Int(bits) | Type::Byte(bits)) => {
                Constant::Int(truncate(value, *bits))
            }
            (Constant::Bytes(bytes), _) if bytes.iter().all(|&byte| byte == 0) => Constant::Zero,
            (Constant::Splat(lane), _) => self.uniform(&[lane]).unwrap_or(Constant::Splat(lane)),
            (Constant::Aggregate(parts), shape) => {
                self.uniform(&parts).unwrap_or_else(|| self.aggregate(shape, parts))
            }
            (constant, _) => constant,
        }
    }

    fn uniform(&self, parts: &[ConstId]) -> Option<Constant> {
        if parts.iter().all(|&part| self.constants.is_zero(part)) {
            return Some(Constant::Zero);
        }
        [Constant::Undef, Constant::Poison]
            .into_iter()
            .find(|kind| parts.iter().all(|&part| self.constants[part] == *kind))
    }

    fn aggregate(&self, shape: &Type, parts: Vec<ConstId>) -> Constant {
        let byte = |&part: &ConstId| match self.constants[part] {
            Constant::Int(value) => Some(value as u8),
            _ => None,
        };
        match shape {
            Type::Vector { .. } if parts.iter().all(|&part| part == parts[0]) => {
                Constant::Splat(parts[0])
            }
            Type::Array { element, .. } if *element == TypeId::I8 => {
                let bytes: Option<Vec<u8>> = parts.iter().map(byte).collect();
                bytes.map_or(Constant::Aggregate(parts), Constant::Bytes)
            }
            _ => Constant::Aggregate(parts),
        }
    }

    /// A number of an integer or float type, given by its bits; for a vector, in every lane.
    pub fn number(&mut self, ty: TypeId, bits: u128) -> ConstId {
        let scalar = self.types.scalar(ty);
        let is_float = matches!(self.types[scalar], Type::Float(_));
        let lane = self
            .constant(scalar, if is_float { Constant::Float(bits) } else { Constant::Int(bits) });
        if scalar == ty { lane } else { self.constant(ty, Constant::Splat(lane)) }
    }

    /// A member of a vector, an array or a struct. `None` for an expression, or out of range.
    pub fn member(&mut self, id: ConstId, index: u64) -> Option<ConstId> {
        let whole = self.constants.type_of(id);
        let in_range = index < self.types.member_count(whole)?;
        let ty = self.types.member(whole, index).filter(|_| in_range)?;
        let member = match &self.constants[id] {
            uniform @ (Constant::Zero | Constant::Undef | Constant::Poison) => uniform.clone(),
            Constant::Bytes(bytes) => Constant::Int((*bytes.get(index as usize)?).into()),
            Constant::Splat(lane) => return Some(*lane),
            Constant::Aggregate(parts) => return parts.get(index as usize).copied(),
            _ => return None,
        };
        Some(self.constant(ty, member))
    }

    /// What a value is, if it is a constant.
    pub fn as_constant(&self, value: Value) -> Option<&Constant> {
        Some(&self.constants[value.as_const()?])
    }

    /// Whether a value is `undef` or `poison`.
    pub fn is_undefined(&self, value: Value) -> bool {
        matches!(self.as_constant(value), Some(Constant::Undef | Constant::Poison))
    }

    /// The bits of a constant number or null pointer, or those in every lane of a vector.
    pub fn as_number(&self, value: Value) -> Option<u128> {
        let id = value.as_const()?;
        match self.constants[id] {
            Constant::Int(bits) | Constant::Float(bits) => Some(bits),
            Constant::Splat(lane) => self.as_number(lane.into()),
            Constant::Zero => {
                let ty = self.constants.type_of(id);
                self.types.scalar_bits(ty).or(self.types.address_space(ty)).map(|_| 0)
            }
            _ => None,
        }
    }

    /// [`Self::as_number`], read as two's complement.
    pub fn as_signed(&self, value: Value) -> Option<i128> {
        let bits = self.types.scalar_bits(self.constants.type_of(value.as_const()?))?;
        Some(sign_extend(self.as_number(value)?, bits))
    }

    /// The bits of each lane of a constant vector of numbers, with `None` for undef and poison.
    /// A scalar has one lane.
    pub fn as_lanes(&self, value: Value) -> Option<Vec<Option<u128>>> {
        let lane = |value| {
            if self.is_undefined(value) { Some(None) } else { self.as_number(value).map(Some) }
        };
        let id = value.as_const()?;
        match (&self.constants[id], &self.types[self.constants.type_of(id)]) {
            (Constant::Aggregate(parts), Type::Vector { .. }) => {
                parts.iter().map(|&part| lane(part.into())).collect()
            }
            (_, Type::Vector { len, scalable: false, .. }) => {
                Some(vec![lane(value)?; *len as usize])
            }
            (_, Type::Int(_) | Type::Float(_)) => Some(vec![lane(value)?]),
            _ => None,
        }
    }
}
