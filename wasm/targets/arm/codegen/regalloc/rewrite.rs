//! Puts the physical registers in the instructions, with their flags and the blocks' live-ins.

use std::ops::Range;

use crate::arm::class;
use passlens_isa::op;
use passlens_mir::{BlockId, Function, InstId, LiveIn, Reg, RegFlags, RegOperand};

use super::assign::Placement;
use super::group::Track;
use super::liveness::Liveness;
use crate::arm::codegen::lanes;

pub fn rewrite(function: &mut Function, liveness: &Liveness, placement: &Placement) {
    let occupancy = Occupancy::new(function, liveness, placement);
    for (index, block) in function.blocks().to_vec().into_iter().enumerate() {
        let on_entry = occupancy.live_at(liveness.blocks[index].start);
        function[block].live_ins = registers_of(on_entry);
        rewrite_block(
            function,
            block,
            on_entry,
            &|id| liveness.positions[id],
            &occupancy,
            placement,
        );
    }
    function.clear_vregs();
}

fn rewrite_block(
    function: &mut Function,
    block: BlockId,
    mut defined: u128,
    position_of: &dyn Fn(InstId) -> u32,
    occupancy: &Occupancy,
    placement: &Placement,
) {
    for id in function.insts(block).collect::<Vec<_>>() {
        let mut inst = function[id].clone();
        inst.reg_operands_mut().for_each(|operand| assign(function, operand, placement));
        if inst.opcode == op::COPY
            && inst.reg_at(0) == inst.reg_at(1)
            && bits(inst.reg_at(0)) & defined != 0
        {
            function.remove(id);
            continue;
        }
        let position = position_of(id);
        for operand in inst.reg_operands_mut().filter(|operand| bits(operand.reg) != 0) {
            let (span, is_def) = (span(operand.reg), operand.is_def());
            let is_undefined = !is_def && (operand.is_undef() || bits(operand.reg) & defined == 0);
            let ends = !span
                .into_iter()
                .any(|lane| occupancy.goes_past(lane, position + u32::from(is_def)));
            operand.flags.set(RegFlags::UNDEF, is_undefined);
            operand.flags.set(RegFlags::KILL, !is_def && !is_undefined && ends);
            operand.flags.set(RegFlags::DEAD, is_def && ends);
        }
        let lanes_where = |test: fn(&RegOperand) -> bool| {
            inst.reg_operands()
                .filter(|operand| test(operand))
                .fold(0, |all, operand| all | bits(operand.reg))
        };
        defined = defined & !lanes_where(RegOperand::is_kill) | lanes_where(RegOperand::is_def);
        function[id] = inst;
    }
}

fn assign(function: &Function, operand: &mut RegOperand, placement: &Placement) {
    let Some(whole) = operand.reg.virt().and_then(|reg| placement.register(function, reg)) else {
        return;
    };
    operand.reg =
        operand.sub_reg.take().and_then(|part| whole.sub_reg(part)).unwrap_or(whole).into();
}

fn span(reg: Reg) -> Range<u32> {
    reg.phys().and_then(lanes::of_register).unwrap_or(0..0)
}

fn bits(reg: Reg) -> u128 {
    span(reg).map(|lane| 1 << lane).sum()
}

/// The fewest registers that make up these lanes.
fn registers_of(mut live: u128) -> Vec<LiveIn> {
    let mut registers = Vec::new();
    for &reg in
        [class::QPR, class::DPR, class::SPR, class::GPR].iter().flat_map(|class| class.members())
    {
        if live & bits(reg.into()) == bits(reg.into()) {
            live &= !bits(reg.into());
            registers.push(LiveIn::from(reg));
        }
    }
    registers.sort();
    registers
}

/// When each physical lane holds something that is still wanted.
struct Occupancy(Vec<Track<()>>);

impl Occupancy {
    fn new(function: &Function, liveness: &Liveness, placement: &Placement) -> Self {
        let mut tracks = vec![Track::default(); lanes::COUNT as usize];
        let placed = function.vregs().filter_map(|reg| {
            Some(liveness.variables_of(function, reg).zip(placement.lanes[reg]? as usize..))
        });
        for (variable, lane) in (0..lanes::COUNT as usize).zip(0..).chain(placed.flatten()) {
            liveness.segments[variable]
                .iter()
                .for_each(|s| tracks[lane].insert(s.start, s.end, ()));
        }
        Self(tracks)
    }

    fn live_at(&self, position: u32) -> u128 {
        let is_live =
            |&lane: &usize| self.0[lane].overlapping(position, position + 1).next().is_some();
        (0..self.0.len()).filter(is_live).map(|lane| 1 << lane).sum()
    }

    /// Whether what the lane holds at `position` is wanted after it.
    fn goes_past(&self, lane: u32, position: u32) -> bool {
        self.0[lane as usize]
            .overlapping(position, position + 1)
            .any(|(_, end, _)| end > position + 1)
    }
}
