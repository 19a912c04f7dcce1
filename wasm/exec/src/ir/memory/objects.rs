//! The objects of one run: those that the scene gives both sides, and the side's own.

use std::ops::Range;
use std::rc::Rc;

use passlens_ir::{sign_extend, truncate};

use super::{Base, Contents};
use crate::Bits;
use crate::address::{ARGUMENTS, OBJECTS};
use crate::ir::frame::{Blame, Frame};
use crate::ir::layout::Form;

pub type ObjectId = u16;

/// The addresses of `alloca`s, and those of the heap for pointers of 32 bits and of more.
const STACK: Range<u64> = OBJECTS..ARGUMENTS;
const HEAP: Range<u64> = 0xa000_0000..0xf000_0000;
const WIDE_HEAP: Range<u64> = 0x80_0000_0000..0xf0_0000_0000;
/// Between two objects, so that none starts where another ends.
const GAP: u64 = 16;

/// What a pointer is based on. It lies above the address, in bits 64 to 95 of a lane.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Provenance {
    pub object: ObjectId,
    /// The argument that it came through, if that has restrictions.
    pub tag: u16,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Stack,
    Heap,
    /// What a pointer of the input points to. It is as small as the first side lets it be.
    Input,
    Variable,
    Constant,
    Function,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Life {
    Alive,
    /// An `alloca` outside its lifetime markers. It reads as poison.
    Dormant,
    Over,
}

#[derive(Clone)]
pub struct Object {
    pub name: Rc<str>,
    pub kind: Kind,
    pub address: u64,
    /// The width of pointers to it.
    pub bits: u32,
    /// `None` leaves it to the scene.
    pub size: Option<u64>,
    pub align: u64,
    pub contents: Contents,
    pub life: Life,
    /// An unknown call can find it by itself.
    pub is_exposed: bool,
    /// The `noalias` arguments that point to it now.
    pub shields: u32,
}

/// Where a first side puts its own objects.
#[derive(Clone, Default, PartialEq)]
pub enum Placement {
    /// Each is no more aligned than it has to be.
    #[default]
    Loose,
    Packed,
    Downwards,
    Aligned,
    /// These objects lie at these addresses, and the others out of their way.
    At(Vec<(ObjectId, u64)>),
}

#[derive(Default)]
pub struct Objects {
    /// By id. Each is made when the run first meets it.
    outer: Vec<Option<Object>>,
    locals: Vec<Object>,
    /// The bytes of the stack and of the heap that are taken.
    taken: [u64; 2],
    /// The latest call that wrote to all that is exposed.
    pub generation: u32,
    /// The locals whose address became a number, in that order.
    pub observed: Vec<ObjectId>,
    pub has_stored_local: bool,
    /// The places written since this was last emptied, if they are wanted.
    pub written: Option<Vec<(ObjectId, Range<i64>)>>,
}

impl Provenance {
    /// That of a number made into a pointer: whichever object lies at its address.
    pub const ANY: Self = Self::new(0);
    /// That of a pointer which is based on null.
    pub const NOTHING: Self = Self::new(1);
    /// The scene's objects start here, and each side's own at [`Self::FIRST_LOCAL`].
    pub const FIRST_OUTER: ObjectId = 2;
    pub const FIRST_LOCAL: ObjectId = 0x4000;

    pub const fn new(object: ObjectId) -> Self {
        Self { object, tag: 0 }
    }

    #[inline]
    pub fn of(pointer: Bits) -> Self {
        Self { object: (pointer.value >> 64) as u16, tag: (pointer.value >> 80) as u16 }
    }

    #[inline]
    pub fn on(self, address: Bits) -> Bits {
        let above = u128::from(self.object) << 64 | u128::from(self.tag) << 80;
        Bits { value: truncate(address.value, 64) | above, undefined: address.low(64).undefined }
    }

    pub fn is_local(self) -> bool {
        self.object >= Self::FIRST_LOCAL
    }

    pub fn is_known(self) -> bool {
        self.object >= Self::FIRST_OUTER
    }
}

impl Object {
    #[inline]
    pub fn offset_of(&self, address: u64) -> i64 {
        sign_extend(address.wrapping_sub(self.address).into(), self.bits) as i64
    }

    /// Such as `%p + 4`.
    pub fn describe(&self, offset: i64) -> String {
        match offset {
            _ if self.name.is_empty() => format!("{:#x}", self.address.wrapping_add_signed(offset)),
            0 => self.name.to_string(),
            ..0 => format!("{} - {}", self.name, offset.unsigned_abs()),
            _ => format!("{} + {offset}", self.name),
        }
    }
}

impl Objects {
    /// One that the run has met.
    #[inline]
    pub fn get(&self, id: ObjectId) -> Option<&Object> {
        match id.checked_sub(Provenance::FIRST_LOCAL) {
            Some(index) => self.locals.get(usize::from(index)),
            None => self.outer.get(usize::from(id))?.as_ref(),
        }
    }

    /// All that the run has met, with their ids.
    pub fn all(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        let outer = (0..).zip(&self.outer).filter_map(|(id, it)| Some((id, it.as_ref()?)));
        outer.chain((Provenance::FIRST_LOCAL..=ObjectId::MAX).zip(&self.locals))
    }

    pub fn next_local(&self) -> ObjectId {
        Provenance::FIRST_LOCAL.saturating_add(self.locals.len() as u16)
    }

    /// Ends the lives of the `alloca`s from this one on.
    pub fn pop_stack(&mut self, first: ObjectId) {
        let own = self.locals.iter_mut().skip(usize::from(first - Provenance::FIRST_LOCAL));
        own.filter(|it| it.kind == Kind::Stack).for_each(|it| it.life = Life::Over);
    }

    /// The local that an address lies in, or at the end of.
    pub fn local_at(&self, address: u64) -> Option<ObjectId> {
        if ![STACK, HEAP, WIDE_HEAP].iter().any(|region| region.contains(&address)) {
            return None;
        }
        let find = |slack: u64| {
            let size = |it: &Object| it.size.unwrap_or(0) + slack;
            self.locals.iter().rposition(|it| address.wrapping_sub(it.address) < size(it))
        };
        Some(Provenance::FIRST_LOCAL + find(0).or_else(|| find(1))? as u16)
    }
}

impl Frame {
    /// The id has to come from [`Self::resolve`], or from making the object.
    #[inline]
    pub(in crate::ir) fn object(&mut self, id: ObjectId) -> &mut Object {
        if let Some(index) = id.checked_sub(Provenance::FIRST_LOCAL) {
            return &mut self.objects.locals[usize::from(index)];
        }
        if self.objects.get(id).is_none() {
            self.meet(id);
        }
        self.objects.outer[usize::from(id)].as_mut().expect("it was just met")
    }

    fn meet(&mut self, id: ObjectId) {
        let outer = self.scene().outer(id).clone();
        let mut object = Object {
            name: outer.name.clone(),
            kind: outer.kind,
            address: outer.address,
            bits: outer.bits,
            size: outer.size,
            align: outer.align,
            contents: Contents::new(Base::Stream(outer.stream(0))),
            life: Life::Alive,
            is_exposed: outer.is_exposed,
            shields: 0,
        };
        if object.is_exposed && self.objects.generation != 0 {
            object.contents.base = Base::Stream(outer.stream(self.objects.generation));
        }
        let count = self.objects.outer.len().max(usize::from(id) + 1);
        self.objects.outer.resize(count, None);
        self.objects.outer[usize::from(id)] = Some(object);
        if outer.kind != Kind::Input {
            self.initialise(id, &outer.name[1..]);
        }
    }

    /// The object that a pointer may go to.
    #[inline]
    pub(in crate::ir) fn resolve(&mut self, pointer: Bits, bits: u32) -> Option<ObjectId> {
        let provenance = Provenance::of(pointer);
        if provenance.is_known() && self.objects.get(provenance.object).is_some() {
            return Some(provenance.object);
        }
        if provenance.is_known() || provenance.object == Provenance::NOTHING.object {
            return self.scene().has(provenance.object).then_some(provenance.object);
        }
        let address = truncate(pointer.value, bits) as u64;
        self.objects.local_at(address).or_else(|| self.scene().object_at(address, bits))
    }

    /// The address of a global, by its name without `@`.
    pub(in crate::ir) fn global(&mut self, name: &Rc<str>, form: Form) -> Bits {
        let Some((id, address)) = self.scene().global(name, form.lane.bits) else {
            return Provenance::NOTHING.on(Bits::of(1));
        };
        if form.lane.bits < 32 {
            self.distrust(|| "pointers are so narrow that objects may share addresses".into());
        }
        Provenance::new(id).on(address.into())
    }

    /// Makes an object of the side's own.
    pub(in crate::ir) fn allocate(
        &mut self,
        (kind, name): (Kind, &Rc<str>),
        (size, align): (u64, u64),
        bits: u32,
        base: Base,
    ) -> Bits {
        let id = self.objects.next_local();
        let address = self.place(id, kind, (size, align.max(1)), bits);
        let Some(mut address) = address.filter(|_| id < ObjectId::MAX) else {
            self.fail(Blame::Limit, "allocates more than a run can hold");
            return Provenance::NOTHING.on(Bits::ZERO);
        };
        if bits < 32 {
            self.distrust(|| "pointers are so narrow that objects may share addresses".into());
            address = truncate((address | 1 << (bits - 1)).into(), bits) as u64;
        }
        self.objects.locals.push(Object {
            name: name.clone(),
            kind,
            address,
            bits,
            size: Some(size),
            align,
            contents: Contents::new(base),
            life: Life::Alive,
            is_exposed: false,
            shields: 0,
        });
        Provenance::new(id).on(address.into())
    }

    fn place(&mut self, id: ObjectId, kind: Kind, room: (u64, u64), bits: u32) -> Option<u64> {
        let (size, align) = room;
        let is_heap = kind == Kind::Heap || size > (STACK.end - STACK.start) / 4;
        let mut region = match is_heap && !self.is_flat() {
            true if bits >= 40 => WIDE_HEAP,
            true => HEAP,
            false => STACK,
        };
        if let Placement::At(addresses) = &self.choices.placement {
            match addresses.iter().find(|it| it.0 == id) {
                Some(&(_, address)) if address.is_multiple_of(align) => return Some(address),
                _ => region.start += (region.end - region.start) / 2,
            }
        }
        let taken = &mut self.objects.taken[usize::from(is_heap)];
        let next = region.start + *taken;
        let start = match self.choices.placement {
            Placement::Packed => next.checked_next_multiple_of(align)?,
            Placement::Aligned => (next + GAP).checked_next_multiple_of(align.max(1 << 12))?,
            Placement::Downwards => {
                let start = (region.end - *taken).checked_sub(size.max(1))? / align * align;
                *taken = region.end - start;
                return (start >= region.start).then_some(start);
            }
            _ => (next + GAP).checked_next_multiple_of(align.checked_mul(2)?)? + align,
        };
        let end = start.checked_add(size.max(1)).filter(|&end| end <= region.end)?;
        *taken = end - region.start;
        Some(start)
    }

    /// Notes that the address of an object has become a number.
    pub(in crate::ir) fn observe(&mut self, provenance: Provenance) {
        if provenance.is_local() && !self.objects.observed.contains(&provenance.object) {
            self.objects.observed.push(provenance.object);
        }
        if self.guards.forbids_capture(provenance) {
            self.doubt_of_undefined =
                Some("the first side takes the address of an argument that is `captures(none)`");
        }
    }

    /// A pointer as a message shows it: `%p + 4`, `null` or a number.
    pub(crate) fn describe(&self, pointer: Bits, bits: u32) -> String {
        let (id, address) = (Provenance::of(pointer).object, truncate(pointer.value, bits) as u64);
        match self.objects.get(id) {
            Some(object) => object.describe(object.offset_of(address)),
            None => self.scene().describe(id, address),
        }
    }
}
