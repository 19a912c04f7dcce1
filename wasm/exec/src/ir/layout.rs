//! How a value of an IR type divides into lanes, and where those lie in memory.

use passlens_ir::{FloatKind, Module, Type, TypeId};

use super::poison::{fitted, is_poison};
use crate::Bits;
use crate::lanes::Lane;
use crate::shape::Shape;
use crate::surroundings::member_offset;

/// The lanes and aggregates that one value may consist of.
const MOST_PARTS: u32 = 1 << 12;

pub type Lanes = Vec<Bits>;

/// A scalar or a vector, of any length.
#[derive(Clone, Copy)]
pub struct Form {
    pub lane: Lane,
    pub count: u32,
    pub is_vector: bool,
}

#[derive(Default)]
pub struct Layout {
    /// The scalars and vectors in it, each with its offset in memory.
    pub leaves: Vec<(u64, Form)>,
    /// The bytes that a store of an aggregate covers.
    pub padded_size: Option<u64>,
    /// As it is passed and shown; `None` if it is too large for that.
    pub pieces: Option<Vec<Shape>>,
}

impl Form {
    pub const NOTHING: Self = Self { lane: Lane::signed(32), count: 0, is_vector: false };

    fn of(module: &Module, ty: TypeId) -> Option<Self> {
        let vector = module.types.as_vector(ty);
        let (count, scalar) = vector.unwrap_or((1, ty));
        let bits = || u32::try_from(module.bits_of(scalar)?).ok().filter(|n| (1..=128).contains(n));
        let lane = match module.types[scalar] {
            Type::Float(FloatKind::Half | FloatKind::Float | FloatKind::Double) => {
                Lane::float(bits()?)
            }
            // Other floats can only be moved.
            Type::Int(_) | Type::Ptr { .. } | Type::Float(_) => Lane::signed(bits()?),
            _ => return None,
        };
        Some(Self { lane, count, is_vector: vector.is_some() })
    }
}

impl Layout {
    pub fn of(module: &Module, ty: TypeId) -> Option<Self> {
        let mut layout = Self::default();
        if !matches!(module.types[ty], Type::Void | Type::Metadata | Type::Token) {
            layout.add(module, ty, 0, &mut { MOST_PARTS })?;
            layout.padded_size =
                module.store_size_of(ty).filter(|_| Form::of(module, ty).is_none());
        }
        layout.pieces = Shape::pieces(module, ty);
        Some(layout)
    }

    fn add(&mut self, module: &Module, ty: TypeId, offset: u64, room: &mut u32) -> Option<()> {
        let form = Form::of(module, ty);
        *room = room.checked_sub(form.map_or(1, |form| form.count))?;
        if let Some(form) = form {
            self.leaves.push((offset, form));
            return Some(());
        }
        (0..module.types.member_count(ty)?).try_for_each(|index| {
            let offset = offset + member_offset(module, ty, index as usize)?;
            self.add(module, module.types.member(ty, index)?, offset, room)
        })
    }

    /// That of the first member, in an aggregate.
    pub fn form(&self) -> Form {
        self.leaves.first().map_or(Form::NOTHING, |leaf| leaf.1)
    }

    /// The type of each lane.
    pub fn lanes(&self) -> impl Iterator<Item = Lane> {
        self.leaves.iter().flat_map(|(_, form)| (0..form.count).map(|_| form.lane))
    }

    pub fn filled_with(&self, bits: Bits) -> Lanes {
        self.lanes().map(|lane| fitted(bits, lane.bits)).collect()
    }

    pub fn packed(&self, lanes: &[Bits]) -> impl Iterator<Item = (Shape, Bits)> {
        let mut rest = lanes.iter().copied();
        self.pieces.iter().flatten().map(move |&shape| {
            let own = rest.by_ref().take(shape.count.unwrap_or(1) as usize);
            (shape, Bits::join(shape.lane.bits, own))
        })
    }

    /// Takes as many pieces as it has.
    pub fn unpacked(&self, pieces: impl Iterator<Item = Bits>) -> Lanes {
        let pieces = self.pieces.iter().flatten().zip(pieces);
        pieces.flat_map(|(shape, bits)| shape.lanes(bits)).collect()
    }
}

/// The same bits in lanes of another width. In big-endian order, the first lane is the highest.
pub fn regrouped(lanes: &[Bits], [from, to]: [u32; 2], is_big_endian: bool) -> Lanes {
    let total = lanes.len() as u32 * from;
    let from_lowest =
        |index: u32, count: u32| if is_big_endian { count - 1 - index } else { index };
    let lane = |index| {
        let start = from_lowest(index, total / to) * to;
        let (mut bits, mut has_poison) = (Bits::ZERO, false);
        for source in start / from..(start + to).div_ceil(from) {
            let (part, at) = (lanes[from_lowest(source, total / from) as usize], source * from);
            has_poison |= is_poison(part) && from < 128;
            bits = bits | part.low(from) >> start.saturating_sub(at) << at.saturating_sub(start);
        }
        if has_poison { bits.low(to).forgotten() } else { bits.low(to) }
    };
    (0..total / to).map(lane).collect()
}
