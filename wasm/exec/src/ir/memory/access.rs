//! Loads and stores: whether they are allowed, and how values become bytes and back.

use passlens_ir::truncate;

use super::contents::packing;
use super::{Base, Byte, Contents, Kind, Life, ObjectId, Provenance, encode};
use crate::Bits;
use crate::ir::attributes::{READ, Rights, WRITE};
use crate::ir::frame::{Blame, Frame};
use crate::ir::instruction::Slot;
use crate::ir::layout::{Class, Form, Lanes, Layout, regrouped};
use crate::ir::poison::{POISON, is_poison, poison_if};
use crate::ir::promises::Promise;
use crate::ir::scene::Want;
use crate::memory::LINE;

/// Moving this many bytes takes the fuel of one instruction.
const BYTES_PER_FUEL: u64 = 8;
/// Against machine code, no more bytes of a `dereferenceable` argument count as read.
const MOST_READABLE: u64 = 1 << 12;
/// An access may rely on its alignment for up to this many bytes being there.
const WIDEST_SLACK: u64 = 64;

/// Where an access goes. One that is not allowed goes nowhere, and reads poison.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Place {
    pub(crate) object: Option<ObjectId>,
    pub(crate) offset: i64,
    address: u64,
}

impl Place {
    pub(in crate::ir) fn inside(object: ObjectId, offset: i64) -> Self {
        Self { object: Some(object), offset, address: 0 }
    }

    #[must_use]
    pub fn after(self, bytes: u64) -> Self {
        let (offset, address) =
            (self.offset.wrapping_add_unsigned(bytes), self.address.wrapping_add(bytes));
        Self { offset, address, ..self }
    }
}

/// A vector lies in memory as the integer of its size does. This is the width to move it in.
fn unit(form: Form) -> Option<u32> {
    let is_packed = !form.lane.bits.is_multiple_of(8);
    let whole = form.lane.bits * if is_packed { form.count } else { 1 };
    if whole <= 128 { Some(whole) } else { whole.is_multiple_of(64).then_some(64) }
}

impl Frame {
    /// The place of an access, which ends the run if it is not allowed.
    pub fn reach(&mut self, pointer: Bits, size: u64, align: u64, is_a_write: bool) -> Place {
        let form = Form { class: Class::Pointer { space: 0 }, ..self.setting.address_form };
        self.access((pointer, form), (size, align), if is_a_write { WRITE } else { READ })
    }

    /// As [`Self::reach`], through a pointer of any address space.
    pub(in crate::ir) fn access(
        &mut self,
        (pointer, form): (Bits, Form),
        (size, align): (u64, u64),
        rights: Rights,
    ) -> Place {
        let address = truncate(self.known(pointer, "an address"), form.lane.bits) as u64;
        let Some(id) = self.target_of(pointer, form) else { return Place::default() };
        let verb = if rights & WRITE == 0 { "reads" } else { "writes" };
        let object = self.object(id);
        let (offset, kind, life) = (object.offset_of(address), object.kind, object.life);
        let addresses = address..address.saturating_add(size);
        let refusal = if !address.is_multiple_of(align.max(1)) {
            Some((Blame::Input, format!("which is not aligned to {align}")))
        } else if life == Life::Over || life == Life::Dormant && rights != READ {
            Some((Blame::Function, "whose lifetime is over".into()))
        } else if rights & WRITE != 0 && matches!(kind, Kind::Constant | Kind::Function) {
            Some((Blame::Function, "which is constant".into()))
        } else if self.guards.rights(Provenance::of(pointer), id, kind) & rights != rights {
            Some((Blame::Function, "against its attributes".into()))
        } else if rights & READ != 0
            && self.guards.is_unwritten(Provenance::of(pointer), &addresses)
        {
            Some((Blame::Function, "before the write that `initializes` promises".into()))
        } else {
            self.outside(id, (offset, size, align), rights)
        };
        if let Some((blame, reason)) = refusal {
            let place = self.object(id).describe(offset);
            self.fail(blame, &format!("{verb} `{place}`, {reason}"));
        }
        if self.end.is_some() || life != Life::Alive {
            return Place::default();
        }
        if rights & WRITE != 0 {
            self.guards.note_initialised(Provenance::of(pointer), Some(addresses));
        }
        let range = offset..offset.saturating_add_unsigned(size);
        if let Some(written) = self.objects.written.as_mut().filter(|_| rights & WRITE != 0) {
            written.push((id, range.clone()));
        }
        self.log_access((Provenance::of(pointer), id), range, rights & WRITE != 0);
        Place { object: Some(id), offset, address }
    }

    fn target_of(&mut self, pointer: Bits, form: Form) -> Option<ObjectId> {
        let is_null = truncate(pointer.value, form.lane.bits) == 0;
        self.reject(is_null && !self.is_null_valid(form), "goes through a null pointer");
        // With 32-bit pointers, an access from here may wrap around to zero.
        if self.is_flat() && truncate(pointer.value, 64).abs_diff(1 << 32) < 4096 {
            self.fail(Blame::Limit, "goes to the very end of memory");
        }
        let id = self.end.is_none().then(|| self.resolve(pointer, form.lane.bits))?;
        self.reject(id.is_none(), "goes through a pointer to no object");
        id
    }

    pub(in crate::ir) fn is_null_valid(&self, form: Form) -> bool {
        form.class != Class::Pointer { space: 0 } || self.guards.is_null_valid()
    }

    /// Why these bytes are not part of the object. A first side makes an input object hold them.
    pub(in crate::ir) fn outside(
        &mut self,
        id: ObjectId,
        (offset, size, align): (i64, u64, u64),
        rights: Rights,
    ) -> Option<(Blame, String)> {
        let (is_second, is_flat, object) = (self.is_second(), self.is_flat(), self.object(id));
        let end = i128::from(offset) + i128::from(size);
        if let Some(own) = object.size {
            if offset >= 0 && end <= own.into() {
                return None;
            }
            let padded = own.next_multiple_of(object.align.clamp(1, WIDEST_SLACK));
            if is_second && rights == READ && offset >= 0 && end <= padded.into() {
                self.distrust(|| "the second side reads the padding after an object".into());
            }
            return Some((Blame::Function, format!("outside the {own} bytes of its object")));
        }
        let end = i64::try_from(end).unwrap_or(i64::MAX);
        let slack =
            size.checked_next_multiple_of(align.clamp(1, WIDEST_SLACK)).unwrap_or(size) - size;
        let mut scene = self.scene();
        match is_second {
            _ if is_flat => None,
            true => scene.lacks(id, offset..end, rights).map(|it| (Blame::Function, it)),
            false if scene.extend(id, offset..end.saturating_add(slack as i64), rights) => None,
            false => Some((Blame::Input, "far outside its object".into())),
        }
    }

    /// Holds a pointer to `dereferenceable`.
    pub(in crate::ir) fn require_readable(
        &mut self,
        pointer: Bits,
        form: Form,
        size: u64,
        what: &str,
    ) {
        if size == 0 {
            return;
        }
        let address = truncate(self.known(pointer, "an address"), form.lane.bits) as u64;
        let id = self.resolve(pointer, form.lane.bits);
        let id = id.filter(|_| address != 0 || self.is_null_valid(form));
        let refusal = id.map_or(Some(Blame::Input), |id| {
            let object = self.object(id);
            let (offset, is_gone) = (object.offset_of(address), object.life == Life::Over);
            let outside = self.outside(id, (offset, size, 1), 0).map(|it| it.0);
            outside.or(is_gone.then_some(Blame::Function))
        });
        match refusal {
            Some(blame) => self.fail(blame, &format!("has no {size} readable bytes at {what}")),
            None if self.is_flat() => _ = self.read_flat(address, size.min(MOST_READABLE)),
            None => {}
        }
    }

    /// Holds a pointer to `writable`.
    pub(in crate::ir) fn require_writable(&mut self, pointer: Bits, form: Form, size: u64) {
        if let Some(id) =
            self.end.is_none().then(|| self.resolve(pointer, form.lane.bits)).flatten()
        {
            let object = self.object(id);
            let (offset, is_constant) = (
                object.offset_of(pointer.value as u64),
                matches!(object.kind, Kind::Constant | Kind::Function),
            );
            if is_constant || self.outside(id, (offset, size, 1), WRITE).is_some() {
                self.fail(Blame::Input, "has an argument that is `writable`, but may be read-only");
            }
        }
    }

    /// `width` bits at a place. Open bits count as `undef`.
    pub fn load(&mut self, at: Place, width: u32) -> Bits {
        self.load_unit(at, width, &Want::plain(Form::integer(width))).0
    }

    pub fn store(&mut self, at: Place, width: u32, lane: Bits) {
        self.store_unit(at, (lane, Form::integer(width)), width, true);
    }

    /// With whether its open bits are `undef`.
    pub(in crate::ir) fn load_unit(&mut self, at: Place, width: u32, want: &Want) -> (Bits, bool) {
        let (Some(id), count) = (at.object, width.div_ceil(8)) else { return (POISON, false) };
        if self.is_flat() {
            // Only a store of the same width says what the bits that round it up to bytes are.
            let bytes = self.world.memory.load(at.address, count);
            return (poison_if((bytes >> width).value != 0, bytes.low(width)), true);
        }
        let bytes = &mut [Byte::Undef; 16][..count as usize];
        self.object(id).contents.read(at.offset, bytes);
        if bytes.iter().any(|byte| matches!(byte, Byte::Unread { .. })) {
            let is_second = self.is_second();
            self.scene().read(bytes, width, want, is_second);
        }
        if self.is_watched {
            self.mirror(at.address, bytes, false);
        }
        if self.is_big_endian() {
            bytes.reverse();
        }
        self.decode(bytes, width, want.form)
    }

    /// The lowest byte comes first.
    fn decode(&mut self, bytes: &[Byte], width: u32, form: Form) -> (Bits, bool) {
        let (mut value, mut open, mut unwritten) = ([0; 16], [0; 16], [0; 16]);
        let (mut is_undef, mut is_foreign, mut provenance) = (false, false, None);
        for (index, byte) in bytes.iter().enumerate() {
            let own = match byte {
                Byte::Data(data) => {
                    (value[index], open[index]) = (data.value, data.open);
                    is_undef |= data.is_undef;
                    is_foreign |= data.packing != 0 && data.packing != packing(form, width);
                    data.provenance
                }
                Byte::Undef => {
                    unwritten[index] = 0xff;
                    Provenance::ANY
                }
                _ => return (POISON, false),
            };
            if own != Provenance::ANY
                && (!form.is_pointer() || provenance.is_some_and(|it| it != own))
            {
                self.observe(own);
            }
            provenance =
                Some(if provenance.is_none_or(|it| it == own) { own } else { Provenance::ANY });
        }
        let [value, undefined, unwritten] = [value, open, unwritten].map(u128::from_le_bytes);
        let mut lane = Bits { value, undefined };
        if !self.is_second() && (is_foreign || (lane >> width).value != 0) {
            return (POISON, false);
        }
        if unwritten != 0 {
            self.has_read_uninitialised = true;
            let fresh = if self.is_second() { self.sample_undef(width) } else { Bits::UNDEFINED };
            (lane, is_undef) = (lane | fresh & Bits::of(unwritten), true);
        }
        let is_forged = form.is_pointer() && provenance == Some(Provenance::ANY) && value != 0;
        if is_forged && self.setting.is_strict {
            self.doubt_of_undefined =
                Some("the first side loads a pointer from the bytes of a number");
        }
        let provenance = provenance.filter(|_| form.is_pointer());
        (provenance.map_or(lane.low(width), |it| it.on(lane.low(width))), is_undef)
    }

    pub(in crate::ir) fn store_unit(
        &mut self,
        at: Place,
        value: (Bits, Form),
        width: u32,
        is_undef: bool,
    ) {
        let (Some(id), (lane, form), count) = (at.object, value, width.div_ceil(8)) else { return };
        if self.is_flat() {
            return self.world.memory.store(
                at.address,
                count,
                Bits::UNDEFINED.with_field(0, width, lane),
            );
        }
        if form.is_pointer() && !is_poison(lane) {
            let is_captured = self.guards.forbids_capture(Provenance::of(lane));
            let is_seen = id < Provenance::FIRST_LOCAL;
            self.forbid(is_captured && is_seen, "stores a pointer that is `captures(none)`");
            self.objects.has_stored_local |= Provenance::of(lane).is_local();
        }
        let bytes = encode(lane, form, width, [is_undef, self.is_big_endian()]);
        self.write_bytes(at, &bytes[..count as usize]);
    }

    /// `None` for a type that cannot be moved.
    pub(in crate::ir) fn load_value(
        &mut self,
        at: Place,
        layout: &Layout,
        promise: &Promise,
    ) -> Option<Slot> {
        if layout.is_aggregate && self.is_flat() && at.object.is_some() {
            self.read_flat(at.address, layout.size);
        }
        let (mut lanes, mut has_undef) = (Vec::with_capacity(layout.lane_count()), false);
        for &(offset, form) in &layout.leaves {
            let (unit, first) = (unit(form)?, lanes.len());
            for done in (0..form.lane.bits * form.count).step_by(unit as usize) {
                let place = at.after(offset + u64::from(done / 8));
                let (lane, is_undef) = self.load_unit(place, unit, &Want::promised(form, promise));
                lanes.push(lane);
                has_undef |= is_undef;
            }
            if unit != form.lane.bits {
                let units = lanes.split_off(first);
                lanes.extend(regrouped(&units, [unit, form.lane.bits], self.is_big_endian()));
            }
        }
        if layout.wide.is_some() && lanes.iter().any(|&lane| is_poison(lane)) {
            lanes.fill(POISON);
        }
        Some(Slot::of(lanes, has_undef))
    }

    pub(in crate::ir) fn store_value(
        &mut self,
        at: Place,
        layout: &Layout,
        value: (&[Bits], bool),
    ) -> Option<()> {
        if layout.is_aggregate {
            // Padding is at least `undef`. Some take it for poison, so a first side does.
            self.fill(at, layout.size, if self.is_second() { Byte::Undef } else { Byte::Poison });
        }
        let (mut rest, is_undef) = value;
        for &(offset, form) in &layout.leaves {
            let (unit, own) =
                (unit(form)?, rest.split_off(..form.count as usize).unwrap_or_default());
            let packed: Option<Lanes> = (unit != form.lane.bits)
                .then(|| regrouped(own, [form.lane.bits, unit], self.is_big_endian()));
            for (&lane, index) in packed.as_deref().unwrap_or(own).iter().zip(0..) {
                let place = at.after(offset + u64::from(index * unit / 8));
                self.store_unit(place, (lane, form), unit, is_undef);
            }
        }
        Some(())
    }

    pub(in crate::ir) fn read_bytes(&mut self, at: Place, size: u64) -> Vec<Byte> {
        if !self.spend(size / BYTES_PER_FUEL) {
            return vec![];
        }
        let Some(id) = at.object else { return vec![Byte::Poison; size as usize] };
        if self.is_flat() {
            return self.read_flat(at.address, size);
        }
        let mut bytes = vec![Byte::Undef; size as usize];
        self.object(id).contents.read(at.offset, &mut bytes);
        if self.is_watched {
            self.mirror(at.address, &bytes, false);
        }
        bytes
    }

    fn read_flat(&mut self, address: u64, size: u64) -> Vec<Byte> {
        let byte = |done| {
            let lane = self.world.memory.load(address.wrapping_add(done), 1);
            encode(lane, Form::integer(8), 8, [true, false])[0]
        };
        (0..size).map(byte).collect()
    }

    pub(in crate::ir) fn write_bytes(&mut self, at: Place, bytes: &[Byte]) {
        let Some(id) = at.object else { return };
        if self.is_flat() || self.is_watched {
            self.mirror(at.address, bytes, true);
        }
        if !self.is_flat() {
            self.object(id).contents.write(at.offset, bytes);
        }
    }

    pub(in crate::ir) fn copy(&mut self, to: Place, from: Place, size: u64) {
        let bytes = self.read_bytes(from, size);
        self.write_bytes(to, &bytes);
    }

    pub(in crate::ir) fn fill(&mut self, at: Place, size: u64, byte: Byte) {
        if self.spend(size / BYTES_PER_FUEL) {
            self.write_bytes(at, &vec![byte; size as usize]);
        }
    }

    /// Gives an object new contents, as the start and the end of its lifetime do.
    pub(in crate::ir) fn reset(&mut self, id: ObjectId, base: Base) {
        let object = self.object(id);
        object.contents = Contents::new(base);
        let (address, size) = (object.address, object.size.unwrap_or(0).min(MOST_READABLE));
        let size = if self.is_flat() { size } else { 0 };
        for done in (0..size).step_by(LINE as usize) {
            self.world.memory.store(address + done, LINE.min(size - done) as u32, POISON);
        }
    }

    /// Copies bytes to the world's memory. Those of the input that no one has read show as unknown.
    fn mirror(&mut self, address: u64, bytes: &[Byte], is_a_write: bool) {
        for (&byte, done) in bytes.iter().zip(0..) {
            let byte = self.scene().peek(byte);
            let bits = match byte {
                Byte::Data(it) => Bits { value: it.value.into(), undefined: it.open.into() },
                _ => POISON,
            };
            let (memory, at) = (&mut self.world.memory, address.wrapping_add(done));
            if is_a_write {
                memory.store(at, 1, bits);
            } else {
                memory.preset(at, 1, bits);
                memory.load(at, 1);
            }
        }
    }
}
