//! Sub-register indexes: the names of a register's parts.

use crate::id::id;
use crate::tables::IndexRow;

id! {
    /// A part of a register, such as `dsub_1`. The whole register is not one.
    SubRegIndex, index_names
}

impl SubRegIndex {
    fn row(self) -> Option<&'static IndexRow> {
        Some(&self.tables()?.indexes[self.index()])
    }

    /// LLVM's number for it, from 1, as in an immediate of `REG_SEQUENCE`; 0 for a foreign index.
    pub fn number(self) -> u32 {
        self.target().map_or(0, |_| self.index() as u32 + 1)
    }

    /// The index of the part `inner` of this part. It has a meaning only if some register has
    /// such a part.
    pub fn compose(self, inner: Self) -> Option<Self> {
        let position = (inner.number() as usize).checked_sub(1)?;
        let number = *self.row()?.composed.of(&self.tables()?.numbers).get(position)?;
        self.target()?.sub_reg_index_by_number(number.into())
    }

    pub fn lane_mask(self) -> u64 {
        self.row().map_or(u64::MAX, |row| row.lane_mask)
    }

    /// In bits; `None` if the part is not contiguous.
    pub fn offset(self) -> Option<u32> {
        self.row()?.offset.map(u32::from)
    }

    pub fn bits(self) -> Option<u32> {
        self.row()?.bits.map(u32::from)
    }
}
