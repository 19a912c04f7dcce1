//! What an opcode is declared to do: LLVM's `MCInstrDesc`.

use crate::generated::opcodes::{MNEMONIC_OF, MNEMONICS, NAMES, OPERANDS, REGS, SHAPE_OF, SHAPES};
use crate::generated::targets::GENERIC_OPCODES;
use crate::storage::{Span, id};
use crate::{OperandInfo, PhysReg};

id! {
    /// Ordered by name within each target.
    Opcode, NAMES, opcodes
}

pub struct Shape {
    flags: u64,
    ts_flags: u64,
    size: u8,
    def_count: u8,
    operands: Span,
    uses: Span,
    defs: Span,
}

pub const fn shape(
    flags: u64,
    ts_flags: u64,
    size: u8,
    def_count: u8,
    operands: Span,
    uses: Span,
    defs: Span,
) -> Shape {
    Shape { flags, ts_flags, size, def_count, operands, uses, defs }
}

static FOREIGN: Shape = shape(0, 0, 0, 0, Span(0, 0), Span(0, 0), Span(0, 0));

impl Opcode {
    /// Looks among the opcodes that all targets have, such as `COPY`.
    pub fn generic(name: &str) -> Option<Self> {
        NAMES.find(GENERIC_OPCODES, name).map(Self)
    }

    pub fn is_generic(self) -> bool {
        GENERIC_OPCODES.ids().contains(&self.0)
    }

    #[inline]
    fn shape(self) -> &'static Shape {
        SHAPE_OF.get(self.index()).map_or(&FOREIGN, |&shape| &SHAPES[usize::from(shape)])
    }

    #[inline]
    pub fn flags(self) -> OpcodeFlags {
        OpcodeFlags::from_bits_retain(self.shape().flags)
    }

    /// Bits whose meaning is the target's own; see [`crate::arm::Traits`].
    pub fn ts_flags(self) -> u64 {
        self.shape().ts_flags
    }

    /// For VFP and NEON, with the data type: `vadd.i8`. Their pseudos, loads and stores have none.
    pub fn mnemonic(self) -> Option<&'static str> {
        Some(MNEMONICS.get(*MNEMONIC_OF.get(self.index())?)).filter(|text| !text.is_empty())
    }

    /// In bytes; 0 where it depends on the operands.
    pub fn size(self) -> u32 {
        self.shape().size.into()
    }

    /// How many of the leading operands are definitions.
    pub fn def_count(self) -> usize {
        self.shape().def_count.into()
    }

    /// The explicit operands, definitions first. A variadic instruction may have more.
    pub fn operands(self) -> &'static [OperandInfo] {
        self.shape().operands.of(&OPERANDS)
    }

    pub fn implicit_uses(self) -> &'static [PhysReg] {
        self.shape().uses.of(&REGS)
    }

    pub fn implicit_defs(self) -> &'static [PhysReg] {
        self.shape().defs.of(&REGS)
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
