//! Registers as lists of 32-bit slots, so that those which overlap share their storage.

use std::cell::RefCell;
use std::rc::Rc;

use passlens_isa::{PhysReg, Target};
use passlens_mir::{Function, Reg};
use rustc_hash::FxHashMap;

use crate::Bits;
use crate::lanes::Lane;

/// Stands for the gaps of a spaced tuple.
const GAP: u32 = 0;
/// The size of a virtual register that has no class.
const WIDEST: usize = 16;

pub type Slots = Rc<[u32]>;

pub struct Layout {
    slots: FxHashMap<Reg, Slots>,
    count: u32,
}

/// In bits.
pub fn width_of(reg: PhysReg) -> u32 {
    let classes = reg.target().into_iter().flat_map(Target::classes);
    // A large class may mix sizes, as ARM's `FPWithVPR` does.
    let own = classes.filter(|class| class.contains(reg)).min_by_key(|class| class.members().len());
    own.map_or(32, |class| class.bits().max(32))
}

/// Each register unit has two slots, as the smallest registers have 32 or 64 bits.
pub fn physical_slots(reg: PhysReg) -> Slots {
    thread_local!(static KNOWN: RefCell<FxHashMap<PhysReg, Slots>> = RefCell::default());
    KNOWN.with_borrow(|known| known.get(&reg).cloned()).unwrap_or_else(|| {
        let slots = Slots::from(find_slots(reg));
        KNOWN.with_borrow_mut(|known| known.insert(reg, slots.clone()));
        slots
    })
}

fn find_slots(reg: PhysReg) -> Vec<u32> {
    let mut slots = vec![];
    for (index, part) in
        reg.indexed_sub_regs().filter(|(index, _)| index.bits().is_some_and(|n| n <= 64))
    {
        let Some(offset) = index.offset() else { continue };
        for (slot, word) in physical_slots(part).iter().copied().zip(offset as usize / 32..) {
            slots.resize(slots.len().max(word + 1), GAP);
            slots[word] = slot;
        }
    }
    if let (true, Some(unit)) = (slots.is_empty(), reg.units().first()) {
        slots
            .extend((0..width_of(reg).min(64) / 32).map(|word| 1 + unit.index() as u32 * 2 + word));
    }
    slots
}

impl Layout {
    pub fn new(target: Target) -> Self {
        Self { slots: FxHashMap::default(), count: 1 + target.unit_count() as u32 * 2 }
    }

    /// Gives a register its slots, if it has none yet.
    pub fn add(&mut self, function: &Function, reg: Reg) -> Slots {
        if let Some(slots) = self.slots.get(&reg) {
            return slots.clone();
        }
        let slots: Slots = match reg {
            Reg::None => [].into(),
            Reg::Phys(reg) => physical_slots(reg),
            Reg::Virt(reg) => {
                let member = function.class_of(reg).and_then(|class| class.members().first());
                let words =
                    member.map_or(WIDEST, |&member| self.add(function, member.into()).len());
                self.count += words as u32;
                (self.count - words as u32..self.count).collect()
            }
        };
        self.slots.insert(reg, slots.clone());
        slots
    }

    pub fn of(&self, reg: impl Into<Reg>) -> Slots {
        let reg = reg.into();
        let physical = || reg.phys().map(physical_slots).unwrap_or_default();
        self.slots.get(&reg).cloned().unwrap_or_else(physical)
    }

    pub fn physical_count(target: Target) -> u32 {
        Self::new(target).count
    }

    pub fn count(&self) -> u32 {
        self.count
    }
}

/// How a register was last written, for showing it.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    pub lane: Lane,
    pub active: Option<u16>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    value: u32,
    undefined: u32,
    is_written: bool,
    look: Option<Look>,
}

pub struct RegisterFile(Vec<Slot>);

impl RegisterFile {
    pub fn new(layout: &Layout) -> Self {
        Self(vec![Slot { undefined: u32::MAX, ..Slot::default() }; layout.count() as usize])
    }

    /// Of the first four slots.
    pub fn read(&self, slots: &[u32]) -> Bits {
        let mut bits = Bits::ZERO;
        for &slot in slots.iter().take(4).rev() {
            let Slot { value, undefined, .. } = self.0[slot as usize];
            bits.value = bits.value << 32 | u128::from(value);
            bits.undefined = bits.undefined << 32 | u128::from(undefined);
        }
        bits
    }

    pub fn write(&mut self, slots: &[u32], mut bits: Bits, look: Option<Look>) {
        for &slot in slots.iter().take(4) {
            let (value, undefined) = (bits.value as u32, bits.undefined as u32);
            self.0[slot as usize] = Slot { value, undefined, is_written: true, look };
            (bits.value, bits.undefined) = (bits.value >> 32, bits.undefined >> 32);
        }
    }

    /// Registers of any size, which may overlap, all at once.
    pub fn copy<'a>(&mut self, moves: impl Iterator<Item = (&'a [u32], &'a [u32], bool)>) {
        let mut pending = vec![];
        for (to, from, is_undef) in moves {
            for (&to, &from) in to.iter().zip(from) {
                let old = self.0[from as usize];
                let undefined = if is_undef { u32::MAX } else { old.undefined };
                let look = old.look.map(|look| Look { active: None, ..look });
                pending.push((to, Slot { undefined, is_written: true, look, ..old }));
            }
        }
        pending.into_iter().for_each(|(to, slot)| self.0[to as usize] = slot);
    }

    /// The values stay, as they would in a real register.
    pub fn forget(&mut self, slots: &[u32]) {
        slots.iter().for_each(|&slot| self.0[slot as usize].undefined = u32::MAX);
    }

    pub fn is_written(&self, slots: &[u32]) -> bool {
        slots.iter().any(|&slot| self.0[slot as usize].is_written)
    }

    pub fn look(&self, slots: &[u32]) -> Option<Look> {
        self.0[*slots.first()? as usize].look
    }
}
