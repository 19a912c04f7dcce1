//! MVE's intrinsics in which each lane hands something on to the next.

use passlens_exec::Bits;
use passlens_exec::ir::layout::Lanes;
use passlens_exec::ir::poison::{POISON, select};
use passlens_exec::ir::step::Step;

/// The place of the carry in FPSCR.
const CARRY: u32 = 29;

pub fn run(name: &str, x: &Step) -> Option<Lanes> {
    let (first, second, width) = (x.input(0), x.input(1), x.bits());
    let (end, step) = (x.scalar(1), x.inputs.last()?.at(0));
    let counting = |next: &dyn Fn(Bits) -> Bits| {
        let (lanes, last) = chain(x.to.count, x.scalar(0), |_, now| (now, next(now).low(32)));
        Some([lanes, vec![last]].concat())
    };
    match name {
        "vidup" => counting(&|now| now + step),
        "vddup" => counting(&|now| now - step),
        "viwdup" => {
            counting(&|now| select((now + step - end).low(32).is_zero(), Bits::ZERO, now + step))
        }
        "vdwdup" => counting(&|now| select(now.is_zero(), end, now) - step),
        "vadc" | "vsbc" => {
            let (lanes, carry) = chain(x.to.count, x.scalar(2).bit(CARRY), |index, carry| {
                let addend = if name == "vadc" { second.at(index) } else { !second.at(index) };
                let sum = first.at(index).low(width) + addend.low(width) + carry;
                (sum.low(width), select(x.is_active(index, x.to.count), sum.bit(width), carry))
            });
            Some([lanes, vec![POISON.low(32).with_field(CARRY, 1, carry)]].concat())
        }
        "vshlc" => {
            let (vector, by) = (Bits::join(first.bits(), first.lanes.iter().copied()), x.number(2));
            let (words, carry) = chain(4, x.scalar(1), |index, carry| {
                let old = vector.lane(index, 32);
                let moved = old << by | carry.low(by);
                (moved.low(32), select(x.is_active(index, 4), (moved >> 32).low(32), carry))
            });
            let (moved, count) = (Bits::join(32, words), first.form.count);
            let lane =
                |at| select(x.is_active(at, count), moved.lane(at, first.bits()), first.at(at));
            Some([carry].into_iter().chain((0..count).map(lane)).collect())
        }
        _ => None,
    }
}

/// From its position and what it is handed, `step` makes a lane and what that hands on.
fn chain(count: u32, mut handed: Bits, step: impl Fn(u32, Bits) -> (Bits, Bits)) -> (Lanes, Bits) {
    let lanes = (0..count).map(|index| {
        let (lane, next) = step(index, handed);
        handed = next;
        lane
    });
    (lanes.collect(), handed)
}
