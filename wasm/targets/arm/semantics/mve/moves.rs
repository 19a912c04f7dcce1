//! Immediates, lanes, sequences, reversal and bitwise operations.

use super::Name;
use crate::arm::semantics::mve::Predicated;
use passlens_exec::Bits;
use passlens_exec::lanes::immediates;
use passlens_exec::lanes::{Lane, bitwise, reverse_within};
use passlens_exec::machine::{Cpu, Semantics, does};

fn merges(lane: Lane, of: impl Fn(&Cpu) -> Bits + 'static) -> Option<Semantics> {
    does(move |cpu| cpu.merge(lane, of(cpu)))
}

pub fn decode(name: &Name) -> Option<Semantics> {
    let lane = name.lane().unwrap_or(Lane::signed(32));
    let bits = lane.bits;
    match (&*name.stem, &*name.form) {
        ("mov", "imm") if lane.is_float() => {
            merges(lane, |cpu| immediates::float(cpu.number(0), 32).splat(32))
        }
        ("mov", "imm") => merges(lane, |cpu| immediates::vector(cpu.number(0))),
        ("mvn", "imm") => merges(lane, |cpu| !immediates::vector(cpu.number(0))),
        ("mvn", _) => merges(lane, |cpu| !cpu.input(0)),
        ("mov", "_from_lane_") => does(move |cpu| {
            cpu.output(0, cpu.input(0).lane(cpu.number(1), bits).extended(bits, lane.is_signed()));
        }),
        ("mov", "_to_lane_") => does(move |cpu| {
            cpu.output(
                0,
                cpu.input(0).with_field(cpu.number(2).saturating_mul(bits), bits, cpu.input(1)),
            );
        }),
        // The first register goes with the lower lane, whose number comes last.
        ("mov", "_rr_q") => does(|cpu| {
            cpu.output_pair(Bits::join(
                32,
                [2, 1].map(|index| cpu.input(0).lane(cpu.number(index), 32)),
            ));
        }),
        ("mov", "_q_rr") => does(|cpu| {
            let insert = |old: Bits, index| {
                old.with_field(cpu.number(5 - index) % 4 * 32, 32, cpu.input(index))
            };
            cpu.output(0, [1, 2].into_iter().fold(cpu.input(0), insert));
        }),
        ("dup", _) => merges(lane, move |cpu| cpu.input(0).splat(bits)),
        ("rev", _) => {
            let group = name.types.first()?.bits;
            merges(lane, move |cpu| reverse_within(cpu.input(0), bits, group))
        }
        ("brsr", _) => merges(lane, move |cpu| {
            let count = cpu.input(1).low(8);
            let dropped = bits.saturating_sub(count.value as u32);
            let reversed = |index| cpu.input(0).lane(index, bits).reversed(1, bits) >> dropped;
            Bits::join(bits, (0..128 / bits).map(reversed)).tainted_by([count])
        }),
        ("idup" | "iwdup" | "ddup" | "dwdup", _) => {
            sequence(lane, name.stem.starts_with('i'), name.stem.contains('w'))
        }
        (stem, form) => {
            let (combine, is_immediate) = (bitwise(stem)?, form == "imm");
            does(move |cpu| {
                let second =
                    if is_immediate { immediates::vector(cpu.number(1)) } else { cpu.input(1) };
                let lane = cpu.file.look(cpu.slots(cpu.input_at(0))).map_or(lane, |look| look.lane);
                cpu.merge(lane, combine(cpu.input(0), second));
            })
        }
    }
}

/// Counts up or down from the first input, and wraps at the second.
fn sequence(lane: Lane, counts_up: bool, wraps: bool) -> Option<Semantics> {
    does(move |cpu| {
        let (mut next, end, step) = (cpu.input(0), cpu.input(1), cpu.last_input());
        let mut lanes = vec![];
        for _ in 0..128 / lane.bits {
            lanes.push(next);
            next = match (counts_up, wraps) {
                (true, true) => {
                    ((next + step) ^ end).low(32).is_zero().choose(Bits::ZERO, next + step)
                }
                (true, false) => next + step,
                (false, true) => next.is_zero().choose(end, next) - step,
                (false, false) => next - step,
            }
            .low(32);
        }
        cpu.merge(lane, Bits::join(lane.bits, lanes));
        cpu.output(1, next);
    })
}
