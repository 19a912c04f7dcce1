//! What an opcode is declared to do: LLVM's `MCInstrDesc`.

use crate::architecture::tables;
use crate::id::id;
use crate::tables::{Shape, Span, Tables};
use crate::{OperandInfo, PhysReg};

id! {
    /// Ordered by name within each target.
    Opcode, opcode_names
}

impl Opcode {
    /// Looks among the opcodes that all targets have, such as `COPY`.
    pub fn generic(name: &str) -> Option<Self> {
        Some(Self(tables(0)?.opcode_names.find(name)?.into()))
    }

    pub fn is_generic(self) -> bool {
        self.owner() == 0
    }

    #[inline]
    fn shape(self) -> Option<&'static Shape> {
        let tables = self.tables()?;
        Some(&tables.shapes[usize::from(tables.shape_of[self.index()])])
    }

    #[inline]
    fn list<T>(self, span: fn(&Shape) -> Span, pool: fn(&Tables) -> &[T]) -> &'static [T] {
        self.shape().zip(self.tables()).map_or(&[], |(shape, tables)| span(shape).of(pool(tables)))
    }

    #[inline]
    pub fn flags(self) -> OpcodeFlags {
        OpcodeFlags::from_bits_retain(self.shape().map_or(0, |shape| shape.flags))
    }

    /// Bits whose meaning is the target's own.
    pub fn ts_flags(self) -> u64 {
        self.shape().map_or(0, |shape| shape.ts_flags)
    }

    /// The first word of its assembly, if the target's `Probe` wants it and no operand is part of
    /// that word. On ARM, only VFP and NEON arithmetic has one, with the data type: `vadd.i8`.
    pub fn mnemonic(self) -> Option<&'static str> {
        let tables = self.tables()?;
        let text = tables.mnemonics.get((*tables.mnemonic_of.get(self.index())?).into());
        Some(text).filter(|text| !text.is_empty())
    }

    /// In bytes; 0 where it depends on the operands.
    pub fn size(self) -> u32 {
        self.shape().map_or(0, |shape| shape.size.into())
    }

    /// How many of the leading operands are definitions.
    pub fn def_count(self) -> usize {
        self.shape().map_or(0, |shape| shape.def_count.into())
    }

    /// The explicit operands, definitions first. A variadic instruction may have more.
    #[inline]
    pub fn operands(self) -> &'static [OperandInfo] {
        self.list(|shape| shape.operands, |tables| &tables.operand_lists)
    }

    pub fn implicit_uses(self) -> &'static [PhysReg] {
        self.list(|shape| shape.uses, |tables| &tables.reg_lists)
    }

    pub fn implicit_defs(self) -> &'static [PhysReg] {
        self.list(|shape| shape.defs, |tables| &tables.reg_lists)
    }

    pub fn first_predicate_operand(self) -> Option<usize> {
        let position = self.operands().iter().position(|operand| operand.is_predicate());
        position.filter(|_| self.is_predicable())
    }

    pub fn is_conditional_branch(self) -> bool {
        self.is_branch() && !self.is_barrier() && !self.is_indirect_branch()
    }

    pub fn is_unconditional_branch(self) -> bool {
        self.is_branch() && self.is_barrier() && !self.is_indirect_branch()
    }
}

macro_rules! flags {
    ($($bit:literal $flag:ident $test:ident,)*) => {
        bitflags::bitflags! {
            /// LLVM's `MCID::Flag`s.
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct OpcodeFlags: u64 {
                $(const $flag = 1 << $bit;)*
            }
        }

        impl Opcode {
            $(
                #[inline]
                pub fn $test(self) -> bool {
                    self.flags().contains(OpcodeFlags::$flag)
                }
            )*
        }
    };
}

flags! {
    0 PRE_ISEL is_pre_isel,
    1 VARIADIC is_variadic,
    2 HAS_OPTIONAL_DEF has_optional_def,
    3 PSEUDO is_pseudo,
    4 META is_meta,
    5 RETURN is_return,
    6 EH_SCOPE_RETURN is_eh_scope_return,
    7 CALL is_call,
    8 BARRIER is_barrier,
    9 TERMINATOR is_terminator,
    10 BRANCH is_branch,
    11 INDIRECT_BRANCH is_indirect_branch,
    12 COMPARE is_compare,
    13 MOVE_IMMEDIATE is_move_immediate,
    14 MOVE_REGISTER is_move_register,
    15 BITCAST is_bitcast,
    16 SELECT is_select,
    17 DELAY_SLOT has_delay_slot,
    18 FOLDABLE_AS_LOAD can_fold_as_load,
    19 MAY_LOAD may_load,
    20 MAY_STORE may_store,
    21 MAY_RAISE_FP_EXCEPTION may_raise_fp_exception,
    22 PREDICABLE is_predicable,
    23 NOT_DUPLICABLE is_not_duplicable,
    24 SIDE_EFFECTS has_side_effects,
    25 COMMUTABLE is_commutable,
    26 CONVERTIBLE_TO_THREE_ADDRESS is_convertible_to_three_address,
    27 CUSTOM_INSERTER uses_custom_inserter,
    28 POST_ISEL_HOOK has_post_isel_hook,
    29 REMATERIALIZABLE is_rematerializable,
    30 CHEAP_AS_A_MOVE is_cheap_as_a_move,
    31 EXTRA_SOURCE_CONSTRAINTS has_extra_source_constraints,
    32 EXTRA_DEF_CONSTRAINTS has_extra_def_constraints,
    33 REG_SEQUENCE_LIKE is_reg_sequence_like,
    34 EXTRACT_SUBREG_LIKE is_extract_subreg_like,
    35 INSERT_SUBREG_LIKE is_insert_subreg_like,
    36 CONVERGENT is_convergent,
    37 ADD is_add,
    38 TRAP is_trap,
    39 VARIADIC_OPERANDS_ARE_DEFS variadic_operands_are_defs,
    40 AUTHENTICATED is_authenticated,
}
