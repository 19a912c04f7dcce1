//! The syntax of VFP and NEON. Their mnemonics come from LLVM's tables.

use crate::arm::{class, op};
use passlens_isa::PhysReg;
use passlens_mir::{Inst, Operand};

use super::names::{Names, line, shown};
use crate::arm::codegen::lanes;
use crate::arm::codegen::patterns::immediate::{decode_float_immediate, decode_vector_immediate};

pub fn print(inst: &Inst, names: &Names) -> Option<String> {
    let Some(mnemonic) = inst.opcode.mnemonic() else { return structured(inst, names) };
    let (name, operands) = (inst.opcode.name(), shown(inst));
    let mut texts =
        operands.iter().map(|operand| names.operand(operand)).collect::<Option<Vec<_>>>()?;
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match operands.last()?.imm() {
        Some(bits)
            if starts(&["FCONST"]) || matches!(inst.opcode, op::VMOVv2f32 | op::VMOVv4f32) =>
        {
            *texts.last_mut()? = format!("#{}", scientific(decode_float_immediate(bits)));
        }
        Some(encoding) if starts(&["VMOVv", "VMVNv", "VORRi", "VBICi"]) => {
            *texts.last_mut()? = format!("#{:#x}", decode_vector_immediate(encoding).1);
        }
        Some(lane) if starts(&["VDUPLN", "VGETLN", "VSETLN"]) || name.contains("sl") => {
            texts.pop();
            *if starts(&["VSETLN"]) { texts.first_mut()? } else { texts.last_mut()? } +=
                &format!("[{lane}]");
        }
        None if starts(&["VCMPZ"]) || name.contains("zv") => texts.push("#0".into()),
        None if starts(&["VTB"]) => {
            let count = name[4..].parse().ok()?;
            texts[1] = list(d_registers(operands[1].reg()?.phys()?, count, 1)?, "");
        }
        _ => {}
    }
    line(mnemonic, inst, &texts)
}

/// As C's `%e` prints it.
fn scientific(value: f64) -> String {
    let text = format!("{value:.6e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
}

/// Numbers of D registers, from the first one in `reg`.
fn d_registers(reg: PhysReg, count: u32, step: u32) -> Option<Vec<u32>> {
    let first = reg.sub_regs().iter().copied().find(|&sub| class::DPR.contains(sub)).unwrap_or(reg);
    let first = lanes::of_register(first)?.start / 2;
    Some((0..count).map(|index| first + index * step).collect())
}

fn list(numbers: Vec<u32>, lane: &str) -> String {
    let names: Vec<_> = numbers.iter().map(|number| format!("d{number}{lane}")).collect();
    format!("{{{}}}", names.join(", "))
}

/// `vld1` to `vst4`, whose opcodes are named like `VLD2LNq16_UPD` and `VST1d8Twb_fixed`.
fn structured(inst: &Inst, names: &Names) -> Option<String> {
    let name = inst.opcode.name();
    let (operation, rest) = name.split_at_checked(4).filter(|_| !name.contains("Pseudo"))?;
    let count = ["VLD", "VST"]
        .iter()
        .find_map(|start| operation.strip_prefix(start)?.parse::<u32>().ok())?;
    let (form, rest) = rest.split_at(rest.find(|c: char| c.is_ascii_digit())?);
    let (bits, suffix) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));

    let operands = &inst.explicit_operands()[..inst.opcode.first_predicate_operand()?];
    let physical = |operand: &Operand| operand.reg()?.phys();
    let alignment = operands.iter().position(|operand| operand.imm().is_some())?;
    let vectors = if inst.may_load() { &operands[..alignment] } else { &operands[alignment..] };
    let vectors: Vec<_> =
        vectors.iter().filter_map(physical).filter(|&reg| !class::GPR.contains(reg)).collect();
    let numbers = match (count, form, &vectors[..]) {
        (1, "d", &[first]) if suffix.starts_with('T') => d_registers(first, 3, 1)?,
        (1, "d", &[first]) if suffix.starts_with('Q') => d_registers(first, 4, 1)?,
        (2, "q", &[first]) => d_registers(first, 4, 1)?,
        (1, "q" | "DUPq", &[first]) | (2, "d" | "DUPd", &[first]) => d_registers(first, 2, 1)?,
        _ => vectors.iter().map(|reg| reg.encoding().into()).collect(),
    };
    let lane = match form {
        "LNd" | "LNq" => format!("[{}]", operands.last()?.imm()?),
        "DUPd" | "DUPq" => "[]".into(),
        _ => String::new(),
    };

    let base = names.operand(operands.get(alignment.checked_sub(1)?)?)?;
    let mut address = match operands[alignment].imm()? {
        0 => format!("[{base}]"),
        bytes => format!("[{base}:{}]", 8 * bytes),
    };
    if suffix.contains('_') {
        let step =
            operands.get(alignment + 1).and_then(physical).filter(|&reg| class::GPR.contains(reg));
        address += &step.map_or("!".into(), |step| format!(", {}", step.name()));
    }
    line(&format!("{}.{bits}", operation.to_lowercase()), inst, &[list(numbers, &lane), address])
}
