//! Registers as lists of 32-bit slots, so that those which overlap share their storage.

use std::cell::RefCell;
use std::rc::Rc;

use passlens_isa::{PhysReg, SubRegIndex, Target};
use passlens_mir::{Element, Function, LowLevelType, Reg};
use rustc_hash::FxHashMap;

use crate::lanes::Lane;
use crate::{Bits, processor};

/// Stands for the gaps of a spaced tuple.
const GAP: u32 = 0;
/// The bits of a virtual register that has neither a class nor a type.
const UNTYPED: u32 = 512;
/// A generic register of more bits than this is refused.
pub const WIDEST: u32 = 1 << 14;

pub type Slots = Rc<[u32]>;

/// Where a register, or a part of one, is kept.
#[derive(Clone, Default)]
pub struct Register {
    pub slots: Slots,
    /// One of 8 or 16 bits has the low end of its slot.
    pub bits: u32,
    /// Its own slots, then those that a write to it clears. Empty where a write clears nothing.
    pub home: Slots,
}

pub struct Layout {
    registers: FxHashMap<Reg, Register>,
    count: u32,
    pointer_bits: u32,
}

/// In bits, and at least a word.
pub fn width_of(reg: PhysReg) -> u32 {
    physical(reg).bits.max(32)
}

/// Core registers come before larger ones, whichever part of them is named.
pub fn rank(reg: PhysReg) -> (usize, u16) {
    let register = physical(reg);
    (register.home.len().max(register.bits as usize / 32), reg.encoding())
}

fn size_of(reg: PhysReg) -> u32 {
    let classes = reg.target().into_iter().flat_map(Target::classes);
    // A large class may mix sizes, as ARM's `FPWithVPR` does.
    let own = classes.filter(|class| class.contains(reg)).min_by_key(|class| class.members().len());
    // The upper part of a register has a name only to be a unit, and its class says nothing.
    let as_part = || reg.super_regs().first()?.sub_reg_index(reg)?.bits();
    let as_part = as_part().filter(|&bits| bits <= 64 && reg.sub_regs().is_empty());
    own.map_or(32, |class| class.bits()).max(as_part.unwrap_or(0))
}

pub fn physical(reg: PhysReg) -> Register {
    thread_local!(static KNOWN: RefCell<FxHashMap<PhysReg, Register>> = RefCell::default());
    KNOWN.with_borrow(|known| known.get(&reg).cloned()).unwrap_or_else(|| {
        let home = processor::of(reg.target()).and_then(|it| it.cleared_by_writing(reg));
        let (slots, home) = (find_slots(reg), home.map(find_slots).unwrap_or_default());
        // Even the smallest class of ARM's `d0` has registers of 32 bits too.
        let bits = if home.is_empty() {
            size_of(reg).max(slots.len().max(1) as u32 * 32)
        } else {
            size_of(reg)
        };
        let register = Register { slots: slots.into(), bits, home: home.into() };
        KNOWN.with_borrow_mut(|known| known.insert(reg, register.clone()));
        register
    })
}

pub fn physical_slots(reg: PhysReg) -> Slots {
    physical(reg).slots
}

/// Each register unit has two slots, as the smallest registers have at most 64 bits.
fn find_slots(reg: PhysReg) -> Vec<u32> {
    let members = processor::of(reg.target()).map(|it| it.members(reg)).unwrap_or_default();
    if !members.is_empty() {
        return members.into_iter().flat_map(find_slots).collect();
    }
    let mut slots = vec![];
    for (index, part) in
        reg.indexed_sub_regs().filter(|(index, _)| index.bits().is_some_and(|n| n <= 64))
    {
        let Some(offset) = index.offset().filter(|offset| offset % 32 == 0) else { continue };
        for (slot, word) in find_slots(part).into_iter().zip(offset as usize / 32..) {
            slots.resize(slots.len().max(word + 1), GAP);
            slots[word] = slot;
        }
    }
    if let (true, Some(unit)) = (slots.is_empty(), reg.units().first()) {
        let words = size_of(reg).clamp(32, 64) / 32;
        slots.extend((0..words).map(|word| 1 + unit.index() as u32 * 2 + word));
    }
    slots
}

impl Register {
    /// All the slots that a write changes.
    pub fn reach(&self) -> &[u32] {
        if self.home.is_empty() { &self.slots } else { &self.home }
    }

    /// What stands here for `part`, if this stands for `model`.
    fn counterpart(&self, model: &Self, part: &Self) -> Option<Self> {
        let own = |slot: &u32| {
            let position = model.reach().iter().position(|it| it == slot && *it != GAP)?;
            self.reach().get(position).copied()
        };
        let slots = part.slots.iter().map(own).collect::<Option<_>>()?;
        Some(Self { slots, bits: part.bits, home: part.home.iter().map_while(own).collect() })
    }

    fn at(&self, index: SubRegIndex) -> Option<Self> {
        let (start, words) = (index.offset()? as usize / 32, index.bits()?.div_ceil(32));
        let slots = self.slots.get(start..start + words as usize)?.into();
        Some(Self { slots, bits: words * 32, home: [].into() })
    }
}

impl Layout {
    pub fn new(target: Target, pointer_bits: u32) -> Self {
        Self { registers: FxHashMap::default(), count: Self::physical_count(target), pointer_bits }
    }

    /// Gives a register its slots, if it has none yet.
    pub fn add(&mut self, function: &Function, reg: Reg) -> Register {
        if let Some(register) = self.registers.get(&reg) {
            return register.clone();
        }
        let register = match (reg, model_of(function, reg).map(physical)) {
            (Reg::Virt(_), Some(model)) => {
                self.fresh(model.bits, model.slots.len(), model.home.len())
            }
            (Reg::Virt(reg), None) => {
                let size = |ty: LowLevelType| {
                    self.lane_bits(ty).saturating_mul(ty.lanes.unwrap_or(1)).min(WIDEST + 1)
                };
                let bits = function[reg].ty.map_or(UNTYPED, size);
                self.fresh(bits, bits.div_ceil(32) as usize, 0)
            }
            (_, model) => model.unwrap_or_default(),
        };
        self.registers.insert(reg, register.clone());
        register
    }

    fn fresh(&mut self, bits: u32, words: usize, home_words: usize) -> Register {
        let first = self.count;
        self.count += words.max(home_words) as u32;
        let [slots, home] = [words, home_words].map(|words| (first..).take(words).collect());
        Register { slots, bits, home }
    }

    /// A sub-register; `None` if it has gaps.
    pub fn part(&mut self, function: &Function, reg: Reg, index: SubRegIndex) -> Option<Register> {
        let whole = self.add(function, reg);
        let like_its_model = || {
            let model = model_of(function, reg)?;
            whole.counterpart(&physical(model), &physical(model.sub_reg(index)?))
        };
        like_its_model().or_else(|| whole.at(index))
    }

    pub fn lane_bits(&self, ty: LowLevelType) -> u32 {
        match ty.element {
            Element::Scalar { bits } | Element::Later { bits, .. } => bits,
            Element::Pointer { .. } => self.pointer_bits,
        }
    }

    pub fn register(&self, reg: impl Into<Reg>) -> Register {
        let reg = reg.into();
        let unnamed = || reg.phys().map(physical).unwrap_or_default();
        self.registers.get(&reg).cloned().unwrap_or_else(unnamed)
    }

    pub fn of(&self, reg: impl Into<Reg>) -> Slots {
        self.register(reg).slots
    }

    pub fn physical_count(target: Target) -> u32 {
        1 + target.unit_count() as u32 * 2
    }

    pub fn count(&self) -> u32 {
        self.count
    }
}

/// The register itself, or one that it may become.
pub fn model_of(function: &Function, reg: Reg) -> Option<PhysReg> {
    reg.phys().or_else(|| function.class_of(reg.virt()?)?.members().first().copied())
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

    /// A copy of one register to another. Returns what the source has above the bits that move.
    pub fn copy_register(&mut self, to: &Register, from: &Register, is_undef: bool) -> Bits {
        let known = if is_undef { 0 } else { from.bits.max(from.home.len() as u32 * 32).min(128) };
        let source = Bits::UNDEFINED.with_field(0, known, self.read(from.reach()));
        self.copy([(&*to.slots, &*from.slots, is_undef)].into_iter());
        source >> to.bits.min(from.bits)
    }

    /// Sets what lies above the low `bits` in a register's home.
    pub fn fill_above(&mut self, register: &Register, bits: u32, above: Bits) {
        let filled = self.read(&register.home).low(bits) | above << bits;
        self.write(&register.home, filled, self.look(&register.home));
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
