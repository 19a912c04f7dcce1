//! Which constants an instruction can hold, and how LLVM's operands encode them.

use crate::arm::codegen::graph::{Elem, Graph, NodeId};

#[derive(Clone, Copy)]
pub struct Kind(fn(&Constant) -> Option<i64>);

struct Constant {
    /// The value of each lane, sign-extended.
    splat: Option<i64>,
    lane_bits: i64,
    /// The D register that it repeats.
    pattern: Option<u64>,
    is_thumb: bool,
}

impl Constant {
    fn within(&self, least: i64, most: i64) -> Option<i64> {
        self.splat.filter(|value| (least..=most).contains(value))
    }

    fn modified(&self, change: fn(u32) -> u32) -> Option<i64> {
        let value = change(self.splat? as u32);
        is_modified_immediate(value, self.is_thumb).then_some((value as i32).into())
    }

    fn shift(&self, kind: i64) -> Option<i64> {
        Some(self.within(1, 31)? << 3 | kind)
    }

    fn one_byte(&self, bits: u32, change: fn(u64) -> u64) -> Option<i64> {
        let found = vector_immediate(change(self.pattern?))?;
        (found.elem == Elem::int(bits) && found.encoding >> 8 < 12).then_some(found.encoding)
    }
}

impl Kind {
    pub fn named(name: &str) -> Option<Self> {
        Some(Self(match name {
            "zero" => |c| c.within(0, 0),
            "one" => |c| c.within(1, 1),
            "ones" => |c| c.within(-1, -1),
            "lane" | "cond" | "align" => |c| c.splat,
            "count" => |c| c.within(1, 32),
            "aligned" => |c| c.within(4, i64::MAX),
            // Shift amounts
            "left" => |c| c.within(0, c.lane_bits - 1),
            "right" => |c| c.within(1, c.lane_bits - 1),
            "negright" => |c| Some(-c.within(-c.lane_bits, -1)?),
            "narrow" => |c| c.within(1, c.lane_bits / 2),
            "negnarrow" => |c| Some(-c.within(-c.lane_bits / 2, -1)?),
            "widen" => |c| c.within(1, c.lane_bits / 2 - 1),
            "half" => |c| c.within(c.lane_bits / 2, c.lane_bits / 2),
            // Operands of the core instructions
            "imm" => |c| c.modified(|value| value),
            "neg" => |c| c.within(i64::MIN, -1).and(c.modified(u32::wrapping_neg)),
            "not" => |c| c.modified(|value| !value),
            "asr" => |c| c.shift(1),
            "lsl" => |c| c.shift(2),
            "lsr" => |c| c.shift(3),
            // Addresses
            "offset8" => |c| c.within(0, 255),
            "offset12" => |c| c.within(if c.is_thumb { 0 } else { -4095 }, 4095),
            "words" => |c| word_offset(c.splat?),
            "index" => |c| Some(c.within(1, 3)? | if c.is_thumb { 0 } else { 2 << 13 }),
            // Bits to set or clear in every lane
            "set16" => |c| c.one_byte(16, |bits| bits),
            "set32" => |c| c.one_byte(32, |bits| bits),
            "clear16" => |c| c.one_byte(16, |bits| !bits),
            "clear32" => |c| c.one_byte(32, |bits| !bits),
            _ => return None,
        }))
    }

    /// The operand that stands for `node`.
    pub fn encode(self, graph: &Graph, node: NodeId, is_thumb: bool) -> Option<i64> {
        let (bits, ty) = (graph.constant_of(node)?, graph[node].ty);
        self.0(&Constant {
            splat: graph.splat_of(node).map(|lane| ty.elem().signed(lane)),
            lane_bits: ty.elem().bits.into(),
            pattern: (!ty.is_q() || bits >> 64 == bits & u128::from(u64::MAX))
                .then_some(bits as u64),
            is_thumb,
        })
    }
}

/// A byte that is rotated into place, or in Thumb also repeated.
pub fn is_modified_immediate(value: u32, is_thumb: bool) -> bool {
    if !is_thumb {
        return (0..32).step_by(2).any(|by| value.rotate_left(by) < 256);
    }
    let [low, high, ..] = value.to_le_bytes().map(u32::from);
    [0, low * 0x0001_0001, high * 0x0100_0100, low * 0x0101_0101].contains(&value)
        || value >> value.trailing_zeros() < 256
}

/// The offset of `vldr` and `vstr`.
pub fn word_offset(bytes: i64) -> Option<i64> {
    (bytes % 4 == 0 && bytes.abs() <= 1020).then(|| (bytes.abs() / 4) | i64::from(bytes < 0) << 8)
}

pub struct VectorImmediate {
    pub elem: Elem,
    /// The mode, above the eight bits of the value.
    pub encoding: i64,
}

/// How `vmov` can put these bits in a D register.
pub fn vector_immediate(bits: u64) -> Option<VectorImmediate> {
    // Zero is written with 32-bit lanes, and all ones with bytes.
    const MODES: [i64; 10] = [0, 2, 4, 6, 8, 10, 14, 12, 13, 30];
    let bytes = bits.to_le_bytes();
    let as_flags = bytes.iter().rev().fold(0, |flags, byte| flags << 1 | byte & 1);
    MODES.into_iter().find_map(|mode| {
        let values = if mode == 30 { &[as_flags] } else { &bytes[..4] };
        values.iter().map(|&value| mode << 8 | i64::from(value)).find_map(|encoding| {
            let (elem, lane) = decode_vector_immediate(encoding);
            let repeated = (0..64).step_by(elem.bits as usize).map(|at| lane << at).sum::<u64>();
            (repeated == bits).then_some(VectorImmediate { elem, encoding })
        })
    })
}

/// The lanes that an encoding fills, and their value.
pub fn decode_vector_immediate(encoding: i64) -> (Elem, u64) {
    let (mode, value) = (encoding >> 8, encoding as u64 & 0xff);
    match mode {
        0..8 => (Elem::int(32), value << (mode / 2 * 8)),
        8..12 => (Elem::int(16), value << ((mode - 8) / 2 * 8)),
        12 => (Elem::int(32), value << 8 | 0xff),
        13 => (Elem::int(32), value << 16 | 0xffff),
        14 => (Elem::int(8), value),
        _ => (Elem::int(64), (0..8).map(|bit| ((value >> bit & 1) * 0xff) << (8 * bit)).sum()),
    }
}

/// The eight bits with which `vmov.f32` and `vmov.f64` hold this value.
pub fn float_immediate(value: f64) -> Option<i64> {
    (0..256).find(|&encoding| decode_float_immediate(encoding) == value)
}

pub fn decode_float_immediate(encoding: i64) -> f64 {
    let exponent = ((encoding >> 4 & 7) ^ 4) - 3;
    let magnitude = (16 + (encoding & 15)) as f64 / 16.0 * 2f64.powi(exponent as i32);
    if encoding & 0x80 == 0 { magnitude } else { -magnitude }
}
