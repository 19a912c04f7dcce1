//! Floating point as IR defines it, where much is left open.
//!
//! On a first side the sign and payload of a NaN are open, and so is whatever a fast-math flag lets
//! a pass change. Those flags leave a result defined only if no order of evaluation has to round it.

use passlens_ir::{BinaryOp, Flags, FloatKind, FloatPredicate, Inst, Op, float, sign_extend};

use super::attributes::DENORMAL_MODES;
use super::decode::Decoder;
use super::frame::Frame;
use super::layout::{Class, Form, Lanes};
use super::poison::{POISON, is_poison, poison_if, promised};
use super::step::Step;
use crate::Bits;
use crate::bits::ones;

const REWRITES: Flags = Flags::REASSOC.union(Flags::ARCP).union(Flags::AFN);
const INEXACT: Flags = REWRITES.union(Flags::CONTRACT);

/// Masks of `llvm.is.fpclass`.
const SIGNALLING: u32 = 1;
const NAN: u32 = 3;
const INFINITE: u32 = 0x204;
const SUBNORMAL: u32 = 0x90;
const ALL_CLASSES: u32 = 0x3ff;

/// A type whose values an `f64` holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Format(FloatKind);

/// What becomes of a denormal.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Flush {
    #[default]
    Never,
    ToSigned,
    ToPositive,
    /// Any of these.
    Dynamic,
}

#[derive(Clone, Copy, Default)]
pub struct Denormals {
    inputs: Flush,
    outputs: Flush,
    /// The target's unit for this instruction flushes them, whatever the function says.
    is_forced: bool,
    /// The target may give the instruction to such a unit.
    is_possible: bool,
}

impl Format {
    pub fn of(form: Form) -> Option<Self> {
        Some(Self(match (form.class, form.lane.bits) {
            (Class::Float(FloatKind::BFloat), _) => FloatKind::BFloat,
            _ if !form.lane.is_float() => return None,
            (_, 16) => FloatKind::Half,
            (_, 32) => FloatKind::Float,
            _ => FloatKind::Double,
        }))
    }

    pub fn value(self, bits: u128) -> f64 {
        float::widen(self.0, bits).unwrap_or_default()
    }

    pub fn round(self, value: f64) -> u128 {
        float::round(self.0, value).unwrap_or_default()
    }

    pub fn sign(self) -> u128 {
        1 << (self.0.bits() - 1)
    }

    fn exponent(self) -> u128 {
        self.sign() - 2 * self.quiet()
    }

    /// The bit that makes a NaN quiet.
    fn quiet(self) -> u128 {
        1 << match self.0 {
            FloatKind::Half => 9,
            FloatKind::BFloat => 6,
            FloatKind::Float => 22,
            _ => 51,
        }
    }

    pub fn quieted(self, lane: Bits) -> Bits {
        let is_nan = self.possible_classes(lane) & !NAN == 0;
        if is_nan { lane | Bits::of(self.quiet()) } else { lane }
    }

    /// Its bit in the mask of `llvm.is.fpclass`.
    pub fn class(self, bits: u128) -> u32 {
        let magnitude = bits & (self.sign() - 1);
        let from_zero = match magnitude {
            _ if magnitude > self.exponent() => return 1 << u32::from(bits & self.quiet() != 0),
            0 => 0,
            _ if bits & self.exponent() == 0 => 1,
            _ => 2 + u32::from(magnitude == self.exponent()),
        };
        1 << if bits & self.sign() != 0 { 5 - from_zero } else { 6 + from_zero }
    }

    /// Those that its open bits may give it. A NaN whose payload is open stays a NaN.
    pub fn possible_classes(self, lane: Bits) -> u32 {
        let own = self.class(lane.value);
        let other_sign = self.class(lane.value ^ lane.undefined & self.sign());
        let is_exponent_known = lane.undefined & self.exponent() == 0;
        match lane.undefined & !self.sign() {
            0 => own | other_sign,
            open if is_exponent_known && own & NAN != 0 => {
                if open & self.quiet() == 0 {
                    own
                } else {
                    NAN
                }
            }
            // A known exponent that is neither all zeros nor all ones.
            _ if is_exponent_known
                && ![0, self.exponent()].contains(&(lane.value & self.exponent())) =>
            {
                own | other_sign
            }
            _ => ALL_CLASSES,
        }
    }

    /// Small sixteenths, of which many can be added in any order.
    fn is_tame(self, value: f64) -> bool {
        let largest = match self.0 {
            FloatKind::BFloat => 4.0,
            FloatKind::Half => 32.0,
            _ => 1024.0,
        };
        value.abs() <= largest && (value * 16.0).fract() == 0.0
    }

    /// What a denormal may be taken for, itself last.
    fn flushed(self, bits: u128, flush: Flush) -> [u128; 3] {
        let signed = bits & self.sign();
        match flush {
            _ if self.class(bits) & SUBNORMAL == 0 => [bits; 3],
            Flush::Never => [bits; 3],
            Flush::ToSigned => [signed, signed, bits],
            Flush::ToPositive => [0, 0, bits],
            Flush::Dynamic => [signed, 0, bits],
        }
    }
}

impl Denormals {
    pub(super) fn of(decoder: &Decoder, inst: &Inst, form: Form, flags: Flags) -> Self {
        let is_single = form.class == Class::Float(FloatKind::Float);
        let text = |key| decoder.attributes().find_map(|it| it.text(key));
        let mut modes =
            text("denormal-fp-math-f32").filter(|_| is_single).or(text("denormal-fp-math"));
        for attribute in decoder.attributes().flat_map(|it| &it.0) {
            let passlens_ir::Attribute::Unknown(text) = attribute else { continue };
            // Such as `denormal_fpenv(ieee, float: preservesign|ieee)`.
            for part in text.strip_prefix(DENORMAL_MODES).unwrap_or_default().split_terminator(',')
            {
                let only_single = part.trim().strip_prefix("float:");
                modes =
                    only_single.map_or(Some(part), |it| if is_single { Some(it) } else { modes });
            }
        }
        let mut modes = modes.unwrap_or("ieee").split([',', '|']).map(|mode| match mode.trim() {
            mode if mode.starts_with("preserve") => Flush::ToSigned,
            mode if mode.starts_with("positive") => Flush::ToPositive,
            mode if mode.starts_with("dynamic") => Flush::Dynamic,
            _ => Flush::Never,
        });
        let outputs = modes.next().unwrap_or_default();
        let (unit, features) = (decoder.unit, text("target-features").unwrap_or_default());
        let processor = unit.processor.filter(|_| form.lane.bits > 16);
        let is_arithmetic = matches!(
            inst.op,
            Op::Binary { op: BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul, .. }
        );
        let is_vector = is_arithmetic && is_single && form.is_vector && flags.is_empty();
        let is_apple = crate::surroundings::is_apple(&unit.triple);
        Self {
            inputs: modes.next().unwrap_or(outputs),
            outputs,
            is_forced: is_vector
                && !is_apple
                && processor.is_some_and(|it| it.flushes_vectors(&unit.triple, features)),
            is_possible: processor
                .is_some_and(|it| it.may_flush(form.is_vector || is_apple, flags)),
        }
    }

    /// For inputs and for outputs.
    fn modes(self, frame: &Frame) -> [Flush; 2] {
        let is_flushed =
            if frame.is_second() { self.is_forced } else { self.is_possible || self.is_forced };
        let modes = [self.inputs, self.outputs]
            .map(|it| if it == Flush::Never && is_flushed { Flush::ToSigned } else { it });
        match modes {
            _ if !frame.is_second() || self.is_forced => modes,
            // A second side has to flush its inputs, and may flush its outputs.
            [Flush::Dynamic, _] => [Flush::Never; 2],
            [inputs, outputs] if frame.is_contrary && outputs != Flush::Dynamic => {
                [inputs, outputs]
            }
            [inputs, _] => [inputs, Flush::Never],
        }
    }
}

/// What `nnan`, `ninf` and `nsz` make of an operand or a result.
pub(super) fn loosened(frame: &Frame, flags: Flags, form: Form, bits: Bits) -> Bits {
    let Some(format) = Format::of(form).filter(|_| flags.intersects(Flags::FAST)) else {
        return bits;
    };
    let classes =
        if frame.is_second() { format.class(bits.value) } else { format.possible_classes(bits) };
    if flags.contains(Flags::NNAN) && classes & NAN != 0
        || flags.contains(Flags::NINF) && classes & INFINITE != 0
    {
        return bits.forgotten();
    }
    if !flags.contains(Flags::NSZ) || bits.value & !bits.undefined & (format.sign() - 1) != 0 {
        return bits;
    }
    frame.has_chosen.set(true);
    match frame.is_second() {
        true if frame.is_contrary && bits.is_defined() => bits ^ Bits::of(format.sign()),
        true => bits,
        false => Bits { undefined: bits.undefined | format.sign(), ..bits },
    }
}

/// The first, with the bits undefined in which the two may differ.
pub fn either(first: Bits, second: Bits) -> Bits {
    Bits { undefined: first.undefined | second.undefined | (first.value ^ second.value), ..first }
}

impl Step<'_> {
    /// The type of the floats that it works on.
    pub(super) fn format(&self) -> Option<Format> {
        Format::of(self.input(0).form)
    }

    /// What negates a float of the result's type.
    pub(super) fn sign_bits(&self) -> Bits {
        let is_pair = self.to.class == Class::Float(FloatKind::PpcFp128);
        Bits::of(1 << (self.bits() - 1) | u128::from(is_pair) << 63)
    }

    /// A first side tries an open sign both ways, and a denormal as all that it may be taken for.
    pub(super) fn on_floats<const N: usize>(
        &self,
        inputs: [Bits; N],
        of: impl Fn([f64; N]) -> Bits,
    ) -> Bits {
        let Some(format) = self.format() else { return POISON };
        let inputs =
            inputs.map(|input| loosened(self.frame, self.flags, self.input(0).form, input));
        if inputs.into_iter().any(is_poison) {
            return POISON;
        }
        let flush = self.denormals.modes(self.frame)[0];
        let taken = inputs.map(|input| format.flushed(input.value, flush));
        let values = |way: usize| taken.map(|it| format.value(it[way]));
        if self.frame.is_second() {
            return of(values(0));
        }
        let (mut result, mut open_signs) = (of(values(2)), 0);
        for (index, input) in inputs.into_iter().enumerate() {
            if input.undefined & !format.sign() != 0 && format.possible_classes(input) & !NAN != 0 {
                result.undefined |= ones(self.bits());
            }
            open_signs |= usize::from(input.undefined & format.sign() != 0) << index;
        }
        let ways = if taken.iter().all(|it| it[0] == it[2]) { 2..3 } else { 0..3 };
        for values in ways.clone().map(values) {
            for signs in
                (usize::from(ways.len() == 1)..=open_signs).filter(|it| it & !open_signs == 0)
            {
                let signed =
                    |at: usize| if signs >> at & 1 == 0 { values[at] } else { -values[at] };
                result = either(result, of(std::array::from_fn(signed)));
            }
        }
        result
    }

    /// One lane of the result's type. `of` need not round.
    pub fn float<const N: usize>(&self, inputs: [Bits; N], of: impl Fn([f64; N]) -> f64) -> Bits {
        let Some((from, to)) = self.format().zip(Format::of(self.to)) else { return POISON };
        // An operation that a pass drops hands a signalling NaN on as it is.
        let signals = inputs.iter().any(|&input| from.possible_classes(input) & SIGNALLING != 0);
        let (all, flush) = (ones(self.bits()), self.denormals.modes(self.frame)[1]);
        self.on_floats(inputs, |values| {
            let exact = of(values);
            let is_loose = self.flags.intersects(INEXACT)
                && !values.iter().chain([&exact]).all(|&value| to.is_tame(value));
            let value = if exact.is_nan() { to.exponent() | to.quiet() } else { to.round(exact) };
            let [flushed, positive, _] = to.flushed(value, flush);
            if self.frame.is_second() {
                self.frame.has_rounded.set(self.frame.has_rounded.get() || is_loose);
                return Bits::of(if exact.is_nan() {
                    self.some_nan(&inputs, from, to)
                } else {
                    flushed
                });
            }
            let undefined = match exact.is_nan() {
                _ if is_loose => all,
                true if signals => all & !to.exponent(),
                true => all & !value,
                false if signals => all,
                false if exact == 0.0 && self.flags.intersects(REWRITES) => to.sign(),
                // A unit that flushes may do so before it rounds.
                false if flush != Flush::Never && exact.abs() < to.value(2 * to.quiet()) => {
                    value & !to.sign() | (value ^ positive)
                }
                false => 0,
            };
            Bits { value, undefined }
        })
    }

    /// The NaN of a second side: that of an operand, or one of its own.
    fn some_nan(&self, inputs: &[Bits], from: Format, to: Format) -> u128 {
        self.frame.has_chosen.set(true);
        match inputs.iter().find(|it| from.class(it.value) & NAN != 0) {
            _ if self.frame.is_contrary => to.sign() | to.exponent() | to.quiet(),
            Some(nan) if from == to => nan.value,
            Some(nan) => to.round(from.value(nan.value)) | to.quiet(),
            None => to.exponent() | to.quiet(),
        }
    }

    pub fn float_lanes<const N: usize>(&self, of: impl Fn([f64; N]) -> f64) -> Option<Lanes> {
        self.format().and(Format::of(self.to))?;
        self.each(|inputs| self.float(inputs, &of))
    }

    pub fn float_binary(&self, op: BinaryOp) -> Option<Lanes> {
        match op {
            BinaryOp::FAdd => self.float_lanes(|[a, b]| a + b),
            BinaryOp::FSub => self.float_lanes(|[a, b]| a - b),
            BinaryOp::FMul => self.float_lanes(|[a, b]| a * b),
            BinaryOp::FRem => self.float_lanes(|[a, b]| a % b),
            _ => {
                self.format()?;
                self.each(|inputs| {
                    let quotient = self.float(inputs, |[a, b]| a / b);
                    // Only a power of two has an exact reciprocal.
                    let by_reciprocal = || self.float([inputs[1]], |[b]| 1.0 / b);
                    let is_loose = self.flags.intersects(INEXACT) && !by_reciprocal().is_defined();
                    self.opened_if(is_loose, quotient)
                })
            }
        }
    }

    /// A second side keeps its value.
    pub(super) fn opened_if(&self, condition: bool, lane: Bits) -> Bits {
        let is_open = condition && !self.frame.is_second();
        Bits { undefined: lane.undefined | if is_open { ones(self.bits()) } else { 0 }, ..lane }
    }

    pub fn compare_floats(&mut self, predicate: FloatPredicate) -> Option<Lanes> {
        self.format()?;
        self.frame.note_comparison(
            self.scalar(0).value,
            self.scalar(1).value,
            self.input(0).bits(),
        );
        let outcomes = [None, Some(0.cmp(&1)), Some(0.cmp(&0)), Some(1.cmp(&0))]
            .map(|it| predicate.accepts(it));
        self.each(|it| {
            let lane = self.on_floats(it, |[a, b]| predicate.accepts(a.partial_cmp(&b)).into());
            if outcomes == [outcomes[0]; 4] { super::poison::settled(lane) } else { lane }
        })
    }

    pub fn float_to_integer(&self, is_signed: bool, saturates: bool) -> Option<Lanes> {
        let (format, width) = (self.format()?, self.bits());
        let most = ones(width - u32::from(is_signed));
        let end = (most / 2 + 1) as f64 * if most == 0 { 1.0 } else { 2.0 };
        let convert = |[value]: [f64; 1]| {
            let number = match is_signed {
                true => (value as i128).clamp(!most as i128, most as i128) as u128,
                false => (value as u128).min(most),
            };
            let fits = (if is_signed { -end } else { 0.0 }..end).contains(&value.trunc());
            promised(fits || saturates, &[], Bits::of(number).low(width))
        };
        self.each(|[a]| {
            poison_if(!saturates && a.undefined & !format.sign() != 0, self.on_floats([a], convert))
        })
    }

    pub fn integer_to_float(&self, is_signed: bool) -> Option<Lanes> {
        let (from, to) = (self.input(0).bits(), Format::of(self.to)?);
        self.each(|[a]| {
            let number = sign_extend(a.value, from);
            let is_negative = is_signed && number < 0;
            let mut size = if is_negative { number.unsigned_abs() } else { a.value };
            // Rounding twice is harmless once all that an `f64` would lose is one sticky bit.
            let lost = (128 - size.leading_zeros()).saturating_sub(53);
            if self.bits() < 64 && size & ones(lost) != 0 {
                size = size & !ones(lost) | 1 << lost;
            }
            let bits = to.round(if is_negative { -(size as f64) } else { size as f64 });
            let may_be_negative = (a.value | a.undefined) >> (from - 1) & 1 != 0;
            // What a narrow integer becomes has zeros at the low end, and it is no `undef`.
            let spare = to.quiet().trailing_zeros().saturating_sub(from);
            let open = ones(self.bits() - u32::from(!is_signed || !may_be_negative)) & !ones(spare);
            let lane = Bits { value: bits, undefined: if a.is_defined() { 0 } else { open } };
            poison_if(self.flags.contains(Flags::NNEG) && may_be_negative, lane)
        })
    }
}
