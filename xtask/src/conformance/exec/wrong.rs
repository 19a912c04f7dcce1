//! The kinds of wrong edit. Each leaves the function as it is unless it returns `Some`.

use passlens_isa::{Opcode, OperandInfo};
use passlens_mir::{Function, InstId, Operand};
use passlens_targets::arm::{self, vpred_operand};

type Edit = fn(&mut Function, InstId) -> Option<()>;

pub const KINDS: [(&str, Edit); 4] = [
    ("condition", condition),
    ("lane size", lane_size),
    ("operand order", operand_order),
    ("dropped predicate", dropped_predicate),
];

const ALWAYS: i64 = 14;
/// The mask of an IT or a VPT block of one instruction.
const ONE_INSTRUCTION: i64 = 8;

/// Turns a condition into its opposite.
fn condition(function: &mut Function, id: InstId) -> Option<()> {
    let inst = &function[id];
    let name = inst.opcode.name();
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
    let (opcode, name) = (function[id].opcode, function[id].opcode.name());
    // These move whole registers or hold their size in an immediate, so another size is no fault.
    let is_sizeless =
        ["VLD1d", "VLD1q", "VST1d", "VST1q", "MOVv", "MVNv", "MOVimm", "MVNimm", "BICi", "ORRi"];
    let has_lanes = name.starts_with("MVE_") || name.starts_with('V');
    (has_lanes && !is_sizeless.iter().any(|part| name.contains(part))).then_some(())?;
    let others = SIZES
        .iter()
        .filter_map(|(old, new)| passlens_targets::arm::TARGET.opcode(&name.replace(old, new)));
    function[id].opcode =
        others.into_iter().find(|&it| it != opcode && it.operands() == opcode.operands())?;
    Some(())
}

/// Swaps two registers of an operation in which their order matters.
fn operand_order(function: &mut Function, id: InstId) -> Option<()> {
    const ORDERED: [&str; 22] = [
        "SUB", "SBC", "RSB", "BIC", "ORN", "SHL", "LSL", "LSR", "ASR", "SRA", "SRL", "DIV", "VEXT",
        "VPSEL", "SELECT", "VCGT", "VCGE", "VBSL", "VBIT", "VBIF", "VMOVDRR", "ADDrs",
    ];
    let inst = &function[id];
    let name = inst.opcode.name();
    let is_store = inst.opcode.may_store() && !inst.opcode.is_variadic();
    (is_store || ORDERED.iter().any(|part| name.contains(part))).then_some(())?;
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

fn dropped_predicate(function: &mut Function, id: InstId) -> Option<()> {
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
