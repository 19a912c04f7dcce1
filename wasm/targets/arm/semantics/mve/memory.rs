//! MVE's loads and stores: contiguous, gathering and scattering, and interleaving.

use crate::arm::semantics::mve::Predicated;
use passlens_exec::Bits;
use passlens_exec::lanes::Lane;
use passlens_exec::machine::registers::Look;
use passlens_exec::machine::{Cpu, Semantics, does};

#[derive(Clone, Copy)]
enum Addressing {
    /// A base and an immediate.
    Contiguous { is_post: bool },
    /// A base and a vector of offsets, which are multiplied by this.
    Offsets(u32),
    /// A vector of bases and an immediate.
    Bases,
}

/// `LDRHS32_post` loads halves, and extends them with their sign to 32 bits.
pub fn decode(name: &str) -> Option<Semantics> {
    let (head, form) = name.split_once('_').unwrap_or((name, ""));
    let (family, data) = head.split_at_checked(2)?;
    let is_load = family == "LD";
    (is_load || family == "ST").then_some(())?;
    let Some(data) = data.strip_prefix('R') else { return interleaved(is_load, data, form) };
    let size = 1 << ['B', 'H', 'W', 'D'].iter().position(|&letter| data.starts_with(letter))?;
    let lane = Lane::parse(&data[1..])?;
    let addressing = match form {
        "rq" => Addressing::Offsets(size),
        "rq_u" => Addressing::Offsets(1),
        "qi" | "qi_pre" => Addressing::Bases,
        _ => Addressing::Contiguous { is_post: form == "post" },
    };
    does(move |cpu| {
        let first = usize::from(!is_load);
        let (value, base, offset) = (cpu.input(0), cpu.input(first), cpu.input(first + 1));
        let count = 128 / lane.bits;
        let address = |index: u32| match addressing {
            Addressing::Contiguous { is_post } => {
                (if is_post { base } else { base + offset }) + (index * size).into()
            }
            Addressing::Offsets(scale) => base + offset.lane(index, lane.bits) * scale.into(),
            Addressing::Bases => (base.lane(index, lane.bits) + offset).low(32),
        };
        let mut loaded = Bits::ZERO;
        // The two words of a 64-bit lane are predicated apart.
        let (part, parts) = (Lane::signed(lane.bits.min(32)), lane.bits.div_ceil(32));
        for index in 0..count * parts {
            let is_active = cpu.is_active(index, part);
            if !cpu.world.decide(is_active) {
                continue;
            }
            let (at, size) = (address(index / parts) + (index % parts * 4).into(), size / parts);
            if is_load {
                let element = cpu.load(at, size).extended(size * 8, lane.is_signed());
                loaded = loaded.with_field(index * part.bits, part.bits, element);
            } else {
                cpu.store(at, size, value.lane(index, part.bits));
            }
        }
        if cpu.output_count() > usize::from(is_load) {
            let bases = || {
                (0..count)
                    .fold(base, |all, index| all.with_field(index * lane.bits, 32, address(index)))
            };
            cpu.output(
                0,
                if matches!(addressing, Addressing::Bases) { bases() } else { base + offset },
            );
        }
        if is_load {
            cpu.show_predicated(Lane::signed(lane.bits));
            cpu.output(cpu.output_count().wrapping_sub(1), loaded);
        }
    })
}

/// Each stage of a `vld2` or a `vld4` moves four of the words. No predicate applies.
fn interleaved(is_load: bool, kind: &str, form: &str) -> Option<Semantics> {
    let (members, words): (u32, [u32; 4]) = match kind {
        "20" => (2, [0, 1, 6, 7]),
        "21" => (2, [2, 3, 4, 5]),
        "40" => (4, [0, 1, 10, 11]),
        "41" => (4, [2, 3, 12, 13]),
        "42" => (4, [4, 5, 14, 15]),
        "43" => (4, [6, 7, 8, 9]),
        _ => return None,
    };
    let lane = Lane::parse(form.trim_end_matches("_wb"))?;
    let size = lane.bits / 8;
    does(move |cpu: &mut Cpu| {
        let base = cpu.input(1);
        cpu.copy_ties();
        cpu.look = Some(Look { lane, active: None });
        for byte in words.iter().flat_map(|word| (word * 4..word * 4 + 4).step_by(size as usize)) {
            let (element, at) = (byte / size, base + byte.into());
            let (register, offset) = (element % members * 128, element / members * lane.bits);
            if is_load {
                let vector = cpu.get_part(0, register, 128).with_field(
                    offset,
                    lane.bits,
                    cpu.load(at, size),
                );
                cpu.set_part(0, register, 128, vector);
            } else {
                cpu.store(at, size, cpu.get_part(cpu.input_at(0), register, 128) >> offset);
            }
        }
        cpu.look = None;
        cpu.output(is_load.into(), base + (members * 16).into());
    })
}
