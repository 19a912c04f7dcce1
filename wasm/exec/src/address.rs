//! Where things lie. Both sides of a comparison share this plan.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

/// The distance between the buffers that arguments point to.
pub const BUFFER_SPAN: u64 = 1 << 24;
pub const BUFFERS: Range<u64> = 0x1000_0000..0x4000_0000;

pub const GLOBAL_SPAN: u64 = 1 << 18;
pub const GLOBALS: Range<u64> = 0x4000_0000..0x7000_0000;

/// A function's own constants.
pub const POOL: u64 = 0x7e00_0000;
/// A block's address is its position times four, from here.
pub const CODE: u64 = 0x7e10_0000;
pub const RETURN: u64 = 0x7e1f_fffc;
/// Objects that have no place in a frame yet go upwards from here.
pub const OBJECTS: u64 = 0x7e20_0000;
/// Arguments on the stack start here, and the frame lies below.
pub const ARGUMENTS: u64 = 0x7eff_0000;

/// What belongs to the function, and is gone when it returns.
pub const PRIVATE: Range<u64> = POOL..0x7f00_0000;

pub fn buffer(index: usize) -> u64 {
    BUFFERS.start + index as u64 * BUFFER_SPAN % (BUFFERS.end - BUFFERS.start)
}

/// Gives each global of a module a slot of its own among [`GLOBALS`], by its name without `@`.
#[derive(Clone, Default)]
pub struct GlobalSlots(Arc<Mutex<FxHashMap<u64, String>>>);

impl GlobalSlots {
    const COUNT: u64 = (GLOBALS.end - GLOBALS.start) / GLOBAL_SPAN;

    pub fn address_of(&self, name: &str) -> u64 {
        let (hash, count) = (hash_of_name(name), Self::COUNT);
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut probes = (0..count).map(|probe| (hash % count + probe) % count);
        let slot = probes.find(|slot| slots.get(slot).is_none_or(|owner| owner == name));
        let slot = slot.unwrap_or(hash % count);
        slots.entry(slot).or_insert_with(|| name.to_owned());
        GLOBALS.start + slot * GLOBAL_SPAN
    }

    /// The global whose slot an address lies in, and where that starts.
    pub fn global_at(&self, address: u64) -> Option<(String, u64)> {
        let slot = GLOBALS.contains(&address).then(|| (address - GLOBALS.start) / GLOBAL_SPAN)?;
        let slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Some((slots.get(&slot)?.clone(), address - address % GLOBAL_SPAN))
    }
}

/// Of bytes of a fixed width, so that WASM and native agree.
pub fn hash_of_name(name: &str) -> u64 {
    name.bytes().fold(0u64, |hash, byte| hash.wrapping_mul(131) ^ u64::from(byte))
}
