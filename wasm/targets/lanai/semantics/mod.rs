//! What Lanai's instructions do.

mod processor;

use crate::lanai::reg::SR;

use passlens_exec::Bits;
use passlens_exec::machine::{Cpu, Semantics, does, flags};

const PRE_UPDATE: u32 = 0x40;
const POST_UPDATE: u32 = 0x80;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Alu {
    Add,
    AddCarry,
    Sub,
    SubBorrow,
    And,
    Or,
    Xor,
    /// Left, or right by a negative amount.
    Shift {
        is_signed: bool,
    },
}

impl Alu {
    fn named(stem: &str) -> Option<Self> {
        Some(match stem {
            "ADD" => Self::Add,
            "ADDC" => Self::AddCarry,
            "SUB" | "SFSUB" => Self::Sub,
            "SUBB" => Self::SubBorrow,
            "AND" => Self::And,
            "OR" => Self::Or,
            "XOR" => Self::Xor,
            "SL" | "SHL" | "SRL" => Self::Shift { is_signed: false },
            "SA" | "SRA" => Self::Shift { is_signed: true },
            _ => return None,
        })
    }

    /// As a load or a store encodes it.
    fn coded(code: u32) -> Self {
        let plain =
            [Self::Add, Self::AddCarry, Self::Sub, Self::SubBorrow, Self::And, Self::Or, Self::Xor];
        plain
            .get(code as usize & 7)
            .copied()
            .unwrap_or(Self::Shift { is_signed: code & 0x3f == 0x37 })
    }

    /// The result and its flags. Only sums define the carry and the overflow.
    fn apply(self, cpu: &mut Cpu, a: Bits, b: Bits) -> (Bits, Bits) {
        let carry = cpu.reg(SR).bit(flags::CARRY);
        let result = match self {
            Self::Add => return flags::add_with_carry(a, b, false.into()),
            Self::AddCarry => return flags::add_with_carry(a, b, carry),
            Self::Sub => return flags::add_with_carry(a, !b, true.into()),
            Self::SubBorrow => return flags::add_with_carry(a, !b, carry),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shift { is_signed } => {
                let (amount, wide) = (b.value as i32, a.extended(32, is_signed));
                let distance = amount.unsigned_abs().min(32);
                if amount < 0 { wide >> distance } else { wide << distance }.tainted_by([b])
            }
        };
        let unknown = cpu.world.garbage();
        (result.low(32), flags::of(result, unknown, unknown >> 1))
    }
}

fn holds(cpu: &Cpu, condition: Bits) -> Bits {
    const AS_ARM: [u32; 14] = [8, 9, 3, 2, 1, 0, 7, 6, 5, 4, 10, 11, 12, 13];
    match (condition.value as usize).checked_sub(2) {
        Some(code) => flags::holds(AS_ARM.get(code).copied().unwrap_or(flags::ALWAYS), cpu.reg(SR)),
        None => (condition.value == 0).into(),
    }
}

fn decode(name: &str) -> Option<Semantics> {
    let stem = name.split('_').next()?;
    if let Some(alu) = Alu::named(stem) {
        return arithmetic(alu, name);
    }
    match stem {
        "NOP" | "LOG0" | "LOG1" | "LOG2" | "LOG3" | "LOG4" => does(|_| {}),
        "MOVHI" => does(|cpu| cpu.output(0, cpu.input(0) << 16)),
        "SLI" | "ADJDYNALLOC" => does(|cpu| cpu.output(0, cpu.input(0))),
        "POPC" => count(u32::count_ones),
        "LEADZ" => count(u32::leading_zeros),
        "TRAILZ" => count(u32::trailing_zeros),
        "SCC" => does(|cpu| cpu.set(0, holds(cpu, cpu.get(1)))),
        "SELECT" => does(|cpu| cpu.set(0, holds(cpu, cpu.get(3)).choose(cpu.get(1), cpu.get(2)))),
        "BT" | "JR" => does(|cpu| cpu.jump(cpu.get(0))),
        "BRCC" => does(|cpu| cpu.jump_if(holds(cpu, cpu.get(1)), cpu.get(0))),
        "CALL" | "CALLR" => does(|cpu| cpu.call()),
        "RET" => does(|cpu| cpu.leave()),
        "LDADDR" => does(|cpu| {
            let value = cpu.load(cpu.get(1), 4);
            cpu.set(0, value);
        }),
        "STADDR" => does(|cpu| cpu.store(cpu.get(1), 4, cpu.get(0))),
        _ => access(stem),
    }
}

fn count(of: fn(u32) -> u32) -> Option<Semantics> {
    does(move |cpu| cpu.output(0, Bits::word(cpu.inputs(), |[a]| of(a))))
}

fn arithmetic(alu: Alu, name: &str) -> Option<Semantics> {
    let (sets_flags, has_condition) = (name.contains("_F_"), name.ends_with("_R"));
    // An immediate fills one half; `AND` keeps the other.
    let filler = Bits::from(if alu == Alu::And { 0xffffu32 } else { 0 });
    let half = ["_LO", "_HI"].iter().position(|half| name.ends_with(half));
    does(move |cpu| {
        if has_condition && !cpu.world.decide(holds(cpu, cpu.get(3))) {
            return cpu.copy_ties();
        }
        let [a, b] = cpu.inputs();
        let b = half.map_or(b, |half| filler.splat(16).with_field(half as u32 * 16, 16, b));
        let (result, flags) = alu.apply(cpu, a, b);
        cpu.output(0, result);
        if sets_flags {
            cpu.set_reg(SR, flags);
        }
    })
}

/// The operands are the value, the base, the offset, and how those two combine.
fn access(stem: &str) -> Option<Semantics> {
    let (is_load, size) = match stem.trim_end_matches(['s', 'z']) {
        "LDW" => (true, 4),
        "LDH" => (true, 2),
        "LDB" => (true, 1),
        "SW" => (false, 4),
        "STH" => (false, 2),
        "STB" => (false, 1),
        _ => return None,
    };
    let is_signed = stem.ends_with('s');
    does(move |cpu| {
        let (value, base, code) = (cpu.get(0), cpu.get(1), cpu.get(3).value as u32);
        let (moved, _) = Alu::coded(code).apply(cpu, base, cpu.get(2));
        let at = if code & POST_UPDATE != 0 { base } else { moved };
        if code & (PRE_UPDATE | POST_UPDATE) != 0 {
            cpu.set(1, moved);
        }
        if is_load {
            let loaded = cpu.load(at, size);
            cpu.set(0, loaded.extended(size * 8, is_signed));
        } else {
            cpu.store(at, size, value);
        }
    })
}
