//! MVE's shifts of one core register, or of a pair.

use passlens_exec::Bits;
use passlens_exec::lanes::Lane;
use passlens_exec::machine::{Semantics, does};

pub fn decode(name: &str) -> Option<Semantics> {
    // The operation shifts left, so the amount of a shift right is negated.
    let (stem, bits, goes_right) = match name.trim_end_matches(['i', 'r']) {
        "LSLL" => ("shl", 64, false),
        "LSRL" | "ASRL" => ("shl", 64, true),
        "SQSHL" | "UQSHL" => ("qshl", 32, false),
        "SQSHLL" | "UQSHLL" => ("qshl", 64, false),
        "SRSHR" | "URSHR" => ("rshl", 32, true),
        "SRSHRL" | "URSHRL" => ("rshl", 64, true),
        "UQRSHL" => ("qrshl", 32, false),
        "SQRSHR" => ("qrshl", 32, true),
        _ => return None,
    };
    let lane = Lane::integer(bits, name.starts_with(['S', 'A']));
    let operation = lane.operation(stem)?;
    does(move |cpu| {
        let value = Bits::join(32, (0..bits as usize / 32).map(|index| cpu.input(index)));
        let negated = |[amount]: [u128; 1]| (amount as i8).saturating_neg() as u128;
        let amount = cpu.last_input().low(8);
        let amount = if goes_right { Bits::derive([amount], negated) } else { amount };
        cpu.output_pair(lane.apply(operation, &[(value, lane), (amount, Lane::signed(8))]));
    })
}
