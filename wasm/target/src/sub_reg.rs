//! Sub-register indexes: the names of a register's parts.

use crate::generated::registers::{BYTES, INDEX_NAMES, INDEXES};
use crate::storage::{Span, id};

id! {
    /// A part of a register, such as `dsub_1`. The whole register is not one.
    SubRegIndex, INDEX_NAMES, sub_reg_indexes
}

pub struct IndexRow {
    lane_mask: u64,
    offset: u16,
    bits: u16,
    /// LLVM's number for this index composed with each of the target's.
    composed: Span,
}

pub const fn index(lane_mask: u64, offset: u16, bits: u16, composed: Span) -> IndexRow {
    IndexRow { lane_mask, offset, bits, composed }
}

const UNKNOWN: u16 = u16::MAX;
static FOREIGN: IndexRow = index(u64::MAX, UNKNOWN, UNKNOWN, Span(0, 0));

impl SubRegIndex {
    fn row(self) -> &'static IndexRow {
        INDEXES.get(self.index()).unwrap_or(&FOREIGN)
    }

    /// LLVM's number for it, from 1, as in an immediate of `REG_SEQUENCE`; 0 for a foreign index.
    pub fn number(self) -> u32 {
        self.target().map_or(0, |target| u32::from(self.0 - target.row().sub_reg_indexes.0) + 1)
    }

    /// The index of the part `inner` of this part. It has a meaning only if some register has
    /// such a part.
    pub fn compose(self, inner: Self) -> Option<Self> {
        let position = (inner.number() as usize).checked_sub(1)?;
        let number = *self.row().composed.of(&BYTES).get(position)?;
        self.target()?.sub_reg_index_by_number(number.into())
    }

    pub fn lane_mask(self) -> u64 {
        self.row().lane_mask
    }

    /// In bits; `None` if the part is not contiguous.
    pub fn offset(self) -> Option<u32> {
        Some(self.row().offset).filter(|&offset| offset != UNKNOWN).map(u32::from)
    }

    pub fn bits(self) -> Option<u32> {
        Some(self.row().bits).filter(|&bits| bits != UNKNOWN).map(u32::from)
    }
}
