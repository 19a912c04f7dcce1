//! MVE's shifts of one core register, or of a pair.

use passlens_exec::Bits;
use passlens_exec::lanes::{Lane, Operation};
use passlens_exec::machine::{Semantics, does};

#[derive(Clone, Copy)]
pub struct Shift {
    lane: Lane,
    /// It shifts left, so the amount of a shift right is negated.
    operation: Operation,
    goes_right: bool,
}

impl Shift {
    pub fn named(mnemonic: &str) -> Option<Self> {
        let (stem, bits, goes_right) = match mnemonic {
            "LSLL" => ("shl", 64, false),
            "LSRL" | "ASRL" => ("shl", 64, true),
            "SQSHL" | "UQSHL" => ("qshl", 32, false),
            "SQSHLL" | "UQSHLL" => ("qshl", 64, false),
            "SRSHR" | "URSHR" => ("rshl", 32, true),
            "SRSHRL" | "URSHRL" => ("rshl", 64, true),
            "UQRSHL" => ("qrshl", 32, false),
            "SQRSHR" => ("qrshl", 32, true),
            "UQRSHLL" => ("qrshl", 64, false),
            "SQRSHRL" => ("qrshl", 64, true),
            _ => return None,
        };
        let lane = Lane::integer(bits, mnemonic.starts_with(['S', 'A']));
        Some(Self { lane, operation: lane.operation(stem)?, goes_right })
    }

    /// The words of its value, which the amount follows.
    pub fn words(self) -> usize {
        self.lane.bits as usize / 32
    }

    /// With `is_narrow`, a pair saturates at 48 bits.
    pub fn of(self, value: Bits, amount: Bits, is_narrow: bool) -> Bits {
        let negated = |[amount]: [u128; 1]| (amount as i8).saturating_neg() as u128;
        let amount = if self.goes_right { Bits::derive([amount.low(8)], negated) } else { amount };
        let to = if is_narrow { self.lane.with_bits(48) } else { self.lane };
        let result = to.apply(self.operation, &[(value, self.lane), (amount, Lane::signed(8))]);
        // Implementations disagree on what is left once all of those 48 bits are shifted out.
        let is_open = is_narrow && amount.value as i8 <= -48;
        if is_open { result.forgotten() } else { result.extended(to.bits, to.is_signed()) }
    }
}

pub fn decode(name: &str) -> Option<Semantics> {
    let shift = Shift::named(name.trim_end_matches(['i', 'r']))?;
    let words = shift.words();
    does(move |cpu| {
        let value = Bits::join(32, (0..words).map(|index| cpu.input(index)));
        let is_narrow = cpu.input_count() > words + 1 && cpu.number(words + 1) != 0;
        cpu.output_pair(shift.of(value, cpu.input(words), is_narrow));
    })
}
