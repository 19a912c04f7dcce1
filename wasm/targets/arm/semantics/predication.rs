//! Conditions, IT blocks, VPT blocks and tail predication.
//!
//! Before its block is formed, an instruction's own operands predicate it. Afterwards the block
//! does, as on the processor, and an instruction that disagrees with its block has no meaning.

use crate::arm::{op, reg};
use passlens_isa::Opcode;

use passlens_exec::Bits;
use passlens_exec::bits::ones;
use passlens_exec::lanes::Lane;
use passlens_exec::machine::registers::Look;
use passlens_exec::machine::{Cpu, Semantics, flags};
use passlens_exec::shape::Shape;
use passlens_exec::world::{End, Named};

const THEN: i64 = 1;
const ELSE: i64 = 2;

/// The instructions that are left of a block: a bit each, set for "else", above a closing one.
#[derive(Clone, Copy, Default)]
struct Pending(u32);

impl Pending {
    /// The mask of an `IT` or a `VPT` leaves out the first instruction, which is always "then".
    fn new(mask: u32) -> Self {
        Self(mask & 15)
    }

    fn peek(self) -> Option<bool> {
        (self.0 & 15 != 0).then_some(self.0 & 16 != 0)
    }

    fn take(&mut self) -> Option<bool> {
        self.peek().inspect(|_| self.0 = self.0 << 1 & 31)
    }
}

#[derive(Default)]
pub struct State {
    /// Whether MVE's predicates have got their blocks, so that none is valid outside one.
    has_vpt_blocks: bool,
    it_condition: u32,
    it_block: Pending,
    vpt_block: Pending,
    /// In a tail-predicated loop, the bytes of an element.
    pub(super) tail_element: Option<u32>,
    /// `lr` holds something other than the rounds that are left, as LLVM's pseudos would have it.
    pub(super) counter_is_off: bool,
    /// A bit for each byte that the current MVE instruction may touch.
    pub(super) active: Bits,
    /// The GE flags, which MIR does not show, once an instruction has set them.
    pub(super) greater_or_equal: Option<Bits>,
}

impl State {
    pub fn new(has_vpt_blocks: bool) -> Self {
        Self { has_vpt_blocks, ..Self::default() }
    }
}

pub(super) trait ArmCpu {
    fn arm(&self) -> &State;
    fn arm_mut(&mut self) -> &mut State;
    fn open_it_block(&mut self, condition: u32, mask: u32);
    fn open_vpt_block(&mut self, mask: u32);
}

impl ArmCpu for Cpu<'_> {
    fn arm(&self) -> &State {
        self.state.downcast_ref().expect("ARM made the state")
    }

    fn arm_mut(&mut self) -> &mut State {
        self.state.downcast_mut().expect("ARM made the state")
    }

    fn open_it_block(&mut self, condition: u32, mask: u32) {
        let state = self.arm_mut();
        (state.it_condition, state.it_block) = (condition, Pending::new(mask));
    }

    fn open_vpt_block(&mut self, mask: u32) {
        self.arm_mut().vpt_block = Pending::new(mask);
    }
}

pub fn needs_vpt_blocks(opcode: Opcode) -> bool {
    let name = opcode.name();
    opcode == op::MVE_VPST
        || ["MVE_VPTv", "MVE_DLSTP", "MVE_WLSTP"].iter().any(|it| name.starts_with(it))
}

pub fn execute(cpu: &mut Cpu, semantics: &Semantics) {
    let (inst, opcode) = (cpu.inst(), cpu.inst().opcode);
    if opcode == passlens_isa::op::IMPLICIT_DEF {
        return semantics(cpu);
    }
    let own = cpu
        .operands()
        .condition
        .and_then(|position| inst.imm_at(position))
        .map_or(flags::ALWAYS, |it| it as u32);
    let of_block =
        cpu.arm_mut().it_block.take().map(|is_else| cpu.arm().it_condition ^ u32::from(is_else));
    if of_block.is_some_and(|condition| condition != own) {
        return disagrees(cpu, "IT");
    }
    let in_vpt_block = cpu.arm_mut().vpt_block.take();
    let Some(active) = active_bytes(cpu, in_vpt_block) else { return disagrees(cpu, "VPT") };
    cpu.arm_mut().active = active;
    super::loops::watch_counter(cpu);

    let holds =
        if own == flags::ALWAYS { true.into() } else { flags::holds(own, cpu.reg(reg::CPSR)) };
    // A choice between values makes only its result undefined.
    if !holds.is_defined() && opcode.is_select() {
        cpu.output(0, Bits::UNDEFINED);
    } else if cpu.world.decide(holds) {
        semantics(cpu);
    } else if opcode == op::tMOVCCr_pseudo {
        cpu.output(0, cpu.input(0));
    } else {
        cpu.copy_ties();
    }
    if in_vpt_block.zip(cpu.arm().vpt_block.peek()).is_some_and(|(this, next)| this != next) {
        cpu.set_reg(reg::VPR, (!cpu.reg(reg::VPR)).low(16));
    }
}

fn disagrees(cpu: &mut Cpu, block: &str) {
    let name = cpu.inst().opcode.name();
    cpu.stop(End::Undefined(format!(
        "has a `{name}` whose predicate disagrees with the {block} blocks"
    )));
}

/// `None` if the instruction's predicate is not that of its place in a VPT block.
fn active_bytes(cpu: &Cpu, in_block: Option<bool>) -> Option<Bits> {
    let all = Bits::of(ones(16));
    let Some(position) = cpu.operands().lane_predicate else {
        return in_block.is_none().then(|| tail(cpu));
    };
    let predicate = match (cpu.inst().imm_at(position)?, in_block) {
        (0, None) => all,
        (THEN, Some(false)) | (ELSE, Some(true)) => cpu.reg(reg::VPR),
        (THEN, None) if !cpu.arm().has_vpt_blocks => cpu.get(position + 1),
        (ELSE, None) if !cpu.arm().has_vpt_blocks => !cpu.get(position + 1),
        _ => return None,
    };
    Some(predicate & tail(cpu))
}

/// In a tail-predicated loop, `lr` counts the elements that are left.
fn tail(cpu: &Cpu) -> Bits {
    cpu.arm().tail_element.map_or(Bits::of(ones(16)), |size| first_elements(cpu.reg(reg::LR), size))
}

pub(super) fn first_elements(count: Bits, size: u32) -> Bits {
    Bits::word([count], |[count]| ones(count.min(16) * size) as u32).low(16)
}

/// One bit for each of the lanes that it was made for.
pub fn named_predicate(name: String, bits: Bits, look: Option<Look>) -> Named {
    let size = look.map_or(1, |look| look.lane.bits / 8).max(1);
    let lanes = Bits::join(1, (0..16 / size).map(|index| bits.bit(index * size)));
    Named::new(name, Shape::filling(16 / size, Lane::unsigned(1)), lanes)
}
