//! The kinds of wrong edit. Each leaves the function as it is unless it returns `Some`.

use passlens_isa::{Opcode, OperandInfo};
use passlens_mir::{Function, Inst, InstId, Operand};
use passlens_targets::aarch64;
use passlens_targets::aarch64::reg::{NZCV, WZR, XZR};
use passlens_targets::arm::{self, vpred_operand};

type Edit = fn(&mut Function, InstId) -> Option<()>;

pub const KINDS: [(&str, Edit); 6] = [
    ("condition", condition),
    ("lane size", lane_size),
    ("operand order", operand_order),
    ("dropped predicate", dropped_predicate),
    ("other operation", other_operation),
    ("offset", offset),
];

const EQUAL: i64 = 0;
const UNEQUAL: i64 = 1;
const ALWAYS: i64 = 14;
/// The mask of an IT or a VPT block of one instruction.
const ONE_INSTRUCTION: i64 = 8;

/// Turns a condition into its opposite.
fn condition(function: &mut Function, id: InstId) -> Option<()> {
    let inst = &function[id];
    let name = inst.opcode.name();
    if is_aarch64(function) {
        return condition_of_aarch64(function, id);
    }
    let position = match name {
        "BRCC" | "SCC" => 1,
        "SELECT" => 3,
        _ if name.starts_with("t2CS")
            || name.starts_with("MVE_VCMP")
            || name.starts_with("MVE_VPTv") =>
        {
            3
        }
        _ => inst.opcode.operands().iter().position(|operand| operand.is_predicate())?,
    };
    let conditions =
        if function.target == Some(passlens_targets::lanai::TARGET) { 2..16 } else { 0..ALWAYS };
    let opposite =
        Operand::Imm(inst.imm_at(position).filter(|code| conditions.contains(code))? ^ 1);
    if let Some(opener) = lone_opener(function, id, arm::op::t2IT) {
        function[opener].operands[0] = opposite.clone();
    }
    function[id].operands[position] = opposite;
    Some(())
}

fn is_aarch64(function: &Function) -> bool {
    function.target == Some(aarch64::TARGET)
}

fn condition_position(name: &str) -> Option<usize> {
    let selects = ["CS", "CCM", "FCSEL", "FCCMP"].iter().any(|start| name.starts_with(start));
    (name == "Bcc").then_some(0).or(selects.then_some(3))
}

fn condition_of_aarch64(function: &mut Function, id: InstId) -> Option<()> {
    let inst = &mut function[id];
    let Some(position) = condition_position(inst.opcode.name()) else {
        return rename(function, id, &[("BZ", "BNZ"), ("BNZ", "BZ")]);
    };
    inst.operands[position] =
        Operand::Imm(inst.imm_at(position).filter(|&code| code < ALWAYS)? ^ 1);
    Some(())
}

/// Takes the first opcode with the same operands whose name differs in one of these ways.
fn rename(function: &mut Function, id: InstId, changes: &[(&str, &str)]) -> Option<()> {
    let (opcode, target) = (function[id].opcode, function.target?);
    let mut others =
        changes.iter().filter_map(|(old, new)| target.opcode(&opcode.name().replace(old, new)));
    function[id].opcode = others.find(|&it| it != opcode && it.operands() == opcode.operands())?;
    Some(())
}

fn other_operation(function: &mut Function, id: InstId) -> Option<()> {
    const CHANGES: [(&str, &str); 10] = [
        ("ADD", "SUB"),
        ("SUB", "ADD"),
        ("MLA", "MLS"),
        ("MIN", "MAX"),
        ("MAX", "MIN"),
        ("AND", "ORR"),
        ("EOR", "AND"),
        ("FMUL", "FDIV"),
        ("ZIP", "UZP"),
        ("SHL", "LSHR"),
    ];
    // Adding nothing is a move, and so is subtracting it.
    let is_move = function[id].imm_at(2) == Some(0);
    // Of two lanes, the first is both the lower half and the even ones.
    let name = function[id].opcode.name();
    let zips_two = name.starts_with("ZIP") && name.contains("v2i");
    (is_aarch64(function) && !is_move && !zips_two).then_some(())?;
    rename(function, id, &CHANGES)
}

/// Makes a load or a store take the next element.
fn offset(function: &mut Function, id: InstId) -> Option<()> {
    (is_aarch64(function) && function[id].opcode.name().ends_with("ui")).then_some(())?;
    function[id].operands[2] = Operand::Imm(function[id].imm_at(2)? + 1);
    Some(())
}

/// The `IT` or `VPST` whose block is just this instruction, and so has to change with it.
fn lone_opener(function: &Function, id: InstId, opcode: Opcode) -> Option<InstId> {
    let opener = function.insts_before(id).find(|&it| !function[it].is_debug())?;
    let mask = function[opener].explicit_operands().last()?.imm();
    (function[opener].opcode == opcode && mask == Some(ONE_INSTRUCTION)).then_some(opener)
}

fn lane_size(function: &mut Function, id: InstId) -> Option<()> {
    const SIZES: [(&str, &str); 12] = [
        ("v4i32", "v8i16"),
        ("v2i32", "v4i16"),
        ("v8i16", "v4i32"),
        ("v4i16", "v2i32"),
        ("v16i8", "v8i16"),
        ("v8i8", "v4i16"),
        ("RWU32", "RHU32"),
        ("RHU16", "RBU16"),
        ("64", "32"),
        ("32", "16"),
        ("16", "8"),
        ("8", "16"),
    ];
    let name = function[id].opcode.name();
    if is_aarch64(function) {
        let is_sizeless =
            ["LD1", "ST1", "MOVI", "MVNI", "ORR", "BIC"].iter().any(|it| name.starts_with(it));
        let others = [("4s", "8h"), ("8h", "4s"), ("16b", "8h"), ("8b", "4h"), ("2d", "4s")];
        let wide = [("v2i64", "v4i32"), ("v4f32", "v2f64"), ("v2f64", "v4f32")];
        (!is_sizeless).then_some(())?;
        return rename(function, id, &[&SIZES[..6], &wide, &others].concat());
    }
    // These move whole registers or hold their size in an immediate, so another size is no fault.
    let is_sizeless =
        ["VLD1d", "VLD1q", "VST1d", "VST1q", "MOVv", "MVNv", "MOVimm", "MVNimm", "BICi", "ORRi"];
    let has_lanes = name.starts_with("MVE_") || name.starts_with('V');
    (has_lanes && !is_sizeless.iter().any(|part| name.contains(part))).then_some(())?;
    rename(function, id, &SIZES)
}

/// Swaps two registers of an operation in which their order matters.
fn operand_order(function: &mut Function, id: InstId) -> Option<()> {
    const ORDERED: [&str; 22] = [
        "SUB", "SBC", "RSB", "BIC", "ORN", "SHL", "LSL", "LSR", "ASR", "SRA", "SRL", "DIV", "VEXT",
        "VPSEL", "SELECT", "VCGT", "VCGE", "VBSL", "VBIT", "VBIF", "VMOVDRR", "ADDrs",
    ];
    const OF_AARCH64: [&str; 16] = [
        "SUB", "SBC", "BIC", "ORN", "SHL", "LSL", "LSR", "ASR", "DIV", "EXT", "CSEL", "CMG", "CMH",
        "ZIP", "UZP", "TRN",
    ];
    let inst = &function[id];
    let name = inst.opcode.name();
    let is_store = inst.opcode.may_store() && !inst.opcode.is_variadic();
    let is_ordered = match is_aarch64(function) {
        true => OF_AARCH64.iter().any(|part| name.contains(part)) && !name.contains("MSUB"),
        false => ORDERED.iter().any(|part| name.contains(part)),
    };
    (is_store || is_ordered && !only_tests_equality(function, id)).then_some(())?;
    let infos = inst.opcode.operands().iter().enumerate();
    let mut sources = infos.filter(|(at, info)| {
        let is_use = inst.reg_operand(*at).is_some_and(|it| it.is_use() && !it.reg.is_none());
        is_use && !info.is_predicate() && info.tied_to().is_none()
    });
    let [(a, first), (b, second)] = [sources.next()?, sources.next()?];
    let [x, y] = [a, b].map(|at| inst.operands[at].clone());
    let bits = |info: &OperandInfo| info.class().map(|class| class.bits());
    (!x.is_identical_to(&y) && bits(first) == bits(second)).then_some(())?;
    (function[id].operands[a], function[id].operands[b]) = (y, x);
    Some(())
}

/// A comparison of AArch64's whose flags are only asked for "equal" or "not equal".
fn only_tests_equality(function: &Function, id: InstId) -> bool {
    let is_comparison = is_aarch64(function)
        && function[id].opcode.name().starts_with("SUBS")
        && function[id].reg_operand(0).is_some_and(|result| {
            result.is_dead() || [WZR, XZR].map(Some).contains(&result.reg.phys())
        });
    let mut readers = vec![];
    for inst in function.insts_after(id).map(|it| &function[it]).filter(|_| is_comparison) {
        readers.extend(inst.reads(NZCV).then_some(inst));
        if inst.defs().any(|it| it.reg.phys() == Some(NZCV)) {
            break;
        }
    }
    let code = |inst: &Inst| inst.imm_at(condition_position(inst.opcode.name())?);
    !readers.is_empty() && readers.into_iter().all(|it| matches!(code(it), Some(EQUAL | UNEQUAL)))
}

fn dropped_predicate(function: &mut Function, id: InstId) -> Option<()> {
    (!is_aarch64(function)).then_some(())?;
    let inst = &function[id];
    let scalar = inst.opcode.operands().iter().position(|operand| operand.is_predicate());
    let (position, none, opener) = match (vpred_operand(inst.opcode), function.target?) {
        (Some(position), _) => (position, 0, arm::op::MVE_VPST),
        (None, passlens_targets::arm::TARGET) => (scalar?, ALWAYS, arm::op::t2IT),
        (None, _) => (scalar?, 0, arm::op::t2IT),
    };
    (inst.imm_at(position)? != none).then_some(())?;
    function[id].operands[position] = Operand::Imm(none);
    if function.target == Some(passlens_targets::arm::TARGET) {
        function[id].operands[position + 1] = Operand::NO_REG;
    }
    lone_opener(function, id, opener).into_iter().for_each(|opener| function.remove(opener));
    Some(())
}
