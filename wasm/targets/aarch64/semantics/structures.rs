//! `ld1` to `ld4` and `st1` to `st4`: whole, by lane, and replicating.

use passlens_exec::lanes::Lane;
use passlens_exec::machine::registers::{Look, physical};
use passlens_exec::machine::{Cpu, Semantics, does};
use passlens_exec::{Bits, Processor};

use super::Name;
use crate::aarch64::{AArch64, reg};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// The registers follow each other in memory.
    Consecutive,
    /// Each structure has a member in each register.
    Interleaved,
    /// One structure, in one lane of each register.
    Lane,
    /// One structure, in all lanes.
    Replicated,
}

#[derive(Clone, Copy)]
pub struct Transfer {
    pub part: Part,
    pub registers: u32,
    /// Those of a register, and their size.
    pub lanes: u32,
    pub bits: u32,
}

impl Transfer {
    /// The part and the registers, from what follows `ld` or `st` in an intrinsic's name.
    pub fn of_intrinsic(form: &str) -> Option<(Part, u32)> {
        let (members, rest) = form.split_at_checked(1)?;
        let (part, registers) = match rest {
            "" => (Part::Interleaved, members),
            "lane" => (Part::Lane, members),
            "r" => (Part::Replicated, members),
            _ => (Part::Consecutive, rest.strip_prefix('x')?),
        };
        Some((part, registers.parse().ok().filter(|count| (1..=4).contains(count))?))
    }

    /// The register and the lane of each element, in the order of memory.
    pub fn elements(self, lane: u32) -> Vec<(usize, u32)> {
        let Self { part, registers, lanes, .. } = self;
        let place = |index| match part {
            Part::Consecutive => (index / lanes, index % lanes),
            Part::Interleaved => (index % registers, index / registers),
            _ => (index, lane % lanes),
        };
        let count =
            registers * if matches!(part, Part::Lane | Part::Replicated) { 1 } else { lanes };
        (0..count).map(place).map(|(register, lane)| (register as usize, lane)).collect()
    }

    /// Puts elements, in the order of memory, into the registers.
    fn distribute(self, elements: &[Bits], lane: u32, registers: &mut [Bits; 4]) {
        for ((register, lane), &element) in self.elements(lane).into_iter().zip(elements) {
            registers[register] = match self.part {
                Part::Replicated => element.splat(self.bits),
                _ => registers[register].with_field(lane * self.bits, self.bits, element),
            };
        }
    }

    /// Returns the bytes that it moved.
    pub fn execute(
        self,
        cpu: &mut Cpu,
        is_load: bool,
        at: Bits,
        lane: u32,
        registers: &mut [Bits; 4],
    ) -> u32 {
        let (elements, size) = (self.elements(lane), self.bits / 8);
        let places = (0..elements.len() as u32).map(|index| at + (index * size).into());
        if is_load {
            let loaded: Vec<_> = places.map(|at| cpu.load(at, size)).collect();
            self.distribute(&loaded, lane, registers);
        } else {
            for (at, &(register, lane)) in places.zip(&elements) {
                cpu.store(at, size, registers[register].lane(lane, self.bits));
            }
        }
        elements.len() as u32 * size
    }
}

/// Writes one register of a tuple, which clears what lies above it.
pub fn set_member(cpu: &mut Cpu, position: usize, index: u32, width: u32, bits: Bits) {
    let members = cpu.inst().reg_at(position).phys().map(|reg| AArch64.members(reg));
    match members.unwrap_or_default().get(index as usize) {
        Some(member) if member.is_constant() => {}
        Some(&member) => cpu.file.write(&physical(member).home, bits.low(width), cpu.look),
        None if cpu.bits(position) == width => cpu.set(position, bits),
        None => cpu.set_part(position, index * width, width, bits),
    }
}

/// The names are like `LD2Twov4s_POST`, `LD1Rv8b` and `ST3i16`.
pub(super) fn decode(Name { stem, form }: Name) -> Option<Semantics> {
    let (is_load, rest) =
        (stem.starts_with("LD"), stem.strip_prefix("LD").or(stem.strip_prefix("ST"))?);
    let (members, list) = rest.split_at_checked(1)?;
    let members = members.parse().ok().filter(|count| (1..=4).contains(count))?;
    let (updates, form) = (form.ends_with("_POST"), form.trim_end_matches("_POST"));
    let transfer = match (list, form.split_once('v')) {
        ("", None) => {
            let bits: u32 = form.strip_prefix('i')?.parse().ok()?;
            Transfer { part: Part::Lane, registers: members, lanes: 128 / bits, bits }
        }
        (_, Some((word, arrangement))) => {
            let (lanes, letter) =
                arrangement.split_at_checked(arrangement.len().checked_sub(1)?)?;
            let listed = ["ne", "wo", "hree", "our"].iter().position(|&it| it == word);
            let part = match (list, members) {
                ("R", _) => Part::Replicated,
                (_, 1) => Part::Consecutive,
                _ => Part::Interleaved,
            };
            let registers = listed.map_or(members, |index| index as u32 + 1);
            Transfer {
                part,
                registers,
                lanes: lanes.parse().ok()?,
                bits: 8 << "bhsd".find(letter)?,
            }
        }
        _ => return None,
    };
    does(move |cpu| execute(cpu, transfer, is_load, updates))
}

/// The inputs are perhaps registers, perhaps a lane, the address, and perhaps an increment.
fn execute(cpu: &mut Cpu, transfer: Transfer, is_load: bool, updates: bool) {
    let (width, has_lane) = (transfer.lanes * transfer.bits, transfer.part == Part::Lane);
    let has_registers = has_lane || !is_load;
    let address = usize::from(has_registers) + usize::from(has_lane);
    let (base, increment) = (cpu.input(address), cpu.input(address + 1));
    let mut registers =
        [0, 1, 2, 3].map(|index| cpu.get_part(cpu.input_at(0), index * width, width));
    let size = transfer.execute(cpu, is_load, base, cpu.number(1), &mut registers);
    if updates {
        let is_by_size = cpu.inst().reg_at(cpu.input_at(address + 1)) == reg::XZR;
        cpu.output(0, base + if is_by_size { size.into() } else { increment });
    }
    let read_as =
        cpu.lane_as_read(cpu.output_at(updates.into())).filter(|it| it.bits == transfer.bits);
    cpu.look = Some(Look { lane: read_as.unwrap_or(Lane::signed(transfer.bits)), active: None });
    for (index, bits) in (0..transfer.registers).zip(registers).filter(|_| is_load) {
        set_member(cpu, cpu.output_at(updates.into()), index, width, bits);
    }
}
