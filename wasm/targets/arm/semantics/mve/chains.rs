//! The instructions in which each word of a vector hands something on to the next.

use passlens_exec::Bits;
use passlens_exec::lanes::Lane;
use passlens_exec::machine::flags::CARRY;
use passlens_exec::machine::{Semantics, does};

use super::{Name, Predicated, byte_mask};
use crate::arm::semantics::predication::ArmCpu;

const WORD: Lane = Lane::unsigned(32);

pub fn decode(name: &Name) -> Option<Semantics> {
    match &*name.stem {
        "adc" | "adci" | "sbc" | "sbci" => {
            with_carry(name.stem.starts_with('s'), name.stem.ends_with('i'))
        }
        "shlc" => does(|cpu| {
            let (vector, by) = (cpu.input(0), cpu.number(2).min(32));
            let mut carry = cpu.input(1);
            let words = (0..4).map(|index| {
                let moved = vector.lane(index, 32) << by | carry.low(by);
                carry = cpu.is_active(index, WORD).choose((moved >> 32).low(32), carry);
                moved
            });
            let moved = Bits::join(32, words);
            cpu.output(0, carry);
            cpu.show_predicated(WORD);
            cpu.output(1, vector.blend(byte_mask(cpu.arm().active), moved));
        }),
        _ => None,
    }
}

/// A form that starts a chain takes no carry: it is clear for a sum, and set for a difference.
fn with_carry(subtracts: bool, starts: bool) -> Option<Semantics> {
    does(move |cpu| {
        let mut flags = if starts { Bits::from(subtracts) << CARRY } else { cpu.input(2) };
        let second = if subtracts { !cpu.input(1) } else { cpu.input(1) };
        let words = (0..4).map(|index| {
            let sum = cpu.input(0).lane(index, 32) + second.lane(index, 32) + flags.bit(CARRY);
            flags = cpu.is_active(index, WORD).choose(sum.bit(32) << CARRY, flags);
            sum
        });
        let sum = Bits::join(32, words);
        cpu.merge(WORD, sum);
        cpu.output(1, flags);
    })
}
