//! Makes a counterexample small enough to follow by hand.

use super::{Difference, Finding, judge};
use crate::input::{Start, plain_fill, whole};
use crate::{Bits, Pair, Parameter, Role, Surroundings};

const MOST_TRIES: u32 = 600;
/// A number is tried at every value up to this.
const SMALL: u32 = 20;

pub fn shrink(
    surroundings: &Surroundings,
    pair: &Pair,
    start: Start,
    difference: Difference,
    fuel: u32,
) -> (Start, Difference) {
    let has_hint = difference.hint.is_some();
    let (mut best, mut tries) = ((start, difference), 0);
    loop {
        let candidates = simpler(&pair.parameters, &best.0);
        let still_differs = |start: Start| {
            tries += 1;
            match (tries <= MOST_TRIES).then(|| judge(surroundings, pair, &start, fuel).finding)? {
                Finding::Differs(difference) if difference.hint.is_some() == has_hint => {
                    Some((start, difference))
                }
                _ => None,
            }
        };
        match candidates.into_iter().find_map(still_differs) {
            Some(smaller) => best = smaller,
            None => return best,
        }
    }
}

/// Inputs that are simpler in one respect, the simplest first.
fn simpler(parameters: &[Parameter], start: &Start) -> Vec<Start> {
    let without = |index| {
        let mut candidate = start.clone();
        candidate.pinned.remove(index);
        candidate
    };
    let mut candidates: Vec<_> = (0..start.pinned.len()).map(without).collect();
    for (index, parameter) in parameters.iter().enumerate() {
        let ladder = ladder(parameter, index as u32, start.arguments[index]);
        candidates.extend(ladder.into_iter().take_while(|&it| it != start.arguments[index]).map(
            |value| {
                let mut candidate = start.clone();
                candidate.arguments[index] = value;
                candidate
            },
        ));
    }
    if start.memory != plain_fill(parameters) {
        candidates.push(Start { memory: plain_fill(parameters), ..start.clone() });
    }
    candidates.extend((0..start.seed.min(3)).map(|seed| Start { seed, ..start.clone() }));
    candidates
}

/// Values for one argument, from the simplest up. Zero comes late, as it hides what goes where.
fn ladder(parameter: &Parameter, index: u32, now: Bits) -> Vec<Bits> {
    let lane = parameter.shape.lane;
    let values = match parameter.role {
        Role::Pointer => vec![],
        Role::Vector => {
            let counting = (1..=128 / lane.bits).map(|n| whole(lane, n + index * 10));
            vec![Bits::join(lane.bits, counting), Bits::ZERO]
        }
        _ => {
            let small = (1..=SMALL).chain([0]).map(|number| whole(lane, number));
            small.chain([Bits::from(-1i64), now >> 8, now >> 1]).collect()
        }
    };
    values.into_iter().map(|value| value.low(parameter.shape.bits())).collect()
}
