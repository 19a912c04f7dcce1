//! Loads and stores of core registers, and of lists of any registers.

use crate::arm::reg::{CPSR, PC, SP};

use super::alu::shift_by_immediate;
use super::{Name, Set};
use passlens_exec::Bits;
use passlens_exec::machine::flags::CARRY;
use passlens_exec::machine::{Cpu, Semantics, does};

/// How the inputs after the base give the offset.
#[derive(Clone, Copy)]
enum Offset {
    /// A register, or an immediate that counts units of this size.
    Plain(u32),
    /// Thumb2's register, shifted left.
    Shifted,
    /// ARM's register or `$noreg`, then an immediate: 12 bits, a sign and a kind of shift.
    Mode2,
    /// The same with 8 bits and a sign.
    Mode3,
}

impl Offset {
    fn of(self, cpu: &Cpu, first: usize) -> Bits {
        let (index, code) = (cpu.input(first), cpu.number(first + 1));
        let signed = |offset: Bits, sign: u32| {
            if code >> sign & 1 != 0 { Bits::ZERO - offset } else { offset }
        };
        match (self, cpu.is_reg_input(first)) {
            _ if cpu.input_count() <= first => Bits::ZERO,
            // The smallest number stands for minus zero.
            (_, false) if index.value as i32 == i32::MIN => Bits::ZERO,
            (Self::Plain(size), false) => index * size.into(),
            _ if cpu.input_count() == first + 1 => index,
            (Self::Plain(_), true) | (Self::Shifted, _) => index << code,
            (Self::Mode2, true) => {
                let carry = cpu.reg(CPSR).bit(CARRY);
                signed(shift_by_immediate(code >> 13 & 7, index, code & 0xfff, carry).0, 12)
            }
            (Self::Mode2, false) => signed((code & 0xfff).into(), 12),
            (Self::Mode3, true) => signed(index, 8),
            (Self::Mode3, false) => signed((code & 0xff).into(), 8),
        }
    }
}

pub fn decode(name: Name) -> Option<Semantics> {
    match name.stem {
        "PUSH" => list(false, "DB", Base::Stack),
        "POP" => list(true, "IA", Base::Stack),
        stem if stem.starts_with("LDM") || stem.starts_with("STM") => {
            list(stem.starts_with('L'), &stem[3..], Base::Operand)
        }
        _ => single(name),
    }
}

fn single(Name { set, stem, form }: Name) -> Option<Semantics> {
    let (is_relative, stem) =
        stem.strip_prefix("PIC").map_or((form.ends_with("_pic"), stem), |it| (true, it));
    let (family, data) = stem.split_at_checked(3)?;
    let is_load = matches!(family, "LDR" | "LDA");
    (is_load || matches!(family, "STR" | "STL")).then_some(())?;
    let (size, count) = match data {
        "" => (4, 1),
        "H" | "SH" => (2, 1),
        "B" | "SB" => (1, 1),
        "D" => (4, 2),
        _ => return None,
    };
    let offset = match set {
        _ if is_relative => Offset::Plain(0),
        Set::Thumb1 => Offset::Plain(size),
        Set::Thumb2 => Offset::Shifted,
        Set::Arm if matches!(data, "" | "B") => Offset::Mode2,
        Set::Arm => Offset::Mode3,
    };
    let (is_signed, is_post) = (data.starts_with('S'), form.starts_with("_POST"));
    let (values, first) = if is_load { (count, 0) } else { (0, count) };
    (form != "_postidx").then_some(())?;
    does(move |cpu| {
        let base = cpu.input(first);
        let moved = base + offset.of(cpu, first + 1);
        for index in 0..count {
            let at = if is_post { base } else { moved } + (index as u32 * 4).into();
            if is_load {
                let loaded = cpu.load(at, size).extended(size * 8, is_signed);
                cpu.output(index, loaded);
            } else {
                cpu.store(at, size, cpu.input(index));
            }
        }
        cpu.output(values, moved);
        if is_load && cpu.inst().reg_at(0) == PC {
            cpu.leave();
        }
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Stack,
    /// The first input. An output before it takes its new value.
    Operand,
}

/// `mode` is `IA`, `IB`, `DA` or `DB`. The list follows the predicate.
pub fn list(is_load: bool, mode: &str, base: Base) -> Option<Semantics> {
    let &[direction @ (b'I' | b'D'), moment @ (b'A' | b'B')] = mode.as_bytes() else { return None };
    does(move |cpu| {
        let inst = cpu.inst();
        let start = inst.opcode.operands().len().saturating_sub(1);
        let mut positions: Vec<_> = (start..inst.explicit_operands().len()).collect();
        positions.sort_by_key(|&at| inst.reg_at(at).phys().map(|reg| reg.encoding()));
        let size = Bits::from(positions.iter().map(|&at| cpu.width(at) / 8).sum::<u32>());
        let old = if base == Base::Stack { cpu.reg(SP) } else { cpu.input(0) };
        let (lowest, new) =
            if direction == b'I' { (old, old + size) } else { (old - size, old - size) };
        let skips = (direction == b'I') == (moment == b'B');
        match base {
            Base::Stack => cpu.set_reg(SP, new),
            Base::Operand if cpu.output_at(0) == 0 => cpu.output(0, new),
            Base::Operand => {}
        }
        transfer(cpu, is_load, &positions, lowest + (u32::from(skips) * 4).into());
        if is_load && positions.iter().any(|&at| inst.reg_at(at) == PC) {
            cpu.leave();
        }
    })
}

/// Whole registers of any size, one after the other. A D register is one element.
pub fn transfer(cpu: &mut Cpu, is_load: bool, positions: &[usize], mut at: Bits) {
    for &position in positions {
        let width = cpu.width(position).clamp(32, 64);
        for offset in (0..cpu.width(position)).step_by(width as usize) {
            if is_load {
                let element = cpu.load(at, width / 8);
                cpu.set_part(position, offset, width, element);
            } else {
                cpu.store(at, width / 8, cpu.get_part(position, offset, width));
            }
            at = at + (width / 8).into();
        }
    }
}
