//! NEON's bitwise operations, and those that move lanes about.

use crate::arm::semantics::neon::Doubles;
use passlens_exec::Bits;
use passlens_exec::lanes::immediates;
use passlens_exec::lanes::{Lane, bitwise, interleaving, reverse_within};
use passlens_exec::machine::{Cpu, Semantics, does};

fn yields(of: impl Fn(&Cpu) -> Bits + 'static) -> Option<Semantics> {
    does(move |cpu| cpu.output(0, of(cpu)))
}

/// Pseudos have no mnemonic, and the mnemonic `vmov` says too little.
pub fn by_name(name: &str) -> Option<Semantics> {
    let (stem, rest) = name.split_at_checked(4)?;
    let lane = || Lane::parse(rest.strip_prefix("LN")?);
    match stem {
        "VBSP" | "VBSL" => yields(|cpu| cpu.input(2).blend(cpu.input(0), cpu.input(1))),
        "VBIT" => yields(|cpu| cpu.input(0).blend(cpu.input(2), cpu.input(1))),
        "VBIF" => yields(|cpu| cpu.input(0).blend(!cpu.input(2), cpu.input(1))),
        "VTBL" | "VTBX" => table(rest.get(..1)?.parse().ok()?, stem == "VTBX"),
        "VGET" => {
            let lane = lane()?;
            yields(move |cpu| {
                cpu.input(0).lane(cpu.number(1), lane.bits).extended(lane.bits, lane.is_signed())
            })
        }
        "VSET" => {
            let bits = lane()?.bits;
            yields(move |cpu| {
                cpu.input(0).with_field(cpu.number(2).saturating_mul(bits), bits, cpu.input(1))
            })
        }
        "VMOV" if rest.ends_with("f32") => {
            yields(|cpu| immediates::float(cpu.number(0), 32).splat(32))
        }
        "VMOV" if rest.starts_with('v') => yields(|cpu| immediates::vector(cpu.number(0))),
        "VMVN" if rest.starts_with('v') => yields(|cpu| !immediates::vector(cpu.number(0))),
        "VMVN" => yields(|cpu| !cpu.input(0)),
        "VSWP" => does(|cpu| {
            let [a, b] = cpu.inputs();
            cpu.output(0, b);
            cpu.output(1, a);
        }),
        _ => {
            let combine = bitwise(&stem[1..].to_lowercase())?;
            if rest.starts_with('i') {
                return yields(move |cpu| combine(cpu.input(1), immediates::vector(cpu.number(0))));
            }
            does(move |cpu| {
                cpu.look = cpu.file.look(cpu.slots(cpu.input_at(0)));
                cpu.output(0, combine(cpu.input(0), cpu.input(1)));
            })
        }
    }
}

pub fn by_mnemonic(stem: &str, lane: Option<Lane>) -> Option<Semantics> {
    let (lane, bits) = (lane?, lane?.bits);
    let shown = |of: Box<dyn Fn(&Cpu) -> Bits>| {
        does(move |cpu| {
            cpu.show_as(lane);
            cpu.output(0, of(cpu));
        })
    };
    match stem {
        "dup" => shown(Box::new(move |cpu| {
            let index = if cpu.input_count() > 1 { cpu.number(1) } else { 0 };
            cpu.input(0).lane(index, bits).splat(bits)
        })),
        "rev16" | "rev32" | "rev64" => {
            let group = stem[3..].parse().ok()?;
            shown(Box::new(move |cpu| reverse_within(cpu.input(0), bits, group)))
        }
        "ext" => shown(Box::new(move |cpu| {
            let skipped = cpu.number(2).saturating_mul(bits).min(cpu.width(0));
            cpu.input(0) >> skipped | cpu.input(1) << (cpu.width(0) - skipped)
        })),
        _ => shuffle_both(lane, interleaving(stem)?),
    }
}

/// `source` counts through the lanes of both inputs, for each lane of both outputs.
fn shuffle_both(lane: Lane, source: fn(u32, u32) -> u32) -> Option<Semantics> {
    does(move |cpu| {
        let (inputs, count) = (cpu.inputs::<2>(), (cpu.width(0).min(128) / lane.bits).max(1));
        let pick = |index| {
            let from = source(index, count);
            inputs[(from / count).min(1) as usize].lane(from % count, lane.bits)
        };
        cpu.show_as(lane);
        cpu.output(0, Bits::join(lane.bits, (0..count).map(pick)));
        cpu.output(1, Bits::join(lane.bits, (count..2 * count).map(pick)));
    })
}

/// An index past the table gives zero, or keeps the old byte.
fn table(registers: u32, keeps: bool) -> Option<Semantics> {
    does(move |cpu| {
        let (table, indexes) = (cpu.input_at(keeps.into()), cpu.last_input());
        let byte = |lane| {
            let index = indexes.lane(lane, 8);
            let at = index.value as u32;
            let missing = if keeps { cpu.input(0).lane(lane, 8) } else { Bits::ZERO };
            if at < registers * 8 { cpu.double((table, at / 8)).lane(at % 8, 8) } else { missing }
                .tainted_by([index])
        };
        let bytes = Bits::join(8, (0..8).map(byte));
        cpu.show_as(Lane::unsigned(8));
        cpu.output(0, bytes);
    })
}
