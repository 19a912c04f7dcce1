//! Loads, stores, atomic operations and the stack. The memory operand gives the size of an access.

use passlens_mir::{Inst, LowLevelType};

use super::floats::{operation, with_float};
use super::integers::extreme;
use super::{JUNK, Piece, any_extended, on_lanes};
use crate::Bits;
use crate::machine::leeway::Leeway;
use crate::machine::{Cpu, Semantics, does};

pub fn decode(name: &str, inst: &Inst) -> Option<Semantics> {
    let (is_indexed, plain) = (name.starts_with("INDEXED_"), name.trim_start_matches("INDEXED_"));
    let extend: fn(Bits, u32) -> Bits = match plain {
        "SEXTLOAD" => Bits::sign_extended,
        "ZEXTLOAD" => Bits::low,
        _ => any_extended,
    };
    let stack_pointer = |cpu: &Cpu| cpu.program.roles.stack_pointer;
    match plain {
        "LOAD" | "SEXTLOAD" | "ZEXTLOAD" => {
            let ty = inst.memory.first()?.ty?;
            does(move |cpu| {
                let at = if is_indexed { step(cpu, 1) } else { cpu.get(1) };
                load(cpu, at, ty, extend);
            })
        }
        "STORE" => {
            let ty = inst.memory.first()?.ty?;
            does(move |cpu| {
                let at = if is_indexed { step(cpu, 0) } else { cpu.get(1) };
                store(cpu, at, ty, is_indexed.into());
            })
        }
        "MEMCPY" | "MEMCPY_INLINE" | "MEMMOVE" => {
            does(|cpu| cpu.copy_block(cpu.get(0), cpu.get(1), cpu.get(2)))
        }
        "MEMSET" => does(|cpu| cpu.fill_block(cpu.get(0), cpu.get(1), cpu.get(2))),
        "BZERO" => does(|cpu| cpu.fill_block(cpu.get(0), Bits::ZERO, cpu.get(1))),
        "STACKSAVE" => does(move |cpu| cpu.set(0, cpu.reg(stack_pointer(cpu)))),
        "STACKRESTORE" => does(move |cpu| cpu.set_reg(stack_pointer(cpu), cpu.get(0))),
        "DYN_STACKALLOC" => does(move |cpu| {
            let alignment = Bits::of(cpu.get(2).value.max(1));
            let top = (cpu.reg(stack_pointer(cpu)) - cpu.get(1)) & (Bits::ZERO - alignment);
            cpu.set_reg(stack_pointer(cpu), top);
            cpu.set(0, top);
        }),
        _ => atomic(name.strip_prefix("ATOMIC")?, inst),
    }
}

/// Updates the base of an indexed access, and returns its address.
fn step(cpu: &mut Cpu, updated: usize) -> Bits {
    let (base, next) =
        (cpu.get(2), cpu.get(2) + cpu.get(3).sign_extended(cpu.lane_bits(3).clamp(1, 128)));
    cpu.set(updated, next);
    if cpu.get(4).value != 0 { next } else { base }
}

/// The widths in which a value goes to memory or comes from it, lowest address first.
/// `None` for what is too odd: long vectors of bits, and long numbers in big-endian order.
fn units(cpu: &Cpu, ty: LowLevelType, value: usize) -> Option<Vec<u32>> {
    let lane = cpu.program.layout.lane_bits(ty);
    let total = lane.checked_mul(ty.lanes.unwrap_or(1)).filter(|&bits| bits <= cpu.bits(value))?;
    let is_big_endian = cpu.world.memory.is_big_endian;
    // The register's own lanes count, unless the access extends or truncates them.
    let lane = if total == cpu.bits(value) { cpu.lane_bits(value) } else { lane };
    match (lane, total) {
        (0, _) | (_, 0) => None,
        (..=128, _) if lane % 8 == 0 => Some(vec![lane; (total / lane) as usize]),
        (_, ..=128) if lane == total || !is_big_endian && total == cpu.bits(value) => {
            Some(vec![total])
        }
        _ if is_big_endian || total != cpu.bits(value) => None,
        _ => Some((0..total).step_by(128).map(|done| (total - done).min(128)).collect()),
    }
}

fn load(cpu: &mut Cpu, mut at: Bits, ty: LowLevelType, extend: fn(Bits, u32) -> Bits) {
    let Some(units) = units(cpu, ty, 0) else { return cpu.refuse_types() };
    let is_extending = units.iter().sum::<u32>() < cpu.bits(0);
    let room = (cpu.bits(0) / units.len() as u32).min(128);
    let mut pieces: Vec<Piece> = vec![];
    for width in units {
        let loaded = cpu.load(at, width.div_ceil(8));
        // Only a store of the same width says what the bits that round it up to bytes are.
        let loaded = if (loaded >> width).value == 0 { loaded } else { loaded.forgotten() };
        pieces.push((extend(loaded, width), if is_extending { room } else { width }));
        at = at + width.div_ceil(8).into();
    }
    cpu.set_pieces(0, pieces);
}

fn store(cpu: &mut Cpu, mut at: Bits, ty: LowLevelType, value: usize) {
    let Some(units) = units(cpu, ty, value) else { return cpu.refuse_types() };
    let is_truncating = units.iter().sum::<u32>() < cpu.bits(value);
    let (room, mut offset) = (cpu.bits(value) / units.len() as u32, 0);
    for width in units {
        let padding = Bits { value: 0, ..JUNK };
        cpu.store(
            at,
            width.div_ceil(8),
            padding.with_field(0, width, cpu.field(value, offset, width)),
        );
        offset += if is_truncating { room } else { width };
        at = at + width.div_ceil(8).into();
    }
}

/// With one thread, an atomic operation is a load and a store.
fn atomic(name: &str, inst: &Inst) -> Option<Semantics> {
    let width = u32::try_from(inst.memory.first()?.ty?.bits()).ok()?;
    matches!(width, 8 | 16 | 32 | 64 | 128).then_some(())?;
    let update = move |cpu: &mut Cpu, new: &dyn Fn([Bits; 3], u32) -> Bits| {
        // A pointer's size is not in the memory operand of a snapshot.
        let width = width.min(cpu.bits(0)).max(8);
        let [at, a, b] = cpu.inputs();
        let old = cpu.load(at, width / 8);
        cpu.store(at, width / 8, new([old, a.low(width), b], width));
        cpu.set(0, old);
        (old ^ a).low(width).is_zero()
    };
    let new: fn([Bits; 3], u32) -> Bits = match name.trim_start_matches("RMW") {
        "_XCHG" => |[_, a, _], _| a,
        "_ADD" => |[old, a, _], _| old + a,
        "_SUB" => |[old, a, _], _| old - a,
        "_AND" => |[old, a, _], _| old & a,
        "_NAND" => |[old, a, _], _| !(old & a),
        "_OR" => |[old, a, _], _| old | a,
        "_XOR" => |[old, a, _], _| old ^ a,
        "_MAX" => |[old, a, _], width| extreme([old, a], width, true, true),
        "_MIN" => |[old, a, _], width| extreme([old, a], width, true, false),
        "_UMAX" => |[old, a, _], width| extreme([old, a], width, false, true),
        "_UMIN" => |[old, a, _], width| extreme([old, a], width, false, false),
        "_CMPXCHG" | "_CMPXCHG_WITH_SUCCESS" => |[old, a, b], _| (old ^ a).is_zero().choose(b, old),
        float => {
            let name = float.strip_prefix('_')?;
            let suffix = if matches!(name, "FMIN" | "FMAX") { "NUM" } else { "" };
            let operation = operation(&format!("{name}{suffix}"), Leeway::default())?;
            return with_float(0, move |cpu, lane| match cpu.is_vector(0) {
                true => cpu.refuse_types(),
                false => _ = update(cpu, &|[old, a, _], _| operation(lane, &[old, a])),
            });
        }
    };
    on_lanes(move |cpu| {
        let was_equal = update(cpu, &new);
        cpu.output(1, was_equal);
    })
}
