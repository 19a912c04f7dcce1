//! What the interpreter needs to know of a target.

use std::any::Any;
use std::sync::OnceLock;

use passlens_ir::Flags;
use passlens_isa::{Opcode, OperandInfo, PhysReg, RegClass, Target};
use passlens_mir::{Function, Inst};

use crate::Bits;
use crate::ir::layout::Lanes;
use crate::ir::step::Step;
use crate::lanes::Lane;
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

    /// Whether a bundle's instructions run one after the other. Otherwise they start together.
    fn runs_bundles_in_order(&self) -> bool {
        false
    }

    /// Whether an instruction gets results of those that start together with it.
    fn reads_own_bundle(&self, _: &Inst) -> bool {
        false
    }

    /// Whether a symbol stands for its entry in the global offset table. `mark` is a target flag
    /// or, in the constant pool, the modifier that follows the name.
    fn is_in_offset_table(&self, _mark: &str, _is_foreign_to_darwin: bool) -> bool {
        false
    }

    /// The sizes of the registers that a function passes vectors in, the smallest first.
    fn vector_sizes(&self, _: &Function) -> &'static [u32] {
        let has_own = |it: &Convention| matches!(it.floats, FloatRegisters::OneEach(_));
        if self.conventions("", "").iter().any(has_own) { &[64, 128] } else { &[] }
    }

    /// Whether the operand belongs to a predicate on lanes, and so is no input.
    fn is_lane_predicate(&self, _: OperandInfo) -> bool {
        false
    }

    /// The opcode that places a constant among the code.
    fn constant_island(&self) -> Option<Opcode> {
        None
    }

    /// The piece of an address that a target flag asks for.
    fn address_piece(&self, flag: &str, address: Bits) -> Option<Bits>;

    /// The register whose other bits become zero when this one is written. It may be this one.
    fn cleared_by_writing(&self, _: PhysReg) -> Option<PhysReg> {
        None
    }

    /// The registers of a tuple, if its sub-register indexes do not say where they lie.
    fn members(&self, _: PhysReg) -> Vec<PhysReg> {
        vec![]
    }

    /// How an instruction reads its vectors. A register that was only loaded is shown that way.
    fn lane_read_by(&self, _: &Inst) -> Option<Lane> {
        None
    }

    /// The name of the extension that an instruction belongs to, if none of it can be executed.
    fn extension_without_semantics(&self, _: &Inst) -> Option<&'static str> {
        None
    }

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

    /// Whether its instructions for vectors of floats take a denormal for zero, where the
    /// target's own cost model knows that and so must not vectorise without leave.
    fn flushes_vectors(&self, _triple: &str, _features: &str) -> bool {
        false
    }

    /// Names what keeps IR from being compared with machine code.
    fn obstacle_to_selection(&self, _is_big_endian: bool) -> Option<&'static str> {
        None
    }
}

/// The registers that have a job of their own, and what a call does to the stack.
pub struct Roles {
    /// The size of an address in a register, and of a core register.
    pub pointer_bits: u32,
    pub stack_pointer: PhysReg,
    pub link_register: PhysReg,
    /// A function returns through the link register, so it has to put the address back there.
    pub restores_link: bool,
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

#[derive(Clone, Copy)]
pub struct Convention {
    pub core_registers: &'static [PhysReg],
    /// Only an argument that is marked `inreg` gets a register.
    pub needs_inreg: bool,
    /// Values of two core registers and more start at an even register or word.
    pub aligns_pairs: bool,
    pub floats: FloatRegisters,
    /// The registers of the arguments that have one of these attributes.
    pub by_attribute: &'static [(&'static str, PhysReg)],
    /// An argument on the stack takes only its own size, and not a whole core register's.
    pub packs_stack: bool,
    /// An `i1` is passed as a byte that is 0 or 1.
    pub extends_booleans: bool,
}

/// Where floats and vectors are passed.
#[derive(Clone, Copy)]
pub enum FloatRegisters {
    /// With the integers.
    None,
    /// For those of 32, 64 and 128 bits: classes that overlay 512 bits, whose gaps are filled.
    Overlaid([RegClass; 3]),
    /// Each takes the low end of the next of these. An array takes them for all or none of its
    /// elements, as it does the core registers.
    OneEach(&'static [PhysReg]),
}

impl Convention {
    /// Everything goes into these, one after the other, and then on the stack.
    pub const fn in_registers(core_registers: &'static [PhysReg]) -> Self {
        Self {
            core_registers,
            needs_inreg: false,
            aligns_pairs: true,
            floats: FloatRegisters::None,
            by_attribute: &[],
            packs_stack: false,
            extends_booleans: false,
        }
    }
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

/// The IR intrinsics of a target whose machine code has no semantics. See [`Processor::intrinsic`].
pub type Intrinsics = fn(&str, &mut Step) -> Option<Lanes>;

type Installed = (&'static [Option<&'static dyn Processor>], &'static [Option<Intrinsics>]);

static INSTALLED: OnceLock<Installed> = OnceLock::new();

/// In the order of the registry. Only the first call counts.
pub fn install(
    processors: &'static [Option<&'static dyn Processor>],
    intrinsics: &'static [Option<Intrinsics>],
) {
    INSTALLED.get_or_init(|| (processors, intrinsics));
}

fn installed() -> &'static Installed {
    INSTALLED.get().expect("a program starts with `passlens_targets::install`")
}

pub(crate) fn of(target: Option<Target>) -> Option<&'static dyn Processor> {
    installed().0[target?.place()]
}

/// Asks every target.
pub(crate) fn intrinsic(name: &str, x: &mut Step) -> Option<Lanes> {
    let (processors, others) = installed();
    let lanes = processors.iter().flatten().find_map(|processor| processor.intrinsic(name, x));
    lanes.or_else(|| others.iter().flatten().find_map(|run| run(name, x)))
}
