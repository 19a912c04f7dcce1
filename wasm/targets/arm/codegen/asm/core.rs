//! The syntax of core instructions, and of VFP's loads and stores.

use crate::arm::op;
use passlens_mir::{Inst, Operand};

use super::names::{Names, line, shown};
use crate::arm::codegen::modes::condition;

const SHIFTS: [&str; 5] = ["", "asr", "lsl", "lsr", "ror"];

/// Operations, and whether Thumb has a narrow form of them that `.w` rules out.
const ARITHMETIC: &[(&str, bool)] = &[
    ("ADD", true),
    ("SUB", true),
    ("RSB", true),
    ("AND", true),
    ("ORR", true),
    ("EOR", true),
    ("BIC", true),
    ("MOVT", false),
    ("MOV", true),
    ("MVN", true),
    ("CMP", true),
    ("CMN", true),
    ("LSL", true),
    ("LSR", true),
    ("ASR", true),
    ("MUL", false),
    ("MLA", false),
    ("MLS", false),
    ("SDIV", false),
    ("UDIV", false),
    ("SXTB", true),
    ("SXTH", true),
    ("UXTH", true),
    ("CLZ", false),
    ("RBIT", false),
    ("REV", true),
];
const MEMORY: &[&str] = &["LDRSB", "LDRSH", "LDRB", "LDRH", "LDR", "STRB", "STRH", "STR"];

pub fn print(inst: &Inst, names: &Names) -> Option<String> {
    let operands = shown(inst);
    let all = |operands: &[&Operand]| {
        operands.iter().map(|operand| names.operand(operand)).collect::<Option<Vec<_>>>()
    };
    let list = || Some(vec![format!("{{{}}}", all(operands.get(1..)?)?.join(", "))]);
    let (mnemonic, operands) = match inst.opcode {
        op::B | op::Bcc | op::t2B | op::t2Bcc => ("b", all(&operands)?),
        op::BX_RET | op::tBX_RET => ("bx", vec!["lr".into()]),
        op::MOVPCLR => ("mov", vec!["pc, lr".into()]),
        op::TRAP if !names.subtarget.is_mach_o() => return Some(".inst\t0xe7ffdefe".into()),
        op::tTRAP if !names.subtarget.is_mach_o() => return Some(".inst.n\t0xdefe".into()),
        op::TRAP | op::tTRAP => ("trap", vec![]),
        op::FMSTAT => ("vmrs", vec!["APSR_nzcv, fpscr".into()]),
        op::tMOVr => ("mov", all(&operands)?),
        op::MOVi16 | op::t2MOVi16 => ("movw", all(&operands)?),
        op::t2ADDri12 => ("addw", all(&operands)?),
        op::STMDB_UPD | op::t2STMDB_UPD => ("push", list()?),
        op::LDMIA_UPD | op::t2LDMIA_UPD | op::LDMIA_RET | op::t2LDMIA_RET => ("pop", list()?),
        op::VSTMDDB_UPD => ("vpush", list()?),
        op::VLDMDIA_UPD => ("vpop", list()?),
        op::t2IT => {
            let thens = "t".repeat(3usize.checked_sub(inst.imm_at(1)?.trailing_zeros() as usize)?);
            return Some(format!("it{thens}\t{}", condition::NAMES.get(inst.imm_at(0)? as usize)?));
        }
        op::VLDRD | op::VLDRS | op::VSTRD | op::VSTRS => {
            let words = inst.imm_at(2)?;
            let bytes = 4 * (words & 0xff) * if words > 0xff { -1 } else { 1 };
            let address = address(operands[1], (bytes != 0).then(|| format!("#{bytes}")), names)?;
            (
                if inst.may_load() { "vldr" } else { "vstr" },
                vec![names.operand(operands[0])?, address],
            )
        }
        _ => return memory(inst, &operands, names).or_else(|| arithmetic(inst, &operands, names)),
    };
    line(mnemonic, inst, &operands)
}

fn address(base: &Operand, offset: Option<String>, names: &Names) -> Option<String> {
    let text = names.operand(base)?;
    Some(match offset {
        _ if base.address().is_some() => text,
        Some(offset) => format!("[{text}, {offset}]"),
        None => format!("[{text}]"),
    })
}

/// Whether it is a Thumb opcode, and its name without the mark of that.
fn split_mode(inst: &Inst) -> (bool, &'static str) {
    let name = inst.opcode.name();
    name.strip_prefix("t2").map_or((false, name), |rest| (true, rest))
}

fn memory(inst: &Inst, operands: &[&Operand], names: &Names) -> Option<String> {
    let (is_thumb, name) = split_mode(inst);
    let operation = MEMORY.iter().find(|&operation| name.starts_with(operation))?;
    let number = operands.last()?.imm()?;
    let index = operands
        .get(2)
        .filter(|operand| operand.as_reg().is_some())
        .and_then(|index| names.operand(index));
    let offset = match (&name[operation.len()..], index) {
        ("i12" | "cp" | "", None) => (number != 0).then(|| format!("#{number}")),
        ("rs" | "s" | "", Some(index)) if number & 31 == 0 => Some(index),
        ("rs" | "s", Some(index)) => Some(format!("{index}, lsl #{}", number & 31)),
        _ => return None,
    };
    let mnemonic = operation.to_lowercase() + if is_thumb { ".w" } else { "" };
    line(&mnemonic, inst, &[names.operand(operands[0])?, address(operands[1], offset, names)?])
}

fn arithmetic(inst: &Inst, operands: &[&Operand], names: &Names) -> Option<String> {
    let (is_thumb, name) = split_mode(inst);
    let &(operation, has_narrow) =
        ARITHMETIC.iter().find(|(operation, _)| name.starts_with(operation))?;
    let mut texts =
        operands.iter().map(|operand| names.operand(operand)).collect::<Option<Vec<_>>>()?;
    let mut mnemonic = operation.to_lowercase();
    let last = operands.last()?.imm().unwrap_or(0);
    let (shift, amount) = (SHIFTS.get(last as usize & 7), format!("#{}", last >> 3));
    let form = &name[operation.len()..];
    match form {
        "si" => (mnemonic, *texts.last_mut()?) = (shift?.to_string(), amount),
        "sr" => (mnemonic, _) = (shift?.to_string(), texts.pop()),
        "rs" | "rsi" => *texts.last_mut()? = format!("{} {amount}", shift?),
        "" if operation.contains("XT") => _ = texts.pop().filter(|rotation| rotation == "#0")?,
        "" | "r" | "i" | "rr" | "ri" | "i16" | "v5" | "spImm" => {}
        _ => return None,
    }
    // The narrow forms of these take no immediate, so there is nothing to rule out.
    let is_wide_anyway =
        form.ends_with('i') && ["AND", "ORR", "EOR", "BIC", "MVN"].contains(&operation);
    if is_thumb && has_narrow && !is_wide_anyway {
        mnemonic += ".w";
    }
    line(&mnemonic, inst, &texts)
}
