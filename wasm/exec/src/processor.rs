//! What the interpreter needs to know of a target.

use std::any::Any;
use std::sync::OnceLock;

use passlens_ir::Flags;
use passlens_isa::{Opcode, OperandInfo, PhysReg, RegClass, Target};
use passlens_mir::{Function, Inst};

use crate::Bits;
use crate::ir::layout::Lanes;
use crate::ir::step::Step;
use crate::machine::registers::Look;
use crate::machine::{Cpu, Semantics};
use crate::world::Named;

pub trait Processor: Sync {
    fn roles(&self) -> &'static Roles;

    /// The ways in which a function may get its arguments, the likeliest first. `named` is its
    /// calling convention in the IR, or empty.
    fn conventions(&self, triple: &str, named: &str) -> Vec<Convention>;

    /// `None` for an opcode without semantics. Generic opcodes come here too.
    fn decode(&self, name: &str, inst: &Inst) -> Option<Semantics>;

    /// Runs one instruction, under whatever predicates it.
    fn execute(&self, cpu: &mut Cpu, semantics: &Semantics) {
        semantics(cpu);
    }

    /// Sets the registers that have a value of their own on entry.
    fn enter(&self, _: &mut Cpu) {}

    /// Makes [`Cpu::state`] for each run of a function.
    fn state_for(&self, _: &Function) -> Box<dyn Fn() -> Box<dyn Any>> {
        Box::new(|| Box::new(()))
    }

    /// Whether a bundle's instructions run one after the other.
    fn runs_bundles_in_order(&self) -> bool {
        false
    }

    /// Whether the operand belongs to a predicate on lanes, and so is no input.
    fn is_lane_predicate(&self, _: OperandInfo) -> bool {
        false
    }

    /// The opcode that places a constant among the code.
    fn constant_island(&self) -> Option<Opcode> {
        None
    }

    /// The piece of an address that a target flag asks for: its index, and its width.
    fn address_piece(&self, flag: &str) -> Option<(u32, u32)>;

    /// GCC's name for one of the compiler's own routines. Both are without their `__`.
    fn routine<'a>(&self, name: &'a str) -> &'a str {
        name
    }

    /// Shows a register that holds no plain number.
    fn show(&self, _: Shown) -> Option<Named> {
        None
    }

    /// An IR intrinsic of this target's. The name has neither `llvm.` nor types.
    fn intrinsic(&self, _name: &str, _: &mut Step) -> Option<Lanes> {
        None
    }

    /// Whether an IR operation may flush denormals to zero, though the function does not say so.
    fn may_flush(&self, _has_vector: bool, _: Flags) -> bool {
        false
    }

    /// Names what keeps IR from being compared with machine code.
    fn obstacle_to_selection(&self, _is_big_endian: bool) -> Option<&'static str> {
        None
    }
}

/// The registers that have a job of their own, and what a call does to the stack.
pub struct Roles {
    pub stack_pointer: PhysReg,
    pub link_register: PhysReg,
    /// Holds N, Z, C and V as [`crate::machine::flags`] lays them out.
    pub flags: Option<PhysReg>,
    /// They carry no argument, and survive every call.
    pub fixed: &'static [PhysReg],
    /// Their values are not kept, or would tell a reader nothing.
    pub hidden: &'static [PhysReg],
    /// The bytes that a call pushes, and that the return pops.
    pub pushed_by_call: u64,
    /// The offset that a frame gives the first argument on the stack.
    pub argument_bias: u64,
}

pub struct Convention {
    pub core_registers: &'static [PhysReg],
    /// Only an argument that is marked `inreg` gets a register.
    pub needs_inreg: bool,
    /// Values of two words and more start at an even register or word.
    pub aligns_pairs: bool,
    /// For floats and vectors of one, two and four words: the classes that overlay 16 words.
    pub float_classes: Option<[RegClass; 3]>,
}

/// A register that is about to be shown.
pub struct Shown<'a> {
    pub name: &'a str,
    pub physical: Option<PhysReg>,
    /// That of a virtual register.
    pub class: Option<RegClass>,
    pub bits: Bits,
    pub look: Option<Look>,
}

static INSTALLED: OnceLock<&[Option<&dyn Processor>]> = OnceLock::new();

/// In the order of the registry. Only the first call counts.
pub fn install(processors: &'static [Option<&'static dyn Processor>]) {
    INSTALLED.get_or_init(|| processors);
}

fn installed() -> &'static [Option<&'static dyn Processor>] {
    INSTALLED.get().expect("a program starts with `passlens_targets::install`")
}

pub(crate) fn of(target: Option<Target>) -> Option<&'static dyn Processor> {
    installed()[target?.place()]
}

pub(crate) fn all() -> impl Iterator<Item = &'static dyn Processor> {
    installed().iter().flatten().copied()
}
