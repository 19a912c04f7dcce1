//! GlobalISel's generic opcodes, which belong to no target.
//!
//! A register's type says how it divides into lanes. What would be poison in IR is undefined here.

mod floats;
mod integers;
mod memory;
mod vectors;

use passlens_mir::{Inst, LowLevelType, Operand};

use super::{Cpu, Semantics, does};
use crate::Bits;
use crate::world::End;

pub fn decode(inst: &Inst) -> Option<Semantics> {
    let name = inst.opcode.name().strip_prefix("G_")?;
    (control(name))
        .or_else(|| vectors::decode(name, inst))
        .or_else(|| memory::decode(name, inst))
        .or_else(|| integers::decode(name, inst))
        .or_else(|| floats::decode(name, inst))
}

/// The name of the intrinsic that a `G_INTRINSIC` or its like stands for.
pub fn intrinsic(inst: &Inst) -> Option<&str> {
    inst.operands.iter().find_map(|operand| match operand {
        Operand::Intrinsic(name) => Some(&**name),
        _ => None,
    })
}

fn control(name: &str) -> Option<Semantics> {
    match name {
        "BR" | "BRINDIRECT" => does(|cpu| cpu.jump(cpu.get(0))),
        "BRCOND" => does(|cpu| cpu.jump_if(cpu.get(0), cpu.get(1))),
        "BRJT" => does(|cpu| cpu.jump_through_table(cpu.get(2))),
        "TRAP" | "DEBUGTRAP" | "UBSANTRAP" => does(|cpu| cpu.stop(End::Trapped)),
        "FENCE" | "PREFETCH" | "INVOKE_REGION_START" => does(|_| {}),
        "CONSTANT" | "FCONSTANT" | "FRAME_INDEX" | "GLOBAL_VALUE" | "CONSTANT_POOL"
        | "JUMP_TABLE" => on_lanes(|cpu| cpu.set_lanes(0, [cpu.get(1)])),
        _ => None,
    }
}

/// For what works on lanes, and so on at most 128 bits at a time.
pub fn on_lanes(semantics: impl Fn(&mut Cpu) + 'static) -> Option<Semantics> {
    does(move |cpu| {
        match (0..cpu.operands().all.len()).all(|at| (1..=128).contains(&cpu.lane_bits(at))) {
            true => semantics(cpu),
            false => cpu.refuse_types(),
        }
    })
}

/// The result's lanes, each from the same lane of the first inputs.
pub fn each<const N: usize>(of: impl Fn(&Cpu, [Bits; N]) -> Bits + 'static) -> Option<Semantics> {
    on_lanes(move |cpu| cpu.map_lanes(0, &of))
}

/// Some bits, and how many.
type Piece = (Bits, u32);

impl Cpu<'_> {
    fn type_at(&self, position: usize) -> Option<LowLevelType> {
        self.function()[self.inst().reg_at(position).virt()?].ty
    }

    pub fn is_vector(&self, position: usize) -> bool {
        self.type_at(position).is_some_and(|ty| ty.lanes.is_some())
    }

    pub fn lane_count(&self, position: usize) -> u32 {
        self.bits(position).checked_div(self.lane_bits(position)).unwrap_or(0).max(1)
    }

    /// An operand that is no register counts as a scalar of 128 bits.
    pub fn lane_bits(&self, position: usize) -> u32 {
        match (self.type_at(position), self.register(position)) {
            (Some(ty), _) => self.program.layout.lane_bits(ty),
            (None, register) => register.map_or(128, |register| register.bits),
        }
    }

    /// Up to 128 bits from anywhere in an operand. Those past its end are undefined.
    fn field(&self, position: usize, offset: u32, width: u32) -> Bits {
        let (start, skipped) = (offset / 32 * 32, offset % 32);
        let next = self.get_part(position, start.saturating_add(128), 32) << (128 - skipped);
        let bits = self.get_part(position, start, 128) >> skipped | next;
        let known = self.register(position).map_or(128, |it| it.bits.saturating_sub(offset));
        Bits::UNDEFINED.with_field(0, known.min(128), bits).low(width)
    }

    /// A scalar stands in every lane.
    pub fn lane(&self, position: usize, index: u32) -> Bits {
        let (width, index) =
            (self.lane_bits(position), index * u32::from(self.is_vector(position)));
        self.field(position, index.saturating_mul(width), width)
    }

    pub fn lanes(&self, position: usize) -> Vec<Bits> {
        (0..self.lane_count(position)).map(|index| self.lane(position, index)).collect()
    }

    pub fn set_lanes(&mut self, position: usize, lanes: impl IntoIterator<Item = Bits>) {
        let width = self.lane_bits(position);
        self.set_pieces(position, lanes.into_iter().map(|lane| (lane, width)));
    }

    fn map_lanes<const N: usize>(&mut self, to: usize, of: impl Fn(&Cpu, [Bits; N]) -> Bits) {
        let is_value = |&at: &usize| {
            !matches!(
                self.inst().operands[at],
                Operand::IntPredicate(_) | Operand::FloatPredicate(_)
            )
        };
        let mut inputs = self.operands().inputs.iter().copied().filter(is_value);
        let inputs: [usize; N] = std::array::from_fn(|_| inputs.next().unwrap_or(usize::MAX));
        let lane = |index| of(self, inputs.map(|at| self.lane(at, index)));
        let lanes: Vec<_> = (0..self.lane_count(to)).map(lane).collect();
        self.set_lanes(to, lanes);
    }

    /// Any number of bits from anywhere in an operand.
    fn span(&self, position: usize, offset: u32, width: u32) -> Vec<Piece> {
        let piece = |done: u32| {
            let width = (width - done).min(128);
            (self.field(position, offset.saturating_add(done), width), width)
        };
        (0..width).step_by(128).map(piece).collect()
    }

    fn pieces(&self, position: usize) -> Vec<Piece> {
        self.span(position, 0, self.bits(position))
    }

    /// Fills a register from its low end. What the pieces do not reach is undefined.
    fn set_pieces(&mut self, position: usize, pieces: impl IntoIterator<Item = Piece>) {
        let mut parts = vec![Bits::UNDEFINED; self.bits(position).div_ceil(128) as usize];
        let mut done = 0u32;
        for (bits, width) in pieces {
            let (index, offset) = (done as usize / 128, done % 128);
            let Some(part) = parts.get_mut(index) else { break };
            *part = part.with_field(offset, width, bits);
            if let Some(next) = parts.get_mut(index + 1).filter(|_| offset + width > 128) {
                *next = next.with_field(0, offset + width - 128, bits >> (128 - offset));
            }
            done += width;
        }
        for (part, offset) in parts.into_iter().zip((0..).step_by(128)) {
            self.set_part(position, offset, 128, part);
        }
    }

    /// Ends the run, as the instruction has no semantics for the types of its operands.
    pub fn refuse_types(&mut self) {
        let name = intrinsic(self.inst()).unwrap_or(self.inst().opcode.name());
        self.stop(End::Unsupported(format!("`{name}` on these types")));
    }

    /// A true scalar is 1, and a true lane of a vector is all ones.
    fn truth(&self, bit: Bits) -> Bits {
        if self.is_vector(0) { bit.sign_extended(1) } else { bit.bit(0) }
    }
}

/// Undefined bits that are unlikely to be right by chance.
const JUNK: Bits = Bits { value: u128::MAX / 255 * 0xa5, undefined: u128::MAX };

/// The low `width` bits, with junk above them.
pub fn any_extended(bits: Bits, width: u32) -> Bits {
    JUNK.with_field(0, width, bits)
}

/// A broken promise also makes the value wrong, which shows a pass that makes one without the right to.
fn promised(is_kept: bool, result: Bits) -> Bits {
    if is_kept { result } else { (!result).forgotten() }
}
