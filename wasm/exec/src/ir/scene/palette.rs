//! The values that inputs are made of.

use fastrand::Rng;
use passlens_ir::{Constant, Module, Op, Type, Value, float, sign_extend, truncate};

use crate::address::BUFFER_SPAN;
use crate::bits::ones;
use crate::ir::floats::Format;
use crate::ir::layout::{Class, Form};
use crate::ir::poison::POISON;
use crate::ir::promises::Promise;
use crate::{Bits, Fill};

/// Of each kind, no more of the functions' constants are kept.
const MOST_CONSTANTS: usize = 128;
/// The first objects are for arguments, and the others for pointers that are loaded or returned.
const ARGUMENT_BUFFERS: u64 = 16;

/// What a value is needed for.
#[derive(Clone, Copy)]
pub struct Want<'a> {
    pub form: Form,
    pub promise: Option<&'a Promise>,
    /// It is part of a string, which has to end.
    pub is_character: bool,
    /// The position of the argument that it is.
    pub argument: Option<usize>,
}

/// The constants of the two functions.
#[derive(Default)]
pub struct Palette {
    numbers: Vec<i128>,
    floats: Vec<f64>,
    /// The addresses of the globals that other modules know too.
    pub globals: Vec<u64>,
}

impl<'a> Want<'a> {
    pub fn plain(form: Form) -> Self {
        Self { form, promise: None, is_character: false, argument: None }
    }

    pub fn promised(form: Form, promise: &'a Promise) -> Self {
        Self { promise: Some(promise), ..Self::plain(form) }
    }
}

/// The middle of the object of this number, for pointers of this width.
pub fn buffer(index: u64, bits: u32) -> u64 {
    match index {
        _ if bits < 32 => (index % 3 + 1) << bits.saturating_sub(3),
        ARGUMENT_BUFFERS.. if bits >= 48 => (1 << 32) + index % (1 << 14) * BUFFER_SPAN,
        ARGUMENT_BUFFERS.. => crate::address::buffer((ARGUMENT_BUFFERS + index % 32) as usize),
        _ => crate::address::buffer(index as usize),
    }
}

fn pick<T: Copy>(options: &[T], random: &mut Rng) -> Option<T> {
    options.get(random.u32(..options.len().max(1) as u32) as usize).copied()
}

impl Palette {
    pub fn add(&mut self, module: &Module) {
        for function in &module.functions {
            for op in function.insts().map(|id| &function[id].op) {
                op.operands().into_iter().for_each(|value| self.add_value(module, value, 0));
                if let Op::Switch { cases, .. } = op {
                    cases.iter().for_each(|case| self.add_value(module, case.0.into(), 0));
                }
            }
        }
    }

    fn add_value(&mut self, module: &Module, value: Value, depth: u32) {
        let Some(id) = value.as_const().filter(|_| depth < 4) else { return };
        match (&module.constants[id], &module.types[module.constants.type_of(id)]) {
            (&Constant::Int(bits), &Type::Int(width)) => {
                for number in [sign_extend(bits, width), bits as i128] {
                    if self.numbers.len() < MOST_CONSTANTS && !self.numbers.contains(&number) {
                        self.numbers.push(number);
                    }
                }
            }
            (&Constant::Float(bits), &Type::Float(kind)) => {
                let is_new =
                    |it: &f64| self.floats.len() < MOST_CONSTANTS && !self.floats.contains(it);
                self.floats.extend(float::widen(kind, bits).filter(is_new));
            }
            (constant, _) => {
                constant
                    .parts()
                    .iter()
                    .for_each(|&it| self.add_value(module, it.into(), depth + 1));
            }
        }
    }

    /// One that keeps the promise, if that is easily had. A pointer may be near to an earlier one.
    pub fn value(
        &self,
        want: &Want,
        (fill, has_poison): (Fill, bool),
        earlier: &[(u64, Class)],
        random: &mut Rng,
    ) -> Bits {
        let (form, promise) = (want.form, want.promise);
        if has_poison && promise.is_none_or(|it| !it.forbids_undefined()) && random.u32(..10) == 0 {
            return POISON;
        }
        let mut value = 0;
        for _ in 0..8 {
            value = match form.class {
                Class::Pointer { .. } => self.pointer(want, fill, earlier, random).into(),
                Class::Float(_) => self.float(form, fill, random),
                Class::Integer if want.is_character => self.character(fill, random),
                Class::Integer => self.integer(form.lane.bits, fill, random),
            };
            value = promise.map_or(value, |promise| nudged(promise, form, value, random));
            if promise.is_none_or(|it| it.is_kept_by(form, value)) {
                break;
            }
        }
        Bits::of(value).low(form.lane.bits)
    }

    fn character(&self, fill: Fill, random: &mut Rng) -> u128 {
        match random.u32(..5) {
            0 => 0,
            1 | 2 if fill != Fill::Zeros => b'a'.into(),
            _ => self.integer(8, fill, random),
        }
    }

    fn integer(&self, width: u32, fill: Fill, random: &mut Rng) -> u128 {
        let near = random.i32(-1..=1).into();
        let constant = pick(&self.numbers, random).unwrap_or(0);
        let number: i128 = match (fill, random.u32(..16)) {
            (Fill::Zeros, _) => 0,
            (Fill::Small | Fill::Floats, _) => random.u32(..16).into(),
            (Fill::Random, _) | (_, 0) => random.i128(..),
            (_, 1..=3) => near,
            (_, 4 | 5) => random.i32(-4..=36).into(),
            (_, 6 | 7) => (ones(width - 1) as i128).wrapping_add(random.i32(-1..=2).into()),
            (_, 8) => (1i128 << random.u32(..width)).wrapping_add(near),
            (_, 9) => (-1i128 << random.u32(..width)).wrapping_add(near),
            (_, 10) => i128::from(width) + near,
            (_, 11) => sign_extend(random.u128(..), width) >> random.u32(..width),
            (_, 12) => constant.wrapping_neg().wrapping_add(near),
            (_, 13) => constant,
            _ => constant.wrapping_add(near),
        };
        number as u128
    }

    fn float(&self, form: Form, fill: Fill, random: &mut Rng) -> u128 {
        let Some(format) = Format::of(form) else {
            return self.integer(form.lane.bits, fill, random)
                ^ u128::from(random.bool()) << (form.lane.bits - 1);
        };
        let quarter = format.round(f64::from(random.i32(-32..=32)) / 4.0);
        let (infinity, near) = (format.round(f64::INFINITY), random.i32(-1..=1).into());
        let least_normal = 1 << infinity.trailing_zeros();
        let beside = |value: f64| format.round(value).saturating_add_signed(near);
        let magnitude = match (fill, random.u32(..16)) {
            (Fill::Zeros, _) => return 0,
            (Fill::Small | Fill::Floats, _) | (Fill::Edges, 0 | 1) => return quarter,
            (Fill::Random, _) | (_, 2) => {
                format.round(random.f64() * f64::from(1 << random.u32(..12)))
            }
            (_, 3 | 4) => 0,
            (_, 5) => infinity,
            (_, 6) => format.round(f64::NAN),
            (_, 7) => infinity + random.u128(1..least_normal),
            (_, 8) => {
                pick(&[1, least_normal - 1, least_normal, least_normal + 1], random).unwrap_or(0)
            }
            (_, 9) => random.u128(..4 * least_normal),
            (_, 10) => infinity - 1 - u128::from(random.bool()) * random.u128(..least_normal),
            (_, 11) => beside(
                (1u128 << pick(&[0, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64], random).unwrap_or(0))
                    as f64,
            ),
            (_, 12) => beside(pick(&self.numbers, random).unwrap_or(1) as f64),
            (_, 13 | 14) => beside(pick(&self.floats, random).unwrap_or(0.5)),
            _ => random.u128(..infinity),
        };
        magnitude ^ if random.u32(..5) < 2 { format.sign() } else { 0 }
    }

    fn pointer(&self, want: &Want, fill: Fill, earlier: &[(u64, Class)], random: &mut Rng) -> u64 {
        let bits = want.form.lane.bits;
        let index =
            want.argument.map_or_else(|| ARGUMENT_BUFFERS + random.u64(..1 << 14), |it| it as u64);
        let own = buffer(index, bits);
        let offset = match random.u32(..8) {
            0..=3 => 0,
            4 | 5 => 4 * random.i64(-4..=8),
            6 => random.i64(-8..=16),
            _ => pick(&self.numbers, random).unwrap_or(8) as i64 % 256,
        };
        let offset = if bits < 16 { offset % 4 } else { offset };
        let is_loaded = want.argument.is_none();
        match (fill, random.u32(..16)) {
            (Fill::Zeros, 0..=7) | (Fill::Random, 0..=2) if is_loaded => 0,
            (Fill::Edges, 0 | 1) => 0,
            (Fill::Edges, 2..=6) => match pick(earlier, random) {
                Some((other, class)) if class == want.form.class => {
                    other.wrapping_add_signed(offset)
                }
                _ => own,
            },
            (Fill::Edges, 7 | 8) if bits >= 32 => {
                let global = pick(&self.globals, random).unwrap_or(own);
                global + offset.unsigned_abs() * u64::from(random.bool())
            }
            (Fill::Edges, 9 | 10) => own + (1 << random.u32(..(bits / 4).clamp(1, 8))),
            (Fill::Edges, 11) => own.wrapping_add_signed(offset),
            (Fill::Edges, 12) if bits >= 32 && index < ARGUMENT_BUFFERS => own | 1 << (bits - 1),
            _ => own,
        }
    }
}

/// A value near to this one that is in range and aligned.
fn nudged(promise: &Promise, form: Form, value: u128, random: &mut Rng) -> u128 {
    if promise.is_kept_by(form, value) {
        return value;
    }
    match promise.ranges.first().and_then(|ranges| pick(ranges, random)) {
        Some([first, end]) => {
            let count = truncate(end.wrapping_sub(first), form.lane.bits).max(1);
            let options = [0, count - 1, value % count, value % count];
            first.wrapping_add(pick(&options, random).unwrap_or(0))
        }
        None if form.is_pointer() => value - value % u128::from(promise.align.max(1)),
        None => value,
    }
}
