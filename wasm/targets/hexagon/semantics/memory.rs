//! Loads, stores, and operations on memory.

use super::{combiner, is_enabled};
use passlens_exec::Bits;
use passlens_exec::machine::{Cpu, Semantics, does};

#[derive(Clone, Copy)]
enum Mode {
    /// A base and an offset.
    Offset,
    /// The base alone, which the offset then moves.
    PostIncrement,
    /// A base, an index, and the index's shift.
    Indexed,
    /// An index, its shift, and an address.
    Scaled,
    Absolute,
    /// An address, which also goes to a register.
    AbsoluteSet,
}

impl Mode {
    fn named(suffix: &str) -> Option<Self> {
        Some(match suffix {
            "_io" => Self::Offset,
            "_pi" => Self::PostIncrement,
            "_rr" => Self::Indexed,
            "_ur" => Self::Scaled,
            "gp" | "abs" | "_abs" => Self::Absolute,
            "_ap" => Self::AbsoluteSet,
            _ => return None,
        })
    }

    /// From the inputs that start at `first`. A changed register is the last output.
    fn address(self, cpu: &mut Cpu, first: usize) -> Bits {
        let [a, b, c] = [0, 1, 2].map(|index| cpu.input(first + index));
        let updated = cpu.output_count().wrapping_sub(1);
        match self {
            Self::Offset => return a + b,
            Self::Indexed => return a + (b << c.value as u32),
            Self::Scaled => return (a << b.value as u32) + c,
            Self::PostIncrement => cpu.output(updated, a + b),
            Self::AbsoluteSet => cpu.output(updated, a),
            Self::Absolute => {}
        }
        a
    }
}

pub fn decode(stem: &str, sense: Option<bool>) -> Option<Semantics> {
    if let Some((operation, rest)) = stem.split_once("_memop") {
        return modify(operation, size_of(*rest.strip_suffix("_io")?.as_bytes().first()?)?);
    }
    let stem = stem.strip_prefix('p').unwrap_or(stem);
    let (kind, rest) = ["loadru", "loadr", "storeir", "storer"]
        .into_iter()
        .find_map(|kind| Some((kind, stem.strip_prefix(kind)?)))?;
    let (letter, rest) = (*rest.as_bytes().first()?, rest.get(1..)?);
    let suffix = if sense.is_some() { rest.get(1..)?.trim_start_matches("new") } else { rest };
    let (mode, size) = (Mode::named(suffix)?, size_of(letter)?);
    does(move |cpu| {
        if sense.is_some_and(|sense| !is_enabled(cpu, sense)) {
            return cpu.copy_ties();
        }
        let stored = cpu.last_input() >> if letter == b'f' { 16 } else { 0 };
        let at = mode.address(cpu, sense.is_some().into());
        if kind.starts_with("load") {
            let loaded = cpu.load(at, size);
            cpu.output(0, loaded.extended(size * 8, kind == "loadr"));
        } else {
            cpu.store(at, size, stored);
        }
    })
}

/// `f` is the high half of a register.
fn size_of(letter: u8) -> Option<u32> {
    Some(match letter {
        b'b' => 1,
        b'h' | b'f' => 2,
        b'i' | b'w' => 4,
        b'd' => 8,
        _ => return None,
    })
}

fn modify(operation: &str, size: u32) -> Option<Semantics> {
    let combine: fn(Bits, Bits) -> Bits = match operation {
        "iand" => |old, bit| old & !(Bits::of(1) << bit.value as u32),
        "ior" => |old, bit| old | Bits::of(1) << bit.value as u32,
        _ => combiner(operation.trim_start_matches('i'))?,
    };
    does(move |cpu| {
        let [base, offset, operand] = cpu.inputs();
        let old = cpu.load(base + offset, size);
        cpu.store(base + offset, size, combine(old, operand));
    })
}
