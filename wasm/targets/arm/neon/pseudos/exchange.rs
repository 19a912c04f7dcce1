//! Compare-and-swap. Its loop is hidden until now, since a spill inside it would break the
//! exclusive access.

use crate::arm::ArmSubtarget;
use crate::arm::{op, reg, sub};
use passlens_analysis::Reserved;
use passlens_base::trace::Reason;
use passlens_isa::{Opcode, PhysReg};
use passlens_mir::{BlockId, Inst, Operand, RegFlags};

use super::live_ins;
use super::rules;
use super::structure::with_list;
use crate::arm::neon::expansion::{ArmOperands, EQUAL, Expansion, NOT_EQUAL, Outcome};

/// The registers of the exchange; a 64-bit value is a pair.
struct Exchange {
    old: PhysReg,
    status: PhysReg,
    address: PhysReg,
    expected: PhysReg,
    new: PhysReg,
}

/// The exclusive load and store, and the extension that a narrow expected value needs.
fn opcodes(x: &Expansion) -> (Opcode, Opcode, Option<Opcode>) {
    match x.pseudo.opcode {
        op::CMP_SWAP_8 => (op::LDREXB, op::STREXB, Some(op::UXTB)),
        op::CMP_SWAP_16 => (op::LDREXH, op::STREXH, Some(op::UXTH)),
        op::CMP_SWAP_32 => (op::LDREX, op::STREX, None),
        op::tCMP_SWAP_8 => (op::t2LDREXB, op::t2STREXB, Some(op::tUXTB)),
        op::tCMP_SWAP_16 => (op::t2LDREXH, op::t2STREXH, Some(op::tUXTH)),
        op::tCMP_SWAP_32 => (op::t2LDREX, op::t2STREX, None),
        _ if x.subtarget.is_thumb() => (op::t2LDREXD, op::t2STREXD, None),
        _ => (op::LDREXD, op::STREXD, None),
    }
}

fn words(reg: PhysReg) -> Vec<PhysReg> {
    let halves = reg.sub_reg(sub::gsub_0).zip(reg.sub_reg(sub::gsub_1));
    halves.map_or(vec![reg], |(low, high)| vec![low, high])
}

pub fn expand(x: &mut Expansion) -> Outcome {
    let [status, address] = match words(x.reg(1)?.0)[..] {
        [address, status] => [status, address],
        _ => [x.reg(1)?.0, x.reg(2)?.0],
    };
    let (old, expected, new) = (x.reg(0)?.0, x.reg(3)?.0, x.reg(4)?.0);
    let exchange = Exchange { old, status, address, expected, new };
    if let (_, _, Some(extend)) = opcodes(x) {
        let inst = x.start(extend).def(expected).reg_with(expected, RegFlags::KILL);
        x.emit(if x.subtarget.is_thumb() { inst } else { inst.imm(0) }.always());
    }
    let [load, store, done] = x.split_block();
    load_and_compare(x, &exchange, load)?;
    leave_unless_equal(x, load, done, store);
    try_store(x, &exchange, store);
    leave_unless_equal(x, store, load, done);
    let reserved = Reserved::new(x.function, x.subtarget);
    // The second round finds what the loop carries.
    for block in [done, store, load, store, load] {
        live_ins::compute(x.function, &reserved, block);
    }

    let (load, store) = (x.function[load].label(), x.function[store].label());
    let message = format!(
        "The exchange is a loop: `{load}` loads and compares, and `{store}` goes back to it if its \
         exclusive store fails."
    );
    Ok(Reason::applied(&rules::EXCHANGE, message))
}

/// Thumb names both registers of a pair, and its 32-bit access has an offset.
fn access(x: &Expansion, inst: Inst, value: (PhysReg, RegFlags), address: PhysReg) -> Inst {
    let regs = if x.subtarget.is_thumb() { words(value.0) } else { vec![value.0] };
    let has_offset = matches!(inst.opcode, op::t2LDREX | op::t2STREX);
    with_list(inst, &regs, value.1)
        .reg(address)
        .operands(has_offset.then_some(Operand::Imm(0)))
        .always()
}

fn load_and_compare(x: &mut Expansion, exchange: &Exchange, block: BlockId) -> Outcome<()> {
    x.append(
        block,
        access(x, x.start(opcodes(x).0), (exchange.old, RegFlags::DEF), exchange.address),
    );
    let kill = RegFlags::KILL.when(x.reg(0)?.1.contains(RegFlags::DEAD));
    let compare = if x.subtarget.is_thumb() { op::tCMPhir } else { op::CMPrr };
    let pairs = words(exchange.old).into_iter().zip(words(exchange.expected));
    for (position, (old, expected)) in pairs.enumerate() {
        let inst = x.start(compare).reg_with(old, kill).reg(expected);
        let inst = match position {
            0 => inst.always(),
            _ => inst.imm(EQUAL).reg_with(reg::CPSR, RegFlags::KILL),
        };
        x.append(block, inst);
    }
    Ok(())
}

fn try_store(x: &mut Expansion, exchange: &Exchange, block: BlockId) {
    let store = x.start(opcodes(x).1).def(exchange.status);
    x.append(block, access(x, store, (exchange.new, RegFlags::empty()), exchange.address));
    let compare = match (x.subtarget.is_thumb(), x.subtarget.is_thumb2()) {
        (false, _) => op::CMPri,
        (true, false) => op::tCMPi8,
        (true, true) => op::t2CMPri,
    };
    x.append(block, x.start(compare).reg_with(exchange.status, RegFlags::KILL).imm(0).always());
}

fn leave_unless_equal(x: &mut Expansion, block: BlockId, to: BlockId, next: BlockId) {
    let branch = x.start(if x.subtarget.is_thumb() { op::tBcc } else { op::Bcc });
    x.append(block, branch.block(to).imm(NOT_EQUAL).reg_with(reg::CPSR, RegFlags::KILL));
    x.function.add_successor(block, to, None);
    x.function.add_successor(block, next, None);
}
