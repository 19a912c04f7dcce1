//! Where things lie. Both sides of a comparison share this plan.

use std::ops::Range;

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
