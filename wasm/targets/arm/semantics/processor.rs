//! ARM as the interpreter sees it.

use std::any::Any;

use passlens_exec::ir::layout::Lanes;
use passlens_exec::ir::step::Step;
use passlens_exec::machine::{Cpu, Semantics, generic};
use passlens_exec::world::Named;
use passlens_exec::{Bits, Convention, FloatRegisters, Processor, Roles, Shown};
use passlens_ir::Flags;
use passlens_isa::{Opcode, OperandInfo, Triple};
use passlens_mir::{Function, Inst};

use super::predication::{self, State};
use super::routines;
use crate::arm::{Arm, Domain, Traits, class, intrinsics, is_vpred, op, reg};

impl Processor for Arm {
    fn roles(&self) -> &'static Roles {
        &Roles {
            pointer_bits: 32,
            stack_pointer: reg::SP,
            link_register: reg::LR,
            restores_link: false,
            flags: Some(reg::CPSR),
            fixed: &[reg::ZR],
            hidden: &[reg::ITSTATE, reg::FPSCR, reg::FPSCR_RM, reg::PC, reg::ZR],
            pushed_by_call: 0,
            argument_bias: 0,
        }
    }

    /// A `-float-abi` leaves no trace in the IR, so both are offered.
    fn conventions(&self, triple: &str, named: &str) -> Vec<Convention> {
        let is_hard = matches!(named, "arm_aapcs_vfpcc" | "fastcc") || triple.ends_with("hf");
        let is_apple = Triple(triple).is_darwin() || triple.contains("apple");
        let is_apcs = named == "arm_apcscc" || is_apple && !named.contains("aapcs");
        let convention = |is_hard: bool| Convention {
            aligns_pairs: !is_apcs,
            floats: match is_hard {
                true => FloatRegisters::Overlaid([class::SPR, class::DPR, class::QPR]),
                false => FloatRegisters::None,
            },
            ..Convention::in_registers(&[reg::R0, reg::R1, reg::R2, reg::R3])
        };
        vec![convention(is_hard), convention(!is_hard)]
    }

    fn decode(&self, name: &str, inst: &Inst) -> Option<Semantics> {
        if inst.opcode.is_generic() { generic::decode(inst) } else { super::decode(name, inst) }
    }

    fn execute(&self, cpu: &mut Cpu, semantics: &Semantics) {
        predication::execute(cpu, semantics);
    }

    fn enter(&self, cpu: &mut Cpu) {
        cpu.set_reg(reg::ZR, Bits::ZERO);
    }

    fn state_for(&self, function: &Function) -> Box<dyn Fn() -> Box<dyn Any>> {
        let mut opcodes = function.all_insts().map(|id| function[id].opcode);
        let has_vpt_blocks = opcodes.any(predication::needs_vpt_blocks);
        Box::new(move || Box::new(State::new(has_vpt_blocks)))
    }

    fn runs_bundles_in_order(&self) -> bool {
        true
    }

    fn is_lane_predicate(&self, operand: OperandInfo) -> bool {
        is_vpred(operand)
    }

    fn constant_island(&self) -> Option<Opcode> {
        Some(op::CONSTPOOL_ENTRY)
    }

    fn address_piece(&self, flag: &str, address: Bits) -> Option<Bits> {
        let (index, width) = match flag {
            "arm-lo16" => (0, 16),
            "arm-hi16" => (1, 16),
            "arm-lo-0-7" => (0, 8),
            "arm-lo-8-15" => (1, 8),
            "arm-hi-0-7" => (2, 8),
            "arm-hi-8-15" => (3, 8),
            _ => return None,
        };
        Some(address.lane(index, width))
    }

    fn routine<'a>(&self, name: &'a str) -> &'a str {
        routines::usual_name(name)
    }

    /// Darwin's code marks every global, whether or not it goes through the table.
    fn is_in_offset_table(&self, mark: &str, is_foreign_to_darwin: bool) -> bool {
        matches!(mark, "arm-got" | "GOT_PREL")
            || is_foreign_to_darwin && matches!(mark, "arm-nonlazy" | "")
    }

    /// The features of the processor are not in a dump, but its instructions show them.
    fn vector_sizes(&self, function: &Function) -> &'static [u32] {
        let insts = || function.all_insts().map(|id| &function[id]);
        let runs_in =
            |unit| insts().any(|it| Traits::of(it.opcode).domain() - Domain::NEON_A8 == unit);
        let classes =
            || insts().flat_map(Inst::defs).filter_map(|def| function.class_of(def.reg.virt()?));
        let has_class = |wanted| classes().any(|it| it == wanted);
        match () {
            () if runs_in(Domain::MVE) => &[128],
            () if runs_in(Domain::NEON) || has_class(class::QPR) => &[64, 128],
            // NEON has this class too, for the registers that overlay scalar floats.
            () if has_class(class::MQPR) => &[128],
            () => &[],
        }
    }

    fn show(&self, Shown { name, physical, class, bits, look }: Shown) -> Option<Named> {
        let is_mask = physical == Some(reg::VPR) || class == Some(class::VCCR);
        is_mask.then(|| predication::named_predicate(name.into(), bits, look))
    }

    fn intrinsic(&self, name: &str, step: &mut Step) -> Option<Lanes> {
        intrinsics::run(name, step)
    }

    /// NEON and MVE always flush, and fast scalar code may be moved there.
    fn may_flush(&self, has_vector: bool, flags: Flags) -> bool {
        has_vector || flags.intersects(Flags::FAST)
    }

    /// MVE flushes too, but LLVM uses it for strict floating point all the same.
    fn flushes_vectors(&self, triple: &str, features: &str) -> bool {
        let architecture = triple.split('-').next().unwrap_or_default();
        let is_microcontroller =
            architecture.ends_with('m') && architecture != "arm" || architecture.contains("m.");
        !is_microcontroller && !features.contains("+mve") && !features.contains("-neon")
    }

    fn obstacle_to_selection(&self, is_big_endian: bool) -> Option<&'static str> {
        is_big_endian.then_some("big-endian ARM on the way from IR to machine code")
    }
}
