//! `lens-post-increment`: lets a NEON load or store advance its own address.
//!
//! `vld` and `vst` can write back the address plus their own size, or plus a register. A loop that
//! walks an array then needs no addition.
//!
//! ```text
//! before                  after
//! %1 = VLD1q32 %0, 0      %1, %2 = VLD1q32wb_fixed %0, 0
//! %2 = ADDri %0, 16
//! ```
//!
//! In each block:
//!
//! 1. Note the position of each instruction, and the additions to each address (`Scan`).
//! 2. For each access, find the addition that gives the next address.
//! 3. If the access has a form that advances by that step, replace the two by it.

use crate::arm::{class, op};
use passlens_base::trace::Reason;
use passlens_isa::Opcode;
use passlens_mir::{Function, InstId, Operand, Reg, RegFlags, VReg, print_reg};
use passlens_pass::{Context, Refusal};
use rustc_hash::FxHashMap;

pub mod rules {
    passlens_base::rules! {
        FOLDED = Applied "post-increment.folded" {
            checks: "An addition to the address of a NEON load or store merges into it.",
            why: "`vld` and `vst` can write the next address back.",
            fixture: Some("codegen/absolute-differences.ll"),
        }
    }
}

/// A register, and some bytes further on.
type Address = (VReg, i64);

pub fn run(function: &mut Function, context: &mut Context) -> Result<(), Refusal> {
    passlens_pass::require_ssa(function)?;
    for block in function.blocks().to_vec() {
        let insts: Vec<_> = function.insts(block).collect();
        let mut scan =
            Scan { positions: insts.iter().copied().zip(0..).collect(), ..Scan::default() };
        insts.iter().for_each(|&id| scan.note(function, id));
        for &id in &insts {
            let Some((add, step)) = scan.next_address(function, id) else { continue };
            let (Some(next), Some(opcode)) =
                (function[add].reg_at(0).virt(), advancing(function, id, step))
            else {
                continue;
            };
            let made = fold(function, id, add, opcode, step);
            scan.positions.insert(made, scan.positions[&id]);
            let next = print_reg(function, next);
            let message =
                format!("The access leaves `{next}` behind by itself, so the addition goes.");
            context.reason(Reason::applied(&rules::FOLDED, message).about([made, add]));
        }
    }
    Ok(())
}

#[derive(Default)]
struct Scan {
    positions: FxHashMap<InstId, usize>,
    addresses: FxHashMap<VReg, Address>,
    /// The addition that computes each address.
    constant_adds: FxHashMap<Address, InstId>,
    /// An addition to each register, and the register that it adds.
    variable_adds: FxHashMap<VReg, (InstId, VReg)>,
}

/// The address and the number of bytes of an access that has a post-incrementing form.
fn access(function: &Function, id: InstId) -> Option<(VReg, i64)> {
    let inst = &function[id];
    let digit = ["VLD", "VST"].iter().find_map(|start| inst.opcode.name().strip_prefix(start))?;
    let address = inst.reg_at(inst.opcode.def_count()).virt()?;
    let bytes = inst.memory.first()?.bytes()?;
    digit.starts_with(['1', '2', '3', '4']).then_some((address, bytes as i64))
}

fn advances(opcode: Opcode) -> bool {
    ["_UPD", "_fixed", "_register"].iter().any(|end| opcode.name().ends_with(end))
}

impl Scan {
    fn address(&self, reg: VReg, bytes: i64) -> Address {
        let (root, offset) = self.addresses.get(&reg).copied().unwrap_or((reg, 0));
        (root, offset + bytes)
    }

    fn note(&mut self, function: &Function, id: InstId) {
        let inst = &function[id];
        let [result, left, right] = [0, 1, 2].map(|index| inst.reg_at(index).virt());
        match (inst.opcode, result, left, right, inst.imm_at(2)) {
            (op::ADDri | op::t2ADDri, Some(result), Some(base), _, Some(bytes)) => {
                self.addresses.insert(result, self.address(base, bytes));
                self.constant_adds.entry(self.address(base, bytes)).or_insert(id);
            }
            (op::ADDrr | op::t2ADDrr, _, Some(left), Some(right), _) => {
                self.variable_adds.extend([(left, (id, right)), (right, (id, left))]);
            }
            (opcode, ..) if advances(opcode) => {
                let next = inst.reg_at(opcode.def_count() - 1).virt();
                if let (Some(next), Some((address, bytes))) = (next, access(function, id)) {
                    self.addresses.insert(next, self.address(address, bytes));
                }
            }
            _ => {}
        }
    }

    /// The addition that `id` could do, and the register that it adds unless that is its size.
    fn next_address(&self, function: &Function, id: InstId) -> Option<(InstId, Option<VReg>)> {
        let (address, bytes) = access(function, id).filter(|_| !advances(function[id].opcode))?;
        let is_before =
            |other: InstId| self.positions.get(&other).is_some_and(|&at| at < self.positions[&id]);
        let is_ready = |step: VReg| {
            function.def_of(step).is_some_and(|def| {
                is_before(def) || function.block_of(def) != function.block_of(id)
            })
        };
        let by_size = self.constant_adds.get(&self.address(address, bytes)).map(|&add| (add, None));
        let by_register = self.variable_adds.get(&address).filter(|(_, step)| is_ready(*step));
        let candidates =
            by_size.into_iter().chain(by_register.map(|&(add, step)| (add, Some(step))));
        candidates.filter(|&(add, _)| function.contains(add)).find(|&(add, _)| {
            let uses = function[add].reg_at(0).virt().map(|next| function.uses_of(next));
            let comes_too_soon =
                |user: InstId| user == id || is_before(user) && !function[user].is_phi();
            uses.is_some_and(|uses| !uses.iter().any(|used| comes_too_soon(used.inst)))
        })
    }
}

fn advancing(function: &Function, id: InstId, step: Option<VReg>) -> Option<Opcode> {
    let name = function[id].opcode.name();
    let form = if step.is_some() { "register" } else { "fixed" };
    let names = [format!("{name}wb_{form}"), format!("{name}WB_{form}"), format!("{name}_UPD")];
    // The pseudos for the upper halves of long lists take no register.
    names
        .iter()
        .find_map(|name| crate::arm::TARGET.opcode(name))
        .filter(|_| step.is_none() || !name.contains("High") && !name.contains("odd"))
}

fn fold(
    function: &mut Function,
    id: InstId,
    add: InstId,
    opcode: Opcode,
    step: Option<VReg>,
) -> InstId {
    let old = function[id].clone();
    let (results, rest) = old.explicit_operands().split_at(old.opcode.def_count());
    let (address, rest) = rest.split_at(2);
    let step = step.inspect(|&step| _ = function.constrain_class(step, class::rGPR));
    let step = Operand::register(step.map_or(Reg::None, Reg::Virt), RegFlags::empty());
    let step = (!opcode.name().ends_with("_fixed")).then_some(step);
    let inst = function.derive(add, opcode).operands(results).def(function[add].reg_at(0));
    let inst = inst.operands(address).operands(step).operands(rest).with_memory(old.memory.clone());
    function.remove(add);
    function.replace(id, inst)
}
