//! What a pass may change in floating-point results: the bits of a NaN, and what the fast-math
//! flags of an instruction allow. Those bits are computed as the processor would, but undefined.

use passlens_mir::InstFlags;

use crate::Bits;
use crate::bits::ones;
use crate::lanes::float::Conversion;
use crate::lanes::{Lane, Operation, Source};

const INEXACT: InstFlags = InstFlags::REASSOCIATE
    .union(InstFlags::RECIPROCAL)
    .union(InstFlags::CONTRACT)
    .union(InstFlags::APPROXIMATE);

#[derive(Clone, Copy, Default)]
pub struct Leeway(pub InstFlags);

/// The bits that every quiet NaN has.
fn quiet_nan(lane: Lane) -> u128 {
    lane.round(f64::NAN).unwrap_or_default() & ones(lane.bits - 1)
}

/// Small sixteenths, whose sums and products come out the same in any order.
fn is_exact(lane: Lane, value: f64) -> bool {
    (value * 16.0).fract() == 0.0 && value.abs() <= if lane.bits == 16 { 32.0 } else { 1024.0 }
}

impl Leeway {
    /// An input, without the undefined bits that cannot matter. It is undefined if a flag rules it out.
    pub fn input(self, (bits, lane): Source) -> Bits {
        let bits = bits.low(lane.bits);
        let Some(value) = lane.as_float(bits.value) else { return bits };
        let is_surely_nan = !(bits.value & !bits.undefined) & quiet_nan(lane) == 0;
        let is_any_zero = value == 0.0
            && self.0.contains(InstFlags::NO_SIGNED_ZEROS)
            && bits.low(lane.bits - 1).is_defined();
        match () {
            () if self.rules_out(value) => bits.forgotten(),
            () if is_surely_nan || is_any_zero => Bits::of(bits.value),
            () => bits,
        }
    }

    fn rules_out(self, value: f64) -> bool {
        value.is_nan() && self.0.contains(InstFlags::NO_NANS)
            || value.is_infinite() && self.0.contains(InstFlags::NO_INFS)
    }

    /// One lane of a result that is no float, such as that of a comparison.
    pub fn test(self, to: Lane, operation: Operation, sources: &[Source]) -> Bits {
        let mut settled = [(Bits::ZERO, to); 3];
        settled.iter_mut().zip(sources).for_each(|(it, &from)| *it = (self.input(from), from.1));
        to.apply(operation, &settled)
    }

    /// As [`Lane::apply`].
    pub fn apply(self, to: Lane, operation: Operation, sources: &[Source]) -> Bits {
        self.result((self.test(to, operation, sources), to), sources)
    }

    pub fn convert(self, conversion: Conversion, lane: Bits) -> Bits {
        let source = (lane, conversion.from);
        self.result((conversion.of(self.input(source)), conversion.to), &[source])
    }

    pub fn result(self, (bits, lane): Source, sources: &[Source]) -> Bits {
        let Some(value) = lane.as_float(bits.value) else { return bits };
        let mut floats = sources.iter().filter_map(|&(bits, lane)| {
            Some((lane.as_float(bits.low(lane.bits).value)?, bits.value, lane))
        });
        let is_loose = self.0.intersects(INEXACT);
        // An operation that a pass drops hands a signalling NaN on as it is.
        let is_open = |(value, bits, lane): (f64, u128, Lane)| {
            value.is_nan() && !bits & quiet_nan(lane) != 0 || is_loose && !is_exact(lane, value)
        };
        let open =
            if floats.any(is_open) || is_open((value, bits.value, lane)) || self.rules_out(value) {
                ones(lane.bits)
            } else if value.is_nan() {
                ones(lane.bits) & !quiet_nan(lane)
            } else {
                u128::from(value == 0.0 && self.0.contains(InstFlags::NO_SIGNED_ZEROS))
                    << (lane.bits - 1)
            };
        Bits { undefined: bits.undefined | open, ..bits }
    }
}
