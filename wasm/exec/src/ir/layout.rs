//! How a value of an IR type divides into lanes, and where those lie in memory.

use passlens_ir::{FloatKind, Module, Type, TypeId};

use super::memory::Provenance;
use super::poison::{fitted, is_poison};
use crate::Bits;
use crate::lanes::Lane;
use crate::shape::Shape;
use crate::surroundings::member_offset;

/// The lanes and aggregates that one value may consist of.
const MOST_PARTS: u32 = 1 << 12;
/// An integer of over 128 bits is a row of lanes of this width, the lowest first.
pub const LIMB: u32 = 64;

pub type Lanes = Vec<Bits>;

/// A scalar or a vector, of any length.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Form {
    pub lane: Lane,
    pub count: u32,
    pub is_vector: bool,
    pub class: Class,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Integer,
    Float(FloatKind),
    Pointer { space: u32 },
}

#[derive(Default)]
pub struct Layout {
    /// The scalars and vectors in it, each with its offset in memory.
    pub leaves: Vec<(u64, Form)>,
    /// The bytes that a store covers.
    pub size: u64,
    pub is_aggregate: bool,
    /// The width of an integer of over 128 bits.
    pub wide: Option<u32>,
    /// As it is passed and shown; `None` if it is too large for that.
    pub pieces: Option<Vec<Shape>>,
}

impl Form {
    pub const NOTHING: Self = Self { count: 0, ..Self::integer(32) };

    pub const fn integer(bits: u32) -> Self {
        Self { lane: Lane::signed(bits), count: 1, is_vector: false, class: Class::Integer }
    }

    fn of(module: &Module, ty: TypeId) -> Option<Self> {
        let vector = module.types.as_vector(ty);
        let (count, scalar) = vector.unwrap_or((1, ty));
        let class = match module.types[scalar] {
            Type::Int(_) => Class::Integer,
            Type::Float(kind) => Class::Float(kind),
            Type::Ptr { space } => Class::Pointer { space },
            _ => return None,
        };
        let most = if matches!(class, Class::Pointer { .. }) { 64 } else { 128 };
        let bits =
            u32::try_from(module.bits_of(scalar)?).ok().filter(|n| (1..=most).contains(n))?;
        let lane = match class {
            Class::Float(FloatKind::Half | FloatKind::Float | FloatKind::Double) => {
                Lane::float(bits)
            }
            _ => Lane::signed(bits),
        };
        Some(Self { lane, count, is_vector: vector.is_some(), class })
    }

    #[inline]
    pub fn is_pointer(self) -> bool {
        matches!(self.class, Class::Pointer { .. })
    }

    /// Cuts a lane to its width. A pointer keeps its provenance.
    #[inline]
    pub fn fit(self, lane: Bits) -> Bits {
        let cut = fitted(lane, self.lane.bits);
        if self.is_pointer() && !is_poison(lane) { Provenance::of(lane).on(cut) } else { cut }
    }
}

impl Layout {
    pub fn of(module: &Module, ty: TypeId) -> Option<Self> {
        let mut layout = Self::default();
        if !matches!(module.types[ty], Type::Void | Type::Metadata | Type::Token) {
            layout.add(module, ty, 0, &mut { MOST_PARTS })?;
            layout.size = module.store_size_of(ty)?;
            layout.wide = wide(module, ty);
            layout.is_aggregate = layout.wide.is_none() && Form::of(module, ty).is_none();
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
        if let Some(bits) = wide(module, ty) {
            *room = room.checked_sub(bits / 4)?;
            for done in (0..bits).step_by(LIMB as usize) {
                let own = LIMB.min(bits - done);
                let from_the_end = bits.div_ceil(8) - done / 8 - own.div_ceil(8);
                let place = if module.layout().big_endian { from_the_end } else { done / 8 };
                self.leaves.push((offset + u64::from(place), Form::integer(own)));
            }
            return Some(());
        }
        if module.types.as_vector(ty).is_some() {
            return None;
        }
        (0..module.types.member_count(ty)?).try_for_each(|index| {
            let offset = offset + member_offset(module, ty, index as usize)?;
            self.add(module, module.types.member(ty, index)?, offset, room)
        })
    }

    /// That of the first member, in an aggregate.
    #[inline]
    pub fn form(&self) -> Form {
        self.leaves.first().map_or(Form::NOTHING, |leaf| leaf.1)
    }

    /// For each lane, the scalar or vector that it is part of.
    pub fn forms(&self) -> impl Iterator<Item = Form> {
        self.leaves.iter().flat_map(|&(_, form)| std::iter::repeat_n(form, form.count as usize))
    }

    pub fn lane_count(&self) -> usize {
        self.leaves.iter().map(|leaf| leaf.1.count as usize).sum()
    }

    pub fn filled_with(&self, bits: Bits) -> Lanes {
        self.forms().map(|form| fitted(bits, form.lane.bits)).collect()
    }

    /// Any value at all, but no poison.
    pub fn opened(&self) -> Lanes {
        self.forms().map(|form| Bits::UNDEFINED.low(form.lane.bits)).collect()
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

fn wide(module: &Module, ty: TypeId) -> Option<u32> {
    if let Type::Int(bits @ 129..) = module.types[ty] { Some(bits) } else { None }
}

/// The same bits in lanes of another width. In big-endian order, the first lane is the highest.
pub fn regrouped(lanes: &[Bits], [from, to]: [u32; 2], is_big_endian: bool) -> Lanes {
    if from == to {
        return lanes.to_vec();
    }
    let total = lanes.len() as u32 * from;
    let from_lowest =
        |index: u32, count: u32| if is_big_endian { count - 1 - index } else { index };
    let lane = |index| {
        let start = from_lowest(index, total / to) * to;
        let (mut bits, mut has_poison) = (Bits::ZERO, false);
        for source in start / from..(start + to).div_ceil(from) {
            let (part, at) = (lanes[from_lowest(source, total / from) as usize], source * from);
            has_poison |= is_poison(part);
            bits = bits | part.low(from) >> start.saturating_sub(at) << at.saturating_sub(start);
        }
        if has_poison { bits.low(to).forgotten() } else { bits.low(to) }
    };
    (0..total / to).map(lane).collect()
}
