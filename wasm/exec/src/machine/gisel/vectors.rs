//! Putting values together and taking them apart, and reductions.

use passlens_mir::{Inst, InstFlags, Operand};

use super::floats::{operation, with_float};
use super::integers::extreme;
use super::{JUNK, any_extended, each, on_lanes};
use crate::Bits;
use crate::machine::leeway::Leeway;
use crate::machine::{Cpu, Semantics, does};

pub fn decode(name: &str, inst: &Inst) -> Option<Semantics> {
    match name {
        "FREEZE" | "CONSTANT_FOLD_BARRIER" => does(|cpu| cpu.copy(0, 1)),
        "BITCAST" => does(bitcast),
        "MERGE_VALUES" | "CONCAT_VECTORS" => does(|cpu| {
            let inputs = cpu.operands().inputs.iter();
            cpu.set_pieces(0, inputs.flat_map(|&at| cpu.pieces(at)).collect::<Vec<_>>());
        }),
        "UNMERGE_VALUES" => does(|cpu| {
            let (source, width) = (cpu.input_at(0), cpu.bits(0));
            for (&to, index) in cpu.operands().outputs.iter().zip(0u32..) {
                cpu.set_pieces(to, cpu.span(source, index.saturating_mul(width), width));
            }
        }),
        "EXTRACT" | "EXTRACT_SUBVECTOR" => {
            let counts_lanes = name != "EXTRACT";
            does(move |cpu| cpu.set_pieces(0, cpu.span(1, offset(cpu, counts_lanes), cpu.bits(0))))
        }
        "INSERT" | "INSERT_SUBVECTOR" => {
            let counts_lanes = name != "INSERT";
            does(move |cpu| {
                let start = offset(cpu, counts_lanes).min(cpu.bits(0));
                let above = cpu.span(1, start + cpu.bits(2), cpu.bits(0));
                cpu.set_pieces(0, [cpu.span(1, 0, start), cpu.pieces(2), above].concat());
            })
        }
        "BUILD_VECTOR" | "BUILD_VECTOR_TRUNC" => on_lanes(|cpu| {
            let inputs = cpu.operands().inputs.iter();
            cpu.set_lanes(0, inputs.map(|&at| cpu.lane(at, 0)).collect::<Vec<_>>());
        }),
        "SPLAT_VECTOR" => each(|_, [a]| a),
        "EXTRACT_VECTOR_ELT" => on_lanes(|cpu| {
            let index = cpu.lane(2, 0);
            let is_inside = index.value < cpu.lane_count(1).into();
            let lane = if is_inside { cpu.lane(1, index.value as u32) } else { JUNK };
            cpu.set_lanes(0, [any_extended(lane, cpu.lane_bits(1)).tainted_by([index])]);
        }),
        "INSERT_VECTOR_ELT" => on_lanes(|cpu| {
            let (mut lanes, index) = (cpu.lanes(1), cpu.lane(3, 0));
            match usize::try_from(index.value).ok().and_then(|index| lanes.get_mut(index)) {
                Some(lane) => *lane = cpu.lane(2, 0),
                None => lanes.fill(JUNK),
            }
            cpu.set_lanes(0, lanes.into_iter().map(|lane| lane.tainted_by([index])));
        }),
        "SHUFFLE_VECTOR" => {
            let Operand::ShuffleMask(mask) = inst.operands.get(3)?.clone() else { return None };
            on_lanes(move |cpu| {
                let both = [cpu.lanes(1), cpu.lanes(2)].concat();
                let lane = |from: &Option<u32>| both.get((*from)? as usize).copied();
                cpu.set_lanes(0, mask.iter().map(|from| lane(from).unwrap_or(JUNK)));
            })
        }
        "VECTOR_COMPRESS" => on_lanes(|cpu| {
            let (mask, mut lanes) = (cpu.lanes(2), cpu.lanes(3));
            let chosen = cpu.lanes(1).into_iter().zip(&mask).filter(|it| it.1.value & 1 != 0);
            lanes.iter_mut().zip(chosen).for_each(|(lane, (value, _))| *lane = value);
            let tainted = |lane: Bits| lane.tainted_by(mask.iter().map(|it| it.bit(0)));
            cpu.set_lanes(0, lanes.into_iter().map(tainted));
        }),
        _ => reduction(name.strip_prefix("VECREDUCE_")?, inst.flags),
    }
}

/// In bits, from the last operand.
fn offset(cpu: &Cpu, counts_lanes: bool) -> u32 {
    (cpu.last_input().value as u32).saturating_mul(if counts_lanes { cpu.lane_bits(1) } else { 1 })
}

/// As a store and a load would do it, so in big-endian order the first lane is the highest.
fn bitcast(cpu: &mut Cpu) {
    if !cpu.world.memory.is_big_endian {
        return cpu.copy(0, 1);
    }
    for from in [1, 0] {
        let width = cpu.lane_bits(from);
        let lanes =
            (0..cpu.lane_count(from)).rev().flat_map(|at| cpu.span(from, at * width, width));
        cpu.set_pieces(0, lanes.collect::<Vec<_>>());
    }
}

fn reduction(name: &str, flags: InstFlags) -> Option<Semantics> {
    let of: fn([Bits; 2], u32) -> Bits = match name {
        "ADD" => |[a, b], _| a + b,
        "MUL" => |[a, b], _| a * b,
        "AND" => |[a, b], _| a & b,
        "OR" => |[a, b], _| a | b,
        "XOR" => |[a, b], _| a ^ b,
        "SMIN" => |it, width| extreme(it, width, true, false),
        "SMAX" => |it, width| extreme(it, width, true, true),
        "UMIN" => |it, width| extreme(it, width, false, false),
        "UMAX" => |it, width| extreme(it, width, false, true),
        _ => return float_reduction(name, flags),
    };
    on_lanes(move |cpu| {
        let width = cpu.lane_bits(1);
        let result = cpu.lanes(1).into_iter().reduce(|a, b| of([a, b], width).low(width));
        cpu.set_lanes(0, result.map(|it| any_extended(it, width)));
    })
}

/// Without `SEQ_`, a sum or a product may be taken in any order.
fn float_reduction(name: &str, flags: InstFlags) -> Option<Semantics> {
    let (name, order) = match name {
        "FADD" | "FMUL" => (name, InstFlags::REASSOCIATE),
        "FMIN" => ("FMINNUM", InstFlags::empty()),
        "FMAX" => ("FMAXNUM", InstFlags::empty()),
        _ => (name.trim_start_matches("SEQ_"), InstFlags::empty()),
    };
    let operation = operation(name, Leeway(flags | order))?;
    with_float(0, move |cpu, lane| {
        let lanes = cpu.operands().inputs.iter().flat_map(|&at| cpu.lanes(at));
        let result = lanes.reduce(|a, b| operation(lane, &[a, b]));
        cpu.set_lanes(0, result);
    })
}
