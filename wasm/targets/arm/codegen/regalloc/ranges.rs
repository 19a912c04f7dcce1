//! The live ranges and the pressure of the function as it came in, before any spill.

use std::collections::BTreeSet;
use std::ops::Range;

use passlens_base::trace::{Allocation, Bank, Home, LiveRange, Part, Pressure, Subset};
use passlens_mir::{InstId, VReg, print_reg};

use super::assign::Placement;
use super::group::Track;
use super::liveness::{Variable, width};
use super::pressure::{Pool, Pressures};
use super::spill::Spiller;
use crate::arm::codegen::lanes;

const Q_LANES: u32 = 4;

pub fn allocation(pressures: &Pressures, placement: &Placement, spiller: &Spiller) -> Allocation {
    let Pressures { function, liveness, insts, core, vector, subsets, .. } = pressures;
    let lanes_of = |reg| placement.lanes[reg].map(|first| first..first + width(function, reg));
    // A tuple is cut into Q registers, and those into halves where a value takes only one.
    let mut cuts: BTreeSet<u32> = (0..=lanes::COUNT).step_by(Q_LANES as usize).collect();
    for taken in function.vregs().filter_map(lanes_of) {
        cuts.extend([taken.start, taken.end, taken.start & !1, taken.end.next_multiple_of(2)]);
    }
    let parts = |reg: VReg, taken: Range<u32>| {
        let variable =
            |lane| liveness.variables_of(function, reg).start + (lane - taken.start) as usize;
        let cuts: Vec<_> = cuts.range(taken.start..=taken.end).copied().collect();
        let part = |ends: &[u32]| Part {
            name: name_of(ends[0]..ends[1]),
            lane: ends[0],
            spans: spans(pressures, variable(ends[0])..variable(ends[1])),
        };
        cuts.windows(2).map(part).collect()
    };
    let range = |reg| {
        let class = function.class_of(reg)?;
        let spans = spans(pressures, liveness.variables_of(function, reg));
        let home = match (spiller.slots.get(&reg), placement.register(function, reg)) {
            (Some(Some(_)), _) => Home::Spilled,
            (_, Some(register)) => Home::Register { name: print_reg(function, register) },
            _ => Home::Recomputed,
        };
        (!spans.is_empty()).then(|| LiveRange {
            register: print_reg(function, reg),
            origin: None,
            class: class.name().to_owned(),
            bank: if lanes::is_core(class) { Bank::Core } else { Bank::Vector },
            parts: match (&home, lanes_of(reg)) {
                (Home::Register { name }, Some(taken)) if lanes::is_core(class) => {
                    let lane = taken.start - lanes::FIRST_CORE;
                    vec![Part { name: name.clone(), lane, spans: spans.clone() }]
                }
                (Home::Register { .. }, Some(taken)) => parts(reg, taken),
                _ => vec![],
            },
            home,
            spans,
        })
    };
    let pressure = |(index, &after): (usize, _)| Pressure {
        after,
        core: core.live[index],
        vector: vector.live[index],
    };
    let subset = |pool: &Pool| Subset {
        name: pool.name.clone(),
        registers: pool.registers(),
        live: pool.live.clone(),
    };
    Allocation {
        ranges: function.vregs().filter_map(range).collect(),
        pressure: insts.iter().enumerate().map(pressure).collect(),
        core_registers: core.registers(),
        vector_registers: vector.registers(),
        subsets: subsets.iter().map(subset).collect(),
        ..Allocation::default()
    }
}

/// The first and the last instruction of each stretch in which any of the lanes is live.
fn spans(pressures: &Pressures, variables: Range<Variable>) -> Vec<[InstId; 2]> {
    let mut whole = Track::default();
    for segment in variables.flat_map(|lane| &pressures.liveness.segments[lane]) {
        whole.insert(segment.start, segment.end + 1, ());
    }
    let span = |(start, end, ()): (u32, u32, ())| {
        pressures
            .insts
            .get(pressures.index_from(start)..pressures.index_from(end))
            .and_then(|insts| Some([*insts.first()?, *insts.last()?]))
    };
    whole.iter().filter_map(span).collect()
}

/// Of an S, D or Q register.
fn name_of(lanes: Range<u32>) -> String {
    let width = lanes.end - lanes.start;
    let letter = match width {
        1 => 's',
        2 => 'd',
        _ => 'q',
    };
    format!("${letter}{}", lanes.start / width)
}
