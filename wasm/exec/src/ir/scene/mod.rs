//! One input, as both sides meet it.
//!
//! Only the arguments are fixed at the start. Memory, the results of calls and what calls do are
//! drawn when a side first asks, from the seed and the place, and to suit the type asked for. The
//! objects that pointers lead to grow to hold what the first side touches, and no more.

mod palette;

use std::ops::Range;
use std::rc::Rc;

use fastrand::Rng;
pub use palette::{Palette, Want, buffer};
use passlens_ir::truncate;
use rustc_hash::FxHashMap;

use super::attributes::{Rights, WRITE};
use super::layout::{Class, Form};
use super::memory::{Byte, Kind, ObjectId, Provenance, encode};
use super::poison::is_poison;
use super::unit::Unit;
use crate::address::{BUFFER_SPAN, GLOBAL_SPAN, GLOBALS, GlobalSlots, PRIVATE, hash_of_name};
use crate::{Bits, Fill};

/// Now and then an argument's object cannot grow past these, so that `inbounds` makes poison.
const BOUNDS: [Range<i64>; 3] = [0..16, 0..256, -256..64];
const BOUNDS_TEXTS: [&str; 3] = [
    "starts an object of at most 16 bytes",
    "starts an object of at most 256 bytes",
    "has at most 256 bytes of its object before it, and 64 after",
];

/// What all runs of one pair have in common.
pub struct Setting {
    pub units: [Rc<Unit>; 2],
    pub is_big_endian: bool,
    /// A pointer of the default address space.
    pub address_form: Form,
    /// The pair was not made by a pass of a real LLVM, so it is also held to the rules that LLVM
    /// itself is known to bend.
    pub is_strict: bool,
    /// What made the second side may know all callers and users of what is local to the module.
    pub is_of_module: bool,
    pub palette: Palette,
    pub slots: GlobalSlots,
}

/// An object that both sides have.
#[derive(Clone)]
pub struct Outer {
    /// With its sigil; empty if it has none.
    pub name: Rc<str>,
    pub kind: Kind,
    pub address: u64,
    pub bits: u32,
    pub size: Option<u64>,
    pub align: u64,
    pub is_exposed: bool,
    /// Without a size: the offsets that the first side needs.
    pub hull: Option<Range<i64>>,
    is_writable: bool,
    /// The offset at which the first side frees it.
    pub freed_at: Option<i64>,
}

/// Where a value went that was drawn.
#[derive(Clone)]
pub enum Origin {
    Memory {
        stream: u32,
        offset: i32,
    },
    /// Of the call of this number, from 1.
    Result {
        call: u32,
        callee: Rc<str>,
    },
    /// Each option but the first, as a text that completes a sentence on the subject.
    Deed {
        call: u32,
        callee: Rc<str>,
        options: &'static [&'static str],
    },
}

#[derive(Clone)]
pub struct Draw {
    pub key: u32,
    pub form: Form,
    pub value: Bits,
    pub origin: Origin,
}

pub struct Scene {
    pub setting: Rc<Setting>,
    pub seed: u32,
    pub fill: Fill,
    pinned: Vec<(u32, Bits)>,
    pub draws: Vec<Draw>,
    drawn: FxHashMap<u32, usize>,
    cells: FxHashMap<(u32, i32), Byte>,
    outers: Vec<Outer>,
    by_address: FxHashMap<u64, ObjectId>,
    by_name: FxHashMap<Rc<str>, ObjectId>,
    /// The pointers that a later one may be near to.
    pub pointers: Vec<(u64, Class)>,
    /// A call has written to all that it could find.
    pub is_all_writable: bool,
}

/// The same on every machine.
pub fn hash(words: &[u64]) -> u32 {
    let mix =
        |hash: u64, &word: &u64| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    (mix(words.iter().fold(1, mix), &0) >> 16) as u32
}

impl Outer {
    /// Names its contents after the call of this generation, or at the start.
    pub fn stream(&self, generation: u32) -> u32 {
        hash(&[self.address, generation.into()])
    }
}

/// The distance between the objects that pointers of this width lead to.
fn span(bits: u32) -> u64 {
    if bits >= 32 { BUFFER_SPAN } else { 1 << bits.saturating_sub(3).max(1) }
}

impl Setting {
    /// The address of a global is as little aligned as both sides allow.
    pub fn address_of(&self, name: &str, bits: u32) -> u64 {
        let symbols = self.units.iter().filter_map(|unit| unit.symbol(name));
        let aligns = symbols.map(|it| it.align.filter(|_| !it.is_stale).unwrap_or(GLOBAL_SPAN));
        let offset = aligns.max().unwrap_or(0) % GLOBAL_SPAN;
        let is_against_machine = Rc::ptr_eq(&self.units[0], &self.units[1]);
        let address = self.slots.address_of(name) + if is_against_machine { 0 } else { offset };
        if bits >= 32 {
            address
        } else {
            truncate(((address / GLOBAL_SPAN * 64) | (1 << (bits - 1))).into(), bits) as u64
        }
    }
}

impl Scene {
    pub fn new(setting: &Rc<Setting>, seed: u32, fill: Fill, pinned: &[(u32, Bits)]) -> Self {
        Self {
            setting: setting.clone(),
            seed,
            fill,
            pinned: pinned.to_vec(),
            draws: vec![],
            drawn: FxHashMap::default(),
            cells: FxHashMap::default(),
            outers: vec![],
            by_address: FxHashMap::default(),
            by_name: FxHashMap::default(),
            pointers: vec![],
            is_all_writable: false,
        }
    }

    /// Whether the run depended on nothing but its arguments' values.
    pub fn is_bare(&self) -> bool {
        self.draws.is_empty()
            && self.outers.iter().all(|it| it.kind != Kind::Input || it.hull.is_none())
    }

    pub fn has(&self, id: ObjectId) -> bool {
        id.checked_sub(Provenance::FIRST_OUTER)
            .is_some_and(|it| usize::from(it) < self.outers.len())
    }

    pub fn outer(&mut self, id: ObjectId) -> &mut Outer {
        &mut self.outers[usize::from(id - Provenance::FIRST_OUTER)]
    }

    pub fn outers(&self) -> impl Iterator<Item = (ObjectId, &Outer)> {
        (Provenance::FIRST_OUTER..).zip(&self.outers)
    }

    fn add(&mut self, name: Rc<str>, kind: Kind, address: u64, bits: u32) -> Option<ObjectId> {
        let id = Provenance::FIRST_OUTER + self.outers.len() as u16;
        let (is_exposed, is_writable) = (kind == Kind::Input, kind == Kind::Variable);
        let (size, hull, freed_at) = (None, None, None);
        let outer = Outer {
            name,
            kind,
            address,
            bits,
            size,
            align: 1,
            is_exposed,
            hull,
            is_writable,
            freed_at,
        };
        (id < Provenance::FIRST_LOCAL).then(|| self.outers.push(outer)).map(|()| id)
    }

    /// A global, by its name without `@`, and its address.
    pub fn global(&mut self, name: &Rc<str>, bits: u32) -> Option<(ObjectId, u64)> {
        if let Some(&id) = self.by_name.get(name) {
            return Some((id, self.outer(id).address));
        }
        let symbol = self.setting.units.iter().find_map(|unit| unit.symbol(name));
        let address = self.setting.address_of(name, bits);
        let kind = symbol.as_ref().map_or(Kind::Variable, |it| it.kind);
        let id = self.add(format!("@{name}").into(), kind, address, bits)?;
        if let Some(symbol) = symbol {
            let outer = self.outer(id);
            (outer.size, outer.align) = (symbol.size, symbol.align.unwrap_or(1));
            outer.is_exposed = kind == Kind::Variable && !symbol.is_local;
        }
        self.by_name.insert(name.clone(), id);
        Some((id, address))
    }

    /// The object that lies around an address. Any that is not a side's own may have one.
    pub fn object_at(&mut self, address: u64, bits: u32) -> Option<ObjectId> {
        if GLOBALS.contains(&address) {
            let (name, _) = self.setting.slots.global_at(address)?;
            return self.global(&name.into(), bits).map(|it| it.0);
        }
        let span = span(bits);
        let middle = truncate((address.wrapping_add(span / 2) / span * span).into(), bits) as u64;
        if let Some(&id) = self.by_address.get(&middle) {
            return Some(id);
        }
        let id = (!PRIVATE.contains(&address))
            .then(|| self.add("".into(), Kind::Input, middle, bits))??;
        self.by_address.insert(middle, id);
        Some(id)
    }

    /// Gives an address of the input its provenance.
    pub fn pointer(&mut self, address: Bits, form: Form) -> Bits {
        if !form.is_pointer() || !address.is_defined() || address.value == 0 {
            return address;
        }
        if self.pointers.len() < 16 {
            self.pointers.push((address.value as u64, form.class));
        }
        let id = self.object_at(address.value as u64, form.lane.bits);
        id.map_or(Provenance::NOTHING, Provenance::new).on(address)
    }

    /// Calls an object after the first argument that points to it, and counts offsets from there.
    pub fn name_after(&mut self, pointer: Bits, name: &Rc<str>) {
        let id = Provenance::of(pointer).object;
        if self.has(id) && self.outer(id).name.is_empty() {
            let outer = self.outer(id);
            (outer.name, outer.address) = (name.clone(), pointer.value as u64);
        }
    }

    pub fn describe(&self, id: ObjectId, address: u64) -> String {
        let is_near =
            |it: &Outer| it.address.abs_diff(address) < span(it.bits).min(GLOBAL_SPAN) / 2;
        let mut named = self.outers().filter(|(_, it)| !it.name.is_empty());
        match named.find(|&(own, it)| own == id || id == 0 && is_near(it)) {
            _ if address == 0 => "null".into(),
            Some((_, it)) if it.address == address => it.name.to_string(),
            Some((_, it)) if it.address < address => {
                format!("{} + {}", it.name, address - it.address)
            }
            Some((_, it)) => format!("{} - {}", it.name, it.address - address),
            None => format!("{address:#x}"),
        }
    }

    /// Makes an object hold these offsets, if any object can.
    pub fn extend(&mut self, id: ObjectId, range: Range<i64>, rights: Rights) -> bool {
        let (name, kind) = (self.outer(id).name.clone(), self.outer(id).kind);
        let is_bounded = self.fill == Fill::Edges && kind == Kind::Input && !name.is_empty();
        let bounds = if is_bounded { self.deed((0, &name), &BOUNDS_TEXTS, 5) } else { 0 };
        let outer = self.outer(id);
        let reach = (span(outer.bits) / 2) as i64;
        let widest = if kind == Kind::Input { -reach..reach - 1 } else { 0..reach - 1 };
        let most = bounds.checked_sub(1).map_or(widest, |it| BOUNDS[it as usize].clone());
        let fits = outer.freed_at.unwrap_or(i64::MIN).max(most.start) <= range.start
            && range.end <= most.end;
        if fits {
            let hull = outer.hull.get_or_insert(range.clone());
            *hull = hull.start.min(range.start)..hull.end.max(range.end);
            outer.is_writable |= rights & WRITE != 0;
        }
        fits
    }

    /// Why the second side may not go to these offsets.
    pub fn lacks(&mut self, id: ObjectId, range: Range<i64>, rights: Rights) -> Option<String> {
        let (is_all_writable, outer) = (self.is_all_writable, self.outer(id));
        match &outer.hull {
            Some(hull) if range.start < hull.start || hull.end < range.end => Some(format!(
                "outside the {} bytes that the first side needs",
                hull.end - hull.start
            )),
            Some(_) if rights & WRITE == 0 || outer.is_writable || is_all_writable => None,
            Some(_) => Some("which may be read-only".into()),
            None => Some("where the first side needs no memory".into()),
        }
    }

    fn drawn(
        &mut self,
        key: u32,
        form: Form,
        origin: Origin,
        make: impl FnOnce(&Self, &mut Rng) -> Bits,
    ) -> Bits {
        if let Some(&index) = self.drawn.get(&key) {
            return form.fit(self.draws[index].value);
        }
        let value = match self.pinned.iter().find(|it| it.0 == key) {
            Some(&(_, value)) => super::poison::fitted(value, form.lane.bits),
            None => make(self, &mut Rng::with_seed(u64::from(key) << 32 | u64::from(self.seed))),
        };
        self.drawn.insert(key, self.draws.len());
        self.draws.push(Draw { key, form, value, origin });
        value
    }

    /// A value of the input. It is the same each time that its key is asked for.
    pub fn value(&mut self, key: u32, want: &Want, origin: Origin) -> Bits {
        let value = self.drawn(key, want.form, origin, |scene, random| {
            let has_poison = scene.fill == Fill::Edges && scene.seed % 2 == 1;
            let palette = &scene.setting.palette;
            palette.value(want, (scene.fill, has_poison), &scene.pointers, random)
        });
        self.pointer(value, want.form)
    }

    /// What a call does: 0, or with a chance of one in `odds` the number of one of the options.
    pub fn deed(
        &mut self,
        (call, callee): (u32, &Rc<str>),
        options: &'static [&'static str],
        odds: u32,
    ) -> u32 {
        let key = hash(&[call.into(), hash_of_name(callee), hash_of_name(options[0])]);
        let (count, origin) =
            (options.len() as u32, Origin::Deed { call, callee: callee.clone(), options });
        let deed = self.drawn(key, Form::integer(8), origin, |scene, random| {
            let is_calm = scene.fill == Fill::Small || scene.fill == Fill::Floats && odds > 2;
            if is_calm || random.u32(..odds) != 0 {
                Bits::ZERO
            } else {
                random.u32(1..=count).into()
            }
        });
        if is_poison(deed) { 0 } else { deed.value as u32 % (count + 1) }
    }

    /// A byte of the input that has been read has its value.
    #[inline]
    pub fn peek(&self, byte: Byte) -> Byte {
        match byte {
            Byte::Unread { stream, offset } => *self.cells.get(&(stream, offset)).unwrap_or(&byte),
            _ => byte,
        }
    }

    /// Gives the bytes of one value theirs.
    pub fn read(&mut self, bytes: &mut [Byte], width: u32, want: &Want, is_second: bool) {
        bytes.iter_mut().for_each(|byte| *byte = self.peek(*byte));
        if let Byte::Unread { stream, offset } = bytes[0]
            && bytes.iter().zip(offset..).all(|(&it, offset)| it == Byte::Unread { stream, offset })
        {
            let whole = if width == want.form.lane.bits { want.form } else { Form::integer(width) };
            let key = hash(&[stream.into(), offset as u64]);
            let value =
                self.value(key, &Want { form: whole, ..*want }, Origin::Memory { stream, offset });
            let mut made = encode(value, want.form, width, [false, self.setting.is_big_endian]);
            // What the first side only copies may be poison in part.
            if is_second
                && self.setting.is_strict
                && self.fill == Fill::Edges
                && key % 4 == self.seed % 4
            {
                made[0] = Byte::Poison;
            }
            for ((byte, made), offset) in bytes.iter_mut().zip(made).zip(offset..) {
                self.cells.insert((stream, offset), made);
                *byte = made;
            }
        }
        for byte in bytes.chunks_mut(1).filter(|it| matches!(it[0], Byte::Unread { .. })) {
            self.read(byte, 8, &Want::plain(Form::integer(8)), false);
        }
    }
}
