//! Loads and stores of one register or a pair. With one thread, no ordering has any effect.

use passlens_exec::Bits;
use passlens_exec::machine::{Cpu, Semantics, does};
use passlens_mir::{Inst, Operand};

use super::{Name, bits_at, yields};

/// A longer name comes before one that it starts with. Those that end in `P` move a pair.
const FAMILIES: &str = "LDAPUR LDAPR LDAXR LDAXP LDAR LDLAR LDIAPP LDXR LDXP LDUR LDTR LDNP LDP LDR \
    STLUR STLLR STLXR STLXP STLR STILP STXR STXP STUR STTR STNP STP STR";

/// Marks the page of a thread-local variable's entry in the offset table. A load from there has the
/// same flags as one from the variable.
pub const IN_TABLE: Bits = Bits::of(1 << 62);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// An immediate that counts units of this many bytes, if there is one.
    Offset(u32),
    Register {
        bits: u32,
    },
    Before(u32),
    After(u32),
}

#[derive(Clone, Copy)]
struct Access {
    is_load: bool,
    count: usize,
    size: u32,
    is_signed: bool,
    mode: Mode,
}

pub fn decode(Name { stem, form }: Name, inst: &Inst) -> Option<Semantics> {
    let family = FAMILIES.split(' ').find(|family| stem.starts_with(family))?;
    let count = if family.ends_with('P') { 2 } else { 1 };
    let (letters, is_load) = (&stem[family.len()..], family.starts_with("LD"));
    let first =
        if is_load { inst.opcode.def_count().checked_sub(count)? } else { inst.opcode.def_count() };
    let size = match letters {
        "B" | "BB" | "SBW" | "SBX" => 1,
        "H" | "HH" | "SHW" | "SHX" => 2,
        "SW" => 4,
        "" | "W" | "X" | "S" | "D" | "Q" => bits_at(inst, first) / 8,
        _ => return None,
    };
    let unit = if count == 2 || form == "ui" { size } else { 1 };
    let mode = match form {
        "roW" => Mode::Register { bits: 32 },
        "roX" => Mode::Register { bits: 64 },
        "pre" => Mode::Before(unit),
        "post" => Mode::After(unit),
        "" | "l" | "i" | "ui" | "bi" | "hi" | "si" | "di" | "qi" => Mode::Offset(unit),
        _ => return None,
    };
    // The offset table is not in memory: its entry is where the address that it holds would be.
    if is_load && is_flagged(inst, "aarch64-got") {
        return yields(entry);
    }
    let has_symbol = inst.operands.iter().skip(first + count).any(|it| it.address().is_some());
    let mode = if has_symbol && form == "ui" { Mode::Offset(1) } else { mode };
    let access = Access {
        is_load,
        count,
        size,
        is_signed: letters.len() > 1 && letters.starts_with('S'),
        mode,
    };
    let is_thread_local = is_load && is_flagged(inst, "aarch64-tls");
    does(move |cpu| match is_thread_local && (cpu.input(0) & IN_TABLE).value != 0 {
        true => cpu.output(0, entry(cpu)),
        false => access.execute(cpu),
    })
}

pub fn is_flagged(inst: &Inst, flag: &str) -> bool {
    inst.operands.iter().filter_map(Operand::address).any(|it| it.flags.iter().any(|it| it == flag))
}

fn entry(cpu: &Cpu) -> Bits {
    (0..cpu.input_count()).fold(Bits::ZERO, |sum, at| sum + cpu.input(at)) & !IN_TABLE
}

impl Access {
    /// The outputs are the new base or a status, then what is loaded. The inputs are what is
    /// stored, the base, and the offset.
    fn execute(self, cpu: &mut Cpu) {
        let first = if self.is_load { 0 } else { self.count };
        let base = cpu.input(first);
        let offset = |unit: u32, implied: i64| match cpu.input_count() > first + 1 {
            true => cpu.input(first + 1) * unit.into(),
            false => Bits::from(implied * i64::from(self.size) * self.count as i64),
        };
        let (at, updated) = match self.mode {
            Mode::Offset(unit) => (base + offset(unit, 0), None),
            Mode::Register { bits } => {
                let index = cpu.input(first + 1).extended(bits, cpu.number(first + 2) != 0);
                (base + (index << (cpu.number(first + 3).min(1) * self.size.ilog2())), None)
            }
            Mode::Before(unit) => (base + offset(unit, -1), Some(base + offset(unit, -1))),
            Mode::After(unit) => (base, Some(base + offset(unit, 1))),
        };
        for index in 0..self.count {
            let at = at + (index as u32 * self.size).into();
            if self.is_load {
                let loaded = cpu.load(at, self.size).extended(self.size * 8, self.is_signed);
                cpu.output(usize::from(updated.is_some()) + index, loaded);
            } else {
                cpu.store(at, self.size, cpu.input(index));
            }
        }
        match updated {
            Some(updated) => cpu.output(0, updated),
            // An exclusive store succeeds.
            None if !self.is_load => cpu.output(0, Bits::ZERO),
            None => {}
        }
    }
}
