//! Values and constants.

use std::iter::repeat_n;

use super::{Printer, Slots, types};
use crate::{
    BlockId, ConstId, Constant, FloatKind, GlobalId, Name, Type, TypeId, Value, escape, float,
    sign_extend,
};

impl Printer<'_> {
    pub(super) fn type_of(&self, value: Value) -> TypeId {
        match value {
            Value::Const(id) => self.module.constants.type_of(id),
            _ => self.module.type_of(self.current(), value),
        }
    }

    pub(super) fn typed(&mut self, value: impl Into<Value>) {
        let value = value.into();
        self.ty(self.type_of(value));
        self.put(" ");
        self.value(value);
    }

    pub(super) fn value(&mut self, value: Value) {
        let name = match value {
            Value::Const(id) => return self.constant(id),
            Value::Metadata(id) => return self.metadata(&self.current().metadata[id]),
            Value::Inst(id) => &self.current()[id].name,
            Value::Param(index) => &self.current().params[index as usize].name,
        };
        self.put("%");
        match (name, self.slots.values.get(&value)) {
            (Some(name), _) => self.quoted_name(name),
            (None, Some(number)) => put!(self, "{number}"),
            (None, None) => self.put("<removed>"),
        }
    }

    pub(super) fn block_name(&mut self, block: BlockId) {
        self.put("%");
        self.bare_block_name(block);
    }

    pub(super) fn bare_block_name(&mut self, block: BlockId) {
        match &self.current().blocks[block].name {
            Some(name) => self.quoted_name(name),
            None => put!(self, "{}", self.slots.blocks[block]),
        }
    }

    pub(super) fn global_name(&mut self, id: GlobalId) {
        match self.renumbering.as_ref().and_then(|numbers| numbers.globals.get(&id)) {
            Some(number) => put!(self, "@{number}"),
            None => put!(self, "@{}", self.module.globals[id].name),
        }
    }

    fn constant(&mut self, id: ConstId) {
        let module = self.module;
        let ty = module.constants.type_of(id);
        match (&module.constants[id], &module.types[ty]) {
            (Constant::Int(value), Type::Int(1)) => put!(self, "{}", *value == 1),
            (Constant::Int(value), Type::Int(bits @ ..=128) | Type::Byte(bits @ ..=128)) => {
                put!(self, "{}", sign_extend(*value, *bits));
            }
            (Constant::Float(bits), Type::Float(kind)) => {
                match module.written_floats.get(&(ty, *bits)) {
                    Some(written) => self.put(written),
                    None => self.put(&float_text(*kind, *bits)),
                }
            }
            (Constant::Int(value) | Constant::Float(value), _) => put!(self, "{value}"),
            (Constant::Written(text), _) => self.put(text),
            (Constant::Zero, Type::Ptr { .. }) => self.put("null"),
            (Constant::Zero, Type::Token) => self.put("none"),
            (Constant::Zero, _) => self.put("zeroinitializer"),
            (Constant::Undef, _) => self.put("undef"),
            (Constant::Poison, _) => self.put("poison"),
            (Constant::Splat(lane), _) => self.splat(ty, *lane),
            (Constant::Aggregate(parts), shape) => {
                let brackets =
                    if let Type::Vector { .. } = shape { ("<", ">") } else { ("[", "]") };
                let brackets = module.types.as_struct(ty).map_or(brackets, types::braces);
                self.list(brackets, parts.iter().copied(), Self::typed);
            }
            (Constant::Bytes(bytes), _) => put!(self, "c\"{}\"", escape(bytes)),
            (Constant::Global(id), _) => self.global_name(*id),
            (Constant::BlockAddress { function, label }, _) => self.block_address(*function, label),
            (Constant::DsoLocalEquivalent(id), _) => {
                self.list(("dso_local_equivalent ", ""), [*id], Self::global_name);
            }
            (Constant::NoCfi(id), _) => self.list(("no_cfi ", ""), [*id], Self::global_name),
            (Constant::PtrAuth(parts), _) => {
                self.list(("ptrauth (", ")"), parts.iter().copied(), Self::typed);
            }
            (Constant::Expr(expr), _) => self.expression(expr, ty),
            (Constant::InlineAsm(asm), _) => {
                self.put("asm");
                asm.keywords.iter().for_each(|word| put!(self, " {word}"));
                put!(self, " \"{}\", \"{}\"", asm.text, asm.constraints);
            }
        }
    }

    fn splat(&mut self, ty: TypeId, lane: ConstId) {
        use Constant::{Float, Int, Written};
        let is_number = matches!(self.module.constants[lane], Int(_) | Written(_) | Float(_));
        match self.module.types.as_vector(ty) {
            Some((len, _)) if self.is_old() || !is_number => {
                self.list(("<", ">"), repeat_n(lane, len as usize), Self::typed);
            }
            _ => self.list(("splat (", ")"), [lane], Self::typed),
        }
    }

    fn block_address(&mut self, function: GlobalId, label: &Name) {
        self.list(("blockaddress(", ", "), [function], Self::global_name);
        let Name::Number(written) = label else { return put!(self, "%{label})") };
        let (current, others) = (self.function, &self.module.functions);
        let numbers = self.block_numbers.entry(function).or_insert_with(|| {
            let body = current.into_iter().chain(others).find(|body| body.global == function);
            let numbers = body.into_iter().flat_map(|body| {
                let slots = Slots::new(body);
                let blocks = body.blocks.iter();
                blocks
                    .filter_map(move |(id, block)| Some((block.written_number?, slots.blocks[id])))
            });
            numbers.collect()
        });
        let number =
            if self.is_in_place { written } else { numbers.get(written).unwrap_or(written) };
        put!(self, "%{number})");
    }
}

/// In decimal if six digits give the value back, and else in hexadecimal.
fn float_text(kind: FloatKind, bits: u128) -> String {
    let (high, low) = ((bits >> 64) as u64, bits as u64);
    match kind {
        FloatKind::Half => return format!("0xH{low:04X}"),
        FloatKind::BFloat => return format!("0xR{low:04X}"),
        FloatKind::X86Fp80 => return format!("0xK{high:04X}{low:016X}"),
        FloatKind::Fp128 => return format!("0xL{low:016X}{high:016X}"),
        FloatKind::PpcFp128 => return format!("0xM{low:016X}{high:016X}"),
        FloatKind::Float | FloatKind::Double => {}
    }
    let value = float::widen(kind, bits).unwrap_or_default();
    let decimal = format!("{value:.5e}");
    match decimal.split_once('e').filter(|_| decimal.parse() == Ok(value) && !is_cut_short(value)) {
        Some((digits, exponent)) => {
            format!("{digits}0e{:+03}", exponent.parse::<i32>().unwrap_or_default())
        }
        None => format!("0x{:X}", value.to_bits()),
    }
}

/// LLVM first drops digits by an estimate, and only then rounds. Where that leaves just six, a
/// value a little below its decimal, such as 0.7, comes out as 6.99999e-1 and so is not used.
fn is_cut_short(value: f64) -> bool {
    let exact = format!("{:.30e}", value.abs());
    let Some((digits, exponent)) = exact.split_once('e').filter(|_| value.is_normal()) else {
        return false;
    };
    let significand = value.to_bits() & ((1 << 52) - 1) | 1 << 52;
    let lowest_bit =
        (value.to_bits() >> 52 & 0x7ff) as i32 - 1075 + significand.trailing_zeros() as i32;
    // The value is made a whole number by multiplying it with this power of ten.
    let scale = (-lowest_bit).max(0);
    let bits = (value.abs().log2() + f64::from(scale) * 10f64.log2()) as i32 + 1;
    let kept =
        exponent.parse::<i32>().unwrap_or_default() + 1 + scale - (bits - 20).max(0) * 59 / 196;
    kept <= 6 && digits[7..].starts_with('9')
}
