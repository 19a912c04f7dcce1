//! Memory without holes, which remembers what was read and written.

use std::collections::BTreeMap;

use fastrand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Bits, address};

pub const LINE: u64 = 16;
const MOST_FIELDS: usize = 16;
const LARGEST_STRUCTURE: u64 = 128;

/// What memory holds before anything is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Fill {
    /// Words from 0 to 15, which serve as counts and indexes too.
    #[default]
    Small,
    Random,
    /// The smallest and largest values of each lane size.
    Edges,
    /// Halves from -8 to 8, as `float`s, whose sums and products are exact.
    Floats,
    Zeros,
}

impl Fill {
    pub const ALL: [Self; 5] = [Self::Small, Self::Random, Self::Edges, Self::Floats, Self::Zeros];

    pub fn word(self, random: &mut Rng) -> u32 {
        const EDGES: [u32; 4] = [0, u32::MAX, 1 << 31, u32::MAX >> 1];
        match self {
            Self::Small => random.u32(..16),
            Self::Random => random.u32(..),
            Self::Edges => {
                let width = 8 << random.u32(..3);
                let lane = |_| Bits::from(EDGES[random.u32(..4) as usize] >> (32 - width));
                Bits::join(width, (0..32 / width).map(lane)).value as u32
            }
            Self::Floats => (random.i32(-16..=16) as f32 / 2.0).to_bits(),
            Self::Zeros => 0,
        }
    }

    pub fn vector(self, random: &mut Rng) -> Bits {
        Bits::join(32, (0..4).map(|_| self.word(random).into()))
    }
}

/// Sixteen bytes, with a bit for each in the masks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Line {
    pub bytes: Bits,
    pub read: u16,
    pub written: u16,
}

/// A small number near the start of an argument's buffer. If that is a structure, it may be a count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Field {
    pub at: u64,
    pub size: u32,
}

impl Field {
    fn is_plausible(self) -> bool {
        let Self { at, size } = self;
        let is_near =
            address::BUFFERS.contains(&at) && at % address::BUFFER_SPAN < LARGEST_STRUCTURE;
        is_near && matches!(size, 1 | 2 | 4) && at.is_multiple_of(size.into())
    }
}

#[derive(Clone)]
pub struct Memory {
    lines: BTreeMap<u64, Line>,
    /// The first that were loaded.
    fields: Vec<Field>,
    seed: u32,
    fill: Fill,
    pub is_big_endian: bool,
}

impl Memory {
    pub fn new(seed: u32, fill: Fill, is_big_endian: bool) -> Self {
        Self { lines: BTreeMap::new(), fields: vec![], seed, fill, is_big_endian }
    }

    fn fresh(&self, start: u64) -> Line {
        let random = &mut Rng::with_seed(start.rotate_left(28) ^ u64::from(self.seed));
        let bytes = if (address::POOL..address::ARGUMENTS).contains(&start) {
            Fill::Random.vector(random).forgotten()
        } else {
            let words = self.fill.vector(random);
            Bits::join(32, (0..4).map(|index| self.in_order(words.lane(index, 32), 4)))
        };
        Line { bytes, read: 0, written: 0 }
    }

    pub fn line(&self, start: u64) -> Line {
        self.lines.get(&start).copied().unwrap_or_else(|| self.fresh(start))
    }

    /// The lines that were read or written, by their addresses.
    pub fn touched(&self) -> impl Iterator<Item = (u64, &Line)> {
        let lines = self.lines.iter().map(|(&start, line)| (start, line));
        lines.filter(|(_, line)| line.read | line.written != 0)
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// Turns a number into its bytes, lowest address first, and back.
    pub fn in_order(&self, value: Bits, size: u32) -> Bits {
        if self.is_big_endian { value.reversed(8, size * 8) } else { value }
    }

    /// Visits each line that an access meets, with the access's offsets into the line and the value.
    fn access(&mut self, at: u64, size: u32, mut visit: impl FnMut(&mut Line, u32, u32, u32)) {
        let mut done = 0;
        while done < size.min(16) {
            let next = at.wrapping_add(done.into());
            let (start, offset) = (next - next % LINE, (next % LINE) as u32);
            let count = (size - done).min(16 - offset);
            let mut line = self.line(start);
            visit(&mut line, offset, done, count);
            self.lines.insert(start, line);
            done += count;
        }
    }

    /// Up to 16 bytes.
    pub fn load(&mut self, at: u64, size: u32) -> Bits {
        let field = Field { at, size };
        if field.is_plausible() && self.fields.len() < MOST_FIELDS && !self.fields.contains(&field)
        {
            self.fields.push(field);
        }
        let mut value = Bits::ZERO;
        self.access(at, size, |line, offset, done, count| {
            line.read |= mask(offset, count);
            value = value | line.bytes.field(offset * 8, count * 8) << (done * 8);
        });
        self.in_order(value, size)
    }

    /// The aligned word at an address. This counts as no read.
    pub fn word_at(&self, at: u64) -> Bits {
        self.in_order(self.line(at - at % LINE).bytes.lane((at % LINE / 4) as u32, 32), 4)
    }

    /// The aligned word at an address, if any of it was written. This counts as no read.
    pub fn written_word(&self, at: u64) -> Option<Bits> {
        let (line, index) = (self.line(at - at % LINE), (at % LINE / 4) as u32);
        (line.written & mask(index * 4, 4) != 0)
            .then(|| self.in_order(line.bytes.lane(index, 32), 4))
    }

    pub fn store(&mut self, at: u64, size: u32, value: Bits) {
        self.put(at, size, self.in_order(value, size), true);
    }

    /// Sets a value that is there before the function starts.
    pub fn preset(&mut self, at: u64, size: u32, value: Bits) {
        self.put(at, size, self.in_order(value, size), false);
    }

    pub fn preset_bytes(&mut self, at: u64, bytes: &[u8]) {
        for (chunk, offset) in bytes.chunks(16).zip((0..).step_by(16)) {
            let value = Bits::join(8, chunk.iter().map(|&byte| u32::from(byte).into()));
            self.put(at + offset, chunk.len() as u32, value, false);
        }
    }

    fn put(&mut self, at: u64, size: u32, bytes: Bits, is_a_write: bool) {
        self.access(at, size, |line, offset, done, count| {
            line.written |= if is_a_write { mask(offset, count) } else { 0 };
            line.bytes = line.bytes.with_field(offset * 8, count * 8, bytes >> (done * 8));
        });
    }
}

fn mask(offset: u32, count: u32) -> u16 {
    (((1u32 << count) - 1) << offset) as u16
}
