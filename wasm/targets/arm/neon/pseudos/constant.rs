//! 32-bit constants and addresses, built from the pieces that an instruction can hold.

use crate::arm::{op, reg};
use passlens_base::trace::Reason;
use passlens_mir::{Inst, Operand, RegFlags};

use super::rules;
use crate::arm::neon::expansion::{ALWAYS, ArmOperands, Expansion, Outcome, def_like, implicit};

/// A stretch of bits: where it starts, its mask, and the flag that asks the linker for it.
pub struct Piece(u32, u32, &'static str);

pub const LOW_HALF: Piece = Piece(0, 0xffff, "arm-lo16");
pub const HIGH_HALF: Piece = Piece(16, 0xffff, "arm-hi16");
const BYTES: [Piece; 4] = [
    Piece(24, 0xff, "arm-hi-8-15"),
    Piece(16, 0xff, "arm-hi-0-7"),
    Piece(8, 0xff, "arm-lo-8-15"),
    Piece(0, 0xff, "arm-lo-0-7"),
];

pub fn piece(x: &Expansion, value: &Operand, Piece(shift, mask, flag): Piece) -> Outcome<Operand> {
    if let Some(number) = value.imm() {
        return Ok(Operand::Imm((number as u32 >> shift & mask).into()));
    }
    let address = value.address().ok_or_else(|| x.refusal("needs a number or an address"))?;
    let mut address = address.clone();
    address.flags.insert(0, flag.to_owned());
    Ok(address.into())
}

pub fn word(x: &mut Expansion) -> Outcome {
    let opcode = x.pseudo.opcode;
    let is_conditional = matches!(opcode, op::MOVCCi32imm | op::t2MOVCCi32imm);
    let (result, flags) = x.reg(0)?;
    let value = x.operand(1 + usize::from(is_conditional))?;
    let is_thumb = matches!(opcode, op::t2MOVi32imm | op::t2MOVCCi32imm);
    let has_halves = is_thumb || x.subtarget.has("v6t2");
    let [first, second] = if has_halves {
        let opcodes =
            if is_thumb { [op::t2MOVi16, op::t2MOVTi16] } else { [op::MOVi16, op::MOVTi16] };
        [(opcodes[0], piece(x, &value, LOW_HALF)?), (opcodes[1], piece(x, &value, HIGH_HALF)?)]
    } else {
        two_rotated_bytes(x.imm(1 + usize::from(is_conditional))? as u32)
    };
    let is_single = has_halves && second.1 == Operand::Imm(0);
    let names = (first.0.name(), second.0.name());

    let predicate = match is_conditional {
        true => vec![x.operand(3)?, Operand::register(x.pseudo.reg_at(4), RegFlags::empty())],
        false => vec![Operand::Imm(ALWAYS), Operand::NO_REG],
    };
    let finish = |x: &Expansion, inst: Inst, old: Option<_>| {
        let inst = inst.operands(&predicate).with_flags(x.pseudo.flags);
        let inst = if has_halves { inst } else { inst.keeping_flags() };
        x.with_memory(x.with_implicit(inst.operands(old.map(implicit))))
    };
    let first_def = if is_single { def_like(flags) } else { RegFlags::DEF };
    let old = is_conditional.then(|| x.reg(1)).transpose()?;
    x.emit(finish(x, x.start(first.0).reg_with(result, first_def).operand(first.1), old));
    if !is_single {
        let inst = x.start(second.0).reg_with(result, def_like(flags)).reg(result);
        x.emit(finish(x, inst.operand(second.1), None));
    }
    if x.subtarget.is_windows() && value.address().is_some() {
        // Windows has one relocation for both halves, so nothing may come between them.
        x.bundle_from(x.made[0]);
    }

    let message = match (is_single, has_halves) {
        (true, _) => format!("The high half is zero, so one `{}` sets the value.", names.0),
        (_, true) => format!("`{}` sets the low half, and `{}` the high half.", names.0, names.1),
        _ => format!(
            "With no `movw` before ARMv6T2, `{}` and `{}` build the value.",
            names.0, names.1
        ),
    };
    Ok(Reason::applied(&rules::CONSTANT, message))
}

/// Splits off the lowest byte that an even rotation reaches, preferring one that wraps around if
/// that covers everything.
fn split(value: u32) -> (u32, u32) {
    let window = |bits: u32| 0xffu32.rotate_left(bits.trailing_zeros() & !1);
    let wrapping = Some(window(value & !63)).filter(|mask| value & 63 != 0 && value & !mask == 0);
    let mask = match window(value) {
        _ if value <= 0xff => 0xff,
        lowest if value & !lowest == 0 => lowest,
        lowest => wrapping.unwrap_or(lowest),
    };
    (value & mask, value & !mask)
}

fn two_rotated_bytes(value: u32) -> [(passlens_isa::Opcode, Operand); 2] {
    let imm = |bits: u32| Operand::Imm(bits.into());
    let (first, second) = split(value);
    if second != 0 && split(second).1 == 0 {
        return [(op::MOVi, imm(first)), (op::ORRri, imm(second))];
    }
    let (first, second) = split(value.wrapping_neg());
    [(op::MVNi, imm(!first.wrapping_neg())), (op::SUBri, imm(second))]
}

/// For Thumb1 code that may not read its own section: a byte at a time, skipping zeros.
pub fn bytewise(x: &mut Expansion) -> Outcome {
    let (result, flags) = x.reg(0)?;
    let value = x.operand(1)?;
    let start = |x: &Expansion, opcode| {
        let inst = x.start(opcode).def(result).with_flags(x.pseudo.flags);
        inst.reg_with(reg::CPSR, RegFlags::DEF | RegFlags::DEAD)
    };
    let mut shift = 0;
    for (position, byte) in BYTES.into_iter().enumerate() {
        let byte = piece(x, &value, byte)?;
        let (is_zero, has_started) = (byte == Operand::Imm(0), !x.made.is_empty());
        if has_started {
            shift += 8;
            if !is_zero || position == 3 {
                x.emit(start(x, op::tLSLri).reg(result).imm(std::mem::take(&mut shift)).always());
            }
        }
        if !is_zero {
            let inst =
                if has_started { start(x, op::tADDi8).reg(result) } else { start(x, op::tMOVi8) };
            x.emit(inst.operand(byte).always());
        }
    }
    let &last =
        x.made.last().ok_or_else(|| x.refusal("builds zero, which LLVM does not expand"))?;
    x.function[last].operands[0] = Operand::register(result, def_like(flags));
    let message = "With neither `movw` nor a literal pool, the value is built a byte at a time.";
    Ok(Reason::applied(&rules::CONSTANT, message))
}
