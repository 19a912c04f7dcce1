//! What the intrinsics of NEON and MVE have in common, and ARM's scalar ones.

use passlens_exec::Bits;
use passlens_exec::ir::layout::Lanes;
use passlens_exec::ir::poison::{is_poison, poison_if};
use passlens_exec::ir::step::{Input, Step, vector_lane};
use passlens_exec::lanes::Lane;
use passlens_exec::lanes::float::Conversion;

use crate::arm::semantics::mve::scalar_shifts::Shift;
use crate::arm::semantics::{multiply, packing, parallel};

pub fn run(name: &str, x: &Step) -> Option<Lanes> {
    let mnemonic = name.to_uppercase();
    if let Some(width) = ["ssat", "usat"].iter().find_map(|it| name.strip_prefix(it)) {
        let (bound, lane) = (
            Lane::integer(x.number(1).min(32), name.starts_with('s')),
            Lane::signed(width.parse().unwrap_or(32)),
        );
        let saturated = |[a]: [u128; 1]| bound.saturate(lane.number(a)) as u128;
        let lanes = |a: Bits| {
            Bits::join(
                lane.bits,
                (0..32 / lane.bits).map(|at| Bits::derive([a.lane(at, lane.bits)], saturated)),
            )
        };
        return x.each(|[a]| lanes(a)).filter(|_| bound != Lane::signed(0));
    }
    if let Some((product, _)) = multiply::of_halves(&mnemonic) {
        return match x.inputs.len() {
            2 => x.each(|[a, b]| product(a, b).low(32)),
            _ => x.each(|[a, b, sum]| (sum + product(a, b)).low(x.bits())),
        };
    }
    if let Some(extension) = packing::extension(&mnemonic) {
        return match x.inputs.len() {
            1 => x.each(|[word]| extension(Bits::ZERO, word)),
            _ => x.each(|[sum, word]| extension(sum, word)),
        };
    }
    let formula = parallel::formula(&mnemonic.replace("USADA", "USAD"))?;
    match x.inputs.len() {
        2 => x.each(|words| formula(words).0),
        _ => x.each(|[a, b, sum]| (sum + formula([a, b]).0).low(32)),
    }
}

/// MVE's shifts of a word or of a pair. The amount follows the words, and may be followed by the
/// width to saturate at.
pub fn shift(name: &str, x: &Step) -> Option<Lanes> {
    let shift = Shift::named(&name.to_uppercase())?;
    let words = shift.words();
    let value = Bits::join(32, (0..words).map(|index| x.scalar(index)));
    let result = shift.of(value, x.scalar(words), x.number(words + 1) == 48);
    let has_poison = (0..=words).any(|index| is_poison(x.scalar(index)));
    Some((0..words as u32).map(|index| poison_if(has_poison, result.lane(index, 32))).collect())
}

/// `count` lanes of an operation that [`Lane::operation`] names. A scalar counts as a vector like
/// the first source.
pub fn lanewise(stem: &str, to: Lane, count: u32, sources: &[Input]) -> Option<Lanes> {
    let from = sources.first()?.form.lane;
    // Only these are exact on two operands of 64 bits.
    (from.bits < 64
        || stem.ends_with("mul") && stem != "qdmul"
        || !stem.contains("ml") && !stem.contains("mul"))
    .then_some(())?;
    let (operation, to) = (from.operation(stem)?, if from.is_float() { from } else { to });
    let lane = |index| {
        let source =
            |it: &Input| (it.at(index), if it.form.is_vector { it.form.lane } else { from });
        to.apply(operation, &sources.iter().map(source).collect::<Vec<_>>())
    };
    Some((0..count).map(lane).collect())
}

/// What the intrinsics of NEON and MVE share.
pub trait Lanewise<'a> {
    fn source(&self, index: usize, is_signed: bool) -> Input<'a>;
    /// The result, from these sources.
    fn apply_to(&self, stem: &str, is_signed: bool, sources: &[Input]) -> Option<Lanes>;
    /// `order` says which inputs are the operands, and which is the accumulator.
    fn apply(&self, stem: &str, is_signed: bool, order: &[usize]) -> Option<Lanes>;
    /// `mode` is as for [`Conversion::new`].
    fn convert(&self, from: Input, is_signed: bool, mode: &str, fraction: u32) -> Option<Lanes>;
    /// Pairs of lanes are complex numbers. Adds the second, turned by 90 degrees or by 270.
    fn complex_sum(&self, stems: [&str; 2], sources: [Input; 2], is_270: bool) -> Option<Lanes>;
}

impl<'a> Lanewise<'a> for Step<'a> {
    fn source(&self, index: usize, is_signed: bool) -> Input<'a> {
        self.input(index).signed_if(is_signed)
    }

    fn apply_to(&self, stem: &str, is_signed: bool, sources: &[Input]) -> Option<Lanes> {
        lanewise(stem, vector_lane(self.to.lane, is_signed), self.to.count, sources)
    }

    fn apply(&self, stem: &str, is_signed: bool, order: &[usize]) -> Option<Lanes> {
        let sources: Vec<_> = order.iter().map(|&index| self.source(index, is_signed)).collect();
        self.apply_to(stem, is_signed, &sources)
    }

    fn convert(&self, from: Input, is_signed: bool, mode: &str, fraction: u32) -> Option<Lanes> {
        let [from_lane, to] = [from.form.lane, self.to.lane].map(|it| vector_lane(it, is_signed));
        let fraction_bits = fraction.min(64) as i32;
        let conversion = Conversion { fraction_bits, ..Conversion::new(from_lane, to, mode) };
        self.lanes(|index| conversion.of(from.at(index)))
    }

    fn complex_sum(&self, stems: [&str; 2], [a, b]: [Input; 2], is_270: bool) -> Option<Lanes> {
        let part = |is_imaginary: bool| {
            let sources = [a.alternate(is_imaginary), b.alternate(!is_imaginary)];
            self.apply_to(stems[usize::from(is_imaginary == is_270)], true, &sources)
        };
        let parts = [part(false)?, part(true)?];
        self.lanes(|index| parts[index as usize % 2][index as usize / 2])
    }
}
