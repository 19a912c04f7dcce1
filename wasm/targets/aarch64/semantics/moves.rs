//! Constants and addresses, and moves between registers and lanes.

use passlens_exec::Bits;
use passlens_exec::lanes::{Lane, immediates};
use passlens_exec::machine::registers::Look;
use passlens_exec::machine::{Cpu, Semantics, does};

use passlens_mir::Inst;

use super::memory::{IN_TABLE, is_flagged};
use super::vectors::arrangements;
use super::{Name, yields};

/// The `op` and `cmode` of the immediate in which each bit stands for a byte.
const BYTE_MASK: u32 = 0x1e00;

pub fn decode(name @ Name { stem, form }: Name, inst: &Inst) -> Option<Semantics> {
    match (stem, form) {
        ("MOV", "i32imm" | "i64imm") | ("ADR", "") | ("LOAD", "got") => yields(|cpu| cpu.input(0)),
        ("ADRP", "") if is_flagged(inst, "aarch64-tls") => yields(|cpu| cpu.input(0) | IN_TABLE),
        ("ADRP", "") => yields(|cpu| cpu.input(0)),
        ("MOV", "addr" | "addrCP" | "addrEXT" | "addrJT" | "addrTLS") | ("ADD", "lowTLS") => {
            yields(|cpu| cpu.input(0) + cpu.input(1))
        }
        ("MOVID", _) | ("MOVI", "v2d_ns") => {
            yields(|cpu| immediates::vector(BYTE_MASK | cpu.number(0) & 255))
        }
        ("MOVI", "v8b_ns" | "v16b_ns") => shown(Lane::unsigned(8), |cpu| cpu.input(0).splat(8)),
        ("MOVI" | "MVNI", _) => {
            let (lane, inverts) = (immediate_lane(form), stem == "MVNI");
            shown(
                lane,
                move |cpu| if inverts { !immediate(cpu, 0, lane) } else { immediate(cpu, 0, lane) },
            )
        }
        ("ORR" | "BIC", "v4i16" | "v8i16" | "v2i32" | "v4i32") => {
            let (lane, sets) = (immediate_lane(form), Bits::from(stem == "ORR").sign_extended(1));
            shown(lane, move |cpu| cpu.input(0).blend(immediate(cpu, 1, lane), sets))
        }
        _ if stem.starts_with("FMOV") => float_move(&stem[4..], form),
        _ => lane_move(name),
    }
}

fn shown(lane: Lane, of: impl Fn(&Cpu) -> Bits + 'static) -> Option<Semantics> {
    does(move |cpu| {
        cpu.look = Some(Look { lane, active: None });
        cpu.output(0, of(cpu));
    })
}

fn immediate_lane(form: &str) -> Lane {
    Lane::signed(if form.ends_with("i16") { 16 } else { 32 })
}

/// A byte and its shift, which may bring in ones.
fn immediate(cpu: &Cpu, first: usize, lane: Lane) -> Bits {
    let (byte, shift) = (cpu.input(first).low(8), cpu.number(first + 1));
    if shift >> 6 == 0 { byte << shift } else { !(!byte << (shift & 63)) }.splat(lane.bits)
}

/// `letters` are the kinds of register, the source's first.
fn float_move(letters: &str, form: &str) -> Option<Semantics> {
    let lane = Lane::float(match letters {
        "" => arrangements(form).next()?.1,
        "H" | "H0" | "WH" | "XH" => 16,
        "S" | "S0" | "WS" => 32,
        _ => 64,
    });
    match (letters, form) {
        ("H0" | "S0" | "D0", _) => shown(lane, |_| Bits::ZERO),
        ("", _) | (_, "i") => {
            shown(lane, move |cpu| immediates::float(cpu.number(0), lane.bits).splat(lane.bits))
        }
        ("DXH", "ighr") => yields(|cpu| cpu.input(0) >> 64),
        ("XDH", "ighr") => yields(|cpu| cpu.get(0).with_field(64, 64, cpu.input(0))),
        ("HW" | "HX" | "SW" | "DX", "r") => yields(|cpu| cpu.input(0)),
        (_, "r") => shown(lane, |cpu| cpu.input(0)),
        _ => None,
    }
}

fn lane_move(Name { stem, form }: Name) -> Option<Semantics> {
    let size = form.split_once('i')?.1;
    let bits = size.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
    let lane = move |cpu: &Cpu, index: usize| {
        let at = if cpu.input_count() > index + 1 { cpu.number(index + 1) } else { 0 };
        cpu.input(index).lane(at, bits)
    };
    // Floats stay floats, if the lanes keep their size.
    let like = |source: usize, of: Box<dyn Fn(&Cpu) -> Bits>| {
        does(move |cpu| {
            let old =
                cpu.file.look(cpu.slots(cpu.input_at(source))).filter(|it| it.lane.bits == bits);
            cpu.look = old.or(Some(Look { lane: Lane::signed(bits), active: None }));
            cpu.output(0, of(cpu));
        })
    };
    match stem {
        "UMOV" => yields(move |cpu| lane(cpu, 0)),
        "SMOV" => yields(move |cpu| lane(cpu, 0).sign_extended(bits)),
        "DUP" => like(0, Box::new(move |cpu| lane(cpu, 0).splat(bits))),
        "INS" => like(
            2,
            Box::new(move |cpu| {
                cpu.input(0).with_field(cpu.number(1).saturating_mul(bits), bits, lane(cpu, 2))
            }),
        ),
        _ => None,
    }
}
