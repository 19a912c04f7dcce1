//! How a value divides into lanes, and its text.

use passlens_ir::{FloatKind, Module, Type, TypeId, sign_extend};

use crate::Bits;
use crate::ir::layout::LIMB;
use crate::lanes::{Kind, Lane};

/// Numbers up to this are shown in decimal.
const DECIMAL: i128 = 9_999_999;
/// More pieces than this in one argument or result are refused.
const MOST_PIECES: usize = 256;

/// At most 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub lane: Lane,
    /// `None` for a scalar.
    pub count: Option<u32>,
}

impl Shape {
    pub const WORD: Self = Self::scalar(Lane::signed(32));

    pub const fn scalar(lane: Lane) -> Self {
        Self { lane, count: None }
    }

    /// As many lanes as `bits` hold.
    pub fn filling(bits: u32, lane: Lane) -> Self {
        let lane = Lane { bits: lane.bits.min(bits), ..lane };
        Self { lane, count: (bits > lane.bits).then(|| bits / lane.bits) }
    }

    pub fn bits(self) -> u32 {
        self.lane.bits * self.count.unwrap_or(1)
    }

    /// The scalars and vectors that a value of an IR type consists of. Long vectors are cut up.
    pub fn pieces(module: &Module, ty: TypeId) -> Option<Vec<Self>> {
        let types = &module.types;
        let lane = |ty| {
            let bits = u32::try_from(module.bits_of(ty)?).ok().filter(|&bits| bits <= 128)?;
            Some(if matches!(types[ty], Type::Float(kind) if kind != FloatKind::BFloat) {
                Lane::float(bits)
            } else {
                Lane::signed(bits)
            })
        };
        let mut pieces = vec![];
        match types[ty] {
            Type::Void => {}
            Type::Int(bits @ 129..) => {
                let limbs = (0..bits).step_by(LIMB as usize).map(|done| LIMB.min(bits - done));
                pieces.extend(limbs.take(MOST_PIECES + 1).map(|it| Self::scalar(Lane::signed(it))));
            }
            Type::Int(_) | Type::Float(_) | Type::Ptr { .. } => {
                pieces.push(Self::scalar(lane(ty)?))
            }
            Type::Vector { len, element, scalable: false } => {
                let lane = lane(element)?;
                let most = 128 / lane.bits;
                let counts = (0..len).step_by(most as usize).map(|done| most.min(len - done));
                pieces.extend(counts.take(MOST_PIECES + 1).map(|n| Self { lane, count: Some(n) }));
            }
            _ => {
                let count = types.member_count(ty).filter(|&count| count <= MOST_PIECES as u64)?;
                for index in 0..count {
                    pieces.extend(Self::pieces(module, types.member(ty, index)?)?);
                }
            }
        }
        (pieces.len() <= MOST_PIECES).then_some(pieces)
    }

    pub fn lanes(self, bits: Bits) -> impl Iterator<Item = Bits> {
        (0..self.count.unwrap_or(1)).map(move |index| bits.lane(index, self.lane.bits))
    }

    pub fn text(self, bits: Bits) -> String {
        self.joined(self.lanes(bits).map(|lane| lane_text(self.lane, lane)).collect())
    }

    /// An undefined lane of an argument is `poison` if its value is 0, and else `undef`.
    pub fn argument_text(self, bits: Bits) -> String {
        let text = |lane: Bits| match (lane.is_defined(), lane.value) {
            (true, _) => lane_text(self.lane, lane),
            (false, 0) => "poison".into(),
            (false, _) => "undef".into(),
        };
        self.joined(self.lanes(bits).map(text).collect())
    }

    fn joined(self, lanes: Vec<String>) -> String {
        if self.count.is_some() { format!("[{}]", lanes.join(", ")) } else { lanes.concat() }
    }

    /// Reads what [`Self::text`] prints. Another number of lanes divides the bits another way.
    pub fn parse(self, text: &str) -> Result<Bits, String> {
        let items: Vec<_> =
            text.trim().trim_matches(['[', ']']).split(',').map(str::trim).collect();
        let (count, bits) = (items.len() as u32, self.bits());
        if bits % count != 0 {
            return Err(format!("{bits} bits do not divide into {count} lanes"));
        }
        let lane = Lane { bits: bits / count, ..self.lane };
        let lanes: Result<Vec<_>, _> = items.iter().map(|item| parse_lane(lane, item)).collect();
        Ok(Bits::join(lane.bits, lanes?))
    }
}

/// A lane that has any undefined bit is `?`.
pub fn lane_text(lane: Lane, bits: Bits) -> String {
    let signed = sign_extend(bits.value, lane.bits);
    let number =
        if lane.kind == Kind::Unsigned || lane.bits == 1 { bits.value as i128 } else { signed };
    match lane.as_float(bits.value) {
        _ if !bits.is_defined() => "?".into(),
        Some(float) if float.is_finite() && lane.bits == 64 => format!("{float:?}"),
        Some(float) if float.is_finite() => format!("{:?}", float as f32),
        None if (-DECIMAL..=DECIMAL).contains(&number) => number.to_string(),
        _ => format!("{:#x}", bits.value),
    }
}

fn parse_lane(lane: Lane, text: &str) -> Result<Bits, String> {
    let (width, as_float) = (lane.bits, Lane::float(lane.bits));
    match text {
        "poison" | "undef" => {
            return Ok(Bits { value: (text == "undef").into(), undefined: u128::MAX }.low(width));
        }
        "null" => return Ok(Bits::ZERO),
        _ => {}
    }
    let float = || as_float.round(text.parse().ok()?).map(|bits| bits as i128);
    let number = match text.strip_prefix("0x") {
        Some(digits) => u128::from_str_radix(digits, 16).ok().map(|bits| bits as i128),
        None if lane.is_float() => float(),
        None => text.parse().ok().or_else(float),
    };
    let number = number.ok_or_else(|| format!("`{text}` is not a number"))?;
    let bits = Bits::of(number as u128).low(width);
    let fits = bits.value == number as u128 || sign_extend(bits.value, width) == number;
    fits.then_some(bits).ok_or_else(|| format!("{text} does not fit into {width} bits"))
}
