//! What the reader refuses, so that everything after it can recurse and allocate freely.

/// The size of a text, in bytes.
pub const MAX_TEXT: usize = 1 << 30;
/// Types, constants and metadata inside one another; and structs that contain one another.
pub const MAX_NESTING: u32 = 128;
/// The width of an integer type, as in LLVM.
pub const MAX_INT_BITS: u32 = 1 << 23;
/// The lanes of a vector type.
pub const MAX_LANES: u32 = 1 << 16;
/// The types that one type is written with, once its aliases are spelled out.
pub const MAX_TYPE_PARTS: u32 = 1 << 16;
/// The lanes of all shuffle masks together, which `zeroinitializer` can spell in a few bytes.
pub const MAX_MASK_LANES: usize = 1 << 23;
/// The errors that are reported for one text.
pub const MAX_ERRORS: usize = 100;
