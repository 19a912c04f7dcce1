//! One trial, laid out as `driver.c` has it, and what the interpreter expects of it.

use std::ops::Range;

use fastrand::Rng;
use passlens_exec::lanes::Lane;
use passlens_exec::{Bench, Bits, Fill, TouchedLine};
use passlens_isa::PhysReg;

use super::machine::Machine;

/// The memory that an instruction may touch.
const ARENA: Range<u64> = 0x2000_0000..0x2008_0000;
const MIDDLE: u32 = 0x2004_0000;

const FLAGS: usize = 104;
const FPSCR: usize = 108;
const VPR: usize = 112;
const HAS_FAULTED: usize = 116;
const WINDOW_ADDRESS: usize = 120;
const VECTORS: usize = 128;
const WINDOW: Range<usize> = 384..640;
const CODE: usize = 640;
const WIDE_CORE: usize = 768;
const MORE_VECTORS: usize = 1024;

#[derive(Clone, Copy)]
pub struct Record(pub [u8; 1280]);

/// Where a record holds a register.
pub struct Place {
    reg: PhysReg,
    bytes: Range<usize>,
    /// The bits that the interpreter keeps.
    mask: u128,
}

pub fn places(machine: &Machine) -> Vec<Place> {
    let mut all = vec![];
    let mut add = |name: &str, start: usize, size: usize, mask| {
        let is_free = !machine.reserved.split(' ').any(|reserved| reserved == name);
        let reg = machine.target.reg(name).filter(|_| is_free);
        all.extend(reg.map(|reg| Place { reg, bytes: start..start + size, mask }));
    };
    if machine.is_aarch64() {
        let core =
            (0..29).map(|index| format!("x{index}")).chain(["fp", "lr", "sp"].map(String::from));
        core.enumerate().for_each(|(at, name)| add(&name, WIDE_CORE + at * 8, 8, u64::MAX.into()));
        add("nzcv", FLAGS, 4, 0xf000_0000);
        for index in 0..32 {
            let start = [VECTORS, MORE_VECTORS][index / 16] + index % 16 * 16;
            add(&format!("q{index}"), start, 16, u128::MAX);
        }
        return all;
    }
    let word = u32::MAX.into();
    (0..26).for_each(|index| add(&format!("r{index}"), index * 4, 4, word));
    if machine.target == passlens_targets::hexagon::TARGET {
        (0..4).for_each(|index| add(&format!("p{index}"), FLAGS + index, 1, 0xff));
        return all;
    }
    add("sp", 52, 4, word - 3);
    add("lr", 56, 4, word);
    add("cpsr", FLAGS, 4, 0xf000_0000);
    add("fpscr_nzcv", FPSCR, 4, 0xf000_0000);
    if machine.is_thumb() {
        add("vpr", VPR, 4, 0xffff);
    }
    for index in 0..if machine.is_thumb() { 8 } else { 16 } {
        add(&format!("q{index}"), VECTORS + index * 16, 16, u128::MAX);
    }
    all
}

impl Record {
    fn get(&self, bytes: Range<usize>) -> u128 {
        self.0[bytes].iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte))
    }

    fn set(&mut self, bytes: Range<usize>, value: u128) {
        let size = bytes.len();
        self.0[bytes].copy_from_slice(&value.to_le_bytes()[..size]);
    }

    pub fn has_faulted(&self) -> bool {
        self.0[HAS_FAULTED] != 0
    }
}

pub struct Trial {
    pub record: Record,
    /// Each part of the record by its name, with the bits that it should hold afterwards.
    expected: Vec<(&'static str, Range<usize>, Bits)>,
}

/// Registers hold numbers of one kind, or for an access to memory a mix with addresses.
fn value(place: &Place, kind: Option<usize>, random: &mut Rng) -> u128 {
    let kind = match place.reg.name() {
        "sp" => 7,
        "cpsr" | "nzcv" | "fpscr_nzcv" | "vpr" => 0,
        _ => kind.unwrap_or_else(|| [0, 0, 1, 6, 7, 7][random.usize(..6)]),
    };
    let mut lanes = |bits: u32, of: fn(&mut Rng) -> i64| {
        Bits::join(bits, (0..128 / bits).map(|_| of(random).into()))
    };
    let bits = match kind {
        4 => lanes(8, |random| random.i64(-70..=70)),
        5 => lanes(32, |random| random.i64(-35..=35)),
        6 => lanes(8, |random| random.i64(0..16)),
        7 => lanes(32, |random| (MIDDLE + 32 * random.u32(..4)).into()),
        8..=13 => {
            let lane = Lane::float(16 << (kind % 3));
            Bits::join(lane.bits, (0..128 / lane.bits).map(|_| float(lane, kind > 10, random)))
        }
        14 => lanes(64, |random| [0, 1, -1, i64::MAX, i64::MIN][random.usize(..5)]),
        _ => [Fill::Random, Fill::Small, Fill::Edges, Fill::Floats][kind].vector(random),
    };
    // An address or an index in a wide register has nothing in its upper half.
    let is_short = place.bytes.len() == 8 && matches!(kind, 1 | 6 | 7);
    bits.low(if is_short { 32 } else { 128 }).value & place.mask
}

/// Eighths, which have ties in rounding; or else the ends of a format, and NaNs of both kinds.
fn float(lane: Lane, is_extreme: bool, random: &mut Rng) -> Bits {
    let [infinity, quiet, one] =
        [f64::INFINITY, f64::NAN, 1.0].map(|it| lane.round(it).unwrap_or(0));
    let extremes = [
        0,
        0,
        infinity,
        infinity,
        infinity - 1,
        infinity + 5,
        quiet + 3,
        one,
        1,
        (quiet - infinity) + 7,
    ];
    match is_extreme {
        true => {
            Bits::of(extremes[random.usize(..extremes.len())] ^ random.u128(..2) << (lane.bits - 1))
        }
        false => Bits::of(lane.round(f64::from(random.i32(-900..=900)) / 8.0).unwrap_or(0)),
    }
}

/// The kinds of numbers that a machine is tried on.
pub fn kinds(machine: &Machine) -> &'static [usize] {
    let all = &[0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, 14];
    if machine.is_aarch64() { all } else { &all[..6] }
}

impl Trial {
    /// `None` if the state that was drawn leads outside the window. Without a `kind` of numbers,
    /// the state is one for an access to memory.
    pub fn draw(
        bench: &Bench,
        code: &[u8],
        places: &[Place],
        kind: Option<usize>,
        random: &mut Rng,
    ) -> Result<Option<Self>, String> {
        let mut record = Record([0; _]);
        record.0[CODE..CODE + code.len()].copy_from_slice(code);
        let mut registers = vec![];
        for place in places {
            let value = value(place, kind, random);
            record.set(place.bytes.clone(), value);
            registers.push((place.reg, Bits::of(value)));
        }
        let lines = bench.run(&mut registers, random.u32(..))?;
        let window = lines.first().map_or(MIDDLE.into(), |line| line.start).wrapping_sub(16);
        let end = window.wrapping_add(WINDOW.len() as u64);
        let is_inside = lines.last().is_none_or(|line| line.start < end);
        if !(is_inside && ARENA.contains(&window) && ARENA.contains(&end)) {
            return Ok(None);
        }
        record.set(WINDOW_ADDRESS..WINDOW_ADDRESS + 4, window.into());
        let mut expected = vec![];
        for (place, (_, bits)) in places.iter().zip(registers) {
            let bits = Bits { undefined: bits.undefined | !place.mask, ..bits };
            expected.push((place.reg.name(), place.bytes.clone(), bits));
        }
        for (offset, start) in WINDOW.step_by(16).zip((window..).step_by(16)) {
            let other = random.u128(..);
            let (before, after) = match lines.iter().find(|line| line.start == start) {
                Some(&TouchedLine { before, after, .. }) => (before, after),
                None => (other, Bits::of(other)),
            };
            record.set(offset..offset + 16, before);
            expected.push(("memory", offset..offset + 16, after));
        }
        Ok(Some(Self { record, expected }))
    }

    /// Also the bits that a pass may change, such as those of a NaN, have to be the processor's.
    #[must_use]
    pub fn exact(mut self) -> Self {
        let words = self.expected.iter_mut().filter(|(_, bytes, _)| bytes.len() > 4);
        words.for_each(|(_, _, bits)| bits.undefined = 0);
        self
    }

    /// `text` is the code, whose registers are shown.
    pub fn judge(&self, left: &Record, text: &str) -> Result<(), String> {
        let is_wrong = |(_, bytes, bits): &&(_, Range<usize>, Bits)| {
            !bits.allows(Bits::of(left.get(bytes.clone())))
        };
        let Some((name, bytes, bits)) = self.expected.iter().find(is_wrong) else { return Ok(()) };
        let (ours, theirs) = (bits.low(bytes.len() as u32 * 8).value, left.get(bytes.clone()));
        let before = self.expected.iter().filter(|(name, ..)| *name != "memory");
        let before =
            before.map(|(name, at, _)| format!("{name}={:#x}", self.record.get(at.clone())));
        let (text, before) = (text.trim().replace('\n', ";"), before.collect::<Vec<_>>().join(" "));
        Err(format!("{name} is {theirs:#x} in QEMU, and {ours:#x} here, after {text}\n{before}"))
    }
}
