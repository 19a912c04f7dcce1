//! Instructions that read and write memory in one go: atomic operations, and those on blocks.

use passlens_exec::Bits;
use passlens_exec::lanes::Lane;
use passlens_exec::machine::{Cpu, Semantics, does};

use super::Name;
use super::structures::set_member;

pub fn decode(Name { stem, form }: Name) -> Option<Semantics> {
    match (stem, form) {
        ("CMP", _) => {
            exchange_pseudo(form.strip_prefix("_SWAP_")?.split('_').next()?.parse().ok()?)
        }
        ("MOPSM", "emoryCopyPseudo" | "emoryMovePseudo") => does(|cpu| {
            cpu.copy_block(cpu.input(0), cpu.input(1), cpu.input(2));
            (0..3).for_each(|index| cpu.output(index, Bits::UNDEFINED));
        }),
        ("MOPSM", "emorySetPseudo") => does(|cpu| {
            cpu.fill_block(cpu.input(0), cpu.input(2), cpu.input(1));
            (0..2).for_each(|index| cpu.output(index, Bits::UNDEFINED));
        }),
        (_, "") => {
            let (rest, size) = stem.split_at_checked(stem.len().checked_sub(1)?)?;
            let bits = 8 << ["B", "H", "W", "X"].iter().position(|&it| it == size)?;
            let rest = rest.strip_suffix('L').unwrap_or(rest);
            modify(rest.strip_suffix('A').unwrap_or(rest), bits)
        }
        _ => None,
    }
}

/// Gives what was there, in as many parts as are expected.
fn exchange(cpu: &mut Cpu, at: Bits, bits: u32, expected: &[Bits], new: &[Bits]) -> Vec<Bits> {
    let places: Vec<_> =
        (0..new.len() as u32).map(|index| at + (index * bits / 8).into()).collect();
    let old: Vec<_> = places.iter().map(|&at| cpu.load(at, bits / 8)).collect();
    let is_expected = Bits::join(bits, old.iter().zip(expected).map(|(&a, &b)| a ^ b)).is_zero();
    for ((&at, &old), &new) in places.iter().zip(&old).zip(new) {
        cpu.store(at, bits / 8, is_expected.choose(new, old));
    }
    old
}

/// The last output is a scratch register.
fn exchange_pseudo(bits: u32) -> Option<Semantics> {
    let count = bits.div_ceil(64) as usize;
    does(move |cpu| {
        let [at, values @ ..] = cpu.inputs::<5>();
        let old = exchange(cpu, at, bits.min(64), &values[..count], &values[count..2 * count]);
        old.into_iter().chain([Bits::UNDEFINED]).zip(0..).for_each(|(it, at)| cpu.output(at, it));
    })
}

fn modify(stem: &str, bits: u32) -> Option<Semantics> {
    let lane = Lane::integer(bits, stem.starts_with("LDS"));
    let new: Box<dyn Fn(Bits, Bits) -> Bits> = match stem {
        "CAS" => {
            return does(move |cpu| {
                let [expected, new, at] = cpu.inputs();
                let old = exchange(cpu, at, bits, &[expected], &[new]);
                cpu.output(0, old[0]);
            });
        }
        "CASP" => {
            return does(move |cpu| {
                let [expected, new] = cpu.inputs().map(|pair| [pair, pair >> bits]);
                let old = exchange(cpu, cpu.input(2), bits, &expected, &new);
                old.into_iter()
                    .zip(0..)
                    .for_each(|(it, index)| set_member(cpu, 0, index, bits, it));
            });
        }
        "SWP" => Box::new(|_, value| value),
        "LDADD" => Box::new(|old, value| old + value),
        "LDCLR" => Box::new(|old, value| old & !value),
        "LDEOR" => Box::new(|old, value| old ^ value),
        "LDSET" => Box::new(|old, value| old | value),
        "LDSMIN" | "LDSMAX" | "LDUMIN" | "LDUMAX" => {
            let operation = lane.operation(&stem[3..].to_lowercase())?;
            Box::new(move |old, value| lane.apply(operation, &[(old, lane), (value, lane)]))
        }
        _ => return None,
    };
    does(move |cpu| {
        let [value, at] = cpu.inputs();
        let old = cpu.load(at, bits / 8);
        cpu.store(at, bits / 8, new(old, value));
        cpu.output(0, old);
    })
}
